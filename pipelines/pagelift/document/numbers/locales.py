"""Month names, currencies and the order of dates, from the Unicode CLDR data in Babel."""

from __future__ import annotations

import re
import unicodedata
from collections import defaultdict
from functools import cache
from typing import TYPE_CHECKING, Literal, cast, get_args

if TYPE_CHECKING:
    from babel import Locale

DateOrder = Literal["dmy", "mdy", "ymd"]

# The languages whose month names and currency signs are read. Each takes a few milliseconds to load.
_LANGUAGES = "en de de_AT fr es it pt nl da sv nb fi pl cs sk sl hr hu ro bg el tr ru uk ca id ms"
_SIGNS = {"元": "CNY", "RMB": "CNY", "円": "JPY", "₹": "INR", "Rs": "INR", "₩": "KRW"}
_ACCENTS = re.compile("[\u0300-\u036f]")


def folded(text: str) -> str:
    """Return the text in lower case, without accents, and with full-width characters as ordinary ones."""
    return _ACCENTS.sub("", unicodedata.normalize("NFKD", text)).casefold()


def _locale(name: str) -> Locale:
    from babel import Locale

    return Locale.parse(name)


@cache
def month_numbers() -> dict[str, set[int]]:
    """Map each folded month name to its numbers: "listopad" is 10 in Croatian, and 11 in Polish."""
    numbers = defaultdict(set)
    for language in _LANGUAGES.split():
        for widths in _locale(language).months.values():
            for number, name in (*widths["wide"].items(), *widths["abbreviated"].items()):
                numbers[folded(name).split()[-1].rstrip(".")].add(number)
    return dict(numbers)


@cache
def currencies() -> dict[str, set[str]]:
    """Map each currency's code, and signs such as "zł", to the countries that use it."""
    from babel.core import get_global

    countries = defaultdict(set)
    for country, history in get_global("territory_currencies").items():
        for code, _, end, is_tender in history:
            if is_tender and not end:
                countries[code].add(country)
    signs = defaultdict(set, {sign: countries[code] for sign, code in _SIGNS.items()})
    for language in _LANGUAGES.split():
        country = get_global("likely_subtags").get(language, language).split("_")[-1]
        for code in (code for code, users in countries.items() if country in users):
            signs[_locale(language).currency_symbols.get(code, code).rstrip(".")] |= countries[code]
    return {**countries, **signs}


@cache
def date_order(locale: str) -> DateOrder | None:
    """Return the order of a language such as "de", or of a country such as "und_MY". English has none."""
    from babel import UnknownLocaleError

    try:
        pattern = _locale(locale).date_formats["short"].pattern
    except (UnknownLocaleError, ValueError):
        return None
    order = "".join(dict.fromkeys(re.findall("[dMy]", pattern))).lower()
    return cast(DateOrder, order) if order in get_args(DateOrder) and locale != "en" else None
