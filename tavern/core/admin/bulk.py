"""Sending a `BulkForm` for the rows that are selected in a list."""

from __future__ import annotations

from datetime import datetime
from typing import TYPE_CHECKING, Any, cast
from uuid import uuid4

from django.contrib.admin.helpers import ACTION_CHECKBOX_NAME
from django.contrib.admin.models import CHANGE, LogEntry
from django.core import signing
from django.core.exceptions import BadRequest
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.html import format_html
from django.utils.translation import gettext as _

from ledger.admin import rows_url
from tavern.core.admin.forms import BulkForm, NothingToDo
from tavern.core.db.idempotency import SENT_BEFORE, KeyedWrite, Outcome
from tavern.core.errors import ApiError
from tavern.core.pages.forms import fingerprint

if TYPE_CHECKING:
    from tavern.core.admin.records import RecordAdmin

SELECTION = "selection"
NAMES_SHOWN = 10


def act_on_selection(
    action: type[BulkForm], pages: RecordAdmin, request: HttpRequest, selected: QuerySet[Any]
) -> HttpResponse | None:
    """Ask for a reason, then act. None goes back to the list.

    The rows are fixed when the form opens, so that "select all" takes in none that came since.
    """
    is_sent, left = SELECTION in request.POST, 0
    form = action(request.POST if is_sent else None)
    form.fields.pop("since", None)
    if is_sent:
        selection = request.POST[SELECTION]
    else:
        eligible = selected.filter(action.eligible)
        ids = [str(pk) for pk in eligible.values_list("pk", flat=True)[: action.most]]
        if not ids:
            pages.message_user(request, str(NothingToDo.message), "warning")
            return None
        selection = signing.dumps([timezone.now().isoformat(), ids], salt=SELECTION)
        left = eligible.count() - len(ids)
    rows = _rows_of(selection, action, pages)
    if form.is_valid():
        try:
            pages.message_user(request, *_perform(form, rows, request))
        except ApiError as error:
            form.add_api_error(error)
        else:
            return None
    return pages.action_page(
        request,
        form,
        subject=_("This applies to %s of the selected rows.") % (count := rows.count()),
        count=count,
        names=rows[:NAMES_SHOWN],
        warning=_("That is the most at once. Select again for the other %s.") % left
        if left
        else "",
        back_url=request.get_full_path(),
        # Django calls an action only if a row is ticked.
        carried=[
            ("action", action.slug),
            (ACTION_CHECKBOX_NAME, request.POST[ACTION_CHECKBOX_NAME]),
            ("select_across", "1"),
            (SELECTION, selection),
        ],
    )


def _rows_of(selection: str, action: type[BulkForm], pages: RecordAdmin) -> QuerySet[Any]:
    try:
        opened_at, ids = signing.loads(selection, salt=SELECTION)
    except signing.BadSignature:
        raise BadRequest from None
    rows: QuerySet[Any] = pages.model._default_manager.filter(action.eligible, pk__in=ids)
    if action.undoes:
        rows = rows.filter(**{f"{action.undoes}__lte": datetime.fromisoformat(opened_at)})
    return rows


def _perform(form: BulkForm, rows: QuerySet[Any], request: HttpRequest) -> tuple[Any, str]:
    """Return what to say, and its level."""
    now, staff_id = timezone.now(), cast(Any, request.user).pk

    def work() -> Outcome:
        changed = form.perform_many(rows, now=now)
        if not changed:
            raise NothingToDo
        LogEntry.objects.log_actions(staff_id, changed, CHANGE, form.log_message())
        return Outcome(str(len(changed)))

    key = f"admin:{form.cleaned_data['request_id'] or uuid4()}"
    outcome = KeyedWrite(staff_id, key, fingerprint(request), now).run(work)
    if outcome.is_replay:
        return SENT_BEFORE, "info"
    said = _("Done: %s") % f"{form.summary()} × {outcome.body}"
    if form.stamps:
        url = rows_url(rows.model, **{form.stamps: now.isoformat()})
        link = '{} · <a class="underline" href="{}">{}</a>'
        said = format_html(link, said, url, _("List these, to undo it"))
    return said, "success"
