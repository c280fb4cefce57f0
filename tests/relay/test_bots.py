"""Group bots, over real HTTP to fakes of each service."""

from contextlib import ExitStack

import pytest
from django.core.management import call_command
from django.db import transaction
from django.utils import timezone

from relay_billing.actions import bots
from relay_billing.actions.bot_calls import bot_calls
from relay_billing.models import Bot, BotMessage, Call, Supplier
from relay_billing.notices import notify_supplier, supplier_kinds
from relay_billing.wire import bots as wire
from tavern.notices.actions import set_language
from tests.pages.visitor import Visitor
from tests.support.api import answer, refusal
from tests.support.booking import flat_fee
from tests.support.books import race
from tests.support.fake_bots import TOKEN, FakeBot
from tests.support.live_endpoint import held, reply

SECRET = "SEC0a1b2c"


@pytest.fixture
def fake():
    with ExitStack() as stack:
        yield lambda kind="wecom", secret="": stack.enter_context(FakeBot(kind, secret))


@pytest.fixture
def shop(committed_db, relay, clock):
    return relay.new_supplier()


@pytest.fixture
def group(shop, fake):
    return connect(shop, fake())


def connect(shop, group, **changes):
    answer(shop.owner.patch(shop.path, {"bot": group.details | changes}))
    return group


def tell(shop, *quotes, **options):
    supplier = Supplier.objects.get(id=shop.id)
    for quote in quotes:
        with transaction.atomic():
            kind = supplier_kinds.REJECTED
            notify_supplier(supplier, kind, now=timezone.now(), quote=str(quote), **options)


def send(shop):
    while work := bot_calls.lease_next(shop.id, timezone.now()):
        work()


def quotes_in(group):
    return [text.split("\n")[-2] for text in group.texts]


@pytest.mark.runs_once
@pytest.mark.parametrize(
    ("kind", "secret"),
    [("wecom", ""), ("dingtalk", SECRET), ("feishu", SECRET), ("feishu", ""), ("slack", "")],
)
def test_each_service_takes_a_notice(shop, fake, kind, secret):
    group = connect(shop, fake(kind, secret), secret=f" {secret}\u200b")
    tell(shop, "缺少营业执照")
    send(shop)

    [text] = group.texts
    assert text.startswith("【暗礁酒馆】")
    assert text.endswith(f"/supplier/{shop.id}/")
    assert quotes_in(group) == ["缺少营业执照"]
    seen = shop.read()["bot"]
    assert (seen["kind"], seen["signed"], seen["last_fault"]) == (kind, bool(secret), None)
    assert seen["last_sent_at"]
    assert not BotMessage.objects.exists()


def test_a_low_balance_is_told_in_the_owners_language(committed_db, relay, fake):
    group = fake()
    shop = relay.live_supplier(flat_fee(1_000), balance_cents=20_000, bot=group.details)
    set_language(owner=Supplier.objects.get().owner, language="en")
    shop.claw_back(1)
    send(shop)

    assert any("is low" in text and text.endswith("/balance/topup/") for text in group.texts)


def test_a_message_stands_or_falls_with_its_notice(shop, group):
    with transaction.atomic():
        tell(shop, "undone")
        transaction.set_rollback(True)
    tell(shop, "once", "twice", key="same")
    send(shop)

    assert quotes_in(group) == ["once"]


@pytest.mark.runs_once
@pytest.mark.parametrize("kind", ["wecom", "slack"])
def test_peoples_text_mentions_nobody_and_links_nowhere(shop, fake, kind):
    group = connect(shop, fake(kind))
    tell(shop, '<@all> <at user_id="all"> <!here>\n[付款](http://pay.example) &lt; ¥1.50')
    send(shop)

    less = "&amp;lt;" if kind == "slack" else "&lt;"
    assert quotes_in(group) == [
        f'＜＠all＞ ＜at user_id="all"＞ ＜!here＞ [付款]（http：//pay[.]example) {less} ¥1.50'
    ]
    assert kind != "slack" or group.bodies[0]["mrkdwn"] is False


@pytest.mark.runs_once
def test_a_long_message_is_cut_before_its_link(shop, group):
    tell(shop, "🦀" * 500)
    send(shop)

    assert quotes_in(group)[0].endswith("🦀…")
    assert group.texts[0].endswith(f"/supplier/{shop.id}/")


