"""A trigram index for searching listings. SQLite has no such index, so no model declares it."""

from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def add_index(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    if schema_editor.connection.vendor == "postgresql":
        schema_editor.execute("CREATE EXTENSION IF NOT EXISTS pg_trgm")
        schema_editor.execute(
            "CREATE INDEX listing_text ON marketplace_listing USING gin (folded_text gin_trgm_ops)"
        )


def remove_index(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    schema_editor.execute("DROP INDEX IF EXISTS listing_text")


class Migration(migrations.Migration):
    dependencies = [("marketplace", "0003_confidential_feed")]

    operations = [migrations.RunPython(add_index, remove_index)]
