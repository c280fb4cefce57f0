"""The faults. Each breaks something that the rig started, and ends when that is back."""

import asyncio
import signal
import time
from asyncio import to_thread
from contextlib import asynccontextmanager, suppress

import psutil
from redis import Redis

BURST = 50
REFUSED_WITHIN_SECONDS = 30  # three times what is promised, for a busy machine


async def kill_one_web_process(run, dice):
    """Its supervisor starts another."""
    if serving := list(filter(_is_serving, run.rig.web.family[1:])):
        dice.choice(serving).kill()
    await asyncio.sleep(2)


def _is_serving(child):
    try:
        return "--multiprocessing-fork" in child.cmdline()
    except psutil.NoSuchProcess:  # or a zombie, left by the last fault
        return False


async def kill_the_web_server(run, _dice):
    await to_thread(run.rig.web.crash)
    await to_thread(run.rig.start_web, workers=2)


async def kill_one_worker(run, dice):
    await _leave_a_call_hanging(run, dice)
    await to_thread(run.rig.restart_worker, dice.randrange(len(run.rig.workers)))


async def kill_every_process(run, dice):
    await _leave_a_call_hanging(run, dice)
    await to_thread(run.rig.crash)
    await to_thread(run.rig.start)


async def kill_redis(run, dice):
    async with _redis_away(run):
        await to_thread(run.rig.redis.crash)
        await _keep_ordering(run, dice, seconds=dice.uniform(2, 5))
        await to_thread(run.rig.start_redis)


async def freeze_redis(run, dice):
    async with _redis_away(run):
        run.rig.redis.send_signal(signal.SIGSTOP)
        await _keep_ordering(run, dice, seconds=dice.uniform(4, 7))
        run.rig.redis.send_signal(signal.SIGCONT)


async def flush_redis(run, _dice):
    with Redis.from_url(run.rig.env["REDIS_URL"]) as redis:
        for _ in range(10):
            await to_thread(redis.flushall)
            await asyncio.sleep(0.1)


async def crash_postgres(run, dice):
    await to_thread(run.rig.postgres.crash)
    await _expect_refusals(run, "the database was down")
    await asyncio.sleep(dice.uniform(0.5, 3))
    await to_thread(run.rig.postgres.start)
    await asyncio.sleep(0.5)  # for attempts to connect that began before it was ready
    for reply, _ in await _burst(run):
        run.client.expect(reply.ok, "requests succeed once the database is back", reply)


async def freeze_postgres(run, _dice):
    """It stays frozen until every request has its answer."""
    with run.rig.postgres.frozen():
        await _expect_refusals(run, "the database was frozen")
    for _ in range(REFUSED_WITHIN_SECONDS):
        await asyncio.sleep(1)
        if all(reply.ok for reply, _ in await _burst(run)):
            return
    run.client.expect(False, "requests succeed once the database is back", "after a freeze")


async def stop_the_mail_server(run, dice):
    await to_thread(run.rig.mail.stop)
    await asyncio.sleep(dice.uniform(2, 4))
    await to_thread(run.rig.mail.start)


# How many of each in twenty. Those that stop all trade for seconds are the rarest.
IN_PRODUCTION = {
    kill_every_process: 1,
    crash_postgres: 2,
    freeze_postgres: 1,
    freeze_redis: 1,
    kill_one_worker: 2,
    kill_redis: 2,
    kill_one_web_process: 3,
    stop_the_mail_server: 3,
    flush_redis: 4,
    kill_the_web_server: 1,
}


def schedule(count, dice, *, embedded):
    """Every kind comes once before any comes again."""
    shares = {kill_every_process: 1} if embedded else IN_PRODUCTION
    kinds = [*shares, *(kind for kind, share in shares.items() for _ in range(share - 1))]
    faults = [kinds[number % len(kinds)] for number in range(count)]
    dice.shuffle(faults)
    return faults


async def _leave_a_call_hanging(run, dice):
    """So that a kill finds an action.invoke sent and not yet answered."""

    def book(dice):
        return run.suppliers.book(dice, "hang")

    run.endpoints.stalling.clear()
    run.begin(book, dice.random())
    with suppress(TimeoutError):
        await asyncio.wait_for(run.endpoints.stalling.wait(), 10)


@asynccontextmanager
async def _redis_away(run):
    """It ends with the requests that began in it, or the next fault could be what fails them."""
    run.client.redis_is_away = True
    yield
    run.client.redis_is_away = False
    while run.client.open_without_redis:
        await asyncio.sleep(0.1)


async def _keep_ordering(run, dice, *, seconds):
    """The regular traders soon all wait for calls, which wait for Redis."""
    for _ in range(round(seconds * 4)):
        run.begin(run.points.buy, dice.random())
        await asyncio.sleep(0.25)


async def _expect_refusals(run, when):
    for reply, seconds in await _burst(run):
        run.client.seconds[when].append((seconds, "GET /v1/me"))
        is_503 = (reply.status, reply.body.get("error")) == (503, "UNAVAILABLE")
        is_refused = is_503 and seconds < REFUSED_WITHIN_SECONDS
        detail = f"{when}: {reply} after {seconds:.0f} s"
        run.client.expect(is_refused, "without a database the answer is 503, and soon", detail)


async def _burst(run):
    async def timed(agent):
        started = time.monotonic()
        return await run.client.once(agent, "GET", "/v1/me"), time.monotonic() - started

    agents = run.points.agents
    return await asyncio.gather(*(timed(agents[number % len(agents)]) for number in range(BURST)))
