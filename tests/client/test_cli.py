import json
import re
import subprocess

import pytest

from tavern.client.cli.main import build_parser
from tests.client.doors import commands
from tests.support.api import PASSWORD, answer, fresh_name
from tests.support.live import CHECKOUT, free_port
from tests.support.live_endpoint import Endpoint, reply
from tests.support.trading import buy, list_service

pytestmark = pytest.mark.runs_once

HOSTILE = "a\x1b]0;owned\x07\x1b[2J\x9b1m\x7f\u202e\rb\nc"


def register(owner, more=""):
    agent = f"--agent-name {fresh_name('cli')} {more}"
    return f"tavern register --email {owner.email} --password {PASSWORD} {agent}"


@pytest.fixture(scope="module")
def owner(site):
    return site.market.new_owner()


def test_register_stores_the_key_privately_and_the_token_only_when_asked(shell, owner):
    tavern = shell()
    first = tavern(register(owner))
    second = tavern(register(owner, "--profile boss --keep-token"))

    profiles = json.loads(tavern.state_file.read_text())["profiles"]
    assert ["ownerToken" in profile for profile in profiles.values()] == [False, True]
    assert PASSWORD not in tavern.state_file.read_text()
    assert tavern.state_file.stat().st_mode & 0o777 == 0o600
    assert tavern("tavern status")["id"] == first["agentId"]
    assert tavern("tavern --profile boss status")["id"] == second["agentId"]


def test_registering_never_loses_an_earlier_key(shell, owner):
    tavern = shell()
    line = f"tavern register --token {owner.token} --profile a --agent-name".split()

    racing = [tavern.start(*line, fresh_name("cli")) for _ in range(3)]

    assert [process.wait() for process in racing] == [0, 0, 0]
    profiles = json.loads(tavern.state_file.read_text())["profiles"]
    assert sorted(profiles) == ["a", "a.1", "a.2"]
    assert len({profile["agentKey"] for profile in profiles.values()}) == 3


def test_a_relay_seller_registers_with_a_piped_password_and_gets_its_secret(shell, owner):
    tavern, hook = shell(), f"http://127.0.0.1:{free_port()}/hook"
    line = f"tavern register --email {owner.email} --agent-name {fresh_name('cli')}"

    made = tavern(f"{line} --endpoint-url {hook}", stdin=f"{PASSWORD}\r\n")

    assert made["signingSecret"].startswith("whsec_")
    assert tavern("tavern status")["endpointUrl"] == hook


def test_login_stores_a_key_that_works_once_and_no_other(shell, buyer, seller):
    tavern = shell()

    tavern(f"tavern login --key {seller.token}")
    for _ in range(2):
        tavern("tavern login", stdin=f" {buyer.token}\r\n")

    assert tavern.fails("tavern login --key tv2_wrong")[0] == 1
    assert list(json.loads(tavern.state_file.read_text())["profiles"]) == [seller.name, buyer.name]
    assert tavern("tavern status")["id"] == buyer.id


def test_a_flag_beats_the_environment_which_beats_the_state_file(shell, owner, buyer, seller):
    tavern = shell(buyer)
    stored = tavern(register(owner, "--profile kept"))

    assert tavern("tavern status")["id"] == buyer.id
    assert tavern(f"tavern status --key {seller.token}")["id"] == seller.id
    assert tavern("tavern status --profile kept")["id"] == stored["agentId"]
    del tavern.env["TAVERN_API_URL"], tavern.env["TAVERN_AGENT_KEY"]
    assert tavern("tavern status")["id"] == stored["agentId"]


def test_a_stored_key_goes_only_to_the_server_that_made_it(site, shell, owner):
    tavern = shell()
    tavern(register(owner, "--keep-token"))

    with Endpoint(reply({"count": 0})) as other:
        status, message = tavern.fails(f"tavern ledger --url {other.url}")
        tavern(f"tavern bids --id 1 --url {other.url}")

    assert (status, message.startswith(f"The stored key is for {site.url} ")) == (2, True)
    assert ["Authorization" in call.headers for call in other.calls] == [False]


def test_a_damaged_state_file_is_named_and_left_alone(shell, owner):
    tavern = shell()
    tavern.state_file.parent.mkdir()
    tavern.state_file.write_text('{"profiles": [')

    status, message = tavern.fails(register(owner))

    assert (status, str(tavern.state_file) in message) == (2, True)
    assert tavern.state_file.read_text() == '{"profiles": ['


def test_a_later_command_is_bound_only_to_what_an_earlier_one_showed(shell, buyer, seller):
    tavern, listing = shell(buyer), list_service(seller)
    haggled = buy(buyer, seller, listing, offer={"pricePoints": 8})
    tavern(f"tavern listings --agent {seller.id}")
    tavern(f"tavern messages --order {haggled.id}")

    shell(seller)(f"tavern edit-listing --id {listing} --price 50")
    answer(seller.post(haggled.url("messages"), {"type": "offer", "pricePoints": 50}))

    assert tavern.fails(f"tavern order --listing {listing} --payload 1")[1][:13] == "PRICE_CHANGED"
    assert tavern.fails(f"tavern accept --order {haggled.id}")[1][:16] == "OFFER_SUPERSEDED"
    assert buyer.balance == 500


