from importlib import import_module

from django.apps import AppConfig


class ClosingConfig(AppConfig):
    name = "tavern.closing"

    def ready(self) -> None:
        import_module("tavern.closing.receivers")
