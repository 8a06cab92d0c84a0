"""What stands among the text: tables, figures, listings and formulas, with their captions and notes."""

from __future__ import annotations

import math
import re

from training.documents import wording
from training.documents.sheet import Sheet, grid
from training.documents.theme import MONOSPACE
from training.pages import drawings, words
from training.pages.genres import random_table
from training.pages.html_pages import HtmlDocument

_NARROWEST_CHART = 150  # points
_LABEL_SIZE = re.compile(r'font-size="([\d.]+)"')
_CELL_COLOUR = re.compile(r"(?<=; )color: #\w{6}")  # by which the generator of tables marks its cells


def caption(sheet: Sheet, word: str) -> str:
    tag, number = (
        sheet.pick("b", "b", "span"),
        sheet.pick("{}.", "{}:", "{}", "2.{}.", "3-{}").format(sheet.random.randint(1, 20)),
    )
    text = (
        wording.title(sheet.random, 12)
        if sheet.chance(0.6)
        else wording.prose(sheet.random, sheet.pick(1, 1, 2, 3))
    )
    label = f"<{tag}>{word} {number}</{tag}> " if sheet.chance(0.9) else ""
    style = (
        f"font-size: {sheet.pick(0.8, 0.9, 1)}em; line-height: 1.25; margin: {sheet.between(0.3, 0.9)}em 0; "
    )
    style += sheet.pick("", "", "font-weight: bold; ", "font-style: italic; ") + sheet.pick(
        "", "text-align: center"
    )
    return sheet.block("caption", label + text, style)


def notes(sheet: Sheet) -> str:
    style = f"font-size: {sheet.between(0.7, 0.9)}em; line-height: 1.2; margin-top: 0.3em"
    if sheet.chance(0.6):
        return sheet.block(
            "paragraph", f"{sheet.pick('Source', 'Note')}: {wording.sentence(sheet.random)}", style
        )
    form = sheet.pick("<sup>{}</sup>", "({})", "*{}", "{}.")
    return "".join(
        sheet.block("footnote", f"{form.format(n + 1)} {wording.sentence(sheet.random)}", style)
        for n in sheet.times(1, 3)
    )


def _titled(sheet: Sheet, content: str, word: str, is_above: bool) -> str:
    """A designed page gives a table or a chart a heading, where others give a caption."""
    above = below = ""
    if sheet.theme.is_designed and sheet.chance(0.6):
        above = sheet.block("heading", wording.title(sheet.random), sheet.theme.headings[2])
        if sheet.chance(0.3):
            above += sheet.block("paragraph", f"({words.phrase(sheet.random, 3)})", "font-size: 0.85em")
    elif sheet.chance(0.7):
        above, below = (caption(sheet, word), "") if is_above else ("", caption(sheet, word))
    below += notes(sheet) if sheet.chance(0.3) else ""
    return f'<div style="margin: {sheet.between(0.6, 1.8)}em 0; break-inside: avoid">{above}{content}{below}</div>'


def table(sheet: Sheet, width: float) -> str:
    if sheet.chance(0.2):
        return text_table(sheet, width)
    size = min(sheet.theme.size * sheet.pick(1, 1, 0.9, 0.8), width / 24)
    made = random_table(sheet.random, 0.85 * width / size)
    made.is_wide |= sheet.theme.is_designed
    style = f"font-size: {size:.1f}pt; margin: 0 {sheet.pick('auto', '0')}"
    html = _CELL_COLOUR.sub("", HtmlDocument(sheet.random, is_for_browser=True).table(made, style, size))
    if sheet.theme.is_designed and sheet.chance(0.6):
        head = sheet.pick(f"background: {sheet.theme.accent}; color: white", f"color: {sheet.theme.accent}")
        html = html.replace("#dde6ee", "transparent").replace(
            "<tr>", f'<tr style="{head}">', made.header_rows
        )
    return _titled(sheet, sheet.block("table", html), "Table", sheet.chance(0.8))


