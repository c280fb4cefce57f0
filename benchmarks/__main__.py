import argparse
import os
from importlib import import_module

import django
import psycopg

PARTS = {
    "orders": "throughput",
    "postings": "throughput",
    "polls": "waiting",
    "wake_ups": "waiting",
    "hanging_calls": "waiting",
    "size": "size",
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="make bench")
    parser.add_argument("parts", nargs="*", help=f"by default all: {', '.join(PARTS)}")
    parts = parser.parse_args().parts or list(PARTS)
    if unknown := set(parts) - set(PARTS):
        parser.error(f"there is no part named {unknown.pop()}")
    with psycopg.connect(os.environ["TEST_DATABASE_URL"], autocommit=True) as postgres:
        if postgres.execute("SHOW fsync").fetchone() != ("on",):
            parser.error("PostgreSQL must run with fsync on, as it would in production")
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"  # the test kit imports models
    django.setup()
    print("| Measure | Ours | Beside | Ratio | Target |\n| --- | ---: | ---: | ---: | --- |")
    for part in parts:
        rows = list(getattr(import_module(f"benchmarks.{PARTS[part]}"), part)())
        print(*rows, sep="\n", flush=True)


main()
