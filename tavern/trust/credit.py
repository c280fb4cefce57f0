"""Takes ended orders, failed reworks and new disputes into credit and listings' sales counts."""

from datetime import datetime

from django.db.models import F, OuterRef, Subquery

from tavern.accounts.models import Agent
from tavern.accounts.rules import STARTING_CREDIT
from tavern.core.db.locks import locked
from tavern.core.jobs import background
from tavern.marketplace.models import Listing, Order
from tavern.marketplace.queries.orders import light_orders
from tavern.marketplace.vocabulary import Privacy, Role, Status
from tavern.trust import dealings, owner_records, rules
from tavern.trust.models import UNMET, CreditTotals, Outcome, OwnerWeights
from tavern.trust.people import People, Person, are_one, opposite, people_of
from tavern.trust.rules import Kind, Pair

DISPUTE_COUNTS = {Role.BUYER: "disputes_opened", Role.SELLER: "disputes_received"}


def update_scores() -> None:
    pending = light_orders().filter(credit_pending=True)
    pending = pending.select_related("buyer__owner", "seller__owner")
    background.sweep(pending.order_by("created_at"), _take_in)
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
        for role, agent in _parties(order):
            count = DISPUTE_COUNTS[role]
            setattr(totals := _lock_totals(agent), count, getattr(totals, count) + 1)
            totals.save(update_fields=[count])
    if not are_one(people := people_of(order)):
        dealings.note_trade(people, at=now)
        dealings.count_dispute_against(Role.BUYER, people)
        if dealings.is_established(Role.BUYER, people, at=now):
            dealings.count_dispute_against(Role.SELLER, people)


def _parties(order: Order) -> list[tuple[Role, Agent]]:
    """In the order of their ids, in which their rows are taken, so that nothing deadlocks."""
    parties = [(Role.BUYER, order.buyer), (Role.SELLER, order.seller)]
    return sorted(parties, key=lambda each: each[1].id)


def _lock_totals(agent: Agent) -> CreditTotals:
    return locked(CreditTotals.objects.all()).get_or_create(agent=agent)[0]


def _take_in(order: Order) -> None:
    Order.objects.filter(id=order.id).update(credit_pending=False)
    _take_in_outcomes(order)  # first, as an agent is locked before a listing
    if order.status == Status.SETTLED and order.listing_id:
        count = "confidential_sales" if order.privacy == Privacy.CONFIDENTIAL else "counted_sales"
        Listing.objects.filter(id=order.listing_id).update(**{count: F(count) + 1})


def _take_in_outcomes(order: Order) -> None:
    if are_one(people := people_of(order)):
        return
    at = order.ended_at or order.delivered_at or order.created_at
    kinds = _outcomes_of_its_end(order)
    if kinds and order.status == Status.FAILED and order.demand_id and order.output_schema:
        kinds[Role.BUYER] = _unmet_schema(people[Role.BUYER], at)
    outcomes = [(role, kind, False) for role, kind in kinds.items()]
    if order.rework_failed and not Outcome.objects.filter(order=order, of_rework=True).exists():
        outcomes.append((Role.SELLER, Kind.CANCELLED, True))
    _record(order, people, outcomes, at)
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
    order: Order, people: People, outcomes: list[tuple[Role, Kind, bool]], at: datetime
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
    for outcome in Outcome.objects.bulk_create(rows):
        _add_to_score(outcome)


def _add_to_score(outcome: Outcome) -> None:
    agent, kind, established = outcome.agent, Kind(outcome.kind), outcome.established
    totals = _lock_totals(agent)
    old_score = rules.score(totals.total_influence)

    source = {"agent": agent, "other_owner_id": outcome.other_owner_id, "established": established}
    weights = OwnerWeights.objects.filter(**source).first() or OwnerWeights(**source)
    before = Pair(weights.good, weights.bad)
    after = before + rules.WEIGHTS[kind]
    weights.good, weights.bad = after.good, after.bad
    weights.save()

    gain = rules.influence(after, established=established) - rules.influence(
        before, established=established
    )
    totals.add_influence(gain, established=established)
    if outcome.order.privacy != Privacy.CONFIDENTIAL:
        totals.public_counts[kind] = totals.public_counts.get(kind, 0) + 1
    totals.save()
    score = rules.score(totals.total_influence)
    Agent.objects.filter(id=agent.id).update(credit_score=score)
    if min(score, STARTING_CREDIT) != min(old_score, STARTING_CREDIT):
        owner_records.note_stale(agent.owner_id)