def text_table(sheet: Sheet, width: float) -> str:
    """A table whose cells hold sentences and lists, as in a register of risks."""
    theme = sheet.theme
    count = max(2, min(sheet.pick(2, 3, 4, 5), int(width / theme.size / 10)))
    rule = sheet.pick("border: 0.5pt solid #888", f"border-bottom: 0.6pt solid {theme.accent}")
    cell = f'<td style="{rule}; padding: 0.4em; vertical-align: top; {{}}">{{}}</td>'
    head = sheet.pick(f"background: {theme.accent}; color: white", f"background: {theme.tint}", "")
    rows = [
        "".join(
            cell.format(f"font-weight: bold; {head}", wording.title(sheet.random, 3)) for _ in range(count)
        )
    ]
    label_style, listed = sheet.pick("font-weight: bold", ""), sheet.random.randint(1, 2 * count)
    for _ in sheet.times(2, 5):
        texts = [wording.sentence(sheet.random) if sheet.chance(0.85) else "" for _ in range(1, count)]
        if listed < count:
            texts[listed - 1] = "<br>".join(f"• {wording.title(sheet.random)}" for _ in sheet.times(1, 4))
        label = cell.format(label_style, wording.title(sheet.random, 4))
        rows.append(label + "".join(cell.format("", text) for text in texts))
    style = f"width: 100%; border-collapse: collapse; font-size: {sheet.pick(0.85, 1)}em; "
    style += "line-height: 1.25; text-align: left"
    html = f'<table style="{style}">{"".join(f"<tr>{row}</tr>" for row in rows)}</table>'
    return _titled(sheet, sheet.block("table", html), "Table", is_above=True)


def photograph(sheet: Sheet, width: float, height: float) -> str:
    """Blots of colour. Only their place and size matter."""
    blots = "".join(
        f'<circle cx="{sheet.between(0, width)}" cy="{sheet.between(0, height)}" r="{sheet.between(0.1, 0.4) * height}" '
        f'fill="#{sheet.random.getrandbits(24):06x}"/>'
        for _ in range(8)
    )
    ground = f'<rect width="100%" height="100%" fill="#{sheet.random.getrandbits(24) & 0xBFBFBF:06x}"/>'
    return f'<svg width="{width:.0f}pt" viewBox="0 0 {width:.0f} {height:.0f}">{ground}{blots}</svg>'


def chart(sheet: Sheet, width: float) -> str:
    draw = sheet.pick(drawings.chart, drawings.chart, drawings.chart, drawings.pie, drawings.diagram)
    html = draw(sheet.random, width)
    picture = html[html.index("<svg") : html.index("</svg>") + len("</svg>")].replace(
        "#79c", sheet.theme.accent
    )
    scale, weight = sheet.pick(1, 1, 1.2, 1.5), sheet.pick("normal", "normal", "bold")
    picture = _LABEL_SIZE.sub(lambda size: f'font-size="{float(size[1]) * scale:.1f}"', picture)
    if sheet.chance(0.3):  # a chart may bring its own title or legend
        line = f'<div style="font-size: {sheet.pick(0.75, 0.9)}em; font-weight: {sheet.pick(400, 700)}">{{}}</div>'
        legend = "&emsp;".join(f"■ {words.word(sheet.random).upper()}" for _ in sheet.times(2, 4))
        picture += line.format(sheet.pick(legend, words.label(sheet.random, 3, sheet.pick("upper", "title"))))
    return sheet.block("figure", picture, f"text-align: center; font-weight: {weight}; line-height: 1.2")


def ring(sheet: Sheet, width: float) -> str:
    """A ring or a disc with large print in its middle, and labels around it."""
    side, random = min(width, sheet.between(130, 260)), sheet.random
    middle, size = side / 2, sheet.theme.size * sheet.between(0.7, 1.1)
    parts = [
        f'<circle cx="{middle}" cy="{middle}" r="{0.25 * side}" fill="none" stroke="{sheet.theme.accent}" '
        f'stroke-width="{0.1 * side}" stroke-dasharray="{0.3 * side} 2"/>',
        f'<text x="{middle}" y="{middle}" font-size="{side / 9:.1f}" font-weight="bold">{sheet.between(1, 99)}</text>',
        f'<text x="{middle}" y="{middle + 1.4 * size}">{words.word(random)}</text>',
    ]
    count = random.randint(3, 8)
    for index in range(count):
        angle = 2 * math.pi * (index + random.random() / 3) / count
        x, y = middle + 0.39 * side * math.cos(angle), middle + 0.4 * side * math.sin(angle)
        parts.append(f'<text x="{x:.1f}" y="{y:.1f}">{words.word(random).title()}</text>')
        parts.append(
            f'<text x="{x:.1f}" y="{y + 1.2 * size:.1f}" font-weight="bold">{random.randint(1, 60)}%</text>'
        )
    view = f'width="{side:.0f}pt" viewBox="0 0 {side:.0f} {side:.0f}" text-anchor="middle" font-size="{size:.1f}"'
    return sheet.block("figure", f"<svg {view}>{''.join(parts)}</svg>", "text-align: center")


