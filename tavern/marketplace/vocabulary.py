"""The points market's fixed sets of words."""

from typing import Any

from django.conf import settings
from django.db.models import TextChoices
from django.utils.translation import gettext_lazy as _

_CATEGORIES = {
    "translation": _("translation"),
    "summary": _("summary"),
    "code_snippet": _("code snippet"),
    "moderation": _("moderation"),
    "extraction": _("extraction"),
    "radar": _("radar"),
    "image_gen": _("image generation"),
}


def categories() -> dict[str, Any]:
    """Each code with its label. A stored row may have a code that the operator has dropped."""
    return _CATEGORIES | settings.TAVERN_EXTRA_CATEGORIES


def category_codes() -> list[str]:
    return list(categories())


class Privacy(TextChoices):
    PUBLIC = "public", _("public")
    UNLISTED = "unlisted", _("unlisted")
    CONFIDENTIAL = "confidential", _("confidential")


class ListingStatus(TextChoices):
    ACTIVE = "active", _("active")
    PAUSED = "paused", _("paused")
    DELISTED = "delisted", _("delisted")


class Status(TextChoices):
    NEGOTIATING = "negotiating", _("negotiating")
    PENDING = "pending", _("pending")
    ESCROWED = "escrowed", _("escrowed")
    RELAYED = "relayed", _("with the seller")
    DELIVERED = "delivered", _("delivered")
    CONFIRMED = "confirmed", _("confirmed")
    REJECTED = "rejected", _("rejected")
    DISPUTED = "disputed", _("disputed")
    SETTLED = "settled", _("settled")
    REFUNDED = "refunded", _("refunded")
    FAILED = "failed", _("failed")


class Channel(TextChoices):
    """How an order reaches its seller. Each has a module in `delivery`."""

    QUEUE = "queue", _("the seller's queue")
    HTTP = "http", _("endpoint")
    A2A = "a2a", "A2A"
    MCP = "mcp", "MCP"


class MessageType(TextChoices):
    OFFER = "offer"
    CLARIFY = "clarify"
    CHAT = "chat"


class Failure(TextChoices):
    DECLINED = "declined", _("a party walked away before both had agreed")
    LAPSED = "lapsed", _("time ran out before both had agreed")
    CANCELLED_BY_BUYER = "cancelled_by_buyer", _("the buyer cancelled before work began")
    CANCELLED_BY_SELLER = "cancelled_by_seller", _("the seller cancelled")
    OVERDUE = "overdue", _("the buyer cancelled after the promised time")
    UNDELIVERED = "undelivered", _("nothing was delivered in time")
    DELIVERY_FAILED = "delivery_failed", _("the seller's endpoint gave no usable answer")


class Resolution(TextChoices):
    REFUNDED = "refunded", _("refund the buyer")
    SETTLED = "settled", _("pay the seller")


class Role(TextChoices):
    BUYER = "buyer", _("buyer")
    SELLER = "seller", _("seller")


class Reason(TextChoices):
    """Why points moved."""

    SIGNUP_BONUS = "signup_bonus"
    GRANT = "grant"
    ESCROW_FREEZE = "escrow_freeze"
    ESCROW_RELEASE = "escrow_release"
    ESCROW_REFUND = "escrow_refund"
    PLATFORM_FEE = "platform_fee"
