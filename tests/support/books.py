"""The audit and the sweeps, run in-process, and a way past the append-only triggers."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache

from django.apps import apps
from django.conf import settings
from django.db import connection, transaction
from django.db.models.signals import post_migrate

from ledger.triggers import protect_sql, unprotect_sql
from relay_billing.models.erasable import ERASABLE
from tavern.celery import app
from tavern.core.jobs import schedule
from tavern.ops.management.commands.audit import AUDITS

APPEND_ONLY_TABLES = (
    "ledger_entry",
    "marketplace_orderevent",
    "relay_billing_orderevent",
    "relay_billing_staffaction",
)


def audit_breaks():
    return [line for audit in AUDITS for line in audit.find_breaks()]


_import_tasks = cache(app.loader.import_default_modules)  # which runs all of Django's checks


def run_sweeps():
    """Do what beat would have done at the clock's present time."""
    _import_tasks()
    for sweep in schedule.ROUND.values():  # one by one, so that a failure is the test's
        sweep()
    for task, entry in app.conf.beat_schedule.items():
        if entry["schedule"] == settings.TAVERN_SWEEP_INTERVAL and not task.endswith("run_round"):
            app.tasks[task].run()


def empty_the_database():
    """Like `flush`, which spends its time on making the permissions anew."""
    kept = {"auth_permission", "django_content_type"}
    with transaction.atomic(), triggers_off(), connection.cursor() as cursor:
        for table in set(connection.introspection.django_table_names()) - kept:
            cursor.execute(f"DELETE FROM {connection.ops.quote_name(table)}")
    for each in map(apps.get_app_config, ["ledger", "dashboard"]):  # for their accounts and groups
        post_migrate.send(each, app_config=each, using=connection.alias, apps=apps, verbosity=0)


@contextmanager
def triggers_off():
    _for_each_table(unprotect_sql)
    try:
        yield
    finally:
        _for_each_table(protect_sql)
        with connection.cursor() as cursor:
            for erasable in ERASABLE:
                for statement in erasable.statements(connection):
                    cursor.execute(statement)


def _for_each_table(statements_for):
    connection.check_constraints()  # PostgreSQL alters no table with checks still deferred
    with connection.cursor() as cursor:
        for table in APPEND_ONLY_TABLES:
            for statement in statements_for(table, connection.vendor):
                cursor.execute(statement)
        if connection.vendor == "postgresql":
            cursor.execute("SET CONSTRAINTS ALL DEFERRED")


def race(*steps):
    """Start the steps together, each on a thread and a connection of its own."""
    start = threading.Barrier(len(steps))

    def run(step):
        start.wait()
        try:
            return step()
        finally:
            connection.close()

    with ThreadPoolExecutor(len(steps)) as threads:
        return list(threads.map(run, steps))
