"""Runs schemathesis over the whole OpenAPI document, once for each kind of credential.

The server runs without its lifespan, and so without a worker: whatever endpoint the fuzzer makes
up is never called.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.support.booking import Relay, action
from tests.support.files import upload
from tests.support.haggling import Bounty, haggle
from tests.support.live import Site, is_listening
from tests.support.live_restaurant import new_staff

CHECKS = (
    "not_a_server_error",
    "status_code_conformance",
    "content_type_conformance",
    "response_schema_conformance",
)
SCHEMES = {
    "agent": "agentKey",
    "supplier": "supplierKey",
    "staff": "ownerToken",
    "owner": "ownerToken",
}
REFUSED_EXAMPLES = 2  # the wrong credential is refused before any input is read


def furnish(site):
    """Return a token of each kind, and ids that lead past the 404s."""
    staff = new_staff(site)
    agent, other = site.market.new_agent(), site.market.new_agent()
    shop = Relay(site.market, staff).new_supplier(action(), owner=agent.owner)
    trade, bounty = haggle(other, agent, 10), Bounty(agent)
    ids = {
        "agent_id": agent.id,
        "order_id": trade.id,
        "listing_id": trade.listing_id,
        "demand_id": bounty.id,
        "bid_id": bounty.bid(other, 50),
        "file_id": upload(agent),
        "supplier_id": shop.id,
    }
    clients = {
        "nobody": site.market,
        "agent": agent,
        "supplier": shop.key,
        "staff": staff,
        "owner": agent.owner,
    }
    return {name: client.token for name, client in clients.items()}, ids


def closed_to(caller, document):
    """The ids of the operations that want another kind of credential."""
    return [
        operation["operationId"]
        for operations in document["paths"].values()
        for operation in operations.values()
        if (ways := operation.get("security"))
        and all(way and SCHEMES.get(caller) not in way for way in ways)
    ]


def fuzz(options, site, caller, token, ids):
    closed = closed_to(caller, site.http.get("/v1/openapi.json").json())
    fixed = {f"path.{name}": value for name, value in ids.items()} | {"query.wait": 0}
    lines = [f"{json.dumps(name)} = {json.dumps(value)}" for name, value in fixed.items()]
    lines += [
        "[[operations]]",
        f"include-operation-id = {json.dumps(closed)}",
        f"generation.max-examples = {REFUSED_EXAMPLES}",
    ]
    (site.folder / "schemathesis.toml").write_text("\n".join(["[parameters]", *lines]))
    command = [
        options.schemathesis.resolve(),
        "run",
        f"{site.url}/v1/openapi.json",
        f"--checks={','.join(CHECKS)}",
        f"--seed={options.seed}",
        f"--max-examples={options.examples}",
        "--phases=fuzzing",
        "--mode=all",
        "--generation-database=none",
        "--suppress-health-check=all",
        "--warnings=off",
        *([f"--header=Authorization: Bearer {token}"] if token else []),
    ]
    return subprocess.run(command, cwd=site.folder, check=False).returncode


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("schemathesis", type=Path, help="the program")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--examples", type=int, default=15, help="per operation and credential")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, Site(Path(folder)) as site:
        serving = [
            "tavern.asgi:application",
            "--port",
            site.port,
            "--lifespan",
            "off",
            "--no-access-log",
        ]
        site.spawn("uvicorn", *serving).wait_for(lambda: is_listening(site.port), "the server")
        # The owner comes last, as it rotates the others' keys and closes the supplier.
        tokens, ids = furnish(site)
        failed = [name for name, token in tokens.items() if fuzz(options, site, name, token, ids)]
        site.assert_books_balance()
    if failed:
        sys.exit(f"schemathesis found faults as: {', '.join(failed)}")


main()