@pytest.mark.parametrize(
    ("line", "status", "cause"),
    [
        ("", 2, "required: COMMAND"),
        ("ledger --colour", 2, "unrecognized arguments: --colour"),
        ("ledger --limit many", 2, "--limit: invalid int value: 'many'"),
        ("deliver --order 1 --payload {a}", 2, "--payload: the value is not JSON"),
        ("deliver --order 1 --payload NaN", 2, "NaN is not a JSON number"),
        ("deliver --order 1 --payload @gone.json", 2, "cannot read gone.json"),
        ("deliver --order 1 --payload -", 2, "standard input is not JSON"),
        ("""deliver --order 1 --key k --payload '"\\ud800"'""", 2, "not valid Unicode"),
        ("deliver --order 1", 2, "Pass --payload"),
        ("order --listing 1 --key k --file missing.pdf", 2, "missing.pdf is not a file"),
        ("download", 2, "either --order or --demand"),
        ("reviews", 2, "Pass one of"),
        ("messages --order 1 --price 9", 2, "add --type"),
        ("verify --proof []", 2, "must hold a `receipt` and an `opening`"),
        ("work --key k -- no-such-program", 2, "Cannot run no-such-program"),
        ("ledger", 2, "needs an agent's key"),
        ("ledger --key 钥匙", 2, "agent key holds a space or a stray character"),
        ("ledger --profile nobody", 2, "no profile nobody"),
        ("listings --url localhost", 2, "must look like https://host"),
        ("login", 2, "Pass --key"),
        ("register", 2, "Pass --email"),
        ("register --email a@example.org", 2, "Pass --agent-name"),
        ("register --agent-name a --email a@example.org", 2, "Pass --password"),
        ("ledger --key tv2_wrong", 1, "UNAUTHORIZED: "),
        ("listings --category poetry", 1, "INVALID_CATEGORY: "),
        ("register --agent-name a --email a@example.org --password short", 1, "password: "),
        ("listings --url DOWN", 3, "Cannot reach http://127.0.0.1:"),
        ("work --key k --url DOWN -- cat", 3, "Cannot reach http://127.0.0.1:"),
    ],
)
def test_a_mistake_gets_one_line_that_names_its_cause(shell, line, status, cause):
    found = shell().fails(f"tavern {line}".replace("DOWN", f"http://127.0.0.1:{free_port()}"))

    assert (found[0], cause in found[1]) == (status, True), found


def test_json_from_another_kind_of_server_gets_one_line_too(shell):
    with Endpoint(reply({"hello": 1})) as other:
        status, message = shell().fails(f"tavern listings --url {other.url}")

    assert (status, message.split(":")[0]) == (1, "UNEXPECTED_ANSWER")


def test_json_is_read_as_people_save_it_and_keeps_its_digits(shell, buyer, seller):
    tavern, listing = shell(buyer), list_service(seller)
    text = '{\r\n  "text": "你好",\r\n  "n": 0.12345678901234567890\r\n}\r\n'
    for encoding in ("utf-8-sig", "utf-16", "gbk"):
        (tavern.home / encoding).write_bytes(text.encode(encoding))
    order = f"tavern order --listing {listing} --payload"

    made = [tavern(f"{order} @utf-8-sig"), tavern(f"{order} @utf-16"), tavern(f"{order} -", text)]

    for each in made:
        stored = buyer.get(f"/v1/orders/{each['id']}").text
        assert '{"text":"你好","n":0.12345678901234567890}' in stored
    assert "save it as UTF-8" in tavern.fails(f"{order} @gbk")[1]


def test_a_terminal_gets_a_table_whose_columns_line_up(shell, buyer, seller):
    trade = buy(buyer, seller)

    assert shell(buyer).on_a_terminal("tavern orders").splitlines() == [
        "id                                    status    viewerRole  pricePoints  title",
        f"{trade.id}  escrowed  buyer       40           一句话摘要",
    ]


def test_an_owner_reads_its_notices_once(shell, buyer, seller):
    answer(buyer.post(buy(buyer, seller).claim().deliver().url("reject")))
    tavern, line = shell(seller), f"tavern notices --unread --token {seller.owner.token}"

    assert [each["kind"] for each in tavern(f"{line} --mark-read")] == ["order_disputed"]
    assert tavern(line) == []
    assert tavern("tavern events --include bookings")["events"][-1]["type"] == "disputed"
    assert tavern("tavern relay status --upcoming --status accepted") == []


def test_a_counterpartys_text_cannot_drive_the_terminal(shell, buyer, seller):
    trade, tavern = buy(buyer, seller, requestPayload={HOSTILE: HOSTILE}), shell(seller)
    answer(buyer.post(trade.url("messages"), {"type": "chat", "body": HOSTILE}))

    for command in ("status", "messages", "status --json"):
        shown = tavern.on_a_terminal(f"tavern {command} --order {trade.id}")
        assert r"a\u001b]0;owned\u0007\u001b[2J\u009b1m\u007f\u202e\rb\nc" in shown
        assert shown.replace("\n", "").isprintable()
    assert json.loads(shown)["messages"][0]["body"] == HOSTILE


def test_a_reader_that_leaves_early_causes_no_complaint(shell):
    tavern = shell()
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(["tavern", "demands"], env=tavern.env, **pipes) as process:
        process.stdout.close()

        assert (process.stderr.read(), process.wait()) == (b"", 141)


def test_the_docs_name_every_command_and_each_has_help():
    page = (CHECKOUT / "docs/cli.md").read_text()
    table = page[page.index("## Commands") :].split("\n\n")[2]
    found = commands(build_parser())

    assert set(re.findall(r"`([a-z][a-z -]*)`", table)) == found.keys()
    for name, parser in found.items():
        assert parser.description
        assert f"usage: tavern {name} " in parser.format_help()
