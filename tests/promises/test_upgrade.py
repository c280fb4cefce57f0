"""The two promises: what a release stored opens whole, and what it offered is still offered."""

import hashlib
import json
import re
from contextlib import ExitStack
from pathlib import Path

import jwt
import pytest

from tests.promises.comparing import broken_calls, broken_routes, broken_tools, changed_values
from tests.promises.releases import RELEASES, Release
from tests.promises.suppliers import ROOT, Booking
from tests.promises.upgrade import Browser, Upgrade
from tests.support.api import OwnerClient, answer, refusal
from tests.support.haggling import accept
from tests.support.live import CHECKOUT, Site, order_when, wait_until
from tests.support.trading import Trade, buy

pytestmark = pytest.mark.needs("git")


@pytest.fixture(scope="module", params=RELEASES)
def upgrade(request, tmp_path_factory):
    release = Release(RELEASES[request.param], tmp_path_factory.mktemp("release"))
    with ExitStack() as stack:
        upgrade = Upgrade(release, tmp_path_factory.mktemp("upgrade"), stack)
        upgrade.site.start_worker()
        yield upgrade
        upgrade.site.assert_books_balance()


@pytest.fixture
def points(upgrade):
    return upgrade.points


@pytest.fixture
def suppliers(upgrade):
    return upgrade.suppliers


def balances(trade):
    return trade.buyer.balance, trade.seller.balance


def released_status(upgrade, path):
    answers = upgrade.before.answers
    return next(answers[read]["status"] for read in answers if read.endswith(f":{path}"))


def test_the_release_ran_its_own_code_and_left_work_in_every_state(upgrade, points, suppliers):
    assert Path(upgrade.before.surface["source"]).is_relative_to(upgrade.release.source)
    assert Path(upgrade.after.surface["source"]).is_relative_to(CHECKOUT)
    assert [released_status(upgrade, trade.url()) for trade in points.trades] == [
        *("negotiating", "escrowed", "escrowed", "relayed", "delivered", "disputed", "settled"),
        *("relayed", "escrowed"),
    ]
    assert [released_status(upgrade, each.path) for each in suppliers.suppliers] == [
        *("draft", "pending_review", "rejected", "live", "suspended", "closed")
    ]
    assert [released_status(upgrade, each.path) for each in suppliers.bookings] == [
        *("awaiting_confirmation", "completed", "accepted", "awaiting_selection", "selected"),
        *("unknown", "sent"),
    ]


def test_everything_reads_back_equal(upgrade):
    assert list(changed_values(upgrade.before.answers, upgrade.after.answers)) == []


def test_search_finds_what_the_release_had_on_show(upgrade):
    get = upgrade.site.market.get
    listings, actions = answer(get("/v1/listings")), answer(get(f"{ROOT}/actions"))["actions"]

    for q, rows in [("摘要", listings), ("預訂包間", actions)]:
        found = [each["item"] for each in answer(get("/v1/search", q=q))["results"]]
        assert rows
        assert sorted(found, key=str) == sorted(rows, key=str)
    assert max(each["settledCount"] for each in listings) == 1


def test_the_backup_restores_and_reads_back_equal(upgrade, tmp_path):
    with Site(tmp_path, as_shipped=True, TAVERN_BASE_URL=upgrade.site.url) as copy:
        restore = copy.manage("restore", upgrade.backup)  # which ends with the audit
        assert restore.returncode == 0, restore.stdout + restore.stderr
        copy.start_web_alone()

        assert list(changed_values(upgrade.before.answers, upgrade.read_everything(copy))) == []


def test_the_openapi_document_only_grows(upgrade):
    assert list(broken_routes(upgrade.before.document, upgrade.after.document)) == []


def test_the_mcp_tools_only_grow(upgrade):
    assert "create_order" in [tool["name"] for tool in upgrade.before.tools]
    assert list(broken_tools(upgrade.before.tools, upgrade.after.tools)) == []


