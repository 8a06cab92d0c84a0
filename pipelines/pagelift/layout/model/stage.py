"""Label and group a page's lines with the page model."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from pagelift.config.catalog import PAGE_MODEL
from pagelift.geometry import rules as drawn_rules
from pagelift.geometry.boxes import Box, union
from pagelift.geometry.imaging import rotate_back
from pagelift.inference.context import Context
from pagelift.layout.labels import label_lines
from pagelift.layout.model.answers import Answers, regions_of
from pagelift.layout.model.features import PageLines, line_graph
from pagelift.layout.model.fields import fields_of, with_stacks_joined
from pagelift.layout.model.pieces import mend, pieces_of
from pagelift.layout.model.surroundings import surroundings_of
from pagelift.layout.model.votes import voted_regions
from pagelift.networks.running import predict
from pagelift.records.items import Region, TextLine
from pagelift.records.page import StageRun
from pagelift.records.state import PageState
from pagelift.records.upright import UprightPage

RECORD = StageRun(model=PAGE_MODEL, backend="numpy", device="cpu", precision="fp32")
_FEWEST_TURNED = 8  # lines, for a table on its side


def run(page: PageState, context: Context) -> None:
    """Paddle's regions and the PDF's tags are evidence. With the layout stage off, only the tables are kept."""
    upright, stages = page.upright, context.settings.stages
    if not upright.lines or not (stages.layout.enabled or stages.table.enabled):
        return
    with context.timed("layout"):
        regions = []
        if sources := pieces_of(upright):
            for leaf, lines in _views(upright, sources):
                regions += _regions(replace(page_lines(upright, lines), bounds=leaf), page) if lines else []
            _add_order(regions, page.regions)
            if stages.layout.enabled and all(field.checked is not None for field in page.fields):
                page.entries = fields_of(regions)
            upright.lines = mend(upright.lines, regions, sources)
            regions = with_stacks_joined(regions)
        regions += _turned_tables(upright)
    if stages.layout.enabled:
        page.regions += regions
        context.ran.setdefault("layout", RECORD)
    else:
        page.regions += [region for region in regions if region.kind == "table"]


def _views(upright: UprightPage, lines: Iterable[TextLine]) -> list[tuple[Box, list[TextLine]]]:
    """The pages on a sheet are shown one by one. But a designed spread, with its shared styles, reads better as a whole."""
    is_designed_spread = upright.from_text_layer and len({leaf.y0 for leaf in upright.leaves}) == 1
    return [(upright.canvas.bounds, list(lines))] if is_designed_spread else upright.by_leaf(lines)


def _regions(level: PageLines, page: PageState) -> list[Region]:
    regions = voted_regions(answers_for(level), level.lines, page.regions, page.tagged_tables)
    add_panels(regions, level)
    return regions


def page_lines(upright: UprightPage, lines: Iterable[TextLine]) -> PageLines:
    ordered = sorted(lines, key=lambda line: line.box.cy)
    surroundings = surroundings_of(upright.preview, ordered, upright.rules)
    return PageLines(ordered, surroundings, upright.rules, upright.pictures, upright.canvas.bounds)


def answers_for(page: PageLines) -> Answers:
    graph = line_graph(page)
    return Answers.of(predict("page", graph), graph.neighbours)


def add_panels(regions: Sequence[Region], page: PageLines) -> None:
    boxes = dict(zip(page.lines, page.surroundings.panel_boxes.tolist(), strict=True))
    for region in regions:
        panels = {Box(*boxes[line]) for line in region.lines or ()}
        region.panel = panels.pop() if len(panels) == 1 else None


def _add_order(regions: Sequence[Region], found_by_paddle: Sequence[Region]) -> None:
    ordered = [region for region in found_by_paddle if region.order is not None]
    for region in regions:
        places = Counter(one.order for one in label_lines(region.lines or (), ordered).values())
        region.order = max(places, key=places.__getitem__, default=None)


def _turned_tables(upright: UprightPage) -> Iterator[Region]:
    """The model looks at the lines of each other direction alone, with the page turned."""
    counts = Counter(line.rotation for line in upright.lines if line.rotation)
    for rotation in sorted(rotation for rotation, count in counts.items() if count >= _FEWEST_TURNED):
        bounds = upright.canvas.bounds.rotated_back(rotation)
        corner = -bounds.x0, -bounds.y0
        sources = {
            line.rotated_back(rotation).shifted(*corner): line
            for line in upright.lines
            if line.rotation == rotation
        }
        lines = sorted(sources, key=lambda line: line.box.cy)
        rules = drawn_rules.shifted(drawn_rules.rotated_back(upright.rules, rotation), *corner)
        pictures = [box.rotated_back(rotation).shift(*corner) for box in upright.pictures]
        surroundings = surroundings_of(rotate_back(upright.preview, rotation), lines, rules)
        answers = answers_for(PageLines(lines, surroundings, rules, pictures, bounds.shift(*corner)))
        for region in regions_of(lines, answers):
            if region.kind == "table":
                own = [sources[line] for line in region.lines or ()]
                yield replace(region, box=union(line.box for line in own), lines=own)
