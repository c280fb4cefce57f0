"""A supplier's ledger rows, and a month of them as a spreadsheet."""

import csv
import io
from collections.abc import Iterable, Iterator
from uuid import UUID

from django.db.models import QuerySet
from django.http import StreamingHttpResponse

from ledger.models import Entry
from relay_billing.models import Order, Supplier
from relay_billing.rules.money import SHANGHAI, Span, percent, yuan

ORDER_SUBJECT = "relay_order"
HEADINGS = ("时间", "类型", "金额(元)", "余额(元)", "订单号", "成交价(元)", "费率", "备注")
ROWS_AT_ONCE = 1000

_FORMULA_STARTS = tuple("=+-@＝＋－＠")


def rows_of(supplier: Supplier, month: Span | None = None) -> QuerySet[Entry]:
    rows = Entry.objects.filter(account_id=supplier.id)
    return rows.filter(created_at__gte=month[0], created_at__lt=month[1]) if month else rows


def order_id_of(row: Entry) -> UUID | None:
    return row.subject_id if row.subject_type == ORDER_SUBJECT else None


def csv_download(supplier: Supplier, month: Span) -> StreamingHttpResponse:
    return StreamingHttpResponse(
        _csv_chunks(supplier, month),
        content_type="text/csv; charset=utf-8",
        headers={"Content-Disposition": f'attachment; filename="ledger-{month[0]:%Y-%m}.csv"'},
    )


def _csv_chunks(supplier: Supplier, month: Span) -> Iterator[str]:
    """The month, oldest first, in flat memory. Excel needs the mark to read it as UTF-8."""
    yield "\ufeff" + _lines([HEADINGS])
    rows, last = rows_of(supplier, month).order_by("seq"), 0
    while batch := list(rows.filter(seq__gt=last)[:ROWS_AT_ONCE]):
        order_ids = {order_id for row in batch if (order_id := order_id_of(row))}
        orders = Order.objects.only("deal_cents", "rate_bp").in_bulk(order_ids)
        yield _lines(_cells(row, orders.get(row.subject_id)) for row in batch)
        last = batch[-1].seq


def _cells(row: Entry, order: Order | None) -> tuple[str, ...]:
    return (
        f"{row.created_at.astimezone(SHANGHAI):%Y-%m-%d %H:%M:%S}",
        row.reason,
        yuan(row.delta),
        yuan(row.balance_after or 0),
        str(order.id) if order else "",
        yuan(order.deal_cents) if order and order.deal_cents is not None else "",
        percent(order.rate_bp) if order and order.rate_bp else "",
        _as_text(row.note),
    )


def _as_text(cell: str) -> str:
    """An apostrophe stops a spreadsheet from running the cell as a formula."""
    is_risky = cell.startswith(("\t", "\r", "\n")) or cell.lstrip().startswith(_FORMULA_STARTS)
    return f"'{cell}" if is_risky else cell


def _lines(rows: Iterable[Iterable[str]]) -> str:
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows(rows)
    return text.getvalue()
