"""What is planted in a closed account is found nowhere, and everything else still works."""

from datetime import timedelta
from pathlib import Path

import pytest
from allauth.idp.oidc.models import Token
from allauth.mfa.models import Authenticator
from django.apps import apps
from django.conf import settings
from django.contrib.sessions.models import Session
from django.db import DatabaseError, connection, transaction
from django.utils import timezone

from relay_billing.models import Dispute, Order, OrderEvent, StaffAction, Supplier
from tavern.accounts.models import Owner
from tavern.closing import bookings
from tavern.closing.actions import close_account
from tavern.closing.models import Trace
from tavern.connections.models import Connection
from tavern.core.db.encryption import decrypt
from tavern.core.errors import Unauthorized
from tavern.core.models import Mail
from tavern.core.text import ERASED
from tavern.feedback.actions import post_feedback
from tavern.reviews.models import Review
from tests.accounts.test_addresses import close, register
from tests.admin.pages import url
from tests.closing.life import EMAIL, NAME, OLD_EMAIL, PHONE, SAID, sweep
from tests.pages.visitor import Visitor
from tests.support.api import PASSWORD, answer
from tests.support.booking import COMPLETED, Relay
from tests.support.books import race
from tests.support.two_factor import Phone

PLANTED = [each.lower() for each in (PHONE, NAME, EMAIL, OLD_EMAIL)]
PLACES = {
    "account_emailaddress.email",
    "accounts_owner.display_name",
    "closing_formeraddress.email",
    "core_idempotencykey.body",
    "core_loggedcall.answer",
    "core_loggedcall.request",
    "core_mail.body",
    "core_mail.subject",
    "django_admin_log.change_message",
    "django_admin_log.object_repr",
    "feedback_feedback.content",
    "files",
    "files_file.name",
    "mail",
    "notices_notice.address",
    "notices_notice.values",
    "relay_billing_botmessage.text",
    "relay_billing_change.was_input",
    "relay_billing_dispute.ruling",
    "relay_billing_invoice.email",
    "relay_billing_member.email",
    "relay_billing_order.board_json",
    "relay_billing_order.input",
    "relay_billing_order.output",
    "relay_billing_orderevent.data",
    "relay_billing_staffaction.reason",
    "relay_billing_supplier.phone",
    "reviews_review.comment",
    "search_document.terms",
    "sessions",
}


def dump():
    """(place, content) of every column, in the clear, and of every file."""
    with connection.cursor() as cursor:
        for table in connection.introspection.table_names():
            cursor.execute(f'SELECT * FROM "{table}"')
            columns = [each[0] for each in cursor.description]
            for row in cursor.fetchall():
                for column, value in zip(columns, row, strict=True):
                    is_encrypted = isinstance(value, str) and value.startswith("gAAAA")
                    yield f"{table}.{column}", decrypt(value) if is_encrypted else value
    for session in Session.objects.all():
        yield "sessions", session.get_decoded()
    for folder in (settings.TAVERN_DATA_DIR, settings.EMAIL_FILE_PATH.parent):
        for file in filter(Path.is_file, folder.rglob("*")):
            if file.suffix != ".sqlite3":  # whose pages may keep scraps, as the manual says
                yield file.relative_to(folder).parts[0], file.read_bytes()


def places():
    found = ((place, str(content).lower()) for place, content in dump())
    return {place for place, content in found if any(each in content for each in PLANTED)}


def test_nothing_planted_is_left_in_the_database_the_files_or_the_index(life):
    assert answer(life.market.get("/v1/search", q=PHONE))["results"]
    assert places() >= PLACES
    assert Mail.objects.filter(to=EMAIL, sent_at=None).exists()

    life.close()
    sweep()

    assert life.disputed.billed["input"]["phone"] == PHONE  # until the ruling
    answer(life.disputed.rule("dismiss", reason=SAID))
    life.changed.answer({"cancelled": SAID}, "task.cancel")  # which goes into the call log
    life.desk.work()
    sweep()

    assert places() == set()
    assert answer(life.market.get("/v1/search", q=PHONE))["results"] == []
    assert not any(model.objects.exists() for model in (Trace, Connection, Token, Authenticator))


