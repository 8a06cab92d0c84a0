"""Parse the stacked parts of a formula: fractions, roots, bars, accents and limits."""

from __future__ import annotations

from bisect import bisect
from collections.abc import Callable, Sequence

from pagelift.geometry.boxes import Box, union
from pagelift.maths.atoms import SMALLER, Atom, written
from pagelift.records.text import signs

# Converts some atoms, and the bars among them, to one atom.
Write = Callable[[list[Atom], list[Box]], Atom]

_TOUCHING = 0.25  # ems
_OFF_CENTRE = 0.3  # ems
_FROM_BAR = 0.95  # ems, the widest gap up or down
_WITHIN_STACK = 0.45  # ems, the widest gap up or down
_FROM_OPERATOR = 0.75  # ems, the widest gap up or down
_LIMIT_GAP = 0.4  # between the signs of a limit
_FARTHEST_LIMIT = 3  # ems from a limit to its operator
_LIMIT_OVERLAP = 0.1  # ems by which it may reach into that
_INNER_BAR_REACH = 0.3  # from the atoms of a numerator or denominator to a bar of theirs
_WIDE_ACCENT = 0.8


def with_bars(atoms: list[Atom], bars: Sequence[Box], write: Write) -> list[Atom]:
    """Write the fractions, roots and lines that the bars make. The widest is first, since it holds the others."""
    waiting = sorted(bars, key=lambda bar: bar.width)
    while waiting:
        bar = waiting.pop()
        radical = next((atom for atom in atoms if _starts_bar(atom, bar)), None)
        found = (
            _root(radical, bar, atoms, waiting, write)
            if radical
            else _over_and_under(bar, atoms, waiting, write)
        )
        if found:
            whole, parts = found
            atoms = [atom for atom in atoms if atom not in parts] + [whole]
            waiting = [other for other in waiting if not whole.box.grow(0.5).holds_centre_of(other)]
    return atoms


def _starts_bar(atom: Atom, bar: Box) -> bool:
    slack = _TOUCHING * atom.size
    return atom.sign == "√" and abs(atom.box.x1 - bar.x0) < slack and abs(atom.box.y0 - bar.cy) < slack


def _among(bars: Sequence[Box], atoms: Sequence[Atom], bar: Box) -> list[Box]:
    """The bars between these atoms and the bar that they stand on or under."""
    extent = union([bar, *(atom.box for atom in atoms)]).grow(0, _INNER_BAR_REACH * atoms[0].size)
    side = atoms[0].box.cy < bar.cy
    return [other for other in bars if extent.holds_centre_of(other) and (other.cy < bar.cy) == side]


def _root(
    radical: Atom, bar: Box, atoms: list[Atom], bars: list[Box], write: Write
) -> tuple[Atom, list[Atom]] | None:
    area = bar._replace(y1=radical.box.y1)
    under = [atom for atom in atoms if area.holds_centre_of(atom.box) and atom is not radical]
    if not under:
        return None
    crook = radical.box._replace(
        x1=radical.box.x1 - radical.box.width / 4, y1=radical.box.cy + radical.size / 10
    )
    index = [
        a
        for a in atoms
        if a.size < SMALLER * radical.size
        and crook.x0 + 1 < a.box.x1 < crook.x1
        and crook.y_overlap(a.box) > 0
    ]
    inside = write(under, _among(bars, under, bar))
    latex = "\\sqrt"
    if len(index) > 1:
        latex += f"[{{{write(index, []).latex}}}]"
    elif index:
        latex += f"[{index[0].latex}]"
    parts = [radical, *index, *under]
    return written(f"{latex}{{{inside.latex}}}", parts, inside.axis, inside.size, bar), parts


def _over_and_under(
    bar: Box, atoms: list[Atom], bars: list[Box], write: Write
) -> tuple[Atom, list[Atom]] | None:
    near = [
        atom
        for atom in atoms
        if bar.x0 - _TOUCHING * atom.size < atom.box.x0 and atom.box.x1 < bar.x1 + _TOUCHING * atom.size
    ]
    inner = [other for other in bars if bar.x0 - 1 < other.x0 and other.x1 < bar.x1 + 1]
    over, under = (_drawn_together(_stack(bar, near, inner, side), near, atoms) for side in (-1, 1))
    # What stands over a fraction's bar is centred on it.
    if over and under:
        offset = abs(union(atom.box for atom in over).cx - bar.cx)
        if offset > _OFF_CENTRE * over[0].size + bar.width / 10:
            over = []
    if not over and not under:
        return None
    parts = [write(some, _among(bars, some, bar)) for some in (over, under) if some]
    if over and under:
        latex = f"\\frac{{{parts[0].latex}}}{{{parts[1].latex}}}"
        return written(latex, parts, bar.cy, max(part.size for part in parts), bar), over + under
    command = "\\underline" if over else "\\overline"
    return written(f"{command}{{{parts[0].latex}}}", parts, parts[0].axis, parts[0].size, bar), over + under


