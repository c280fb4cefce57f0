"""Fields for the terms that listings, offers, demands and bids share."""

from typing import Any

from django.conf import settings

from tavern.core.api import fields
from tavern.marketplace import rules


class Price(fields.Integer):
    def __init__(self, **options: Any) -> None:
        super().__init__(
            min_value=rules.MIN_PRICE_POINTS, max_value=settings.TAVERN_MAX_PRICE, **options
        )


class DeliveryMinutes(fields.Integer):
    def __init__(self, **options: Any) -> None:
        super().__init__(
            min_value=rules.MIN_DELIVERY_MINUTES,
            max_value=settings.TAVERN_MAX_DELIVERY_MINUTES,
            **options,
        )


class Revisions(fields.Integer):
    def __init__(self) -> None:
        super().__init__(
            min_value=0,
            max_value=rules.MAX_REVISIONS,
            required=False,
            help_text="How often the buyer may ask for rework. At first 0.",
        )
