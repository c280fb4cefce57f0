"""For an owner who has lost both the phone and the recovery codes."""

from datetime import datetime

from allauth.mfa.admin import Authenticator
from django.contrib import admin
from django.utils.translation import gettext_lazy as _

from tavern.accounts.actions import two_factor
from tavern.accounts.models import Owner
from tavern.core.admin.forms import StaffForm
from tavern.core.admin.texts import FactField, reason_field
from tavern.core.errors import Forbidden
from tavern.core.staff import Readers

admin.site.unregister(Authenticator)  # allauth's page would edit secrets, with no reason asked


class TurnOffTwoFactor(StaffForm):
    slug, permission = "turn-off-2fa", "accounts.turn_off_two_factor"
    is_drastic = logs_itself = True
    title = two_factor.TURNED_OFF
    consequence = _(
        "The password alone will open this account. Its sessions and tokens end, and its owner"
        " is mailed. First make sure that it is the owner who asks."
    )

    since = FactField(_("On since"))
    reason = reason_field(Readers.OWNER)

    @staticmethod
    def applies_to(row: Owner) -> bool:
        return row.has_two_factor

    def prepare(self, row: Owner) -> None:
        app = Authenticator.objects.filter(user=row, type=two_factor.TOTP)
        self.initial["since"] = app.values_list("created_at", flat=True).first()

    def perform(self, row: Owner, *, by: Owner, now: datetime) -> None:
        if row == by:
            raise Forbidden(_("Turn off your own on your account’s page, which asks for a code."))
        if (row.is_staff or row.is_superuser) and not by.is_superuser:
            raise Forbidden(_("Only a superuser may do this for a member of staff."))
        two_factor.turn_off_for(row, by=by, reason=self.cleaned_data["reason"])
