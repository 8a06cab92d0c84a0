"""Labels with their values, as the page model links them."""

from __future__ import annotations

import re
from collections.abc import Container, Iterable, Iterator, Sequence

from pagelift.geometry.boxes import union
from pagelift.records.items import Candidate, Field, TextLine
from pagelift.records.text.joining import flow
from pagelift.records.text.rows import in_order
from pagelift.records.text.spelling import UNDECIDED_HYPHEN

_COLONS = (":", "：")
_AFTER_A_LABEL = re.compile(r" ?[:：][ .,_]*$|[ _]+$")


def part_field(block: Candidate, values: Container[TextLine]) -> None:
    """Order a block's lines as label, then value, and set its `value`.

    If the block is not one label with its value, it keeps its lines and their breaks.
    """
    label, value = (
        in_order([one for one in block.lines if (one in values) == wanted]) for wanted in (False, True)
    )
    is_one_label = label and not any(line.text.endswith(_COLONS) for line in label[:-1])
    if is_one_label and (value or label[-1].text.endswith(_COLONS)):
        block.lines, block.value = label + value, value
    else:
        block.keeps_lines = True


def fields_of(blocks: Iterable[Candidate]) -> list[Field]:
    return list(_fields(blocks))


def _fields(blocks: Iterable[Candidate]) -> Iterator[Field]:
    for block in blocks:
        if (value := block.value) is not None:
            yield Field(
                union(line.box for line in value) if value else block.box,
                label=_AFTER_A_LABEL.sub("", _text_of([line for line in block.lines if line not in value])),
                value=_text_of(value).strip(" _:：") or None,
            )


def _text_of(lines: Sequence[TextLine]) -> str:
    return "".join(text for text, _ in flow(lines)).replace(UNDECIDED_HYPHEN, "")
