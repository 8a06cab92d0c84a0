"""Find the language of a page that the default recogniser can't read."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pagelift.geometry.arrays import Array
from pagelift.geometry.imaging import grey, strip_along
from pagelift.inference.context import Context
from pagelift.networks.running import predict
from pagelift.networks.writing import SCRIPTS, strip_graph
from pagelift.ocr.lines import OcrLine
from pagelift.records.errors import UnavailableError

_LINES_SEEN = 16
_LONG_LINE = 4  # times as long as thick
_HEIGHT = 48  # pixels
_WELL_READ = 0.9  # a line's score
_FULLY_READ = (
    0.9  # characters for each thickness of its length; a recogniser skips letters that it does not know
)
_UNREAD = 0.5  # such characters; with fewer, a line is not in Latin script
_GREEK_SHARE = 0.5  # of the letters that were read
_SURE = 0.9  # the chance of a line's script
_FOREIGN_SHARE = 0.3  # of the length of the lines that were looked at
_FEWEST_GREEK = 10  # letters
_ONLY_VIETNAMESE = "ươƯƠ"
_VIETNAMESE_SHARE = 0.005  # of the characters
_FEWEST_VIETNAMESE = 2


class Writing(NamedTuple):
    name: str
    languages: tuple[str, ...] = ()  # those whose recognisers read it, the best first


_GREEK = Writing("Greek", ("el",))
FOREIGN = (
    Writing("Korean", ("ko",)),
    Writing("Cyrillic", ("cyrillic", "ru")),
    _GREEK,
    Writing("Arabic", ("ar",)),
    Writing("Devanagari", ("hi",)),
    Writing("Thai", ("th",)),
    Writing("Tamil", ("ta",)),
    Writing("Telugu", ("te",)),
    Writing("Hebrew"),
    Writing("Bengali"),
)


def foreign_writing(image: Array, lines: Sequence[OcrLine]) -> Writing | None:
    """Return the foreign script of much of a badly read page, or None."""
    letters = [sign for line in lines for sign in line.reading.text if sign.isalpha()]
    if sum("α" <= sign.lower() <= "ω" for sign in letters) > max(_FEWEST_GREEK, _GREEK_SHARE * len(letters)):
        return _GREEK  # the default recogniser has its letters, but not their accents
    long_lines = [line for line in lines if line.length > _LONG_LINE * line.thickness]
    seen = long_lines[:: 1 + len(long_lines) // _LINES_SEEN]
    lengths: Counter[str | None] = Counter()
    for line in seen:
        if (
            line.reading.score < _WELL_READ
            or len(line.reading.text) < _FULLY_READ * line.length / line.thickness
        ):
            lengths[_script_of(image, line)] += round(line.length)
    commonest = max(FOREIGN, key=lambda writing: lengths[writing.name])
    return commonest if lengths[commonest.name] > _FOREIGN_SHARE * sum(line.length for line in seen) else None


def is_vietnamese(lines: Sequence[OcrLine]) -> bool:
    """Return whether the text is Vietnamese, judged by the letters ư and ơ.

    The score does not show it, since the recogniser drops the vowels that it lacks and still scores highly.
    """
    text = "".join(line.reading.text for line in lines)
    return sum(map(text.count, _ONLY_VIETNAMESE)) >= max(_FEWEST_VIETNAMESE, _VIETNAMESE_SHARE * len(text))


def letters_read(lines: Sequence[OcrLine]) -> float:
    """The count of letters, each weighed by its line's score."""
    return sum(line.reading.score * sum(map(str.isalpha, line.reading.text)) for line in lines)


def turn_to(writing: Writing, context: Context) -> str | None:
    """Switch the context to the recogniser of this script. If that fails, return the reason as a clause."""
    errors = []
    for language in writing.languages:
        try:
            context.turn_to(language)
        except UnavailableError as error:
            errors.append(str(error))
        else:
            return None
    return f"whose recogniser is not available: {errors[0]}" if errors else "which no recogniser reads"


def script_chances(strip: Array, may_be_latin: bool) -> dict[str, float]:
    """Return the chance of each script for a grey picture of one line."""
    odds = predict("script", strip_graph(strip)).mean(axis=0)
    if not may_be_latin:
        odds[SCRIPTS.index("Latin")] = -np.inf
    shares = np.exp(odds - odds.max())
    return dict(zip(SCRIPTS, (shares / shares.sum()).tolist(), strict=True))


def _script_of(image: Array, line: OcrLine) -> str | None:
    may_be_latin = len(line.reading.text) >= _UNREAD * line.length / line.thickness
    chances = script_chances(grey(strip_along(image, line.quad, _HEIGHT)), may_be_latin)
    return next((script for script, chance in chances.items() if chance > _SURE), None)
