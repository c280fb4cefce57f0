"""One owner's use of both markets, through the API and the pages."""

import re
from datetime import timedelta

from tavern.accounts.models import Owner
from tavern.core.models import Mail
from tavern.feedback.models import Feedback
from tavern.reviews.models import Review
from tests.admin.pages import submit, url
from tests.pages.visitor import Visitor
from tests.support.api import PASSWORD, OwnerClient, answer, fresh_name
from tests.support.booking import (
    ACCEPTED,
    CHANGED,
    COMPLETED,
    ROOT,
    Booking,
    Relay,
    action,
    details,
)
from tests.support.books import run_sweeps
from tests.support.desk import DeskBooking, DeskRelay
from tests.support.files import upload
from tests.support.members import accept, link_mailed_to
from tests.support.oauth import Assistant, sign_in
from tests.support.trading import buy
from tests.support.two_factor import Phone

PHONE, NAME = "13907155283", "Zhugeplanted"
EMAIL, OLD_EMAIL = "planted.now@example.org", "planted.once@example.org"
SAID = f"请回电 {PHONE}"
BOT = {"kind": "slack", "url": "https://bot.example/hook"}


def keyed(client, path, body=None, status=200):
    return answer(client.post(path, body, headers={"Idempotency-Key": fresh_name("k")}), status)


def sweep():
    for _ in range(2):  # a notice becomes a mail, and an erasure leaves a trace, for the next run
        run_sweeps()


