"""Merge lines that are really parts of another line."""

from __future__ import annotations

from dataclasses import replace

from pagelift.geometry.boxes import touching, union
from pagelift.records.items import TextLine, Word
from pagelift.records.text.inserting import lines_beside, with_word
from pagelift.records.text.joining import is_cjk, mostly_cjk
from pagelift.records.text.scripts import script_style

_LONGEST_MARK = 8  # characters
_MARK_GAP = 0.35  # ems of the line that a mark stands beside
_SPACE = 0.15  # ems
_CLOSING = frozenset(",.;:!?)]”’")
_HIGHEST_MARK = 0.7  # ems
_LONGEST_ACROSS = 4  # characters that are set across a vertical line
_ACROSS_REACH = 0.8  # ems from them to the rest of that line
_STACK_OFFSET = 0.6  # ems across, from one stacked character to the next
_STACK_STEPS = (0.3, 1.35)  # ems down, at least and at most


def tidy_lines(lines: list[TextLine]) -> list[TextLine]:
    return with_marks_attached(_with_numbers_across(_stack_vertical(lines)))


def with_marks_attached(lines: list[TextLine]) -> list[TextLine]:
    """Attach each superscript or subscript that was extracted as its own line to the word before it."""
    attached: set[int] = set()
    pairs = touching([line.box.grow(_MARK_GAP * line.size / 2, 0) for line in lines])
    # From the foot of the page up, since a mark between two lines is far more often raised than lowered.
    for pair in sorted(pairs, key=lambda pair: -max(lines[index].box.y1 for index in pair)):
        small, large = sorted(pair, key=lambda index: lines[index].size)
        mark, line = lines[small], lines[large]
        if attached & set(pair) or len(mark.text) > _LONGEST_MARK or mark.rotation or line.rotation:
            continue
        rise = line.baseline - mark.baseline
        raised, lowered = script_style(mark.size, line.size, rise)
        at = sum(word.box.cx < mark.box.x0 for word in line.words)
        gap = (mark.box.x0 - line.words[at - 1].box.x1) / line.size
        is_script = (
            (raised or lowered) and abs(rise) < _HIGHEST_MARK * line.size and 2 * mark.size > line.size
        )
        if is_script and at and -_SPACE < gap < _MARK_GAP:
            words = [
                w._replace(style=w.style._replace(superscript=raised, subscript=lowered)) for w in mark.words
            ]
            words[0] = words[0]._replace(spaced=gap > _SPACE)
            rest = line.words[at:]
            if rest and rest[0].box.x0 - mark.box.x1 < _SPACE * line.size and rest[0].text[0] in _CLOSING:
                rest[0] = rest[0]._replace(spaced=False)  # the gap before it was the mark's place
            box = line.box._replace(x1=max(line.box.x1, mark.box.x1))
            lines[large] = replace(line, words=[*line.words[:at], *words, *rest], box=box)
            attached.add(small)
    kept = [line for index, line in enumerate(lines) if index not in attached]
    return with_marks_attached(kept) if attached else kept  # one mark may follow another


def _stack_vertical(lines: list[TextLine]) -> list[TextLine]:
    """Join stacks of single CJK characters into vertical lines, which are often set that way."""
    stacks: list[list[TextLine]] = []
    for line in lines:
        above = stacks[-1][-1] if stacks else None
        if above and all(len(one.text) == 1 and is_cjk(one.text) for one in (above, line)):
            a, b = (one.box.rotated_back(line.rotation) for one in (above, line))
            is_in_line = abs(a.cx - b.cx) < _STACK_OFFSET * line.size
            if is_in_line and _STACK_STEPS[0] < (b.cy - a.cy) / line.size < _STACK_STEPS[1]:
                stacks[-1].append(line)
                continue
        stacks.append([line])
    result = []
    for stack in stacks:
        if len(stack) < 3:
            result += stack
            continue
        box, first = union(line.box for line in stack), stack[0]
        word = Word("".join(line.text for line in stack), box, False, first.words[0].style)
        result.append(
            TextLine([word], box, first.size, rotation=(first.rotation + 90) % 360, face="vertical")
        )
    return result


def _with_numbers_across(lines: list[TextLine]) -> list[TextLine]:
    """Merge short horizontal numbers and abbreviations (tate-chu-yoko) into their vertical lines.

    Vertical lines are horizontal at this point, so such text appears rotated.
    """
    if not any(line.face == "vertical" and not line.rotation for line in lines):
        return lines
    for turned in [line for line in lines if line.rotation and len(line.text) <= _LONGEST_ACROSS]:
        level = (line for line in lines if line.face == "vertical" or mostly_cjk(line.text))
        if beside := lines_beside(turned.box, list(level), _ACROSS_REACH):
            word = turned.words[0]._replace(text=turned.text, box=turned.box, spaced=False)
            lines = with_word([line for line in lines if line is not turned], word, beside)
    return lines
