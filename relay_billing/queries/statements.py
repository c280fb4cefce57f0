"""A supplier's ledger rows, and a month of them as CSV."""

import csv
import io
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import NamedTuple
from uuid import UUID

from django.db.models import Max, Min, OuterRef, QuerySet, Subquery
from django.http import StreamingHttpResponse

from ledger.models import Entry
from relay_billing.models import Order, Supplier
from relay_billing.rules.calendar import SHANGHAI, Span
from relay_billing.rules.money import percent, yuan

ORDER_SUBJECT = "relay_order"
HEADINGS = ("时间", "类型", "金额(元)", "余额(元)", "订单号", "成交价(元)", "费率", "备注")
ROWS_AT_ONCE = 1000

_FORMULA_STARTS = tuple("=+-@＝＋－＠")


class Line(NamedTuple):
    """A ledger row, and the order that it is for, if any."""

    seq: int
    at: datetime
    kind: str
    cents: int
    balance_cents: int
    note: str
    order_id: UUID | None
    title: str | None
    deal_cents: int | None
    rate_bp: int | None


def rows_of(supplier: Supplier, month: Span | None = None) -> QuerySet[Entry]:
    rows = Entry.objects.filter(account_id=supplier.id)
    return rows.filter(created_at__gte=month[0], created_at__lt=month[1]) if month else rows


def order_id_of(row: Entry) -> UUID | None:
    return row.subject_id if row.subject_type == ORDER_SUBJECT else None


def batches_of(supplier: Supplier, month: Span) -> Iterator[list[Line]]:
    """The month, oldest first, in flat memory."""
    rows = rows_of(supplier, month)
    # Bounded at both ends, so that no batch reads through the months before or after.
    ends = rows.aggregate(first=Min("seq"), last=Max("seq"))
    order = Order.objects.filter(id=OuterRef("subject_id"))
    of_order = [Subquery(order.values(name)) for name in ("id", "title", "deal_cents", "rate_bp")]
    columns = ["seq", "created_at", "reason", "delta", "balance_after", "note"]
    lines = rows.order_by("seq").values_list(*columns, *of_order)
    first, last = ends["first"], ends["last"]
    while first and (batch := lines.filter(seq__range=(first, last))[:ROWS_AT_ONCE]):
        yield (taken := [Line(*cells) for cells in batch])
        first = taken[-1].seq + 1


def csv_download(supplier: Supplier, month: Span) -> StreamingHttpResponse:
    return StreamingHttpResponse(
        _csv_chunks(supplier, month),
        content_type="text/csv; charset=utf-8",
        headers={"Content-Disposition": f'attachment; filename="ledger-{month[0]:%Y-%m}.csv"'},
    )


def _csv_chunks(supplier: Supplier, month: Span) -> Iterator[str]:
    """Excel needs the mark to read it as UTF-8."""
    yield "\ufeff" + _lines([HEADINGS])
    for batch in batches_of(supplier, month):
        yield _lines(map(_cells, batch))


def _cells(line: Line) -> tuple[str, ...]:
    return (
        f"{line.at.astimezone(SHANGHAI):%Y-%m-%d %H:%M:%S}",
        line.kind,
        yuan(line.cents),
        yuan(line.balance_cents),
        str(line.order_id or ""),
        "" if line.deal_cents is None else yuan(line.deal_cents),
        percent(line.rate_bp) if line.rate_bp else "",
        _as_text(line.note),
    )


def _as_text(cell: str) -> str:
    """An apostrophe stops a spreadsheet from running the cell as a formula."""
    is_risky = cell.startswith(("\t", "\r", "\n")) or cell.lstrip().startswith(_FORMULA_STARTS)
    return f"'{cell}" if is_risky else cell


def _lines(rows: Iterable[Iterable[str]]) -> str:
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows(rows)
    return text.getvalue()
