"""Where a line's numbers stand, so that they can be read once more.

The recogniser needs two frames for a character that repeats. In a squeezed line it may so read
"61,000" as "61,00" with no doubt at all, and no context could show the loss.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

_WORD_WITH_DIGIT = r"[!-~]*[0-9][!-~]*"
_NUMBERS = re.compile(rf"(?<![!-~]){_WORD_WITH_DIGIT}(?: {_WORD_WITH_DIGIT})*")


def digits_of(text: str) -> str:
    return re.sub(r"[^0-9]", "", text)


def numbers_in(characters: Sequence[str], centres: Sequence[float]) -> Iterator[tuple[str, float, float]]:
    """Each run of words with digits, and where it starts and stops, as shares of the line's width."""
    # Each character's left neighbour is at its own index here, and the line's ends stand in for missing ones.
    neighbours = [0.0, *centres, 1.0]
    for match in _NUMBERS.finditer("".join(character[0] for character in characters)):
        yield match[0], neighbours[match.start()], neighbours[match.end() + 1]
