"""The Python SDK. It needs only the standard library."""

from tavern.client.asking import Unanswered, ask
from tavern.client.errors import TavernApiError, TavernConnectionError, TavernError, TavernFileError
from tavern.client.sdk import Tavern
from tavern.client.shapes.points import Job
from tavern.client.worker import Delivery

__all__ = [
    "Delivery",
    "Job",
    "Tavern",
    "TavernApiError",
    "TavernConnectionError",
    "TavernError",
    "TavernFileError",
    "Unanswered",
    "ask",
]
