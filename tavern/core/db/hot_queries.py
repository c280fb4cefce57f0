"""The look-ups and writes that nearly every request makes, with less of the ORM's work.

It spends twice as long composing a look-up by key as running it.
"""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any, Generic, TypeVar

from django.db import DEFAULT_DB_ALIAS, connection, connections
from django.db.models import DateTimeField, Expression, Field, Model, QuerySet, UUIDField
from django.db.models.query import get_related_populators

Row = TypeVar("Row", bound=Model)


class Slot(Expression):
    """Stands in a filter for a value that is given, by `name`, each time the query runs."""

    def __init__(self, name: str, kind: "Field[Any, Any]") -> None:
        super().__init__(kind)
        self.name = name

    def as_sql(self, *_compiler_and_connection: Any) -> tuple[str, list[Any]]:  # type: ignore[override]
        return "%s", [self]


ID, NOW = Slot("id", UUIDField()), Slot("now", DateTimeField())


class HotQuery(Generic[Row]):
    """Reads model instances, with SQL that is composed once. `first` adds no ordering."""

    def __init__(self, rows: QuerySet[Row]) -> None:
        self._rows = rows

    def all(self, **values: object) -> list[Row]:
        self._check_transaction()
        return self._all.run(values)

    def first(self, **values: object) -> Row | None:
        self._check_transaction()
        return next(iter(self._first.run(values)), None)

    def get(self, **values: object) -> Row:
        """For a look-up by a unique key."""
        row = self.first(**values)
        if row is None:
            raise self._rows.model.DoesNotExist  # type: ignore[attr-defined]
        return row

    def _check_transaction(self) -> None:
        assert not self._rows.query.select_for_update or connection.in_atomic_block

    @cached_property
    def _all(self) -> "_Statement[Row]":
        return _Statement(self._rows.all())

    @cached_property
    def _first(self) -> "_Statement[Row]":
        return _Statement(self._rows[:1])


class _Statement(Generic[Row]):
    def __init__(self, rows: QuerySet[Row]) -> None:
        self._model = rows.model
        compiler: Any = rows.query.get_compiler(connection=connection)
        self._sql, self._parameters = compiler.as_sql()
        columns = [column for column, *_ in compiler.select]
        self._compiler, self._converters = compiler, compiler.get_converters(columns)
        own = compiler.klass_info["select_fields"]
        self._own = slice(own[0], own[-1] + 1)
        self._names = [column.target.attname for column in columns[self._own]]
        self._joins = get_related_populators(  # type: ignore[call-arg]
            compiler.klass_info, compiler.select, DEFAULT_DB_ALIAS
        )

    def run(self, values: dict[str, object]) -> list[Row]:
        database = connections[DEFAULT_DB_ALIAS]
        filled = [
            each.output_field.get_db_prep_value(values[each.name], database)
            if isinstance(each, Slot)
            else each
            for each in self._parameters
        ]
        with database.cursor() as cursor:
            cursor.execute(self._sql, filled)
            found = cursor.fetchall()
        return list(map(self._instance, self._compiler.apply_converters(found, self._converters)))

    def _instance(self, columns: list[Any]) -> Row:
        row = self._model.from_db(DEFAULT_DB_ALIAS, self._names, columns[self._own])
        for join in self._joins:
            join.populate(columns, row)
        for name, position in self._compiler.annotation_col_map.items():
            setattr(row, name, columns[position])
        return row


def append(rows: Sequence[Row]) -> None:
    """Insert rows of one model with less work than `bulk_create`, leaving their keys unread."""
    if not rows:
        return
    meta, database = rows[0]._meta, connections[DEFAULT_DB_ALIAS]
    fields = [field for field in meta.concrete_fields if field is not meta.auto_field]
    columns = ", ".join(f'"{field.column}"' for field in fields)
    placeholders = ", ".join([f"({', '.join(['%s'] * len(fields))})"] * len(rows))
    values = [
        field.get_db_prep_save(getattr(row, field.attname), database)
        for row in rows
        for field in fields
    ]
    with database.cursor() as cursor:
        cursor.execute(f"INSERT INTO {meta.db_table} ({columns}) VALUES {placeholders}", values)


def update(row: Model, names: Iterable[str]) -> None:
    """Write these fields of a stored row, with less work than `save`, and no signal."""
    meta, database = row._meta, connections[DEFAULT_DB_ALIAS]
    fields: list[Any] = [meta.get_field(name) for name in sorted(names)]
    if not fields:
        return
    columns = ", ".join(f'"{field.column}" = %s' for field in fields)
    values = [
        field.get_db_prep_save(getattr(row, field.attname), database)
        for field in [*fields, meta.pk]
    ]
    with database.cursor() as cursor:
        cursor.execute(
            f'UPDATE {meta.db_table} SET {columns} WHERE "{meta.pk.column}" = %s', values
        )
