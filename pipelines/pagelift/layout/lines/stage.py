"""Clean up lines before layout: remove ruby, line numbers and leaders, and attach bullets and drop caps."""

from __future__ import annotations

from pagelift.geometry.rules import Rules
from pagelift.inference.context import Context
from pagelift.layout.lines.bullets import with_drawn_bullets
from pagelift.layout.lines.drop_caps import with_drop_caps_joined
from pagelift.layout.lines.leaders import without_spaced_leaders
from pagelift.layout.lines.line_numbers import without_line_numbers
from pagelift.layout.lines.margin_numbers import with_margin_numbers
from pagelift.layout.lines.overprint import overprinted
from pagelift.layout.lines.ruby import without_ruby
from pagelift.layout.lines.typed_rules import without_typed_rules
from pagelift.layout.lines.vertical import with_whole_squares
from pagelift.layout.spreads import find_leaves
from pagelift.records.items import Candidate
from pagelift.records.state import PageState


def run(page: PageState, context: Context) -> None:
    upright = page.upright
    with context.timed("structure"):
        if upright.vertical and upright.from_text_layer:
            upright.lines = with_whole_squares(upright.lines)
        if stamps := overprinted(upright.lines):
            page.blocks += [Candidate("seal", line.box, [line]) for line in stamps]
            upright.lines = [line for line in upright.lines if line not in stamps]
        for place, line in enumerate(upright.lines):
            line.drawn = place if line.origin == "pdf" else None
        lines, upright.readings = without_ruby(without_spaced_leaders(upright.lines))
        lines, upright.line_numbers = without_line_numbers(lines, upright.canvas.bounds)
        lines, typed_rules = without_typed_rules(lines)
        upright.rules = Rules([*upright.rules.across, *typed_rules], upright.rules.down)
        lines = with_margin_numbers(lines, upright.rules)
        upright.lines = with_drawn_bullets(with_drop_caps_joined(lines), upright.frames)
        upright.leaves = find_leaves(upright)
