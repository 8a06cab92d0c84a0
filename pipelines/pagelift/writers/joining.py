"""Join a paragraph that a column's or a page's end has cut in two."""

from __future__ import annotations

from collections.abc import Iterable

from pagelift.core.page import Block
from pagelift.core.text import is_cjk, joint

_FINAL = tuple('.!?:。！？：”"')
_LONGEST_PARAGRAPH = 100_000  # characters; joining stops here, so that memory stays bounded


def across_columns(blocks: Iterable[Block]) -> list[Block]:
    result: list[Block] = []
    for block in blocks:
        last = result[-1] if result else None
        next_column = last and block.bbox[3] < last.bbox[3] + 2 and block.bbox[0] > last.bbox[2]
        if last and next_column and len(last.lines) > 1 and reads_on(last, block):
            result[-1] = joined(last, block)
        else:
            result.append(block)
    return result


def reads_on(before: Block, after: Block) -> bool:
    if before.type not in ("paragraph", "list_item") or after.type != "paragraph":
        return False
    if not (before.text and after.text) or before.text.endswith(_FINAL):
        return False
    if len(before.text) > _LONGEST_PARAGRAPH:
        return False
    if after.text[0].islower():
        return True
    # Without capitals to go by, or before a name, the last line must have run to the margin.
    left, _, right, _ = before.bbox
    full = len(before.lines) > 1 and before.lines[-1].bbox[2] > right - 0.05 * (right - left)
    open_ended = before.text[-1].isalpha() or before.text[-1] in ",，、-"
    return full and open_ended and (is_cjk(after.text[0]) or len(after.lines) > 1)


def joined(before: Block, after: Block) -> Block:
    drop, gap = joint(before.text, after.text)
    start = before.text[: len(before.text) - drop]
    kept = [span.model_copy(update={"end": min(span.end, len(start))}) for span in before.spans or ()]
    shift = len(start) + len(gap)
    moved = [s.model_copy(update={"start": s.start + shift, "end": s.end + shift}) for s in after.spans or ()]
    text = start + gap + after.text
    return before.model_copy(
        update={"text": text, "spans": kept + moved, "lines": after.lines, "bbox": after.bbox}
    )
