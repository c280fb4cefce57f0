"""Shares a worker's threads among the parties that it calls."""

import threading
from collections import Counter
from collections.abc import Hashable, Iterator
from contextlib import contextmanager

WORKER_THREADS = 256
THREADS_KEPT_FOR_SWEEPS = 16


class Slots:
    """A party may fill an eighth of what is free, so slow ones leave room for the next."""

    def __init__(self, size: int) -> None:
        self._free = size
        self._held = Counter[Hashable]()
        self._refused = set[Hashable]()
        self._lock = threading.Lock()

    @contextmanager
    def take(self, party: Hashable) -> Iterator[bool]:
        """Yield whether `party` got a slot. It never waits."""
        with self._lock:
            granted = self._free > 0 and self._held[party] <= self._free // 8
            if granted:
                self._free -= 1
                self._held[party] += 1
            else:
                self._refused.add(party)
        try:
            yield granted
        finally:
            if granted:
                with self._lock:
                    self._free += 1
                    self._held -= Counter([party])

    def was_refused(self, party: Hashable) -> bool:
        """Whether `take` has refused `party` since this was last asked."""
        with self._lock:
            was_refused = party in self._refused
            self._refused.discard(party)
        return was_refused


call_slots = Slots(WORKER_THREADS - THREADS_KEPT_FOR_SWEEPS)
