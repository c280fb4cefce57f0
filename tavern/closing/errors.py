from django.utils.translation import gettext_lazy as _

from tavern.core.errors import ApiError


class SuppliersStillOpen(ApiError):
    status, code = 409, "SUPPLIERS_STILL_OPEN"
    message = _("Close each of your suppliers first.")


class AnswersAwaited(ApiError):
    status, code = 409, "ANSWERS_AWAITED"
    message = _(
        "A booking cannot be cancelled until its supplier's answer is known. Wait for that."
    )


class MoreToEnd(ApiError):
    status, code = 409, "MORE_TO_END"
    message = _("There is more to end than this page showed. Read the list again.")
