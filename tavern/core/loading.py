"""Imports, at first use, the modules whose libraries are too large to load in every process."""

import threading
from collections.abc import Callable
from functools import cache
from importlib import import_module
from types import ModuleType

from django.http import HttpRequest, HttpResponse

# Two threads that enter one package by different modules can each wait for the other's, and
# Python then fails one of the imports.
_one_at_a_time = threading.RLock()


@cache
def load_module(name: str) -> ModuleType:
    """It can take a second, so never call it on the event loop."""
    with _one_at_a_time:
        return import_module(name)


def on_demand(view_path: str) -> Callable[[HttpRequest], HttpResponse]:
    """A view whose module is loaded by its first request."""
    module, _dot, name = view_path.rpartition(".")

    def view(request: HttpRequest) -> HttpResponse:
        response: HttpResponse = getattr(load_module(module), name)(request)
        return response

    return view
