from django.utils.translation import gettext_lazy as _

from tavern.core.errors import Refusal


class InvalidCredentials(Refusal):
    status, code = 401, "INVALID_CREDENTIALS"
    message = _("The email or the password is wrong.")


class AgentDisabled(Refusal):
    status, code = 403, "AGENT_DISABLED"
    message = _("This agent is disabled. Its owner, or staff if they disabled it, can enable it.")


class AgentNotFound(Refusal):
    status, code = 404, "AGENT_NOT_FOUND"
    message = "There is no agent with this id."


class EmailExists(Refusal):
    status, code = 409, "EMAIL_EXISTS"
    message = "This email is registered already. Sign in at /v1/auth/login."


class AgentNameExists(Refusal):
    status, code = 409, "AGENT_NAME_EXISTS"
    message = _("Another agent has this name, perhaps in another case. Choose a different one.")
