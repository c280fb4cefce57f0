from uuid import uuid4

import pytest
from django.utils import timezone

from tavern.accounts.models import Owner
from tavern.closing.actions import close_account
from tavern.moderation import actions
from tavern.moderation.models import Case, Report
from tavern.notices.models import Notice
from tests.admin.pages import page_text, submit, url
from tests.moderation.steps import Selection, report, take_down, told
from tests.pages.visitor import Visitor
from tests.support.api import answer, error_paths, refusal
from tests.support.haggling import Bounty
from tests.support.reviewing import review_sale, review_visit
from tests.support.trading import list_service


def test_each_kind_is_reported_from_its_page_and_closed_by_its_remedy(
    relay, buyer, seller, stranger, moderator
):
    listing_id, shop = list_service(seller), relay.live_supplier()
    review_sale(buyer, seller, listing_id, 1)
    pages = {
        "review": f"/market/{listing_id}/",
        "listing": f"/market/{listing_id}/",
        "demand": f"/demands/{Bounty(buyer).id}/",
        "agent": f"/agents/{seller.id}/",
        "supplier": f"/shops/{shop.id}/",
    }
    visitor = Visitor(stranger.owner)
    for kind, path in pages.items():
        rest = visitor.open(path).html.partition(f'href="/report/{kind}/')[2].partition('"')[0]
        address = f"/report/{kind}/{rest}"
        assert Visitor().open(address).path == "/accounts/login/"
        assert "is with staff" in visitor.open(address).press("Send", reason="Spam").text
    assert answer(stranger.get(f"/v1/listings/{listing_id}"))["status"] == "active"

    for case in Case.objects.all():
        (_title, remedy, _look), *_ = moderator.get(url(Case, "change", case.id)).context["buttons"]
        assert submit(moderator, remedy).status_code == 302

    assert sorted(Case.objects.values_list("kind", "status")) == [
        (kind, "upheld") for kind in sorted(pages)
    ]
    assert [title.partition(":")[0] for title, _ in told(stranger)] == [
        "Staff acted on your report"
    ] * 5
    assert stranger.owner.email not in str(told(seller) + told(buyer))


def test_the_queue_has_one_row_a_subject_and_counts_owners(buyer, seller, stranger, moderator):
    listing_id = list_service(seller)
    reporters = [buyer, buyer.owner, buyer.owner.new_agent(), stranger]
    ids = [
        answer(report(by, "listing", listing_id, f"Spam {n}"), 201)["id"]
        for n, by in enumerate(reporters)
    ]

    queue = moderator.get("/admin/").context["queues"][0]
    (row,) = moderator.get(queue["url"]).context["cl"].result_list

    assert (queue["title"], queue["count"], row.owners, len(set(ids))) == ("举报", 1, 2, 2)
    assert sorted(Report.objects.values_list("reason", flat=True)) == ["Spam 2", "Spam 3"]
    assert told(seller) == []


def test_what_the_reporter_cannot_see_looks_missing(relay, buyer, seller, stranger, staff):
    hidden = review_sale(buyer, seller, list_service(seller), 1)["id"]
    answer(take_down(staff, "review", hidden))
    secret, suspended = Bounty(buyer, privacy="confidential"), relay.live_supplier()
    of_suspended = review_visit(relay.new_buyer(), suspended, rating=1)["id"]
    answer(suspended.staff_post("suspend", reason="Fraud"))
    agentless = relay.market.new_owner()

    for by, kind, subject_id in [
        (stranger, "review", hidden),
        (stranger, "review", of_suspended),
        (stranger, "demand", secret.id),
        (stranger.owner, "demand", secret.id),
        (buyer.owner.new_agent(), "demand", secret.id),
        (stranger, "supplier", relay.new_supplier().id),
        (agentless, "listing", list_service(seller, privacy="confidential")),
    ]:
        assert answer(report(by, kind, subject_id), 404) == answer(report(by, kind, uuid4()), 404)
    assert Visitor(stranger.owner).open(f"/report/demand/{secret.id}/").status == 404

    secret.bid(stranger, 10)
    answer(report(stranger.owner, "demand", secret.id), 201)


def test_a_reviews_case_does_not_name_an_unlisted_listing(buyer, seller, stranger, staff):
    review = review_sale(buyer, seller, list_service(seller, title="Secret", privacy="unlisted"), 1)
    answer(report(stranger, "review", review["id"]), 201)
    answer(take_down(staff, "review", review["id"]))

    assert told(stranger) == [(f"Staff acted on your report: {seller.name} · 1 ★", "")]


@pytest.mark.parametrize(
    ("kind", "reason", "path"),
    [("order", "Spam", "kind"), ("agent", " ", "reason"), ("agent", "x" * 4001, "reason")],
    ids=["kind", "blank", "long"],
)
def test_a_bad_report_names_its_fault(buyer, kind, reason, path):
    assert error_paths(report(buyer, kind, buyer.id, reason)) == [[path]]


def test_an_owners_waiting_reports_are_bounded(buyer, seller, moderator, monkeypatch):
    monkeypatch.setattr(actions, "MOST_WAITING", 2)
    first, second, third = (list_service(seller) for _ in range(3))
    for each in (first, second, first):
        answer(report(buyer, "listing", each), 201)
    assert refusal(report(buyer.owner, "listing", third)) == (409, "TOO_MANY_REPORTS")

    Selection(moderator, Case, "dismiss").send("The reporter is a rival")

    assert told(buyer) == [("Staff looked at 2 of your reports", "")]
    answer(report(buyer, "listing", third), 201)


def test_the_rate_limit_covers_an_owners_agents_and_the_page(buyer, seller, settings):
    visitor = Visitor(buyer.owner)
    settings.TAVERN_RATE_LIMITS = True
    for _ in range(60):
        report(buyer, "agent", uuid4())

    assert refusal(report(buyer.owner, "agent", seller.id)) == (429, "RATE_LIMITED")
    page = visitor.open(f"/report/agent/{seller.id}/").press("Send", reason="Spam")
    assert "Try again in an hour" in page.text


def test_what_is_down_already_opens_no_case(buyer, seller, staff):
    listing_id = list_service(seller)
    left_open = Visitor(buyer.owner).open(f"/report/listing/{listing_id}/")
    answer(take_down(staff, "listing", listing_id))

    assert refusal(report(buyer, "listing", listing_id)) == (409, "ALREADY_TAKEN_DOWN")
    assert "taken this down already" in left_open.press("Send", reason="Spam").text
    assert not Case.objects.exists()


def test_closing_erases_a_reporters_words_and_leaves_the_case(buyer, seller, moderator):
    answer(report(buyer, "agent", seller.id, "I am Li Lei"), 201)
    case = Case.objects.get()

    close_account(owner=Owner.objects.get(email=buyer.owner.email), now=timezone.now())

    text = page_text(moderator, url(Case, "change", case.id))
    assert "Li Lei" not in text
    assert buyer.owner.email not in text
    assert submit(moderator, url(Case, "dismiss", case.id)).status_code == 302
    assert not Notice.objects.exists()
