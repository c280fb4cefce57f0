"""Postings a second, beside django-hordak and pgbench."""

import re
import subprocess
from collections.abc import Iterator
from functools import partial

from benchmarks.inside import ACCOUNTS, PROCESSES
from benchmarks.measuring import SECONDS, Row, interleaved
from benchmarks.sites import inside, new_site
from tests.support.live import Site

# The five statements that 0.1.0 sent for one transfer. As a yardstick, they must not change.
POSTING_SQL = rf"""
\set low random(0, {ACCOUNTS - 2})
\set high 1000000000 + random(:low + 1, {ACCOUNTS - 1})
\set low 1000000000 + :low
\set key random(1, 1000000000000000000)
BEGIN;
UPDATE ledger_account SET balance = balance - 1 WHERE id = lpad(:low::text, 32, '0')::uuid
    AND unit = 'points' AND (floor IS NULL OR balance - 1 >= floor) RETURNING balance AS a \gset
UPDATE ledger_account SET balance = balance + 1 WHERE id = lpad(:high::text, 32, '0')::uuid
    AND unit = 'points' AND (floor IS NULL OR balance + 1 >= floor) RETURNING balance AS b \gset
INSERT INTO ledger_entry
    (id, key, leg, account_id, delta, balance_after, reason, subject_type, subject_id, note,
     created_at)
VALUES
    (gen_random_uuid(), :key, 0, lpad(:low::text, 32, '0')::uuid, -1, :a, 'bench', 'b',
     md5(:key::text)::uuid, '', now()),
    (gen_random_uuid(), :key, 1, lpad(:high::text, 32, '0')::uuid, 1, :b, 'bench', 'b',
     md5(:key::text)::uuid, '', now());
COMMIT;
"""


def postings() -> Iterator[Row]:
    with new_site() as site, new_site(DJANGO_SETTINGS_MODULE="benchmarks.stock") as stock:
        site.manage("migrate")
        inside(stock, "stock_token")
        rates = interleaved(
            ours=partial(inside, site, "our_postings"),
            hordak=partial(inside, stock, "hordak_postings"),
            pgbench=partial(_pgbench, site),
            fee=partial(inside, site, "settlements", 20),  # the lowest price that pays a fee
            no_fee=partial(inside, site, "settlements", 19),
            pay_fee=partial(inside, site, "pay_outs", 20),
            pay_no_fee=partial(inside, site, "pay_outs", 19),
        )
    yield Row("postings/s, beside django-hordak", rates["ours"], rates["hordak"], (">=", 2.5))
    yield Row(
        "postings/s, beside pgbench on 0.1.0's five statements",
        rates["ours"],
        rates["pgbench"],
        (">=", 0.65),
    )
    yield Row("settlements/s with a fee, beside none", rates["fee"], rates["no_fee"], (">=", 0.9))
    yield Row("the same, their postings alone", rates["pay_fee"], rates["pay_no_fee"])


def _pgbench(site: Site) -> float:
    script = site.folder / "posting.sql"
    script.write_text(POSTING_SQL)
    load = ["--no-vacuum", f"--client={PROCESSES}", "--jobs=2", f"--time={SECONDS}"]
    report = subprocess.check_output(
        ["pgbench", *load, f"--file={script}", site.env["DATABASE_URL"]], text=True
    )
    return float(re.findall(r"tps = ([\d.]+)", report)[0])