def screenshot(sheet: Sheet, width: float) -> str:
    """Or an infographic: a picture with words of all sizes on it."""
    width, height = width * sheet.between(0.6, 1), sheet.between(90, 230)
    picture, top, labels = photograph(sheet, width, height), sheet.between(12, 40), []
    while top < height - 10:
        size, left = sheet.theme.size * sheet.pick(0.6, 0.8, 1, 1.4), sheet.between(5, 0.5 * width)
        text = wording.title(sheet.random, max(1, int(0.45 * width / size / 4)))
        labels.append(
            f'<text x="{left}" y="{top}" font-size="{size:.1f}" font-weight="{sheet.pick(400, 700)}">{text}</text>'
        )
        top += size * sheet.between(1.3, 4)
    veil = '<rect x="4" y="4" width="96%" height="94%" fill="white" opacity="0.8"/>'
    return sheet.block("figure", picture.replace("</svg>", f"{veil}{''.join(labels)}</svg>"))


def figure(sheet: Sheet, width: float) -> str:
    if width < _NARROWEST_CHART or sheet.chance(0.35):
        content = photograph(sheet, width * sheet.between(0.6, 1), min(200, width * sheet.between(0.3, 0.8)))
    elif width > 2.2 * _NARROWEST_CHART and sheet.chance(0.3):
        content = grid([chart(sheet, width / 2 - 10) for _ in range(2)], "1fr 1fr", "gap: 20pt")
    else:
        content = sheet.pick(chart, chart, chart, ring, screenshot)(sheet, width)
    if sheet.chance(0.15):
        credit = sheet.pick("({} et al. 2018)", "Source: {}", "Photo: {}").format(
            wording.proper_name(sheet.random)
        )
        style = f"font-size: {sheet.pick(0.8, 0.9, 1)}em; text-align: {sheet.pick('left', 'center', 'right')}"
        content += sheet.block("caption", credit, f"{style}; font-weight: {sheet.pick(400, 400, 700)}")
    return _titled(sheet, content, sheet.pick("Figure", "Fig.", "Chart"), sheet.chance(0.25))


def listing(sheet: Sheet, _width: float) -> str:
    random, lines, depth = sheet.random, [], 0
    for _ in sheet.times(1, 14):
        first, second, third = (words.word(random) for _ in range(3))
        forms = [
            f"{first} = {second}({third}, {random.randint(0, 99)});",
            f"if ({first}.{second} &gt; 0) {{",
            f"# {words.label(random, random.randint(1, 6))}",
            f'"{first}": "{second}",',
            f"$ {first} --{second} /{third}",
            f"return {first}_{second}",
            "}",
            "",
        ]
        lines.append("  " * depth + random.choice(forms))
        depth = max(0, depth + lines[-1].count("{") - lines[-1].count("}"))
    frame = sheet.pick("", "margin-left: 2em", f"background: {sheet.theme.tint}", "border: 0.5pt solid")
    style = f"font: {sheet.pick(0.8, 0.9)}em/1.3 '{sheet.pick(*MONOSPACE)}'; margin: 0.7em 0; padding: 0.4em; {frame}"
    return sheet.block(
        "code",
        '<pre style="font: inherit; margin: 0; white-space: pre-wrap">' + "\n".join(lines) + "</pre>",
        style,
    )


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


def formula(sheet: Sheet, _width: float) -> str:
    number = f"({sheet.random.randint(1, 40)})" if sheet.chance(0.6) else ""
    maths = f'<math display="block" style="flex: 1">{_term(sheet)}<mo>=</mo>{_sum(sheet)}</math>'
    shown = sheet.block(
        "formula", f"{maths}<span>{number}</span>", "display: flex; align-items: center; margin: 0.7em 0"
    )
    after = f"where {wording.sentence(sheet.random, is_plain=True).lower()}"
    return shown + (sheet.block("paragraph", after, "margin-bottom: 0.5em") if sheet.chance(0.5) else "")
