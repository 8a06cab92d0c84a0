"""The CPU time of `pagelift parse` on a file, and on one with ten times the rows or slides.

The exit status is 1 if that takes more than twelve times as long. The ratio is also given without the time for a
file of one row or slide, which is mostly that of starting.
"""

from __future__ import annotations

import argparse
import sys
import tempfile
from collections.abc import Callable
from copy import deepcopy
from pathlib import Path

import docx
import pptx
import xlsxwriter
from docx.oxml.parser import OxmlElement
from pptx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from pptx.opc.package import Part
from pptx.opc.packuri import PackURI

from benchmarks.common.process import PAGELIFT, measure

_MOST_GROWTH = 12
_ROWS_ON_A_PAGE = 50


def _row(number: int) -> list[str]:
    return [f"Part {number}", "North quay", str(number % 97), f"{number * 1.37:.2f}"]


def word_table(path: Path, rows: int) -> None:
    """With page breaks stored in it, as Word stores them."""
    document = docx.Document()
    table = document.add_table(1, len(_row(0)))
    for cell, text in zip(table.rows[0].cells, _row(0), strict=True):
        cell.text = text
    first = table.rows[0]._tr
    for number in range(1, rows):
        row = deepcopy(first)
        for node, text in zip(row.iter("{*}t"), _row(number), strict=True):
            node.text = text
        if number % _ROWS_ON_A_PAGE == 0:
            next(row.iter("{*}t")).addprevious(OxmlElement("w:lastRenderedPageBreak"))
        first.getparent().append(row)
    document.save(str(path))


def workbook(path: Path, rows: int) -> None:
    with xlsxwriter.Workbook(path) as book:
        sheet, money = book.add_worksheet(), book.add_format({"num_format": "#,##0.00"})
        for number in range(rows):
            sheet.write_row(number, 0, [*_row(number)[:2], number % 97, number * 1.37], money)


def web_table(path: Path, rows: int) -> None:
    body = "".join(f"<tr><td>{'<td>'.join(_row(number))}" for number in range(rows))
    path.write_text(f"<!doctype html><style>td {{ font-weight: normal }}</style><table>{body}</table>")


def slides(path: Path, count: int) -> None:
    """The slides are copies of one, since python-pptx takes ever longer to add another."""
    deck = pptx.Presentation()
    first = deck.slides.add_slide(deck.slide_layouts[1])
    first.shapes.title.text, first.placeholders[1].text = "Berth NUMBER", "\n".join(_row(0) * 2)
    listing, xml = deck.element.sldIdLst, first.part.blob
    for number in range(2, count + 1):
        name = PackURI(f"/ppt/slides/slide{number}.xml")
        part = Part(name, CONTENT_TYPE.PML_SLIDE, deck.part.package, xml.replace(b"NUMBER", b"%d" % number))
        part.relate_to(first.slide_layout.part, RELATIONSHIP_TYPE.SLIDE_LAYOUT)
        listing.append(entry := deepcopy(listing[0]))
        entry.id, entry.rId = 255 + number, deck.part.rels._add_relationship(RELATIONSHIP_TYPE.SLIDE, part)
    deck.save(str(path))


_KINDS: dict[str, tuple[Callable[[Path, int], None], int]] = {
    "docx": (word_table, 5000),
    "xlsx": (workbook, 5000),
    "html": (web_table, 5000),
    "pptx": (slides, 500),
}


def cpu_seconds(suffix: str, size: int, repeats: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        _KINDS[suffix][0](path := Path(folder, f"input.{suffix}"), size)
        command: list[str | Path] = [PAGELIFT, "parse", path, "-j", "1", "-o"]
        return min(measure([*command, Path(folder, str(run))]).cpu for run in range(repeats))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kinds", nargs="+", choices=_KINDS, default=list(_KINDS))
    parser.add_argument("--repeats", type=int, default=3, help="the least time counts")
    args, worst = parser.parse_args(), 0.0
    for suffix in args.kinds:
        size = _KINDS[suffix][1]
        start, small, large = (cpu_seconds(suffix, count, args.repeats) for count in (1, size, 10 * size))
        worst, growth = max(worst, large / small), (large - start) / (small - start)
        print(
            f"{suffix}: 1: {start:.2f} s, {size:,}: {small:.2f} s, {10 * size:,}: {large:.2f} s; "
            f"{large / small:.1f} times in all, {growth:.1f} times without the start",
            flush=True,
        )
    return int(worst > _MOST_GROWTH)


if __name__ == "__main__":
    sys.exit(main())
