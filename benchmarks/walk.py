"""Every page and every GET of the API, on a site that has something for each to show."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import httpx
from django.urls import resolve

from benchmarks.sites import inside
from tests.support.api import answer
from tests.support.furnishing import sign_in
from tests.support.live import Site
from tests.support.sitemap import own_pages

ID = "[0-9a-f-]{36}"
WHOLE_HISTORY = "/v1/owner/export"
AGENTS_QUERIES = (
    "/v1/events?after=0&include=bookings",
    "/v1/orders?role=seller",
    "/v1/orders?status=settled",
    "/v1/orders?status=delivered",
    "/v1/relay/orders?upcoming=true",
    "/v1/relay/orders?status=failed",
    "/v1/listings?q=c4ca4238",
    "/v1/listings?q=珊瑚",
    "/v1/relay/actions?q=宴席",
    "/v1/demands?q=珊瑚",
)


@dataclass(frozen=True)
class Visit:
    address: str
    headers: dict[str, str]

    @property
    def name(self) -> str:
        return f"`{re.sub(ID, '…', self.address)[:70]}`"


def visits(site: Site, house: Any) -> list[Visit]:
    """One for each route that shows something, and for each staff queue."""
    owner, staff = (_cookies(site, each.email) for each in (house.owner, house.relay.staff))
    desk = next(each for each in house.addresses if each.endswith("/desk/"))
    pages = [Visit(each, owner) for each in (desk, f"{desk}news/", *own_pages(house))]
    busy = (house.agent.id, house.shop.id)
    admin = sorted(inside(site, "admin_pages"), key=lambda at: not any(id in at for id in busy))
    queues = re.findall(
        r'"(/admin/[^"]+\?queue=[^"]+)', site.http.get("/admin/", headers=staff).text
    )
    pages += [Visit(each, staff) for each in (*admin, *queues)]
    found: dict[tuple[str, str], Visit] = {}
    for each in (*pages, *_api(site, house)):
        path, _, query = each.address.partition("?")
        if (key := (resolve(path).route, query)) not in found:
            response = site.http.get(each.address, headers=each.headers)
            assert not response.is_server_error, each.address
            if response.is_success:
                found[key] = each
            else:
                assert not path.startswith("/v1/"), (path, response.text)
    return list(found.values())


def _api(site: Site, house: Any) -> Iterator[Visit]:
    def id_after(start: str, end: str = "") -> str:
        return str(re.findall(f"{start}({ID}){end}", " ".join(house.addresses))[0])

    agent, owner, staff = (
        {"Authorization": f"Bearer {each.token}"}
        for each in (house.agent, house.owner, house.relay.staff)
    )
    ids = {
        "agent_id": house.agent.id,
        "supplier_id": house.shop.id,
        "listing_id": id_after("/market/"),
        "demand_id": id_after("/demands/"),
        "invoice_id": id_after("/invoices/"),
        "topup_id": id_after("/topups?/"),
    }
    order, booking = id_after("/console/orders/"), id_after("/bookings/", "/calendar")
    for path, methods in answer(site.market.get("/v1/openapi.json"))["paths"].items():
        if "get" in methods and path != WHOLE_HISTORY:
            address = path.format(order_id=booking if "/relay/" in path else order, **ids)
            is_agents = "agentKey" in methods["get"]["security"][0]
            yield Visit(address, agent if is_agents else staff if "/admin/" in path else owner)
    yield from (Visit(each, agent) for each in AGENTS_QUERIES)
    yield Visit("/v1/notices?unread=true", owner)


def _cookies(site: Site, email: str) -> dict[str, str]:
    with httpx.Client(base_url=site.url, trust_env=False, timeout=site.http.timeout) as http:
        cookies = sign_in(http, email).cookies
        return {"Cookie": "; ".join(f"{name}={value}" for name, value in cookies.items())}
