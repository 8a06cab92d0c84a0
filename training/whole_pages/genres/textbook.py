"""Pages of a textbook, where position suggests the wrong role for a short line and only its type shows the right one."""

from __future__ import annotations

from training.table_pages import words
from training.whole_pages.parts import floats, pictures, text
from training.whole_pages.parts.captions import caption
from training.whole_pages.sheet import Sheet, grid

_QUESTION_WORDS = ("What", "Why", "How", "Is", "Can", "Does", "Which")


def _remark(sheet: Sheet, width: float) -> str:
    """Return a display, and one short sentence in the body's type that has space above it as a heading does."""
    sentence = sheet.pick(
        words.label(sheet.random, sheet.random.randint(3, 8), "sentence") + ".",
        f"{sheet.pick(*_QUESTION_WORDS)} {words.label(sheet.random, sheet.random.randint(2, 7), 'lower')}?",
    )
    display = sheet.weighted({floats.displayed_formula: 4, floats.listing: 1})(sheet, width)
    return str(display + sheet.block("paragraph", sentence, f"margin-bottom: {sheet.theme.gap:.2f}em"))


def _titled_pictures(sheet: Sheet, width: float) -> str:
    """Return pictures with their caption below them, and a heading in large type above."""
    title = words.label(sheet.random, sheet.random.randint(2, 10), sheet.pick("title", "sentence"))
    title += words.sometimes(sheet.random, f" ({sheet.random.randint(1500, 2030)})", 0.3) + sheet.pick(
        "", "."
    )
    style = f"font-size: {sheet.between(1.25, 1.8)}em; line-height: 1.2; margin: 1.2em 0 0.7em; "
    style += (
        f"text-align: {sheet.pick('center', 'center', 'left')}; {sheet.pick('', '', 'font-weight: bold')}"
    )
    count, height = sheet.pick(1, 2), sheet.between(90, 220)
    photographs = [pictures.photograph(sheet, width / count - 15, height) for _ in range(count)]
    return (
        sheet.block("heading", title, style)
        + grid(photographs, "1fr " * count, "gap: 15pt; break-inside: avoid")
        + caption(sheet, "Figure")
    )


def _section(sheet: Sheet, _width: float) -> str:
    return text.heading(sheet)


def textbook_body(sheet: Sheet, width: float) -> str:
    parts = [text.heading(sheet, 0) if sheet.chance(0.6) else "", text.paragraph(sheet, width)]
    for _ in sheet.times(2, 4):
        parts += [sheet.weighted({_remark: 3, _titled_pictures: 1, _section: 1})(sheet, width)]
        parts += [text.paragraph(sheet, width, 4)]
    return "".join(parts)
