from typing import Self
from uuid import uuid4

from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from relay_billing.models.suppliers import Supplier
from relay_billing.rules.roles import Role
from tavern.accounts.models import Owner


class MemberStatus(models.TextChoices):
    INVITED = "invited", pgettext_lazy("member", "invited")
    ACTIVE = "active", pgettext_lazy("member", "joined")


class MemberQuerySet(models.QuerySet["Member"]):
    def active(self) -> Self:
        return self.filter(user__isnull=False, ended_at=None)


class Member(models.Model):
    """An invitation, and then the membership that it led to.

    One that has ended is kept, because its orders stay the supplier's own.
    """

    id = models.UUIDField(primary_key=True, default=uuid4, editable=False)
    supplier = models.ForeignKey(
        Supplier, models.PROTECT, related_name="members", verbose_name=_("supplier")
    )
    email = models.EmailField(_("email"), db_index=True)
    role = models.CharField(_("role"), max_length=16, choices=Role)
    # Null until the invitation is accepted.
    user = models.ForeignKey(
        Owner, models.PROTECT, null=True, related_name="memberships", editable=False
    )
    token_hash = models.CharField(max_length=64, unique=True, editable=False)
    created_at = models.DateTimeField(_("invited at"))
    expires_at = models.DateTimeField(_("invitation ends"))
    joined_at = models.DateTimeField(_("joined at"), null=True)
    ended_at = models.DateTimeField(_("left at"), null=True)

    objects = MemberQuerySet.as_manager()

    class Meta:
        verbose_name = _("member")
        verbose_name_plural = _("members")
        constraints = [
            models.UniqueConstraint(
                name="one_invitation", fields=["supplier", "email"], condition=Q(ended_at=None)
            ),
            models.UniqueConstraint(
                name="one_membership", fields=["supplier", "user"], condition=Q(ended_at=None)
            ),
        ]

    def __str__(self) -> str:
        return self.email

    @property
    def status(self) -> MemberStatus:
        return MemberStatus.ACTIVE if self.user_id else MemberStatus.INVITED


class Activity(models.Model):
    """One thing that a person did to a supplier. What they do to an order is in its events."""

    supplier = models.ForeignKey(Supplier, models.PROTECT, related_name="activity")
    by = models.ForeignKey(Owner, models.PROTECT, related_name="+", db_index=False)
    deed = models.CharField(max_length=32)
    # What it was done to, in a word that needs no translation, such as a version, or else a role.
    detail = models.TextField(blank=True)
    member = models.ForeignKey(Member, models.PROTECT, null=True, related_name="+")
    at = models.DateTimeField()

    class Meta:
        indexes = [models.Index(name="suppliers_activity", fields=["supplier", "id"])]

    def __str__(self) -> str:
        return self.deed
