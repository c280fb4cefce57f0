from django.core.management import call_command
from django.utils import timezone

from tavern.core.background import periodic
from tavern.core.models import IdempotencyKey


@periodic
def prune() -> None:
    """Delete idempotency keys and sessions that have expired."""
    IdempotencyKey.objects.filter(expires_at__lte=timezone.now()).delete()
    call_command("clearsessions")
