"""Check each repair of the text layer: switch it off, and let OCR judge the lines that change."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from functools import partial
from pkgutil import resolve_name
from typing import Any
from unittest.mock import patch

from benchmarks.text.ours import our_texts
from benchmarks.text.samples import Line
from pagelift.inference.context import Context
from pagelift.inputs.pdf.canvas import PdfCanvas
from pagelift.inputs.pdf.glyphs.numbering import Numbering
from pagelift.inputs.pdf.glyphs.rewriting import Corrections
from pagelift.inputs.pdf.text.characters import Characters
from pagelift.records.items import TextLine, Word

_Function = Callable[..., Any]


def _nothing(*_: Any) -> None:
    """Stand in for a repair that changes its argument."""


def _unchanged(first: Any, *_: Any) -> Any:
    return first


def _none_found(*_: Any) -> list[Any]:
    return []


def _unsettled(_canvas: Any, _recording: Any, repaired: Any, _fonts: Any, wrong: Any, *_: Any) -> Any:
    return repaired, wrong


# Each repair by the name under which it is called, with a function that stands in for it and does nothing.
REPAIRS: dict[str, _Function] = {
    "text.layer.actual_text_corrections": lambda *_: Corrections(),
    "text.layer.correct_type3_sizes": _nothing,
    "glyphs.repair.check_numbering": lambda *_: Numbering({}, {}),
    "glyphs.repair._by_tex_code": _nothing,
    "glyphs.repair.by_number": _nothing,
    "text.layer.join_at_raised_marks": _nothing,
    "text.layer.part_clipped_cells": _nothing,
    "text.spaces._restore_spaces_in_tight_lines": _nothing,
    "text.spaces._adds_no_gaps_between_scripts": _nothing,
    "text.layer.repairs": _none_found,
    "glyphs.repair._checked": lambda *arguments: arguments[1],
    "text.layer.scrambled_fonts": lambda *_: set(),
    "text.layer.settled": _unsettled,
    "text.layer.unseen": _none_found,
    "text.layer.clipped": lambda *_: ({}, []),
    "text.layer.resolve_overlaps": _nothing,
    "text.layer.part_stacked_words": _nothing,
    "text.layer.join_negations": _nothing,
    "text.layer.read_grids": lambda *_: set(),
    "text.layer.join_accents": _nothing,
    "text.layer.join_circles": _nothing,
    "text.layer.drop_second_codes": _nothing,
    "text.layer.type_underscores": _nothing,
    "text.layer.drop_spaces_without_room": _nothing,
    "text.layer.put_in_reading_order": _nothing,
    "text.layer.with_fractions": _unchanged,
    "text.spaces._restore_narrow_spaces": _nothing,
    "text.spaces._drop_spaces_of_a_wide_pitch": _nothing,
    "text.spaces._drop_false_spaces": _nothing,
    "text.spaces._restore_spaces_after_signs": _nothing,
    "text.spaces._drop_spaces_beside_ideographs": _nothing,
    "text.spaces._restore_spaces_after_ideographs": _nothing,
    "text.words.without_letter_spacing": _unchanged,
    "text.words._with_tex_quotes": _unchanged,
    "text.lines.with_marks_attached": _unchanged,
}


def texts_without_each(
    canvas: PdfCanvas, lines: Sequence[Line], context: Context
) -> Iterator[tuple[str, list[str | None]]]:
    """Yield the name of each repair that does something on this page, and the lines' texts without it."""
    active = set[str]()
    with ExitStack() as stack:
        for name in REPAIRS:
            target = f"pagelift.inputs.pdf.{name}"
            stack.enter_context(patch(target, partial(_watched, name, resolve_name(target), active)))
        our_texts(canvas, lines, context)
    for name in sorted(active):
        with patch(f"pagelift.inputs.pdf.{name}", REPAIRS[name]):
            texts = our_texts(canvas, lines, context)
        yield name, texts


def _watched(name: str, repair: _Function, active: set[str], *arguments: Any) -> Any:
    idle = _summary([arguments[0], REPAIRS[name](*arguments)])
    result = repair(*arguments)
    if _summary([arguments[0], result]) != idle:
        active.add(name)
    return result


def _summary(value: Any) -> str:
    """Return the text that a repair's argument or result holds, whatever its type."""
    match value:
        case Characters():
            return "".join(map(value.spelling, range(len(value)))) + "\n" * len(value.lines[0])
        case Word():
            return " " * value.spaced + value.text
        case TextLine():
            return value.text
        case (glyph, str(text), _):  # a glyph with its repair
            return "x" if text != glyph.character else ""
        case list() | tuple() | set():
            return "".join(map(_summary, value))
        case Corrections():
            return "x" * len(value.set_aside)
        case dict() | str():
            return str(value)
    return "x" if isinstance(value, int) else ""
