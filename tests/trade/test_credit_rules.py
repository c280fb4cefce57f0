import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tavern.trust.rules import Kind, score_from_scratch

GOOD = [Kind.SOLD, Kind.SOLD_LATE, Kind.BOUGHT]
BAD = [Kind.CANCELLED, Kind.FAILED_DELIVERY, Kind.LOST_DISPUTE, Kind.UNMET_AGAIN]


def outcomes(kinds, owners=None, established=None):
    return st.tuples(
        st.integers(0, 30) if owners is None else owners,
        st.booleans() if established is None else established,
        st.sampled_from(kinds),
    )


def histories(outcome):
    """Runs of like outcomes, so that owners get near their limits."""
    runs = st.lists(st.tuples(outcome, st.integers(1, 300)), max_size=12)
    return runs.map(lambda each: [one for one, times in each for _ in range(times)])


any_history = histories(outcomes(GOOD + BAD))


@given(any_history, outcomes(BAD))
def test_no_bad_outcome_raises_a_score(history, outcome):
    assert 0 <= score_from_scratch([*history, outcome]) <= score_from_scratch(history)


@given(any_history, outcomes(GOOD))
def test_no_good_outcome_lowers_a_score(history, outcome):
    assert 1000 >= score_from_scratch([*history, outcome]) >= score_from_scratch(history)


@given(any_history, histories(outcomes(GOOD + BAD, owners=st.just("one"))))
def test_one_owner_moves_a_score_by_less_than_100(history, from_one):
    assert abs(score_from_scratch(history + from_one) - score_from_scratch(history)) < 100


@given(
    histories(outcomes(GOOD + BAD, established=st.just(True))),
    histories(outcomes(GOOD + BAD, established=st.just(False))),
)
def test_all_newcomers_together_move_a_score_by_at_most_100(history, crowd):
    assert abs(score_from_scratch(history + crowd) - score_from_scratch(history)) <= 100


@pytest.mark.parametrize(
    ("kind", "score"),
    [
        (Kind.SOLD, 506),
        (Kind.SOLD_LATE, 504),
        (Kind.BOUGHT, 502),
        (Kind.CANCELLED, 490),
        (Kind.FAILED_DELIVERY, 486),
        (Kind.LOST_DISPUTE, 484),
    ],
)
def test_three_like_outcomes_with_a_newcomer_move_a_new_agent(kind, score):
    assert score_from_scratch([("newcomer", False, kind)] * 3) == score


def sales(owners, each, *, established):
    return [(owner, established, Kind.SOLD) for owner in range(owners) for _ in range(each)]


def test_the_scores_in_the_manual():
    honest = sales(20, 5, established=True)
    grudge = [("hostile", tier, Kind.LOST_DISPUTE) for tier in (True, False)] * 1000

    assert score_from_scratch(sales(1, 1, established=True)) == 506
    assert score_from_scratch(sales(1, 1000, established=True)) == 536
    assert score_from_scratch(honest) == 700
    assert score_from_scratch(sales(50, 20, established=False)) == 588
    assert score_from_scratch(sales(200, 5, established=True)) == 863
    assert score_from_scratch(honest + grudge) == 635


@pytest.mark.parametrize("seed", range(20))
def test_an_honest_seller_with_mishaps_outranks_a_wash_trader_and_survives_a_grudge(seed):
    dice = random.Random(seed)
    fates = [Kind.SOLD, Kind.SOLD_LATE, Kind.FAILED_DELIVERY, Kind.LOST_DISPUTE]
    honest = [(n % 20, True, dice.choices(fates, [90, 7, 2, 1])[0]) for n in range(100)]
    washed = [(dice.randrange(50), False, Kind.SOLD) for _ in range(1000)]
    grudge = [("hostile", dice.random() < 0.5, Kind.LOST_DISPUTE) for _ in range(1000)]

    assert score_from_scratch(honest) > score_from_scratch(washed)
    assert 0 < score_from_scratch(honest) - score_from_scratch(honest + grudge) < 100