def test_the_others_can_still_read_everything_and_keep_what_is_theirs(life):
    statement = life.shop.statement
    life.close()
    answer(life.disputed.rule("refund"))
    sweep()

    shop, office = life.shop, f"/supplier/{life.shop.id}"
    assert life.shop.statement == [*statement, ("dispute_refund", 300)]
    assert answer(life.seller.get(life.trade.url("events")))["events"][0]["hash"]
    assert answer(life.seller.get(life.trade.url()))["requestPayload"] == {"text": "A long story"}
    billed = life.done.billed
    assert (billed["input"], billed["output"], billed["charged_cents"]) == ({}, {}, 300)
    assert life.failed.billed["error"] == {"code": "full", "message": ERASED}
    assert life.changed.billed["change"]["input"] == {}
    assert life.offered.billed["proposals"][0]["price_cents"] == 900
    assert [each["reason"] for each in shop.read("disputes")["disputes"]] == [ERASED, ERASED]
    assert len(shop.read("orders")["orders"]) == 6
    assert shop.key.get(f"{shop.path}/ledger.csv").status_code == 200
    assert sorted(Review.objects.values_list("rating", "comment")) == [(2, ""), (4, "")]
    assert life.employer.read()["contact_email"] == life.employer.owner.email

    sent = Order.objects.filter(supplier=shop.id).exclude(sent_at=None)
    lists = ("", "orders/", "disputes/", "calls/", "reviews/")
    pages = {
        shop.owner: [
            *(f"{office}/{each}" for each in lists),
            *(f"{office}/orders/{each.id}/" for each in sent),
            f"{office}/disputes/{life.ruled_id}/",
            "/console/notices/",
        ],
        life.desk.owner: [life.desk.page, f"/supplier/{life.desk.id}/orders/{life.at_desk.id}/"],
        life.employer.owner: [
            "/console/notices/",
            *(f"/supplier/{life.employer.id}/{each}/" for each in ("activity", "members")),
        ],
        life.seller.owner: [f"/console/orders/{life.trade.id}/", f"/agents/{life.agent.id}/"],
        life.staff: [
            "/admin/",
            url(Owner, "change", life.id),
            url(apps.get_model("admin.LogEntry"), "changelist"),
            *(
                url(model, "change", each.pk)
                for model in (Order, Dispute, Review, Supplier)
                for each in model.objects.all()
            ),
        ],
    }
    for reader, paths in pages.items():
        visitor = Visitor(reader)
        for path in paths:
            page = visitor.open(path)
            assert (page.status, page.path) == (200, path)
            assert not any(each in page.html.lower() for each in PLANTED), path
    assert "has closed their account" in Visitor(shop.owner).open(pages[shop.owner][5]).text


def test_a_dispute_opened_after_the_erasure_is_erased_in_its_turn(market, staff):
    relay = Relay(market, staff)
    leaver, shop = relay.new_buyer(), relay.live_supplier()
    booking = shop.order(leaver).answer(COMPLETED)
    close(leaver.owner)
    assert booking.billed["input"] == {}

    answer(booking.dispute(SAID), 201)
    sweep()
    assert shop.read("disputes")["disputes"][0]["reason"] == SAID
    answer(booking.rule("dismiss"))
    sweep()

    assert shop.read("disputes")["disputes"][0]["reason"] == ERASED


def test_the_sweep_erases_what_closing_had_no_time_for_and_nobody_elses(market, staff, monkeypatch):
    monkeypatch.setattr(bookings, "ERASED_AT_CLOSING", 1)
    relay = Relay(market, staff)
    leaver, stayer, shop = relay.new_buyer(), relay.new_buyer(), relay.live_supplier()
    placed = [shop.order(each).answer(COMPLETED) for each in (leaver, leaver, stayer)]

    close(leaver.owner)
    assert [bool(each.billed["input"]) for each in placed] == [True, False, True]
    sweep()
    assert [bool(each.billed["input"]) for each in placed] == [False, False, True]


def test_the_pages_that_an_erased_input_filled_are_overwritten(committed_db, market, staff):
    relay, filler = Relay(market, staff), PHONE * 5_000
    leaver, shop = relay.new_buyer(), relay.live_supplier()
    shop.order(leaver, input={"price_cents": 100, "note": filler}).answer(COMPLETED)

    def copies_on_disk():
        files = settings.TAVERN_DATA_DIR.glob("*.sqlite3*")
        return sum(file.read_bytes().count(filler[:4_000].encode()) for file in files)

    assert bool(copies_on_disk()) == (connection.vendor == "sqlite")
    close(leaver.owner)
    sweep()
    assert (copies_on_disk(), Order.objects.get().input) == (0, "{}")


def test_the_next_account_and_a_similar_address_keep_their_mail(market, settings, tmp_path):
    settings.EMAIL_BACKEND = "django.core.mail.backends.filebased.EmailBackend"
    settings.EMAIL_FILE_PATH = tmp_path
    leaver, _other = register(market, "li@example.org"), register(market, "ali@example.org")
    sweep()
    Mail.objects.all().delete()  # as after 30 days

    close(leaver)
    register(market, "li@example.org")
    sweep()

    written = "".join(file.read_text() for file in tmp_path.iterdir())
    assert (written.count("To: li@"), written.count("To: ali@")) == (1, 1)
    assert f"<{Mail.objects.get().id}@" in written


