"""From a buyer's report to a cleared market, and back."""

import pytest

from tests.browser.steps import PHONE
from tests.support.api import answer
from tests.support.trading import list_service

pytestmark = pytest.mark.runs_once

APPOINT = """
from django.contrib.auth.models import Group
from tavern.accounts.models import Owner
Owner.objects.filter(email={0!r}).update(is_staff=True)
Owner.objects.get(email={0!r}).groups.add(Group.objects.get(name="moderation"))
"""


def test_a_moderator_clears_52_listings_and_their_owner_in_under_five_clicks(site, signed_in):
    spammer, colleague = site.market.new_agent(), site.market.new_owner()
    site.manage("shell", "-c", APPOINT.format(colleague.email))
    listing_ids = [list_service(spammer, title=f"Cheap pills {n}") for n in range(52)]

    def on_sale():
        return len(answer(site.market.get("/v1/listings", agentId=spammer.id, limit=200)))

    reporter = signed_in(site.market.new_owner(), viewport=PHONE)
    reporter.page.goto(f"/market/{listing_ids[0]}/")
    reporter.follow("Report this listing")
    reporter.fill({"What is wrong with it": "The market is full of these"})
    reporter.press("Send the report")
    reporter.sees("Your report is with staff")

    moderator, clicks = signed_in(colleague), []
    moderator.page.expose_function("countClick", lambda: clicks.append(1))
    moderator.page.add_init_script("addEventListener('pointerdown', () => countClick(), true)")
    moderator.page.goto("/admin/")
    assert on_sale() == 52
    moderator.page.get_by_role("link", name="Reports 1").click()
    moderator.row("Cheap pills 0").get_by_role("link", name="Block this owner").click()
    moderator.page.get_by_label("Reason").click()
    moderator.page.keyboard.type("Spam")
    moderator.press("Block this owner")
    moderator.sees("Done: Block this owner")

    assert (len(clicks), on_sale()) == (4, 0)
    reporter.page.goto("/console/notices/")
    reporter.sees("Staff acted on your report: Cheap pills 0")

    moderator.follow("Unblock this owner")
    moderator.fill({"Reason": "Its key was stolen"})
    moderator.press("Unblock this owner")
    moderator.sees("Done: Unblock this owner")
    assert on_sale() == 52

    moderator.page.goto(f"/admin/marketplace/listing/?q={spammer.owner.email}")
    for action in ("Take down", "Restore"):
        moderator.page.locator("#action-toggle").check()
        moderator.page.get_by_text("Select all 52").click()
        moderator.page.locator("select[name=action]").select_option(label=action)
        moderator.press("Run")
        moderator.fill({"Reason": "Still spam"})
        moderator.press(action)
        moderator.sees(f"Done: {action} × 52")
        if action == "Take down":
            assert on_sale() == 0
            moderator.follow("List these, to undo it")
    assert on_sale() == 52
