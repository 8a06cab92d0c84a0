"""Labels with their values, as the page model links them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from pagelift.geometry.boxes import Box, components, touching, union
from pagelift.records.items import Field, Region, TextLine
from pagelift.records.text.joining import flow
from pagelift.records.text.rows import in_order
from pagelift.records.text.spelling import UNDECIDED_HYPHEN

_STACKED = 0.3  # of a line's height, around its start
_AFTER_A_LABEL = re.compile(r" ?[:：][ .,_]*$|[ _]+$")


def part_field(region: Region, is_value: Sequence[bool]) -> None:
    """Put the label before the value. If the region is not one label with a value, it keeps its lines as they stand."""
    lines = dict(zip(region.lines or (), is_value, strict=True))
    label, value = (in_order([line for line in lines if lines[line] == wanted]) for wanted in (False, True))
    if label and value and not any(line.text.endswith((":", "：")) for line in label[:-1]):
        region.lines, region.value = label + value, value
    else:
        region.keeps_lines = True


def with_stacks_joined(regions: Sequence[Region]) -> list[Region]:
    """Join fields of one line each that stand close below each other into a paragraph that keeps its lines."""
    rows = [region for region in regions if region.value and len(region.lines or ()) == 1]
    starts = [one.box._replace(x1=one.box.x0).grow(_STACKED * one.box.height) for one in rows]
    joined = [region for region in regions if region not in rows]
    for first, *others in components(rows, touching(starts)):
        if others:
            first.lines = [line for one in (first, *others) for line in one.lines or ()]
            first.box, first.value, first.keeps_lines = union(line.box for line in first.lines), None, True
        joined.append(first)
    return joined


def fields_of(regions: Iterable[Region]) -> list[Field]:
    return [
        field_of(
            [line for line in region.lines or () if line not in value], value, union(one.box for one in value)
        )
        for region in regions
        if (value := region.value)
    ]


def field_of(label: Sequence[TextLine], value: Sequence[TextLine], place: Box) -> Field:
    return Field(
        place, label=_AFTER_A_LABEL.sub("", text_of(label)), value=text_of(value).strip(" _:：") or None
    )


def text_of(lines: Sequence[TextLine]) -> str:
    return "".join(text for text, _ in flow(lines)).replace(UNDECIDED_HYPHEN, "")
