"""The admin's addresses, and a row for each of its pages."""

from datetime import timedelta

from django.apps import apps
from django.contrib import admin
from django.contrib.admin.models import LogEntry
from django.contrib.auth.models import Group
from django.urls import reverse
from django.utils import timezone

from tests.support.api import PASSWORD, OwnerClient, answer, fresh_name
from tests.support.trading import buy, list_service

MODELS = [model for model in apps.get_models() if admin.site.is_registered(model)]


def url(model, page, *arguments):
    return reverse(f"admin:{model._meta.app_label}_{model._meta.model_name}_{page}", args=arguments)


def page_text(browser, address):
    response = browser.get(address)
    assert response.status_code == 200, address
    return response.text


def staff_log():
    """(who, what and why) of each staff action, oldest first."""
    return list(LogEntry.objects.order_by("id").values_list("user__email", "change_message"))


def fill_every_page(market, root, words="text"):
    """Add at least one row to every list, with `words` wherever a user may write."""
    email = f"{fresh_name('owner')}@example.org"
    registration = {"email": email, "password": PASSWORD, "displayName": words}
    answer(market.post("/v1/owners/register", registration), 201)
    buyer = OwnerClient(market.http, email).new_agent(name=fresh_name(words))
    seller = market.new_agent(name=fresh_name(words))
    schema = {"description": words}
    listing_id = list_service(
        seller, title=words, description=words, inputSchema=schema, outputSchema=schema
    )

    for _ in range(2):
        trade = buy(buyer, seller, listing_id, requestPayload={words: words})
        trade.claim().deliver({words: words}).reject(reason=words)
        answer(seller.post(trade.url("statements"), {"body": words}), 201)
    ruling = {"resolution": "settled", "reason": words}
    assert root.post(f"/admin/marketplace/dispute/{trade.id}/rule/", ruling).status_code == 302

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

    feedback = {"category": words, "content": words, "contact": words}
    answer(buyer.owner.post("/v1/feedback", feedback), 201)
    Group.objects.create(name=fresh_name(words))


def every_page():
    """The front page, and each list, row, history and action form."""
    yield "/admin/"
    for model in MODELS:
        yield url(model, "changelist")
        pages = ["change", "history"]
        pages += [
            each.slug for each in getattr(admin.site.get_model_admin(model), "staff_actions", ())
        ]
        for pk in model._default_manager.values_list("pk", flat=True):
            yield from (url(model, page, pk) for page in pages)
