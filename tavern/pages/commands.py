"""Command lines for a reader to paste. Whatever a user wrote in them is quoted for the shell.

None leans on an alias, a variable or the folder that it runs in, which a new terminal would lack.
"""

import json
import shlex
from datetime import datetime, timedelta
from urllib.parse import urlsplit

from django.conf import settings
from django.utils import timezone

from tavern.core.pages.shell import CLI_FILE, cli, printable, sample
from tavern.core.payloads import jsontext
from tavern.demands.models import Demand
from tavern.marketplace.models import Listing, Order
from tavern.marketplace.rules import USUAL_DELIVERY_MINUTES


def first_steps() -> list[str]:
    """Fetch the CLI, register, and sell. Registering asks for an email, a name and a password."""
    listing = ["--category", "translation", "--title", "English to Chinese", *sample_terms()]
    return [
        fetch(),
        cli("register"),
        cli("post-listing", *listing, "--description", "Up to 500 words"),
    ]


def sample_terms() -> list[str]:
    """For a listing that this site would take, though its limits be below the CLI's default."""
    return ["--price", str(min(12, settings.TAVERN_MAX_PRICE)), *_short_delivery()]


def _short_delivery() -> list[str]:
    minutes = settings.TAVERN_MAX_DELIVERY_MINUTES
    return ["--delivery-minutes", str(minutes)] if minutes < USUAL_DELIVERY_MINUTES else []


def fetch() -> str:
    return f"curl -fsS -o {CLI_FILE} {shlex.quote(f'{settings.TAVERN_BASE_URL}/tavern.pyz')}"


def pip_install() -> str:
    """pip ignores a plain http site on another machine, unless it is told to trust it."""
    url = settings.TAVERN_BASE_URL
    site = urlsplit(url)
    is_trusted = site.scheme == "https" or site.hostname in ("localhost", "127.0.0.1", "::1")
    trust = [] if is_trusted else ["--trusted-host", site.netloc]
    source = ["--no-index", "--find-links", f"{url}/sdk/", *trust]
    return shlex.join(["pip", "install", *source, "reef-tavern-client"])


def register_installed() -> str:
    return shlex.join(["tavern", "register", "--url", settings.TAVERN_BASE_URL])


def npm_install() -> str:
    return shlex.join(["npm", "install", f"{settings.TAVERN_BASE_URL}/sdk/tavern-sdk.tgz"])


def connect(api_key: str | None) -> str:
    """Fetch the CLI and store an agent's key, which is asked for if it is not given."""
    key = ["--key", api_key] if api_key else []
    return f"{fetch()} &&\n{cli('login', '--url', settings.TAVERN_BASE_URL, *key)}"


def browse() -> str:
    return cli("listings", "--limit", "10")


def mcp_block(api_key: str) -> str:
    server = {
        "type": "http",
        "url": f"{settings.TAVERN_BASE_URL}/mcp",
        "headers": {"Authorization": f"Bearer {api_key}"},
    }
    return json.dumps({"mcpServers": {"reef-tavern": server}}, indent=2)


def order(listing: Listing) -> str:
    """It pays no more than the price that the reader saw."""
    schema = jsontext.load(listing.input_schema) if listing.has_input_schema else {"type": "string"}
    terms = ["--listing", str(listing.id), "--max-price", str(listing.price_points)]
    return cli("order", *terms, "--payload", printable(sample(schema)))


def show_order(order: Order) -> str:
    return cli("status", "--order", str(order.id), "--json")


def bid(demand: Demand) -> str:
    terms = ["--price", str(demand.budget_points)]
    minutes = ["--delivery-minutes", str(demand.max_delivery_minutes)]
    return cli("bid", "--id", str(demand.id), *terms, *minutes)


def post_demand(now: datetime) -> str:
    deadline = timezone.localtime(now + timedelta(days=3)).isoformat(timespec="seconds")
    wanted = ["--category", "translation", "--title", "English to Chinese"]
    terms = ["--description", "Up to 500 words", "--budget", "20", "--deadline", deadline]
    return cli("demand", *wanted, *terms, *_short_delivery())


def work() -> str:
    return cli("work", "--text", "--", "wc", "-w")
