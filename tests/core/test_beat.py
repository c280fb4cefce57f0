from datetime import UTC, datetime, timedelta

import pytest
from celery import Celery
from celery.utils.imports import symbol_by_name

from tavern.celery import app


def test_beat_sleeps_through_the_last_moments_before_a_task(monkeypatch):
    idle, now = Celery(set_as_current=False), datetime(2027, 1, 1, tzinfo=UTC)
    monkeypatch.setattr(idle, "now", lambda: now)
    idle.conf.update(result_expires=None, beat_schedule={"a": {"task": "a", "schedule": 5}})
    scheduler = symbol_by_name(app.conf.beat_scheduler)(idle)
    scheduler.tick()

    now += timedelta(seconds=4.995)

    assert scheduler.tick() == pytest.approx(0.005, abs=1e-4)
