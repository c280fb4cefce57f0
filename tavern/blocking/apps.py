from django.apps import AppConfig


class BlockingConfig(AppConfig):
    name = "tavern.blocking"
