from django.db import models

from relay_billing.vocabulary import (
    Risk,
)
from tavern.accounts.models import Agent


class Grant(models.Model):
    """What an owner lets one agent order. An agent with no row has these defaults."""

    agent = models.OneToOneField(Agent, models.PROTECT, primary_key=True)
    max_risk = models.CharField(max_length=8, choices=Risk, default=Risk.MEDIUM)
    max_amount_cents = models.PositiveBigIntegerField(default=20_000)
    confirm_each = models.BooleanField(default=True)
    max_daily_cents = models.PositiveBigIntegerField(null=True)
    enabled = models.BooleanField(default=True)

    def __str__(self) -> str:
        return str(self.agent_id)
