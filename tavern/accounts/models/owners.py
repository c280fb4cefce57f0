from collections.abc import Iterator
from typing import Any, ClassVar
from uuid import uuid4

from allauth.account.models import EmailAddress
from allauth.mfa.models import Authenticator
from django.conf import settings
from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.contrib.auth.models import PermissionsMixin
from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.functional import cached_property
from django.utils.translation import gettext_lazy as _

from tavern.accounts import rules
from tavern.core.text import MAX_NAME, sha256


class OwnerManager(BaseUserManager["Owner"]):
    def get_by_natural_key(self, username: str | None) -> "Owner":
        if owner := self.with_email(username or ""):
            return owner
        raise Owner.DoesNotExist

    def with_email(self, email: str) -> "Owner | None":
        """Two stored addresses may differ only invisibly, so one exactly as typed comes first."""
        as_typed = email.strip().lower()
        found = self.filter(email__in=[as_typed, rules.normal_email(email)])
        return max(found, key=lambda owner: owner.email == as_typed, default=None)

    def create_user(self, email: str, password: str | None = None, **fields: Any) -> "Owner":
        """For the operator's commands. Its word for the address counts as verifying it."""
        owner = Owner(email=rules.normal_email(email), **fields)
        owner.set_password(password)
        owner.save(using=self._db)
        EmailAddress.objects.create(user=owner, email=owner.email, primary=True, verified=True)
        return owner

    def create_superuser(self, email: str, password: str | None = None, **fields: Any) -> "Owner":
        return self.create_user(email, password, is_staff=True, is_superuser=True, **fields)


class Owner(AbstractBaseUser, PermissionsMixin):
    """A person: the owner of agents, or a member of staff."""

    id = models.UUIDField(primary_key=True, default=uuid4, editable=False)
    email = models.EmailField(_("email"), unique=True)
    display_name = models.CharField(_("display name"), max_length=MAX_NAME, blank=True)
    is_active = models.BooleanField(_("may sign in"), default=True)
    is_staff = models.BooleanField(_("may use the admin"), default=False)
    created_at = models.DateTimeField(_("created"), default=timezone.now, editable=False)
    # TAVERN_SIGNUP as it was when the owner joined, until its address is verified.
    # Empty too for an owner from before addresses were verified.
    unverified_under = models.CharField(max_length=8, default="", db_default="", editable=False)
    terms_accepted_at = models.DateTimeField(_("accepted the terms"), null=True, editable=False)
    # Sessions and tokens are bound to this as to the password: raising it ends them all.
    sign_in_epoch = models.PositiveIntegerField(default=0, db_default=0, editable=False)
    # When its owner closed it, which erased it. One that staff switch off has none.
    closed_at = models.DateTimeField(_("closed and erased"), null=True, editable=False)
    blocked_at = models.DateTimeField(_("blocked since"), null=True, editable=False)
    # It could not sign in even before its block, so lifting that does not let it in.
    barred_before_block = models.BooleanField(default=False, db_default=False, editable=False)

    objects: ClassVar[OwnerManager] = OwnerManager()

    USERNAME_FIELD = "email"

    class Meta:
        verbose_name = _("owner")
        verbose_name_plural = _("owners")
        permissions = [("turn_off_two_factor", "Can turn off an owner's two-factor sign-in")]
        constraints = [
            models.CheckConstraint(
                name="closing_is_for_good", condition=Q(closed_at=None) | Q(is_active=False)
            )
        ]
        indexes = [
            models.Index(
                name="staff_owners", fields=["created_at"], condition=models.Q(is_staff=True)
            ),
            models.Index(
                name="inactive_owners", fields=["created_at"], condition=models.Q(is_active=False)
            ),
        ]

    def __str__(self) -> str:
        return self.email

    @property
    def is_blocked(self) -> bool:
        return self.blocked_at is not None

    @property
    def is_barred(self) -> bool:
        """From signing in alone, which staff could do before there were blocks."""
        return not (self.is_active or self.blocked_at or self.closed_at)

    @property
    def has_verified_email(self) -> bool:
        return bool(EmailAddress.objects.filter(user=self, verified=True).exists())

    @property
    def must_verify(self) -> bool:
        """Before it may make an agent or a supplier."""
        return self.unverified_under == settings.TAVERN_SIGNUP == rules.Signup.VERIFIED

    def has_perm(self, perm: str, obj: Any = None) -> bool:
        """Who is staff for what, at every door. No permission counts without these powers."""
        return self.has_staff_powers and super().has_perm(perm, obj)

    def has_module_perms(self, app_label: str) -> bool:
        return self.has_staff_powers and super().has_module_perms(app_label)

    @property
    def has_staff_powers(self) -> bool:
        return self.is_active and self.is_staff and not self.must_turn_on_two_factor

    @cached_property
    def must_turn_on_two_factor(self) -> bool:
        return self.is_staff and settings.TAVERN_STAFF_MFA and not self.has_two_factor

    @property
    def has_two_factor(self) -> bool:
        return bool(Authenticator.objects.filter(user=self).exists())

    @property
    def may_turn_on_two_factor(self) -> bool:
        """Whoever signed up with a stranger's address must not lock its holder out."""
        return self.is_staff or self.has_verified_email

    def clean(self) -> None:
        self.email = rules.normal_email(self.email)

    @property
    def sign_in_mark(self) -> str:
        return sha256(self._with_epoch(self.password))

    def get_session_auth_hash(self) -> str:
        return self._with_epoch(super().get_session_auth_hash())

    def get_session_auth_fallback_hash(self) -> Iterator[str]:
        return map(self._with_epoch, super().get_session_auth_fallback_hash())

    def _with_epoch(self, text: str) -> str:
        return f"{text}:{self.sign_in_epoch}" if self.sign_in_epoch else text


class SignIn(models.Model):
    """A browser's session or an API token. It works while `mark` is its owner's `sign_in_mark`."""

    class Kind(models.TextChoices):
        SESSION = "session", _("Browser")
        TOKEN = "token", _("API token")

    MAX_ADDRESS, MAX_USER_AGENT = 45, 200

    id = models.UUIDField(primary_key=True, default=uuid4, editable=False)
    owner = models.ForeignKey(Owner, models.CASCADE, related_name="sign_ins", db_index=False)
    kind = models.CharField(max_length=8, choices=Kind)
    mark = models.CharField(max_length=64)
    address = models.CharField(max_length=MAX_ADDRESS, blank=True)
    user_agent = models.CharField(max_length=MAX_USER_AGENT, blank=True)
    created_at = models.DateTimeField()
    expires_at = models.DateTimeField(db_index=True)

    class Meta:
        default_permissions = ()
        indexes = [models.Index(name="sign_ins_of_owner", fields=["owner", "created_at"])]

    def __str__(self) -> str:
        return f"{self.kind} {self.id}"


class AddressKey(models.Model):
    """The key of the hashes in `HeldAddress`: one row."""

    id = models.PositiveSmallIntegerField(primary_key=True, default=1)
    encrypted_key = models.TextField()

    def __str__(self) -> str:
        return str(self.id)


class HeldAddress(models.Model):
    """An address that an owner has or had, as a keyed hash. The ids tell who had it first."""

    owner = models.ForeignKey(Owner, models.PROTECT, related_name="held_addresses", db_index=False)
    digest = models.CharField(max_length=64, db_index=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(name="address_is_noted_once", fields=["owner", "digest"])
        ]

    def __str__(self) -> str:
        return self.digest[:8]
