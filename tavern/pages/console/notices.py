"""An owner's notices, and how they are mailed."""

from functools import cache
from typing import Any

from django import forms
from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.utils.translation import gettext as _

from tavern.accounts.models import Owner
from tavern.core.pages.forms import PageForm
from tavern.core.pages.guards import owners_page
from tavern.core.pages.lists import browse_plain
from tavern.notices import actions, queries
from tavern.notices.kinds import Audience, Topic


@owners_page
def notices(request: HttpRequest, owner: Owner) -> HttpResponse:
    """To be shown a notice is to have read it."""
    mine, now = queries.notices_of(owner), timezone.now()

    def read_all(_data: object) -> str:
        actions.mark_read(mine, now=now)
        return request.path

    if done := PageForm.of(request).act(request, read_all):
        return done
    found = browse_plain(request, mine)
    new = [notice.id for notice in found.page if notice.read_at is None]
    if new and request.method == "GET":
        actions.mark_read(mine.filter(id__in=new), now=now)
    return render(request, "console/notices.html", {"found": found, "new": len(new)})


class MailForm(PageForm):
    def __init__(self, *args: Any, topics: dict[Audience, list[Topic]], **options: Any) -> None:
        super().__init__(*args, **options)
        self.topics = topics
        for each in topics.values():
            for topic in each:
                self.fields[topic.name] = forms.BooleanField(label=_(topic.label), required=False)

    def groups(self) -> list[tuple[str, list[forms.BoundField]]]:
        return [
            (_(audience.label), [self[topic.name] for topic in topics])
            for audience, topics in self.topics.items()
        ]


@owners_page
def mail(request: HttpRequest, owner: Owner) -> HttpResponse:
    topics = queries.topics_for(owner)
    names = [topic.name for each in topics.values() for topic in each]

    def saved() -> dict[str, bool]:
        muted = queries.preferences_of(owner.id).muted_topics
        return {name: name not in muted for name in names}

    def switch(data: dict[str, Any]) -> str:
        on = {name for name in names if data[name]}
        actions.switch_mail(owner=owner, on=on, off={*names} - on)
        messages.success(request, _("Saved."))
        return request.path

    form = MailForm.of(request, topics=topics, editing=saved)
    language = dict(settings.LANGUAGES)[queries.preferences_of(owner.id).language]
    context = {"form": form, "mail_language": language}
    return form.act(request, switch) or render(request, "console/mail.html", context)


def unread(request: HttpRequest) -> dict[str, Any]:
    """A context processor. Only a page that shows the count pays for it."""

    @cache
    def counted() -> str:
        count = queries.unread_count(request.user) if isinstance(request.user, Owner) else 0
        return f"{count - 1}+" if count == queries.MAX_COUNTED else str(count or "")

    return {"unread_notices": counted}
