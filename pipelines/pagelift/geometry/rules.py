"""Join drawn segments into rules (horizontal and vertical lines), and group rules into grids."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import inf
from operator import itemgetter

from pagelift.geometry.boxes import Box, components, runs, touching, union, weighted_median

_SNAP = 1.2  # points; rules this close are one
_BREAK = 3.0  # a rule goes on across a gap this small
_WAVERING = 3.5  # points between the levels of two pieces of a rule, on a photograph
_WAVERING_BREAK = 14.0  # points between their ends
_SHORTEST = 5.0


@dataclass(frozen=True)
class Rules:
    """Drawn lines, each a box of no thickness."""

    across: Sequence[Box] = ()
    down: Sequence[Box] = ()

    @cached_property
    def groups(self) -> list[list[Box]]:
        """The groups of rules that cross or meet."""
        both = [*self.across, *self.down]
        return components(both, touching([rule.grow(_BREAK / 2 + 0.3) for rule in both]))


def sides(box: Box) -> list[Box]:
    return [
        *(Box(box.x0, y, box.x1, y) for y in (box.y0, box.y1)),
        *(Box(x, box.y0, x, box.y1) for x in (box.x0, box.x1)),
    ]


def tidy(across: Sequence[Box], down: Sequence[Box]) -> Rules:
    """Join the pieces that lie on one line."""
    return Rules(_joined(across), [rule.mirrored for rule in _joined([rule.mirrored for rule in down])])


def straightened(rules: Rules) -> Rules:
    """Join the pieces of rules that lie at slightly different levels, as they do on an unwarped photograph."""

    def joined(pieces: Sequence[Box]) -> list[Box]:
        groups = components(
            pieces, touching([piece.grow(_WAVERING_BREAK / 2, _WAVERING / 2) for piece in pieces])
        )
        levels = (weighted_median(((piece.cy, piece.width) for piece in group), 0) for group in groups)
        return [union(group)._replace(y0=y, y1=y) for group, y in zip(groups, levels, strict=True)]

    return Rules(
        joined(rules.across), [rule.mirrored for rule in joined([rule.mirrored for rule in rules.down])]
    )


def _joined(pieces: Sequence[Box]) -> list[Box]:
    levels: list[list[Box]] = []
    first = -inf  # the height of the last level's first piece
    for y, piece in sorted([(piece.cy, piece) for piece in pieces], key=itemgetter(0)):
        if y - first <= _SNAP:
            levels[-1].append(piece)
        else:
            levels.append([piece])
            first = y
    rules = []
    for level in levels:
        for run in runs(level, itemgetter(0, 2), _BREAK) if len(level) > 1 else [level]:
            whole, y = union(run), max(run, key=lambda box: box.width).cy
            if whole.width >= _SHORTEST:
                rules.append(Box(whole.x0, y, whole.x1, y))
    return rules


def grids(rules: Rules) -> list[Box]:
    """The extent of each grid of rules."""
    if not rules.down and all(rule.width for rule in rules.across):
        return []
    return [
        union(group)
        for group in rules.groups
        if sum(r.height == 0 for r in group) >= 2 and any(r.width == 0 for r in group)
    ]


def within(rules: Rules, box: Box) -> Rules:
    return Rules(*([r.clip(box) for r in some if r.touches(box)] for some in (rules.across, rules.down)))


def rotated_back(rules: Rules, rotation: int) -> Rules:
    if not rotation:
        return rules
    across, down = ([rule.rotated_back(rotation) for rule in some] for some in (rules.across, rules.down))
    return Rules(down, across) if rotation % 180 else Rules(across, down)


def shifted(rules: Rules, dx: float, dy: float) -> Rules:
    return Rules(*([rule.shift(dx, dy) for rule in some] for some in (rules.across, rules.down)))
