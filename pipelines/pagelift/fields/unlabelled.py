"""Find the values that match a field's `unlabelled` and `letterhead` patterns."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence

from pagelift.document.numbers.dates import dates_in
from pagelift.fields.labels import key_of
from pagelift.fields.pieces import Piece
from pagelift.fields.spec import Field
from pagelift.fields.values import Candidate, Printed, Text, Way, matched_text

_LEAD_LENGTH = 12  # pieces
_TOP, _FOOT = 0.1, 0.85  # of the page's height
_DOMAIN = re.compile(r"(?:@|www\.|://)([\w.-]+)")
_SHORTEST_NAME = 4  # letters that are looked for in a domain


def unlabelled(field: Field, text: Text, taken: Sequence[Printed]) -> list[Candidate]:
    """Return the values of the first pattern that matches. `taken` has those of other fields, which are left out."""
    others = {(value.pieces[0], value.end, value.text) for value in taken}
    for pattern in (*field.unlabelled, *field.letterhead):
        matches = [
            (value, field.excluded.occur_in(_lead(piece, start)))
            for piece in text.pieces
            for start, value in _matches(field, pattern, piece, text)
            if (piece, value.end, value.text) not in others
        ]
        values = [value for value, is_excluded in matches if not is_excluded]
        if pattern in field.letterhead:
            values = _of_the_sender(
                values, {value.text for value, is_excluded in matches if is_excluded}, text
            )
        if values:
            return [Candidate(value, None, field.labels.group_count, Way.UNLABELLED) for value in values]
    return []


def _of_the_sender(values: Sequence[Printed], excluded: Collection[str], text: Text) -> list[Printed]:
    """Return the values that are the sender's: in the letterhead, or matching one of the document's domains.

    A name elsewhere may be the recipient's, so it counts only if the recipient was identified by a label.
    """
    values = [value for value in values if value.text not in excluded]
    own = [value for value in values if _is_in_letterhead(value.pieces[0]) or _has_a_domain(value, text)]
    return own or (values if excluded else [])


def _matches(
    field: Field, pattern: re.Pattern[str], piece: Piece, text: Text
) -> Iterator[tuple[int, Printed]]:
    for match in pattern.finditer(piece.plain):
        start = match.start(pattern.groupindex.get("value", 0))
        if field.type == "text":
            values = [(match.start(), matched_text(field, piece, match))]
        elif field.type == "date":
            starts = (match.start() + day.start for day in dates_in(match[0]))
            values = [(at, text.read(field, piece, at)) for at in starts]
        else:
            values = [(start, text.read(field, piece, start))] if start >= 0 else []
        yield from ((at, value) for at, value in values if value)


def _lead(piece: Piece, start: int) -> str:
    """Return the words that introduce a value: those before it in its line, or the label or heading over it."""
    if any(map(str.isalpha, before := piece.plain[:start].strip())):
        return before
    pieces = piece.sheet.pieces
    at = first = pieces.index(piece)
    while first and pieces[first - 1].block is piece.block and not piece.cell:
        first -= 1
    earlier = pieces[max(at - _LEAD_LENGTH, 0) : at]
    headings = [one for one in earlier if one.block.type == "heading"][-1:]
    heads = [one for one in earlier if one.below is piece or (one in headings and " " not in one.text)]
    left = piece.left
    if left and left.block is not piece.block and left.below and left.below.block is left.block:
        left = None  # a line of another address
    return " ".join(other.plain for other in (*heads, *pieces[first:at][:1], left) if other)


def _is_in_letterhead(piece: Piece) -> bool:
    """Return whether it is in a header or a footer, in one of the page's topmost blocks, or near an edge."""
    page, pieces = piece.sheet.page, piece.sheet.pieces
    top = piece.box.y0 if piece.cell else min(one.box.y0 for one in pieces if one.block is piece.block)
    sheet = piece.sheet.upright((0, 0, page.width, page.height))
    return (
        piece.block.type in ("header", "footer")
        or not any(one.box.y1 < top for one in pieces if one.block.type != "header")
        or (page.origin != "file" and not _TOP < (piece.box.y0 - sheet.y0) / sheet.height < _FOOT)
    )


def _has_a_domain(value: Printed, text: Text) -> bool:
    """Return whether the value's first word is in one of the document's web or e-mail addresses."""
    word = key_of(value.text.split()[0])
    domains = (key_of(domain) for piece in text.pieces for domain in _DOMAIN.findall(piece.plain))
    return len(word) >= _SHORTEST_NAME and any(domain.startswith(word) for domain in domains)