class Life:
    def __init__(self, market, staff, clock):
        self.market, self.staff, self.clock = market, staff, clock
        self.relay, self.admin = Relay(market, staff), Visitor(staff)
        self._register()
        self.agent = self.relay.new_buyer(self.owner, confirm_each=True)
        actions = action(), action("stay", mode="async", changeable=True)
        self.shop = self.relay.live_supplier(*actions, action("trip", mode="proposals"))
        answer(self.shop.owner.patch(self.shop.path, {"bot": BOT}))
        self.desk = DeskRelay(market, staff).live_supplier(action())
        self._work_for_a_shop()
        self._move_address()
        self._run_a_shop()
        sign_in(market.http, self.owner)
        self.tokens = Assistant(market.http, client_name="Helper").connect(self.agent)
        self._book()
        self._trade()
        sweep()
        self.unconfirmed = self._order(self.shop, confirm=False)  # its mail is not sent yet
        self.phone = Phone(self.browser, clock)
        login = {"email": EMAIL, "password": PASSWORD, "code": self.phone.code()}
        self.owner.token = answer(market.post("/v1/auth/login", login))["token"]

    def close(self):
        answer(self.own_shop.post("close"))
        page = self.browser.open("/accounts/close/")
        assert page.press("Close my account", password=PASSWORD, code=self.phone.code()).path == "/"

    def _register(self):
        body = {"email": OLD_EMAIL, "password": PASSWORD, "displayName": NAME}
        self.id = answer(self.market.post("/v1/owners/register", body), 201)["ownerId"]
        self._verify(OLD_EMAIL)
        self.owner = OwnerClient(self.market.http, OLD_EMAIL)
        self.browser = Visitor()
        page = self.browser.open("/accounts/login/")
        page.press("Sign in", username=OLD_EMAIL, password=PASSWORD)

    def _verify(self, email):
        link = re.search(r"http\S+", Mail.objects.filter(to=email).latest("created_at").body)[0]
        answer(self.market.post("/v1/auth/verify", {"key": link}))

    def _move_address(self):
        page = self.browser.open("/accounts/email/").press("Change your email", email=EMAIL)
        if page.offers("Go on"):
            page.press("Go on", password=PASSWORD)
        self._verify(EMAIL)
        self.owner.email = EMAIL

    def _work_for_a_shop(self):
        self.employer = shop = self.relay.live_supplier()
        keyed(shop.owner, f"{shop.path}/members", {"email": OLD_EMAIL, "role": "manager"}, 201)
        answer(accept(self.owner, link_mailed_to(OLD_EMAIL)))
        keyed(self.owner, f"{shop.path}/invoices", self._invoice(OLD_EMAIL), 201)
        answer(self.owner.patch(shop.path, {"contact_email": OLD_EMAIL}))

    def _run_a_shop(self):
        facts = {"contact_email": EMAIL, "phone": PHONE, "description": SAID, "address": SAID}
        self.own_shop = shop = self.relay.live_supplier(owner=self.owner, **facts)
        keyed(self.staff, f"{shop.staff_path}/suspend", {"reason": f"{EMAIL} 没有回复"})
        answer(shop.staff_post("resume"))
        answer(shop.post("invoices", **self._invoice(EMAIL)), 201)
        answer(shop.post("members", email="friend@example.org", role="desk"), 201)
        answer(self.desk.post("members", email=EMAIL, role="desk"), 201)  # never accepted

    def _invoice(self, email):
        return {"amount_cents": 100, "title": "个人", "email": email}

    def _order(self, shop, action="book", confirm=True):
        asked = {"price_cents": 10_000, "phone": PHONE, "name": NAME}
        body = {"supplier_id": shop.id, "action": action, "input": asked}
        placed = keyed(self.agent, f"{ROOT}/orders", body, 201)
        booking = (DeskBooking if shop is self.desk else Booking)(shop, self.agent, placed["id"])
        if confirm:
            keyed(self.owner, f"{booking.path}/confirm")
        return booking

    def _dispute(self, booking):
        body = {"order_id": booking.id, "reason": SAID}
        dispute_id = keyed(self.shop.owner, f"{self.shop.path}/disputes", body, 201)["id"]
        page = self.browser.open(f"/console/bookings/{booking.id}/")
        assert SAID + "吧" in page.press("Put my statement", body=SAID + "吧").text
        return dispute_id

    def _book(self):
        done = COMPLETED | {"output": {"text": SAID, "data": {"phone": PHONE}}}
        tomorrow = self.clock.now + timedelta(days=1)
        self.done = self._order(self.shop).answer(done)
        review = keyed(self.agent, f"{self.done.path}/review", {"rating": 2, "comment": SAID}, 201)
        keyed(self.shop.owner, f"/v1/reviews/{review['id']}/reply", {"body": "抱歉"})
        submit(self.admin.client, url(Review, "hide", review["id"]), reason=SAID)
        self.ruled_id = self._dispute(self.done)
        ruling = {"outcome": "dismiss", "reason": SAID}
        keyed(self.staff, f"{ROOT}/admin/disputes/{self.ruled_id}/rule", ruling)

        self.disputed = self._order(self.shop).answer(done)
        self._dispute(self.disputed)

        refusal = {"status": "failed", "error": {"code": "full", "message": SAID}}
        self.failed = self._order(self.shop).answer(refusal)
        self.unknown = self._order(self.shop).answer({"status": SAID})
        reconciled = {"outcome": "failed", "note": SAID}
        keyed(self.staff, f"{ROOT}/admin/orders/{self.unknown.id}/reconcile", reconciled)

        self.changed = self._order(self.shop, "stay").answer(ACCEPTED | details(tomorrow, SAID))
        for said in (refusal, CHANGED):
            answer(self.changed.change(by=self.owner, phone=PHONE, note=said["status"]))
            self.changed.answer(said, "task.change")

        offer = {"proposal_id": "a", "title": SAID, "price_cents": 900, "detail": {"to": PHONE}}
        self.offered = self._order(self.shop, "trip")
        self.offered.answer({"status": "proposals", "proposals": [offer]})

        self.at_desk = self._order(self.desk).answer(ACCEPTED | details(tomorrow, SAID))

    def _trade(self):
        self.seller = self.market.new_agent()
        self.trade = buy(self.agent, self.seller).complete()
        keyed(self.agent, self.trade.url("review"), {"rating": 4, "comment": SAID}, 201)
        self.file_id = upload(self.agent, SAID.encode(), name=f"{NAME}.txt")
        note = {"category": "bug", "content": SAID, "contact": EMAIL}
        answer(self.owner.post("/v1/feedback", note), 201)
        submit(self.admin.client, url(Feedback, "read", Feedback.objects.get().id), reason=SAID)
        edit = {"display_name": NAME + "2", "reason": SAID}
        assert submit(self.admin.client, url(Owner, "change", self.id), **edit).status_code == 302
