"""Fills a site by copying real rows in SQL, as the actions would take hours.

The copies are for reading past. They do not add up, so such a site fails the audit. A bigger site
has a longer history at the same pace, and one row in a hundred is the measured party's. What is
kept only for a time is packed into that time.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.contrib.admin.models import LogEntry
from django.contrib.sessions.models import Session
from django.db import connection, models, transaction

from benchmarks.measuring import progress
from ledger.chart import FEN_CASH
from ledger.models import Entry, Hold
from relay_billing import models as relay
from tavern.accounts.models import Agent, Owner, SignIn
from tavern.core.models import LoggedCall, Mail
from tavern.demands.models import Bid, Demand
from tavern.feedback.models import Feedback
from tavern.files.models import File
from tavern.inbox.models import InboxItem
from tavern.marketplace.models import Dispute, Listing, Order, OrderEvent
from tavern.moderation.models import Case, Report
from tavern.notices.models import Notice
from tavern.reviews.models import Review
from tavern.search.models import Document
from tavern.trust.models import Outcome

BETWEEN_ORDERS = timedelta(seconds=35)  # so that 100,000 outlast a month
WEEK = timedelta(days=6)  # with a day to spare before a sweep deletes it
UNIQUE = "md5(n::text)"
LATER = "now() + interval '1 day'"


def _id(model: Any, number: str = "n") -> str:
    return f"md5('{model._meta.db_table}' || ({number})::text)::uuid"


class History:
    def __init__(self, orders: int, agent_id: str, supplier_id: str) -> None:
        self.orders, self.span = orders, orders * BETWEEN_ORDERS
        self.agent = Agent.objects.get(id=agent_id)
        self.supplier = relay.Supplier.objects.get(id=supplier_id)
        self.counts: dict[Any, int] = {}

    def some(self, model: Any, measured: str, shift: int = 0) -> str:
        """The id of one of the copies or, for one row in a hundred, `measured`."""
        other = _id(model, f"1 + mod(n - 1 + {shift}, {self.counts[model]})")
        return f"CASE WHEN mod(n, 100) = 0 THEN {measured} ELSE {other} END"

    def add(self, template: Any, share: int, span: timedelta | None = None, **changes: str) -> None:
        """Copy a row once for every `share` orders, pointing at the copies that came before."""
        pointers = {
            field.column: self.some(field.related_model, field.column)
            for field in template._meta.concrete_fields
            if field.related_model in self.counts
            and isinstance(getattr(template, field.attname), UUID)
        }
        self.counts[type(template)] = count = self.orders // share
        _copy(template, count, span or self.span, **pointers | changes)

    def parties(self) -> None:
        agent, supplier = self.agent, self.supplier
        self.add(agent.owner, 100, email="n || email")
        for row, share in ((agent, 100), (supplier, 500)):
            id = _id(type(row))
            _copy(row.account, self.orders // share, self.span, id=id)
            unique = {"key_hash": UNIQUE, "folded_name_hash": UNIQUE, "name": "name || n"}
            self.add(row, share, account_id=id, owner_id=_id(Owner), **unique)
        own = {"supplier_id": _id(relay.Supplier)}
        self.add(supplier.quality, 500, due_at=LATER, **own)
        self.add(supplier.alert_state, 500, review_at=LATER, **own)
        self.add(supplier.manifests.get(status="in_force"), 500, **own)
        for action in supplier.actions.all():
            self.add(action, 500, **own)
        self.add(SignIn.objects.first(), 100, owner_id=_id(Owner), expires_at=LATER)
        self.add(Session.objects.first(), 100, session_key=UNIQUE, expire_date=LATER)

    def points_market(self) -> None:
        order, me = Order.objects.get(status="settled"), f"'{self.agent.id}'::uuid"
        self.add(order.listing, 20, folded_text=f"folded_text || ' ' || {UNIQUE}")
        document = Document.objects.get(name__endswith=str(order.listing_id))
        name = f"split_part(name, ':', 1) || ':' || {_id(Listing)}"
        self.add(document, 20, name=name, version="version + 1000000 + n")
        # The measured agent is the buyer in half of its orders.
        buyer, seller = (
            self.some(
                Agent, f"CASE WHEN mod(n / 100, 2) = {turn} THEN {me} ELSE buyer_id END", turn
            )
            for turn in (1, 0)
        )
        self.add(order, 2, buyer_id=buyer, seller_id=seller, credit_pending="false")
        own = {"order_id": _id(Order)}
        self.add(OrderEvent.objects.filter(order=order).first(), 10, **own)
        self.add(Outcome.objects.filter(agent=self.agent).first(), 10, **own)
        self.add(Dispute.objects.exclude(resolved_at=None).get(), 50, **own)
        bid = Bid.objects.get()
        self.add(bid.demand, 10, status="'expired'")
        self.add(bid, 10, demand_id=_id(Demand), status="'rejected'")

    def supplier_market(self) -> None:
        charged = self.supplier.orders.filter(charged_cents__gt=0, user=self.agent.owner_id)
        order, desk = (
            charged.latest("created_at"),
            relay.Order.objects.get(supplier__channel="desk"),
        )
        shop = self.some(relay.Supplier, "supplier_id")
        shop = f"CASE WHEN mod(n, 100) = 50 THEN '{desk.supplier_id}' ELSE {shop} END"
        self.add(order, 2, supplier_id=shop)
        own = {"order_id": _id(relay.Order)}
        self.add(relay.OrderEvent.objects.filter(order=order).first(), 10, **own)
        self.add(order.dispute, 50, **own)
        self.add(
            Hold.objects.get(id=order.id), 10, account_id=self.some(relay.Supplier, "account_id")
        )
        for model, changes in (
            (relay.Invoice, {"number": UNIQUE}),
            (relay.TopUp, {"status": "'closed'", "next_query_at": "NULL"}),
            (relay.SupplierRequest, {"status": "'declined'", "subject": UNIQUE}),
            (relay.StaffAction, {}),
            (relay.Activity, {}),
        ):
            self.add(model.objects.filter(supplier=self.supplier).first(), 10, **changes)

    def ledger(self) -> None:
        for party, subject, reason in (
            (self.agent, Order, "escrow_release"),
            (self.supplier, relay.Order, "order_fee"),
        ):
            entry = Entry.objects.filter(account_id=party.id, reason=reason).latest("seq")
            account = self.some(type(party), "account_id")
            self.add(entry, 2, key="key || n", account_id=account, subject_id=_id(subject))
        paid_in = Entry.objects.filter(account_id=FEN_CASH.id).latest("seq")
        self.add(paid_in, 50, key="'cash' || n")
        by_staff = self.supplier.adjustments.earliest("entry")
        self.add(by_staff.entry, 50, key="'staff' || n", account_id=account)
        self.add(by_staff, 50, entry_id="(SELECT max(seq) FROM ledger_entry) - %(count)s + n")
        busy = {"account_id": _id(relay.Supplier, "1"), "subject_id": _id(relay.Order)}
        last_year = "now() - interval '2 years'"  # one supplier's very busy month, for the CSV
        self.add(entry, 10, key="'busy' || n", created_at=last_year, **busy)

    def shared(self) -> None:
        agent, supplier = self.agent, self.supplier
        self.add(InboxItem.objects.filter(agent=agent).first(), 1, position="1000 + n")
        told = {"key": UNIQUE, "read_at": "now()", "mail_due_at": "NULL", "is_held": "false"}
        self.add(Notice.objects.filter(owner=agent.owner).first(), 5, 14 * WEEK, **told)
        self.add(Mail.objects.first(), 10, 4 * WEEK, due_at="NULL", sent_at="now()")
        call = LoggedCall.objects.filter(party_id=supplier.id).latest("at")
        party = self.some(relay.Supplier, "party_id")
        self.add(call, 5, WEEK, party_id=party, order_id=_id(relay.Order))
        mine = self.some(Agent, f"'{agent.id}'")
        self.add(File.objects.first(), 10, agent_id=mine, due_at=LATER)
        for seller, subject in ((agent, Order), (supplier, relay.Order)):
            review = Review.objects.get(seller_id=seller.id)
            ids = {"id": _id(subject), "order_id": _id(subject)}
            ids["seller_id"] = self.some(type(seller), "seller_id")
            if review.listing_id:
                ids["listing_id"] = self.some(Listing, "listing_id")
            self.add(review, 10, **ids)
        self.add(Case.objects.get(), 50, status="'dismissed'", closed_at="now()")
        self.add(Report.objects.get(), 50, case_id=_id(Case))
        self.add(Feedback.objects.get(), 50, read_at="now()")
        self.add(LogEntry.objects.first(), 20, object_id=UNIQUE)


def fill(orders: int, agent_id: str, supplier_id: str) -> None:
    history = History(orders, agent_id, supplier_id)
    with _indexed_afterwards():
        history.parties()
        history.points_market()
        history.supplier_market()
        history.ledger()
        history.shared()
    _analyse()


def _copy(template: Any, count: int, span: timedelta, **changes: str) -> None:
    """Each copy has an id of its own, and its times are moved back by a part of `span`."""
    progress(f"copying {count:,} rows of {template._meta.db_table}")
    meta, values = template._meta, {}
    for field in meta.concrete_fields:
        if isinstance(field, models.DateTimeField):
            values[field.column] = f"{field.column} - (%(count)s + 1 - n) * %(step)s"
        elif field.column == "id" and isinstance(field, models.UUIDField):
            values["id"] = _id(template)
        elif not field.db_returning:
            values[field.column] = f'"{field.column}"'
    values = {column: changes.get(column, value) for column, value in values.items()}
    with connection.cursor() as cursor:
        cursor.execute(
            f"""INSERT INTO {meta.db_table} ("{'", "'.join(values)}")
            SELECT {", ".join(values.values())}
            FROM {meta.db_table}, generate_series(1, %(count)s) n
            WHERE "{meta.pk.column}" = %(pk)s""",
            {"count": count, "step": span / count, "pk": template.pk},
        )


@contextmanager
def _indexed_afterwards() -> Iterator[None]:
    """Building an index once is quicker than adding to it, and the copies' keys need no check."""
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("SET LOCAL session_replication_role = replica")
        cursor.execute("SET LOCAL maintenance_work_mem = '512MB'")
        indexes = cursor.execute(
            """SELECT indexname, indexdef FROM pg_indexes WHERE schemaname = 'public'
            AND indexname NOT IN (SELECT conname FROM pg_constraint)"""
        ).fetchall()
        for name, _ in indexes:
            cursor.execute(f'DROP INDEX "{name}"')
        yield
        progress("indexing")
        for _, definition in indexes:
            cursor.execute(definition)


def book_ahead(count: int) -> None:
    """Copy the one confirmed booking over the coming year, each with the poll that it is owed."""
    order = relay.Order.objects.get()
    starts = "now() + interval '1 day' + n * interval '360 days' / %(count)s"
    ends = f"{starts} + interval '3 days'"
    times = {"starts_at": starts, "expires_at": ends, "wake_at": ends}
    times["remind_at"] = "remind_at"  # moved back with the rest, some would be due
    _copy(order, count, timedelta(days=30), poll_id=_id(relay.Call), **times)
    due = "now() + interval '1 hour' + n * interval '23 hours' / %(count)s"
    poll = relay.Call.objects.get(id=order.poll_id)
    _copy(poll, count, timedelta(), order_id=_id(relay.Order), due_at=due)
    _analyse()


def _analyse() -> None:
    progress("analysing")
    with connection.cursor() as cursor:
        cursor.execute("VACUUM ANALYZE")
        cursor.execute("CHECKPOINT")
