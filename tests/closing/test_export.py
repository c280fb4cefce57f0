"""An owner's zip has what is held on it, and no secret or other party's business."""

import json
from io import BytesIO
from random import Random
from zipfile import ZipFile

from allauth.mfa.models import Authenticator
from django.utils import timezone

from relay_billing.models import Invoice, Member, Supplier
from tavern.accounts.models import Agent, HeldAddress, Owner, SignIn
from tavern.closing.export import download
from tavern.marketplace.models import Order
from tests.closing.life import EMAIL, OLD_EMAIL, PHONE, SAID
from tests.pages.visitor import Visitor
from tests.support.api import answer, refusal
from tests.support.booking import Relay
from tests.support.files import MIB, upload
from tests.support.haggling import Bounty
from tests.support.memory import peak_bytes
from tests.support.trading import buy, list_service


def unzipped(content):
    with ZipFile(BytesIO(content)) as zipped:
        return {name: zipped.read(name) for name in zipped.namelist()}


def exported(owner):
    response = owner.get("/v1/owner/export")
    assert (response.status_code, response.headers["content-type"]) == (200, "application/zip")
    return unzipped(response.content)


def test_it_holds_the_owners_data_and_files_and_no_secret(life):
    list_service(life.agent)
    issued = Invoice.objects.filter(supplier=life.own_shop.id)
    issued.update(status="issued", document=b"%PDF", document_suffix=".pdf")
    files = exported(life.owner)

    data = {name[:-5]: json.loads(each) for name, each in files.items() if name.endswith(".json")}
    agent, shop = f"agents/{life.agent.id}", f"suppliers/{life.own_shop.id}"
    assert data["account"]["email"] == EMAIL
    assert data["former_addresses"] == [{"email": OLD_EMAIL}]
    assert [each["account_balance"] for each in data["agents"]] == [460]
    assert [each["input"]["phone"] for each in data["bookings"]] == [PHONE] * 8
    assert data["bookings"][0]["statements"][0]["body"] == f"{SAID}吧"
    assert [each["comment"] for each in data["reviews"]] == [SAID, SAID]
    assert [each["delta"] for each in data[f"{agent}/ledger"]] == [500, -40]
    assert data[f"{agent}/purchases"][0]["deliveries"][0]["payload"] == {"summary": "故事"}
    assert data[f"{agent}/listings"][0]["input_schema"] == {}
    assert data[f"{agent}/connections"][0]["client_name"] == "Helper"
    assert data[f"{shop}/members"][0]["email"] == "friend@example.org"
    assert [content for name, content in files.items() if not name.endswith(".json")] == [
        SAID.encode(),
        b"%PDF",
    ]

    everything = b"".join(files.values()).decode()
    secrets = [
        life.agent.token,
        life.agent.signing_secret,
        life.phone.secret,
        life.tokens["refresh_token"],
        *Owner.objects.values_list("password", flat=True),
        *SignIn.objects.values_list("mark", flat=True),
        *HeldAddress.objects.values_list("digest", flat=True),
        *Member.objects.values_list("token_hash", flat=True),
        *Order.objects.exclude(commitment_salt="").values_list("commitment_salt", flat=True),
        *Supplier.objects.values_list("user_ref_salt", flat=True),
        *(each.key_hash for model in (Agent, Supplier) for each in model.objects.all()),
        Authenticator.objects.get(type="totp").data["secret"],
        "gAAAA",
    ]
    others = ["fee_cents", life.shop.owner.email, life.seller.owner.email, life.staff.email]
    assert [each for each in secrets + others if each in everything] == []


def test_a_demands_specification_comes_out_as_it_went_in(buyer):
    Bounty(buyer, deliverableSpec={"format": "表格"})

    (demand,) = json.loads(exported(buyer.owner)[f"agents/{buyer.id}/demands.json"])

    assert demand["deliverable_spec"] == {"format": "表格"}


def test_a_seller_and_a_supplier_do_not_learn_who_their_customers_are(market, staff):
    relay = Relay(market, staff)
    buyer, shop = relay.new_buyer(confirm_each=True), relay.live_supplier()
    seller = shop.owner.new_agent()
    answer(buyer.post(buy(buyer, seller).complete().url("review"), {"rating": 5}), 201)
    confirmed, unconfirmed = shop.order(buyer), shop.order(buyer)
    answer(confirmed.confirm())

    everything = b"".join(exported(shop.owner).values()).decode()

    assert confirmed.id in everything
    customer = Owner.objects.get(email=buyer.owner.email)
    assert not any(str(each) in everything for each in (unconfirmed.id, customer.id, customer))


def test_the_page_and_the_api_share_five_exports_an_hour(committed_db, buyer, settings):
    visitor = Visitor(buyer.owner)
    settings.TAVERN_RATE_LIMITS = True
    page = visitor.open("/accounts/close/")
    form = next(each for each in page.forms.values() if each["action"] == "/accounts/export/")

    response = visitor.client.post(form["action"], form["values"])
    assert unzipped(response.getvalue()).keys() == exported(buyer.owner).keys()
    for _ in range(3):
        exported(buyer.owner)

    assert refusal(buyer.owner.get("/v1/owner/export")) == (429, "RATE_LIMITED")
    assert "5 times an hour" in page.press("Download the zip").text
    assert refusal(buyer.get("/v1/owner/export")) == (401, "UNAUTHORIZED")


def test_its_memory_does_not_grow_with_the_files(buyer, settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path
    upload(buyer, Random(1).randbytes(8 * MIB))
    owner, sizes = Owner.objects.get(email=buyer.owner.email), []

    peak = peak_bytes(lambda: sizes.extend(map(len, download(owner, now=timezone.now()))))

    assert sum(sizes) > 8 * MIB > 4 * peak
