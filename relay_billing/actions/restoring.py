"""What must be assumed of a database that has come back from a backup."""

from datetime import datetime

from relay_billing.models import Call
from relay_billing.vocabulary import CallKind


def presume_calls_were_sent(*, now: datetime) -> None:
    """A call that was waiting when the backup was taken may have gone out since.

    Those that must never go twice are treated as cut short, so their orders become `unknown`.
    """
    waiting = Call.objects.filter(kind__in=[CallKind.INVOKE, CallKind.SELECT], started_at=None)
    waiting.update(started_at=now, due_at=now)
