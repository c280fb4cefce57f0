"""Work done inside a site's own process: `python -m benchmarks.inside NAME [ARGUMENT…]`.

Each function's result is printed as JSON.
"""

import json
import multiprocessing
import os
import random
import re
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any
from uuid import UUID, uuid4

import django
from django.core.management import CommandError, call_command
from django.db import connection, transaction
from django.utils import timezone

from benchmarks.measuring import SECONDS, milliseconds, progress

PROCESSES = 8
ACCOUNTS = 1000
SETTLEMENTS = 800


def _in_processes(step: Callable[[], object]) -> float:
    """Steps a second, for SECONDS."""

    def repeat() -> Iterator[Callable[[], object]]:
        deadline = time.monotonic() + SECONDS
        while time.monotonic() < deadline:
            yield step

    def warm_up() -> Iterator[Callable[[], object]]:
        step()
        return repeat()

    return _prepared_in_processes(warm_up)


def _prepared_in_processes(prepare: Callable[[], Iterable[Callable[[], object]]]) -> float:
    """Steps a second, from PROCESSES forks that each prepare their own and then start together."""
    connection.close()
    connection.close_pool()
    forking = multiprocessing.get_context("fork")
    ready, done = forking.Barrier(PROCESSES + 1), forking.Queue()

    def work() -> None:
        steps = prepare()
        ready.wait()
        done.put(len([step() for step in steps]))

    workers = [forking.Process(target=work, daemon=True) for _ in range(PROCESSES)]
    for worker in workers:
        worker.start()
    ready.wait(60)
    started = time.monotonic()
    total = sum(done.get(timeout=120) for _ in workers)
    return total / (time.monotonic() - started)


def _our_accounts() -> list[UUID]:
    """Their ids are numbers, which pgbench can make too."""
    from ledger.models import Account

    ids = [UUID(f"{10**9 + number:032}") for number in range(ACCOUNTS)]
    rich = [Account(id=each, unit="points", balance=10**9, floor=0) for each in ids]
    Account.objects.bulk_create(rich, ignore_conflicts=True)
    return ids


def our_postings() -> float:
    from ledger.models import Unit
    from ledger.posting import Subject, Transfer, post

    accounts = _our_accounts()

    def step() -> None:
        transfer, subject = Transfer(*random.sample(accounts, 2), 1, "bench"), Subject("b", uuid4())
        post(str(subject.id), [transfer], unit=Unit.POINTS, subject=subject, at=timezone.now())

    return _in_processes(step)


def pay_outs(price_points: str) -> float:
    from django.conf import settings

    from ledger.posting import Subject
    from tavern.marketplace.actions.escrow import pay_out
    from tavern.marketplace.rules import platform_fee_points

    accounts = _our_accounts()

    def step() -> None:
        seller_id, now = random.choice(accounts), timezone.now()
        points = int(price_points)
        fee_points = platform_fee_points(points, rate_bp=settings.TAVERN_FEE_BP)
        pay_out(
            Subject("b", uuid4()),
            seller_id=seller_id,
            points=points,
            fee_points=fee_points,
            buyer_id=accounts[0],
            refund_points=0,
            now=now,
        )

    return _in_processes(step)


