"""Owners and groups: the only rows that staff edit in a form, and then with a reason."""

from collections.abc import Sequence
from typing import Any, cast
from uuid import UUID, uuid4

from allauth.account.models import EmailAddress
from django import forms
from django.conf import settings
from django.contrib import admin
from django.contrib.auth.models import Group, Permission
from django.core.exceptions import PermissionDenied
from django.db import models
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils import timezone
from django.utils.html import format_html_join
from django.utils.translation import gettext_lazy as _
from unfold.widgets import UnfoldAdminCheckboxSelectMultipleWidget

from ledger.admin import link_to_rows
from tavern.accounts.admin.inviting import Invite
from tavern.accounts.admin.two_factor import TurnOffTwoFactor
from tavern.accounts.models import Agent, Owner
from tavern.core.admin.display import badge
from tavern.core.admin.forms import StaffForm
from tavern.core.admin.records import RecordAdmin
from tavern.core.admin.texts import StaffText, reason_field
from tavern.core.db.idempotency import KeyedWrite, Outcome
from tavern.core.db.locks import lock_name
from tavern.core.errors import ApiError
from tavern.core.languages import speaking
from tavern.core.pages.forms import fingerprint
from tavern.core.pages.left_open import ChangedMeanwhile, EditsSavedValues
from tavern.core.staff import PERMISSION_WORDS, Readers, permission_key, with_reason

FACTS = ["email", "state", "is_verified", "id", "created_at", "its_agents", "two_factor"]
POWERS = ["is_staff", "is_superuser", "groups", "user_permissions"]


class EditForm(EditsSavedValues, forms.ModelForm):  # type: ignore[type-arg]
    reason = reason_field(Readers.STAFF)

    class Meta:
        labels = {"id": _("Identifier")}

    def clean(self) -> dict[str, Any] | None:
        try:
            self.refuse_if_changed()
        except ChangedMeanwhile as error:
            self.add_error(None, str(error.message))
        return super().clean()


class EditableAdmin(RecordAdmin):
    form = EditForm
    # Of the row's own text field.
    readers: Readers

    def get_object(self, request: HttpRequest, object_id: str, from_field: Any = None) -> Any:
        if request.method == "POST":  # held until the admin's own transaction has saved it
            lock_name(f"{self.opts.label}:{object_id}")
        return super().get_object(request, object_id, from_field)

    def get_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return [*self.fields, "reason"] if self.has_change_permission(request, obj) else self.fields

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **options: Any) -> Any:
        if isinstance(db_field, models.CharField):
            options |= {"form_class": StaffText, "readers": self.readers}
        return super().formfield_for_dbfield(db_field, request, **options)

    def formfield_for_manytomany(self, db_field: Any, request: HttpRequest, **options: Any) -> Any:
        widget = UnfoldAdminCheckboxSelectMultipleWidget
        advice = _("They count only for someone who may use the admin.")
        field = db_field.formfield(widget=widget, help_text=advice, **options)
        if db_field.related_model is Permission:
            field.choices = _grantable_permissions()
        return field

    @speaking(settings.LANGUAGE_CODE)  # the log's
    def construct_change_message(self, request: HttpRequest, form: Any, *_others: Any) -> str:
        changes = [
            f"{form[name].label} → {_as_text(form.cleaned_data[name])}"
            for name in form.changed_data
            if name != "reason"
        ]
        return with_reason("; ".join(changes) or str(_("No change")), form.cleaned_data["reason"])


def _grantable_permissions() -> list[tuple[int, str]]:
    ids = {permission_key(each): each.id for each in Permission.objects.all()}
    return [(ids[key], str(words)) for key, words in PERMISSION_WORDS.items() if key in ids]


def _as_text(value: Any) -> str:
    if isinstance(value, bool):
        return str(_("True") if value else _("False"))
    return (value if isinstance(value, str) else ", ".join(map(str, value))) or "-"


class OwnerAdmin(EditableAdmin):
    """`tavern.blocking` adds its forms, and registers it."""

    icon = "person"
    readers = Readers.OWNER
    staff_forms: Sequence[type[StaffForm]] = [TurnOffTwoFactor]
    list_display = ["email", "display_name", "state", "is_staff", "created_at"]
    list_filter = ["is_active", "is_staff"]
    search_fields = ["email", "display_name", "^id"]
    ordering = ["-created_at"]
    fields = [*FACTS, "display_name", *POWERS]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm(Invite.permission)

    def add_view(self, request: HttpRequest, *_others: Any, **_options: Any) -> HttpResponse:
        if not self.has_add_permission(request):
            raise PermissionDenied
        form = Invite(request.POST) if request.method == "POST" else Invite()
        back_url, now = self.page_url("changelist"), timezone.now()

        def invite() -> Outcome:
            form.perform(None, by=request.user, now=now)
            self.log_change(request, form.owner, form.log_message())
            return Outcome()

        if form.is_valid():
            key = f"admin:{form.cleaned_data['request_id'] or uuid4()}"
            try:
                KeyedWrite(cast(UUID, request.user.pk), key, fingerprint(request), now).run(invite)
            except ApiError as error:
                form.add_api_error(error)
            else:
                self.message_user(request, _("Done: %s") % form.summary(), "success")
                return redirect(back_url)
        return self.action_page(request, form, subject="", back_url=back_url)

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        if obj and obj.closed_at:
            return False
        if obj and (obj.is_staff or obj.is_superuser):
            return request.user.is_superuser
        return request.user.has_perm("accounts.change_owner")

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        # Never its own, so that the last superuser cannot lock everyone out.
        gives_powers = request.user.is_superuser and obj != request.user
        return FACTS if gives_powers else [*FACTS, *POWERS]

    def save_model(self, request: HttpRequest, obj: Owner, form: Any, change: bool) -> None:
        # Saving every column would undo a password change made while this request ran.
        columns = {field.name for field in Owner._meta.fields}
        obj.save(update_fields=columns.intersection(form.changed_data))

    @admin.display(description=_("status"))
    def state(self, owner: Owner) -> str:
        if owner.is_blocked:
            return badge(_("blocked by staff"), "bad")
        if owner.is_barred:
            return badge(_("cannot sign in"), "busy")
        return badge(_("closed and erased")) if owner.closed_at else badge(_("enabled"), "good")

    @admin.display(description=_("email verified"), boolean=True)
    def is_verified(self, owner: Owner) -> bool:
        return owner.has_verified_email

    @admin.display(description=_("agents"))
    def its_agents(self, owner: Owner) -> str:
        return link_to_rows(Agent, owner=owner.id)

    @admin.display(description=_("Two-factor sign-in"), boolean=True)
    def two_factor(self, owner: Owner) -> bool:
        return owner.has_two_factor


admin.site.unregister([EmailAddress, Group])


@admin.register(Group)
class GroupAdmin(EditableAdmin):
    icon = "shield_person"
    readers = Readers.STAFF
    list_display = ["title", "powers"]
    search_fields = ordering = ["name"]
    fields = ["name", "permissions"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Group]:
        return Group.objects.prefetch_related("permissions")

    def has_add_permission(self, request: HttpRequest) -> bool:
        return request.user.is_superuser

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.is_superuser

    @admin.display(description=_("name"), ordering="name")
    def title(self, group: Group) -> str:
        return str(group)

    @admin.display(description=_("Its members may"))
    def powers(self, group: Group) -> str:
        held = sorted((str(each),) for each in group.permissions.all())
        return format_html_join("", "<p>{}</p>", held) or "-"