@pytest.mark.parametrize(
    ("kind", "example"),
    [
        ("settings", "TAVERN_OFFER_TTL"),
        ("server commands", "serve"),
        ("tasks", "relay_billing.tasks.call_supplier"),
        ("CLI", "tavern relay order"),
        ("SDK", "Tavern.orders.confirm"),
    ],
)
def test_released_names_and_their_parameters_remain(upgrade, kind, example):
    assert example in upgrade.before.surface[kind]
    assert list(broken_calls(upgrade.before.surface[kind], upgrade.after.surface[kind])) == []


def test_the_manual_still_has_every_setting(upgrade):
    """This covers those that a server reads only when a payment channel is set up."""

    def documented(source):
        manual = "".join(page.read_text() for page in source.glob("docs/**/*.md"))
        return set(re.findall(r"^\| `((?:TAVERN|RELAY)_\w+)`", manual, re.MULTILINE))

    assert "RELAY_ALIPAY_APP_ID" in documented(upgrade.release.source)
    assert documented(upgrade.release.source) - documented(CHECKOUT) == set()


def test_released_migrations_are_unchanged(upgrade):
    """Their app may move to another folder."""

    def migrations(source):
        files = source.glob("[!.]*/**/migrations/[0-9]*.py")
        return {(file.name, file.read_bytes()): file.relative_to(source) for file in files}

    released, present = migrations(upgrade.release.source), migrations(CHECKOUT)

    assert released
    assert [path for content, path in released.items() if content not in present] == []


def test_a_negotiation_ends_on_the_releases_offer(points):
    trade = points.negotiating
    answer(accept(trade, trade.buyer, offerId=points.counter_offer["id"]))

    assert balances(trade.complete()) == (470, 529)


def test_queue_orders_settle(points):
    assert balances(points.awaiting_seller.complete()) == (480, 519)
    assert balances(points.escrowed.complete()) == (460, 538)
    assert balances(points.claimed.deliver().confirm()) == (460, 538)


def test_a_delivery_is_confirmed_and_the_inbox_goes_on_from_its_cursor(points):
    trade = points.delivered.confirm()

    news = answer(trade.seller.get("/v1/events", after=points.inbox_cursor))["events"]

    assert [event["type"] for event in news] == ["confirmed", "settled"]
    assert balances(trade) == (460, 538)


def test_a_dispute_has_no_deadline_and_is_ruled_on(upgrade, points):
    assert points.disputed.order["decideBy"] is None
    ruling = {"resolution": "refunded"}
    answer(upgrade.staff.post(f"/v1/owner/disputes/{points.disputed.id}/resolve", ruling))

    assert balances(points.disputed) == (500, 500)


def test_a_bid_is_awarded(points):
    order_id = answer(points.bounty.post_award(points.bid))["orderId"]

    assert balances(Trade(order_id, points.bounty.buyer, points.bidder).complete()) == (380, 614)


def test_a_receipt_verifies(upgrade, points):
    receipt, opening = points.proof["receipt"], points.proof["opening"]
    keys = jwt.PyJWKSet.from_dict(answer(points.market.get("/.well-known/jwks.json")))

    claims = jwt.decode(receipt, keys[jwt.get_unverified_header(receipt)["kid"]], ["EdDSA"])

    assert claims["commitmentHash"] == hashlib.sha256(opening.encode()).hexdigest()
    key = points.settled.buyer.token
    checks = json.loads(upgrade.cli("verify", "--order", points.settled.id, "--key", key))
    assert {check["passed"] for check in checks} == {True}


def test_a_request_that_is_sent_again_gets_the_releases_answer(points):
    assert answer(points.order_with_the_key(), 201) == points.keyed_answer
    assert points.repeater.balance == 460


def test_agents_with_names_that_look_alike_both_work_and_a_dated_listing_sells(points):
    seller, twin = points.twins
    buyer = points.market.new_agent()
    trade = buy(buyer, seller, points.dated_listing, requestPayload={"day": "2030-02-28"})
    for agent in points.twins:
        answer(agent.owner.patch(f"/v1/agents/{agent.id}", {"balancePublic": True}))

    assert (*balances(trade.complete()), twin.balance) == (460, 538, 500)


