"""Reporting something to staff."""

from typing import Any
from uuid import UUID

from django import forms
from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from tavern.accounts.models import Owner
from tavern.core.errors import ApiError, RateLimited
from tavern.core.pages.forms import PageForm
from tavern.core.pages.guards import owners_page
from tavern.core.text import MAX_PROSE
from tavern.moderation.actions import file_report
from tavern.moderation.models import SubjectKind
from tavern.moderation.subjects import find_subject
from tavern.reviews.queries import get_review


class ReportForm(PageForm):
    reason = forms.CharField(
        label=_("What is wrong with it"),
        help_text=_("Only staff see this, and who sent it."),
        max_length=MAX_PROSE,
        widget=forms.Textarea({"rows": 4}),
    )

    def add_api_error(self, error: ApiError) -> None:
        if isinstance(error, RateLimited):
            self.add_error(None, _("You have sent many reports. Try again in an hour."))
        else:
            super().add_api_error(error)


@owners_page
def report(request: HttpRequest, owner: Owner, kind: str, subject_id: UUID) -> HttpResponse:
    if kind not in SubjectKind.values:
        raise Http404
    subject = find_subject(kind, subject_id, viewer=owner)

    def send(data: dict[str, Any]) -> str:
        file_report(kind=kind, subject_id=subject_id, by=owner, **data, now=timezone.now())
        messages.success(
            request, _("Your report is with staff. You will be told what they decide.")
        )
        return subject.path

    form = ReportForm.of(request)
    context = {
        "form": form,
        "subject": subject,
        "kind": SubjectKind(kind),
        "review": get_review(subject_id) if kind == SubjectKind.REVIEW else None,
    }
    return form.act(request, send) or render(request, "public/report.html", context)
