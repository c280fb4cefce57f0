from datetime import timedelta

from django.core.management import call_command
from django.utils import timezone

from tavern.core.jobs.schedule import hourly, periodic_apart
from tavern.core.models import FailedJob, IdempotencyKey, Mail, NewKey
from tavern.core.outbound import call_log, mail

MAIL_KEPT = timedelta(days=30)
FAILURE_KEPT = timedelta(days=7)  # one that is never retried is of a job that no longer exists


@hourly
def prune() -> None:
    """Delete what is kept only for a time, once that is over."""
    Mail.objects.filter(due_at=None, created_at__lt=timezone.now() - MAIL_KEPT).delete()
    IdempotencyKey.objects.filter(expires_at__lte=timezone.now()).delete()
    NewKey.objects.filter(expires_at__lte=timezone.now()).delete()
    FailedJob.objects.filter(retry_at__lt=timezone.now() - FAILURE_KEPT).delete()
    call_log.prune(timezone.now())
    call_command("clearsessions")


@periodic_apart
def send_mail() -> None:
    mail.send_due_mail()
