"""Whether a page may have mathematics, for which its words keep their glyphs."""

from __future__ import annotations

import re
from collections.abc import Mapping

from pagelift.inputs.pdf.glyphs.fonts import FontUse
from pagelift.records.text.maths_fonts import is_maths_font

# Greek, arrows, operators, and Unicode's mathematical letters.
_SIGNS = re.compile("[\u0391-\u03f5\u2190-\u22ff\U0001d400-\U0001d7ff=+<>]")
_ONLY_MATHEMATICS = re.compile("[\u2200-\u2211\u221a-\u2247\U0001d400-\U0001d7ff]")
_MARKS = frozenset("•∗*†‡§¶{} ·")


def may_have_mathematics(fonts: Mapping[str, FontUse]) -> bool:
    """Return whether a page has a maths font, a font of mostly symbols, or a sign that only maths uses."""
    for name, use in fonts.items():
        characters = "".join(set(+use.counts) - _MARKS)
        is_of_signs = 2 * len(_SIGNS.findall(characters)) > len(characters) and len(fonts) > 1
        if characters and (is_maths_font(name) or is_of_signs or _ONLY_MATHEMATICS.search(characters)):
            return True
    return False
