"""Turn text into index terms, and a user's words into an FTS5 query."""

from __future__ import annotations

import re
import unicodedata
from itertools import pairwise

from pagelift.records.errors import ConfigError

# `terms` has folded the text already. Combining marks stay inside their words, which Indic scripts need.
TOKENIZER = "porter unicode61 remove_diacritics 0 categories 'L* N* M* Co'"

# Accents, the optional vowel signs of Hebrew and Arabic, soft hyphens, joiners and variation selectors.
_IGNORED = re.compile(
    "[\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7\u0640\u064b-\u065f\u0670\u00ad\u200c\u200d\ufe00-\ufe0f]"
)
_PLAIN_LETTERS = {
    "æ": "ae",
    "œ": "oe",
    "ø": "o",
    "ł": "l",
    "đ": "d",
    "ħ": "h",
    "ı": "i",
}  # with no decomposition
# Scripts that don't separate their words: Thai, Lao, Burmese, Khmer, Chinese, Japanese; and Korean, for its particles.
_UNSPACED = (
    "\u0e01-\u0eff\u1000-\u109f\u1780-\u17ff\u3005-\u3007\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7a3"
    "\U00020000-\U0003ffff"
)
_UNSPACED_CHARACTER = re.compile(f"([{_UNSPACED}])")
_BREAK = "\ue000"  # a term that stands for punctuation, so that no phrase matches across it
_PUNCTUATION_INSIDE = re.compile(f"(?<=[{_UNSPACED}])[^\\w {_UNSPACED}]+(?=[{_UNSPACED}])")
# Once folded, a footnote's mark, a fraction or ™ would become part of the word or the number before it.
_ATTACHED = re.compile("[⁰¹²³⁴-⁹]+|[¼-¾⅐-⅞™℠①-⑳]")


def terms(text: str) -> str:
    """Return text with case and accents folded, and with a space around each character of an unspaced script."""
    if text.isascii():
        return text.lower()
    text = _IGNORED.sub("", unicodedata.normalize("NFKD", _ATTACHED.sub(r" \g<0> ", text)).casefold())
    for letter, plain in _PLAIN_LETTERS.items():
        text = text.replace(letter, plain)
    text = _PUNCTUATION_INSIDE.sub(_BREAK, unicodedata.normalize("NFC", text))
    return " ".join(_UNSPACED_CHARACTER.split(text))


def match_expression(query: str) -> str | None:
    """Return an FTS5 query for any of the words, or None if there are only signs.

    Each compound (such as INV-2041) and the whole query are added as phrases, so that exact matches rank higher.
    """
    if not query.strip():
        raise ConfigError("the query is empty; give the words to search for")
    words = [tokens for word in query.split() if (tokens := _tokens(word))]
    phrases = [part for word in words for part in _parts(word)]
    phrases += [*words, [token for word in words for token in word]]
    return " OR ".join(dict.fromkeys(f'"{" ".join(phrase)}"' for phrase in phrases if phrase)) or None


def _tokens(word: str) -> list[str]:
    """Split a word as the tokenizer does. No FTS5 syntax survives this."""
    kept = (c if unicodedata.category(c)[0] in "LNM" or c == _BREAK else " " for c in terms(word))
    return "".join(kept).split()


def _parts(tokens: list[str]) -> list[list[str]]:
    """Return each token, but in an unspaced script each pair of neighbours, which stands in for its words."""
    pairs = [list(pair) for pair in pairwise(tokens) if all(map(_UNSPACED_CHARACTER.match, pair))]
    paired = {token for pair in pairs for token in pair}
    return pairs + [[token] for token in tokens if token not in paired and token != _BREAK]
