"""Two blocks side by side with the same labels, as where two parties sign. Each is read from top to bottom."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import takewhile

from pagelift.forms.regrouping import take_out
from pagelift.geometry.boxes import union
from pagelift.inference.context import Context
from pagelift.records.items import Region, TextLine, Word
from pagelift.records.state import PageState
from pagelift.records.text.rows import Row, into_rows

_FEWEST_ROWS = 2  # with the same label twice
_LONGEST_LABEL = 3  # words
_MOST_HEADS = 3  # rows above the labels, that name the parties
# In ems:
_ALIGNED = 2.0  # between the starts of the second block's labels
_GUTTER = 0.8  # between the blocks, at least
_WIDEST_LEADING = 3.0  # between two rows


def run(page: PageState, context: Context) -> None:
    upright = page.upright
    level = [line for line in upright.lines if not line.rotation]
    if not context.settings.stages.layout.enabled or page.fields or not any(":" in one.text for one in level):
        return
    with context.timed("structure"):
        rows = into_rows(level)
        starts = {index: x for index, row in enumerate(rows) if (x := _second_label(row)) is not None}
        if len(starts) < _FEWEST_ROWS:
            return
        em, first, border = rows[min(starts)].size, min(starts), min(starts.values())
        heads = _heads(rows[: first + 1], border, em)
        body = _labelled(rows[first:], border, em)
        if max(starts.values()) - border > _ALIGNED * em or max(starts) >= first + len(body):
            return
        area = union(row.box for row in [*heads, *body])
        if not any(rule.touches(area) for rule in upright.rules.down):  # or else it is a table
            _part(page, [line for row in [*heads, *body] for line in row.lines], border)


def _words_of(row: Row) -> list[Word]:
    return [word for line in row.lines for word in line.words]


def _second_label(row: Row) -> float | None:
    """Where the label that opens the row stands a second time."""
    words = _words_of(row)
    texts = [word.text.rstrip("_") for word in words]
    length = next((at + 1 for at, text in enumerate(texts[:_LONGEST_LABEL]) if text.endswith(":")), 0)
    if not length:
        return None
    again = [at for at in range(length, len(texts)) if texts[at : at + length] == texts[:length]]
    return words[again[0]].box.x0 if len(again) == 1 else None


def _sides(words: Sequence[Word], border: float) -> tuple[list[Word], list[Word]]:
    return [one for one in words if one.box.cx < border], [one for one in words if one.box.cx >= border]


def _is_in_two(row: Row, border: float, em: float) -> bool:
    left, right = _sides(_words_of(row), border)
    return bool(left and right) and right[0].box.x0 - left[-1].box.x1 > _GUTTER * em


def _close_together(rows: Sequence[Row], em: float) -> list[Row]:
    """From the first on, until a wide gap."""
    kept = list(rows[:1])
    for row in rows[1:]:
        if -row.box.y_overlap(kept[-1].box) > _WIDEST_LEADING * em:
            break
        kept.append(row)
    return kept


def _heads(up_to_labels: Sequence[Row], border: float, em: float) -> list[Row]:
    above = _close_together(up_to_labels[::-1], em)[1 : 1 + _MOST_HEADS]
    return list(takewhile(lambda row: _is_in_two(row, border, em), above))[::-1]


def _labelled(from_labels: Sequence[Row], border: float, em: float) -> list[Row]:
    """One party may have more rows than the other."""

    def belongs(row: Row) -> bool:
        is_on_one_side = not all(_sides(_words_of(row), border))
        has_label = any(":" in word.text for word in _words_of(row)[:_LONGEST_LABEL])
        return _second_label(row) is not None or _is_in_two(row, border, em) or (is_on_one_side and has_label)

    return list(takewhile(belongs, _close_together(from_labels, em)))


def _part(page: PageState, lines: Sequence[TextLine], border: float) -> None:
    blocks: tuple[list[TextLine], list[TextLine]] = [], []
    cut: dict[TextLine, list[TextLine]] = {line: [] for line in lines}
    for line in lines:
        for block, words in zip(blocks, _sides(line.words, border), strict=True):
            parts = line.keeping(words)
            block.extend(parts)
            cut[line] += parts
    take_out(page, cut, {*blocks[0], *blocks[1]})
    whole = union(line.box for line in lines)
    for block in blocks:
        box = union(line.box for line in block)._replace(y0=whole.y0)
        page.regions.append(Region("paragraph", box, lines=block, form=whole, keeps_lines=True))
