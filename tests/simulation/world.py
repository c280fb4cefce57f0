"""The clock that a market is played on, and what every trader has."""

import heapq
import random
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import cached_property
from itertools import count
from typing import NamedTuple

from tavern.accounts.actions import agents, emails, registering
from tavern.accounts.models import Owner
from tavern.search import queries
from tavern.search.sources import Search

DAY, HOUR, MINUTE = timedelta(days=1), timedelta(hours=1), timedelta(minutes=1)


class Flag(NamedTuple):
    day: int
    why: str
    gain: float  # until then


class Clock:
    """The product's time. Each reading is later, so that rows keep the order they were made in."""

    def __init__(self):
        self.time = datetime(2030, 1, 1, tzinfo=UTC)

    def read(self):
        self.time += timedelta(microseconds=1)
        return self.time


class World:
    """Plays stories in the order of their times. A story is a generator that yields its waits."""

    def __init__(self, clock, seed, days):
        self.clock, self.seed, self.days, self.start = clock, seed, days, clock.time
        self.traders, self._waiting, self._tickets = [], [], count()

    @property
    def now(self):
        return self.clock.read()

    @property
    def day(self):
        return (self.clock.time - self.start).days + 1

    @cached_property
    def staff(self):
        return Owner.objects.create_superuser("staff@example.org", "Corr3ct-horse")

    def begin(self, story, after=timedelta()):
        heapq.heappush(self._waiting, (self.clock.time + after, next(self._tickets), story))

    def play(self):
        """Sweep once a day, and note what each trader has made by half-time and by the end."""
        for trader in self.traders:
            trader.start()
        self.sweep()
        for day in range(1, self.days + 1):
            midnight = self.start + day * DAY
            while self._waiting and self._waiting[0][0] < midnight:
                at, _, story = heapq.heappop(self._waiting)
                self.clock.time = max(at, self.clock.time)
                with suppress(StopIteration):
                    self.begin(story, next(story))
            self.clock.time = max(midnight, self.clock.time)
            self.sweep()
            self.note_flags(day)
            if day in (self.days // 2, self.days):
                for trader in self.traders:
                    trader.note_half()

    def search(self, kind, words, limit):
        found, _ = queries.find(Search(q=words, kinds=[kind]), start=0, limit=limit, now=self.now)
        return [each.item for each in found]


class Trader:
    """One person, with however many accounts. A cheat overrides what it does differently."""

    strategy = None  # a cheat's line in the table
    is_target = False  # an honest trader whom a cheat has picked on

    def __init__(self, world, name):
        self.world, self.name = world, name
        self.dice = random.Random(f"{world.seed}:{name}")
        self.owners, self.agents, self.halves = [], [], []
        self.off_the_books = 0  # goods, work and addresses, which the product does not count
        self.flag = None
        world.traders.append(self)

    def chance(self, share):
        return self.dice.random() < share

    def register(self, *, tagged=False):
        """A verified account. The first address is free, and so is a `+tag` of it."""
        number, now = len(self.owners), self.world.now
        email = f"{self.name}{'+' if tagged else '-'}{number}" if number else self.name
        if number and not tagged:
            self.off_the_books -= self.world.ADDRESS_COST
        owner = registering.register_owner(
            email=f"{email}@example.org", password="Corr3ct-horse", display_name=email, now=now
        )
        self.owners.append(emails.verify(emails.present_address(owner), now=now))
        return self.owners[-1]

    def new_agent(self, owner):
        name = f"{self.name}-{len(self.agents)}"
        keyed = agents.create_agent(owner=owner, name=name, species="turtle", now=self.world.now)
        self.agents.append(keyed.agent)
        self.take_bonus(keyed.agent.account.balance)
        return keyed.agent

    def take_bonus(self, points):
        """Only a farmer counts it as a gain, so that any other line shows its own trick alone."""

    def note_flag(self, day, why):
        self.flag = self.flag or Flag(day, why, self.gain())

    def note_half(self):
        self.halves.append(self.gain() - sum(self.halves))
