"""Write a formula's glyphs as LaTeX: first what is stacked, then what is bracketed, then the line with its scripts."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import pairwise

from pagelift.geometry.boxes import Box, runs, union
from pagelift.maths.alphabets import UPRIGHT
from pagelift.maths.atoms import SMALLER, Atom, UnexplainedError, atoms_of, written
from pagelift.maths.stacks import with_accents, with_bars, with_limits
from pagelift.records.items import Glyph
from pagelift.records.text import signs

_ON_AXIS = 0.14  # ems
_NEXT_ROW = 0.72  # ems between the axes of two rows
_COLUMN_GAP = 0.7  # ems
_QUAD = 0.85  # ems
_TEXT_SPACE = 0.22  # ems
_SAME_BRACKET = 0.3  # ems by which a pair may differ
_FARTHEST_SCRIPT = 0.6  # from the edge of its base
_OPERATOR_SPACE = 0.3  # that LaTeX adds beside an operator by itself
_LEAST_SIZE = 6.5  # points; the scripts of smaller text are not made smaller again
_FRACTIONS = (r"\frac", r"\binom", r"\sqrt", r"\left")
_MATRICES = {"()": "pmatrix", "[]": "bmatrix", "||": "vmatrix", "{}": "Bmatrix", "{": "cases"}
_SAME_ALPHABET = re.compile(r"(\\math(?:bf|sf|tt)\{)\w\}(?:\1\w\})+")
_FENCES = signs.OPENING | signs.CLOSING | signs.BARS | {"∣": "|"}


def formula_latex(glyphs: Sequence[Glyph], bars: Sequence[Box], aligned_at: float | None = None) -> str:
    """Write glyphs as LaTeX, or raise UnexplainedError.

    With `aligned_at`, an ampersand goes before the relation that starts there.
    """
    atoms = atoms_of(glyphs)
    for atom in atoms:
        if aligned_at is not None and atom.box.x0 == aligned_at and atom.sign in signs.RELATIONS:
            atom.latex = f"&{atom.latex}"
    return _write(atoms, list(bars)).latex


def _write(atoms: list[Atom], bars: list[Box]) -> Atom:
    atoms = _reduced(atoms, bars)
    rows = _rows(atoms)
    if len(rows) == 1:
        return _line(atoms)
    extent = union(atom.box for atom in atoms)
    return written(_array("matrix", rows), atoms, extent.cy, max(atom.size for atom in atoms))


def _reduced(atoms: list[Atom], bars: list[Box]) -> list[Atom]:
    atoms = with_limits(with_accents(with_bars(atoms, bars, _write), _write), _write)
    if not atoms:
        raise UnexplainedError
    return _with_brackets(atoms)


def _with_brackets(atoms: list[Atom]) -> list[Atom]:
    """Merge each pair of tall brackets and its contents into one atom, the tallest pair first."""
    tall = sorted(
        (atom for atom in atoms if atom.sign in _FENCES and atom.is_tall),
        key=lambda a: (-round(a.box.height), a.box.x0),
    )
    for left in tall:
        if left not in atoms or left.sign in signs.CLOSING:
            continue
        right = _partner(left, [atom for atom in tall if atom in atoms])
        area = left.box._replace(x0=left.box.cx, x1=right.box.cx if right else float("inf"))
        inside = [atom for atom in atoms if atom not in (left, right) and area.holds_centre_of(atom.box)]
        if not right and inside and (end := max(inside, key=lambda atom: atom.box.x1)).sign in (".", ","):
            inside = [
                atom for atom in inside if atom is not end or abs(end.axis - left.axis) > _ON_AXIS * left.size
            ]
        if not inside:
            continue
        rows = _rows(_with_brackets(inside))
        if right or (left.sign == "{" and len(rows) > 1):
            parts = [left, *inside, *([right] if right else [])]
            whole = written(_bracketed(left, rows, right), parts, left.axis, left.size)
            atoms = [atom for atom in atoms if atom not in parts] + [whole]
    return atoms


def _partner(left: Atom, fences: Sequence[Atom]) -> Atom | None:
    depth, slack = 0, _SAME_BRACKET * left.size
    alike = (
        a
        for a in fences
        if a.box.x0 > left.box.x0
        and abs(a.box.y0 - left.box.y0) < slack
        and abs(a.box.y1 - left.box.y1) < slack
    )
    for atom in sorted(alike, key=lambda atom: atom.box.x0):
        is_same_bar = atom.sign == left.sign and left.sign not in signs.OPENING
        if not depth and (atom.sign in signs.CLOSING or is_same_bar):
            return atom
        depth += (atom.sign in signs.OPENING) - (atom.sign in signs.CLOSING)
    return None


def _bracketed(left: Atom, rows: list[list[Atom]], right: Atom | None) -> str:
    pair = left.sign + (right.sign if right else "")
    if len(rows) == 2 and pair == "()" and len(_columns(rows)) == 1:
        return f"\\binom{{{_line(rows[0]).latex}}}{{{_line(rows[1]).latex}}}"
    if len(rows) > 1 and pair in _MATRICES:
        return _array(_MATRICES[pair], rows)
    inside = _array("matrix", rows) if len(rows) > 1 else _line(rows[0]).latex
    return _joined([f"\\left{_FENCES[left.sign]}", inside, f"\\right{_FENCES[right.sign] if right else '.'}"])


def _rows(atoms: Sequence[Atom]) -> list[list[Atom]]:
    size = max(atom.size for atom in atoms)
    # A fraction in a script or beside a tall bracket may be far from the axis, so only plain signs count.
    plain = [atom for atom in atoms if atom.size > SMALLER * size]
    axes = [row[0].axis for row in runs(plain, lambda atom: (atom.axis, atom.axis), _NEXT_ROW * size)]
    rows: list[list[Atom]] = [[] for _ in axes]
    for atom in atoms:
        rows[min(range(len(axes)), key=lambda row: abs(axes[row] - atom.axis))].append(atom)
    return rows


def _columns(rows: Sequence[Sequence[Atom]]) -> list[list[Atom]]:
    atoms = [atom for row in rows for atom in row]
    return runs(
        atoms, lambda atom: (atom.box.x0, atom.box.x1), _COLUMN_GAP * max(atom.size for atom in atoms)
    )


def _array(environment: str, rows: Sequence[Sequence[Atom]]) -> str:
    columns = _columns(rows)
    if environment == "cases":  # it has two at most
        columns = [columns[0], [atom for column in columns[1:] for atom in column]]
    cells = ([[atom for atom in column if atom in row] for column in columns] for row in rows)
    lines = (" & ".join(_line(cell).latex if cell else "" for cell in row).rstrip(" &") for row in cells)
    return environment_of(environment, list(lines))


def environment_of(name: str, rows: Sequence[str]) -> str:
    # After a line break, LaTeX would take a square bracket for the start of a length.
    body = " \\\\ ".join("{}" + row if row.startswith(("[", "*")) else row for row in rows)
    return f"\\begin{{{name}}} {body} \\end{{{name}}}"


def _line(atoms: Sequence[Atom]) -> Atom:
    """Convert atoms on one axis to a single atom, attaching superscripts and subscripts to their bases."""
    atoms = sorted(atoms, key=lambda atom: (atom.box.x0, atom.order))
    size = max(atom.size for atom in atoms)
    axis = next(
        atom for atom in atoms if atom.size > SMALLER * size or atom.latex.startswith(_FRACTIONS)
    ).axis
    groups: list[tuple[Atom | None, list[Atom]]] = [(None, [])]
    for atom in atoms:
        if _is_on_line(atom, axis, size, follows_script=bool(groups[-1][1])):
            groups.append((atom, []))
        else:
            groups[-1][1].append(atom)
    parts = [_with_scripts(base, scripts, axis, size) for base, scripts in groups if base or scripts]
    pieces = [parts[0].latex]
    for before, part in pairwise(parts):
        pieces += _spaced(before, part, pieces.pop())
    latex = re.sub(r"\(\\mathrm\{mod\}(?:\\ )?([^()]+)\)", r"\\pmod{\1}", _joined(pieces))
    latex = _SAME_ALPHABET.sub(
        lambda match: match[1] + match[0][len(match[1]) :].replace("}" + match[1], ""), latex
    )
    return written(latex.replace(r"\mathrm{mod}", r"\bmod "), atoms, axis, size)


def _is_on_line(atom: Atom, axis: float, size: float, follows_script: bool) -> bool:
    """Return whether an atom is on the main line rather than in a script.

    A nested script may come back to the level of the line, but is smaller.
    """
    offset = abs(atom.axis - axis) / size
    if atom.size > SMALLER * size:
        return offset < (_ON_AXIS if size < _LEAST_SIZE else 2 * _ON_AXIS)
    return offset < _ON_AXIS and (atom.latex.startswith(_FRACTIONS) or not follows_script)


def _with_scripts(base: Atom | None, scripts: list[Atom], axis: float, size: float) -> Atom:
    if base and not scripts:
        return base
    if base and any(-atom.box.y_overlap(base.box) > (1 + _FARTHEST_SCRIPT) * size for atom in scripts):
        raise UnexplainedError
    largest = max(atom.size for atom in scripts)
    leading = [atom for atom in scripts if atom.size > SMALLER * largest or not atom.sign]
    sides: dict[bool, list[Atom]] = {False: [], True: []}
    for atom in scripts:
        # A script's own script goes with the sign that it follows.
        before = [other for other in leading if other.box.cx < atom.box.x0]
        owner = (
            atom
            if atom in leading or not before
            else min(
                before, key=lambda other: abs(other.axis - atom.axis) + abs(other.box.x1 - atom.box.x0) / 4
            )
        )
        sides[owner.axis < axis].append(atom)
    latex = base.latex if base else "{}"
    if base and (base.has_scripts or base.sign in ("°", "′", "″")):
        latex = f"{{{latex}}}"
    lower, upper = (_write(side, []).latex if side else "" for side in sides.values())
    primes = ""
    if base and set(upper) == {"'"}:
        primes, upper = upper, ""
    elif upper.startswith("'"):
        upper = re.sub(r"^('|\{\}')+", lambda match: r"\prime " * match[0].count("'"), upper)
    latex += primes + (f"_{{{lower}}}" if lower else "") + (f"^{{{upper}}}" if upper else "")
    return written(latex, [*([base] if base else []), *scripts], axis, size)


def _spaced(before: Atom, after: Atom, latex_before: str) -> list[str]:
    """Return the LaTeX of two adjacent atoms, with any space between them that LaTeX would not add itself."""
    gap = (after.box.x0 - before.box.x1) / after.size
    has_operator = any(
        atom.sign in signs.RELATIONS or atom.sign in signs.OPERATORS for atom in (before, after)
    )
    if gap > (_QUAD + _OPERATOR_SPACE if has_operator else _QUAD):
        return [latex_before, r"\quad", after.latex]
    has_text = any(atom.alphabet == UPRIGHT and atom.sign not in signs.FUNCTIONS for atom in (before, after))
    are_digits = before.sign.isdigit() and after.sign.isdigit()
    if gap > _TEXT_SPACE and not has_operator and (has_text or are_digits):
        return [latex_before, "\\ ", after.latex]
    # A prime needs something without a script of its own to stand on.
    is_doubled = after.latex[0] == "'" and (before.has_scripts or latex_before.endswith("}"))
    return [latex_before, "{}" + after.latex if is_doubled else after.latex]


def _joined(pieces: Sequence[str]) -> str:
    """Concatenate LaTeX, with a space wherever a command's name would run into a letter or digit."""
    latex = ""
    for piece in pieces:
        latex += " " + piece if piece[:1].isalnum() and re.search(r"\\[A-Za-z]+$", latex[-24:]) else piece
    return latex