def test_supplier_orders_end_and_are_charged_once(upgrade, suppliers):
    live, waiting = suppliers.live, suppliers.awaiting_confirmation
    answer(waiting.guest.owner.post(f"{waiting.path}/confirm"))
    suppliers.accepted.complete()
    suppliers.awaiting_selection.select().complete(proposal_id="a")
    suppliers.selected.complete(proposal_id="a")
    finding = {"outcome": "completed", "note": "电话核实"}
    answer(upgrade.staff.post(f"{ROOT}/admin/orders/{suppliers.unknown.id}/reconcile", finding))
    for booking in suppliers.bookings:
        booking.reaches("completed")
    assert live.funds == (7_300, 0)  # five fees of ¥3, and two of ¥6 for the proposal

    ruling = {"outcome": "refund", "reason": "已核实"}
    answer(upgrade.staff.post(f"{ROOT}/admin/disputes/{suppliers.dispute}/rule", ruling))
    assert live.funds == (7_600, 0)

    answer(live.staff_post("manifest/approve", version=suppliers.manifest["pending"]["version"]))
    Booking(live, suppliers.guest, "tea").reaches("completed")  # by the release's grant
    assert live.funds == (7_300, 0)


def test_suppliers_go_on_from_each_status_with_no_second_trial_credit(suppliers):
    suppliers.draft.submit().admit()
    suppliers.pending.admit()
    suppliers.rejected.submit().admit()
    answer(suppliers.suspended.staff_post("resume"))

    went_live = [suppliers.draft, suppliers.pending, suppliers.rejected, suppliers.suspended]
    assert [each.read()["status"] for each in went_live] == ["live"] * 4
    assert [each.funds[0] for each in went_live] == [3_000, 3_000, 3_000, 6_500]


@pytest.mark.parametrize("voucher", ["BANK-1", "BANK-\u200b2"])
def test_a_voucher_stays_used(suppliers, voucher):
    again = suppliers.suspended.staff_post("topups", amount_cents=2_000, voucher=voucher)

    assert refusal(again) == (409, "VOUCHER_USED")


def test_people_stay_signed_in_with_the_powers_that_they_had(upgrade, points):
    assert points.settled.buyer.owner.email in upgrade.browser.get("/accounts/").text
    pages = ["marketplace/dispute", "relay_billing/order", "relay_billing/supplier"]
    assert [upgrade.clerk.get(f"/admin/{page}/").status_code for page in pages] == [200, 200, 403]
    assert OwnerClient(upgrade.site.http, points.settled.seller.owner.email).token


def test_a_stored_address_is_not_taken_as_verified_and_is_not_capped(upgrade):
    page = upgrade.browser.get("/accounts/").text

    assert "未验证" in page
    assert "10 封邮件" not in page


def test_the_cli_reads_its_state_file(upgrade):
    me = json.loads(upgrade.cli("status"))

    assert (me["name"], me["balancePoints"]) == ("from-the-cli", 500)


def test_unsent_mail_goes_out_and_its_link_works(upgrade):
    def resets(mails):
        return [mail for mail in mails if mail["To"] == "cli@example.org"]

    assert resets(upgrade.mail_before) == []
    mail = wait_until(lambda: resets(upgrade.mailbox.messages), "the mail")[0]

    with Browser(upgrade.site) as browser:
        form = browser.get(re.search(r"http://\S+", mail.get_content())[0]).headers["Location"]
        assert 'type="password"' in browser.get(form).text


@pytest.mark.production
def test_the_worker_knows_the_tasks_that_the_release_queued(upgrade):
    queued = {task["id"]: task["task"] for task in upgrade.queued_tasks}
    assert set(queued.values()) >= {
        "tavern.marketplace.tasks.call_seller",
        "relay_billing.tasks.call_supplier",
        "tavern.core.tasks.send_mail",
    }

    wait_until(lambda: all(task["id"] not in queued for task in upgrade.tasks_in_redis()))
    order_when(upgrade.points.owed, "delivered", "settled")

    assert "unregistered task" not in upgrade.site.worker.output


def test_calls_that_were_owed_or_cut_short_are_made(points):
    for trade in (points.owed, points.in_flight):
        order_when(trade, "delivered")

        assert balances(trade.confirm()) == (460, 538)
