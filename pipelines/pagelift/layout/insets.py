"""Pull quotes, pictures and boxes that the text flows round. Each is read after the paragraph that it interrupts."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from pagelift.records.items import Candidate
from pagelift.records.text.joining import ends_a_sentence

_FEWEST_LINES = 4  # in a paragraph that flows round something
_LEAST_REACH = 1.0  # ems by which an inset reaches into the paragraph's box, both ways


def find_insets(candidates: Sequence[Candidate]) -> dict[Candidate, list[Candidate]]:
    """Map each inset to the paragraphs that flow round it."""
    paragraphs = [one for one in candidates if one.kind == "paragraph" and len(one.lines) >= _FEWEST_LINES]
    hosts = {one: [other for other in paragraphs if _flows_round(other, one)] for one in candidates}
    return {inset: around for inset, around in hosts.items() if around and not any(map(hosts.get, around))}


def _flows_round(paragraph: Candidate, other: Candidate) -> bool:
    shared = paragraph.box.clip(other.box)
    if min(shared.width, shared.height) < _LEAST_REACH * paragraph.size:
        return False
    # Where the two boxes overlap, the text belongs to the inset, since the paragraph has made room.
    return other.kind == "figure" or _print_in(other, paragraph) > _print_in(paragraph, other)


def _print_in(block: Candidate, other: Candidate) -> float:
    return sum(line.box.clip(other.box).area for line in block.lines)


def with_insets(text: Sequence[Candidate], insets: Mapping[Candidate, list[Candidate]]) -> list[Candidate]:
    """Insert each inset into the ordered text, after the first paragraph that flows round it.

    If a sentence continues in the next column, the inset is placed after the paragraph that ends it.
    """
    ordered, waiting = list[Candidate](), sorted(insets, key=lambda inset: (inset.box.y0, inset.box.x0))
    for block, following in zip(text, [*text[1:], None], strict=True):
        ordered.append(block)
        goes_on = (
            following and following.kind == block.kind == "paragraph" and not ends_a_sentence(block.text)
        )
        if not goes_on:
            due = [inset for inset in waiting if any(host in ordered for host in insets[inset])]
            ordered, waiting = ordered + due, [inset for inset in waiting if inset not in due]
    return ordered
