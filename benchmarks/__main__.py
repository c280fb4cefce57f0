import argparse
import os
from importlib import import_module
from pathlib import Path

import django
import psycopg

PARTS = {
    "orders": "throughput",
    "order_overheads": "overheads",
    "mcp_tokens": "tokens",
    "postings": "postings",
    "capacity": "capacity",
    "polls": "waiting",
    "desks": "desks",
    "wake_ups": "waiting",
    "hanging_calls": "waiting",
    "jobs": "jobs",
    "a2a_tasks": "tasks",
    "files": "transfers",
    "size": "size",
    "future_bookings": "size",
    "relevance": "search",
    "search_speed": "search",
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="make bench")
    parser.add_argument("parts", nargs="*", help=f"by default all: {', '.join(PARTS)}")
    parser.add_argument(
        "--test-set",
        action="append",
        type=Path,
        default=[],
        help="for the search parts; repeatable",
    )
    parser.add_argument("--model", default="", help="also measure relevance with this model")
    given = parser.parse_args()
    parts = given.parts or list(PARTS)
    if unknown := set(parts) - set(PARTS):
        parser.error(f"there is no part named {unknown.pop()}")
    with psycopg.connect(os.environ["TEST_DATABASE_URL"], autocommit=True) as postgres:
        if postgres.execute("SHOW fsync").fetchone() != ("on",):
            parser.error("PostgreSQL must run with fsync on, as it would in production")
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"  # the test kit imports models
    django.setup()
    print("| Measure | Ours | Beside | Ratio | Target |\n| --- | ---: | ---: | ---: | --- |")
    for part in parts:
        options = (given.test_set, given.model) if PARTS[part] == "search" else ()
        rows = list(getattr(import_module(f"benchmarks.{PARTS[part]}"), part)(*options))
        print(*rows, sep="\n", flush=True)


main()
