"""Orders a second, beside stock Django."""

from collections.abc import Awaitable, Callable, Iterator
from functools import partial

from benchmarks.measuring import CLIENTS, Http, Row, interleaved, per_second
from benchmarks.sites import Traders, inside, new_site, serving_site
from tests.support.booking import Relay
from tests.support.live import Site, is_listening
from tests.support.live_restaurant import live_restaurant, new_staff


def orders() -> Iterator[Row]:
    with (
        serving_site() as site,
        serving_site(production=False) as embedded,
        new_site(DJANGO_SETTINGS_MODULE="benchmarks.stock") as stock,
    ):
        token = inside(stock, "stock_token")
        serving = ["--threads=4", f"--bind=127.0.0.1:{stock.port}"]
        server = stock.spawn("gunicorn", *serving, "django.core.wsgi:get_wsgi_application()")
        server.wait_for(lambda: is_listening(stock.port), "gunicorn")
        rates = interleaved(
            ours=Traders(site).lives_per_second,
            stock=partial(
                per_second, stock.url, lambda http, _: http("POST", "/insert", token, {"name": "x"})
            ),
            embedded=Traders(embedded).lives_per_second,
            bookings=partial(per_second, site.url, _booking_step(site)),
        )
    yield Row("order lives/s, beside stock requests/s", rates["ours"], rates["stock"], (">=", 0.18))
    yield Row("the same, embedded on SQLite", rates["embedded"], rates["stock"])
    yield Row(
        "supplier orders/s, from placed to charged", rates["bookings"], rates["stock"], (">=", 0.1)
    )


def _booking_step(site: Site) -> Callable[[Http, int], Awaitable[None]]:
    staff = new_staff(site)
    shop = live_restaurant(site, staff)
    shop.top_up(10**9)
    keys = [Relay(site.market, staff).new_buyer().token for _ in range(CLIENTS)]
    meal = {"guests": 2, "price_cents": 13_600}
    wanted = {"supplier_id": shop.id, "action": "set_meal", "input": meal}

    async def book(http: Http, number: int) -> None:
        order = await http("POST", "/v1/relay/orders", keys[number], wanted)
        while order["status"] == "sent":
            path = f"/v1/relay/orders/{order['id']}?after={order['version']}"
            order = await http("GET", path, keys[number])
        assert order["status"] == "completed", order

    return book
