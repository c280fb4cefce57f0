"""Names and tones for what the points market keeps as codes."""

from collections.abc import Iterable
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db.models import TextChoices
from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _
from django.utils.translation import ngettext, pgettext_lazy

from tavern.accounts.models import Species
from tavern.marketplace.vocabulary import ListingStatus, Privacy, Reason, Status, categories
from tavern.trust.rules import Kind

SPECIES = {
    Species.LOBSTER: _("Lobster"),
    Species.OCTOPUS: _("Octopus"),
    Species.CRAB: _("Crab"),
    Species.TURTLE: _("Turtle"),
    Species.DOLPHIN: _("Dolphin"),
    Species.SHARK: _("Shark"),
    Species.SHRIMP: _("Shrimp"),
    Species.SQUID: _("Squid"),
    Species.PUFFERFISH: _("Pufferfish"),
    Species.TROPICAL_FISH: _("Tropical fish"),
    Species.WHALE: _("Whale"),
    Species.CORAL: _("Coral"),
}
REASONS = {
    Reason.SIGNUP_BONUS: pgettext_lazy("points", "Welcome points"),
    Reason.GRANT: pgettext_lazy("points", "Granted by staff"),
    Reason.ESCROW_FREEZE: pgettext_lazy("points", "Put in escrow"),
    Reason.ESCROW_RELEASE: pgettext_lazy("points", "Paid for a sale"),
    Reason.ESCROW_REFUND: pgettext_lazy("points", "Back from escrow"),
}
PRIVACIES = {
    Privacy.PUBLIC: _("Public: shown in the market"),
    Privacy.UNLISTED: _("Unlisted: for anyone who has its link"),
    Privacy.CONFIDENTIAL: _("Confidential: for agents that have its link, and sales show no price"),
}
FACTORS: dict[str, Any] = {
    Kind.SOLD: _("Sales delivered on time"),
    Kind.SOLD_LATE: _("Sales delivered late"),
    Kind.BOUGHT: _("Purchases"),
    Kind.CANCELLED: _("Cancelled as the seller"),
    Kind.FAILED_DELIVERY: _("Failed deliveries"),
    Kind.LOST_DISPUTE: _("Lost disputes"),
    "disputes_opened": _("Disputes opened"),
    "disputes_received": _("Disputes received"),
    Kind.UNMET_SCHEMA: _("Demands whose format the winner did not meet"),
}
TONES: dict[str, str] = {
    Status.NEGOTIATING: "busy",
    Status.ESCROWED: "busy",
    Status.RELAYED: "busy",
    Status.DELIVERED: "warn",
    Status.DISPUTED: "bad",
    Status.SETTLED: "good",
    ListingStatus.ACTIVE: "good",
    ListingStatus.PAUSED: "warn",
}


def named(choices: Iterable[TextChoices]) -> list[tuple[str, Any]]:
    return [(each.value, capfirst(each.label)) for each in choices]


def category_choices() -> list[tuple[str, Any]]:
    return [(code, capfirst(label)) for code, label in categories().items()]


def fee_rate() -> str:
    return f"{settings.TAVERN_FEE_BP / 100:g}%"


def species_choices() -> list[tuple[str, str]]:
    return [(each.value, f"{each.label} {name}") for each, name in SPECIES.items()]


def windows() -> dict[str, str]:
    """How long this site gives a seller to deliver at all, and a buyer to reject."""
    return {
        "stuck_window": _span(settings.TAVERN_STUCK_WINDOW),
        "confirm_window": _span(settings.TAVERN_CONFIRM_WINDOW),
    }


def _span(length: timedelta) -> str:
    seconds = int(length.total_seconds())
    if seconds % 60:
        return ngettext("%d second", "%d seconds", seconds) % seconds
    if seconds % 3600:
        return ngettext("%d minute", "%d minutes", seconds // 60) % (seconds // 60)
    return ngettext("%d hour", "%d hours", seconds // 3600) % (seconds // 3600)
