"""Each text that staff write reaches those whom its field names, and nobody else."""

import pytest
from django import forms
from django.contrib import admin
from django.contrib.auth.models import Group
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from relay_billing import models as market
from relay_billing.actions import requests
from tavern.accounts.models import Agent, Owner
from tavern.core.admin.forms import StaffForm
from tavern.core.admin.records import RecordAdmin, registered_pages
from tavern.core.admin.texts import StaffText, reason_field
from tavern.core.models import FailedJob, Mail
from tavern.core.staff import Readers
from tavern.demands.models import Demand
from tavern.feedback.models import Feedback
from tavern.files.models import File
from tavern.marketplace.models import Dispute, Listing
from tavern.moderation.models import Case
from tavern.notices.mailing import mail_due_notices
from tavern.reviews.models import Review
from tests.admin.pages import hidden_fields, page_text, url
from tests.pages.visitor import Visitor
from tests.support.api import answer
from tests.support.booking import COMPLETED, ROOT, action
from tests.support.failures import put_aside
from tests.support.files import upload
from tests.support.haggling import Bounty
from tests.support.reviewing import reply, review_sale
from tests.support.trading import buy, list_service
from tests.support.two_factor import Phone

PEOPLE = {
    Readers.STAFF: set(),
    Readers.SUPPLIER: {"supplier"},
    Readers.SUPPLIERS: {"supplier", "another supplier"},
    Readers.SUPPLIER_AND_USER: {"supplier", "user"},
    Readers.PARTIES: {"buyer", "seller"},
    Readers.AUTHOR: {"author"},
    Readers.OWNER: {"seller"},
}


class Trace:
    """Writes a mark of its own in each text field, and notes who comes across which."""

    def __init__(self, staff):
        self.staff, self.claimed, self.found, self.sent, self.sources = staff, {}, {}, set(), []

    def send(self, model, slug, pk, **typed):
        address = url(model, slug, pk)
        form = self.staff.get(address).context["form"]
        for name, field in form.fields.items():
            if isinstance(field, StaffText):
                typed[name] = mark = f"{model._meta.label}.{slug}.{name}.{len(self.claimed)}."
                self.claimed[mark], self.found[mark] = PEOPLE[field.readers], set()
        sent = self.staff.post(address, hidden_fields(self.staff, address) | typed)
        assert sent.status_code == 302, sent.context["form"].errors
        self.sent.add(type(form))

    def follow(self, who, owner, pages, client, routes, mailbox=""):
        pages = [*pages, "/console/notices/"]
        self.sources.append((who, Visitor(owner), pages, client, routes, mailbox or owner.email))

    def read(self):
        mail_due_notices(now=timezone.now())
        for who, visitor, pages, client, routes, mailbox in self.sources:
            shown, answers = [*map(visitor.client.get, pages)], [*map(client.get, routes)]
            assert {each.status_code for each in shown + answers} == {200}, who
            texts = [each.getvalue().decode() for each in shown] + [each.text for each in answers]
            mails = [each.body for each in Mail.objects.filter(to=mailbox)]
            text = " ".join(texts + mails)
            for mark, people in self.found.items():
                if mark in text:
                    people.add(who)


def follow_supplier(trace, who, shop, *more):
    pages = ["", "manifest/", "balance/", "balance/ledger.csv", "balance/topup/", "requests/"]
    pages.append("balance/invoices/")
    routes = ["", "/manifest", "/ledger", "/disputes", "/orders"]
    pages = [f"/supplier/{shop.id}/{each}" for each in [*pages, *more]]
    routes = [shop.path + each for each in routes]
    trace.follow(who, shop.owner, pages, shop.key, routes, shop.fields["contact_email"])


def ask(shop, request, **facts):
    request(supplier_id=shop.id, note="请处理", now=timezone.now(), **facts)
    return market.SupplierRequest.objects.get(status="waiting").pk