@pytest.mark.parametrize(
    ("kind", "step", "fault", "detail"),
    [
        ("wecom", reply({"errcode": 93000, "errmsg": "invalid"}), "address", "93000 invalid"),
        ("wecom", reply({"errcode": 7, "errmsg": f"no\0key {TOKEN}"}), "refused", "7 no key …"),
        ("wecom", reply(b"<html>Welcome</html>"), "address", "HTTP 200"),
        ("wecom", reply(b"", 302, {"Location": "/elsewhere"}), "address", "HTTP 302"),
        ("dingtalk", reply({"errcode": 410100, "errmsg": "太快"}), "busy", "410100 太快"),
        ("feishu", reply({"code": 19024, "msg": f"at /{TOKEN}"}), "security", "19024 at …"),
        ("feishu", reply([0], 502), "busy", "HTTP 502"),
        ("slack", reply(b"no_service", 404), "address", "no_service"),
        ("slack", held, "unreachable", None),
    ],
)
def test_a_refusal_is_shown_and_tried_again(
    shop, fake, clock, monkeypatch, kind, step, fault, detail
):
    group = connect(shop, fake(kind))
    group.mishaps.append(step)
    tell(shop, 1, 2)
    with monkeypatch.context() as patch:
        patch.setattr(wire, "TIMEOUT_SECONDS", 0.5 if step is held else 10)
        send(shop)

    seen = shop.read()["bot"]
    assert (seen["last_fault"], seen["last_fault_detail"], group.texts) == (fault, detail, [])
    clock.advance(seconds=2)
    send(shop)
    assert quotes_in(group) == ["1", "2"]


def test_a_pause_that_the_service_asks_for_is_kept(shop, fake, clock):
    group = connect(shop, fake("slack"))
    group.mishaps.append(reply(b"rate_limited", 429, {"Retry-After": "30"}))
    tell(shop, 1)
    for seconds, calls in ((0, 1), (29, 1), (1, 2)):
        clock.advance(seconds=seconds)
        send(shop)
        assert len(group.calls) == calls


def test_refused_words_do_not_hold_up_the_next_message(shop, fake):
    group = connect(shop, fake("dingtalk"))
    group.mishaps.append(reply({"errcode": 430102, "errmsg": "含有不合适的文本"}))
    tell(shop, 1, 2)
    send(shop)

    assert quotes_in(group) == ["2"]


def test_a_dead_bot_costs_a_bounded_number_of_tries_and_rows(shop, group, clock, monkeypatch):
    monkeypatch.setattr(bots, "MAX_WAITING", 3)
    group.mishaps += [reply(b"", 500)] * 20
    tell(shop, 1, 2, 3, 4)
    for _ in range(11):
        send(shop)
        clock.advance(hours=1)
    assert (len(group.calls), BotMessage.objects.count(), Call.objects.count()) == (11, 3, 0)
    send(shop)
    assert BotMessage.objects.count() == 2

    clock.advance(days=1)
    send(shop)
    assert (len(group.calls), BotMessage.objects.count()) == (13, 0)


def test_a_crash_loses_no_message(shop, group, clock):
    tell(shop, 1, 2)
    assert bot_calls.lease_next(shop.id, timezone.now())
    send(shop)
    assert group.calls == []

    clock.advance(seconds=15)
    send(shop)
    assert quotes_in(group) == ["1", "2"]


def test_workers_and_suppliers_share_one_bots_rate_limit(shop, group, relay, clock):
    other = relay.new_supplier(bot=group.details)
    tell(shop, *range(12))
    tell(other, *range(100, 112))

    def send_all():
        race(*(lambda each=each: send(each) for each in (shop, other, shop, other)))
        return len(group.texts)

    assert send_all() == 20
    clock.advance(seconds=58)
    assert send_all() == 20
    clock.advance(seconds=3)
    assert send_all() == 24
    assert [int(each) for each in quotes_in(group) if int(each) < 100] == list(range(12))


def test_slack_gets_one_message_a_second(shop, fake):
    group = connect(shop, fake("slack"))
    tell(shop, 1, 2, 3)
    send(shop)

    first, second = Bot.objects.get().recent_tries
    assert (second - first, len(group.calls)) == (pytest.approx(1), 2)


