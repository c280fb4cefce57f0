"""The books in the admin, where they can be read and nothing else."""

from collections.abc import Callable
from decimal import Decimal
from typing import Any
from urllib.parse import urlencode

from django.contrib import admin, messages
from django.db.models import Model, QuerySet, Sum
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _
from unfold.admin import ModelAdmin

from ledger.models import Account, Entry, Unit

# What each `Entry.reason` is called. The apps that post entries own the reasons, and add them here.
REASON_WORDS: dict[str, object] = {}
# For each reason whose notes an app can put in their reader's language, how.
NOTE_WORDS: dict[str, Callable[[Entry], str]] = {}
# Each word is a condition on several tables, and PostgreSQL takes seconds to plan hundreds.
MAX_SEARCH_WORDS = 50
MAX_SEARCH_CHARACTERS = 1000


class ReadOnlyAdmin(ModelAdmin):  # type: ignore[misc]
    """Pages through which nobody, not even a superuser, adds, changes or deletes a row."""

    icon = "table"
    # What other pages may narrow the list by in a link, besides `list_filter`.
    link_filters: tuple[str, ...] = ()
    # For fields that a page names otherwise than their model does.
    labels: dict[str, Any] = {"id": _("Identifier")}
    list_per_page = 50
    show_facets = admin.ShowFacets.NEVER

    def get_form(self, request: HttpRequest, obj: Any = None, **options: Any) -> Any:
        return super().get_form(request, obj, labels=self.labels, **options)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Any], search_term: str
    ) -> Any:
        if len(search_term) > MAX_SEARCH_CHARACTERS or len(search_term.split()) > MAX_SEARCH_WORDS:
            error = _("A search holds at most %(characters)s characters, in %(words)s words.")
            limits = {"characters": MAX_SEARCH_CHARACTERS, "words": MAX_SEARCH_WORDS}
            self.message_user(request, error % limits, messages.ERROR)
            return queryset.none(), False
        return super().get_search_results(request, queryset, search_term)

    def lookup_allowed(self, lookup: str, value: str, request: HttpRequest) -> bool:
        # Django allows any column, and `?key_hash__startswith=` would spell out a hidden one.
        filters = [*self.get_list_filter(request), *self.link_filters]
        names = [getattr(each, "parameter_name", each) for each in filters]
        return lookup.removesuffix("__exact") in names


def rows_url(model: type[Model], **condition: object) -> str:
    """The list of `model`, narrowed by one of its `link_filters`."""
    name = f"admin:{model._meta.app_label}_{model._meta.model_name}_changelist"
    return f"{reverse(name)}?{urlencode(condition)}"


def link_to_rows(model: type[Model], **condition: object) -> str:
    url = rows_url(model, **condition)
    return format_html('<a class="text-link" href="{}">{}</a>', url, _("Show"))


def _amount(figure: int | None, account: Account, plus: str = "") -> str:
    if figure is None:
        return "-"
    sign = "-" if figure < 0 else plus
    if account.unit == Unit.FEN:
        return f"{sign}¥{Decimal(abs(figure)).scaleb(-2):,}"
    return f"{sign}{abs(figure):,} {account.get_unit_display()}"


@admin.register(Account)
class AccountAdmin(ReadOnlyAdmin):
    icon = "account_balance"
    list_display = ["name", "running_balance", "lowest"]
    list_filter = ["unit"]
    search_fields = ["name", "^id"]
    ordering = ["name"]
    fields = readonly_fields = ["name", "id", "present_balance", "lowest", "statement"]

    @admin.display(description=_("balance"))
    def present_balance(self, account: Account) -> str:
        if account.balance is not None:
            return _amount(account.balance, account)
        return _amount(account.entries.aggregate(total=Sum("delta", default=0))["total"], account)

    @admin.display(description=_("balance"), ordering="balance")
    def running_balance(self, account: Account) -> str:
        return _amount(account.balance, account)

    @admin.display(description=_("lowest balance allowed"))
    def lowest(self, account: Account) -> str:
        return _amount(account.floor, account)

    @admin.display(description=_("entries"))
    def statement(self, account: Account) -> str:
        return link_to_rows(Entry, account=account.id)


@admin.register(Entry)
class EntryAdmin(ReadOnlyAdmin):
    icon = "receipt_long"
    list_display = ["created_at", "account", "cause", "amount", "balance"]
    list_select_related = ["account"]
    link_filters = ("account", "subject_id")
    search_fields = ["key", "account__name"]
    ordering = ["-seq"]
    fields = readonly_fields = [
        "created_at",
        "account",
        "amount",
        "balance",
        "cause",
        "remark",
        "key",
        "leg",
        "subject_type",
        "subject_id",
    ]

    @admin.display(description=_("amount"), ordering="delta")
    def amount(self, entry: Entry) -> str:
        return _amount(entry.delta, entry.account, plus="+")

    @admin.display(description=_("balance after"))
    def balance(self, entry: Entry) -> str:
        return _amount(entry.balance_after, entry.account)

    @admin.display(description=_("kind"), ordering="reason")
    def cause(self, entry: Entry) -> str:
        return str(REASON_WORDS.get(entry.reason, entry.reason))

    @admin.display(description=_("note"))
    def remark(self, entry: Entry) -> str:
        return NOTE_WORDS[entry.reason](entry) if entry.reason in NOTE_WORDS else entry.note