def test_the_mail_files_of_a_chinese_domain_go_too(market, settings, tmp_path):
    settings.EMAIL_BACKEND = "django.core.mail.backends.filebased.EmailBackend"
    settings.EMAIL_FILE_PATH = tmp_path
    leaver = register(market, "li@例子.cn")
    sweep()
    assert list(tmp_path.iterdir())

    close(leaver)
    sweep()

    assert not list(tmp_path.iterdir())


def test_registering_a_shops_contact_address_and_closing_erases_nothing_of_the_shops(market, staff):
    contact = "shop@example.org"
    shop, reason = Relay(market, staff).live_supplier(contact_email=contact), f"{contact} 没有回复"
    answer(shop.staff_post("suspend", reason=reason))
    sweep()
    mailed = set(Mail.objects.filter(to=contact))

    close(register(market, contact))
    sweep()

    assert mailed
    assert mailed <= set(Mail.objects.all())
    assert StaffAction.objects.filter(reason=reason).exists()


def test_feedback_that_was_on_its_way_is_not_kept(market):
    leaver = market.new_owner()
    as_it_was = Owner.objects.get(email=leaver.email)
    close(leaver)

    with pytest.raises(Unauthorized):
        post_feedback(author=as_it_was, category="bug", content=SAID, now=timezone.now())


def test_a_suppliers_retry_is_still_done_only_once(market, staff):
    relay = Relay(market, staff)
    leaver, shop = relay.new_buyer(), relay.live_supplier()
    booking, key = shop.order(leaver).answer(COMPLETED), {"Idempotency-Key": "k"}
    request = f"{shop.path}/disputes", {"order_id": booking.id, "reason": SAID}
    first = answer(shop.owner.post(*request, headers=key), 201)
    answer(booking.rule("dismiss"))
    close(leaver.owner)
    sweep()

    assert answer(shop.owner.post(*request, headers=key), 201) == first | {"reason": ERASED}


def test_the_triggers_allow_erasing_words_and_no_other_change(market, staff):
    relay = Relay(market, staff)
    booking = relay.live_supplier().order(relay.new_buyer()).answer(COMPLETED)
    answer(booking.dispute(), 201)
    answer(booking.rule("refund"))
    event, deed = OrderEvent.objects.filter(type="dispute_ruled"), StaffAction.objects.all()
    data = event.get().data
    erased, earlier = data | {"reason": ERASED}, timezone.now() - timedelta(days=1)

    for rows, change in (
        (event, {"data": data | {"reason": "别的"}}),
        (event, {"data": erased | {"refund_cents": 1}}),
        (event, {"data": {}}),
        (event, {"data": erased, "at": earlier}),
        (deed, {"reason": "别的"}),
        (deed, {"reason": ERASED, "action": "approve"}),
    ):
        with pytest.raises(DatabaseError, match="append-only"), transaction.atomic():
            rows.update(**change)
    for rows in (event, deed):
        with pytest.raises(DatabaseError, match="append-only"), transaction.atomic():
            rows.delete()
    assert event.update(data=erased)
    assert deed.update(reason=ERASED)


def test_closing_twice_at_once_beside_a_dispute(committed_db, market, staff):
    relay = Relay(market, staff)
    leaver, shop = relay.new_buyer(), relay.live_supplier()
    booking = shop.order(leaver).answer(COMPLETED)
    rows = [Owner.objects.get(email=leaver.owner.email) for _ in range(2)]

    race(
        *(lambda row=row: close_account(owner=row, now=timezone.now()) for row in rows),
        lambda: answer(booking.dispute(SAID), 201),
    )
    answer(booking.rule("refund"))
    sweep()

    assert booking.billed["input"] == {}
    assert PHONE not in str(booking.billed)
    assert rows[0].held_addresses.count() == 1


def test_staff_cannot_switch_a_closed_account_back_on(market, staff):
    leaver = market.new_owner()
    owner_id = Owner.objects.get(email=leaver.email).id
    close(leaver)

    assert 'name="display_name"' not in Visitor(staff).open(url(Owner, "change", owner_id)).html
    with pytest.raises(DatabaseError), transaction.atomic():
        Owner.objects.filter(id=owner_id).update(is_active=True)


def test_with_two_factor_on_closing_needs_a_code(market, clock):
    visitor = Visitor(market.new_owner())
    phone, page = Phone(visitor, clock), visitor.open("/accounts/close/")

    assert page.press("Close my", password=PASSWORD, code=phone.wrong_code()).fault("code")
    assert not Owner.objects.exclude(closed_at=None).exists()