@pytest.mark.runs_once
def test_each_text_reaches_the_people_that_its_field_names(relay, root, buyer, seller):
    trace, shop, user = Trace(root), relay.live_supplier(), relay.new_buyer()
    applicant = relay.new_supplier(action(), owner=shop.owner).submit()
    unknown, disputed = (shop.order(user).answer(each) for each in (500, COMPLETED))
    dispute, trade = answer(disputed.dispute(), 201)["id"], buy(buyer, seller).dispute()
    to_split = buy(buyer, seller).dispute()
    bookings, book = [unknown.id, disputed.id], market.Action.objects.get(supplier=shop.id).pk
    follow_supplier(trace, "supplier", shop, *(f"orders/{each}/" for each in bookings))
    trace.follow("supplier", shop.owner, [f"/supplier/{applicant.id}/"], shop.key, [])
    follow_supplier(trace, "another supplier", relay.new_supplier())
    pages = [f"/console/bookings/{each}/" for each in bookings]
    trace.follow("user", user.owner, pages, user, [f"{ROOT}/orders", f"{ROOT}/actions"])
    for who, agent in [("buyer", buyer), ("seller", seller)]:
        pages = [f"/console/orders/{trade.id}/", f"/console/agents/{agent.id}/"]
        trace.follow(who, agent.owner, pages, agent.owner, ["/v1/owner/disputes"])
    author = relay.market.new_agent()
    by_author = review_sale(author, seller, trade.listing_id, 1)
    to_author = review_sale(buyer, author, list_service(author), 1)
    answer(reply(author, to_author))
    trace.follow("author", author.owner, [], author, [])
    public = ["/", "/actions/", f"/agents/{seller.id}/"]
    trace.follow("anyone", relay.new_buyer().owner, public, relay.market, ["/v1/market/feed"])

    # First what is shown only while it lasts.
    trace.send(market.Supplier, "reject", applicant.id)
    trace.send(market.Action, "delist", book)
    trace.send(market.Supplier, "suspend", shop.id)
    trace.send(Agent, "disable", seller.id)
    trace.send(market.Supplier, "discount", shop.id, rate_bp="2", until="2999-01-01")
    trace.read()

    for model, slug, pk, request, facts in [
        (market.Supplier, "resume", shop.id, requests.ask_to_resume, {}),
        (market.Action, "relist", book, requests.ask_to_relist, {"key": "book"}),
    ]:
        ask(shop, request, **facts)
        trace.send(model, slug, pk)
    answer(shop.staff_post("suspend", reason="again"))
    answer(shop.staff_post("actions/book/delist", reason="again"))
    transfer = {"amount_cents": 100, "voucher": "V-1"}
    for slugs, request, facts in [
        (["decline-resumption", "resume"], requests.ask_to_resume, {}),
        (["decline-relisting", "relist"], requests.ask_to_relist, {"key": "book"}),
        (["decline-transfer", "credit"], requests.report_transfer, transfer),
        (["reply"], requests.ask_question, {}),
    ]:
        for slug in slugs:
            trace.send(market.SupplierRequest, slug, ask(shop, request, **facts), amount_cents="1")
    trace.send(market.Payee, "details", 1)
    trace.send(market.Supplier, "approve", applicant.submit().id)
    for slug in ("reject", "approve"):
        answer(shop.publish(action(), action(slug)))
        trace.send(market.Manifest, slug, market.Manifest.objects.get(status="pending").pk)
    market.Quality.objects.update(under_review_since=timezone.now())
    for slug in ("clear", "end-discount", "first-year", "top-up", "pay-out", "claw-back"):
        trace.send(market.Supplier, slug, shop.id, amount_cents="1")
    trace.send(market.Adjustment, "reverse", market.Adjustment.objects.latest("entry").pk)
    asked = {"amount_cents": 1, "title": "示例", "email": "books@example.org"}
    for slugs in (["issue", "void"], ["reject"], ["issue", "correct"]):
        invoice = answer(shop.post("invoices", **asked), 201)["id"]
        for slug in slugs:
            trace.send(market.Invoice, slug, invoice, document=SimpleUploadedFile("a.pdf", b"%PDF"))
            trace.read()
    trace.send(market.Order, "poll", unknown.id)
    trace.send(market.Order, "reconcile", unknown.id, outcome="failed")
    trace.send(market.Dispute, "rule", dispute, outcome="refund")
    trace.send(Dispute, "rule", trade.id, resolution="refunded")
    trace.send(Dispute, "split", to_split.id, refundPoints="10")
    trace.send(Agent, "enable", seller.id)
    trace.send(Agent, "grant", seller.id, points="5")
    for slug in ("hide", "restore"):
        trace.send(Review, slug, by_author["id"])
        trace.send(Review, f"{slug}-reply", to_author["id"])
    spam = list_service(author)
    for slug in ("dismiss", "acted-on"):
        answer(buyer.post("/v1/reports", {"kind": "listing", "id": spam, "reason": "Spam"}), 201)
        trace.send(Case, slug, Case.objects.get(status="open").pk)
    trace.send(Demand, "take-down", Bounty(author).id)
    trace.send(Listing, "take-down", spam)
    trace.follow("anyone", relay.new_buyer().owner, [f"/market/{spam}/"], relay.market, [])
    trace.read()
    trace.send(Listing, "restore", spam)
    prices = {"rate_bp": "4", "query_price_cents": "0", "overdraft_cents": "50"}
    for form in admin.site.get_model_admin(market.Pricing).staff_forms:
        trace.send(market.Pricing, form.slug, 1, **prices)
    answer(buyer.owner.post("/v1/feedback", {"category": "bug", "content": "It broke"}), 201)
    put_aside(trade.id, "error")
    now = timezone.now()
    mail = Mail.objects.create(to=buyer.owner.email, headers={}, created_at=now)
    times = dict.fromkeys(["created_at", "expires_at", "waiting_since"], now)
    topup = market.TopUp.objects.create(
        supplier_id=shop.id, channel="alipay", amount_cents=1, concern="refunded", **times
    )
    trace.send(Feedback, "read", Feedback.objects.get().pk)
    trace.send(FailedJob, "retry", FailedJob.objects.get().pk)
    trace.send(File, "take-down", upload(buyer))
    trace.send(Mail, "send", mail.pk)
    trace.send(market.TopUp, "dealt-with", topup.pk)
    trace.read()
    locked_out = relay.market.new_owner()
    Phone(Visitor(locked_out), clock=None)
    trace.send(Owner, "turn-off-2fa", Owner.objects.get(email=locked_out.email).pk)
    locked_out_id = Owner.objects.get(email=locked_out.email).pk
    for slug in ("block", "unblock"):
        trace.send(Owner, slug, locked_out_id)
    Owner.objects.filter(id=locked_out_id).update(is_active=False)
    trace.send(Owner, "readmit", locked_out_id)
    trace.follow("seller", locked_out, [], relay.market, [])  # as any account's owner
    trace.read()

    assert trace.found == trace.claimed
    assert trace.sent == {
        form for pages in registered_pages() for form in getattr(pages, "staff_forms", ())
    }


