from datetime import datetime
from uuid import UUID

from django.db import models
from django.db.models import F, Q, Value
from django.utils.translation import gettext_lazy as _

from ledger.models import Account
from relay_billing.rules.shops import Location, Period, by_day
from relay_billing.rules.states import SUPPLIER_STEPS
from relay_billing.vocabulary import Alert, Channel, SupplierKind, SupplierStatus, Tier
from tavern.accounts.models import KeyHolder, Owner
from tavern.core.outbound.addresses import MAX_URL
from tavern.core.text import MAX_NAME, MAX_TITLE, sha256, timestamp

USER_REF_LENGTH = 32


class Supplier(KeyHolder):
    """A business that agents book with. It has the same id as its account."""

    is_authenticated = True  # it is a request's `user`, as DRF's own classes expect one

    id = models.UUIDField(primary_key=True, editable=False)
    account = models.OneToOneField(Account, models.PROTECT, verbose_name=_("account"))
    owner = models.ForeignKey(
        Owner, models.PROTECT, related_name="suppliers", verbose_name=_("owner")
    )
    name = models.CharField(_("name"), max_length=MAX_NAME)
    folded_name = models.TextField(editable=False)
    kind = models.CharField(_("kind"), max_length=16, choices=SupplierKind)
    tier = models.CharField(_("tier"), max_length=2, choices=Tier)
    contact_email = models.EmailField(_("contact email"))
    channel = models.CharField(
        _("takes orders through"),
        max_length=16,
        choices=Channel,
        default=Channel.ENDPOINT,
        db_default=Channel.ENDPOINT,
    )
    # A desk may have one too, which only the acceptance check calls.
    endpoint_url = models.CharField(_("endpoint"), max_length=MAX_URL)
    user_ref_salt = models.CharField(max_length=64, editable=False)
    max_held_per_user_cents = models.PositiveBigIntegerField(null=True, editable=False)
    min_alert_line_cents = models.PositiveBigIntegerField(null=True, editable=False)
    paused = models.BooleanField(_("paused by its owner"), default=False, db_default=False)

    # The shop, as anyone may see it while the supplier is live. Empty or null: not given.
    description = models.TextField(_("description"), blank=True, default="", db_default="")
    city = models.CharField(_("city"), max_length=MAX_NAME, blank=True, default="", db_default="")
    city_key = models.TextField(default="", db_default="", editable=False)
    address = models.CharField(
        _("street address"), max_length=MAX_TITLE, blank=True, default="", db_default=""
    )
    phone = models.CharField(_("phone"), max_length=48, blank=True, default="", db_default="")
    lat = models.FloatField(_("latitude"), null=True)
    lng = models.FloatField(_("longitude"), null=True)
    hours = models.JSONField(
        _("opening hours"), blank=True, default=list, db_default=Value([], models.JSONField())
    )

    status = models.CharField(
        _("status"), max_length=16, choices=SupplierStatus, default=SupplierStatus.DRAFT
    )
    status_reason = models.TextField(_("reason"), blank=True)
    status_changed_at = models.DateTimeField(_("status changed"))
    # Only its owner's block suspends it, so lifting the block resumes it.
    suspended_by_block = models.BooleanField(default=False, db_default=False, editable=False)
    resumed_at = models.DateTimeField(_("last resumed"), null=True)

    discount_rate_bp = models.PositiveIntegerField(_("discount rate"), null=True)
    discount_until = models.DateTimeField(_("discount ends"), null=True)
    # Totals of ledger rows, kept here because search reads them for every result.
    topups_cents = models.PositiveBigIntegerField(default=0, editable=False)
    onboarding_fee_cents = models.PositiveIntegerField(default=0, editable=False)
    trial_credit_cents = models.PositiveIntegerField(default=0, editable=False)

    created_at = models.DateTimeField(_("created"))

    class Meta:
        verbose_name = _("supplier")
        verbose_name_plural = _("suppliers")
        permissions = [
            ("review_supplier", "Can approve and reject suppliers"),
            ("review_manifest", "Can approve and reject manifests"),
            ("suspend_supplier", "Can suspend and resume suppliers"),
            ("delist_action", "Can delist and relist actions"),
            ("clear_review", "Can clear a supplier's review flag"),
            ("top_up_supplier", "Can credit a supplier's payment"),
            ("claw_back_supplier", "Can claw back from a supplier's balance"),
            ("discount_supplier", "Can give and end discounts"),
        ]
        constraints = [
            models.CheckConstraint(name="supplier_shares_account_id", condition=Q(account=F("id")))
        ]
        indexes = [
            models.Index(name="supplier_queue", fields=["status", "status_changed_at"]),
            models.Index(name="supplier_city", fields=["city_key"]),
            models.Index(name="suppliers_by_age", fields=["created_at"]),
        ]

    def __str__(self) -> str:
        return self.name

    def has_discount(self, now: datetime) -> bool:
        return self.discount_until is not None and now < self.discount_until

    def may_take(self, step: str) -> bool:
        """One that only a block suspends can be suspended in its own right, to outlast that."""
        starts = SUPPLIER_STEPS[step][0]
        return self.status in starts or (step == "suspend" and self.suspended_by_block)

    @property
    def revision(self) -> str:
        """Changes with anything that an approval goes by. A new manifest changes the status."""
        profile = (self.name, self.tier, self.contact_email, self.endpoint_url)
        shop = self.shop_details if self.has_shop_details else ()
        return sha256(ascii((*profile, timestamp(self.status_changed_at), *shop)))[:16]

    @property
    def has_desk(self) -> bool:
        return self.channel == Channel.DESK

    @property
    def is_resting(self) -> bool:
        """Its own pause is all that keeps orders away."""
        return self.paused and self.status == SupplierStatus.LIVE

    @property
    def location(self) -> Location | None:
        if self.lat is None or self.lng is None:
            return None
        return Location(lat=self.lat, lng=self.lng)

    @property
    def stated_hours(self) -> list[Period] | None:
        return self.hours or None

    @property
    def has_shop_details(self) -> bool:
        return any(self.shop_details)

    @property
    def shop_details(self) -> tuple[object, ...]:
        week = self.hours and by_day(self.hours)  # PostgreSQL reorders the keys of stored JSON
        return self.description, self.city, self.address, self.phone, self.location, week

    def ref_of(self, user_id: UUID) -> str:
        """Lets one supplier know a returning user, and no two suppliers compare notes."""
        return sha256(f"{self.user_ref_salt}:{user_id}")[:USER_REF_LENGTH]


