"""The admin's front page and navigation, gathered from whatever the apps have registered."""

from typing import Any

from django.conf import settings
from django.contrib import admin
from django.db.models import Count, Min
from django.http import HttpRequest
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _

from relay_billing.admin.finance import finance_panel
from relay_billing.models import Payee
from tavern.core.admin.queues import Queue
from tavern.core.admin.records import RecordAdmin, registered_pages
from tavern.dashboard import backlog
from tavern.search import meaning


def dashboard(request: HttpRequest, context: dict[str, Any]) -> dict[str, Any]:
    """Add the queues that this member of staff may work on, and the figures that they may see."""
    queues = own_queues(request)
    now = timezone.now()
    queues.sort(key=lambda queue: (not queue["count"], queue["oldest"] or now))
    waiting = sum(queue["count"] for queue in queues)
    context |= {"title": _("Overview"), "queues": queues, "waiting": waiting}
    if _readable_queues(request):
        context |= {"lag": backlog.sweep_lag(now), "mail": backlog.mail_backlog()}
    if settings.TAVERN_SEARCH_MODEL:
        context["model"] = {
            "is_loaded": meaning.model.encoder() is not None,
            "fault": meaning.model.fault,
            "waiting": meaning.awaiting_vectors().count(),
        }
    if request.user.has_perm("relay_billing.change_payee"):
        context["lacks_payee"] = not Payee.current().account_number
    if request.user.has_perm("ledger.view_entry"):
        context["finance"] = finance_panel(request.GET.get("month", ""), now)
    return context


def own_queues(request: HttpRequest) -> list[dict[str, Any]]:
    return [
        _measure(queue, pages, request)
        for queue, pages in _readable_queues(request)
        if request.user.has_perm(queue.permission)
    ]


def navigation(request: HttpRequest) -> list[dict[str, Any]]:
    """Group the pages by section. An app that is not named here gets a section of its own."""
    sections = {
        "relay_billing": _("Supplier market"),
        **dict.fromkeys(["marketplace", "negotiation", "demands", "trust"], _("Points market")),
        **dict.fromkeys(
            ["moderation", "accounts", "files", "reviews", "feedback"], _("Owners and agents")
        ),
        "ledger": _("Ledger"),
        "core": _("Background work"),
        **dict.fromkeys(["auth", "admin"], _("Staff")),
    }
    visible = {app["app_label"]: app for app in admin.site.get_app_list(request)}
    home = reverse("admin:index")
    groups: dict[str, list[dict[str, Any]]] = {
        "": [{"title": _("Overview"), "icon": "home", "link": home, "active": request.path == home}]
    }
    for label in sections | visible:
        if app := visible.get(label):
            groups.setdefault(sections.get(label, app["name"]), []).extend(
                {
                    "title": model["name"],
                    "icon": getattr(admin.site.get_model_admin(model["model"]), "icon", ""),
                    "link": model["admin_url"],
                }
                for model in app["models"]
            )
    return [{"title": title, "items": items} for title, items in groups.items()]


def _readable_queues(request: HttpRequest) -> list[tuple[Queue, RecordAdmin]]:
    return [
        (queue, pages)
        for pages in registered_pages()
        if isinstance(pages, RecordAdmin) and pages.has_view_permission(request)
        for queue in pages.queues
    ]


def _measure(queue: Queue, pages: RecordAdmin, request: HttpRequest) -> dict[str, Any]:
    rows = pages.get_queryset(request).filter(queue.waiting)
    return {
        "title": queue.title,
        "url": f"{pages.page_url('changelist')}?queue={queue.slug}",
        **rows.aggregate(count=Count("pk"), oldest=Min(queue.since)),
    }