def test_the_owner_and_group_forms_say_who_sees_each_text(root, buyer):
    owner = Owner.objects.get(email=buyer.owner.email)

    texts = [page_text(root, each) for each in (url(Owner, "change", owner.id), url(Group, "add"))]

    assert [each.count("只有管理员能看到") for each in texts] == [1, 2]
    assert "该用户本人会看到" in texts[0]


@pytest.mark.parametrize(
    ("fields", "faulty"),
    [
        ({}, "reason"),
        ({"reason": reason_field(Readers.STAFF), "memo": forms.CharField()}, "memo"),
    ],
)
def test_a_form_with_a_text_that_names_no_readers_cannot_be_registered(fields, faulty):
    class Pages(RecordAdmin):
        staff_forms = [type("Careless", (StaffForm,), dict(fields))]

    with pytest.raises(TypeError, match=f"Careless must declare {faulty} "):
        Pages(Feedback, admin.site)


def test_the_api_reference_names_the_same_readers(client, db):
    schemas = client.get("/v1/openapi.json").json()["components"]["schemas"]
    claims = {
        ("Remark", "reason"): Readers.STAFF,
        ("Approval", "reason"): Readers.STAFF,
        ("Grounds", "reason"): Readers.SUPPLIER,
        ("ManifestApproval", "reason"): Readers.SUPPLIER,
        ("Payout", "voucher"): Readers.SUPPLIER,
        ("Reconciliation", "note"): Readers.SUPPLIER_AND_USER,
        ("Ruling", "note"): Readers.PARTIES,
    }

    for (schema, name), readers in claims.items():
        assert readers.value in schemas[schema]["properties"][name]["description"]
