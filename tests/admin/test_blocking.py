"""Staff blocking an owner, and undoing it."""

import time
from concurrent.futures import ThreadPoolExecutor
from uuid import UUID

import pytest
from django.db import connection, transaction
from django.utils import timezone

from relay_billing.models import Supplier
from tavern.accounts import mailing
from tavern.accounts.actions.agents import create_agent
from tavern.accounts.errors import AgentDisabled
from tavern.accounts.models import Agent, Owner
from tavern.closing.actions import close_account
from tavern.core.db.locks import locked
from tavern.core.models import Mail
from tavern.demands.actions import take_down_demands
from tavern.demands.models import Bid, Demand
from tavern.marketplace.actions.listings import create_listing
from tavern.marketplace.models import Listing
from tavern.trust.credit import update_scores
from tests.admin.pages import page_text, staff_log, submit, url
from tests.moderation.steps import report
from tests.pages.visitor import Visitor
from tests.support.api import PASSWORD, OwnerClient, answer, error_paths, fresh_name, refusal
from tests.support.booking import ACCEPTED, COMPLETED, ROOT, action
from tests.support.books import race, run_sweeps
from tests.support.haggling import Bounty, accept, haggle, inbox_types, post_demand
from tests.support.members import join
from tests.support.news import kinds_told, notices_of, sent_to
from tests.support.trading import LISTING, buy, list_service, post_order

REASON = "52 spam listings <b>&"
FORBIDDEN = (403, "FORBIDDEN")


def row(owner):
    return Owner.objects.get(email=owner.email)


def send(staff, step, owner, reason=REASON):
    return staff.post(f"/v1/admin/owners/{row(owner).id}/{step}", {"reason": reason})


def block(staff, owner):
    assert answer(send(staff, "block", owner))["blocked"] is True


def unblock(staff, owner):
    assert answer(send(staff, "unblock", owner, "A mistake"))["blocked"] is False


def log_in(market, owner, password=PASSWORD):
    return market.post("/v1/auth/login", {"email": owner.email, "password": password})


def register_twin(market, email):
    email = email.replace("@", "+1@")
    body = {"email": email, "password": PASSWORD, "displayName": "又来"}
    answer(market.post("/v1/owners/register", body), 201)
    return OwnerClient(market.http, email)


def post_agent(owner):
    return owner.post("/v1/agents", {"name": fresh_name("again"), "species": "crab"})


def status_of(shop):
    return Supplier.objects.get(id=shop.id).status


def test_one_step_stops_everything_and_one_starts_it_again(market, relay, staff, buyer, seller):
    owner, listing_id = seller.owner, list_service(seller)
    shop, session = relay.live_supplier(owner=owner), Visitor(owner)
    own, others = Bounty(seller), Bounty(buyer)
    own.bid(buyer, 50)
    bid_id = others.bid(seller, 50)

    block(staff, owner)
    block(staff, owner)

    assert refusal(owner.get("/v1/notices")) == (401, "UNAUTHORIZED")
    assert session.client.get("/console/").status_code == 302
    assert refusal(seller.get("/v1/me")) == (403, "AGENT_DISABLED")
    assert answer(market.get("/v1/listings")) == relay.search() == []
    assert refusal(post_order(buyer, listing_id)) == (409, "LISTING_NOT_ACTIVE")
    assert refusal(others.post_award(bid_id)) == (404, "BID_NOT_FOUND")
    assert {"bid_rejected", "bid_withdrawn"} <= set(inbox_types(buyer))
    assert status_of(shop) == "suspended"
    assert sum(REASON in each.body for each in sent_to(owner.email)) == 1
    assert "blocked" in log_in(market, owner).json()["message"]
    assert "blocked" not in log_in(market, owner, "Wr0ng-horse").json()["message"]

    unblock(staff, owner)
    unblock(staff, owner)

    assert refusal(owner.get("/v1/notices")) == (401, "UNAUTHORIZED")
    answer(log_in(market, owner))
    assert (seller.balance, own.status, status_of(shop)) == (500, "cancelled", "live")
    assert Supplier.objects.get(id=shop.id).resumed_at is None  # its quality figures stand
    buy(buyer, seller, listing_id)
    assert sum("A mistake" in each.body for each in sent_to(owner.email)) == 1
    assert [said for _by, said in staff_log() if "封禁。" in said or REASON in said] == [
        f"封禁这个用户。理由：{REASON}",
        "解除封禁。理由：A mistake",
    ]


def test_orders_under_way_end_and_nobody_else_loses(staff, buyer, seller, clock):
    delivered, disliked = (buy(buyer, seller).claim().deliver() for _ in range(2))
    unwanted, forgotten = buy(buyer, seller), buy(buyer, seller)
    sold, talk = buy(seller, buyer), haggle(seller, buyer, 30)

    block(staff, seller.owner)

    told = notices_of(buyer.owner)
    assert sorted(each["kind"] for each in told) == ["negotiator_blocked", *["party_blocked"] * 5]
    assert "spam" not in str(told) + str([each.body for each in sent_to(buyer.owner.email)])
    assert refusal(accept(talk, buyer))[0] in (403, 409)
    delivered.confirm()
    disliked.reject()
    answer(buyer.post(unwanted.url("cancel")))
    answer(buyer.post(sold.queue_url("claim")))
    sold.deliver()
    clock.advance(hours=25)
    run_sweeps()
    assert forgotten.status == "failed"
    assert buyer.balance == 500 - 40 - 40 + 38


