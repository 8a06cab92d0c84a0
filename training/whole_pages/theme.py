"""The typographic choices that all parts of one page share."""

from __future__ import annotations

import colorsys
from dataclasses import dataclass
from random import Random

_SERIF = ("Liberation Serif", "Caladea", "Noto Serif", "TeX Gyre Pagella", "TeX Gyre Schola", "EB Garamond")
_SANS = ("Liberation Sans", "Carlito", "Noto Sans", "Lato", "Open Sans", "Roboto", "TeX Gyre Adventor")
_LIGHT = ("Lato Light", "Roboto Light", "Open Sans Light")
_STRONG = ("Lato Medium", "Roboto Medium", "Open Sans Semibold", "Lato Black", "Roboto Condensed")
MONOSPACE = ("Liberation Mono", "DejaVu Sans Mono", "TeX Gyre Cursor")
BULLETS = ("•", "•", "•", "•", "–", "-", "▪", "■", "○", "►", "●", "›", "»", "✓", "*", "+", "→", "o", "·")
LEVELS = 3  # of headings


@dataclass(frozen=True)
class Theme:
    is_designed: (
        bool  # as a brochure is, with colours and panels; otherwise as a word processor or TeX sets it
    )
    font: str
    display_font: str
    size: float  # points
    leading: float  # ems
    ink: str
    accent: str
    tint: str
    align: str
    indent: float  # ems, of a paragraph's first line
    gap: float  # ems between paragraphs
    item_gap: float  # ems between a list's items
    bullet: str
    numbering: str  # of headings: none, decimal, roman, letter, word or sign
    headings: tuple[str, ...]  # the CSS of each level


def random_theme(random: Random, is_designed: bool) -> Theme:
    font = random.choice(
        (*_SANS, *_SANS, *_LIGHT, *_SERIF[:3]) if is_designed else (*_SERIF, *_SERIF[:2], *_SANS[:3])
    )
    font = random.choice(MONOSPACE) if not is_designed and random.random() < 0.04 else font
    display_font = font if random.random() < 0.6 else random.choice((*_SANS, *_STRONG, *_SERIF[:3]))
    hue = random.random()
    accent = _colour(hue, random.uniform(0.2, 0.45), random.uniform(0.5, 1))
    is_indented = random.random() < (0.08 if is_designed else 0.45)
    is_double_spaced = not is_designed and random.random() < 0.14
    leading = random.uniform(1.7, 2.8) if is_double_spaced else random.uniform(1.1, 1.55)
    gap = random.choice([0, 0, 0.5]) if is_indented else random.uniform(0.35, 1.0) * leading
    colours = [accent, accent, "inherit"] if is_designed or random.random() < 0.2 else ["inherit"]
    tint = _colour(hue, random.uniform(0.85, 0.96), random.choice([0, 0.5]))
    return Theme(
        is_designed=is_designed,
        font=font,
        display_font=display_font,
        size=random.uniform(7, 10.5) if is_designed else random.uniform(8.5, 12.5),
        leading=leading,
        ink=random.choice(["#000", "#222", "#444", "#555"]) if is_designed else "#000",
        accent=accent,
        tint=tint,
        align="justify" if random.random() < (0.2 if is_designed else 0.55) else "left",
        indent=random.choice([1, 1, 1.5, 2, 2, 3, 3.5, 6]) if is_indented else 0,
        gap=gap,
        item_gap=random.choice([0, 0, 0.2, 0.4, 0.7]),
        bullet=random.choice(BULLETS),
        numbering=random.choice(
            ["none"] * (12 if is_designed else 4) + ["decimal"] * 4 + ["roman", "letter", "word", "sign"]
        ),
        headings=tuple(
            _heading(
                random, level, display_font, random.choice(colours), tint, is_designed, display_font != font
            )
            for level in range(LEVELS)
        ),
    )


def _colour(hue: float, lightness: float, saturation: float) -> str:
    return "#" + "".join(
        f"{round(255 * part):02x}" for part in colorsys.hls_to_rgb(hue, lightness, saturation)
    )


def _heading(
    random: Random, level: int, font: str, colour: str, tint: str, is_designed: bool, has_own_font: bool
) -> str:
    sizes = ((1, 1.2, 1.4, 1.6, 2), (1, 1.1, 1.2, 1.35), (1, 1, 1, 1.08))[level]
    size = random.choice(sizes) * (random.uniform(1, 1.25) if is_designed and level < 2 else 1)
    is_bold, is_italic = random.random() < 0.72, random.random() < 0.1 * (1 + level)
    has_capitals, is_underlined = random.random() < 0.16, random.random() < 0.04
    stands_out = (
        size > 1.15 or is_italic or has_capitals or is_underlined or colour != "inherit" or has_own_font
    )
    style = [
        f"font: {'italic' * is_italic} {'bold' * (is_bold or not stands_out)} "
        f"{size:.2f}em/{random.uniform(1.1, 1.3):.2f} '{font}'",
        f"color: {colour}",
        f"margin: {random.uniform(0.6, 1.6):.2f}em 0 {random.choice([0, 0.1, 0.3, 0.5, 0.8, 1.2])}em",
        f"text-align: {'center' if random.random() < (0.07 if is_designed or level else 0.25) else 'left'}",
        f"letter-spacing: {0.08 * (has_capitals and random.random() < 0.3)}em",
        "break-after: avoid",
    ]
    style += ["text-transform: uppercase"] * has_capitals + ["text-decoration: underline"] * is_underlined
    if level < 2 and random.random() < 0.25:
        ornaments = [
            "border-bottom: 0.7pt solid; padding-bottom: 0.2em",
            "border-top: 1pt solid; padding-top: 0.3em",
            f"background: {tint}; padding: 0.2em 0.4em",
            f"background: {'#444' if colour == 'inherit' else colour}; color: white; padding: 0.25em 0.5em",
        ]
        style.append(random.choice(ornaments))
    return "; ".join(style)
