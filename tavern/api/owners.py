from typing import Any
from urllib.parse import unquote

from django.contrib.auth.password_validation import validate_password
from django.core.validators import validate_email

from tavern.accounts import credentials, rules
from tavern.accounts.actions import emails, owners, registering, two_factor
from tavern.accounts.errors import (
    EmailExists,
    EnoughMail,
    InvalidCredentials,
    InvalidVerificationKey,
    MfaRequired,
    SignupClosed,
)
from tavern.accounts.models import Owner
from tavern.core.api import fields
from tavern.core.api.auth import PUBLIC
from tavern.core.api.fields import CamelCaseSerializer
from tavern.core.api.requests import ApiRequest
from tavern.core.api.routes import Routes
from tavern.core.api.throttling import Throttle
from tavern.core.errors import RateLimited
from tavern.core.outbound.addresses import MAX_URL
from tavern.core.server.ratelimits import REGISTRATIONS
from tavern.core.text import MAX_EMAIL

routes = Routes("owners")


class RegistrationThrottle(Throttle):
    limit = REGISTRATIONS


class Email(fields.Text):
    """Checked in the form that is stored, as lower case can be longer."""

    def to_internal_value(self, data: Any) -> str:
        return rules.normal_email(super().to_internal_value(data))


class Registration(CamelCaseSerializer):
    email = Email(max_length=MAX_EMAIL, validators=[validate_email])
    password = fields.Text(
        max_length=rules.MAX_PASSWORD, trim_whitespace=False, validators=[validate_password]
    )
    display_name = fields.Name()
    accept_terms = fields.Boolean(
        required=False, help_text="Must be true on a site that has terms or a privacy notice."
    )


class Registered(CamelCaseSerializer):
    owner_id = fields.Id(source="id")


class Verification(CamelCaseSerializer):
    key = fields.Text(max_length=MAX_URL, help_text="The last part of the link that was mailed.")


class Verified(CamelCaseSerializer):
    owner_id = fields.Id(source="id")
    email = fields.Text()


class Login(CamelCaseSerializer):
    email = fields.Text(max_length=MAX_EMAIL)
    password = fields.Text(max_length=rules.MAX_PASSWORD, trim_whitespace=False)
    code = fields.Text(
        required=False,
        allow_blank=True,
        max_length=two_factor.MAX_CODE,
        help_text="With two-factor sign-in on: the app's code, or a recovery code.",
    )


class Token(CamelCaseSerializer):
    token = fields.Text(help_text="A bearer token that lasts 7 days.")


@routes.post(
    "owners/register",
    auth=PUBLIC,
    body=Registration,
    response=Registered,
    status=201,
    throttle_classes=[RegistrationThrottle],
    errors=[EmailExists, SignupClosed],
)
def register_owner(request: ApiRequest[None]) -> Owner:
    """Register an owner. It is mailed a link that verifies its address."""
    return registering.register_owner(**request.validated, now=request.now)


@routes.post(
    "auth/verify",
    auth=PUBLIC,
    body=Verification,
    response=Verified,
    errors=[InvalidVerificationKey, EmailExists],
)
def verify_email(request: ApiRequest[None]) -> Owner:
    """Verify an owner's address without a browser."""
    key = unquote(request.validated["key"]).rstrip("/").rpartition("/")[2]
    return emails.verify(emails.address_of_key(key), now=request.now)


@routes.post(
    "auth/resend-verification",
    auth=credentials.OWNER,
    response=None,
    status=204,
    errors=[EnoughMail, RateLimited],
)
def resend_verification(request: ApiRequest[Owner]) -> None:
    """Mail a new link, unless the address is verified."""
    if not request.user.has_verified_email:
        emails.ask_for_link(emails.present_address(request.user))


@routes.post(
    "auth/login",
    auth=PUBLIC,
    body=Login,
    response=Token,
    errors=[InvalidCredentials, MfaRequired, RateLimited],
)
def log_in(request: ApiRequest[None]) -> dict[str, Any]:
    """Get an owner's token."""
    owner = owners.sign_in(**request.validated, address=request.META["REMOTE_ADDR"])
    return {"token": credentials.issue_token(owner, request, now=request.now)}