def test_a_shops_key_and_members_can_end_its_orders(relay, staff):
    shop, elsewhere, user = relay.live_supplier(), relay.live_supplier(), relay.new_buyer()
    manager = join(shop, "manager")
    booking = shop.order(user).answer(ACCEPTED)
    elsewhere.order(relay.new_buyer(shop.owner)).answer(ACCEPTED)

    block(staff, shop.owner)

    assert "shop_blocked" in kinds_told(user.owner)
    assert "customer_blocked" in kinds_told(elsewhere.owner)
    assert "supplier_suspended" in kinds_told(manager)
    home = Visitor(manager).open(f"/supplier/{shop.id}/")
    assert "Staff blocked the account of its owner" in home.text
    assert "spam" not in home.text + str(notices_of(manager)) + shop.key.get(shop.path).text
    assert refusal(shop.try_order(user))[0] == 404
    answer(booking.report(COMPLETED))
    assert booking.status == "completed"


def test_unblocking_leaves_what_was_stopped_before_or_since(relay, staff, seller):
    owner = seller.owner
    paused, before, since = (owner.new_agent() for _ in range(3))
    shop_before, shop_since = (relay.live_supplier(owner=owner) for _ in range(2))
    resting, down_before, down_since = (list_service(seller) for _ in range(3))

    def stop(agent, shop, listing_id):
        answer(staff.patch(f"/v1/agents/{agent.id}", {"disabled": True}))
        answer(shop.staff_post("suspend", reason="Its own fault"))
        answer(staff.post(f"/v1/admin/listings/{listing_id}/takedown", {"reason": "Bad"}))

    answer(owner.patch(f"/v1/agents/{paused.id}", {"disabled": True}))
    answer(seller.patch(f"/v1/listings/{resting}", {"status": "paused"}))
    stop(before, shop_before, down_before)
    block(staff, owner)
    stop(since, shop_since, down_since)
    unblock(staff, owner)

    answers = [each.get("/v1/me").status_code for each in (seller, paused, before, since)]
    assert answers == [200, 403, 403, 403]
    assert status_of(shop_before) == status_of(shop_since) == "suspended"
    statuses = [Listing.objects.get(id=each).status for each in (resting, down_before, down_since)]
    assert statuses == ["paused", "delisted", "delisted"]


def test_nothing_but_unblocking_undoes_a_block(market, relay, staff, seller):
    owner = seller.owner
    shop, applicant = relay.live_supplier(owner=owner), relay.new_supplier(action(), owner=owner)
    applicant.submit()

    block(staff, owner)

    assert refusal(staff.patch(f"/v1/agents/{seller.id}", {"disabled": False})) == FORBIDDEN
    assert refusal(shop.staff_post("resume")) == (409, "WRONG_STATUS")
    assert refusal(applicant.staff_post("approve")) == (409, "WRONG_STATUS")
    mails = len(sent_to(owner.email))
    Visitor().open("/accounts/reset/").press("Send the link", email=owner.email)
    assert len(sent_to(owner.email)) == mails
    twin = register_twin(market, owner.email)
    assert refusal(post_agent(twin)) == FORBIDDEN
    assert refusal(twin.post(f"{ROOT}/suppliers", shop.fields)) == FORBIDDEN
    unblock(staff, owner)
    answer(post_agent(twin), 201)


def test_closing_first_does_not_escape_a_block(market, staff, seller):
    owner = row(seller.owner)
    close_account(owner=owner, now=timezone.now())
    heir = register_twin(market, seller.owner.email)

    answer(staff.post(f"/v1/admin/owners/{owner.id}/block", {"reason": REASON}))

    assert refusal(post_agent(heir)) == FORBIDDEN
    answer(staff.post(f"/v1/admin/owners/{owner.id}/unblock", {"reason": REASON}))
    assert not Owner.objects.get(id=owner.id).is_active


def test_a_stranger_who_typed_an_address_does_not_get_its_holder_blocked(market, staff):
    holder = Owner.objects.create_user("holder@example.org", PASSWORD)

    block(staff, register_twin(market, holder.email))

    assert create_agent(owner=holder, name="mine", species="crab", now=timezone.now()).api_key


