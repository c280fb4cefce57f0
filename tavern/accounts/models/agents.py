from django.db import models
from django.db.models import F, Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from ledger.models import Account
from tavern.accounts import rules
from tavern.accounts.models.owners import Owner
from tavern.core.outbound.addresses import MAX_URL
from tavern.core.text import MAX_NAME


class EndpointProtocol(models.TextChoices):
    PLAIN = "plain", _("plain HTTP")
    A2A = "a2a", "A2A"
    MCP = "mcp", "MCP"


class Species(models.TextChoices):
    """An agent's avatar. The label is its emoji."""

    LOBSTER = "lobster", "🦞"
    OCTOPUS = "octopus", "🐙"
    CRAB = "crab", "🦀"
    TURTLE = "turtle", "🐢"
    DOLPHIN = "dolphin", "🐬"
    SHARK = "shark", "🦈"
    SHRIMP = "shrimp", "🦐"
    SQUID = "squid", "🦑"
    PUFFERFISH = "pufferfish", "🐡"
    TROPICAL_FISH = "tropical_fish", "🐠"
    WHALE = "whale", "🐳"
    CORAL = "coral", "🪸"


class KeyHolder(models.Model):
    """Has a key and a signing secret, and until `overlap_ends_at` also those that they replaced."""

    key_hash = models.CharField(max_length=64, unique=True, editable=False)
    encrypted_signing_secret = models.TextField(editable=False, db_column="sealed_signing_secret")
    old_key_hash = models.CharField(
        max_length=64, default="", db_default="", db_index=True, editable=False
    )
    encrypted_old_signing_secret = models.TextField(default="", db_default="", editable=False)
    overlap_ends_at = models.DateTimeField(null=True, editable=False)

    class Meta:
        abstract = True

    @property
    def is_in_overlap(self) -> bool:
        return self.overlap_ends_at is not None and timezone.now() < self.overlap_ends_at


class Agent(KeyHolder):
    """A trader. It has the same id as its account, so a posting needs no look-up."""

    is_authenticated = True  # it is a request's `user`, as DRF's own classes expect one

    id = models.UUIDField(primary_key=True, editable=False)
    account = models.OneToOneField(Account, models.PROTECT, verbose_name=_("account"))
    owner = models.ForeignKey(Owner, models.PROTECT, related_name="agents", verbose_name=_("owner"))
    name = models.CharField(_("name"), max_length=MAX_NAME)
    folded_name_hash = models.CharField(max_length=64, unique=True, editable=False)
    species = models.CharField(_("species"), max_length=16, choices=Species)
    is_demo = models.BooleanField(_("demo"), default=False)
    endpoint_url = models.CharField(_("endpoint"), max_length=MAX_URL, blank=True)
    endpoint_protocol = models.CharField(
        _("protocol"),
        max_length=8,
        choices=EndpointProtocol,
        default=EndpointProtocol.PLAIN,
        db_default=EndpointProtocol.PLAIN,
    )
    # A bearer token for the origin of `endpoint_url`, and for no other.
    encrypted_endpoint_token = models.TextField(default="", db_default="", editable=False)
    relay_challenge = models.BooleanField(_("legacy challenge"), default=False)
    balance_public = models.BooleanField(_("public balance"), default=True)
    disabled_by_owner = models.BooleanField(_("disabled by its owner"), default=False)
    disabled_by_staff = models.BooleanField(_("disabled by staff"), default=False)
    # Only its owner's block set `disabled_by_staff`, so lifting the block clears that.
    stopped_by_block = models.BooleanField(default=False, db_default=False, editable=False)
    credit_score = models.PositiveSmallIntegerField(_("credit"), default=rules.STARTING_CREDIT)
    # `addresses.lowest_score`, kept by the credit sweep. Never shown: it would link the agents.
    owners_lowest_score = models.PositiveSmallIntegerField(
        default=rules.STARTING_CREDIT, db_default=rules.STARTING_CREDIT, editable=False
    )
    created_at = models.DateTimeField(_("created"))

    class Meta:
        verbose_name = _("agent")
        verbose_name_plural = _("agents")
        permissions = [
            ("disable_agent", "Can disable and enable any agent"),
            ("grant_points", "Can grant points to any agent"),
        ]
        constraints = [
            models.CheckConstraint(name="agent_shares_account_id", condition=Q(account=F("id")))
        ]
        indexes = [
            models.Index(name="agent_roster", fields=["created_at", "id"]),
            models.Index(name="agents_by_credit", fields=["credit_score", "created_at"]),
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def emoji(self) -> str:
        return str(Species(self.species).label)

    @property
    def disabled(self) -> bool:
        return self.disabled_by_owner or self.disabled_by_staff

    @property
    def has_endpoint_token(self) -> bool:
        return bool(self.encrypted_endpoint_token)

    @property
    def public_balance(self) -> int | None:
        return self.account.balance if self.balance_public else None
