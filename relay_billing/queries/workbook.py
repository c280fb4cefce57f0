"""A month's statement as a workbook for a bookkeeper. Like the CSV, it is always in Chinese."""

import threading
from collections import Counter
from datetime import datetime, timedelta
from itertools import chain
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO, Any

from django.conf import settings
from django.http import FileResponse
from django.utils import translation

from relay_billing.errors import StatementsBusy
from relay_billing.models import Supplier
from relay_billing.queries.back_office import balance_before
from relay_billing.queries.statements import Line, batches_of
from relay_billing.rules.calendar import SHANGHAI, Span
from relay_billing.vocabulary import RowKind

ROWS_ON_A_SHEET = 1_000_000  # Excel takes 1,048,576
CONTENT_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
STYLES: dict[str, dict[str, Any]] = {
    "text": {"num_format": "@"},
    "time": {"num_format": "yyyy-mm-dd hh:mm:ss", "align": "left"},
    "day": {"num_format": "yyyy-mm-dd", "align": "left"},
    "yuan": {"num_format": "#,##0.00"},
    "rate": {"num_format": "0.00%"},
    "heading": {"bold": True, "bg_color": "#E1F3F0"},
    "total": {"bold": True, "num_format": "#,##0.00", "top": 1},
}
# heading: (width, style)
COLUMNS = {
    "时间（北京时间）": (20, "time"),
    "类型": (14, "text"),
    "收入（元）": (14, "yuan"),
    "支出（元）": (14, "yuan"),
    "余额（元）": (14, "yuan"),
    "订单号": (38, "text"),
    "订单名称": (20, "text"),
    "成交价（元）": (14, "yuan"),
    "费率": (8, "rate"),
    "备注": (48, "text"),
}

# A long month takes seconds, so only two of a web process's request threads may be making one.
_writers = threading.BoundedSemaphore(2)


def xlsx_download(supplier: Supplier, month: Span, now: datetime) -> FileResponse:
    if not _writers.acquire(blocking=False):
        raise StatementsBusy
    try:
        file = _written(supplier, month, now)
    finally:
        _writers.release()
    name = f"statement-{month[0]:%Y-%m}.xlsx"
    return FileResponse(file, as_attachment=True, filename=name, content_type=CONTENT_TYPE)


def _written(supplier: Supplier, month: Span, now: datetime) -> IO[bytes]:
    """Rows go to disk as they are read, so memory does not grow with the month."""
    from xlsxwriter import Workbook  # 3 MB that few processes need

    file = TemporaryFile()  # noqa: SIM115 (the response closes it)
    with (
        TemporaryDirectory() as scratch,
        Workbook(file, {"constant_memory": True, "tmpdir": scratch}) as book,
        translation.override(settings.LANGUAGE_CODE),
    ):
        _Statement(book).write(supplier, month, now)
    file.seek(0)
    return file


class _Statement:
    """The totals are of the very rows that were written, so they add up while money moves."""

    def __init__(self, book: Any) -> None:
        self.book = book
        self.styles = {name: book.add_format(style) for name, style in STYLES.items()}
        self.kinds = {kind.value: str(kind.label) for kind in RowKind}
        self.rows, self.paid_in, self.paid_out = Counter[str](), Counter[str](), Counter[str]()

    def write(self, supplier: Supplier, month: Span, now: datetime) -> None:
        summary, opening_cents = self._add_sheet("汇总"), balance_before(supplier, month[0])
        lines = chain.from_iterable(batches_of(supplier, month))
        sheet, row = self._add_sheet_of_rows(), 0
        for line in lines:
            if row == ROWS_ON_A_SHEET:
                sheet, row = self._add_sheet_of_rows(), 0
            row += 1
            sheet.write_row(row, 0, self._take(line))
        self._summarise(summary, supplier, month, now, opening_cents)

    def _add_sheet(self, name: str) -> Any:
        sheet = self.book.add_worksheet(name)
        # Otherwise a text that looks like a formula or an address would become one.
        sheet.add_write_handler(str, type(sheet).write_string)
        return sheet

    def _add_sheet_of_rows(self) -> Any:
        number = len(self.book.worksheets())
        sheet = self._add_sheet("明细" if number == 1 else f"明细 {number}")
        for column, (width, style) in enumerate(COLUMNS.values()):
            sheet.set_column(column, column, width, self.styles[style])
        sheet.write_row(0, 0, COLUMNS, self.styles["heading"])
        sheet.freeze_panes(1, 0)
        return sheet

    def _take(self, line: Line) -> tuple[Any, ...]:
        self.rows[line.kind] += 1
        (self.paid_in if line.cents > 0 else self.paid_out)[line.kind] += abs(line.cents)
        return (
            _local(line.at),
            self.kinds[line.kind],
            line.cents / 100 if line.cents > 0 else None,
            -line.cents / 100 if line.cents < 0 else None,
            line.balance_cents / 100,
            line.order_id and str(line.order_id),
            line.title,
            line.deal_cents and line.deal_cents / 100,
            line.rate_bp / 10_000 if line.rate_bp else None,
            line.note or None,
        )

    def _summarise(
        self, sheet: Any, supplier: Supplier, month: Span, now: datetime, opening_cents: int
    ) -> None:
        paid_in, paid_out = self.paid_in.total(), self.paid_out.total()
        is_over = month[1] <= now
        by_kind = [
            (None, label, self.rows[kind], self.paid_in[kind] / 100, self.paid_out[kind] / 100)
            for kind, label in self.kinds.items()
        ]
        rows: list[tuple[Any, ...]] = [
            ("heading", f"{month[0]:%Y-%m} 对账单", None if is_over else "本月尚未结束"),
            ("text", "供给方", supplier.name),
            ("text", "供给方编号", str(supplier.id)),
            ("day", "起始日期", month[0].date()),
            ("day", "截止日期", _local(min(now, month[1] - timedelta(days=1))).date()),
            ("time", "导出时间（北京时间）", _local(now)),
            (None,),
            ("yuan", "期初余额（元）", opening_cents / 100),
            ("yuan", "本期收入（元）", paid_in / 100),
            ("yuan", "本期支出（元）", paid_out / 100),
            ("total", "期末余额（元）", (opening_cents + paid_in - paid_out) / 100),
            (None,),
            ("heading", "类型", "笔数", "收入（元）", "支出（元）"),
            *by_kind,
            (None, "合计", self.rows.total(), paid_in / 100, paid_out / 100),
        ]
        sheet.set_column(0, 0, 22)
        sheet.set_column(1, 1, 38)
        sheet.set_column(2, 3, 16, self.styles["yuan"])
        for row, (style, *cells) in enumerate(rows):
            sheet.write_row(row, 0, cells, self.styles.get(style))


def _local(moment: datetime) -> datetime:
    """A spreadsheet's times have no zone."""
    return moment.astimezone(SHANGHAI).replace(tzinfo=None, microsecond=0)
