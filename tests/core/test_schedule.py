import threading
from datetime import timedelta

from tavern.celery import app
from tavern.core.jobs import schedule as jobs
from tavern.core.jobs.schedule import ROUND


def test_every_task_that_takes_no_argument_is_in_beats_schedule(settings):
    app.loader.import_default_modules()
    ours = {name for name in app.tasks if not name.startswith("celery.")}
    schedule = app.conf.beat_schedule

    assert ours - schedule.keys() - ROUND.keys() == {
        "relay_billing.tasks.call_bot",
        "relay_billing.tasks.call_supplier",
        "tavern.marketplace.tasks.call_seller",
    }
    assert schedule.keys() <= ours
    assert schedule["tavern.core.tasks.prune"]["schedule"] == timedelta(hours=1)
    assert schedule["tavern.core.tasks.send_mail"]["schedule"] == settings.TAVERN_SWEEP_INTERVAL
    assert schedule["tavern.core.jobs.schedule.run_round"]["schedule"].total_seconds() == 5


def test_a_sweep_that_fails_or_hangs_holds_up_no_other(monkeypatch, caplog):
    began, may_end, ran = threading.Event(), threading.Event(), []

    def hangs():
        began.set()
        may_end.wait()

    sweeps = {"hangs": hangs, "fails": lambda: 1 / 0, "last": lambda: ran.append(True)}
    monkeypatch.setattr(jobs, "ROUND", {name: jobs._alone(each) for name, each in sweeps.items()})
    first = threading.Thread(target=jobs.run_round, daemon=True)
    first.start()
    began.wait()

    jobs.run_round()

    assert (ran, caplog.messages) == ([True], ["The sweep fails failed."])
    may_end.set()
    first.join()