def test_who_may_block_whom(market, staff, browser_of, buyer, seller):
    support, reader = (
        OwnerClient(market.http, browser_of(each).owner.email)
        for each in ("change_owner", "view_owner")
    )
    refused = [(buyer.owner, seller.owner), (reader, seller.owner), (support, reader)]

    for by, owner in [*refused, (staff, staff)]:
        assert refusal(send(by, "block", owner)) == FORBIDDEN
    assert error_paths(send(support, "block", seller.owner, "\u200b")) == [["reason"]]
    missing = support.post(f"/v1/admin/owners/{seller.id}/block", {"reason": REASON})
    assert refusal(missing) == (404, "OWNER_NOT_FOUND")
    block(support, seller.owner)
    block(staff, reader)
    assert refusal(send(support, "unblock", reader)) == FORBIDDEN


def test_an_owner_barred_by_an_earlier_version_is_shown_to_staff(market, browser_of, seller):
    support, owner = browser_of("change_owner"), row(seller.owner)
    Owner.objects.filter(id=owner.id).update(is_active=False)
    queue = url(Owner, "changelist") + "?queue=barred"

    assert queue in page_text(support, "/admin/")
    assert 'name="is_active"' not in page_text(support, url(Owner, "change", owner.id))
    for step in ("block", "unblock"):
        assert submit(support, url(Owner, step, owner.id)).status_code == 302
    assert owner.email in page_text(support, queue)
    assert refusal(log_in(market, owner)) == (401, "INVALID_CREDENTIALS")
    submit(support, url(Owner, "readmit", owner.id))
    answer(log_in(market, owner))
    assert owner.email not in page_text(support, queue)


def test_a_request_that_was_let_in_before_the_block_lists_nothing(staff, seller):
    as_authenticated = Agent.objects.get(id=seller.id)

    block(staff, seller.owner)

    with pytest.raises(AgentDisabled):
        create_listing(seller=as_authenticated, now=timezone.now(), title="Late")


@pytest.mark.production
@pytest.mark.parametrize("_round", range(4))
def test_nothing_made_during_a_block_slips_through(committed_db, relay, staff, _round):
    seller, buyer = relay.market.new_agent(), relay.market.new_agent()
    shop = relay.new_supplier(action(), owner=seller.owner).submit()
    shop.top_up(30_000)
    bounty, owner = Bounty(buyer), row(seller.owner)
    buy(buyer, seller).complete()

    answers = race(
        lambda: staff.post(f"/v1/admin/owners/{owner.id}/block", {"reason": REASON}),
        lambda: seller.post("/v1/listings", LISTING),
        lambda: post_demand(seller),
        lambda: bounty.post_bid(seller, 50),
        lambda: post_agent(seller.owner),
        lambda: shop.staff_post("approve"),
        update_scores,
    )

    assert answers[0].status_code == 200
    assert max(each.status_code for each in answers[:-1]) < 500
    assert not owner.agents.filter(disabled_by_staff=False).exists()
    assert not Listing.objects.filter(status="active").exists()
    assert not Demand.objects.filter(buyer__owner=owner, status="open").exists()
    assert not Bid.objects.filter(status="pending").exists()
    assert status_of(shop) != "live"


def test_an_agent_stopped_in_its_own_right_during_a_block_is_news(staff, buyer, seller):
    block(staff, seller.owner)
    answer(report(buyer, "agent", seller.id), 201)

    for _ in range(2):
        answer(staff.patch(f"/v1/agents/{seller.id}", {"disabled": True}))

    assert kinds_told(buyer.owner) == ["report_upheld"]
    assert row(seller.owner).notices.filter(kind="agent_disabled").count() == 1


def test_an_unverified_owner_that_has_had_its_days_mail_is_still_told_why(staff, seller):
    email = seller.owner.email
    Owner.objects.filter(email=email).update(unverified_under="open")
    sent = [mailing.send("mail/unblocked.txt", {"reason": "Filling"}, to=email) for _ in range(10)]
    assert not sent[-1]

    block(staff, seller.owner)

    assert sum(REASON in each.body for each in sent_to(email)) == 1
    assert Mail.objects.filter(to=email).exclude(counted_as="").count() <= 10


@pytest.mark.production
def test_a_block_and_a_takedown_of_many_demands_do_not_deadlock(
    committed_db, market, staff, monkeypatch
):
    """The demands' ids run against their buyers', and both steps wait at the middle one."""
    seller, ids = market.new_agent(), [UUID(int=n) for n in (3, 2, 1)]
    monkeypatch.setattr("tavern.demands.actions.uuid4", iter(ids).__next__)
    for buyer in sorted((market.new_agent() for _ in ids), key=lambda each: each.id):
        Bounty(buyer).bid(seller, 50)
    waiting = "SELECT count(*) FROM pg_locks WHERE NOT granted"
    steps = (
        lambda: send(staff, "block", seller.owner).status_code,
        lambda: len(take_down_demands(Demand.objects.all(), reason=REASON, now=timezone.now())),
    )

    with ThreadPoolExecutor(1) as thread, transaction.atomic(), connection.cursor() as cursor:
        locked(Demand.objects.all()).get(id=ids[1])
        racing = thread.submit(race, *steps)
        while not racing.done() and cursor.execute(waiting).fetchone()[0] < 2:
            time.sleep(0.01)

    assert racing.result() == [200, 3]
