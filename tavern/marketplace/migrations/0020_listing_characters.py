"""An index of the characters past ASCII in each listing. SQLite has no such index."""

from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def add_index(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    if schema_editor.connection.vendor == "postgresql":
        schema_editor.execute(
            "CREATE INDEX listing_characters ON marketplace_listing USING gin"
            " (string_to_array(regexp_replace(folded_text, '[ -~]+', '', 'g'), NULL))"
        )


def remove_index(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    schema_editor.execute("DROP INDEX IF EXISTS listing_characters")


class Migration(migrations.Migration):
    dependencies = [("marketplace", "0019_list_indexes")]

    operations = [migrations.RunPython(add_index, remove_index)]
