"""Carry a change of text over to its spans and its lines."""

from __future__ import annotations

import re
from collections.abc import Sequence
from difflib import SequenceMatcher

from pagelift.records.errors import InputError
from pagelift.records.page import Block, Cell, Line, Span

# A word of an alphabet with spaces, or any other character.
_TOKEN = re.compile(r"[0-9A-Za-z\xc0-\u052f]+|\S")


def spans_after(new: Block | Cell, old: Block | Cell | None, field: str) -> list[Span] | None:
    """Move each old span with its words, and drop it if they changed. Raises InputError for an invalid new one."""
    spans = new.spans or []
    if spans and old and old.text != new.text:
        known = {(span.start, span.end) for span in old.spans or ()}
        places = _new_places(old.text, new.text)
        moved = (
            _moved(span, old.text, new.text, places) if (span.start, span.end) in known else span
            for span in spans
        )
        spans = [span for span in moved if span]
    elif old and spans == old.spans:
        return spans
    end = 0
    for span in spans:
        if not end <= span.start <= span.end <= len(new.text):
            raise InputError(
                f"{field}.spans: {span.start} to {span.end} must lie within `text`, and after the span before it"
            )
        end = span.end
    return spans or None


def _new_places(old: str, new: str) -> dict[int, int]:
    """For each character of the words that stay, return its offset in the new text by its offset in the old."""
    before, after = list(_TOKEN.finditer(old)), list(_TOKEN.finditer(new))
    matcher = SequenceMatcher(None, [one[0] for one in before], [one[0] for one in after], autojunk=False)
    return {
        source: target
        for a, b, size in matcher.get_matching_blocks()
        for first, second in zip(before[a : a + size], after[b : b + size], strict=True)
        for source, target in zip(range(*first.span()), range(*second.span()), strict=True)
    }


def _moved(span: Span, old: str, new: str, places: dict[int, int]) -> Span | None:
    text = old[span.start : span.end]
    start = places.get(span.end - len(text.lstrip()))
    if start is None or span.start + len(text.rstrip()) - 1 not in places:
        return None
    if not new.startswith(text.strip(), start):
        return None
    return span.model_copy(update={"start": start, "end": start + len(text.strip())})


def lines_with(text: str, lines: Sequence[Line]) -> list[Line]:
    """Spread a new text over the lines, so that each word that stays is on the line that it was on."""
    before = [(token, at) for at, line in enumerate(lines) for token in _TOKEN.findall(line.text)]
    if not before:
        return []
    after = list(_TOKEN.finditer(text))
    matcher = SequenceMatcher(None, [one[0] for one in before], [one[0] for one in after], autojunk=False)
    tokens: dict[int, list[re.Match[str]]] = {}
    for _, old_start, old_end, start, end in matcher.get_opcodes():
        for at in range(start, end):
            # Replaced words are shared out evenly, and inserted ones join the word before them.
            share = (at - start) * (old_end - old_start) // (end - start)
            source = old_start + share if old_end > old_start else max(0, old_start - 1)
            tokens.setdefault(before[source][1], []).append(after[at])
    return [_with_text(lines[at], text[own[0].start() : own[-1].end()]) for at, own in tokens.items()]


def _with_text(line: Line, text: str) -> Line:
    if _TOKEN.findall(text) == _TOKEN.findall(line.text):
        return line
    return line.model_copy(update={"text": " ".join(text.split()), "score": 1.0})
