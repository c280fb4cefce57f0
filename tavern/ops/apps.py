from importlib import import_module

from django.apps import AppConfig
from django.db.models.signals import post_migrate


class OpsConfig(AppConfig):
    name = "tavern.ops"

    def ready(self) -> None:
        # Not in tavern/__init__.py as is usual, so that importing `tavern` needs no Django.
        import_module("tavern.celery")
        import_module("tavern.ops.checks")
        post_migrate.connect(import_module("tavern.ops.search_index").build_if_missing, sender=self)
