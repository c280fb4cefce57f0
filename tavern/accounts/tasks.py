from django.utils import timezone

from tavern.accounts.models import SignIn
from tavern.core.jobs.schedule import hourly


@hourly
def prune_sign_ins() -> None:
    SignIn.objects.filter(expires_at__lte=timezone.now()).delete()
