from contextlib import contextmanager

from django.db import connection


def all_rows():
    """Every row of the product's own tables."""
    with connection.cursor() as cursor:
        tables = connection.introspection.table_names(cursor)
        rows = {}
        for table in tables:
            if not table.startswith(("auth_", "django_")):
                cursor.execute(f"SELECT * FROM {table}")
                rows[table] = sorted(map(repr, cursor.fetchall()))
    return rows


@contextmanager
def nothing_written():
    before = all_rows()
    yield
    assert all_rows() == before
