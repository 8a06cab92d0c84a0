"""Footnotes that the page model has run together, or taken for text. The marks on the page say where each begins."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from pagelift.geometry.boxes import union
from pagelift.records.items import Candidate, TextLine
from pagelift.records.text.notes import marks_in, opening_mark
from pagelift.records.text.rows import Row, into_rows

_SMALL_PRINT = 0.95  # against the size of the line that has the mark


def with_notes_parted(candidates: Sequence[Candidate]) -> list[Candidate]:
    marked: dict[str, list[TextLine]] = {}
    for line in (
        line for one in candidates if one.kind not in ("footnote", "code", "figure") for line in one.lines
    ):
        for mark in marks_in(line.text):
            if not mark.may_be_an_exponent:
                marked.setdefault(mark.name, []).append(line)
    if not marked:
        return list(candidates)
    return [part for candidate in candidates for part in _parted(candidate, marked)]


def _parted(block: Candidate, marked: dict[str, list[TextLine]]) -> Iterator[Candidate]:
    rows = into_rows(block.lines) if block.kind in ("footnote", "paragraph", "list_item", "footer") else []
    starts, names = list[int](), set[str]()
    for at, row in enumerate(rows):
        mark = opening_mark(row.text)
        if mark and mark.name not in names and _opens_a_note(block, rows, at, marked.get(mark.name, ())):
            starts.append(at)
            names.add(mark.name)
    if not starts:
        yield block
        return
    for start, end in zip([0, *starts], [*starts, len(rows)], strict=True):
        if lines := [line for row in rows[start:end] for line in row.lines]:
            label = "footnote" if start in starts else block.label
            yield replace(block, label=label, box=union(line.box for line in lines), lines=lines)


def _opens_a_note(block: Candidate, rows: Sequence[Row], at: int, marked: Sequence[TextLine]) -> bool:
    """A number at the start of a later line may just be a page or a year that was cited."""
    row = rows[at]
    hosts = [line for line in marked if line not in block.lines and line.box.cy < row.box.y0]
    is_raised = row.lines[0].words[0].style.superscript
    is_small = any(row.size < _SMALL_PRINT * line.size for line in hosts)
    follows_a_sentence = not at or (
        rows[at - 1].text.endswith((".", ")", "。")) and opening_mark(rows[0].text)
    )
    return bool(hosts and (is_raised or (follows_a_sentence and (is_small or block.kind == "footnote"))))
