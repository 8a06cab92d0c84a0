"""Write records as CSV, a workbook or JSON Lines."""

from __future__ import annotations

import csv
import io
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import Any

from pagelift.fields.record import Record, as_written
from pagelift.fields.spec import Spec
from pagelift.fields.values import Interpretation
from pagelift.store.folder import writing_to
from pagelift.system.permissions import create
from pagelift.writers.csv import inert
from pagelift.writers.files import FIXED_DATE, through_file

Row = Sequence[Interpretation | None]

SUFFIXES = (".csv", ".xlsx", ".jsonl")
_WIDTHS = (12, 50)  # characters across a column


def save(records: Sequence[Record], spec: Spec, target: Path, mode: int) -> list[Path]:
    """Write the records, and return the files. They are put in place only once they are whole."""
    files = _files_for(target, records, spec)
    with writing_to(target):
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".pagelift-", dir=target.parent) as drafts:
            for path, pieces in files.items():
                with create(Path(drafts, path.name), mode) as file:
                    file.writelines(pieces)
            for path in files:
                with writing_to(path):
                    Path(drafts, path.name).replace(path)
    return list(files)


def _files_for(target: Path, records: Sequence[Record], spec: Spec) -> dict[Path, Iterable[bytes]]:
    """Return the content of `target` in the format of its suffix, and of any file that goes beside it."""
    if target.suffix.lower() == ".jsonl":
        return {target: (f"{record.model_dump_json()}\n".encode() for record in records)}
    tables = tables_of(records, spec)
    if target.suffix.lower() == ".xlsx":
        return {target: through_file(lambda path: _write_workbook(path, tables))}
    paths = (target, target.with_stem(f"{target.stem}-items"))
    # Without a byte order mark, Excel garbles accents.
    return {
        path: ["".join(csv_lines(rows)).encode("utf-8-sig")]
        for path, rows in zip(paths, tables.values(), strict=False)
    }


def tables_of(records: Sequence[Record], spec: Spec) -> dict[str, list[Row]]:
    """Return the table of documents and, if the fields file has items, of items. Each has a header row."""
    documents: list[Row] = [["source", *(field.name for field in spec.fields)]]
    documents += [[record.source, *record.values.values()] for record in records]
    items: list[Row] = [["source", *(column.name for column in spec.columns)]]
    items += [
        [record.source, *(cell.value for cell in item.values())]
        for record in records
        for item in record.items
    ]
    return {"Documents": documents, "Items": items} if spec.columns else {"Documents": documents}


def csv_lines(rows: Iterable[Row]) -> Iterator[str]:
    for row in rows:
        line = io.StringIO()
        cells = (inert(value) if isinstance(value, str) else as_written(value) for value in row)
        csv.writer(line, quoting=csv.QUOTE_ALL).writerow(cells)
        yield line.getvalue()


def _write_workbook(path: Path, tables: dict[str, list[Row]]) -> None:
    import xlsxwriter

    with xlsxwriter.Workbook(path, {"tmpdir": path.parent}) as book:
        book.set_properties({"created": FIXED_DATE})
        formats: dict[str, Any] = {}
        for name, rows in tables.items():
            sheet = book.add_worksheet(name)
            sheet.freeze_panes(1, 1)
            sheet.autofilter(0, 0, len(rows) - 1, len(rows[0]) - 1)
            head = book.add_format({"bold": True, "bottom": 1})
            for column, values in enumerate(zip(*rows, strict=True)):
                width = max(len(as_written(value)) for value in values) + 3
                sheet.set_column(column, column, min(max(width, _WIDTHS[0]), _WIDTHS[1]))
                sheet.write_string(0, column, values[0], head)
                for row, value in enumerate(values[1:], 1):
                    if value is not None:
                        write, shown = _cell_kind(sheet, value)
                        formats[shown] = formats.get(shown) or book.add_format({"num_format": shown})
                        write(row, column, value, formats[shown])


def _cell_kind(sheet: Any, value: Interpretation) -> tuple[Any, str]:
    """Return the method that writes the value, and its number format. Text is never a formula or a link."""
    if isinstance(value, Decimal):
        decimals = len(as_written(value).partition(".")[2])
        return sheet.write_number, f"0.{'0' * decimals}".rstrip(".")
    return (sheet.write_datetime, "yyyy-mm-dd") if isinstance(value, date) else (sheet.write_string, "@")
