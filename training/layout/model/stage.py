"""Label and group a page's lines with the page model."""

from __future__ import annotations

from collections.abc import Mapping

from pagelift.geometry.arrays import Array
from pagelift.inference.context import Context
from pagelift.records.state import PageState
from pagelift.records.upright import UprightPage
from pagelift.tables.network import run_network
from training.layout.model.answers import regions_of
from training.layout.model.colours import line_colours
from training.layout.model.features import PageLines, line_graph


def page_lines(upright: UprightPage) -> PageLines | None:
    """None if the page has no level line."""
    lines = sorted((line for line in upright.lines if not line.rotation), key=lambda line: line.box.cy)
    if not lines:
        return None
    colours = line_colours(upright.preview, lines)
    return PageLines(lines, colours, upright.rules, upright.pictures, upright.canvas.bounds)


def run(weights: Mapping[str, Array], page: PageState, context: Context) -> None:
    """It takes the place of PyMuPDF's model, wherever Paddle's did not run."""
    if "layout" in context.ran:
        return
    with context.timed("layout"):
        if lines := page_lines(page.upright):
            graph = line_graph(lines)
            page.regions = regions_of(lines.lines, graph.neighbours, run_network(weights, graph))
