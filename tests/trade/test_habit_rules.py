from datetime import datetime, timedelta

import pytest

from tavern.trust.rules import Habit, last_partners, loser_by_habit, owner_record

HABITUAL, NOT = Habit(disputed=3, of=4), Habit(disputed=0, of=4)


@pytest.mark.parametrize(
    ("disputed", "of", "is_habitual"),
    [
        (0, 0, False),
        (1, 1, False),
        (2, 2, False),
        (1, 3, False),
        (2, 3, True),
        (2, 4, False),
        (3, 4, True),
        (10, 20, False),
        (11, 20, True),
    ],
)
def test_a_habit_is_over_half_of_at_least_three(disputed, of, is_habitual):
    assert Habit(disputed, of).is_habitual is is_habitual


@pytest.mark.parametrize(
    ("others", "last"),
    [
        (range(20), range(19, -1, -1)),
        (range(21), range(20, 0, -1)),
        ([*range(21), 0], [0, *range(20, 1, -1)]),
        ([1, *[2] * 30], [2, 1]),
    ],
)
def test_the_last_20_owners_count_once_each(others, last):
    start = datetime.fromisoformat("2026-01-01T00:00Z")
    trades = [(start + timedelta(hours=hour), other) for hour, other in enumerate(others)]

    assert last_partners(trades) == list(last)


@pytest.mark.parametrize(
    ("buyer", "seller", "loser"),
    [
        (HABITUAL, NOT, "buyer"),
        (NOT, HABITUAL, "seller"),
        (HABITUAL, HABITUAL, None),
        (NOT, NOT, None),
    ],
)
def test_a_habitual_party_loses_only_to_one_that_is_not(buyer, seller, loser):
    assert loser_by_habit({"buyer": buyer, "seller": seller}) == loser


@pytest.mark.parametrize(("lowest", "record"), [(449, "poor"), (450, "clear")])
def test_a_record_is_poor_under_450(lowest, record):
    assert owner_record(lowest) == record
