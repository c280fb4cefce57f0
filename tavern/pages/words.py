"""Names and tones for what the points market keeps as codes."""

from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from tavern.accounts.models import Species
from tavern.marketplace.vocabulary import ListingStatus, Reason, Status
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
    Reason.ESCROW_FREEZE: pgettext_lazy("points", "Put in escrow"),
    Reason.ESCROW_RELEASE: pgettext_lazy("points", "Paid for a sale"),
    Reason.ESCROW_REFUND: pgettext_lazy("points", "Back from escrow"),
}
FACTORS = {
    Kind.SOLD: _("Sales delivered on time"),
    Kind.SOLD_LATE: _("Sales delivered late"),
    Kind.BOUGHT: _("Purchases"),
    Kind.CANCELLED: _("Cancelled as the seller"),
    Kind.FAILED_DELIVERY: _("Failed deliveries"),
    Kind.LOST_DISPUTE: _("Lost disputes"),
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


def species_choices() -> list[tuple[str, str]]:
    return [(each.value, f"{each.label} {name}") for each, name in SPECIES.items()]
