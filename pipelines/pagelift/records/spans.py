"""Keep styled spans in place while their text changes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from pagelift.records.page import Block, Cell, Span, StyleName

_PLAIN = Span(start=0, end=0, styles=[])


def shifted(spans: Sequence[Span] | None, by: int) -> list[Span]:
    return [span.model_copy(update={"start": span.start + by, "end": span.end + by}) for span in spans or ()]


def without_character(spans: Sequence[Span] | None, position: int) -> list[Span] | None:
    moved = [
        span.model_copy(
            update={"start": span.start - (span.start > position), "end": span.end - (span.end > position)}
        )
        for span in spans or ()
    ]
    return [span for span in moved if span.start < span.end] or None


def meaningful(spans: Sequence[Span] | None, with_links: bool = False) -> list[Span]:
    """Keep only the spans that affect meaning: scripts, strikethrough, formulas and footnote marks.

    Links are kept if `with_links` is set. Headings and cells show no other styles.
    """
    kept: list[Span] = []
    for span in spans or ():
        styles: list[StyleName] = [
            style for style in span.styles if style in ("superscript", "subscript", "strikethrough")
        ]
        link = span.link if with_links else None
        if span.latex:
            kept.append(span)
        elif span.note:
            kept.append(Span(start=span.start, end=span.end, styles=styles, note=span.note))
        elif (
            kept
            and not kept[-1].note
            and (kept[-1].end, kept[-1].styles, kept[-1].link) == (span.start, styles, link)
        ):
            kept[-1].end = span.end
        elif styles or link:
            kept.append(Span(start=span.start, end=span.end, styles=styles, link=link))
    return kept


def pieces(text: str, spans: Sequence[Span]) -> Iterator[tuple[str, Span]]:
    """Yield the whole text in pieces, each with its span. Text between spans gets an empty, unstyled span."""
    position = 0
    for span in spans:
        yield text[position : span.start], _PLAIN
        yield text[span.start : span.end], span
        position = span.end
    yield text[position:], _PLAIN


def within(spans: Sequence[Span] | None, start: int, end: int) -> list[Span]:
    """The parts of the spans that lie in a range, counted from its start."""
    return [
        span.model_copy(update={"start": max(span.start, start) - start, "end": min(span.end, end) - start})
        for span in spans or ()
        if span.start < end and start < span.end
    ]


def note_marks(block: Block) -> list[Span]:
    """The marks of footnotes in a block's text, or in its cells."""
    return [span for item in (block, *(block.cells or ())) for span in item.spans or () if span.note]


def plain_text(item: Block | Cell, with_dollars: bool = False) -> str:
    """Return the text for a format without styles.

    Struck-through text is marked as in Markdown, since it would otherwise be read as valid.
    """
    parts = []
    for part, span in pieces(item.text, meaningful(item.spans)):
        part = f"${span.latex.strip()}$" if span.latex and with_dollars else part
        parts.append(f"~~{part}~~" if "strikethrough" in span.styles else part)
    return "".join(parts)


def on_one_line(cell: Cell, with_dollars: bool = False) -> str:
    """A cell's plain text, for a format in which a line is a row."""
    return plain_text(cell, with_dollars).replace("\n", " ")


def lines_of(text: str, spans: Sequence[Span] | None) -> list[tuple[str, list[Span]]]:
    """Each line of a text, with its part of the spans."""
    if not spans:
        return [(line, []) for line in text.split("\n")]
    lines, start = [], 0
    for line in text.split("\n"):
        end = start + len(line)
        lines.append((line, within(spans, start, end)))
        start = end + 1
    return lines
