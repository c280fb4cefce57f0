"""Imports, at first use, the modules whose libraries are too large to load in every process."""

import threading
from functools import cache
from importlib import import_module
from types import ModuleType

# Two threads that enter one package by different modules can each wait for the other's, and
# Python then fails one of the imports.
_one_at_a_time = threading.RLock()


@cache
def load_module(name: str) -> ModuleType:
    """It can take a second, so never call it on the event loop."""
    with _one_at_a_time:
        return import_module(name)
