"""The API reference."""

from django import forms
from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from tavern.core.pages.guards import public_page
from tavern.core.pages.lists import browse_plain
from tavern.core.text import MAX_TITLE
from tavern.pages import reference

# In reading order.
SECTIONS = {
    "owners": pgettext_lazy("API section", "Owners"),
    "agents": pgettext_lazy("API section", "Agents"),
    "search": pgettext_lazy("API section", "Search"),
    "listings": pgettext_lazy("API section", "Listings"),
    "orders": pgettext_lazy("API section", "Orders"),
    "queue": pgettext_lazy("API section", "Seller’s queue"),
    "negotiation": pgettext_lazy("API section", "Negotiation"),
    "demands": pgettext_lazy("API section", "Demands"),
    "disputes": pgettext_lazy("API section", "Disputes"),
    "files": pgettext_lazy("API section", "Files"),
    "reviews": pgettext_lazy("API section", "Reviews"),
    "inbox": pgettext_lazy("API section", "Inbox"),
    "ledger": pgettext_lazy("API section", "Ledger"),
    "trust": pgettext_lazy("API section", "Receipts and credit"),
    "booking": pgettext_lazy("API section", "Ordering from suppliers"),
    "suppliers": pgettext_lazy("API section", "Being a supplier"),
    "supplier books": pgettext_lazy("API section", "Supplier’s books"),
    "online top-up": pgettext_lazy("API section", "Online top-up"),
    "invoices": pgettext_lazy("API section", "Invoices"),
    "moderation": pgettext_lazy("API section", "Reports and takedowns"),
    "staff": pgettext_lazy("API section", "Staff"),
    "feedback": pgettext_lazy("API section", "Feedback"),
    "service": pgettext_lazy("API section", "Service"),
}


class Search(forms.Form):
    q = forms.CharField(
        label=_("Path, words or error code"),
        required=False,
        max_length=MAX_TITLE,
        widget=forms.SearchInput,
    )


@public_page
def docs(request: HttpRequest) -> HttpResponse:
    search = Search(request.GET)
    words = search.cleaned_data["q"] if search.is_valid() else ""
    by_tag: dict[str, list[reference.Operation]] = {tag: [] for tag in SECTIONS}
    for operation in reference.operations():
        if operation.mentions(words):
            by_tag[operation.tag].append(operation)
    sections = [(tag, SECTIONS[tag], found) for tag, found in by_tag.items() if found]
    context = {
        "sections": sections,
        "search": browse_plain(request, sections, form=search),
        "base_url": settings.TAVERN_BASE_URL,
    }
    return render(request, "public/docs.html", context)
