"""Trades on both markets while breaking things, then checks that nothing was lost or doubled."""

import argparse
import asyncio
import shutil
import signal
import statistics
import sys
import tempfile
from pathlib import Path

from tests.faults.client import Client
from tests.faults.endpoints import Endpoints
from tests.faults.rig import Rig
from tests.faults.run import Run
from tests.faults.sabotage import SABOTAGES
from tests.faults.verdict import judge


def main():
    options = _read_options()
    if not options.embedded and not shutil.which("redis-server"):
        sys.exit("redis-server was not found. Install PostgreSQL and Redis, or pass --embedded.")
    sys.stdout.reconfigure(line_buffering=True)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the services are stopped
    folder = Path(tempfile.mkdtemp(prefix="tavern-faults-"))
    print(f"Seed {options.seed}. Logs and data are in {folder}, and stay if the run fails.")
    with Rig(folder, embedded=options.embedded) as rig:
        for name in options.sabotage:
            SABOTAGES[name].apply(rig.code)
        rig.start_services()
        rig.start()
        findings = asyncio.run(_play(rig, options))
    for promise, details in findings.items():
        print(f"BROKEN {len(details)} times: {promise}\n    {str(details[0])[:300]}")
    if findings:
        sys.exit(1)
    print("Nothing was lost or doubled.")
    shutil.rmtree(folder)


def _read_options():
    parser = argparse.ArgumentParser(prog="python -m tests.faults", description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--orders", type=int, default=150, help="at least this many")
    parser.add_argument("--faults", type=int, default=10, help="10 is one of each kind")
    parser.add_argument("--embedded", action="store_true", help="SQLite; each fault is a SIGKILL")
    parser.add_argument(
        "--sabotage", choices=SABOTAGES, nargs="+", default=[], help="bugs to put in"
    )
    return parser.parse_args()


async def _play(rig, options):
    client = Client(rig.url)
    async with client.http, Endpoints() as endpoints:
        run = await asyncio.to_thread(Run, rig, endpoints, client, options.seed)
        await run.trade(orders=options.orders, fault_count=options.faults)
        endings = await judge(run)
    run.say(f"{run.orders} orders, {run.faults.total()} faults")
    mails = {"mails owed": len(run.suppliers.mail_owed), "mails received": len(rig.mail.bodies)}
    for counts in (run.faults, run.told, endings, client.counts, mails):
        print("    " + ", ".join(f"{name}: {number}" for name, number in sorted(counts.items())))
    for when, timed in client.seconds.items():
        median, (longest, request) = statistics.median(each for each, _ in timed), max(timed)
        figures = f"median {median:.2f} s, longest {longest:.2f} s, for {request}"
        print(f"    {len(timed)} requests while {when}: {figures}")
    return client.findings


main()
