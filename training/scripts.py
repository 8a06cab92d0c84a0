"""Lines of print in each script, for the network that tells them apart.

The words are the names of countries, languages and currencies, as Debian's iso-codes translates them.
"""

from __future__ import annotations

import gettext
import subprocess
from functools import cache
from pathlib import Path
from random import Random

import cv2
import numpy as np
import pycountry
from PIL import Image, ImageDraw, ImageFont

from pagelift.geometry.arrays import Array
from pagelift.networks.writing import SCRIPTS, strip_graph
from training.examples import save_examples

_LANGUAGES = {
    "Latin": ("de", "fr", "es", "it", "pl", "cs", "tr", "vi", "nl", "id"),
    "Chinese": ("zh_CN", "zh_TW", "ja"),
    "Korean": ("ko",),
    "Cyrillic": ("ru", "uk", "bg", "sr"),
    "Greek": ("el",),
    "Arabic": ("ar", "fa"),
    "Devanagari": ("hi_IN", "mr"),
    "Thai": ("th",),
    "Tamil": ("ta",),
    "Telugu": ("te",),
    "Hebrew": ("he",),
    "Bengali": ("bn",),
}
# How often each script is drawn. Those that look alike need more lines.
_SHARES = {"Latin": 5, "Cyrillic": 3, "Greek": 2, "Chinese": 2}
_DOMAINS = ("iso3166-1", "iso639-3", "iso4217", "iso15924")
_WORDS = (2, 7)  # in a line, at least and at most
_MOST_DIGITS = 6
_SIZES = (14, 40)  # pixels
_MARGINS = (0.05, 0.45)  # ems around the print
_STRETCH = (0.75, 1.25)
_MOST_BLUR = 0.045  # ems
_MOST_NOISE = 14  # shades
_MOST_SLANT = 0.012
_THRESHOLDS = (90, 190)  # shades, for a 1-bit scan
# Shares of the lines, or of their words:
_ONE_BIT = 0.3
_UPSIDE_DOWN = 0.35  # a page that can't be read is often turned the wrong way
_CAPITALS = 0.2
_SMALL_LETTERS = 0.5
_NUMBERS = 0.1
_NUMBERS_ALONE = 0.1  # they count as Latin
_PUNCTUATED = 0.15


@cache
def _words(language: str) -> list[str]:
    tables = pycountry.countries, pycountry.languages, pycountry.currencies, pycountry.scripts
    names, words = [entry.name for table in tables for entry in table], set()
    for domain in _DOMAINS:
        translated = gettext.translation(domain, pycountry.LOCALES_DIR, [language], fallback=True).gettext
        words |= {word for name in names if translated(name) != name for word in translated(name).split()}
    if language in _LANGUAGES["Latin"]:
        return sorted(words)
    return sorted(word for word in words if not any(sign.isascii() for sign in word))


@cache
def _fonts(pattern: str) -> list[list[str]]:
    """The family and the file of each installed font that fits."""
    query = ["fc-list", f":{pattern}:outline=true", "--format", "%{family[0]}\t%{file}\n"]
    rows = subprocess.run(query, capture_output=True, text=True, check=True).stdout.splitlines()
    return sorted(row.split("\t") for row in rows if "Math" not in row and "Symbol" not in row)


def _font(language: str, random: Random) -> str:
    """Each family is as likely, however many styles it has."""
    fonts = _fonts("lang=" + language.lower().replace("_", "-").removesuffix("-in"))
    chosen = random.choice(sorted({family for family, _ in fonts}))
    return random.choice([file for family, file in fonts if family == chosen])


def _text(language: str, font: str, random: Random) -> str:
    words = random.choices(_words(language), k=random.randint(*_WORDS))
    if any(file == font for _, file in _fonts("charset=2c-3a")):  # it has digits and punctuation
        has_numbers_alone = language in _LANGUAGES["Latin"] and random.random() < _NUMBERS_ALONE
        for at in range(0 if has_numbers_alone else 1, len(words)):
            if has_numbers_alone or random.random() < _NUMBERS:
                words[at] = str(random.randrange(10 ** random.randint(1, _MOST_DIGITS)))
            if random.random() < _PUNCTUATED:
                words[at] += random.choice(".,:-")
    text, case = " ".join(words), random.random()
    return text.upper() if case < _CAPITALS else text.lower() if case > 1 - _SMALL_LETTERS else text


def _printed(text: str, file: str, random: Random) -> Array:
    size = random.randint(*_SIZES)
    font = ImageFont.truetype(file, size)
    left, top, right, bottom = font.getbbox(text)
    above, below = (round(size * random.uniform(*_MARGINS)) for _ in range(2))
    picture = Image.new("L", (int(right - left) + 2 * above, int(bottom - top) + above + below), "white")
    ImageDraw.Draw(picture).text((above - left, above - top), text, "black", font)
    stretch, slant = random.uniform(*_STRETCH), random.uniform(-_MOST_SLANT, _MOST_SLANT)
    matrix = np.array([(stretch, 0, 0), (slant, 1, -slant * picture.width / 2)])
    shades = cv2.warpAffine(
        np.asarray(picture), matrix, (round(picture.width * stretch), picture.height), borderValue=(255,)
    )
    shades = cv2.GaussianBlur(shades, (0, 0), size * random.uniform(_MOST_BLUR / 10, _MOST_BLUR))
    noisy = shades + np.random.default_rng(random.getrandbits(32)).normal(
        0, random.uniform(0, _MOST_NOISE), shades.shape
    )
    if random.random() < _ONE_BIT:
        noisy = 255.0 * (noisy > random.uniform(*_THRESHOLDS))
    if random.random() < _UPSIDE_DOWN:
        noisy = np.rot90(noisy, 2)
    return np.asarray(noisy.clip(0, 255), np.uint8)


def write_examples(folder: Path, count: int, seed: int) -> None:
    file, random = folder / f"{seed:05d}.script.npz", Random(seed)
    if file.exists():
        return
    examples = []
    for script in random.choices(SCRIPTS, [_SHARES.get(script, 1) for script in SCRIPTS], k=count):
        language = random.choice(_LANGUAGES[script])
        font = _font(language, random)
        graph = strip_graph(_printed(_text(language, font, random), font, random))
        examples.append((graph, np.tile(np.array(SCRIPTS) == script, (len(graph.features), 1))))
    save_examples(file, examples)
