"""Something for every page to show, made over HTTP, with markup wherever a user may write.

Each planted text names its field, so a test can tell whose words a page holds.
"""

import re
from contextlib import suppress
from datetime import timedelta
from html import unescape

import httpx
from django.utils import timezone
from standardwebhooks import Webhook, WebhookVerificationError

from tests.support.api import PASSWORD, OwnerClient, answer, fresh_name
from tests.support.booking import ACCEPTED, ROOT, SELECTED, Booking, action, details, query
from tests.support.files import PNG, upload
from tests.support.haggling import Bounty, haggle, offer, say
from tests.support.live import wait_until
from tests.support.live_endpoint import Endpoint, reply
from tests.support.oauth import Assistant
from tests.support.trading import buy, list_service

MARKUP = "'\"><xss>"
UNBROKEN = "https://example.org/" + "wide" * 20  # wider than a phone


def fields_in(text):
    """The fields whose planted words are in a page or a CSV, escaped or not."""
    return set(re.findall(r"<xss>([a-z_]+)", unescape(text)))


def send_form(http, address, /, **typed):
    """Post to a page with the token that a browser would have."""
    http.get("/accounts/login/")
    return http.post(address, data={"csrfmiddlewaretoken": http.cookies["csrftoken"]} | typed)


def sign_in(http, email):
    assert send_form(http, "/accounts/login/", username=email, password=PASSWORD).is_redirect
    return http


class ScriptedSupplier(Endpoint):
    """Checks signatures, and answers an order with what `says` held when it first came."""

    def __init__(self):
        super().__init__(self.respond)
        self.secrets, self.says, self._said = [], None, {}

    def respond(self, call):
        for secret in self.secrets:
            with suppress(WebhookVerificationError):
                request = Webhook(secret).verify(call.body, dict(call.headers))
                said = self._said.setdefault(request.get("order_id"), self.says)
                return reply(SELECTED if request["type"] == "proposal.select" else said)(call)
        return reply({}, 401)(call)


