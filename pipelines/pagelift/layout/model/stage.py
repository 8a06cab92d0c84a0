"""Find a page's blocks: ask the page model about its lines and pictures, and decode the answers."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from pagelift.config.catalog import PAGE_MODEL
from pagelift.geometry import rules as drawn_rules
from pagelift.geometry.arrays import Array
from pagelift.geometry.boxes import Box, union
from pagelift.geometry.imaging import rotate_back
from pagelift.geometry.rules import Rules
from pagelift.inference.context import Context
from pagelift.layout.loose import loose_blocks
from pagelift.layout.model.answers import Answers
from pagelift.layout.model.decoder import decode
from pagelift.layout.model.features import PageLines
from pagelift.layout.model.fields import fields_of
from pagelift.layout.model.pictures import looks_of
from pagelift.layout.model.pieces import mend, pieces_of
from pagelift.layout.model.surroundings import surroundings_of
from pagelift.layout.model.votes import voted_blocks
from pagelift.records.items import Candidate, TextLine
from pagelift.records.page import StageRun
from pagelift.records.state import PageState
from pagelift.records.upright import UprightPage

RECORD = StageRun(model=PAGE_MODEL, backend="numpy", device="cpu", precision="fp32")
_FEWEST_TURNED = 8  # lines, for a table on its side
_SMALLEST_ALONE = 30  # points along a picture on a page without text


def run(page: PageState, context: Context) -> None:
    """Find the page's blocks.

    With the layout stage off, only tables and figures are kept, and other lines are grouped by position.
    """
    upright, stages = page.upright, context.settings.stages
    with context.timed("layout"):
        sources, blocks = pieces_of(upright), list[Candidate]()
        for leaf, lines, pictures in _views(page, sources):
            if lines:
                level = page_lines(upright.preview, lines, upright.rules, pictures, leaf)
                blocks += voted_blocks(level, sources, page.regions, page.tagged_tables)
            else:
                blocks += [Candidate("figure", box, []) for box in pictures if _is_large(box)]
        # A fillable form's own fields take precedence over its printed labels.
        if stages.layout.enabled and all(field.checked is not None for field in page.fields):
            page.entries = fields_of(blocks)
        upright.lines = mend(upright.lines, blocks, sources)
        blocks += _turned_tables(upright)
        blocks = [
            block
            for block in blocks
            if (
                stages.table.enabled
                if block.kind == "table"
                else stages.layout.enabled or block.kind == "figure"
            )
        ]
        taken = {line for block in blocks for line in block.lines}
        blocks += loose_blocks([line for line in upright.lines if line not in taken])
        page.blocks += blocks + list(_unread_formulas(page))
    if stages.layout.enabled and upright.lines:
        context.ran.setdefault("layout", RECORD)


def page_lines(
    preview: Array, lines: Iterable[TextLine], rules: Rules, pictures: Sequence[Box], bounds: Box
) -> PageLines:
    ordered = sorted(lines, key=lambda line: line.box.cy)
    surroundings = surroundings_of(preview, ordered, rules)
    return PageLines(ordered, surroundings, rules, pictures, bounds, looks_of(preview, pictures))


def _is_large(picture: Box) -> bool:
    return max(picture.width, picture.height) >= _SMALLEST_ALONE


def _views(page: PageState, lines: Iterable[TextLine]) -> Iterator[tuple[Box, list[TextLine], list[Box]]]:
    """Yield the bounds, lines and pictures of each page on the sheet, for the model to see separately.

    A side-by-side spread with a text layer is yielded whole, since its pages share their styles.
    """
    upright = page.upright
    by_paddle = [
        region.box
        for region in page.regions
        if region.kind == "figure" and not any(region.box.holds_centre_of(field.box) for field in page.fields)
    ]
    pictures = [*upright.pictures, *by_paddle]
    if upright.from_text_layer and len({leaf.y0 for leaf in upright.leaves}) == 1:
        yield upright.canvas.bounds, list(lines), pictures
        return
    for index, (leaf, own) in enumerate(upright.by_leaf(lines)):
        yield leaf, own, [box for box in pictures if upright.leaf_of(box) == index]


def _turned_tables(upright: UprightPage) -> Iterator[Candidate]:
    """Yield the rotated tables, found by running the model on each rotation's lines with the page turned upright."""
    counts = Counter(line.rotation for line in upright.lines if line.rotation)
    for rotation in sorted(rotation for rotation, count in counts.items() if count >= _FEWEST_TURNED):
        bounds = upright.canvas.bounds.rotated_back(rotation)
        corner = -bounds.x0, -bounds.y0
        sources = {
            line.rotated_back(rotation).shifted(*corner): line
            for line in upright.lines
            if line.rotation == rotation
        }
        turned = page_lines(
            rotate_back(upright.preview, rotation),
            sources,
            drawn_rules.shifted(drawn_rules.rotated_back(upright.rules, rotation), *corner),
            [box.rotated_back(rotation).shift(*corner) for box in upright.pictures],
            bounds.shift(*corner),
        )
        for block in decode(turned, Answers.of(turned)):
            if block.kind == "table":
                own = [sources[line] for line in block.lines]
                yield replace(block, box=union(line.box for line in own), lines=own, panel=None)


def _unread_formulas(page: PageState) -> Iterator[Candidate]:
    """Yield a block without text for each formula that Paddle's model found and OCR could not read."""
    for region in page.regions:
        if region.kind == "formula" and not any(
            region.box.holds_centre_of(one.box) for one in page.upright.lines
        ):
            yield Candidate("formula", region.box, [], order=region.order)
