"""The form of allauth's two pages that ask for a code."""

from allauth.mfa.base.forms import ReauthenticateForm
from django import forms

from tavern.accounts.errors import InvalidCode
from tavern.pages.accounts.two_factor import CodeField, require_code


class CodeForm(ReauthenticateForm):  # type: ignore[misc]
    """A code that signs in also counts as a fresh proof, as it may be the last recovery code."""

    code = CodeField()

    def clean_code(self) -> None:
        self.authenticator = require_code(self.user, self.cleaned_data["code"])
        if self.authenticator is None:  # it was turned off this very moment
            raise forms.ValidationError(InvalidCode.message)
