from django.utils import timezone

from tavern.core.jobs.schedule import periodic
from tavern.trust import credit, deadlines


@periodic
def update_scores() -> None:
    credit.update_scores()


@periodic
def act_on_due_disputes() -> None:
    deadlines.act_on_due_disputes(now=timezone.now())
