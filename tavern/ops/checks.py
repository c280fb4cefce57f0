"""What `check --deploy` can see of the checklist for a public site in docs/deployment.md."""

from collections.abc import Iterator
from typing import Any

from django.conf import settings
from django.core import checks

from tavern.core.outbound.mail import sends_mail


@checks.register(checks.Tags.security, deploy=True)
def check_public_site(**_options: Any) -> list[checks.CheckMessage]:
    return list(_findings()) if settings.TAVERN_BASE_URL.startswith("https:") else []


def _findings() -> Iterator[checks.CheckMessage]:
    """Most are only advice, so that an upgrade fails no script that runs with --fail-level."""
    if settings.TAVERN_SIGNUP == "open":
        yield checks.Warning(
            "Sign-up is open: anyone can trade, and take bonuses, under any address.",
            hint="Set TAVERN_SIGNUP to verified or closed.",
            id="tavern.W001",
        )
    advice = [
        (
            not sends_mail(),
            "No mail leaves this site, so nobody can verify an address or reset a password.",
            "Set EMAIL_URL.",
        ),
        (
            not settings.TAVERN_STAFF_MFA,
            "Staff can move money with a password alone.",
            "Set TAVERN_STAFF_MFA=1.",
        ),
        (
            not settings.TAVERN_TRUSTED_PROXIES,
            "Every caller has the proxy's address, so all share one rate limit.",
            "Set TAVERN_TRUSTED_PROXIES.",
        ),
        (
            settings.TAVERN_ALLOW_PRIVATE_ENDPOINTS,
            "Any owner can make this server call your private network.",
            "Unset TAVERN_ALLOW_PRIVATE_ENDPOINTS.",
        ),
        (
            not settings.TAVERN_RATE_LIMITS,
            "Nothing slows guessing passwords or registering in bulk.",
            "Unset TAVERN_RATE_LIMITS.",
        ),
        (
            not (settings.TAVERN_TERMS_URL and settings.TAVERN_PRIVACY_URL),
            "Sign-up does not show both your terms and your privacy notice.",
            "Set TAVERN_TERMS_URL and TAVERN_PRIVACY_URL.",
        ),
    ]
    for number, (applies, message, hint) in enumerate(advice, start=1):
        if applies:
            yield checks.Info(message, hint=hint, id=f"tavern.I{number:03}")
