"""Join a large initial to the first word of its paragraph."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from pagelift.records.items import TextLine, usual_size
from pagelift.records.text.spelling import PageWords, Spelling

_INITIAL = re.compile(r"[“‘\"«]?[^\W\d_]")
_LARGER = 1.7  # than the text beside it
# In ems:
_GAP = 1.2  # from the initial to that text
_ABOVE = 1.0  # by which the text may start above the initial
_TUCKED = 0.1  # by which its first line is closer than the others
_WORDS_OF_ONE_LETTER = "AIO"


def with_drop_caps_joined(lines: Sequence[TextLine]) -> list[TextLine]:
    result, body = list(lines), usual_size(lines)
    for initial in lines:
        if (
            initial.size < _LARGER * body
            or initial.rotation
            or not (_INITIAL.fullmatch(initial.text) and initial.text.isupper())
        ):
            continue
        cap = initial.tight_box
        beside = sorted(
            (
                line
                for line in result
                if _LARGER * line.size < initial.size
                and -_GAP * line.size < line.box.x0 - cap.x1 < _GAP * line.size
                and cap.y0 - _ABOVE * line.size < line.box.y0
                and cap.y0 < line.box.cy < cap.y1
            ),
            key=lambda line: line.box.y0,
        )
        if beside and _is_prose(beside):
            result = [line for line in result if line is not initial]
            for line in beside:
                # The lines beside it are not indented.
                wider = replace(
                    line, box=line.box._replace(x0=cap.x0), ink=line.tight_box._replace(x0=cap.x0)
                )
                if line is beside[0]:
                    start = line.words[0]
                    letter = start._replace(
                        text=initial.text, box=start.box._replace(x0=cap.x0, x1=line.box.x0)
                    )
                    start = start._replace(spaced=_is_a_word(initial.text[-1], beside, lines))
                    wider.words, wider.has_drop_cap = [letter, start, *line.words[1:]], True
                result[result.index(line)] = wider
    return result


def _is_prose(beside: Sequence[TextLine]) -> bool:
    """Whether the lines are prose. In an index or a glossary, a large letter is followed by a capitalised word."""
    first = beside[0].words[0].text
    return len(beside[0].words) > 2 and not (first.istitle() and len(first) > 1)


def _is_a_word(letter: str, beside: Sequence[TextLine], lines: Sequence[TextLine]) -> bool:
    if letter not in _WORDS_OF_ONE_LETTER:
        return False
    spelling = Spelling([PageWords(line.text for line in lines if line is not beside[0])])
    rest = re.sub(r"\W", "", beside[0].words[0].text.lower())
    if spelling.has(letter.lower() + rest) or len(rest) < 2:
        return False
    # A typesetter tucks the rest of the initial's own word closer than the lines below.
    is_tucked = len(beside) > 1 and beside[0].box.x0 < beside[1].box.x0 - _TUCKED * beside[0].size
    return spelling.has(rest) and not is_tucked
