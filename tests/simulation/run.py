"""Who plays, for how long, and the run itself."""

import multiprocessing
import random
import shutil
import uuid
from concurrent.futures import ProcessPoolExecutor
from itertools import chain, cycle, product
from types import SimpleNamespace
from typing import NamedTuple
from unittest import mock

from celery import Celery
from django.conf import settings
from django.db import connection
from django.test import override_settings
from django.utils import timezone

from tavern.core.jobs.failures import FailedJob
from tests.simulation import point_cheats, shop_cheats, verdict
from tests.simulation.points import TRADES, Buyer, PointsMarket, Seller
from tests.simulation.shops import Shop, SupplierMarket, User
from tests.simulation.world import DAY, Clock
from tests.support.books import audit_breaks
from tests.support.databases import sqlite_template

CHEATS = {
    cheat.strategy.name: cheat
    for cheat in (*point_cheats.SELLERS, *point_cheats.BUYERS, *shop_cheats.SHOPS)
}
OCCASIONAL_DAYS = 45


class Size(NamedTuple):
    points_days: int
    sellers: int
    buyers: int
    buys_every_days: int
    occasional_buyers: int
    shop_days: int
    shops: int
    bookings_a_day: int
    users: int
    strategies: tuple


FULL = Size(
    points_days=180,
    sellers=32,
    buyers=24,
    buys_every_days=5,
    occasional_buyers=150,
    shop_days=40,
    shops=12,
    bookings_a_day=1,
    users=60,
    strategies=tuple(CHEATS),
)
SHORT = Size(
    points_days=36,
    sellers=8,
    buyers=4,
    buys_every_days=6,
    occasional_buyers=0,
    shop_days=8,
    shops=3,
    bookings_a_day=3,
    users=8,
    strategies=("barred", "tag-farm", "shed-record", "reject-all", "failed-booked", "barred-shop"),
)


def run(*, seed, size, strategies):
    """Print the tables, and return what breaks the goal. Each market has a process."""
    cheats = [CHEATS[name] for name in strategies]
    with ProcessPoolExecutor(2, multiprocessing.get_context("fork")) as pool:
        plays = [
            pool.submit(_play, cast, seed, size, cheats) for cast in (_cast_points, _cast_shops)
        ]
        results = [play.result() for play in plays]
    lines, faults, honest = (list(chain(*parts)) for parts in zip(*results, strict=True))
    summary, harm = verdict.harm_to(honest)
    print(*lines, *summary, sep="\n")
    return faults + harm


def _play(cast, seed, size, cheats):
    world, lines, faults = cast(Clock(), seed, size, cheats), [], []
    if not any(each.strategy for each in world.traders):
        return [], [], []
    connection.close()
    connection.settings_dict["NAME"] = shutil.copy(
        sqlite_template(), settings.TAVERN_DATA_DIR / f"{type(world).__name__}.sqlite3"
    )
    # Ids break ties in search and order the sweeps, so they come from the seed too.
    ids = SimpleNamespace(urandom=random.Random(seed).randbytes)
    with (
        # No shop has news for a poll, so there are none.
        override_settings(TAVERN_SIGNUP="verified", RELAY_POLL_INTERVAL=365 * DAY),
        mock.patch.object(timezone, "now", world.clock.read),
        mock.patch.object(uuid, "os", ids),
        mock.patch.object(Celery, "send_task"),
    ):
        world.play()
        for role, per_guest in product(("seller", "buyer", "shop"), (True, False)):
            table, found = verdict.table(world, role, per_guest=per_guest)
            lines, faults = lines + table, faults + found
        faults += [f"background work failed: {each}" for each in FailedJob.objects.all()]
        faults += audit_breaks()
    honest = verdict.honest_traders(world)
    return lines, faults, [verdict.Honest(e.name, e.role, e.is_target, e.flag) for e in honest]


def _cast_points(clock, seed, size, cheats):
    world = PointsMarket(clock, seed, size.points_days)
    for number, trade in zip(range(size.sellers), cycle(TRADES)):
        seller = Seller(world, f"seller{number}", trade)
        seller.is_target = trade == TRADES[0] and point_cheats.Spammer in cheats
    for cheat, trade in zip(point_cheats.SELLERS, [TRADES[0], *TRADES[1:] * 9], strict=False):
        if cheat in cheats:
            cheat(world, cheat.strategy.name, trade)
    for number in range(size.buyers):
        Buyer(world, f"buyer{number}", size.buys_every_days)
    for number in range(size.occasional_buyers):
        Buyer(world, f"occasional{number}", OCCASIONAL_DAYS, role="occasional buyer")
    for cheat in point_cheats.BUYERS:
        if cheat in cheats:
            cheat(world, cheat.strategy.name, size.buys_every_days)
    return world


def _cast_shops(clock, seed, size, cheats):
    world = SupplierMarket(clock, seed, size.shop_days)
    for number in range(size.users):
        User(world, f"user{number}")
    for number in range(size.shops):
        Shop(world, f"shop{number}", size.bookings_a_day)
    for cheat in shop_cheats.SHOPS:
        if cheat in cheats:
            cheat(world, cheat.strategy.name, size.bookings_a_day)
    return world
