"""The admin's addresses, and a row for each of its pages."""

import re
from datetime import timedelta

from django.apps import apps
from django.contrib import admin
from django.contrib.admin.models import LogEntry
from django.contrib.auth.models import Group, Permission
from django.urls import reverse
from django.utils import timezone

from relay_billing.actions.requests import report_transfer
from relay_billing.models import Payee, Pricing, TopUp
from tavern.core.models import Mail
from tests.support.api import PASSWORD, OwnerClient, answer, fresh_name
from tests.support.booking import COMPLETED, Relay, action, offers
from tests.support.failures import put_aside
from tests.support.files import PNG, upload
from tests.support.trading import buy, list_service

MODELS = [model for model in apps.get_models() if admin.site.is_registered(model)]
LISTED = [model for model in MODELS if model not in (Payee, Pricing)]  # each is one page


def url(model, page, *arguments):
    return reverse(f"admin:{model._meta.app_label}_{model._meta.model_name}_{page}", args=arguments)


def permission(name):
    """Where both markets have a codename, it is the points market's unless its app is named."""
    app, _, codename = name.rpartition(".")
    found = {
        each.content_type.app_label: each for each in Permission.objects.filter(codename=codename)
    }
    return found[app] if app else found.get("marketplace") or found.popitem()[1]


def page_text(browser, address):
    response = browser.get(address)
    assert response.status_code == 200, address
    return response.text


def hidden_fields(browser, address):
    """What the form at this address carries without showing it."""
    return hidden_fields_in(page_text(browser, address))


def hidden_fields_in(text):
    return dict(re.findall(r'<input type="hidden" name="(\w+)" value="(.*?)"', text))


def submit(browser, address, **typed):
    """Open a form and send it, as a browser would."""
    return browser.post(address, hidden_fields(browser, address) | {"reason": "核实过"} | typed)


def staff_log():
    """(who, what and why) of each staff action, oldest first."""
    return list(LogEntry.objects.order_by("id").values_list("user__email", "change_message"))


def fill_every_page(market, root, words="text"):
    """Add at least one row to every list, with `words` wherever a user may write."""
    email = f"{fresh_name('owner')}@example.org"
    registration = {"email": email, "password": PASSWORD, "displayName": words}
    answer(market.post("/v1/owners/register", registration), 201)
    Mail.objects.filter(to=email).delete()  # its subject is in both languages
    buyer = OwnerClient(market.http, email).new_agent(name=fresh_name(words))
    seller = market.new_agent(name=fresh_name(words))
    schema = {"description": words}
    listing_id = list_service(
        seller, title=words, description=words, inputSchema=schema, outputSchema=schema
    )

    files = [upload(buyer, PNG, words.replace("/", ""))]
    for _ in range(2):
        trade = buy(buyer, seller, listing_id, requestPayload={words: words}, requestFiles=files)
        trade.claim().deliver({words: words}).reject(reason=words)
        answer(seller.post(trade.url("statements"), {"body": words}), 201)
    ruling = {"resolution": "settled", "reason": words}
    assert root.post(f"/admin/marketplace/dispute/{trade.id}/rule/", ruling).status_code == 302

    review = answer(buyer.post(trade.url("review"), {"rating": 2, "comment": words}), 201)
    answer(seller.post(f"/v1/reviews/{review['id']}/reply", {"body": words}))

    haggle = buy(buyer, seller, listing_id, offer={"pricePoints": 30})
    answer(seller.post(haggle.url("messages"), {"type": "chat", "body": words}))

    demand = {
        "category": "summary",
        "title": words,
        "description": words,
        "deliverableSpec": words,
        "requestPayload": {words: words},
        "budgetPoints": 60,
        "maxDeliveryMinutes": 10,
        "bidDeadline": (timezone.now() + timedelta(days=1)).isoformat(),
    }
    demand_id = answer(buyer.post("/v1/demands", demand), 201)["id"]
    answer(seller.post(f"/v1/demands/{demand_id}/bids", {"pricePoints": 45, "message": words}), 201)

    answer(buyer.post("/v1/reports", {"kind": "listing", "id": listing_id, "reason": words}), 201)
    feedback = {"category": words, "content": words, "contact": words}
    answer(buyer.owner.post("/v1/feedback", feedback), 201)
    Group.objects.create(name=fresh_name(words))
    put_aside(trade.id, words)
    Mail.objects.create(to=email, subject=words, error=words, headers={}, created_at=timezone.now())
    fill_the_supplier_market(Relay(market, OwnerClient(market.http, root.owner.email)), words)


def fill_the_supplier_market(relay, words):
    terms = {"title": words, "description": words, "mode": "proposals"}
    terms["example_input"] = {"price_cents": 1, words: words}
    shop = relay.live_supplier(action(**terms), name=words)
    listing = offers(a=9_000)
    listing["proposals"][0]["title"] = words
    order = shop.order(relay.new_buyer()).answer(listing)
    answer(order.select("a"))
    order.answer(COMPLETED | {"output": {"text": words}})
    answer(order.dispute(words), 201)
    answer(shop.publish(action(**terms | {"title": f"{words}2"}), action("new", **terms)))
    answer(shop.staff_post("actions/book/delist", reason=words))
    answer(shop.staff_post("suspend", reason=words))
    relay.set_pricing(overdraft_cents=6_000, reason=words)
    Payee.objects.update_or_create(defaults={"account_name": words, "instructions": words})
    report_transfer(
        supplier_id=shop.id, amount_cents=1, voucher=words, note=words, now=timezone.now()
    )
    answer(shop.post("invoices", amount_cents=1, title=words, email="books@example.org"), 201)
    times = dict.fromkeys(["created_at", "expires_at"], timezone.now())
    TopUp.objects.create(supplier_id=shop.id, channel="alipay", amount_cents=100, **times)


def every_page():
    """The front page, and each list, row, history and action form."""
    yield "/admin/"
    for model in MODELS:
        if model in LISTED:
            yield url(model, "changelist")
        pages = ["change", "history"]
        pages += [
            each.slug for each in getattr(admin.site.get_model_admin(model), "staff_forms", ())
        ]
        for pk in model._default_manager.values_list("pk", flat=True):
            yield from (url(model, page, pk) for page in pages)
