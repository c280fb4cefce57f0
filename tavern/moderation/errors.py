from django.utils.translation import gettext_lazy as _

from tavern.core.errors import ApiError


class AlreadyTakenDown(ApiError):
    status, code = 409, "ALREADY_TAKEN_DOWN"
    message = _("Staff have taken this down already.")


class TooManyReports(ApiError):
    status, code = 409, "TOO_MANY_REPORTS"
    message = _(
        "You have as many reports waiting as one owner may. Let staff deal with some first."
    )
