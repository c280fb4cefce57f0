"""Accounts with one address share its bonuses and its trial credit."""

from importlib import import_module

import pytest
from django.apps import apps
from django.utils import timezone

from tavern.accounts.addresses import counted_with, note_address
from tavern.accounts.models import AddressKey, HeldAddress, Owner
from tavern.closing.actions import close_account
from tavern.core.text import sha256
from tavern.ops.reencryption import has_the_right_key, reseal
from tests.pages.visitor import Visitor
from tests.support.api import PASSWORD, OwnerClient, answer, fresh_name
from tests.support.booking import Relay, action
from tests.support.books import race


def register(market, email):
    body = {"email": email, "password": PASSWORD, "displayName": "店主"}
    answer(market.post("/v1/owners/register", body), 201)
    return OwnerClient(market.http, email.lower())


def row_of(owner):
    return Owner.objects.get(email=owner.email)


def close(owner):
    close_account(owner=row_of(owner), now=timezone.now())


def new_agent(owner):
    return answer(owner.post("/v1/agents", {"name": fresh_name("a"), "species": "crab"}), 201)


def bonuses(owner, count):
    return [new_agent(owner)["balancePoints"] for _ in range(count)]


def approved(relay, owner):
    shop = relay.new_supplier(action(), owner=owner).submit()
    shop.top_up(3_000)
    return shop


def test_on_an_open_site_living_twins_each_get_three(market):
    first, second = register(market, "li@example.org"), register(market, "li+2@example.org")

    assert bonuses(first, 4) == bonuses(second, 4) == [500, 500, 500, 0]
    assert new_agent(second)["bonusNote"] is None


def test_on_an_open_site_a_later_twin_that_closes_takes_nothing_from_the_first(market):
    first, second = register(market, "li@example.org"), register(market, "li+2@example.org")
    new_agent(first)
    bonuses(second, 3)
    close(second)

    assert bonuses(first, 2) == [500, 500]


def test_on_a_verified_site_twins_share_three_and_are_told(market, settings):
    first, second = register(market, "li@example.org"), register(market, "LI+a+b@example.org")
    others = [register(market, each) for each in ("li@example.com", "lin@example.org")]
    settings.TAVERN_SIGNUP = "verified"

    assert bonuses(second, 2) + bonuses(first, 2) + bonuses(second, 1) == [500, 500, 500, 0, 0]
    assert "whatever its +tag" in Visitor(first).open("/console/agents/new/").text
    assert "whatever its +tag" in new_agent(first)["bonusNote"]
    assert [bonuses(each, 1) for each in others] == [[500], [500]]


@pytest.mark.parametrize(
    "spelling", ['"li"@example.org', '"l\\i+2"@example.org', "li@ｅxample.org"]
)
def test_another_spelling_of_one_mailbox_shares_its_bonuses(market, settings, spelling):
    first, second = register(market, "li@example.org"), register(market, spelling)
    settings.TAVERN_SIGNUP = "verified"

    assert bonuses(first, 2) + bonuses(second, 2) == [500, 500, 500, 0]


def test_a_domain_that_mail_cannot_spell_is_still_hashed(market):
    assert bonuses(register(market, "li@aא.org"), 1) == [500]


def test_a_later_account_gets_only_what_was_left(market):
    first = register(market, "li+old@example.org")
    bonuses(first, 2)
    close(first)

    assert bonuses(register(market, "li@example.org"), 2) == [500, 0]


def test_changing_the_address_before_closing_sheds_nothing(market):
    first = register(market, "li@example.org")
    bonuses(first, 3)
    first.email = "moved@example.org"
    Owner.objects.filter(email="li@example.org").update(email=first.email)
    note_address(row_of(first))
    second = register(market, "li@example.org")
    close(first)

    assert bonuses(second, 1) == bonuses(register(market, "moved+1@example.org"), 1) == [0]


def test_a_later_account_pays_to_be_admitted_but_gets_no_trial_credit(market, staff):
    relay, first = Relay(market, staff), register(market, "li@example.org")
    shop = approved(relay, first)
    answer(shop.staff_post("approve"))
    assert shop.funds == (10_000, 0)
    answer(shop.post("close"))
    close(first)
    second = register(market, "li+again@example.org")

    assert "You get no trial credit" in Visitor(second).open("/supplier/new/desk/").text
    again = approved(relay, second)
    answer(again.staff_post("approve"))
    assert again.statement == [("topup", 3_000), ("onboarding_fee", -3_000)]


def test_the_hashes_are_keyed_and_outlive_a_change_of_the_secret_key(market, settings):
    first = register(market, "li@example.org")
    bonuses(first, 3)
    close(first)
    settings.SECRET_KEY, settings.SECRET_KEY_FALLBACKS = "n" * 50, [settings.SECRET_KEY]
    reseal(replace_unreadable=False)
    settings.SECRET_KEY_FALLBACKS = []

    assert bonuses(register(market, "li+2@example.org"), 1) == [0]
    assert sha256("li@example.org") not in HeldAddress.objects.values_list("digest", flat=True)


def test_after_a_lost_key_the_addresses_in_use_still_count(market, settings):
    bonuses(register(market, "li@example.org"), 3)
    settings.SECRET_KEY = "n" * 50
    reseal(replace_unreadable=True)
    second = register(market, "li+2@example.org")
    settings.TAVERN_SIGNUP = "verified"

    assert bonuses(second, 1) == [0]


@pytest.mark.parametrize("key_is_right", [True, False])
def test_the_migration_covers_stored_owners_and_never_with_a_wrong_key(
    market, settings, key_is_right
):
    first, second = register(market, "li@example.org"), register(market, "li+2@example.org")
    new_agent(first)
    HeldAddress.objects.all().delete()
    AddressKey.objects.all().delete()
    right, settings.TAVERN_SIGNUP = settings.SECRET_KEY, "verified"

    settings.SECRET_KEY = right if key_is_right else "n" * 50
    import_module("tavern.accounts.migrations.0007_held_addresses").hash_stored_addresses(
        apps, None
    )
    settings.SECRET_KEY = right

    assert (HeldAddress.objects.count(), has_the_right_key()) == (2 if key_is_right else 0, True)
    note_address(row_of(second))
    assert list(counted_with(row_of(second))) == [row_of(first)]


def test_twins_that_ask_at_once_get_three_bonuses_and_one_trial_credit(
    committed_db, market, staff, settings
):
    twins = [register(market, f"li+{number}@example.org") for number in range(5)]
    shops = [approved(Relay(market, staff), twin) for twin in twins[:3]]
    settings.TAVERN_SIGNUP = "verified"

    made = race(*(lambda twin=twin: new_agent(twin) for twin in twins))
    race(*(lambda shop=shop: answer(shop.staff_post("approve")) for shop in shops))

    assert sorted(each["balancePoints"] for each in made) == [0, 0, 500, 500, 500]
    assert sorted(shop.funds[0] for shop in shops) == [0, 0, 10_000]