class BlockedUser(models.Model):
    """A user whose orders one supplier does not take. Changed under the supplier's lock."""

    supplier = models.ForeignKey(
        Supplier, models.PROTECT, related_name="blocked_users", db_index=False
    )
    user_ref = models.CharField(max_length=USER_REF_LENGTH)
    created_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(name="one_block", fields=["supplier", "user_ref"])]

    def __str__(self) -> str:
        return self.user_ref


class RefusalDay(models.Model):
    """How many orders and selections a supplier's limit for one user refused in a Shanghai day."""

    supplier = models.ForeignKey(
        Supplier, models.PROTECT, related_name="refusal_days", db_index=False
    )
    day = models.DateField()
    refusals = models.PositiveBigIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(name="one_refusal_day", fields=["supplier", "day"])]

    def __str__(self) -> str:
        return str(self.day)


class FirstApproval(models.Model):
    """An owner's onboarding fee and trial credit have been dealt with, for good."""

    owner = models.OneToOneField(Owner, models.PROTECT, primary_key=True)
    supplier = models.OneToOneField(Supplier, models.PROTECT)

    def __str__(self) -> str:
        return str(self.owner_id)


class AlertState(models.Model):
    """What a supplier has been told about its balance. Changed under its account's lock."""

    supplier = models.OneToOneField(
        Supplier, models.PROTECT, primary_key=True, related_name="alert_state"
    )
    level = models.PositiveSmallIntegerField(choices=Alert, default=Alert.NONE)
    # Both are cleared by a top-up.
    any_mailed_at = models.DateTimeField(null=True)
    exhausted_mailed_at = models.DateTimeField(null=True)
    mail_due_at = models.DateTimeField(null=True)
    # When to look again though no money moves: prices changed, or a discount or quiet time ends.
    review_at = models.DateTimeField(null=True, db_index=True)

    def __str__(self) -> str:
        return self.get_level_display()
