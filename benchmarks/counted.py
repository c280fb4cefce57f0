"""The product's settings, with a byte added to the file `statements` for each SQL statement."""

import os
from collections.abc import Callable
from typing import Any

from django.db.backends.signals import connection_created

from tavern.settings import *  # noqa: F403

_tally = os.open("statements", os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)


def _count(execute: Callable[..., Any], *statement: Any) -> Any:
    os.write(_tally, b".")
    return execute(*statement)


def _watch(connection: Any, **_signal: Any) -> None:
    if _count not in connection.execute_wrappers:
        connection.execute_wrappers.insert(0, _count)


connection_created.connect(_watch)
