from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError

from tavern.celery import app
from tavern.ops.migrating import migrate
from tavern.ops.workers import start_beat


class Command(BaseCommand):
    help = "Run a Celery worker and beat. Any number may run at once."

    def handle(self, **_options: Any) -> None:
        if not settings.REDIS_URL:
            raise CommandError("REDIS_URL is not set. Without it, `serve` does this work itself.")
        migrate()
        app.loader.import_default_modules()
        start_beat()
        self.stdout.write("The worker is starting.")
        self.stdout.flush()
        app.worker_main(
            ["--quiet", "worker", "--without-gossip", "--without-mingle", "--without-heartbeat"]
        )
