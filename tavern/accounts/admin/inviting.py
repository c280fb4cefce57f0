from datetime import datetime
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _
from unfold.widgets import UnfoldAdminEmailInputWidget

from tavern.accounts import rules
from tavern.accounts.actions.registering import invite_owner
from tavern.accounts.errors import EmailExists
from tavern.core.admin.forms import StaffForm
from tavern.core.admin.texts import StaffText, reason_field
from tavern.core.errors import InvalidBody
from tavern.core.staff import Readers
from tavern.core.text import MAX_EMAIL, MAX_NAME


class InviteeField(forms.EmailField):
    widget = UnfoldAdminEmailInputWidget

    def to_python(self, value: Any) -> str:
        return rules.normal_email(super().to_python(value) or "")


class Invite(StaffForm):
    """The owners' "add" page, so it has no row until it has acted."""

    permission = "accounts.change_owner"
    title = _("Invite an owner")
    consequence = _(
        "This makes the account, and mails a link for choosing its password."
        " Inviting an email again mails a new link, until one has been used."
    )

    email = InviteeField(label=_("Email"), max_length=MAX_EMAIL)
    display_name = StaffText(Readers.OWNER, label=_("Name on the account"), max_length=MAX_NAME)
    reason = reason_field(Readers.STAFF)

    def perform(self, row: None, *, by: Any, now: datetime) -> None:
        email, name = self.cleaned_data["email"], self.cleaned_data["display_name"]
        try:
            self.owner = invite_owner(email=email, display_name=name, now=now)
        except EmailExists:
            message = str(_("This email has an account already."))
            raise InvalidBody.at("email", code="exists", message=message) from None