def settlements(price_points: str) -> float:
    """Confirmations a second, with nothing else going on: the orders are delivered beforehand."""
    from tavern.accounts.actions.agents import create_agent
    from tavern.accounts.models import Owner
    from tavern.marketplace.actions import listings, ordering, settlement
    from tavern.marketplace.delivery import queue

    def prepare() -> list[Callable[[], object]]:
        now = timezone.now()
        owner = Owner.objects.create(email=f"{uuid4().hex}@example.org")
        buyer, seller = (
            create_agent(owner=owner, name=uuid4().hex, species="lobster", now=now).agent
            for _ in range(2)
        )
        enrich_agents(str(buyer.id))
        terms = {"price_points": int(price_points), "max_delivery_minutes": 60, "input_schema": {}}
        listing = listings.create_listing(
            seller=seller, category="summary", title="t", description="d", now=now, **terms
        )
        ids = []
        for _ in range(SETTLEMENTS // PROCESSES):
            order = ordering.place_order(
                buyer=buyer, listing_id=listing.id, request_payload={}, now=now
            )
            queue.claim_order(order_id=order.id, seller=seller, now=now)
            queue.deliver_order(order_id=order.id, seller=seller, payload={}, now=now)
            ids.append(order.id)
        return [partial(settlement.confirm_order, order_id=id, buyer=buyer, now=now) for id in ids]

    return _prepared_in_processes(prepare)


def hordak_postings() -> float:
    from hordak.models import Account, Leg, Transaction
    from moneyed import Money

    if not Account.objects.exists():
        for number in range(ACCOUNTS // 10):  # its tree makes each further one slower to create
            Account.objects.create(name=str(number), type="AS", currencies=["EUR"])
    accounts = list(Account.objects.all())

    @transaction.atomic
    def step() -> None:
        (source, target), entry = random.sample(accounts, 2), Transaction.objects.create()
        Leg.objects.create(transaction=entry, account=source, credit=Money(1, "EUR"))
        Leg.objects.create(transaction=entry, account=target, debit=Money(1, "EUR"))

    return _in_processes(step)


def stock_token() -> str:
    from django.contrib.auth.models import User
    from rest_framework.authtoken.models import Token

    call_command("migrate", verbosity=0)
    return str(Token.objects.create(user=User.objects.create(username="bench")).key)


def enrich_agents(*only: str) -> None:
    """Enough points for any run."""
    from ledger.chart import POINTS_MINT
    from ledger.models import Unit
    from ledger.posting import Subject, Transfer, post
    from tavern.accounts.models import Agent

    ids = [*map(UUID, only)] or Agent.objects.values_list("id", flat=True)
    gifts = [Transfer(POINTS_MINT.id, each, 10**7, "signup_bonus") for each in ids]
    subject = Subject("bench", uuid4())
    post(str(subject.id), gifts, unit=Unit.POINTS, subject=subject, at=timezone.now())


def update_scores() -> None:
    import_module("tavern.trust.credit").update_scores()


def idle_sweep() -> float:
    from tavern.celery import app

    app.loader.import_default_modules()
    sweeps = app.conf.beat_schedule.keys() - {"tavern.core.tasks.prune"}
    return milliseconds(lambda: [app.tasks[name].run() for name in sweeps])


def idle_sweeps() -> dict[str, float]:
    """Each sweep's time alone."""
    from tavern.celery import app
    from tavern.core.jobs.schedule import ROUND, SCHEDULE

    app.loader.import_default_modules()
    return {name: milliseconds(app.tasks[name].run) for name in ROUND | SCHEDULE}


def csv_megabytes() -> float:
    from ledger.models import Entry
    from relay_billing.models import Supplier
    from relay_billing.queries.statements import csv_download
    from relay_billing.rules.calendar import month_of

    row = Entry.objects.get(key="busy1")
    download = csv_download(Supplier.objects.get(id=row.account_id), month_of(row.created_at))
    progress(f"{sum(chunk.count(b'order_fee') for chunk in download):,} rows of CSV")
    return _peak_megabytes()


def audit_megabytes() -> float:
    with Path(os.devnull).open("w") as nowhere, suppress(CommandError):  # the copies do not add up
        call_command("audit", stdout=nowhere)
    return _peak_megabytes()


def _peak_megabytes() -> float:
    return int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1024


def fill_listings(count: str, *test_sets: str) -> None:
    from benchmarks.search import mixed_documents
    from tavern.accounts.actions.agents import create_agent
    from tavern.accounts.models import Owner
    from tavern.marketplace.models import Listing

    call_command("migrate", verbosity=0)
    now, owner = timezone.now(), Owner.objects.create(email="seller@example.org")
    sellers = [
        create_agent(owner=owner, name=uuid4().hex, species="lobster", now=now).agent
        for _ in range(20)
    ]
    terms = {"category": "summary", "privacy": "public", "input_schema": "{}", "created_at": now}
    terms |= {"price_points": 10, "max_delivery_minutes": 60}
    listings = [
        Listing(agent=random.choice(sellers), title=title, description=description, **terms)
        for title, description in mixed_documents(test_sets, int(count))
    ]
    Listing.objects.bulk_create(listings, batch_size=500)
    call_command("reindex", stdout=sys.stderr)
    if connection.vendor == "postgresql":  # as autovacuum soon would
        connection.cursor().execute("ANALYZE")


def wait_for_vectors() -> None:
    from tavern.search.meaning import awaiting_vectors

    deadline = time.monotonic() + 600
    while awaiting_vectors().exists():
        assert time.monotonic() < deadline, "no vectors are being made: can the model be loaded?"
        time.sleep(1)


def admin_pages() -> Any:
    import_module("tests.support.failures").put_aside(uuid4(), "for its page to show")
    return import_module("tests.support.sitemap").admin_pages()


def fill(orders: str, *ids: str) -> None:
    import_module("benchmarks.history").fill(int(orders), *ids)


def book_ahead(count: str) -> None:
    import_module("benchmarks.history").book_ahead(int(count))


if __name__ == "__main__":
    django.setup()
    result: Any = globals()[sys.argv[1]](*sys.argv[2:])
    print(json.dumps(result))
