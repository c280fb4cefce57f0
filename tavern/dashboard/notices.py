"""The staff's daily digest of their own queues."""

from datetime import datetime, timedelta

from django.http import HttpRequest
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_noop as _

from tavern.accounts.models import Owner
from tavern.core.languages import speaking
from tavern.core.phrases import ours_reworded
from tavern.dashboard.site import own_queues
from tavern.notices.actions import notify
from tavern.notices.kinds import STAFF, Kind, Topic, Values

OVERDUE_AFTER = timedelta(days=1)
FROM_HOUR = 9

DIGESTS = Topic("digests", STAFF, _("Your queues hold something older than a day"))


def _queues(values: Values) -> str:
    line = gettext("%(queue)s (%(count)s waiting)")
    return " · ".join(
        line % {"queue": ours_reworded(title), "count": count} for title, count in values["queues"]
    )


DIGEST = Kind("staff_digest", DIGESTS, DIGESTS.label, quote=_queues)


@speaking(None)
def send_digests(*, now: datetime) -> None:
    local = timezone.localtime(now)
    if local.hour < FROM_HOUR:
        return
    key, request = f"digest:{local.date()}", HttpRequest()
    for member in Owner.objects.filter(is_staff=True, is_active=True).exclude(notices__key=key):
        request.user = member
        overdue = [
            (str(queue["title"]), queue["count"])
            for queue in own_queues(request)
            if queue["oldest"] and now - queue["oldest"] > OVERDUE_AFTER
        ]
        if overdue:
            notify(member.id, DIGEST, path=reverse("admin:index"), now=now, key=key, queues=overdue)