class Furnishing:
    """One `owner` buys, sells and supplies. `addresses` are its pages that have an id in them.

    `connect` makes a client with no cookies, and `work(shop)` stands in for a worker if none runs.
    """

    def __init__(self, relay, connect, provider, supplier, work=lambda shop: None):
        self.relay, self.supplier, self.work = relay, supplier, work
        self.planted, self.addresses = set(), ["/accounts/reset/nobody/spent-link/"]
        self.addresses.append("/accounts/confirm-email/spent-link/")
        self.addresses.append("/supplier/invitations/spent-link")
        self.addresses += ["/manual/billing/", "/manual/files/docs/images/balance.png"]
        self.owner, self.partner = self._new_owner(), self._new_owner()
        self.agent, self.other = (
            owner.new_agent(name=fresh_name(self.short("agent_name")))
            for owner in (self.owner, self.partner)
        )
        self.addresses += [
            f"{under}/{self.agent.id}/"
            for under in ("/agents", "/console/agents", "/console/grants")
        ]
        self.addresses += [f"/console/agents/{self.agent.id}/{page}/" for page in ("key", "calls")]
        with connect() as self._pages:
            sign_in(self._pages, self.owner.email)
            self._connect_an_assistant()
            self._trade()
            self._post_demands()
            self._open_suppliers()
            self._open_desk()
            self._wait_at_a_desk()
            self._book()
            self._top_up(provider)
            self._meet_the_staff()
        with connect() as staffs_pages:
            self._invoice(sign_in(staffs_pages, relay.staff.email))

    def short(self, field):
        self.planted.add(field)
        return MARKUP + field

    def long(self, field):
        return f"{self.short(field)} {UNBROKEN}"

    def payload(self, field):
        return {self.short(f"{field}_key"): self.long(field)}

    def _new_owner(self):
        email = f"{fresh_name('private')}@example.org"
        body = {"email": email, "password": PASSWORD, "displayName": self.short("display_name")}
        answer(self.relay.market.post("/v1/owners/register", body), 201)
        return OwnerClient(self.relay.market.http, email)

    def _submit(self, address, **typed):
        response = send_form(self._pages, address, **typed)
        assert response.is_redirect, (address, response.status_code)
        return response.headers["Location"]

    def _connect_an_assistant(self):
        assistant = Assistant(self._pages, client_name=f'" onfocus="xss {"W" * 80}')
        assistant.connect(self.agent)
        self.addresses += [assistant.address()]

    def _trade(self):
        buyer, seller = self.other, self.agent
        listing_id = list_service(
            seller,
            title=self.short("listing_title"),
            description=self.long("listing_description"),
            inputSchema={"description": self.long("input_schema")},
            outputSchema={"description": self.long("output_schema")},
        )
        files = [upload(buyer, PNG, f'"><xss>{"W" * 200}.png'), upload(buyer)]
        settled, disputed, ruled = trades = [
            buy(
                buyer,
                seller,
                listing_id,
                requestPayload=self.payload("request"),
                requestFiles=files,
            )
            .claim()
            .deliver(self.payload("delivery"))
            for _ in range(3)
        ]
        self.addresses.append(httpx.URL(settled.order["requestFiles"][0]["url"]).raw_path.decode())
        settled.confirm()
        self._review(buyer, settled.url("review"), "sale")
        for trade in (disputed, ruled):
            trade.reject(reason=self.long("rejection"))
            answer(seller.post(trade.url("statements"), {"body": self.long("statement")}), 201)
        concession = {"resolution": "refunded", "note": self.long("concession")}
        answer(self.owner.post(f"/v1/owner/disputes/{ruled.id}/resolve", concession))
        haggled = haggle(buyer, seller, 30, listing_id)
        offer(haggled, seller, 35, body=self.long("offer"))
        answer(say(haggled, buyer, "chat", body=self.long("chat")))
        self.addresses += [f"/market/{listing_id}/", f"/console/listings/{listing_id}/"]
        self.addresses += [f"/console/orders/{each.id}/" for each in (*trades, haggled)]
        self.addresses.append(f"/console/orders/{ruled.id}/review/")

    def _review(self, customer, path, of):
        said = {"rating": 4, "comment": self.long(f"{of}_review")}
        review = answer(customer.post(path, said), 201)
        body = {"body": self.long(f"{of}_reply")}
        answer(self.owner.post(f"/v1/reviews/{review['id']}/reply", body))
        self.addresses.append(f"/report/review/{review['id']}/")

    def _post_demands(self):
        public = Bounty(
            self.agent,
            title=self.short("demand_title"),
            description=self.long("demand_description"),
            deliverableSpec=self.long("deliverable"),
            requestPayload=self.payload("demand_request"),
        )
        public.bid(self.other, 45, message=self.long("bid"))
        hidden = Bounty(self.agent, title=self.short("confidential_title"), privacy="confidential")
        self.addresses += [f"/demands/{each.id}/" for each in (public, hidden)]
        self.addresses.append(f"/console/demands/{hidden.id}/")

    def _action(self, id, kind=action, **changes):
        field = {"type": "string", "title": self.short("field_title")}
        schema = action()["input_schema"]
        schema["properties"]["note"] = field
        words = {
            "title": self.short("action_title"),
            "description": self.long("action_description"),
            "input_schema": schema,
            "example_input": {"price_cents": 100, "note": self.short("example")},
        }
        return kind(id, **words | changes)

    def _new_supplier(self, name, *actions):
        shop = self.relay.new_supplier(
            *actions,
            owner=self.owner,
            name=self.short(name),
            contact_email=self.owner.email,
            endpoint_url=self.supplier.url,
        )
        self.supplier.secrets.append(shop.signing_secret)
        return shop

    def _submit_for_review(self, shop):
        error = {"code": "not_available", "message": self.long("acceptance_answer")}
        self.supplier.says = {"status": "failed", "error": error}
        answer(shop.post("acceptance"), 202)
        self._wait(shop, lambda: shop.read("acceptance")["status"] != "running")
        answer(shop.post("submit"))

    def _wait(self, shop, look):
        wait_until(lambda: self.work(shop) or look(), "the supplier's answer")

    def _open_suppliers(self):
        self._actions = [
            self._action("book"),
            self._action("choose", mode="proposals", changeable=True),
            self._action("look", query),
        ]
        self.shop = shop = self._new_supplier("supplier_name", *self._actions)
        self.draft = self._new_supplier("draft_name")
        facts = {
            "description": self.long("shop_description"),
            "city": self.short("shop_city"),
            "address": self.short("shop_address"),
            "phone": "027-87654321 转 801",
            "location": {"lat": 30.5928, "lng": 114.3055},
            "hours": [{"days": [2, 3, 4, 5, 6, 7], "opens": "11:00", "closes": "02:00"}],
        }
        answer(shop.owner.patch(shop.path, facts))
        self.addresses.append(f"/shops/{shop.id}/")
        self._submit_for_review(shop)
        voucher = self.short("voucher")
        answer(shop.staff_post("topups", amount_cents=123_456, voucher=voucher), 201)
        answer(shop.staff_post("approve"))
        self.office = f"/supplier/{shop.id}"
        pages = ["", "manifest/", "acceptance/", "orders/", "balance/", "balance/topup/"]
        pages += ["disputes/", "quality/", "requests/", "settings/", "shop/", "calls/"]
        pages += ["test-orders/", "reviews/", "actions/", "actions/new/", "settings/channel/"]
        pages += ["members/", "membership/", "activity/"]
        answer(shop.post("members", email=f"{'wide' * 15}@example.org", role="desk"), 201)
        self.addresses += [f"/supplier/{s.id}/{page}" for s in (shop, self.draft) for page in pages]
        rare = [
            "manifest/1/",
            "manifest/2/",
            "balance/ledger.csv",
            "balance/statement.xlsx",
            "settings/keys/",
        ]
        self.addresses += [f"{self.office}/{page}" for page in rare]

    def _open_desk(self):
        shop = {"name": self.short("draft_name"), "city": "Wuhan", "phone": "13800138000"}
        form = self._submit("/supplier/new/desk/", kind="merchant", template="blank", **shop)
        typed = {"title": self.short("form_title"), "description": self.long("form_description")}
        typed |= {"fee_cents": "2", "expires_in_seconds": "3600", "mode": "async", "risk": "low"}
        typed |= {"new-0-title": self.short("question"), "new-0-kind": "choice"}
        typed |= {"new-0-options": self.short("option")}
        listed = self._submit(form, **typed)
        office = listed.removesuffix("actions/")
        pages = ["", "actions/", "actions/service/edit/", "settings/", "settings/channel/"]
        self.addresses += [office + page for page in pages]

    def _wait_at_a_desk(self):
        shop = self.relay.new_supplier(
            self._action("book", mode="async"),
            owner=self.owner,
            name=self.short("draft_name"),
            contact_email=self.owner.email,
            channel="desk",
        )
        given = {"price_cents": 100, "note": self.long("input"), "phone": "13800138000"}
        order = shop.order(self.agent, input=given, test=True)
        answer(order.confirm())
        self._wait(shop, lambda: order.status == "accepted")
        self.addresses += [f"/supplier/{shop.id}/desk/{page}" for page in ("", "news/")]

    def _order(self, action, said=None, status=None):
        """An order that the supplier has answered, or with nothing `said`, one to confirm."""
        self.supplier.says = said
        given = {"price_cents": 12_800, "note": self.long("input")} | self.payload("input")
        body = {"supplier_id": self.shop.id, "action": action, "input": given}
        made = answer(self.agent.post(f"{ROOT}/orders", body), 201)
        order = Booking(self.shop, self.agent, made["id"])
        self.addresses.append(f"/console/bookings/{order.id}/")
        if said:
            answer(order.confirm())
            self._wait(self.shop, lambda: order.status == status)
            self.addresses.append(f"{self.office}/orders/{order.id}/")
        return order

    def _book(self):
        output = {"text": self.long("output_text"), "data": self.payload("output_data")}
        completed = {"status": "completed", "output": output}
        error = {"code": self.short("error_code"), "message": self.long("error_message")}
        proposal = {
            "proposal_id": self.short("proposal_id"),
            "title": self.short("proposal_title"),
            "price_cents": 9_900,
            "detail": self.payload("proposal_detail"),
        }
        answer(self.owner.patch(f"{ROOT}/grants/{self.agent.id}", {"max_amount_cents": 10**6}))
        self._order("book")
        self._order(
            "choose", {"status": "proposals", "proposals": [proposal]}, "awaiting_selection"
        )
        self._confirm_and_change(proposal, output)
        self._order("book", {"status": "failed", "error": error}, "failed")

        reconciled = self._order("book", b"rubbish", "unknown")
        finding = {"outcome": "completed", "note": self.long("reconciliation")}
        answer(self.relay.staff.post(f"{ROOT}/admin/orders/{reconciled.id}/reconcile", finding))
        self.addresses.append(f"{self.office}/orders/{reconciled.id}/dispute/")

        for _ in range(2):
            order = self._order("book", completed, "completed")
            filed = answer(order.dispute(self.long("dispute_reason")), 201)
            self.addresses.append(page := f"{self.office}/disputes/{filed['id']}/")
            self._submit(page, body=self.long("supplier_statement"))
            said = {"form": "statement", "body": self.long("user_statement")}
            self._submit(f"/console/bookings/{order.id}/", **said)
        answer(order.rule("refund", amount_cents=100, reason=self.long("ruling")))

        guest = self.relay.new_buyer(self.partner)
        visit = self.shop.order(guest)
        self._wait(self.shop, lambda: visit.status == "completed")
        self._review(guest, f"{visit.path}/review", "visit")
        self.addresses.append(f"{self.office}/orders/{visit.id}/")

    def _confirm_and_change(self, proposal, output):
        offer = {"status": "proposals", "proposals": [proposal]}
        order = self._order("choose", offer, "awaiting_selection")
        answer(order.select(proposal["proposal_id"]))
        self._wait(self.shop, lambda: order.status == "selected")
        tomorrow = timezone.now() + timedelta(days=1)
        answer(order.report(ACCEPTED | details(tomorrow) | {"output": output}))
        answer(order.change(price_cents=12_800, note=self.long("changed_input")))
        self.addresses.append(f"/console/bookings/{order.id}/calendar.ics")

    def _top_up(self, provider):
        self.relay.set_pricing(online_topup=True, reason=self.long("pricing_reason"))
        form = {"amount": "500", "channel": provider.channel}
        self.addresses.append(self._submit(f"{self.office}/balance/topup/", **form))

    def _invoice(self, staff):
        asked = {"title": self.short("invoice_title"), "email": "books@example.org"}
        invoice_id = answer(self.shop.post("invoices", amount_cents=100, **asked), 201)["id"]
        issued = staff.post(
            f"/admin/relay_billing/invoice/{invoice_id}/issue/",
            data={"csrfmiddlewaretoken": staff.cookies["csrftoken"], "number": invoice_id},
            files={"document": ("invoice.pdf", b"%PDF")},
        )
        assert issued.is_redirect
        page = f"{self.office}/balance/invoices/"
        self.addresses += [page, f"{page}{invoice_id}/"]

    def _meet_the_staff(self):
        shop = self.shop
        shop.claw_back(100, self.long("clawback"))
        answer(shop.publish(*self._actions, self._action("new", title=self.short("unreviewed"))))
        answer(
            shop.staff_post("manifest/reject", version=2, reason=self.long("manifest_rejection"))
        )
        answer(shop.staff_post("actions/look/delist", reason=self.long("delisting")))

        transfer = {
            "amount_cents": "88",
            "voucher": self.short("claim"),
            "note": self.short("payer"),
        }
        self._submit(f"{self.office}/balance/topup/", form="transfer", **transfer)
        plea = {"form": "relisting", "key": "look", "note": self.long("request_note")}
        self._submit(f"{self.office}/requests/", **plea)

        rejected, suspended = (self._new_supplier("draft_name", self._action("book")) for _ in "ab")
        for each in (rejected, suspended):
            self._submit_for_review(each)
            self.addresses.append(f"/supplier/{each.id}/")
        answer(rejected.staff_post("reject", reason=self.long("supplier_rejection")))
        answer(suspended.staff_post("approve"))
        answer(suspended.staff_post("suspend", reason=self.long("suspension")))

        feedback = {
            "category": self.short("feedback_category"),
            "content": self.long("feedback"),
            "contact": self.short("feedback_contact"),
        }
        answer(self.owner.post("/v1/feedback", feedback), 201)
        report = {"kind": "agent", "id": self.agent.id, "reason": self.long("report")}
        answer(self.partner.post("/v1/reports", report), 201)
