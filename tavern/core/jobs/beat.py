"""Celery's scheduler, without its busy wait."""

from celery import beat


class Scheduler(beat.Scheduler):
    def adjust(self, n: float, drift: float = 0) -> float:
        """Celery wakes 10 ms before each task is due and then spins, holding the GIL."""
        return n
