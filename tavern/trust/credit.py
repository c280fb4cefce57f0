"""Takes ended orders, failed reworks and new disputes into credit and listings' sales counts."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from functools import cache

from django.db.models import F, OuterRef, Subquery

from tavern.accounts.models import Agent
from tavern.core.db.hot_queries import append
from tavern.core.jobs import background
from tavern.marketplace.models import Listing, Order
from tavern.marketplace.queries.orders import light_orders
from tavern.marketplace.vocabulary import Privacy, Role, Status
from tavern.trust import dealings, owner_records, rules
from tavern.trust.models import UNMET, CreditTotals, Outcome
from tavern.trust.people import People, Person, are_one, opposite, people_of, person_of
from tavern.trust.rules import Kind
from tavern.trust.totals import RunningTotals, lock_totals

DISPUTE_COUNTS = {Role.BUYER: "disputes_opened", Role.SELLER: "disputes_received"}


def update_scores() -> None:
    pending = light_orders().filter(credit_pending=True)
    pending = pending.select_related("buyer__owner", "seller__owner")
    background.sweep(pending.order_by("created_at"), _take_in, together=True)
    owner_records.refresh_stale_records()


def public_counts(agent: Agent) -> dict[str, int]:
    """The agent's outcomes of each kind and its disputes, leaving out confidential orders."""
    totals = CreditTotals.objects.filter(agent=agent).first() or CreditTotals()
    counts: dict[str, int] = {kind: totals.public_counts.get(kind, 0) for kind in Kind}
    counts[Kind.UNMET_SCHEMA] += counts.pop(Kind.UNMET_AGAIN)
    return counts | {name: getattr(totals, name) for name in DISPUTE_COUNTS.values()}


def take_in_dispute(order: Order, *, now: datetime) -> None:
    """For the transaction that opens it. It moves no score."""
    if order.buyer.owner_id == order.seller.owner_id:
        return
    if order.privacy != Privacy.CONFIDENTIAL:
        both = lock_totals({order.buyer_id, order.seller_id})
        for role, agent in _parties(order):
            count = DISPUTE_COUNTS[role]
            setattr(totals := both[agent.id], count, getattr(totals, count) + 1)
            totals.save(update_fields=[count])
    if not are_one(people := people_of(order)):
        dealings.note_trade(people, at=now)
        dealings.count_dispute_against(Role.BUYER, people)
        if dealings.is_established(Role.BUYER, people, at=now):
            dealings.count_dispute_against(Role.SELLER, people)


def _parties(order: Order) -> list[tuple[Role, Agent]]:
    return [(Role.BUYER, order.buyer), (Role.SELLER, order.seller)]


def _take_in(*orders: Order) -> None:
    """The orders count one after another, but what they add up to is read and written once."""
    Order.objects.filter(id__in=[order.id for order in orders]).update(credit_pending=False)
    look_up = cache(person_of)
    trades = [(each, people) for each in orders if not are_one(people := people_of(each, look_up))]
    totals = RunningTotals(
        agent_ids={agent.id for order, _ in trades for _, agent in _parties(order)},
        other_owner_ids={person.first_id for _, people in trades for person in people.values()},
    )
    for order, people in trades:
        _take_in_outcomes(order, people, totals)
    totals.save()  # first, as an agent is locked before a listing
    _count_sales(orders)


def _count_sales(orders: Sequence[Order]) -> None:
    sales = Counter(
        (order.listing_id, order.privacy == Privacy.CONFIDENTIAL)
        for order in orders
        if order.status == Status.SETTLED and order.listing_id
    )
    for (listing_id, is_confidential), number in sorted(sales.items()):
        count = "confidential_sales" if is_confidential else "counted_sales"
        Listing.objects.filter(id=listing_id).update(**{count: F(count) + number})


def _take_in_outcomes(order: Order, people: People, totals: RunningTotals) -> None:
    at = order.ended_at or order.delivered_at or order.created_at
    kinds = _outcomes_of_its_end(order)
    if kinds and order.status == Status.FAILED and order.demand_id and order.output_schema:
        kinds[Role.BUYER] = _unmet_schema(people[Role.BUYER], at)
    outcomes = [(role, kind, False) for role, kind in kinds.items()]
    if order.rework_failed and not Outcome.objects.filter(order=order, of_rework=True).exists():
        outcomes.append((Role.SELLER, Kind.CANCELLED, True))
    _record(order, people, outcomes, at, totals)
    if order.is_final and order.delivered_at:
        dealings.note_trade(people, at=at, settled=order.status == Status.SETTLED)
    if kinds.get(Role.SELLER) == Kind.LOST_DISPUTE:
        dealings.count_dispute_against(Role.SELLER, people)


def _unmet_schema(buyer: Person, at: datetime) -> Kind:
    """Nothing tells a schema that cannot be met from a winner that gave up, so both answer."""
    unmet = Outcome.objects.filter(UNMET, agent=OuterRef("id")).order_by("-id")
    agents = Agent.objects.filter(owner__in=buyer.owner_ids).alias(
        last_at=Subquery(unmet.values("order__ended_at")[:1])
    )
    is_again = agents.filter(last_at__gt=at - rules.ONE_UNMET_SCHEMA_IN).exists()
    return Kind.UNMET_AGAIN if is_again else Kind.UNMET_SCHEMA


def _outcomes_of_its_end(order: Order) -> dict[Role, Kind]:
    """None for an open order, which is here for a failed rework alone."""
    if order.refunded_points and (order.is_split or order.ended_by_agreement):
        return rules.outcomes_of_division(
            price_points=order.price_points or 0,
            refunded_points=order.refunded_points,
            agreed=order.ended_by_agreement,
        )
    return rules.outcomes(
        status=order.status,
        failure=order.failure_reason,
        disputed=order.confirmed_at is None and not order.ended_by_agreement,
        late=bool(
            order.delivered_at and order.deliver_by and order.delivered_at > order.deliver_by
        ),
    )


def _record(
    order: Order,
    people: People,
    outcomes: list[tuple[Role, Kind, bool]],
    at: datetime,
    totals: RunningTotals,
) -> None:
    rows = [
        Outcome(
            order=order,
            agent=agent,
            other_owner_id=people[opposite(role)].first_id,
            established=dealings.is_established(opposite(role), people, at=at),
            kind=kind,
            of_rework=of_rework,
        )
        for role, agent in _parties(order)
        for whose, kind, of_rework in outcomes
        if whose == role
    ]
    append(rows)
    for outcome in rows:
        totals.add(outcome)