def test_what_waited_goes_to_a_mended_bot_and_not_to_a_removed_one(shop, fake, clock):
    group = connect(shop, fake("dingtalk", SECRET), secret="SECwrong")
    tell(shop, 1)
    send(shop)
    assert shop.read()["bot"]["last_fault"] == "security"

    connect(shop, group)
    send(shop)
    tell(shop, 2, 3)
    assert answer(shop.owner.patch(shop.path, {"name": "新名字"}))["bot"]["last_fault"] is None
    assert answer(shop.owner.patch(shop.path, {"bot": None}))["bot"] is None
    send(shop)

    assert (quotes_in(group), BotMessage.objects.count()) == (["1"], 0)
    assert refusal(shop.post("bot/test")) == (409, "BOT_NOT_SET")


def test_a_private_address_is_neither_saved_nor_called(shop, group, settings):
    settings.TAVERN_ALLOW_PRIVATE_ENDPOINTS = False
    assert refusal(shop.owner.patch(shop.path, {"bot": group.details})) == (400, "INVALID_BODY")
    tell(shop, 1)
    send(shop)

    assert (group.calls, shop.read()["bot"]["last_fault"]) == ([], "unreachable")


def test_tests_are_the_owners_and_are_limited(shop, group, market, settings):
    settings.TAVERN_RATE_LIMITS = True
    path = f"{shop.path}/bot/test"
    assert refusal(market.new_owner().post(path)) == (404, "SUPPLIER_NOT_FOUND")
    assert [shop.owner.post(path).status_code for _ in range(6)] == [202] * 5 + [429]
    send(shop)

    [text] = group.texts
    assert "这是一条测试消息" in text


def test_the_url_and_secret_are_shown_nowhere_and_go_with_the_supplier(shop, fake, staff, caplog):
    group = connect(shop, fake("dingtalk", SECRET))
    group.mishaps.append(reply({"errcode": 1, "errmsg": f"{group.url} {SECRET} {TOKEN}"}))
    tell(shop, 1)
    send(shop)

    shown = [
        shop.owner.get("/v1/relay/suppliers").text,
        Visitor(shop.owner).open(f"/supplier/{shop.id}/settings/").html,
        Visitor(staff).open(f"/admin/relay_billing/supplier/{shop.id}/change/").html,
        str(list(Bot.objects.values())),
        caplog.text,
    ]
    assert not [text for text in shown if TOKEN in text or SECRET in text]
    assert answer(shop.post("close"))["bot"] is None


def test_reseal_moves_a_bot_to_a_new_key_and_drops_an_unreadable_one(shop, group, settings):
    settings.SECRET_KEY, settings.SECRET_KEY_FALLBACKS = "new" * 20, [settings.SECRET_KEY]
    call_command("reseal")
    settings.SECRET_KEY_FALLBACKS = []
    tell(shop, 1)
    send(shop)
    assert quotes_in(group) == ["1"]

    settings.SECRET_KEY = "newer" * 20
    call_command("reseal", replace_unreadable=True)
    assert not Bot.objects.exists()


def test_the_settings_page_sets_up_tests_and_removes_a_bot(shop, fake):
    group = fake("dingtalk", SECRET)
    page = Visitor(shop.owner).open(f"/supplier/{shop.id}/settings/")
    page = page.press("Save the bot", kind="dingtalk", url=f" {group.url}\u200b")
    assert "Your DingTalk bot is saved" in page.text
    assert "Sending to your DingTalk group" in page.press("Send a test message").text
    send(shop)
    page = page.visitor.open(page.path)
    assert "security settings: keyword" in page.text
    assert "310000 sign not match" in page.text

    page.press("Save the bot", url=group.url, secret=SECRET)
    send(shop)
    page = page.visitor.open(page.path)
    assert "The last message reached your DingTalk group" in page.text
    assert "Notices no longer go" in page.press("Remove the bot").text


@pytest.mark.runs_once
@pytest.mark.parametrize(
    ("kind", "url", "secret", "field", "words"),
    [
        ("wecom", "https://oapi.dingtalk.com/robot/send", "", "url", "belongs to DingTalk"),
        ("slack", "http://hooks.slack.com/services/x", "", "url", "starts with https://"),
        ("wecom", "https://chat.example/hook", SECRET, "secret", "no signing secret"),
    ],
)
def test_a_mix_up_is_named_beside_its_field(relay, kind, url, secret, field, words):
    shop = relay.new_supplier()
    page = Visitor(shop.owner).open(f"/supplier/{shop.id}/settings/")

    assert words in page.press("Save the bot", kind=kind, url=url, secret=secret).fault(field)
    assert shop.read()["bot"] is None
