"""Match printed text to labels, whatever its case, accents, spaces and punctuation."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from pagelift.document.numbers.locales import folded

# Chinese and Japanese have no spaces, so each of their characters is a word.
WORD = re.compile(r"[^\W\d_\u2e80-\uffff]+|\d+|[^\W_]|[#№]")
PERCENTAGE = re.compile(r"(\d+(?:[.,]\d+)?) ?%")
# Under a label such as "Seller", the line that has this label holds the value.
NAME_LABEL = re.compile(
    r"(?:name|nom|nombre|nome|naam|nazwa|namn|navn|名 ?[称稱前]) ?(?:: ?|$)", re.IGNORECASE
)
_IGNORED = re.compile(r"[^\w#]|_")
_MOST_WORDS = 6  # of a label inside a longer text


@lru_cache(maxsize=1 << 14)
def key_of(text: str) -> str:
    """Return a label's normalised key for comparison. A rate, as in "Total incl. 20% VAT", is left out."""
    return _IGNORED.sub("", PERCENTAGE.sub("", folded(text)))


class Match(NamedTuple):
    rank: int  # 0 is the most preferred
    literal: str | None  # of a label with a *, the key of the rest
    lead: str = ""  # the key of its first word, if a space follows that


class Labels:
    """Groups of equally good labels, in order of preference. A * stands for any few words."""

    def __init__(self, groups: Sequence[Sequence[str]] = ()) -> None:
        self._ranks: dict[str, int] = {}
        self._patterns: list[tuple[re.Pattern[str], Match]] = []
        self.group_count = len(groups)
        for rank, group in enumerate(groups):
            for label in group:
                if "*" in label:
                    pattern = re.compile(".{0,40}".join(map(key_of, label.split("*"))))
                    lead = key_of(label.split()[0]) if " *" in label and "*" not in label.split()[0] else ""
                    self._patterns.append((pattern, Match(rank, key_of(label), lead)))
                else:
                    self._ranks.setdefault(key_of(label), rank)
        self.match = lru_cache(maxsize=1 << 14)(self._match)

    def _match(self, key: str) -> Match | None:
        """Match a key to the labels. An exact label takes priority over one with a *."""
        if key in self._ranks:
            return Match(self._ranks[key], None)
        return next((match for pattern, match in self._patterns if pattern.fullmatch(key)), None)

    def rank_within(self, text: str) -> int | None:
        """Return the best rank among the labels that some of the text's words spell."""
        keys = [key_of(word) for word in WORD.findall(text)] if self.group_count else []
        spans = (keys[at : at + length] for at in range(len(keys)) for length in range(1, _MOST_WORDS + 1))
        return min((found.rank for span in spans if (found := self.match("".join(span)))), default=None)

    def exclude(self, text: str, match: Match) -> bool:
        """Return whether one of these labels is among the words that the match's * covers."""
        if match.literal is None:
            return False
        return self.occur_in(
            " ".join(word for word in WORD.findall(text) if key_of(word) not in match.literal)
        )

    def match_whole(self, text: str) -> bool:
        return self.match(key_of(text)) is not None

    def occur_in(self, text: str) -> bool:
        return self.rank_within(text) is not None
