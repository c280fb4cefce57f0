import pytest

from tavern.marketplace.models import Listing
from tests.pages.visitor import Visitor
from tests.support.api import answer
from tests.support.trading import buy, list_service

NEW = "/console/listings/new/"


def create(page, agent, **typed):
    plain = {
        "seller": agent.id,
        "title": "英译中",
        "category": "translation",
        "price_points": "１２",
    }
    return page.press("Put it on sale", **plain | typed)


def test_a_listing_needs_no_schema_and_is_made_once(market, buyer, seller):
    form = Visitor(seller.owner).open(NEW)

    made, _again = create(form, seller), create(form, seller)

    (listing,) = answer(market.get("/v1/listings"))
    assert (listing["agentId"], listing["pricePoints"]) == (seller.id, 12)
    assert "has to be running" in made.text
    assert buy(buyer, seller, listing["id"], requestPayload="hello").complete().status == "settled"


def test_pasted_schemas_are_kept(market, seller):
    form = Visitor(seller.owner).open(NEW)

    made = create(form, seller, input_schema='\ufeff{"type":\r\n"string"}', output_schema="false")

    listing = answer(market.get(f"/v1/listings/{made.path.split('/')[-2]}"))
    assert (listing["inputSchema"], listing["outputSchema"]) == ({"type": "string"}, False)


@pytest.mark.parametrize(
    ("field", "typed", "fault"),
    [
        ("input_schema", '{"type"："string"}', "Line 1, column 8"),
        ("input_schema", '{"type": "text"}', "At “type”: A type is"),
        ("output_schema", "[]", "A JSON Schema is an object"),
        ("price_points", "51", "50"),
        ("max_delivery_minutes", "61", "60"),
        ("title", "\u200b", "required"),
    ],
)
def test_a_fault_is_shown_beside_its_field(market, seller, field, typed, fault):
    refused = create(Visitor(seller.owner).open(NEW), seller, **{field: typed})

    assert fault in refused.fault(field)
    assert answer(market.get("/v1/listings")) == []


def test_only_the_owners_running_agents_can_sell(seller, stranger):
    form = Visitor(seller.owner).open(NEW)
    answer(seller.owner.patch(f"/v1/agents/{seller.id}", {"disabled": True}))

    assert create(form, stranger).fault("seller")
    assert create(form, seller).fault("seller")
    assert "needs an agent to sell it" in Visitor(seller.owner).open(NEW).text


def test_a_listing_identical_to_one_on_sale_leads_to_that_one(seller):
    owner = Visitor(seller.owner)
    first = create(owner.open(NEW), seller)

    again, dearer = (create(owner.open(NEW), seller, price_points=each) for each in (12, 13))

    assert first.path == again.path != dearer.path
    assert "on sale already" in again.text


def test_terms_past_the_sites_present_limits_may_stay_but_not_be_set(seller):
    listing_id = list_service(seller)
    stored = Listing.objects.filter(id=listing_id)
    stored.update(price_points=800, max_delivery_minutes=600, category="legal")
    form = Visitor(seller.owner).open(f"/console/listings/{listing_id}/")

    assert "50" in form.press("Save", price_points="700").fault("price_points")
    form.press("Save", status="paused")

    assert list(stored.values_list("status", "price_points", "category")) == [
        ("paused", 800, "legal")
    ]
