"""Plays steps in the order of the times that they are given, as if those times were now."""

import heapq
import random
from collections.abc import Callable, Generator, Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from itertools import count

from relay_billing.rules.calendar import day_of

DAYS = 30

# A story yields how long to wait, and is sent the time that it then is.
Story = Generator[timedelta, datetime, None]


class Timeline:
    def __init__(self, end: datetime) -> None:
        self.start, self.end = end - timedelta(days=DAYS), end
        self.dice = random.Random(7)
        self._tickets = count()
        self._waiting: list[tuple[datetime, int, Story]] = []

    def begin(self, at: datetime, story: Story) -> None:
        """Start a story. Its first `yield` is the wait after `at`."""
        self._wait(at + next(story), story)

    def play(self) -> None:
        """A story that the end cuts off is left as it stands, for the live site to go on with."""
        while self._waiting and self._waiting[0][0] < self.end:
            now, _, story = heapq.heappop(self._waiting)
            with suppress(StopIteration):
                self._wait(now + story.send(now), story)

    def every(self, pause: timedelta, act: Callable[[datetime], object]) -> None:
        def repeat() -> Story:
            while True:
                act((yield pause))

        self.begin(self.start, repeat())

    def busy_times(self, most_a_day: int) -> Iterator[datetime]:
        """Times by day, growing more frequent over the month."""
        for day in range(1, DAYS + 1):
            midnight = day_of(self.start + timedelta(days=day))[0]
            for _ in range(self.dice.randint(1, most_a_day) * (DAYS + day) // (2 * DAYS) + 1):
                yield max(midnight + self.minutes(9 * 60, 21 * 60), self.start + timedelta(hours=3))

    def minutes(self, least: float, most: float) -> timedelta:
        return timedelta(minutes=self.dice.uniform(least, most))

    def _wait(self, until: datetime, story: Story) -> None:
        heapq.heappush(self._waiting, (until, next(self._tickets), story))
