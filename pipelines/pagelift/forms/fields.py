"""Write a form's check boxes and values into its lines, beside their labels."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from dataclasses import replace

from pagelift.geometry.boxes import Box, runs, union
from pagelift.records.items import Field, TextLine, Word, plain_text, usual_size
from pagelift.records.text.markers import TICKED, UNTICKED

_GLYPHS = {"☐": False, "☑": True, "☒": True, "🗹": True, "🗷": True}
# These are bullets too, so they count only beside a ticked box.
_EMPTY_SHAPES = dict.fromkeys("□◻❑❒", False)
# TeX's ticked box is an operator too, so it counts only where some line starts with it and a word.
_TEX_TICKED = "⊠"
_TEX_TASK = re.compile(rf"{_TEX_TICKED} ?\w\w")
READ_AS_A_BOX = "".join([*_GLYPHS, *_EMPTY_SHAPES, _TEX_TICKED, "口囗回区凶冈"])  # by OCR
_NEAR = 2.5  # ems from a box to its label
_FARTHEST = 25  # ems from a field to a label on its left
_LABEL_GAP = 1.0  # ems; a wider gap ends a label
_LABEL_ABOVE = 1.5  # ems up to a label over its field
_SENTENCE_END = re.compile(r"[.:?：？)]$")
_LONGEST_OPTION = 6  # words, in a label that is followed by its box


def glyph_boxes(lines: Sequence[TextLine]) -> tuple[list[TextLine], list[Field]]:
    """Extract the check boxes that are characters. Return the lines without them, and a field for each."""
    found = {sign for line in lines if not line.text.isascii() for sign in line.text}
    signs = dict(_GLYPHS)
    if any(_TEX_TASK.match(line.text) for line in lines):
        signs[_TEX_TICKED] = True
    if any(signs.get(sign) for sign in found):
        signs |= _EMPTY_SHAPES
    if not found & signs.keys():
        return list(lines), []
    kept, fields = [], []
    for line in lines:
        words = [part for word in line.words for part in _parted(word, "".join(signs))]
        fields += [Field(word.box, checked=signs[word.text]) for word in words if word.text in signs]
        kept += (
            line.keeping([word for word in words if word.text not in signs])
            if signs.keys() & line.text
            else [line]
        )
    return kept, fields


def without_read_boxes(lines: Sequence[TextLine], boxes: Sequence[Field]) -> list[TextLine]:
    """Remove the signs that OCR has made of these drawn boxes. It may read several boxes as one word."""
    kept = []
    for line in lines:
        near = [field.box for field in boxes if line.origin == "ocr" and field.box.touches(line.box)]
        if not near or set(line.text).isdisjoint(READ_AS_A_BOX):
            kept.append(line)
            continue
        words = [
            part
            for word in line.words
            for part in (_parted(word, READ_AS_A_BOX) if any(map(word.box.touches, near)) else [word])
            if part.text not in READ_AS_A_BOX
            or not any(box.x_overlap(part.box) > box.width / 2 for box in near)
        ]
        kept += line.keeping(words)
    return kept


def _parted(word: Word, signs: str) -> list[Word]:
    parts, left, step = list[Word](), word.box.x0, word.box.width / len(word.text)
    for text in filter(None, re.split(f"([{signs}])", word.text)):
        box = word.box._replace(x0=left, x1=left + step * len(text))
        parts.append(word._replace(text=text, box=box, spaced=word.spaced or bool(parts)))
        left = box.x1
    return parts


def with_fields(
    lines: Sequence[TextLine], fields: Sequence[Field], in_cells: Collection[Field] = ()
) -> list[TextLine]:
    """Write the fields into the lines, and give each field the label that stands beside it.

    The boxes `in_cells` stay where they are, since each is a table's cell.
    """
    lines, em = list(lines), usual_size(lines)
    boxes = [field for field in fields if field.checked is not None]
    for field in boxes:  # what is inside a box is its tick
        lines = [kept for line in lines for kept in _outside(line, field.box)]
    after_labels = {field for field in boxes if _column_follows_labels(field, boxes, lines, em)}
    for row in runs(boxes, lambda field: (field.box.cy - em / 4, field.box.cy + em / 4)):
        row.sort(key=lambda field: field.box.x0)
        follows_label = len(row) == 1 and row[0] in after_labels
        lines = _with_row_of_boxes(row, lines, em, follows_label, in_cells)
    entries = [field for field in fields if field.checked is None]
    values = {line for line in lines if any(field.box.holds_centre_of(line.box) for field in entries)}
    labels = [line for line in lines if line not in values]
    for field in entries:
        lines = _with_value(field, lines, labels, em)
    return lines


def _column_follows_labels(
    field: Field, boxes: Sequence[Field], lines: Sequence[TextLine], em: float
) -> bool:
    """Return whether the box is in a column of check boxes that each follow a short label.

    Such boxes belong to the words before them, whatever follows them.
    """
    column = [other.box for other in boxes if other.box.touches(field.box.grow(0, _NEAR * em))]
    before = ([w for line in _beside(box, lines) for w in line.words if w.box.cx < box.x0] for box in column)
    return len(column) > 1 and all(words and _is_option(words, em) for words in before)


def _outside(line: TextLine, box: Box) -> list[TextLine]:
    if not line.box.touches(box):
        return [line]
    words = []
    for word in line.words:
        # OCR may read a box as a letter, and run it into the label.
        if line.origin == "ocr" and len(word.text) > 1 and word.box.x0 < box.cx and box.x1 < word.box.x1:
            is_read = not word.text[0].isascii() or not word.text[0].isalnum() or word.text[1:].istitle()
            text = word.text[1:] if is_read else word.text
            words.append(word._replace(text=text, box=word.box._replace(x0=box.x1)))
        elif not box.holds_centre_of(word.box):
            words.append(word)
    return line.keeping(words)


def _beside(box: Box, lines: Sequence[TextLine]) -> list[TextLine]:
    return [
        line
        for line in lines
        if not line.rotation and line.box.y_overlap(box) > 0.4 * min(line.box.height, box.height)
    ]


def _with_value(field: Field, lines: list[TextLine], labels: Sequence[TextLine], em: float) -> list[TextLine]:
    box = field.box
    own = [
        line for line in lines if box.holds_centre_of(line.box) and line not in labels and not line.is_field
    ]
    # A comb field shows each character in a box of its own.
    if own and field.value and "".join(line.text for line in own).replace(" ", "") == field.value:
        place = union(line.box for line in own)
        whole = replace(own[0], words=[Word(field.value, place)], box=place, ink=place)
        lines, own = [whole if line is own[0] else line for line in lines if line not in own[1:]], [whole]
    label = _label_of(box, labels, em)
    if label:
        words = [word for word in label.words if word.box.x0 < box.x0 or label.box.cy < box.y0]
        field.label = _phrase(words, em, from_end=True).strip(" :：_.")
    if label in lines and len(own) == 1 and label and label.box.x1 <= own[0].box.x0 and _beside(box, [label]):
        value = [word._replace(spaced=word.spaced or not at) for at, word in enumerate(own[0].words)]
        joined = replace(
            label, words=label.words + value, box=label.box._replace(x1=own[0].box.x1), is_field=True
        )
        return [joined if line is label else line for line in lines if line is not own[0]]
    return [replace(line, is_field=True) if [line] == own else line for line in lines]


def _label_of(box: Box, labels: Sequence[TextLine], em: float) -> TextLine | None:
    # A check box's label is a field's too only if the field follows at once, as after "Other:".
    left = [
        line
        for line in _beside(box, labels)
        if line.box.x0 < box.x0 < line.box.x1 + (_NEAR if line.is_field else _FARTHEST) * em
    ]
    above = [
        line
        for line in labels
        if -em / 2 < box.y0 - line.box.y1 < _LABEL_ABOVE * em and abs(line.box.x0 - box.x0) < em
    ]
    nearest = max(left, key=lambda line: line.box.x1, default=None)
    if above and not (nearest and box.x0 - nearest.box.x1 < _NEAR * em):
        return max(above, key=lambda line: line.box.y1)
    return nearest


def _word_groups(words: Sequence[Word], em: float) -> list[list[Word]]:
    return runs(words, lambda word: (word.box.x0, word.box.x1), _LABEL_GAP * em)


def _phrase(words: Sequence[Word], em: float, from_end: bool = False) -> str:
    groups = _word_groups(words, em)
    chosen = groups[-1 if from_end else 0] if groups else []
    return plain_text(word for word in words if word in chosen).strip()


def _with_row_of_boxes(
    row: Sequence[Field], lines: list[TextLine], em: float, follows_label: bool, in_cells: Collection[Field]
) -> list[TextLine]:
    beside = _beside(row[0].box, lines)
    words = sorted((word for line in beside for word in line.words), key=lambda word: word.box.x0)
    edges = [float("-inf"), *(field.box.cx for field in row), float("inf")]
    between = [
        [word for word in words if edges[at] < word.box.cx < edges[at + 1]] for at in range(len(row) + 1)
    ]
    gap_before = row[0].box.x0 - between[0][-1].box.x1 if between[0] else float("inf")
    gap_after = between[-1][0].box.x0 - row[-1].box.x1 if between[-1] else float("inf")
    is_grid = not all(between[1:-1])  # boxes side by side are a table's cells, labelled by its head
    labels_come_first = (
        follows_label
        or gap_after > _NEAR * em
        or (len(row) == 1 and gap_before < gap_after and _is_option(between[0], em))
    )
    for index, field in enumerate(row):
        if labels_come_first:
            label = _last_option(between[index], len(between[1]) if len(row) > 1 and not index else 0, em)
        else:
            label = between[index + 1]
        sign = TICKED if field.checked else UNTICKED
        field.label = _phrase(label or between[0], em) or field.label
        owner = next((line for line in _beside(field.box, lines) if label and label[0] in line.words), None)
        if owner and not is_grid and field not in in_cells:
            lines[lines.index(owner)] = _with_sign(owner, label[0], sign, field.box)
        else:
            place = field.box._replace(y0=field.box.cy - em / 2, y1=field.box.cy + em / 2)
            lines.append(TextLine([Word(sign, place)], place, em, lines[0].origin if lines else "pdf"))
    return lines


def _is_option(words: Sequence[Word], em: float) -> bool:
    return not _SENTENCE_END.search(words[-1].text) and len(_last_option(words, 0, em)) <= _LONGEST_OPTION


def _last_option(words: Sequence[Word], usual_length: int, em: float) -> list[Word]:
    """Return the words of the label that ends just before a box, such as "Yes" in "Is it paid? Yes ☒ No ☐"."""
    groups = _word_groups(words, em)
    phrase = groups[-1] if groups else []
    ends = [at for at, word in enumerate(phrase[:-1]) if _SENTENCE_END.search(word.text)]
    phrase = phrase[ends[-1] + 1 :] if ends else phrase
    return phrase[-usual_length:] if usual_length and len(phrase) > _LONGEST_OPTION else phrase


def _with_sign(line: TextLine, label: Word, sign: str, box: Box) -> TextLine:
    at = line.words.index(label)
    left = box.x0 if box.cx < label.box.x0 else label.box.x0
    mark = Word(sign, label.box._replace(x0=left, x1=label.box.x0))
    words = [*line.words[:at], mark, label._replace(spaced=True), *line.words[at + 1 :]]
    return replace(line, words=words, box=line.box._replace(x0=min(left, line.box.x0)), is_field=True)
