"""Migration operations that make a table append-only, on SQLite and on PostgreSQL."""

from collections.abc import Sequence

from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.migrations.operations.base import Operation
from django.db.migrations.state import ProjectState

_REFUSE = """
CREATE OR REPLACE FUNCTION refuse_rewrite() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE restrict_violation USING MESSAGE = TG_TABLE_NAME || ' is append-only';
END $$
"""


def protect_sql(table: str, vendor: str) -> list[str]:
    if vendor == "postgresql":
        return [
            _REFUSE,
            f"CREATE TRIGGER {table}_append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON {table}"
            " FOR EACH STATEMENT EXECUTE FUNCTION refuse_rewrite()",
        ]
    return [
        f"CREATE TRIGGER {table}_no_{verb} BEFORE {verb} ON {table}"
        f" BEGIN SELECT RAISE(ABORT, '{table} is append-only'); END"
        for verb in ("update", "delete")
    ]


def unprotect_sql(table: str, vendor: str) -> list[str]:
    if vendor == "postgresql":
        return [
            f"DROP TRIGGER {table}_append_only ON {table}",
            f"DROP TRIGGER IF EXISTS {table}_no_update ON {table}",
        ]
    return [f"DROP TRIGGER {table}_no_{verb}" for verb in ("update", "delete")]


class MakeAppendOnly(Operation):
    """SQLite drops triggers when it rebuilds a table, so repeat this after altering one."""

    def __init__(self, table: str) -> None:
        self.table = table

    def describe(self) -> str:
        return f"Make {self.table} append-only"

    def state_forwards(self, app_label: str, state: ProjectState) -> None:
        """Triggers are no part of a model's state."""

    def database_forwards(
        self,
        app_label: str,
        schema_editor: BaseDatabaseSchemaEditor,
        from_state: ProjectState,
        to_state: ProjectState,
    ) -> None:
        for statement in protect_sql(self.table, schema_editor.connection.vendor):
            schema_editor.execute(statement, params=None)

    def database_backwards(
        self,
        app_label: str,
        schema_editor: BaseDatabaseSchemaEditor,
        from_state: ProjectState,
        to_state: ProjectState,
    ) -> None:
        for statement in unprotect_sql(self.table, schema_editor.connection.vendor):
            schema_editor.execute(statement, params=None)


class AllowErasure(Operation):
    """Lets a text in an append-only table be replaced by `mark`, and nothing else change.

    The text is `column`, or the `keys` of that JSON column. On SQLite the trigger names the other
    columns, so repeat this after adding one.
    """

    def __init__(self, table: str, column: str, mark: str, keys: Sequence[str] = ()) -> None:
        self.table, self.column, self.mark, self.keys = table, column, mark, keys

    def describe(self) -> str:
        return f"Let {self.table}.{self.column} be erased"

    def state_forwards(self, app_label: str, state: ProjectState) -> None:
        """Triggers are no part of a model's state."""

    def database_forwards(
        self,
        app_label: str,
        schema_editor: BaseDatabaseSchemaEditor,
        from_state: ProjectState,
        to_state: ProjectState,
    ) -> None:
        for statement in self.statements(schema_editor.connection):
            schema_editor.execute(statement, params=None)

    def database_backwards(
        self,
        app_label: str,
        schema_editor: BaseDatabaseSchemaEditor,
        from_state: ProjectState,
        to_state: ProjectState,
    ) -> None:
        vendor = schema_editor.connection.vendor
        for statement in [*unprotect_sql(self.table, vendor), *protect_sql(self.table, vendor)]:
            schema_editor.execute(statement, params=None)

    def statements(self, connection: BaseDatabaseWrapper) -> list[str]:
        table, column = self.table, self.column
        if connection.vendor == "postgresql":
            fixed = [f"to_jsonb({{row}}) - '{column}'"]
            fixed += [f"{{row}}.{column} - ARRAY{list(self.keys)}"] if self.keys else []
            texts = [f"{{row}}.{column} ->> '{key}'" for key in self.keys]
            refuse = "EXECUTE FUNCTION refuse_rewrite()"
            return [
                *unprotect_sql(table, connection.vendor),
                f"CREATE TRIGGER {table}_append_only BEFORE DELETE OR TRUNCATE ON {table}"
                f" FOR EACH STATEMENT {refuse}",
                f"CREATE TRIGGER {table}_no_update BEFORE UPDATE ON {table} FOR EACH ROW"
                f" WHEN (NOT ({self._only_erases(fixed, texts, 'IS NOT DISTINCT FROM')})) {refuse}",
            ]
        with connection.cursor() as cursor:
            columns = connection.introspection.get_table_description(cursor, table)
        paths = [f"'$.{key}'" for key in self.keys]
        fixed = [f'{{row}}."{each.name}"' for each in columns if each.name != column]
        fixed += [f"json_remove({{row}}.{column}, {', '.join(paths)})"] if paths else []
        texts = [f"json_extract({{row}}.{column}, {path})" for path in paths]
        return [
            f"DROP TRIGGER {table}_no_update",
            f"CREATE TRIGGER {table}_no_update BEFORE UPDATE ON {table}"
            f" WHEN NOT ({self._only_erases(fixed, texts, 'IS')})"
            f" BEGIN SELECT RAISE(ABORT, '{table} is append-only'); END",
        ]

    def _only_erases(self, fixed: list[str], texts: list[str], equals: str) -> str:
        """`fixed` and `texts` are expressions over a `{row}`."""

        def is_kept(value: str) -> str:
            return f"({value.format(row='NEW')}) {equals} ({value.format(row='OLD')})"

        erased = [
            f"({is_kept(text)} OR ({text.format(row='NEW')}) {equals} '{self.mark}')"
            for text in texts or [f"{{row}}.{self.column}"]
        ]
        return " AND ".join([*map(is_kept, fixed), *erased])
