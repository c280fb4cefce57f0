"""The suppliers that a person owns or is a member of."""

from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext_lazy as _

from relay_billing.queries.funds import Onboarding, onboarding_of
from relay_billing.queries.members import suppliers_of
from relay_billing.rules.roles import Permission, Role, granted_to
from tavern.accounts.models import Owner
from tavern.core.db.matching import holding_each_word
from tavern.core.pages.guards import owners_page
from tavern.core.pages.lists import browse_plain
from tavern.core.text import MAX_NAME


class NameFilter(forms.Form):
    q = forms.CharField(label=_("Business name"), required=False, max_length=MAX_NAME)


@owners_page
def suppliers(request: HttpRequest, person: Owner) -> HttpResponse:
    form = NameFilter(request.GET)
    words = form.cleaned_data["q"] if form.is_valid() else ""
    named = suppliers_of(person).filter(holding_each_word("folded_name", words))
    found = browse_plain(
        request, named.select_related("account").order_by("created_at", "id"), form=form
    )
    onboarding = onboarding_of(person.id)
    rows = [_row(supplier, onboarding) for supplier in found.page]
    shows_money = any(row["shows_money"] for row in rows)
    return render(
        request, "supplier/list.html", {"found": found, "rows": rows, "shows_money": shows_money}
    )


def _row(supplier: Any, onboarding: Onboarding) -> dict[str, Any]:
    role = supplier.member_role
    return {
        "supplier": supplier,
        "role": role and Role(role).label,
        "shows_money": Permission.READ_MONEY in granted_to(role),
        "unpaid_cents": 0 if role else onboarding.unpaid_cents(supplier),
    }
