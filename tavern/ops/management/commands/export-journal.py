from typing import Any

from django.core.management import BaseCommand

from ledger.journal import journal_lines
from tavern.ops.migrating import require_migrated


class Command(BaseCommand):
    help = "Write the books to standard output as a Beancount journal."

    def handle(self, **_options: Any) -> None:
        require_migrated()
        for line in journal_lines():
            self.stdout.write(f"{line}\n")
