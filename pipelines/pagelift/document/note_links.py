"""Link each footnote to its mark. A wrong link is worse than none, so a note whose mark is in doubt stays as it is."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from pagelift.records.page import Block, Cell, Span
from pagelift.records.spans import shifted, within
from pagelift.records.text.notes import Mark, marks_in, opening_mark

_NO_MARKS = ("footnote", "header", "footer", "code", "formula", "figure", "seal")
_FEWEST_CITATIONS = 2  # raised numbers without a note, for the page to cite its sources that way


class _Place(NamedTuple):
    block: int  # its index
    item: Block | Cell
    mark: Mark


class NoteLinks:
    """Links footnotes to their marks, page by page, and gives each a name that is unique in the document."""

    def __init__(self) -> None:
        self._used: Counter[str] = Counter()

    def link(self, blocks: Sequence[Block]) -> None:
        notes = {
            index: mark.name
            for index, block in enumerate(blocks)
            if block.type == "footnote" and (mark := opening_mark(block.text))
        }
        if not notes:
            return
        for table in (block for block in blocks if block.cells):  # they are still the extraction's own
            table.cells = [cell.model_copy() for cell in table.cells or ()]
        places = _places(blocks)
        without_note = {place.mark.name for place in places if not place.mark.may_be_an_exponent} - set(
            notes.values()
        )
        cites_by_number = sum(map(str.isdigit, without_note)) >= _FEWEST_CITATIONS
        free = list(places)
        for index, name in notes.items():
            alike = [place for place in free if place.mark.name == name and place.block < index]
            if len(alike) == sum(other == name and at >= index for at, other in notes.items()):
                alike = alike[:1]  # as many marks as notes, as in a text beside its translation
            own = [place for place in alike if not place.mark.may_be_an_exponent]
            if not own and len(alike) == 1 and _is_in_sequence(alike[0], places):
                own = alike
            if cites_by_number and name.isdigit():
                own = [place for place in own if place.block == own[0].block]
            if own:
                blocks[index].note = self._new_name(name)
                free = [place for place in free if not any(place is taken for taken in alike)]
            for place in own:
                _set_mark(place, blocks[index].note)

    def _new_name(self, name: str) -> str:
        self._used[name] += 1
        return name if self._used[name] == 1 else f"{name}-{self._used[name]}"


def _places(blocks: Sequence[Block]) -> list[_Place]:
    return [
        _Place(index, item, mark)
        for index, block in enumerate(blocks)
        if block.type not in _NO_MARKS
        for item in _texts_of(block)
        for mark in marks_in(item.text)
        if not any(span.latex or "code" in span.styles for span in within(item.spans, mark.start, mark.end))
    ]


def _texts_of(block: Block) -> Sequence[Block | Cell]:
    return block.cells or [block]


def _is_in_sequence(place: _Place, places: Sequence[_Place]) -> bool:
    """Return whether a mark's number is consecutive with the previous or the next mark's."""
    numbered = [other for other in places if other.mark.name.isdigit()]
    at, number = next(at for at, other in enumerate(numbered) if other is place), int(place.mark.name)
    return any(
        0 <= at + step < len(numbered)
        and numbered[at + step].mark.name == str(number + step)
        and not numbered[at + step].mark.may_be_an_exponent
        for step in (-1, 1)
    )


def _set_mark(place: _Place, note: str | None) -> None:
    item, (_, start, end, _) = place.item, place.mark
    is_raised = any("superscript" in span.styles for span in within(item.spans, start, end))
    mark = Span(start=start, end=end, styles=["superscript"] if is_raised else [], note=note)
    item.spans = [*within(item.spans, 0, start), mark, *shifted(within(item.spans, end, len(item.text)), end)]
