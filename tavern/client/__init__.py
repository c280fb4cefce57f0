"""The Python SDK. It needs only the standard library."""

from tavern.client.errors import TavernApiError, TavernConnectionError, TavernError
from tavern.client.sdk import Tavern
from tavern.client.shapes.points import Job

__all__ = ["Job", "Tavern", "TavernApiError", "TavernConnectionError", "TavernError"]
