"""Set line numbers and leaders aside, join drop caps and type drawn bullets, so that layout sees plain lines of text."""

from __future__ import annotations

from pagelift.inference.context import Context
from pagelift.layout.lines.bullets import with_drawn_bullets
from pagelift.layout.lines.drop_caps import with_drop_caps_joined
from pagelift.layout.lines.leaders import without_spaced_leaders
from pagelift.layout.lines.line_numbers import without_line_numbers
from pagelift.records.state import PageState


def run(page: PageState, context: Context) -> None:
    upright = page.upright
    with context.timed("structure"):
        lines, upright.line_numbers = without_line_numbers(
            without_spaced_leaders(upright.lines), upright.canvas.bounds
        )
        upright.lines = with_drawn_bullets(with_drop_caps_joined(lines), upright.frames)
