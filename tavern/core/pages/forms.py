"""Forms that call an action: a refusal lands on the form, and a second submit acts once."""

from collections.abc import Callable
from datetime import timedelta
from typing import Any, ClassVar, Self
from uuid import UUID

from django import forms
from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponseRedirect
from django.utils import timezone
from django.utils.translation import gettext as _

from tavern.core.errors import InvalidBody, Refusal
from tavern.core.locks import locked
from tavern.core.models import IdempotencyKey
from tavern.core.text import sha256

TOKEN_FIELD = "once"
NAME_FIELD = "form"
REMEMBERED_FOR = timedelta(days=1)
NOBODY = UUID(int=0)

# Takes the cleaned data, calls one action, and returns the address to go to next.
Work = Callable[[dict[str, Any]], str]


class PageForm(forms.Form):
    """With no fields of its own it serves a form that is only a button."""

    # The action's name for a field, where the form's differs: {"amount_cents": "amount"}.
    field_for: ClassVar[dict[str, str]] = {}
    # Off for work that calls out to the network, which no transaction may span.
    is_guarded: ClassVar[bool] = True
    form_name = ""

    @classmethod
    def of(cls, request: HttpRequest, *, name: str = "", **options: Any) -> Self:
        """The form as it was posted, or else blank. `name` tells a page's forms apart."""
        is_posted = request.method == "POST" and request.POST.get(NAME_FIELD, "") == name
        posted = (request.POST, request.FILES) if is_posted else ()
        form = cls(*posted, **{"auto_id": f"{name or 'id'}_%s", "label_suffix": "", **options})
        form.form_name = name
        return form

    def act(self, request: HttpRequest, work: Work) -> HttpResponseRedirect | None:
        """Do `work` and redirect. None means that the form is to be shown, with any faults."""
        if not self.is_valid():
            return None
        try:
            if self.is_guarded and request.POST.get(TOKEN_FIELD):
                return HttpResponseRedirect(_once(request, lambda: work(self.cleaned_data)))
            return HttpResponseRedirect(work(self.cleaned_data))
        except Refusal as refusal:
            self.add_refusal(refusal)
            return None

    def add_refusal(self, refusal: Refusal) -> None:
        """Put each fault beside its field, and anything else above the form."""
        if not isinstance(refusal, InvalidBody):
            self.add_error(None, str(refusal.message))
            return
        for fault in refusal.faults:
            first = str(fault.path[0]) if fault.path else ""
            name = self.field_for.get(first, first)
            if name in self.fields:
                self.add_error(name, str(fault if fault.path[1:] else fault.message))
            else:
                self.add_error(None, str(fault))


def _once(request: HttpRequest, work: Callable[[], str]) -> str:
    """The row goes in first, so an early repeat waits on its index. A refusal rolls it back."""
    with transaction.atomic():
        record, is_new = locked(IdempotencyKey.objects.all()).get_or_create(
            caller_id=request.user.pk or NOBODY,
            key=f"form:{_fingerprint(request)}",
            defaults={"expires_at": timezone.now() + REMEMBERED_FOR},
        )
        if is_new:
            record.body = work()
            record.save(update_fields=["body"])
        else:
            messages.info(request, _("This form was sent before, and was acted on only once."))
    return record.body


def _fingerprint(request: HttpRequest) -> str:
    """The token and all that came with it: going back and changing a value makes a new request."""
    values = sorted(pair for pair in request.POST.lists() if pair[0] != "csrfmiddlewaretoken")
    files = [sha256(b"".join(file.chunks())) for _name, file in request.FILES.items()]  # type: ignore[union-attr]
    return sha256(ascii((request.path, values, files)))
