"""The decimal mark that a language's writers use."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

from pagelift.tables.numerals import Mark

_T = TypeVar("_T")

# Spanish, Arabic and others that differ from country to country are in neither list.
_LANGUAGES: dict[Mark, str] = {
    ".": "en zh ja ko th hi mr ne ta te he ms tl",
    ",": "de fr it pt nl da sv no fi is pl cs sk sl hr bs sr hu ro bg mk sq el tr ru uk be kk et lv lt ca id vi",
}
_UNDECIDED = "es ar fa"
_OTHER_NAMES = {
    "ch": "zh",
    "chinese": "zh",
    "japan": "ja",
    "korean": "ko",
    "german": "de",
    "french": "fr",
    "rs": "sr",
    "nb": "no",
    "nn": "no",
}
_COUNTRIES_WITH_BOTH = ("ch", "li", "za")
_FEWEST_WORDS = 8  # different ones; fewer in plain letters could be of any language
_CLEAR_LEAD = 3  # times as likely as the best language that has another convention


def mark_of_language(code: str | None) -> Mark | None:
    """Return the decimal mark for a language code such as "de" or "pt-BR", or None if it is unknown."""
    language, *region = re.split("[-_]", (code or "").lower())
    if region and region[-1] in _COUNTRIES_WITH_BOTH:
        return None
    language = _OTHER_NAMES.get(language, language)
    return next((mark for mark, codes in _LANGUAGES.items() if language in codes.split()), None)


def convention_of_text(text: str, of_language: Callable[[str], _T | None]) -> _T | None:
    """Return what `of_language` gives for the text's language, or None if likely languages differ in that."""
    if len({word for word in text.casefold().split() if len(word) > 1}) < _FEWEST_WORDS and text.isascii():
        return None
    ranking = _identifier().rank(text)
    best, best_odds = ranking[0]
    convention = of_language(best)
    rival_odds = next(odds for language, odds in ranking if of_language(language) != convention)
    return convention if best_odds >= _CLEAR_LEAD * rival_odds else None


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    identifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    identifier.set_languages(" ".join([*_LANGUAGES.values(), _UNDECIDED]).split())
    return identifier
