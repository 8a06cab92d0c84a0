"""How headings and pages are numbered."""

from __future__ import annotations

import re
from string import ascii_lowercase
from typing import NamedTuple

_HAN = "[一二三四五六七八九十百零〇]+"
_ORDINAL = r"(?:\d{1,3}[A-Z]?|[IVXL]{1,6}|[A-Z]|(?i:one|two|three|four|five|six|seven|eight|nine|ten))\b"
# Schemes that name their division, the widest first.
_NAMED = {
    "part": rf"(?i:part|book|title|teil|partie|parte)\s+{_ORDINAL}|第\s*(?:{_HAN}|\d+)\s*[篇部编]",
    "chapter": rf"(?i:chapter|appendix|annex|kapitel|chapitre|capítulo)\s+{_ORDINAL}|第\s*(?:{_HAN}|\d+)\s*章",
    "item": rf"(?i:item|article)\s+{_ORDINAL}",
    "section": rf"(?i:section)\s+{_ORDINAL}|第\s*(?:{_HAN}|\d+)\s*[节節]",
    "note": rf"(?i:note)\s+\d{{1,3}}\b|第\s*(?:{_HAN}|\d+)\s*条",
}
# These nest in whatever order a document uses them.
_PLAIN = {
    "roman": r"[IVX]{1,5}[.)]\s+",
    "letter": r"[A-Z][.)]\s+",
    "han": f"{_HAN}、",
    "han in brackets": f"[（(]{_HAN}[）)]",
    "number in brackets": r"[（(]?\d{1,2}[）)]",
    "small roman": r"\(?[ivx]{1,4}[.)]\s+",
    "letter in brackets": r"\(?[a-z]\)\s+",
    "small letter": r"[a-z]\.\s+",
}
_ROMAN = [
    tens + ones
    for tens in ("", "x", "xx")
    for ones in ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")
][1:]
_SCHEMES = [*_NAMED, *_PLAIN]
_ANY_SCHEME = re.compile("|".join(f"({pattern})" for pattern in (_NAMED | _PLAIN).values()))
_NO_LETTERS = re.compile(r"[\W_]+")
_DECIMAL = re.compile(r"(\d{1,2}(?:\.\d{1,2})*|[A-Z](?:\.\d{1,2})+)(?:[.、]\s*|\s+)(?=[^\W\d_])")
PAGE_NUMBER = re.compile(
    r"[-–— ]*(?:page |seite |p\. ?|第 ?)?(\d{1,4}|[ivx]{1,5})(?: ?(?:of|von|/) ?\d+| ?页)?[-–— ]*",
    re.IGNORECASE,
)


class Numbering(NamedTuple):
    scheme: str
    text: str  # as it stands at the start of the heading
    depth: int = 1  # 2 for "2.1", and so on

    @property
    def rank(self) -> int | None:
        """The rank of a named division, from 0 for a part down through chapter and section. None for others."""
        return list(_NAMED).index(self.scheme) if self.scheme in _NAMED else None

    @property
    def is_inner(self) -> bool:
        """Whether its scheme is seldom the top one."""
        return self.scheme.startswith("small") or self.scheme.endswith("brackets")

    @property
    def values(self) -> tuple[int, ...]:
        """Its number as integers, such as (2, 1) for "2.1". A number that is spelled out counts as 0."""
        if digits := re.findall(r"\d+", self.text):
            return tuple(map(int, digits))
        sign = re.findall(r"\w+", self.text)[-1].lower().removeprefix("第")
        if "letter" not in self.scheme and sign in _ROMAN:
            return (_ROMAN.index(sign) + 1,)
        return (1 + max(ascii_lowercase.find(sign) if len(sign) == 1 else -1, _HAN[1:11].find(sign[0])),)

    def follows(self, other: Numbering) -> bool:
        """Whether it is the next in the other's series. After "H.", "I." is a letter and no Roman numeral."""
        own = (
            self._replace(scheme=other.scheme)
            if "roman" in self.scheme and "letter" in other.scheme
            else self
        )
        is_alike = own.scheme == other.scheme and self.text.islower() == other.text.islower()
        return is_alike and own.values == (*other.values[:-1], other.values[-1] + 1)


def numbering_of(heading: str) -> Numbering | None:
    if match := _DECIMAL.match(heading):
        return Numbering("decimal", match[0], match[1].count(".") + 1)
    match = _ANY_SCHEME.match(heading)
    return Numbering(_SCHEMES[match.lastindex - 1], match[0]) if match and match.lastindex else None


def comparable(text: str) -> str:
    """Reduce a text to its case-folded letters and digits, so that case, spacing and punctuation don't matter."""
    return _NO_LETTERS.sub("", text.casefold())


def without_numbering(heading: str) -> str:
    numbering = numbering_of(heading)
    return heading[len(numbering.text) :] if numbering else heading


def same_title(first: str, second: str) -> bool:
    """Whether two texts name one heading. One may lack the number, but they may not have different ones."""
    if comparable(first) == comparable(second):
        return True
    if numbering_of(first) and numbering_of(second):
        return False
    bare = comparable(without_numbering(first))
    return bool(bare) and bare == comparable(without_numbering(second))
