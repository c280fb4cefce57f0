"""Checks users' JSON Schemas, and values against them, in bounded time.

Patterns run in linear time, but references, counted repetitions, `uniqueItems` and far-out
exponents can still make a small schema take minutes or hours, and a thread cannot be stopped.
So only what `schema_cost` finds cheap runs here. A costly check leaves its transaction, waits for
its owner's turn, and runs in a process with a limit on its CPU time.
"""

import json
import subprocess
import sys
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from tavern.core.db import slow_work
from tavern.core.errors import FieldError
from tavern.core.payloads import jsontext, schema_cost, schema_verdict
from tavern.core.payloads.schema_messages import message
from tavern.core.payloads.schema_turns import REQUESTS, Lane, turns
from tavern.core.payloads.schema_verdict import Finding, Path

_caller: ContextVar[tuple[Hashable, Lane]] = ContextVar("schema_caller", default=(None, REQUESTS))
_has_turn = ContextVar("schema_turn", default=False)


@contextmanager
def on_behalf_of(owner_id: Hashable, lane: Lane = REQUESTS) -> Iterator[None]:
    """Count the costly checks made inside against this owner. They may raise `RateLimited`."""
    token = _caller.set((owner_id, lane))
    try:
        yield
    finally:
        _caller.reset(token)


@contextmanager
def in_one_turn() -> Iterator[None]:
    """Make the checks inside count as one costly check. Not for use in a transaction."""
    if _has_turn.get():
        yield
        return
    with turns.take(*_caller.get()):
        token = _has_turn.set(True)
        try:
            yield
        finally:
            _has_turn.reset(token)


def schema_errors(schema: Any, *, path: Path = ()) -> list[FieldError]:
    """What stops `schema` from being saved."""
    if not isinstance(schema, dict | bool):
        return [FieldError(path, "type", message("subschema", ""))]
    return _judge(jsontext.dump(schema), None, True, path)


def value_errors(
    schema_text: str, value_text: str, *, path: Path, checks_formats: bool = False
) -> list[FieldError]:
    """Where a value fails a saved schema. An empty text is no schema."""
    if schema_text in ("", "{}", "true"):
        return []
    return _judge(schema_text, value_text, checks_formats, path)


def _judge(schema_text: str, value_text: str | None, formats: bool, path: Path) -> list[FieldError]:
    affordable = schema_cost.affordable(schema_text, value_text)
    if affordable.errors:
        findings = schema_verdict.judge(schema_text, value_text, formats)
    elif affordable.verdict and schema_verdict.fits(schema_text, value_text or "", formats):
        findings = []
    else:
        findings = slow_work.outside_transaction(_judge_apart, schema_text, value_text, formats)
    return [
        FieldError((*path, *where), code, message(wording, detail))
        for where, code, wording, detail in findings
    ]


def _judge_apart(schema_text: str, value_text: str | None, checks_formats: bool) -> list[Finding]:
    with in_one_turn():
        child = subprocess.run(
            [sys.executable, "-P", schema_verdict.__file__],
            input=json.dumps([schema_text, value_text, checks_formats]).encode(),
            capture_output=True,
            check=False,
        )
    if child.returncode:
        return [((), "too_complex", "too complex", str(schema_verdict.CPU_SECONDS))]
    findings: list[Finding] = json.loads(child.stdout)
    return findings


def schema_text(schema: Any) -> str:
    return "" if schema is None else jsontext.dump(schema)
