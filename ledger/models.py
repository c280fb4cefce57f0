from uuid import uuid4

from django.db import models
from django.db.models import F, Q
from django.utils.translation import gettext_lazy as _


class Unit(models.TextChoices):
    POINTS = "points", _("points")
    FEN = "fen", _("fen")


class Account(models.Model):
    """A party's or the platform's place in the books.

    The platform's accounts have no `balance`: nearly every posting touches one of them, and a
    running figure would make those postings queue for its row.
    """

    id = models.UUIDField(primary_key=True, default=uuid4, editable=False)
    unit = models.CharField(_("unit"), max_length=8, choices=Unit)
    name = models.CharField(_("name"), max_length=100)
    balance = models.BigIntegerField(_("balance"), null=True)
    held = models.PositiveBigIntegerField(_("held"), default=0)
    floor = models.BigIntegerField(_("lowest balance allowed"), null=True)

    class Meta:
        verbose_name = _("account")
        verbose_name_plural = _("accounts")
        constraints = [
            models.CheckConstraint(
                name="account_stays_above_floor",
                condition=Q(floor__isnull=True) | Q(balance__isnull=False, balance__gte=F("floor")),
            )
        ]

    def __str__(self) -> str:
        return self.name


class Entry(models.Model):
    """One leg of a posting. A trigger refuses to change or delete it."""

    seq = models.BigAutoField(primary_key=True)
    id = models.UUIDField(default=uuid4, editable=False)
    key = models.CharField(_("posting"), max_length=200)
    leg = models.PositiveSmallIntegerField(_("leg"))
    account = models.ForeignKey(
        Account, models.PROTECT, related_name="entries", db_index=False, verbose_name=_("account")
    )
    delta = models.BigIntegerField(_("amount"))
    balance_after = models.BigIntegerField(_("balance after"), null=True)
    reason = models.CharField(_("reason"), max_length=32)
    subject_type = models.CharField(_("subject type"), max_length=32)
    subject_id = models.UUIDField(_("subject"))
    note = models.TextField(_("note"), blank=True)
    created_at = models.DateTimeField(_("time"))

    class Meta:
        verbose_name = _("entry")
        verbose_name_plural = _("entries")
        constraints = [
            models.UniqueConstraint(name="entry_is_posted_once", fields=["key", "leg"]),
            models.CheckConstraint(name="entry_moves_something", condition=~Q(delta=0)),
        ]
        indexes = [
            models.Index(name="entry_statement", fields=["account", "seq"]),
            models.Index(name="entry_period", fields=["account", "created_at"]),
            models.Index(name="entry_subject", fields=["subject_id"]),
        ]

    def __str__(self) -> str:
        return f"{self.key} #{self.leg}"


class HoldState(models.TextChoices):
    OPEN = "open"
    CAPTURED = "captured"
    RELEASED = "released"


class Hold(models.Model):
    """An amount set aside in an account. An account's `held` is the sum of its open holds."""

    id = models.UUIDField(primary_key=True)
    account = models.ForeignKey(Account, models.PROTECT, related_name="holds", db_index=False)
    amount = models.PositiveBigIntegerField()
    state = models.CharField(max_length=8, choices=HoldState, default=HoldState.OPEN)

    class Meta:
        indexes = [models.Index(name="hold_of_account", fields=["account", "state"])]

    def __str__(self) -> str:
        return str(self.id)
