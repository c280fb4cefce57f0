"""Trades until there have been enough orders and faults."""

import asyncio
import time
from collections import Counter
from itertools import count
from random import Random

from tests.faults import faults
from tests.faults.aftersale import Aftersale
from tests.faults.bookings import SupplierMarket
from tests.faults.client import PATIENCE_SECONDS, Stuck
from tests.faults.doors import Doors
from tests.faults.funds import Funds
from tests.faults.points import PointsMarket
from tests.faults.rig import STAFF_EMAIL
from tests.faults.rooms import Rooms
from tests.support.api import OwnerClient

FEWEST_TRADERS, MOST_TRADERS, ORDERS_PER_TRADER = 8, 48, 40
PROGRESS_SECONDS = 15
LAST_TRIES = 10


class Run:
    def __init__(self, rig, endpoints, client, seed):
        """Signs everyone up. It blocks, while the endpoints must be answering."""
        self.rig, self.endpoints, self.client, self.seed = rig, endpoints, client, seed
        parts = rig.market, OwnerClient(rig.http, STAFF_EMAIL), endpoints, client
        self.points, self.suppliers = PointsMarket(*parts), SupplierMarket(*parts)
        self.doors = Doors(self.points, rig.a2a_agent, rig.market.new_owner())
        self.funds = Funds(self.suppliers, rig.providers)
        aftersale, rooms = Aftersale(self.points), Rooms(self.suppliers)
        # A story returns something true if it came to the step that it is there for.
        self._weights = {
            self.points.buy: 70,
            self.suppliers.book: 14,
            self.points.haggle: 1.5,
            self.points.post_bounty: 1.5,
            aftersale.rework: 1.2,
            aftersale.agree_on_a_split: 1.2,
            aftersale.rule_a_split: 1.2,
            aftersale.plead_in_the_console: 1.2,
            self.doors.trade_by_mcp: 1.2,
            self.doors.trade_files: 1.2,
            self.doors.buy_from_an_a2a_agent: 1.2,
            rooms.change_a_booking: 1.2,
            rooms.book_at_the_desk: 1.2,
            self.funds.top_up_by_voucher: 1.2,
            self.funds.claw_back_in_the_admin: 1.2,
            self.funds.top_up_online: 1.2,
            self.funds.top_up_with_no_notification: 1.2,
        }
        self.faults, self.told = Counter(), Counter()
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
        task.add_done_callback(self._forget)
        return task

    def _forget(self, task):
        """One that raised is kept, to end the run."""
        if not task.cancelled() and not task.exception():
            self._stories.remove(task)

    async def trade(self, *, orders, fault_count):
        """Faults are spread over the orders, and trading goes on until the last is over."""
        dice, enough = Random(self.seed), asyncio.Event()
        schedule = faults.schedule(fault_count, dice, embedded=not self.rig.production)
        async with asyncio.TaskGroup() as group:
            progress = group.create_task(self._show_progress())
            for _ in range(min(max(orders // ORDERS_PER_TRADER, FEWEST_TRADERS), MOST_TRADERS)):
                group.create_task(self._trade_until(enough))
            for number, fault in enumerate(schedule, start=1):
                await self._reach(orders * number // (fault_count + 1))
                self.say(f"fault {number} of {fault_count}: {_name(fault)}")
                await fault(self, dice)
                self.faults[_name(fault)] += 1
                await asyncio.sleep(0.5)
            await self._reach(orders)
            enough.set()
            await asyncio.gather(*self._stories)
            await self._tell_the_untold(dice)
            progress.cancel()

    async def _trade_until(self, enough):
        """The first two rounds go through every story, so that a short run has them all."""
        stories, weights = list(self._weights), list(self._weights.values())
        while not enough.is_set():
            number = next(self._numbers)
            dice = Random(f"{self.seed} {number}")
            is_early = number < 2 * len(stories)
            story = (
                stories[number % len(stories)] if is_early else dice.choices(stories, weights)[0]
            )
            await self.begin(story, dice.random())

    async def _tell_the_untold(self, dice):
        """The faults can cut every telling of a rare story short."""
        for story in self._weights:
            for _ in range(LAST_TRIES):
                if not self.told[_name(story)]:
                    await self.begin(story, dice.random())
            self.client.expect(self.told[_name(story)], "every kind of work is done", _name(story))

    async def _tell(self, story, dice):
        try:
            if await story(dice):
                self.told[_name(story)] += 1
        except Stuck as problem:
            self.client.expect(False, "every story can be told to its end", problem)

    async def _reach(self, orders):
        seen, since = self.orders, time.monotonic()
        while self.orders < orders:
            await asyncio.sleep(0.05)
            if self.orders > seen:
                seen, since = self.orders, time.monotonic()
            elif time.monotonic() - since > PATIENCE_SECONDS:
                raise Stuck(f"no order could be made for {PATIENCE_SECONDS} s")

    async def _show_progress(self):
        while True:
            await asyncio.sleep(PROGRESS_SECONDS)
            found = sum(map(len, self.client.findings.values()))
            self.say(f"{self.orders} orders, {self.faults.total()} faults, {found} findings")


def _name(function):
    return function.__name__.replace("_", " ")
