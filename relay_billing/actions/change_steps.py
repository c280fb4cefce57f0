"""The steps of a change, under its order's lock. None of them touches money."""

from datetime import timedelta

from relay_billing import notes
from relay_billing.actions import details
from relay_billing.actions.edits import OrderEdit
from relay_billing.models import Change
from relay_billing.vocabulary import CallKind, ChangeStatus, ResultStatus
from relay_billing.wire.results import Result

ANSWERED_WITHIN = timedelta(hours=24)


def send(edit: OrderEdit, change: Change) -> None:
    change.status, change.sent_at = ChangeStatus.SENT, edit.now
    change.expires_at = edit.now + ANSWERED_WITHIN
    change.save()
    edit.record("change_sent", change_id=str(change.id))
    edit.call(CallKind.CHANGE, change=change)


def with_supplier(edit: OrderEdit, change_id: object) -> Change | None:
    """That change, if it is the one that waits for the supplier."""
    change = edit.order.pending_change
    return change if change and change.sent_at and change.id == change_id else None


def take_answer(edit: OrderEdit, change: Change, result: Result) -> None:
    if result.status == ResultStatus.ACCEPTED:
        edit.record("change_received", change_id=str(change.id))
    elif result.status == ResultStatus.FAILED:
        _refuse(edit, change, result.error_code, result.error_message)
    else:
        change.status, change.settled_at = ChangeStatus.CHANGED, edit.now
        change.save()
        edit.order.input, edit.order.details_at = change.input, edit.now
        edit.record("change_made", change_id=str(change.id))
        details.replace(edit, starts_at=result.starts_at, output=result.details_output)


def drop_pending(edit: OrderEdit, code: str) -> None:
    """Refuse the pending change, if there is one, for one of the platform's own reasons."""
    if change := edit.order.pending_change:
        _refuse(edit, change, code, notes.CHANGE_REFUSED[code])


def drop_overdue(edit: OrderEdit) -> None:
    change = edit.order.pending_change
    if change and (code := change.overdue_code(edit.now)):
        drop_pending(edit, code)


def _refuse(edit: OrderEdit, change: Change, code: str, message: str) -> None:
    change.status, change.settled_at = ChangeStatus.REFUSED, edit.now
    change.error_code, change.error_message = code, message
    change.save()
    edit.record("change_refused", change_id=str(change.id), code=code, message=message)
