"""Trades until there have been enough orders and faults."""

import asyncio
import time
from collections import Counter
from itertools import count
from random import Random

from tests.faults import faults
from tests.faults.bookings import SupplierMarket
from tests.faults.client import Stuck
from tests.faults.points import PointsMarket
from tests.support.live_restaurant import new_staff

TRADERS = 24
PROGRESS_SECONDS = 15
STALLED_SECONDS = 150


class Run:
    def __init__(self, rig, endpoints, client, seed):
        """Signs everyone up. It blocks, while the endpoints must be answering."""
        self.rig, self.endpoints, self.client, self.seed = rig, endpoints, client, seed
        parts = rig.market, new_staff(rig), endpoints, client
        self.points, self.suppliers = PointsMarket(*parts), SupplierMarket(*parts)
        self.faults = Counter()
        self._stories, self._numbers = set(), count()
        self._started = time.monotonic()

    @property
    def orders(self):
        return len(self.points.deals) + len(self.suppliers.bookings)

    def say(self, text):
        print(f"{time.monotonic() - self._started:5.0f} s  {text}", flush=True)

    def begin(self, story, seed):
        """Each story has dice of its own, so what it does depends little on timing."""
        task = asyncio.create_task(self._tell(story, Random(seed)))
        self._stories.add(task)
        return task

    async def trade(self, *, orders, fault_count):
        """Faults are spread over the orders, and trading goes on until the last is over."""
        dice, enough = Random(self.seed), asyncio.Event()
        schedule = faults.schedule(fault_count, dice, embedded=not self.rig.production)
        async with asyncio.TaskGroup() as group:
            progress = group.create_task(self._show_progress())
            for _ in range(TRADERS):
                group.create_task(self._trade_until(enough))
            for number, fault in enumerate(schedule, start=1):
                await self._reach(orders * number // (fault_count + 1))
                self.say(f"fault {number} of {fault_count}: {fault.__name__.replace('_', ' ')}")
                await fault(self, dice)
                self.faults[fault.__name__.replace("_", " ")] += 1
                await asyncio.sleep(1)
            await self._reach(orders)
            enough.set()
            await asyncio.gather(*self._stories)
            progress.cancel()

    async def _trade_until(self, enough):
        stories = {
            self.points.buy: 40,
            self.points.haggle: 10,
            self.points.post_bounty: 10,
            self.suppliers.book: 38,
            self.suppliers.top_up: 2,
        }
        while not enough.is_set():
            dice = Random(f"{self.seed} {next(self._numbers)}")
            await self.begin(dice.choices(list(stories), list(stories.values()))[0], dice.random())

    async def _tell(self, story, dice):
        try:
            await story(dice)
        except Stuck as problem:
            self.client.expect(False, "every story can be told to its end", problem)

    async def _reach(self, orders):
        seen, since = self.orders, time.monotonic()
        while self.orders < orders:
            await asyncio.sleep(0.05)
            if self.orders > seen:
                seen, since = self.orders, time.monotonic()
            elif time.monotonic() - since > STALLED_SECONDS:
                raise Stuck(f"no order could be made for {STALLED_SECONDS} s")

    async def _show_progress(self):
        while True:
            await asyncio.sleep(PROGRESS_SECONDS)
            found = sum(map(len, self.client.findings.values()))
            self.say(f"{self.orders} orders, {self.faults.total()} faults, {found} findings")
