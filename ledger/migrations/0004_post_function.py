"""PostgreSQL does a posting's writes in one call, and keeps their plans between calls.

`ledger.posting` decides what is written and in what order. To change this function, replace it in a
new migration.
"""

from collections.abc import Callable

from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

CREATE = """
CREATE OR REPLACE FUNCTION ledger_post(
    parties uuid[], nets bigint[], in_unit text,
    accounts uuid[], deltas bigint[], still_to_come bigint[], reasons text[],
    posting_key text, about_type text, about_id uuid, remark text, posted_at timestamptz
) RETURNS uuid LANGUAGE plpgsql AS $$
DECLARE
    moved bigint;
    balances bigint[];
BEGIN
    FOR n IN 1..cardinality(parties) LOOP
        UPDATE ledger_account SET balance = balance + nets[n]
        WHERE id = parties[n] AND unit = in_unit AND (floor IS NULL OR balance + nets[n] >= floor)
        RETURNING balance INTO moved;
        IF NOT FOUND THEN
            RETURN parties[n];
        END IF;
        balances[n] := moved;
    END LOOP;
    INSERT INTO ledger_entry
        (id, leg, account_id, delta, balance_after, reason,
         key, subject_type, subject_id, note, created_at)
    SELECT gen_random_uuid(), n - 1, accounts[n], deltas[n],
        balances[array_position(parties, accounts[n])] - still_to_come[n], reasons[n],
        posting_key, about_type, about_id, remark, posted_at
    FROM generate_subscripts(accounts, 1) AS n ORDER BY n;
    RETURN NULL;
END $$
"""


def on_postgresql(statement: str) -> Callable[..., None]:
    def run(_apps: object, schema_editor: BaseDatabaseSchemaEditor) -> None:
        if schema_editor.connection.vendor == "postgresql":
            schema_editor.execute(statement, params=None)

    return run


class Migration(migrations.Migration):
    dependencies = [("ledger", "0003_holds")]

    operations = [
        migrations.RunPython(on_postgresql(CREATE), on_postgresql("DROP FUNCTION ledger_post"))
    ]
