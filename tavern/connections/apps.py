from django.apps import AppConfig

from tavern.accounts.signals import agents_stopped, key_rotated


class ConnectionsConfig(AppConfig):
    name = "tavern.connections"

    def ready(self) -> None:
        from tavern.connections.actions import end_connections_of

        agents_stopped.connect(end_connections_of)
        key_rotated.connect(end_connections_of)
