"""Set line numbers and leaders aside, join drop caps and type drawn bullets, so that layout sees plain lines of text."""

from __future__ import annotations

from pagelift.core.state import PageState
from pagelift.stages.context import Context
from pagelift.structure.bullets import with_drawn_bullets
from pagelift.structure.drop_caps import with_drop_caps_joined
from pagelift.structure.leaders import without_spaced_leaders
from pagelift.structure.line_numbers import without_line_numbers


def run(page: PageState, context: Context) -> None:
    read = page.read
    with context.timed("structure"):
        lines, read.line_numbers = without_line_numbers(
            without_spaced_leaders(read.lines), read.canvas.bounds
        )
        read.lines = with_drawn_bullets(with_drop_caps_joined(lines), read.frames)
