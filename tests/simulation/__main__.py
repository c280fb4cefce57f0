"""Plays honest traders against cheats on the real actions, and prints what each has gained."""

import argparse
import os
import sys
from contextlib import ExitStack

import django


def main():
    _start_in_a_scratch_folder()
    from tests.simulation.run import CHEATS, FULL, SHORT, run
    from tests.simulation.switches import SWITCHES

    parser = argparse.ArgumentParser(prog="python -m tests.simulation", description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--short", action="store_true", help="fewer traders, days and strategies")
    parser.add_argument("--only", nargs="+", choices=CHEATS, metavar="STRATEGY")
    parser.add_argument("--without", nargs="+", choices=SWITCHES, default=[], help="these rules")
    options = parser.parse_args()

    print(f"Seed {options.seed}.\n", flush=True)
    with ExitStack() as switched_off:
        for rule in options.without:
            switched_off.enter_context(SWITCHES[rule])
        size = SHORT if options.short else FULL
        faults = run(seed=options.seed, size=size, strategies=options.only or size.strategies)
    for fault in faults:
        print(f"BROKEN: {fault}")
    sys.exit(bool(faults))


def _start_in_a_scratch_folder():
    os.environ.pop("TEST_DATABASE_URL", None)
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()


main()
