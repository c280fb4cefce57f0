"""`{% load pages %}`: the components in templates/components, and filters for time and text."""

from __future__ import annotations

from collections.abc import Iterable
from datetime import datetime
from typing import Any, NamedTuple
from uuid import uuid4

import msgspec
from django import forms, template
from django.conf import settings
from django.template import Context
from django.urls import reverse
from django.utils import timezone
from django.utils.html import format_html
from django.utils.translation import gettext as _

from tavern.core.admin.log_words import entry_in_words, subject_in_words
from tavern.core.pages.forms import TOKEN_FIELD
from tavern.core.pages.lists import ListPage
from tavern.core.phrases import reworded

MAX_JSON_SHOWN = 20_000

register = template.Library()
register.filter(reworded)
register.filter(entry_in_words)
register.filter(subject_in_words)


class Moment(NamedTuple):
    """One line of a timeline. `quote` is for what somebody wrote."""

    at: datetime
    title: object
    detail: object = ""
    quote: str = ""
    tone: str = "plain"


@register.simple_tag
def site_name() -> str:
    return str(settings.TAVERN_SITE_NAME)


@register.simple_tag
def logo_url() -> str:
    return settings.LOGO_URL


@register.inclusion_tag("components/footer.html")
def footer() -> dict[str, str]:
    return {
        "line": settings.TAVERN_FOOTER,
        "line_url": settings.TAVERN_FOOTER_URL,
        "terms_url": settings.TAVERN_TERMS_URL,
        "privacy_url": settings.TAVERN_PRIVACY_URL,
    }


@register.simple_tag(takes_context=True)
def once(context: Context) -> str:
    return format_html(
        '<input type="hidden" name="csrfmiddlewaretoken" value="{}">'
        '<input type="hidden" name="{}" value="{}">',
        context["csrf_token"],
        TOKEN_FIELD,
        uuid4(),
    )


@register.inclusion_tag("components/form_start.html")
def form_start(form: forms.BaseForm) -> dict[str, Any]:
    return {"form": form}


@register.inclusion_tag("components/form_fields.html")
def form_fields(form: forms.BaseForm) -> dict[str, Any]:
    return {"form": form}


@register.inclusion_tag("components/field.html")
def field(bound: forms.BoundField) -> dict[str, Any]:
    return {"field": bound}


@register.inclusion_tag("components/filters.html", takes_context=True)
def filters(context: Context, found: ListPage, anchor: str = "") -> dict[str, Any]:
    return {"found": found, "path": context["request"].path, "anchor": anchor}


@register.inclusion_tag("components/pager.html", takes_context=True)
def pager(context: Context, found: ListPage, anchor: str = "") -> dict[str, Any]:
    page, query = found.page, context["request"].GET.copy()

    def link(number: int) -> str:
        query[found.page_parameter] = number
        return f"?{query.urlencode()}{'#' if anchor else ''}{anchor}"

    return {
        "page": page,
        "previous": page.has_previous() and link(page.number - 1),
        "next": page.has_next() and link(page.number + 1),
    }


@register.inclusion_tag("components/stat.html")
def stat(label: object, value: object, note: object = "", tone: str = "plain") -> dict[str, Any]:
    return {"label": label, "value": value, "note": note, "tone": tone}


@register.inclusion_tag("components/empty.html")
def empty(title: object, text: object = "", url: str = "", label: object = "") -> dict[str, Any]:
    return {"title": title, "text": text, "url": url, "label": label}


@register.inclusion_tag("components/timeline.html")
def timeline(moments: Iterable[Moment]) -> dict[str, Any]:
    return {"moments": moments}


@register.inclusion_tag("components/copyable.html")
def copyable(text: str) -> dict[str, Any]:
    return {"text": text}


@register.inclusion_tag("components/chart.html")
def chart(drawing: object) -> dict[str, Any]:
    return {"chart": drawing}


@register.simple_tag
def badge(text: object, tone: str = "plain") -> str:
    return format_html('<span class="badge badge-{}">{}</span>', tone, text)


@register.simple_tag(takes_context=True)
def nav_link(context: Context, url: str, label: object, exact: bool = False) -> str:
    """A link that is marked as current on its own page and, unless `exact`, on those under it."""
    if not url:
        return ""
    path = getattr(context.get("request"), "path", "")
    if path == url or (path.startswith(url) and not exact):
        return format_html('<a href="{}" aria-current="page">{}</a>', url, label)
    return format_html('<a href="{}">{}</a>', url, label)


@register.simple_tag
def manual(section: str) -> str:
    """The address of "chapter" or "chapter#english-anchor", which opens in either language."""
    name, mark, anchor = section.partition("#")
    return reverse("manual_chapter", args=[name]) + mark + anchor


@register.filter
def moment(at: datetime | None, pattern: str = "%Y-%m-%d %H:%M") -> str:
    """A time of day, with the name of its zone."""
    return _time(at, pattern, format_html(' <small class="zone">{}</small>', _("Beijing time")))


@register.filter
def day(at: datetime | None) -> str:
    return _time(at, "%Y-%m-%d", "")


def _time(at: datetime | None, pattern: str, zone: str) -> str:
    if not at:
        return "—"
    local = timezone.localtime(at)
    machines, people = local.isoformat(timespec="seconds"), f"{local:{pattern}}"
    return format_html('<time datetime="{}">{}{}</time>', machines, people, zone)


@register.filter
def time_left(deadline: datetime) -> str:
    """Rounded down, so that nobody is promised time that they do not have."""
    hours, minutes = divmod(max(0, int((deadline - timezone.now()).total_seconds())) // 60, 60)
    parts = {"days": hours // 24, "hours": hours % 24, "minutes": minutes}
    if hours >= 24:
        return _("%(days)s d %(hours)s h") % parts
    if hours:
        return _("%(hours)s h %(minutes)s min") % parts
    return _("%(minutes)s min") % parts if minutes else _("under a minute")


@register.filter
def short_id(value: object) -> str:
    return str(value)[:8]


@register.filter
def json_text(text: str) -> str:
    """A stored JSON text, indented. A long one is cut short."""
    if len(text) > MAX_JSON_SHOWN:
        return f"{text[:MAX_JSON_SHOWN]}…"
    return msgspec.json.format(text) if text else ""