def _stack(bar: Box, atoms: Sequence[Atom], bars: Sequence[Box], side: int) -> list[Atom]:
    """The atoms above (-1) or below (1) a bar, as far as they follow each other closely."""

    def distances(box: Box) -> list[float]:
        return sorted(side * (y - bar.cy) for y in (box.y0, box.y1))

    found: list[Atom] = []
    reach = 0.0
    for atom in sorted(
        (atom for atom in atoms if side * (atom.box.cy - bar.cy) > 0), key=lambda atom: distances(atom.box)
    ):
        near, far = distances(atom.box)
        has_bar_between = any(reach - 1 < side * (other.cy - bar.cy) < near + 1 for other in bars)
        if near - reach > (_WITHIN_STACK if found and not has_bar_between else _FROM_BAR) * atom.size:
            break
        found.append(atom)
        reach = max(reach, far)
    return found


def _drawn_together(stack: list[Atom], near: Sequence[Atom], atoms: Sequence[Atom]) -> list[Atom]:
    """Drop from a stack what was drawn apart from the atom nearest the bar, such as the next row of a matrix."""
    others = sorted(atom.order for atom in atoms if atom not in near and not atom.is_tall)
    return [
        atom for atom in stack if atom.is_tall or bisect(others, atom.order) == bisect(others, stack[0].order)
    ]


def with_accents(atoms: list[Atom], write: Write) -> list[Atom]:
    accents = [atom for atom in atoms if atom.sign in signs.ACCENTS]
    for accent in sorted(accents, key=lambda atom: -atom.box.y1):
        below = [
            atom
            for atom in atoms
            if atom.sign not in signs.ACCENTS
            and -atom.size / 2 < atom.box.y0 - accent.box.y1 < _WITHIN_STACK * atom.size
        ]
        is_wide = accent.box.width > _WIDE_ACCENT * accent.size
        covered = [atom for atom in below if accent.box.x0 < atom.box.cx < accent.box.x1 and is_wide]
        covered = covered or sorted(below, key=lambda atom: _misfit(atom, accent))[:1]
        atoms = [atom for atom in atoms if atom is not accent and atom not in covered]
        if covered:
            base, command = write(covered, []), signs.ACCENTS[accent.sign]
            if len(covered) > 1 and command in (r"\hat", r"\tilde"):
                command = command.replace("\\", "\\wide")
            mark = accent.box._replace(x0=base.box.x0, x1=base.box.x1)
            atoms.append(written(f"{command}{{{base.latex}}}", covered, base.axis, base.size, mark))
    return atoms


def _misfit(atom: Atom, accent: Atom) -> float:
    """How badly an atom suits as the accent's base.

    Distance alone can't tell, since an accent with no width of its own may stand at either edge of its letter.
    """
    is_a_letter = atom.sign.isalnum() or not atom.sign or atom.sign in signs.LETTERS
    return (
        abs(atom.box.cx - accent.box.cx) / atom.size + (not is_a_letter) + (atom.size < SMALLER * accent.size)
    )


def with_limits(atoms: list[Atom], write: Write) -> list[Atom]:
    """Attach limits to large operators and names such as "max", and stacked annotations to relations."""
    bases = [a for a in atoms if a.sign in signs.LARGE_OPERATORS or a.is_word or a.sign in signs.RELATIONS]
    for base in bases:
        over, under = (_limit(base, atoms, side) for side in (-1, 1)) if base in atoms else ([], [])
        if not (over or under):
            continue
        upper, lower = (write(some, []).latex if some else "" for some in (over, under))
        if base.sign in signs.LARGE_OPERATORS or base.sign in signs.WITH_LIMITS:
            latex = base.latex + (f"_{{{lower}}}" if under else "") + (f"^{{{upper}}}" if over else "")
        else:
            latex = f"\\overset{{{upper}}}{{{base.latex}}}" if over else base.latex
            latex = f"\\underset{{{lower}}}{{{latex}}}" if under else latex
        whole = written(latex, [base, *over, *under], base.axis, base.size)
        whole.has_scripts, whole.sign = True, base.sign if base.sign in signs.RELATIONS else ""
        atoms = [atom for atom in atoms if atom not in (base, *over, *under)] + [whole]
    return atoms


def _limit(base: Atom, atoms: Sequence[Atom], side: int) -> list[Atom]:
    edge = base.box.y0 if side < 0 else base.box.y1
    beyond = [
        a
        for a in atoms
        if a.size < SMALLER * base.size
        and side * (a.box.cy - edge) > 0
        and abs(a.box.cy - edge) < _FARTHEST_LIMIT * base.size
    ]
    seeds = [
        atom
        for atom in beyond
        if base.box.x0 < atom.box.cx < base.box.x1
        and -_LIMIT_OVERLAP * base.size < -atom.box.y_overlap(base.box) < _FROM_OPERATOR * base.size
    ]
    found = list(seeds)
    for atom in found:  # it grows as it goes
        reach = atom.box.grow(_LIMIT_GAP * base.size, _TOUCHING * base.size)
        found += [other for other in beyond if other not in found and other.box.touches(reach)]
    # The limits of two operators side by side may touch. Each is centred on its own.
    while (
        found and abs(offset := union(atom.box for atom in found).cx - base.box.cx) > _OFF_CENTRE * base.size
    ):
        found.remove(max(found, key=lambda atom: offset * atom.box.cx))
    return found if any(atom in seeds for atom in found) else []
