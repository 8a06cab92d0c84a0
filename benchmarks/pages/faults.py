"""Compare a page's output with its truth. A page is right if it has none of these faults:

    lost      a block's words are missing
    torn      they are there, but not whole, together and in their order
    order     blocks of one flow come in another order
    missed    a heading is no heading
    invented  a heading that the truth does not allow
    table     less than 90% of a table's cells have their right neighbours
    boxed     running text or a heading stands inside a table

Only letters and digits are compared. Heading levels, list marks, emphasis, where a paragraph ends, and extra
text such as a running header or a chart's labels are not judged.
"""

from __future__ import annotations

import re
from collections import Counter
from itertools import pairwise

from rapidfuzz import fuzz, process
from rapidfuzz.distance import Levenshtein

from benchmarks.pages.loading import Block, Grid, Output, Span, letters, words

FAULTS = ("lost", "torn", "order", "missed", "invented", "table", "boxed")
_SHORT = 12  # letters; a shorter block must be found exactly
_SLIPS = 0.03  # the share of a longer block's letters that may differ
_FEWEST_SLIPS = 2  # letters, as of a note's mark
_TINY = 3  # letters; a shorter block could be anywhere, and is not judged
_LEAST_RECALL = 0.9  # of a table's pairs of neighbours
_SAME_CELL = 90  # percent
_PROSE = 60  # letters; a shorter line in a table may be its title or unit
_SENTENCE = 15  # words
_WHOLE_WORDS = 0.75  # the share of a block's words that must be found whole
_USED = "\0"

_Pair = tuple[str, str, str]


def _digits(text: str) -> str:
    return re.sub(r"\D", "", text)


def _neighbours(grid: Grid) -> set[_Pair]:
    """Each cell's text with the next other text to its right, and below it."""
    # A row of one text, such as a section's name, may or may not span the table.
    grid = [list(texts) if len(texts := set(row) - {""}) == 1 and row[0] else row for row in grid]
    columns = [[row[x] for row in grid if x < len(row)] for x in range(max(map(len, grid)))]
    return {
        (way, a, b)
        for way, lines in (("right", grid), ("below", columns))
        for line in lines
        for a, b in pairwise(filter(None, line))
        if a != b
    }


def _recall(truth: Grid, grids: list[Grid]) -> float:
    known = {cell for row in truth for cell in row}

    def as_in_truth(cell: str) -> str:
        close = cell not in known and process.extractOne(
            cell, known, scorer=fuzz.ratio, score_cutoff=_SAME_CELL
        )
        return close[0] if close and _digits(close[0]) in _digits(cell) else cell

    found = {pair for grid in grids for pair in _neighbours([[as_in_truth(c) for c in row] for row in grid])}
    wanted = _neighbours(truth)
    return len(wanted & found) / len(wanted) if wanted else 1.0


def _share_in(span: Span, others: list[Span]) -> float:
    covered = {at for start, end in others for at in range(max(start, span[0]), min(end, span[1]))}
    return len(covered) / max(1, span[1] - span[0])


def _find(block: Block, free: str, output: Output, after: int) -> Span | None:
    """Of several places, the first after the block before it. A short text is first sought as a whole block or cell."""
    wanted = letters(block.text)
    places = [match.span() for match in re.finditer(re.escape(wanted), free)]
    if places:
        headings = [(start, end) for start, end, _ in output.headings]
        return min(
            places,
            key=lambda span: (
                block.kind == "heading" and not _share_in(span, headings),
                len(wanted) < _SHORT and not set(span) <= output.edges,
                span[0] < after,
                abs(span[0] - after),
            ),
        )
    if len(wanted) < _SHORT or not free:
        return None
    slips = int(max(_FEWEST_SLIPS, _SLIPS * len(wanted)))
    padded = free.ljust(len(wanted), _USED)
    near = fuzz.partial_ratio_alignment(wanted, padded)
    assert near
    shifts = range(-min(slips, 8), min(slips, 8) + 1)
    spans = [(max(0, near.dest_start + a), near.dest_end + b) for a in shifts for b in shifts]
    best = min(spans, key=lambda span: Levenshtein.distance(wanted, padded[slice(*span)]))
    found = padded[slice(*best)]
    has_digits = len(wanted) >= _PROSE or _digits(wanted) in _digits(found)
    return best if has_digits and Levenshtein.distance(wanted, found) <= slips else None


def _locate(blocks: list[Block], output: Output) -> None:
    """Long blocks first, since a short one may also be a part of one."""
    free = output.letters
    for table in (block for block in blocks if block.kind == "table" and output.tables):
        start, end, grid = max(output.tables, key=lambda found: _recall(table.grid, [found[2]]))
        if _recall(table.grid, [grid]) >= _LEAST_RECALL and not any(b.span == (start, end) for b in blocks):
            table.span = start, end
    for sizes in (range(_PROSE, 10**9), range(_SHORT, _PROSE), range(_TINY, _SHORT)):
        last: dict[int, int] = {}
        for block in blocks:
            if len(letters(block.text)) in sizes:
                block.span = _find(block, free, output, last.get(block.flow, 0))
                if block.span:
                    start, end = block.span
                    free = free[:start] + _USED * (end - start) + free[end:]
            if block.span:
                last[block.flow] = block.span[1]


def faults_of(blocks: list[Block], output: Output) -> list[tuple[str, str]]:
    _locate(blocks, output)
    headings = [(start, end) for start, end, _ in output.headings]
    tables = [(start, end) for start, end, _ in output.tables]
    stacked = {a + b for _, _, grid in output.tables for _, a, b in _neighbours(grid)}
    found = []
    for block in blocks:
        size, own = len(letters(block.text)), Counter(words(block.text))
        is_present = (own & output.words).total() >= _WHOLE_WORDS * own.total()
        if block.kind == "table":
            if (share := _recall(block.grid, [grid for _, _, grid in output.tables])) < _LEAST_RECALL:
                found.append(("table", f"{share:.0%} of {block.grid[0]}"))
        elif (
            block.kind == "optional"
            or size < _TINY
            or (block.kind == "row" and letters(block.text) in stacked)
        ):
            continue
        elif not block.span:
            found.append(("torn" if is_present else "lost", block.text))
        elif (
            own.total() >= _SENTENCE and not is_present
        ):  # its letters are there, with spaces in other places
            found.append(("torn", block.text))
        elif _share_in(block.span, tables) > 0.5:
            if block.kind == "heading" or (block.kind == "text" and size >= _PROSE):
                found.append(("boxed", block.text))
        elif block.kind == "heading" and _share_in(block.span, headings) < 0.7:
            found.append(("missed", block.text))
    allowed = [block for block in blocks if block.kind in ("heading", "either", "optional")]
    for start, end, text in output.headings:
        is_named = any(
            fuzz.partial_ratio(letters(text), letters(b.text)) >= _SAME_CELL for b in allowed if not b.span
        )
        is_covered = _share_in((start, end), [block.span for block in allowed if block.span]) >= 0.6
        if end - start > 1 and not is_named and not is_covered:
            found.append(("invented", text))
    return found + _order_faults(blocks)


def _order_faults(blocks: list[Block]) -> list[tuple[str, str]]:
    found = []
    for flow in sorted({block.flow for block in blocks}):
        placed = [
            (block.text[:40] or "a table", block.span)
            for block in blocks
            if block.flow == flow and block.span and block.kind != "optional"
            if block.kind in ("heading", "table") or len(letters(block.text)) >= _SHORT
        ]
        found += [
            ("order", f"{second} comes before {first}")
            for (first, (start, _)), (second, (_, end)) in pairwise(placed)
            if end <= start
        ]
    return found
