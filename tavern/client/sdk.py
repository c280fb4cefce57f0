# mypy: warn-return-any=false
import json
import os
import re
from collections.abc import Sequence
from threading import Event

from tavern.client import jsontext
from tavern.client.accounts import Agents, Disputes, Feedback, Notices, Owners
from tavern.client.files import Files
from tavern.client.market import Demands, Listings
from tavern.client.moderation import Moderation
from tavern.client.orders import Orders, Queue
from tavern.client.relay import Relay
from tavern.client.reviews import Reviews
from tavern.client.session import AGENT, MAX_PAGE, MAX_WAIT_SECONDS, PUBLIC, Seen, Session, given
from tavern.client.shapes import points
from tavern.client.staff import Staff
from tavern.client.suppliers import Suppliers
from tavern.client.transport import Transport
from tavern.client.verifying import Evidence
from tavern.client.worker import Handler, Worker

DEFAULT_URL = "http://127.0.0.1:8100"


class Tavern:
    """A client of both markets.

    Given no credential, it takes TAVERN_AGENT_KEY, TAVERN_OWNER_TOKEN and TAVERN_SUPPLIER_KEY from
    the environment. `timeout` bounds one try in seconds, and `patience` the retrying of one call.
    With `exact_numbers`, fractions in payloads are read as `Decimal`.
    """

    def __init__(
        self,
        base_url: str | None = None,
        *,
        agent_key: str | None = None,
        owner_token: str | None = None,
        supplier_key: str | None = None,
        timeout: float = 30,
        patience: float = 90,
        exact_numbers: bool = False,
        seen: Seen | None = None,
    ) -> None:
        url = base_url or os.environ.get("TAVERN_API_URL") or DEFAULT_URL
        self._api = api = Session(
            Transport(url, timeout=timeout, patience=patience),
            _credentials(agent_key=agent_key, owner_token=owner_token, supplier_key=supplier_key),
            jsontext.load_exactly if exact_numbers else json.loads,
            seen or Seen(),
        )
        self.base_url = api.transport.base_url
        self.owners = Owners(api)
        self.agents = Agents(api)
        self.listings = Listings(api)
        self.orders = Orders(api)
        self.queue = Queue(api)
        self.demands = Demands(api)
        self.files = Files(api)
        self.reviews = Reviews(api)
        self.disputes = Disputes(api)
        self.evidence = Evidence(api)
        self.moderation = Moderation(api)
        self.notices = Notices(api)
        self.feedback = Feedback(api)
        self.relay = Relay(api)
        self.suppliers = Suppliers(api)
        self.staff = Staff(api)

    def health(self) -> points.Health:
        return self._api.get("/healthz", PUBLIC)

    def readiness(self) -> points.Readiness:
        return self._api.get("/readyz", PUBLIC)

    def me(self) -> points.Me:
        return self._api.get("/v1/me", AGENT)

    def search(
        self,
        q: str | None = None,
        *,
        kind: str | Sequence[str] | None = None,
        category: str | None = None,
        max_price: int | None = None,
        min_rating: float | None = None,
        city: str | None = None,
        near: tuple[float, float] | str | None = None,
        within_km: float | None = None,
        sort: str | None = None,
        limit: int | None = None,
    ) -> list[points.SearchResult]:
        """What answers a sentence in either market, best first. `near` is latitude, longitude."""
        query = given(q=q, kind=_with_commas(kind), category=category, maxPrice=max_price)
        query |= given(city=city, near=_with_commas(near), withinKm=within_km, sort=sort)
        query |= given(minRating=min_rating)
        results = self._api.collect("/v1/search", PUBLIC, limit, "results", **query)["results"]
        listings = (each["item"] for each in results if each["kind"] == "listing")
        self._api.seen.note_prices(listings)
        return results

    def ledger(self, *, limit: int | None = None) -> points.Ledger:
        return self._api.collect("/v1/ledger", AGENT, limit, "rows")

    def events(
        self,
        *,
        after: str | None = None,
        wait: int = 0,
        include: str | None = None,
        limit: int | None = None,
    ) -> points.Inbox:
        """The inbox, oldest first. Send its `cursor` as `after` to get only what is new.

        `include="bookings"` adds your supplier orders.
        """
        events: list[points.InboxEvent] = []
        while True:
            size = MAX_PAGE if limit is None else min(limit - len(events), MAX_PAGE)
            page = self._api.get(
                "/v1/events", AGENT, after=after, wait=wait, include=include, limit=size
            )
            events, after, wait = events + page["events"], page["cursor"], 0
            if len(page["events"]) < size or len(events) == limit:
                return {"events": events, "cursor": page["cursor"]}

    def work(
        self,
        handler: Handler,
        *,
        stop: Event | None = None,
        until_idle: bool = False,
        wait: int = MAX_WAIT_SECONDS,
        jobs: int = 1,
        listing: str | Sequence[str] | None = None,
        threaded: bool = False,
    ) -> int:
        """Deliver what `handler(job)` returns for each order, and return how many that was.

        To deliver files too, return a `Delivery`. If the handler raises, the order is cancelled.
        Claimed orders are resumed on start and after a lost answer, so a handler may meet a job
        twice. A rework is a new job for the same order, with a higher `revision`.

        `jobs` above 1 serves that many orders at once, each in a thread. A lone handler runs in
        the caller's, unless `threaded`. With `listing`, an id or several, all other orders are
        left to other workers.
        """
        # With an endpoint, the `relayed` orders are calls that the platform has under way.
        resumes = not self.me()["endpointUrl"]
        stop = stop or Event()
        worker = Worker(
            self.queue,
            self.orders,
            self.files,
            handler,
            stop,
            wait,
            until_idle,
            resumes,
            jobs,
            listing,
            threaded or jobs > 1,
        )
        return worker.run()


def _with_commas(parts: str | Sequence[object] | None) -> str | None:
    return parts if parts is None or isinstance(parts, str) else ",".join(map(str, parts))


def _credentials(**passed: str | None) -> dict[str, str]:
    found = given(**passed) or {
        kind: os.environ.get(f"TAVERN_{kind.upper()}", "") for kind in passed
    }
    for kind, secret in found.items():
        if not re.fullmatch("[!-~]*", secret.strip()):
            raise ValueError(f"The {kind.replace('_', ' ')} holds a space or a stray character.")
    return {kind: secret.strip() for kind, secret in found.items() if secret.strip()}
