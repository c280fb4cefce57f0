"""Staff actions. Each is a form that asks for a reason and calls one of an app's actions."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Sequence
from datetime import datetime
from typing import TYPE_CHECKING, Any, ClassVar
from uuid import uuid4

from django import forms
from django.db.models import Q, QuerySet
from django.utils.translation import gettext_lazy as _

from tavern.core.db.idempotency import IdempotencyKeyReused
from tavern.core.errors import ApiError, InvalidBody
from tavern.core.pages.forms import Form
from tavern.core.staff import with_reason

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise


class NothingToDo(ApiError):
    status, code = 409, "NOTHING_TO_DO"
    message = _("This has been done already or no longer applies. Nothing was changed.")


CHANGED_AND_SENT_AGAIN = _(
    "This form was acted on before, with other values. Send it again only to act a second time."
)


class StaffForm(Form):
    """List a subclass in a `RecordAdmin`'s `staff_forms` to give it a button and a page.

    It declares its `reason`, and any other text, as a `StaffText`.
    """

    slug: ClassVar[str]
    permission: ClassVar[str]
    title: ClassVar[StrOrPromise]
    consequence: StrOrPromise  # `prepare` may fit it to the row
    is_drastic: ClassVar[bool] = False
    # Its button stands back, so that those for the work in hand stand out.
    is_occasional: ClassVar[bool] = False
    # An action that has other doors writes to the log itself.
    logs_itself: ClassVar[bool] = False

    # Names one showing of the form, which acts once however often it is sent.
    request_id = forms.UUIDField(initial=uuid4, required=False, widget=forms.HiddenInput)

    @staticmethod
    def applies_to(row: Any) -> bool:
        """Say whether to offer the action. It is asked again when the form comes back."""
        return True

    def prepare(self, row: Any) -> None:
        """Fit the initial values and the choices to the row. The form is refused if they change."""

    @abstractmethod
    def perform(self, row: Any, *, by: Any, now: datetime) -> None:
        """Call the action. An `ApiError` undoes everything and is shown on the form."""

    def add_api_error(self, error: ApiError) -> None:
        if isinstance(error, IdempotencyKeyReused):
            self.data = {**dict(self.data.items()), "request_id": uuid4()}
            self.add_error(None, CHANGED_AND_SENT_AGAIN)
            return
        if not isinstance(error, InvalidBody):
            self.add_error(None, str(error.message))
            return
        for each in error.errors:
            field = next((name for name in self.fields if name in each.path), None)
            self.add_error(field, str(each.message))

    def summary(self) -> str:
        """What the log says was done."""
        return str(self.title)

    def log_message(self) -> str:
        return with_reason(self.summary(), self.cleaned_data["reason"])


class BulkForm(StaffForm):
    """A form that is also offered in the list, for many rows under one reason."""

    eligible: ClassVar[Q]
    most: ClassVar[int] = 500
    # The column that it sets to the time, by which the rows of one sending are found again.
    # It must be among the list's `link_filters`.
    stamps: ClassVar[str] = ""
    # The column that says when what it undoes was done. A form left open undoes nothing later.
    # One row's form shows it, in a `FactField` named `since`.
    undoes: ClassVar[str] = ""

    @classmethod
    def applies_to(cls, row: Any) -> bool:
        return bool(type(row)._default_manager.filter(cls.eligible, pk=row.pk).exists())

    def prepare(self, row: Any) -> None:
        if self.undoes:
            self.initial["since"] = getattr(row, self.undoes)

    def perform(self, row: Any, *, by: Any, now: datetime) -> None:
        if not self.perform_many(type(row)._default_manager.filter(pk=row.pk), now=now):
            raise NothingToDo

    @abstractmethod
    def perform_many(self, rows: QuerySet[Any], *, now: datetime) -> Sequence[Any]:
        """Call the action, which locks the rows, and return those that it changed."""
