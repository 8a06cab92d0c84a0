"""What stands among the text: figures, listings and formulas."""

from __future__ import annotations

import re

from training.table_pages import words
from training.whole_pages import wording
from training.whole_pages.parts import pictures, text
from training.whole_pages.parts.captions import titled
from training.whole_pages.sheet import Sheet, div, grid
from training.whole_pages.theme import MONOSPACE

_NARROWEST_CHART = 150  # points
_AS_A_LINK = "color: #25c; text-decoration: underline; font-style: italic"


def _drawing(sheet: Sheet, width: float) -> str:
    kinds = {
        pictures.chart: 6,
        pictures.ring: 1.5,
        pictures.bars: 1,
        pictures.steps: 1,
        pictures.screenshot: 1.5,
        pictures.sketch: 1.5,
    }
    kinds[pictures.schematic] = 0.2 if sheet.theme.is_designed else 2.5
    return str(sheet.weighted(kinds)(sheet, width))


def figure(sheet: Sheet, width: float) -> str:
    if width < _NARROWEST_CHART or sheet.chance(0.3):
        height = min(sheet.pick(200, 350), width * sheet.between(0.3, 0.8))
        content = div(pictures.photograph(sheet, width * sheet.between(0.6, 1), height), "text-align: center")
    elif width > 2.2 * _NARROWEST_CHART and sheet.chance(0.35):
        count = min(sheet.pick(2, 2, 3), int(width / _NARROWEST_CHART))
        parts = [_drawing(sheet, width / count - 15) for _ in range(count)]
        if sheet.theme.is_designed:
            return grid(
                [titled(sheet, part, "Chart", is_above=True) for part in parts], "1fr " * count, "gap: 20pt"
            )
        content = grid(parts, "1fr " * count, "gap: 20pt")
    else:
        content = _drawing(sheet, width)
    if sheet.chance(0.2):
        credit = sheet.pick("({} et al. 2018)", "Source: {}", "Photo: {}", "{}").format(
            wording.proper_name(sheet.random)
        )
        style = f"font-size: {sheet.pick(0.8, 0.9, 1)}em; text-align: {sheet.pick('left', 'center', 'right')}"
        content += sheet.block(
            "credit",
            credit,
            f"{style}; {sheet.pick('', 'font-weight: bold', _AS_A_LINK, 'font-style: italic')}",
        )
    whole = titled(sheet, content, sheet.pick("Figure", "Figure", "Fig.", "Chart"), sheet.chance(0.25))
    panel = sheet.pick(f"background: {sheet.theme.tint}", "border: 0.6pt solid #888")
    return div(whole, f"{panel}; padding: 1pt 5pt; margin: 1em 0") if sheet.chance(0.15) else whole


def listing(sheet: Sheet, _width: float) -> str:
    random, lines, depth = sheet.random, [], 0
    for _ in sheet.times(1, sheet.pick(1, 4, 14, 14)):
        first, second, third = (words.word(random) for _ in range(3))
        forms = [
            f"{first} = {second}({third}, {random.randint(0, 99)});",
            f"if ({first}.{second} &gt; 0) {{",
            f"# {words.label(random, random.randint(1, 6))}",
            f'"{first}": "{second}",',
            f"$ {first} --{second} /{third}",
            f"return {first}_{second}",
            f"{first:16}{second:14}// {third}",
            "}",
            "",
        ]
        lines.append("  " * depth + random.choice(forms))
        depth = max(0, depth + lines[-1].count("{") - lines[-1].count("}"))
    if sheet.chance(0.2):  # a function's name, and its body after an empty line
        body = [f"   {line}" for line in lines]
        lines = [f"{words.word(random)}({words.word(random)[0]}):", *[""] * sheet.pick(0, 1, 1), *body]
    frame = sheet.pick(
        "", "margin-left: 2em", "background: #f4f4f4", "background: #f4f4f4", "border: 0.5pt solid"
    )
    font = f"{sheet.pick('', '', '', 'bold')} {sheet.pick(0.8, 0.9, 1)}em/{sheet.between(1.1, 1.6)}"
    style = f"font: {font} '{sheet.pick(*MONOSPACE * 3, sheet.theme.font)}'; "
    style += f"margin: 0.7em 0; padding: 0.4em; text-align: left; {frame}"
    if sheet.chance(0.25):
        lines = [f"{number:2}   {line}" for number, line in enumerate(lines, 1)]
    if sheet.chance(0.3):
        lines = [re.sub(r"if|return|#.*", '<b style="color: #27a">\\g<0></b>', line) for line in lines]
    return sheet.block(
        "code",
        '<pre style="font: inherit; margin: 0; white-space: pre-wrap">' + "\n".join(lines) + "</pre>",
        style,
    )


def introduced_listing(sheet: Sheet, width: float) -> str:
    """On a page full of listings, the prose is what stands out."""
    return sheet.pick(text.lead_in(sheet), text.paragraph(sheet, longest=1)) + listing(sheet, width)


def _term(sheet: Sheet, depth: int = 0) -> str:
    letter, index = f"<mi>{sheet.pick(*'xyzabnkfTPαβλθ')}</mi>", f"<mi>{sheet.pick(*'ijn012')}</mi>"
    simple = [
        letter,
        f"<msub>{letter}{index}</msub>",
        f"<msup>{letter}<mn>2</mn></msup>",
        f"<mn>{sheet.pick(1, 2, 4)}</mn>{letter}",
    ]
    if depth > 1 or sheet.chance(0.6):
        return sheet.pick(*simple)
    upper, lower = (f"<mrow>{_sum(sheet, depth + 1)}</mrow>" for _ in range(2))
    limits = f"<munderover><mo>∑</mo><mrow>{index}<mo>=</mo><mn>1</mn></mrow><mi>n</mi></munderover>"
    return sheet.pick(
        f"<mfrac>{upper}{lower}</mfrac>",
        f"<msqrt>{upper}</msqrt>",
        limits + upper,
        f"{letter}<mo>(</mo>{upper}<mo>)</mo>",
    )


def _sum(sheet: Sheet, depth: int = 0) -> str:
    return f"<mo>{sheet.pick('+', '−')}</mo>".join(
        _term(sheet, depth) for _ in sheet.times(1, 2 if depth else 3)
    )


def displayed_formula(sheet: Sheet, _width: float) -> str:
    number = f"({sheet.random.randint(1, 40)})" if sheet.chance(0.6) else ""
    maths = f'<math display="block" style="flex: 1">{_term(sheet)}<mo>=</mo>{_sum(sheet)}</math>'
    return sheet.block(
        "formula", f"{maths}<span>{number}</span>", "display: flex; align-items: center; margin: 1em 0"
    )


def formula(sheet: Sheet, width: float) -> str:
    shown = displayed_formula(sheet, width)
    if sheet.chance(0.4):  # a few words lead on to the next formula
        link = words.label(
            sheet.random, sheet.random.randint(1, 7), sheet.pick("lower", "sentence")
        ) + sheet.pick("", "", ":")
        return (
            shown
            + sheet.block("paragraph", link, sheet.pick("", "", "font-style: italic"))
            + formula(sheet, width)
        )
    after = f"where {wording.sentence(sheet.random).lower()}"
    return shown + (sheet.block("paragraph", after, "margin-bottom: 0.5em") if sheet.chance(0.5) else "")
