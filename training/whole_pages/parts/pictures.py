"""Photographs, icons, charts and drawings. Those with words on them are blocks."""

from __future__ import annotations

import base64
import io
import math
import re

from PIL import Image

from training.table_pages import drawings, words
from training.whole_pages import wording
from training.whole_pages.sheet import Sheet, div, grid, span

_LABEL_SIZE = re.compile(r'font-size="([\d.]+)"')
_PHOTOGRAPH_SIDE = 48  # pixels
_THIN = 'fill="none" stroke="#333" stroke-width="0.6"'


def _svg(width: float, height: float, parts: list[str], size: float = 8) -> str:
    view = f'width="{width:.0f}pt" viewBox="0 0 {width:.0f} {height:.0f}" font-size="{size:.1f}"'
    return f"<svg {view}>{''.join(parts)}</svg>"


def _label(x: float, y: float, text: object, more: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" {more}>{text}</text>'


def blurred_image(sheet: Sheet) -> str:
    """The address of an image of random, dark or light shades."""
    side, darkest = sheet.pick(3, 6, 16), sheet.pick(0, 0, 90)
    shades = bytes(
        darkest + byte * 2 // 3 - 5 * bool(darkest) for byte in sheet.random.randbytes(3 * side * side)
    )
    file = io.BytesIO()
    Image.frombytes("RGB", (side, side), shades).resize((_PHOTOGRAPH_SIDE,) * 2).save(file, "JPEG")
    return f"data:image/jpeg;base64,{base64.b64encode(file.getvalue()).decode()}"


def photograph(sheet: Sheet, width: float, height: float) -> str:
    """Only its place and size matter."""
    return f'<img src="{blurred_image(sheet)}" style="width: {width:.0f}pt; height: {height:.0f}pt">'


def icon(sheet: Sheet, side: float) -> str:
    outline = " ".join(f"{sheet.between(0, side)},{sheet.between(0, side)}" for _ in range(7))
    shapes = [
        f'<circle cx="{side / 2}" cy="{side / 2}" r="{side / 2}" fill="{sheet.theme.accent}"/>',
        f'<polygon points="0,0 {side},{side / 2} 0,{side}" fill="{sheet.theme.accent}"/>',
        f'<polygon points="{outline}" fill="none" stroke="{sheet.theme.accent}"/>',
    ]
    return _svg(side, side, [sheet.pick(*shapes)])


def logo(sheet: Sheet, role: str) -> str:
    name = sheet.pick(
        words.word(sheet.random).title(), words.word(sheet.random).upper(), words.name(sheet.random)[:5]
    )
    style = (
        f"font: bold {sheet.between(13, 26)}pt/1 '{sheet.theme.display_font}'; color: {sheet.theme.accent}"
    )
    return sheet.block(role, icon(sheet, sheet.between(14, 26)) * sheet.chance(0.7) + span(name, style))


def chart(sheet: Sheet, width: float) -> str:
    draw = sheet.pick(drawings.chart, drawings.chart, drawings.chart, drawings.pie, drawings.diagram)
    html = draw(sheet.random, width)
    picture = html[html.index("<svg") : html.index("</svg>") + len("</svg>")].replace(
        "#79c", sheet.theme.accent
    )
    if sheet.theme.is_designed and sheet.chance(0.6):
        picture = picture.replace('stroke="#555" stroke-width="0.6"/>', 'stroke="none"/>', sheet.pick(5, 99))
    scale, weight = sheet.pick(1, 1, 1.2, 1.5), sheet.pick("normal", "normal", "bold")
    picture = _LABEL_SIZE.sub(lambda size: f'font-size="{float(size[1]) * scale:.1f}"', picture)
    if sheet.chance(0.3):  # the names along one axis are set apart from the numbers along the other
        picture = picture.replace(
            'text-anchor="middle"', 'text-anchor="middle" font-weight="bold" style="font-size: 1em"'
        )
    if sheet.chance(0.35):  # a chart may bring its own legend, or the name of an axis
        legend = "&emsp;".join(f"■ {words.word(sheet.random).title()}" for _ in sheet.times(2, 4))
        name = words.label(sheet.random, 3, sheet.pick("upper", "title", "sentence"))
        style = f"font-size: {sheet.pick(0.75, 0.9)}em; font-weight: {sheet.pick(400, 700)}"
        picture += div(sheet.pick(legend, name, f"{name}<br>{words.unit(sheet.random)}"), style)
    return sheet.block("figure", picture, f"text-align: center; font-weight: {weight}; line-height: 1.2")


def ring(sheet: Sheet, width: float) -> str:
    """A ring with large print in its middle, and labels around it or a legend beside it."""
    side, random, has_legend = min(width, sheet.between(130, 260)), sheet.random, sheet.chance(0.4)
    middle, size, centred = side / 2, sheet.theme.size * sheet.between(0.7, 1.1), 'text-anchor="middle"'
    parts = [
        f'<circle cx="{middle}" cy="{middle}" r="{0.25 * side}" fill="none" stroke="{sheet.theme.accent}" '
        f'stroke-width="{0.1 * side}" stroke-dasharray="{0.3 * side} 2"/>',
        _label(
            middle, middle, sheet.between(1, 99), f'{centred} font-size="{side / 9:.1f}" font-weight="bold"'
        ),
        _label(middle, middle + 1.4 * size, words.word(random), centred),
    ]
    count, share_size = random.randint(3, 7), size * sheet.pick(1, 1, 1.3, 1.7)
    for index in range(count):
        name, share = words.word(random).title(), f"{random.randint(1, 60)}%"
        if has_legend:
            y = 0.25 * side + 1.6 * size * index
            parts += [_label(0.9 * side, y, f"● {name}"), _label(0.9 * side + 10 * size, y, share)]
        else:
            angle = 2 * math.pi * (index + random.random() / 3) / count
            x, y = middle + 0.39 * side * math.cos(angle), middle + 0.4 * side * math.sin(angle)
            parts.append(_label(x, y, share, f'{centred} font-weight="bold" font-size="{share_size:.1f}"'))
            parts += [
                _label(x, y + 1.2 * size * (row + 1), words.word(random).title(), centred)
                for row in sheet.times(1, 2)
            ]
    return sheet.block("figure", _svg(side + 12 * size * has_legend, side, parts, size), "text-align: center")


def bars(sheet: Sheet, width: float) -> str:
    """Bars without axes, with a name before each and a number behind it."""
    size, first_year = sheet.theme.size * sheet.between(0.75, 1), sheet.pick(0, 2015)
    pitch, left, count = (
        size * sheet.between(1.5, 2.6),
        (4 if first_year else 10) * size,
        sheet.random.randint(2, 8),
    )
    parts = []
    for row in range(count):
        y, length = pitch * (row + 0.7), sheet.between(0.1, 1) * max(20, width - left - 5 * size)
        bar = f'<rect x="{left}" y="{y - size}" width="{length}" height="{0.7 * pitch}" fill="{sheet.theme.accent}"/>'
        name = first_year + row if first_year else words.word(sheet.random).title()
        parts += [_label(0, y, name), bar, _label(left + length + 4, y, f"{length:.1f}")]
    return sheet.block("figure", _svg(width, pitch * count, parts, size))


def schematic(sheet: Sheet, width: float) -> str:
    """A circuit or a technical drawing: wires, boxes, and scraps of text, some of them in columns."""
    height, size, parts = sheet.between(120, 380), sheet.between(4.5, 9), []
    for _ in sheet.times(6, 30):
        x, y = sheet.between(0.05, 0.8) * width, sheet.between(0.1, 0.85) * height
        across, down = sheet.between(0.03, 0.2) * width, sheet.between(-0.1, 0.15) * height
        parts.append(
            f'<path d="M{x:.0f},{y:.0f} h{across:.0f} v{down:.0f} {sheet.pick("", "z", "h-20")}" {_THIN}/>'
        )
        scrap = sheet.pick(
            words.name(sheet.random)[:6], sheet.between(0, 40), words.word(sheet.random).upper()
        )
        parts.append(_label(x, y - 2, scrap))
    for _ in sheet.times(0, 2):
        x, y, pins = (
            sheet.between(0.1, 0.6) * width,
            sheet.between(0.05, 0.4) * height,
            sheet.random.randint(3, 8),
        )
        parts.append(
            f'<path d="M{x:.0f},{y:.0f} h{12 * size} v{1.5 * size * pins + 4} h-{12 * size} z" {_THIN}/>'
        )
        for pin in range(1, pins + 1):
            level = y + 1.5 * size * pin
            parts += [_label(x + inset * size, level, f"P{sheet.pick(*'ABC')}{pin}") for inset in (0.5, 9)]
            parts += [f'<path d="M{x:.0f},{level:.0f} h-25" {_THIN}/>', _label(x - 15, level - 1, pin)]
    return sheet.block("figure", _svg(width, height, parts, size), "text-align: left")


def sketch(sheet: Sheet, width: float) -> str:
    """Curves, or a photograph, with a few labels of any size in and around them."""
    width, height = width * sheet.between(0.5, 1), sheet.between(80, 240)

    def point(margin: float) -> tuple[float, float]:
        return sheet.between(margin, 0.92 - margin) * width, sheet.between(
            0.08 + margin, 0.98 - margin
        ) * height

    curves = ("M{},{} Q{},{} {},{}".format(*point(0.1), *point(0.1), *point(0.1)) for _ in sheet.times(3, 14))
    parts = [f'<path d="{curve}" {_THIN}/>' for curve in curves]
    if sheet.chance(0.3):
        parts.append(
            f'<image href="{blurred_image(sheet)}" x="25%" y="12%" width="50%" height="76%" preserveAspectRatio="none"/>'
        )
    look = f'font-weight="{sheet.pick(400, 400, 700)}" font-style="{sheet.pick("normal", "italic")}"'
    for _ in sheet.times(1, 12):
        name = sheet.pick(
            sheet.pick(*"xyABpαβ123"),
            words.word(sheet.random),
            f"({sheet.pick(*'abc')})",
            wording.title(sheet.random, 2),
        )
        parts.append(_label(*point(0), name, look))
    return sheet.block(
        "figure", _svg(width, height, parts, sheet.theme.size * sheet.between(0.6, 1.4)), "text-align: center"
    )


def steps(sheet: Sheet, width: float) -> str:
    """Boxes with a few words each, and arrows between them."""
    theme, count = sheet.theme, max(2, min(sheet.pick(3, 4, 5), int(width / 70)))
    look = sheet.pick(
        "border: 0.8pt solid", f"background: {theme.tint}", f"background: {theme.accent}; color: white"
    )
    look += f"; padding: {sheet.between(0.4, 1.5)}em 0.3em; border-radius: {sheet.pick(0, 6, 30)}pt"
    arrow = _svg(16, 10, ['<path d="M0,4 h8 v-4 l8,5 l-8,5 v-4 h-8 z" fill="#666"/>'])
    parts = []
    for _ in sheet.times(1, 3):
        for at in range(count):
            parts += [arrow] * bool(at) + [
                div(wording.title(sheet.random, 4), look) if sheet.chance(0.9) else ""
            ]
    style = f"gap: 1.5em 3pt; align-items: center; text-align: center; font: {sheet.pick('', 'bold')} 0.85em/1.15 sans-serif"
    return sheet.block("figure", grid(parts, " 16pt ".join(["1fr"] * count), style))


def screenshot(sheet: Sheet, width: float) -> str:
    """Or a map or an infographic: a picture with words of all sizes on it."""
    width, height = width * sheet.between(0.6, 1), sheet.between(90, 230)
    parts = [
        f'<image href="{blurred_image(sheet)}" width="100%" height="100%" preserveAspectRatio="none"/>',
        f'<rect x="4" y="14" width="{sheet.pick(0, 70, 96)}%" height="85%" fill="#f4f4f4"/>',
    ]
    top, is_post = sheet.between(12, 40), sheet.chance(0.3)
    while top < height - 10:
        size, left = sheet.theme.size * sheet.pick(0.6, 0.8, 1, 1.4), sheet.between(5, 0.5 * width)
        left = 12 if is_post else left
        text = words.label(
            sheet.random, max(1, int((0.8 if is_post else sheet.between(0.1, 0.45)) * width / size / 4))
        )
        parts.append(_label(left, top, text, f'font-size="{size:.1f}" font-weight="{sheet.pick(400, 700)}"'))
        top += size * sheet.between(1.3, 4)
    return sheet.block("figure", _svg(width, height, parts), "text-align: center")
