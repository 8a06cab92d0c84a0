"""From lines, marks and regions to blocks in reading order. Every line ends in exactly one block."""

from __future__ import annotations

from collections.abc import Sequence

from pagelift.geometry.boxes import Box
from pagelift.layout.columns import cut_at_gutters, find_gutters
from pagelift.layout.order import reading_order
from pagelift.layout.roles.figures import decide_captions, find_figures
from pagelift.layout.roles.headings import decide_headings, join_heading_parts
from pagelift.layout.roles.lists import set_depths
from pagelift.layout.roles.margins import correct_margin_labels, decide_footnotes
from pagelift.layout.roles.paragraphs import correct_code_labels, group_text, label_lines, rejoin
from pagelift.layout.roles.scanned_formulas import with_scanned_formulas
from pagelift.records.items import Candidate, Region, TextLine, usual_size


def assemble(
    lines: Sequence[TextLine],
    regions: Sequence[Region],
    pictures: Sequence[Box],
    settled: Sequence[Candidate],
    page: Box,
    upright_rules: Sequence[Box] = (),
) -> list[Candidate]:
    """`settled` are the tables and seals, which have taken their lines already."""
    candidates, gutters = _segment(lines, regions, pictures, settled, upright_rules)
    body = body_size(candidates)
    candidates = with_scanned_formulas(candidates, body)
    correct_code_labels(candidates)
    correct_margin_labels(candidates, page, body)
    # The first of these rules that applies decides a block's type. Where none does, its label stands.
    decide_footnotes(candidates, page)
    decide_captions(candidates)
    candidates = reading_order(candidates, body, gutters)
    decide_headings(candidates, body)
    candidates = rejoin(join_heading_parts(candidates))
    set_depths(candidates)
    return candidates


def body_size(candidates: Sequence[Candidate]) -> float:
    """The size of running text, or failing that of any text outside figures and tables, or of any at all."""
    running = [line for one in candidates if one.label in ("paragraph", "list_item") for line in one.lines]
    text = [line for one in candidates if one.label not in ("figure", "table", "seal") for line in one.lines]
    return usual_size(running or text or [line for one in candidates for line in one.lines])


def _segment(
    lines: Sequence[TextLine],
    regions: Sequence[Region],
    pictures: Sequence[Box],
    settled: Sequence[Candidate],
    upright_rules: Sequence[Box],
) -> tuple[list[Candidate], list[Box]]:
    """The candidates, and the gutters between their columns."""
    labels = label_lines(lines, regions)
    free = _without(lines, settled)
    figures = find_figures(free, pictures, regions, labels, [candidate.box for candidate in settled])
    free = _without(free, figures)
    gutters = find_gutters(free, upright_rules, [candidate.box for candidate in (*settled, *figures)])
    parts = {part: line for line in free for part in cut_at_gutters(line, gutters)}
    labels |= {part: labels[line] for part, line in parts.items() if line in labels}
    texts = group_text(list(parts), labels, gutters)
    # A formula that OCR could not read at all is still a picture worth keeping.
    unread = [r for r in regions if r.kind == "formula" and r.lines is None and r not in labels.values()]
    formulas = [Candidate("formula", region.box, [], region) for region in unread]
    return [*settled, *figures, *texts, *formulas], gutters


def _without(lines: Sequence[TextLine], candidates: Sequence[Candidate]) -> list[TextLine]:
    taken = {line for candidate in candidates for line in candidate.lines}
    return [line for line in lines if line not in taken]
