from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand, CommandError

from tavern.accounts.actions import two_factor
from tavern.accounts.errors import TwoFactorOff
from tavern.accounts.models import Owner
from tavern.ops.migrating import require_migrated


class Command(BaseCommand):
    help = "Turn off an owner's two-factor sign-in, and end its sessions and tokens."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("email")
        parser.add_argument("--reason", required=True, help="logged, and mailed to the owner")

    def handle(self, *, email: str, reason: str, **_options: Any) -> None:
        require_migrated()
        owner = Owner.objects.with_email(email)
        if owner is None:
            raise CommandError(f"No owner has the address {email}.")
        if not reason.strip():
            raise CommandError("Give a reason.")
        try:
            two_factor.turn_off_for(owner, by=None, reason=reason)
        except TwoFactorOff:
            raise CommandError(f"{owner.email} does not have two-factor sign-in on.") from None
        self.stdout.write(f"{owner.email} now signs in with the password alone.")
