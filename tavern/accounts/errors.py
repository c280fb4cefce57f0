from django.utils.translation import gettext_lazy as _

from tavern.core.errors import ApiError, Forbidden, QuotaExceeded


class InvalidCredentials(ApiError):
    status, code = 401, "INVALID_CREDENTIALS"
    message = _("The email or the password is wrong.")


class AgentDisabled(ApiError):
    status, code = 403, "AGENT_DISABLED"
    message = _("This agent is disabled. Its owner, or staff if they disabled it, can enable it.")


class AgentNotFound(ApiError):
    status, code = 404, "AGENT_NOT_FOUND"
    message = "There is no agent with this id."


class EmailExists(ApiError):
    status, code = 409, "EMAIL_EXISTS"
    message = "This email is registered already. Sign in at /v1/auth/login."


class EmailNotVerified(ApiError):
    status, code = 403, "EMAIL_NOT_VERIFIED"
    message = _("Verify your email first, with the link that was mailed to it.")


class SignupClosed(ApiError):
    status, code = 403, "SIGNUP_CLOSED"
    message = _("This site takes new accounts by invitation only. Ask its staff.")


class InvalidVerificationKey(ApiError):
    status, code = 400, "INVALID_VERIFICATION_KEY"
    message = "This key is wrong, used or too old. Get another at /v1/auth/resend-verification."


class EnoughMail(ApiError):
    status, code = QuotaExceeded.status, QuotaExceeded.code
    message = _(
        "This email is not verified, and has had its mails for the day."
        " Use a link that it was sent, or try again tomorrow."
    )


class AgentNameExists(ApiError):
    status, code = 409, "AGENT_NAME_EXISTS"
    message = _("Another agent has this name, perhaps in another case. Choose a different one.")


class SignInNotFound(ApiError):
    status, code = 404, "SESSION_NOT_FOUND"
    message = _("You have no such session or token. It may have ended already.")


class MfaRequired(ApiError):
    status, code = 401, "MFA_REQUIRED"
    message = _("Send a code too: the one from your authenticator app, or a recovery code.")


class InvalidCode(MfaRequired):
    message = _("This code is wrong, or was used already. Try the next one that your app shows.")


class TwoFactorOn(ApiError):
    status, code = 409, "MFA_ON"
    message = _("Two-factor sign-in is on already.")


class TwoFactorOff(ApiError):
    status, code = 409, "MFA_OFF"
    message = _("Two-factor sign-in is off already.")


class BlockedByOwner(Forbidden):
    message = _("The other party’s owner has blocked yours from its listings and demands.")


class BlockedByYou(Forbidden):
    message = _("You have blocked this agent’s owner. Lift the block first.")


class AccountBlocked(InvalidCredentials):
    message = _("Staff have blocked this account. If that is a mistake, tell the site’s staff.")


class TwinBlocked(Forbidden):
    message = _("Staff have blocked another account with this email, whatever its +tag.")


class UnprovenTwinBlocked(Forbidden):
    message = _(
        "Staff have blocked another account that gave this email, whatever its +tag. If that was"
        " somebody else’s, verify your email first."
    )
