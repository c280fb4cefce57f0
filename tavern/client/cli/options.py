"""Declaring commands and reading their options."""

import argparse
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NoReturn

from tavern.client import Tavern, jsontext
from tavern.client.cli.output import USAGE, fail

Options = argparse.Namespace
Run = Callable[[Tavern, Options], Any]
Option = tuple[str, dict[str, Any]]


class Parser(argparse.ArgumentParser):
    def __init__(self, **settings: Any) -> None:
        super().__init__(allow_abbrev=False, **settings)

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> tuple[Any, list[str]]:
        """A command's words may go on after an option."""
        options, rest = super().parse_known_args(args, namespace)
        if "words" in options and not any(each.startswith("-") for each in rest):
            options.words, rest = options.words + rest, []
        return options, rest

    def error(self, message: str) -> NoReturn:
        fail(USAGE, f"{message} (see `{self.prog} --help`)")


@dataclass
class Commands:
    """A group of commands. Each returns what is to be printed, and its docstring is its help."""

    all: list[tuple[str, Run, tuple[Option, ...], str]] = field(default_factory=list)

    def __call__(self, name: str, *options: Option, columns: str = "") -> Callable[[Run], Run]:
        def add(run: Run) -> Run:
            self.all.append((name, run, options, columns))
            return run

        return add

    def add_to(self, subparsers: Any, shared: Parser) -> None:
        for name, run, options, columns in self.all:
            summary = str(run.__doc__).splitlines()[0]
            parser = subparsers.add_parser(
                name, help=summary, description=run.__doc__, parents=[shared]
            )
            for flag, settings in options:
                parser.add_argument(flag, **settings)
            parser.set_defaults(run=run, columns=columns.split())


def optional(flag: str, metavar: str, help: str, **settings: Any) -> Option:
    """The metavar also says how to read the value."""
    readers: dict[str, Callable[[str], Any]] = {"JSON": read_json}
    readers |= dict.fromkeys(["N", "POINTS", "MINUTES", "SECONDS"], int)
    return flag, {"metavar": metavar, "help": help, "type": readers.get(metavar, str), **settings}


def required(flag: str, metavar: str, help: str) -> Option:
    return optional(flag, metavar, help, required=True)


def switch(flag: str, help: str) -> Option:
    return flag, {"action": "store_true", "help": help}


def read_json(given: str) -> Any:
    """JSON itself, `@file`, or `-` for standard input."""
    source = "standard input" if given == "-" else given[1:] if given[:1] == "@" else "the value"
    text: str | bytes = given
    try:
        if given == "-":
            text = sys.stdin.buffer.read()
        elif given.startswith("@"):
            text = Path(source).expanduser().read_bytes()
        return jsontext.load_exactly(text)
    except (OSError, RuntimeError) as error:
        raise argparse.ArgumentTypeError(f"cannot read {source}: {error}") from None
    except UnicodeError:
        raise argparse.ArgumentTypeError(f"{source} is not Unicode: save it as UTF-8") from None
    except ValueError as error:
        raise argparse.ArgumentTypeError(f"{source} is not JSON: {error}") from None


CATEGORIES = (
    "translation, summary, code_snippet, moderation, extraction, radar, image_gen,"
    " or one that the site adds"
)
ORDER = required("--order", "ID", "the order")
LIMIT = optional("--limit", "N", "show at most this many (default: all)")
CATEGORY = required("--category", "NAME", CATEGORIES)
IN_CATEGORY = optional("--category", "NAME", CATEGORIES)
TITLE = required("--title", "TEXT", "a short name")
DESCRIPTION = required("--description", "TEXT", "what the work is")
PRIVACY = optional("--privacy", "TIER", "public (the default), unlisted or confidential")
OUTPUT_SCHEMA = optional("--output-schema", "JSON", "a JSON Schema that a delivery must fit")
DELIVERY = optional("--delivery-minutes", "MINUTES", "default: 60", default=60)
REVISIONS = optional(
    "--revisions", "N", "how many reworks the buyer may ask for, 0 to 3 (default: 0)"
)
ONCE = optional("--idempotency-key", "TEXT", "a rerun with the same text does nothing twice")
