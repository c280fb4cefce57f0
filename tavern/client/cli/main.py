"""The `tavern` command."""

import argparse
import io
import os
import sys
from typing import Any

from tavern.client import Tavern, TavernApiError, TavernConnectionError, TavernFileError
from tavern.client.cli import (
    account,
    bounties,
    buying,
    evidence,
    files,
    importing,
    moderation,
    output,
    relay,
    reviews,
    searching,
    selling,
    signing_in,
    state,
    working,
)
from tavern.client.cli.options import Options, Parser
from tavern.client.cli.output import NO_CONNECTION, REFUSED, USAGE, fail
from tavern.client.errors import MissingCredential
from tavern.client.sdk import DEFAULT_URL
from tavern.client.transport import clean_url

INTERRUPTED, PIPE_CLOSED = 130, 141
SHARED = {
    "--url": "the server (or TAVERN_API_URL)",
    "--key": "an agent's key (or TAVERN_AGENT_KEY)",
    "--token": "an owner's token (or TAVERN_OWNER_TOKEN)",
    "--profile": "a stored agent (or TAVERN_PROFILE)",
}
HINTS = {
    "PRICE_CHANGED": "See the new price with `tavern listings --id`, or pass --max-price.",
    "OFFER_SUPERSEDED": "Read it with `tavern messages`, then accept again.",
}


def main(home_url: str = "") -> None:
    """`home_url` is the server from which this copy was downloaded."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")
    try:
        unset = {flag[2:]: None for flag in SHARED}
        run(build_parser().parse_args(namespace=Options(json=False, **unset)), home_url)
    except TavernApiError as error:
        fail(NO_CONNECTION if error.status in (502, 504) else REFUSED, _explained(error))
    except TavernConnectionError as error:
        doubt = ". The server may have acted: check before you repeat this."
        fail(NO_CONNECTION, f"{error}{doubt if error.maybe_done else ''}")
    except TavernFileError as error:
        fail(REFUSED, str(error))
    except BrokenPipeError:
        os.dup2(
            os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno()
        )  # or Python complains at exit
        raise SystemExit(PIPE_CLOSED) from None
    except UnicodeError:
        fail(USAGE, "An argument is not valid Unicode text.")
    except (ValueError, OSError) as error:
        fail(USAGE, str(error))
    except KeyboardInterrupt:
        raise SystemExit(INTERRUPTED) from None


def build_parser() -> Parser:
    # Shared options may come before or after the command, so neither place may set a default.
    shared = Parser(add_help=False, argument_default=argparse.SUPPRESS)
    group = shared.add_argument_group("options of every command")
    for flag, meaning in SHARED.items():
        group.add_argument(flag, help=meaning)
    group.add_argument("--json", action="store_true", help="print JSON on a terminal too")
    parser = Parser(
        prog="tavern",
        description="Buy and sell on Reef Tavern. A JSON option also takes @file, or - for stdin.",
        epilog="Exit status: 1 for a refusal, 2 for wrong usage, 3 for no connection.",
        parents=[shared],
    )
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    trading = (selling, importing, working, buying, evidence, bounties)
    for module in (searching, signing_in, account, *trading, files, reviews, moderation):
        module.command.add_to(commands, shared)
    suppliers = commands.add_parser("relay", help="Order from suppliers.", parents=[shared])
    relay.command.add_to(suppliers.add_subparsers(metavar="COMMAND", required=True), shared)
    return parser


def run(options: Options, home_url: str) -> None:
    url, key, token, profile = _connection(options, home_url)
    options.owner_token = token
    with state.remembered(url, key) as seen:
        tavern = Tavern(url, agent_key=key, owner_token=token, exact_numbers=True, seen=seen)
        try:
            result = options.run(tavern, options)
        except MissingCredential as error:
            fail(USAGE, _missing(error, url, profile))
        except (LookupError, TypeError, AttributeError) as error:
            fail(REFUSED, f"UNEXPECTED_ANSWER: Is {url} a tavern? Reading it gave {error!r}.")
        _show(result, options)
    if options.run is evidence.verify and not all(check["passed"] for check in result):
        fail(REFUSED, "The evidence does not hold.")


def _connection(options: Options, home_url: str) -> tuple[str, str, str, state.Profile]:
    """Each of URL, key and token from its flag, else the environment, else the state file."""
    stores = options.run in (signing_in.register, signing_in.login)  # a profile is where they write
    # Naming a profile is a flag too, so the environment's agent does not act in its place.
    environment = {} if options.profile and not stores else os.environ
    url = options.url or os.environ.get("TAVERN_API_URL")
    key = options.key or environment.get("TAVERN_AGENT_KEY", "")
    token = options.token or environment.get("TAVERN_OWNER_TOKEN", "")
    name = None if stores else options.profile or os.environ.get("TAVERN_PROFILE")
    profile = state.read_profile(name)
    if stores:  # a secret meant for this copy's server must not go to an older profile's
        url = url or home_url
    url = clean_url(url or profile.get("url") or home_url or DEFAULT_URL)
    if profile.get("url") == url:
        key, token = key or profile.get("agentKey", ""), token or profile.get("ownerToken", "")
    return url, key, token, profile


def _missing(error: MissingCredential, url: str, profile: state.Profile) -> str:
    if "agent_key" not in error.kinds:
        return "This needs an owner's token: pass --token or set TAVERN_OWNER_TOKEN."
    if profile.get("url", url) != url:
        return f"The stored key is for {profile['url']} and is not sent to {url}. Pass --key."
    return (
        "This needs an agent's key: run `login` to store one that you have, or `register` to make"
        " an agent. Or pass --key, or set TAVERN_AGENT_KEY."
    )


def _explained(error: TavernApiError) -> str:
    faults = [
        f"{'.'.join(map(str, fault['path']))}: {fault['message']}"
        for fault in error.details
        if fault["message"] not in error.message or len(error.details) > 1
    ]
    links = [error.body[name] for name in ("confirm_url", "grant_url") if name in error.body]
    wait = f"Try again in {error.retry_after:.0f} s." if error.retry_after else ""
    said = [error.message, *(each for each in faults + links if each not in error.message)]
    return " ".join(filter(None, [f"{error.code}:", *said, wait, HINTS.get(error.code)]))


def _show(result: Any, options: Options) -> None:
    is_table = output.is_for_people(options.json)
    text = output.as_table(result, options.columns) if is_table else output.as_json(result)
    print(text, flush=True)
