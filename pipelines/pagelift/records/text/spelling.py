"""Decide whether a hyphen at the end of a line belongs to its word, from the document's own spelling."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import chain

from pagelift.records.page import Page

# Stands in extracted text for a hyphen at a line's end, until the document is finished.
UNDECIDED_HYPHEN = "\xad"
HYPHENS = "-\u2010\u2011"  # some fonts map their one hyphen to the no-break one
WORD = re.compile(rf"[^\W\d_]+(?:[{HYPHENS}][^\W\d_]+)*")
_LAST_WORD = re.compile(rf"{WORD.pattern}$")
_PLAIN_HYPHEN = str.maketrans(dict.fromkeys(HYPHENS, "-"))
_LAST_CHARACTER = "\U0010ffff"
_SHORTEST_PART = 3  # letters in a part that may be a word
_STEM = 3  # letters of a tail that another form must share
_FULL_LINE = 30  # characters
# A typesetter that hyphenates breaks one line in ten or so. Compounds alone end one in a hundred.
_HYPHENATED_SHARE = 0.03


class PageWords:
    """The words that stand whole within a page's lines, and those that are broken."""

    def __init__(self, lines: Iterable[str]) -> None:
        self._lines = list(lines)

    @classmethod
    def of(cls, page: Page) -> PageWords:
        return cls(line.text for block in page.blocks for line in block.lines)

    @cached_property
    def evidence(self) -> tuple[str, list[tuple[str, str]], int]:
        """The whole words, each between spaces; the head and tail of each broken one; the number of full lines."""
        words, breaks, head = set[str](), [], ""
        for text in self._lines:
            found = WORD.findall(text.lower().translate(_PLAIN_HYPHEN))
            if head and found:
                breaks.append((head, found.pop(0)))
            is_broken = text.endswith((*HYPHENS, UNDECIDED_HYPHEN)) and text[-2:-1].isalpha()
            head = found.pop() if is_broken and found else ""
            words.update(found)
        return f" {' '.join(words)} ", breaks, sum(len(text) >= _FULL_LINE for text in self._lines)

    @cached_property
    def endings(self) -> list[str]:
        """Each whole word, and what follows each of its hyphens, with a space after it. They are sorted."""
        words = self.evidence[0].split()
        rests = (
            word[at + 1 :] for word in words if "-" in word for at, sign in enumerate(word) if sign == "-"
        )
        return sorted(f"{ending} " for ending in chain(words, rests))


class Spelling:
    """Word evidence from some pages, for dehyphenation. The pages are read only when a hyphen is to be decided."""

    def __init__(self, pages: Sequence[PageWords] = ()) -> None:
        self._pages = list(pages)

    def keeps_hyphen(self, before: str, after: str) -> bool:
        """Return whether a hyphen at a line's end belongs to the word, as in a compound.

        `before` ends just before the hyphen, and `after` starts the next line.
        """
        head, tail = _LAST_WORD.search(before[-60:]), WORD.match(after)
        if not (head and tail):
            return True
        first, second = (part[0].lower().translate(_PLAIN_HYPHEN) for part in (head, tail))
        if (seen := self._seen_with_hyphen(first, second)) is not None:
            return seen
        if len(first) == 1 or head[0].isupper() != tail[0].isupper() or tail[0].istitle():
            return True
        return self._looks_like_a_compound(
            first.rpartition("-")[2], second.partition("-")[0], "-" in first + second
        )

    def has(self, word: str) -> bool:
        return f" {word} " in self._words or f" {word}-" in self._words or f"-{word} " in self._words

    @cached_property
    def _words(self) -> str:
        return "".join(page.evidence[0] for page in self._pages)

    @cached_property
    def _endings(self) -> list[str]:
        return sorted(chain.from_iterable(page.endings for page in self._pages))

    def _seen_with_hyphen(self, first: str, second: str) -> bool | None:
        """Return whether the word is more often hyphenated than joined elsewhere, or None if no form of it occurs."""
        first, second = first.rpartition("-")[2], second.partition("-")[0]
        for tail in (f"{second} ", second[: max(_STEM, len(second) - _STEM)]):
            joined, hyphenated = (self._count(f"{first}{joint}{tail}") for joint in ("", "-"))
            if joined or hyphenated:
                return hyphenated > joined
        return None

    def _count(self, start: str) -> int:
        """Count the words and parts of compounds that begin with `start`."""
        return bisect_left(self._endings, start + _LAST_CHARACTER) - bisect_left(self._endings, start)

    def _looks_like_a_compound(self, first: str, second: str, has_another_hyphen: bool) -> bool:
        if has_another_hyphen and self.has(first):  # typesetters break a compound at its own hyphens
            return True
        if min(len(first), len(second)) < _SHORTEST_PART:
            return f"-{second} " in self._words
        starts_compounds, ends_compounds = f" {first}-" in self._words, f"-{second} " in self._words
        is_ending = not self.has(second) and f"{second} " in self._words
        if is_ending:
            return False
        if starts_compounds or ends_compounds or (self.has(first) and self.has(second)):
            return True
        is_beginning = not self.has(first) and f" {first}" in self._words
        return not self._hyphenates and not is_beginning and len(first) > _SHORTEST_PART

    @cached_property
    def _hyphenates(self) -> bool:
        """Whether the typesetter breaks words at all. Word processors and browsers mostly don't."""
        breaks = [one for page in self._pages for one in page.evidence[1]]
        seen = Counter(self._seen_with_hyphen(*one) for one in breaks[:100])
        if seen[False] or seen[True]:
            return seen[False] >= seen[True]
        return len(breaks) > 1 and len(breaks) > _HYPHENATED_SHARE * sum(
            page.evidence[2] for page in self._pages
        )
