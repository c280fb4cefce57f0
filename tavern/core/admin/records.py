"""The base of the admin's pages: rows are read, and changed only by staff actions."""

from collections.abc import Sequence
from functools import partial
from typing import Any, cast
from uuid import uuid4

from django.apps import apps
from django.contrib import admin
from django.contrib.admin.utils import unquote
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import URLPattern, path, reverse
from django.utils import timezone
from django.utils.translation import gettext as _

from ledger.admin import ReadOnlyAdmin
from tavern.core.admin.bulk import act_on_selection
from tavern.core.admin.counting import BoundedCounts
from tavern.core.admin.forms import BulkForm, NothingToDo, StaffForm
from tavern.core.admin.log_words import entry_in_words
from tavern.core.admin.queues import Queue, QueueFilter
from tavern.core.admin.texts import require_readers
from tavern.core.db.idempotency import SENT_BEFORE, KeyedWrite, Outcome
from tavern.core.db.locks import lock_name
from tavern.core.errors import ApiError
from tavern.core.pages.forms import fingerprint


def registered_pages() -> list[Any]:
    """The model admin of each model that has one."""
    models = filter(admin.site.is_registered, apps.get_models())
    return [admin.site.get_model_admin(model) for model in models]


class RecordAdmin(BoundedCounts, ReadOnlyAdmin):
    change_form_template = "admin/record.html"
    staff_forms: Sequence[type[StaffForm]] = ()
    queues: Sequence[Queue] = ()
    # Shown with the row's fields and with its action forms, and filled from `story`.
    # A `warning` in the story stands above the row's buttons.
    story_template = ""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        for form in self.staff_forms:
            require_readers(form)

    def story(self, row: Any) -> dict[str, Any]:
        return {}

    def page_url(self, page: str, *arguments: object) -> str:
        return reverse(f"admin:{self._url_name(page)}", args=arguments)

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        """Whoever may act on a row may also read it."""
        return super().has_view_permission(request, obj) or bool(self._allowed_actions(request))

    def get_list_filter(self, request: HttpRequest) -> list[Any]:
        return [QueueFilter, *self.list_filter] if self.queues else list(self.list_filter)

    def get_ordering(self, request: HttpRequest) -> Sequence[str]:
        """A queue is worked oldest first."""
        chosen = request.GET.get(QueueFilter.parameter_name)
        orderings = {queue.slug: queue.ordering for queue in self.queues}
        return orderings.get(chosen or "") or self.ordering or ()

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(self.action_view)
        pages = [
            path(f"<object_id>/{each.slug}/", view, {"action": each}, self._url_name(each.slug))
            for each in self.staff_forms
        ]
        return [*pages, *super().get_urls()]

    def get_actions(self, request: HttpRequest) -> dict[str, Any]:
        return dict(super().get_actions(request)) | {
            each.slug: (partial(act_on_selection, each), each.slug, each.title)
            for each in self._allowed_actions(request)
            if issubclass(each, BulkForm)
        }

    def buttons(self, request: HttpRequest, row: Any) -> list[tuple[Any, str, str]]:
        """The title, address and look of each."""
        return [
            (action.title, self.page_url(action.slug, row.pk), _look(action))
            for action in self._allowed_actions(request)
            if action.applies_to(row)
        ]

    def render_change_form(
        self, request: HttpRequest, context: dict[str, Any], **options: Any
    ) -> Any:
        if row := options["obj"]:
            context["buttons"] = self.buttons(request, row)
            context.update(self.story(row), story_template=self.story_template)
        return super().render_change_form(request, context, **options)

    def history_view(self, request: HttpRequest, *path: Any, **options: Any) -> Any:
        page = super().history_view(request, *path, **options)
        for entry in getattr(page, "context_data", {}).get("action_list", ()):
            entry.change_message = entry_in_words(entry)
        return page

    def action_view(
        self, request: HttpRequest, object_id: str, action: type[StaffForm]
    ) -> HttpResponse:
        if action not in self._allowed_actions(request):
            raise PermissionDenied
        row = self.get_object(request, unquote(object_id))
        if row is None:
            raise Http404
        form = action(request.POST, request.FILES) if request.method == "POST" else action()
        form.prepare(row)
        if form.is_valid():
            try:
                acted = self._perform(request, form, row.pk)
            except ApiError as error:
                form.add_api_error(error)
            else:
                if acted:
                    self.message_user(request, _("Done: %s") % form.summary(), "success")
                else:
                    self.message_user(request, SENT_BEFORE)
                return redirect(self.page_url("change", row.pk))
        return self.action_page(
            request,
            form,
            subject=row,
            original=row,
            is_moot=not form.applies_to(row),
            back_url=self.page_url("change", row.pk),
            story_template=self.story_template,
            **self.story(row),
        )

    def action_page(self, request: HttpRequest, form: StaffForm, **context: Any) -> HttpResponse:
        context |= {"form": form, "title": form.title, "opts": self.opts}
        return TemplateResponse(
            request, "admin/action.html", self.admin_site.each_context(request) | context
        )

    def _perform(self, request: HttpRequest, form: StaffForm, pk: object) -> bool:
        """Return whether the form acted, which it does not when it is sent again."""
        now, user = timezone.now(), cast(Any, request.user)

        def work() -> Outcome:
            # The row's own lock is left for the action to take, in the order of every other door.
            lock_name(f"{self.opts.label}:{pk}")
            row = self.get_object(request, str(pk))
            if not form.applies_to(row):
                raise NothingToDo
            form.prepare(row)
            form.refuse_if_changed()
            form.perform(row, by=user, now=now)
            if not form.logs_itself:
                self.log_change(request, row, form.log_message())
            return Outcome()

        key = f"admin:{form.cleaned_data['request_id'] or uuid4()}"
        return not KeyedWrite(user.pk, key, fingerprint(request), now).run(work).is_replay

    def _allowed_actions(self, request: HttpRequest) -> list[type[StaffForm]]:
        return [each for each in self.staff_forms if request.user.has_perm(each.permission)]

    def _url_name(self, page: str) -> str:
        return f"{self.opts.app_label}_{self.opts.model_name}_{page}"


def _look(action: type[StaffForm]) -> str:
    if action.is_occasional:
        return "default"
    return "danger" if action.is_drastic else "primary"
