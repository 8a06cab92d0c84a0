"""A formula's smallest parts. Glyphs that make one sign or one name are joined into one atom."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from pagelift.geometry.boxes import Box, union
from pagelift.maths.alphabets import UPRIGHT, VARIABLE, letter_of
from pagelift.records.items import Glyph
from pagelift.records.text import signs

_AXIS = 0.25  # ems from the baseline up to the middle of a plus sign
TALL = 1.15  # ems; a bracket or an operator that is taller is a large one
SMALLER = 0.9  # a script or a limit is less than this share of the size of its base
_LETTER_GAP = 0.1  # ems
_WORD_GAP = 0.6  # ems between the upright words of a phrase
_DOT_GAP = 0.45  # ems between the dots of an ellipsis
_OVERLAP = 0.08  # ems by which the parts of one sign overlap
_LARGE_FORMS = {"⊕": "⨁", "⊗": "⨂", "⊙": "⨀", "∪": "⋃", "∩": "⋂", "∧": "⋀", "∨": "⋁", "Σ": "∑", "Π": "∏"}
_LARGE_FORM = 0.9  # ems
_SAME_AXIS = 0.05  # ems
_DOTS_HEIGHT = 1.2  # ems from the first to the last of three dots that run down
_SAME_SIZE = 0.5  # points
_IN_TEXT = str.maketrans({sign: f"\\{sign}" for sign in "%#&$_{}"})


class UnexplainedError(Exception):
    """Raised when glyphs can't be parsed as a formula."""


@dataclass(eq=False)
class Atom:
    """A symbol, or a part of the formula that has already been converted to LaTeX."""

    latex: str
    box: Box
    axis: float
    size: float
    order: int  # its place in the drawing order
    sign: str = ""  # the one character, or the upright word, that it is
    alphabet: str = VARIABLE
    has_scripts: bool = False

    @property
    def is_tall(self) -> bool:
        return self.box.height > TALL * self.size

    @property
    def is_word(self) -> bool:
        return self.alphabet == UPRIGHT and self.sign.isalpha()


def written(latex: str, parts: Iterable[Atom], axis: float, size: float, *more: Box) -> Atom:
    """Return one atom with this LaTeX that replaces `parts`."""
    parts = list(parts)
    return Atom(
        latex, union([*more, *(part.box for part in parts)]), axis, size, min(part.order for part in parts)
    )


def atoms_of(glyphs: Sequence[Glyph]) -> list[Atom]:
    atoms: list[Atom] = []
    for atom in _stacked([_atom(glyph) for glyph in glyphs]):
        if atoms and (whole := _composed(atoms[-1], atom) or _one_word(atoms[-1], atom)):
            atoms[-1] = whole
        elif whole := _dots([*atoms[-2:], atom]):
            atoms[-2:] = [whole]
        else:
            atoms.append(atom)
    return [_spelt(atom) for atom in _with_phrases(atoms)]


def _atom(glyph: Glyph) -> Atom:
    base, *marks = list(unicodedata.normalize("NFD", glyph.text) if glyph.text[0].isalpha() else glyph.text)
    if base == "\ufffd":
        raise UnexplainedError
    sign, alphabet = letter_of(glyph._replace(text=base)) or (base, VARIABLE)
    if glyph.box.height > _LARGE_FORM * glyph.size:
        sign = _LARGE_FORMS.get(sign, sign)
    atom = Atom(
        signs.NAMES.get(sign, sign),
        glyph.box,
        glyph.baseline - _AXIS * glyph.size,
        glyph.size,
        glyph.order,
        sign,
        alphabet,
    )
    # Fonts hang their large signs from any baseline, but all centre them on the axis.
    is_hanging = glyph.box.cy > glyph.baseline and glyph.box.height > glyph.size / 2
    if sign in signs.LARGE_OPERATORS or ((atom.is_tall or is_hanging) and not sign.isalnum()):
        atom.axis = glyph.box.cy
    for mark in (mark for mark in marks if mark in signs.ACCENTS):
        atom = replace(
            atom, latex=f"{signs.ACCENTS[mark]}{{{_spelt(atom).latex}}}", sign="", alphabet=VARIABLE
        )
    return atom


def _stacked(atoms: list[Atom]) -> list[Atom]:
    """Merge the stacked pieces of each tall bracket or bar into one atom."""
    result: list[Atom] = []
    for atom in atoms:
        last = result[-1] if result else None
        sign = signs.BRACKET_PARTS.get(atom.sign, atom.sign)
        is_part = atom.sign in signs.BRACKET_PARTS or (last and atom.sign == last.sign and sign in signs.BARS)
        is_below = (
            last
            and abs(atom.box.cx - last.box.cx) < _LETTER_GAP * atom.size
            and atom.box.y_overlap(last.box) > -1
        )
        if last and is_part and is_below and last.sign in (sign, "|", *"{}"):
            last.box, last.sign = union((last.box, atom.box)), sign if last.sign == "|" else last.sign
            last.axis, last.latex = last.box.cy, signs.NAMES[last.sign]
        else:
            result.append(replace(atom, sign=sign, latex=signs.NAMES[sign]) if sign != atom.sign else atom)
    return result


def _composed(first: Atom, second: Atom) -> Atom | None:
    pair, overlap = first.sign + second.sign, first.box.x_overlap(second.box) / second.size
    if first.sign == "⧸":
        return replace(second, latex=f"\\not{second.latex}")
    if pair not in signs.COMPOSED or abs(first.axis - second.axis) > first.size / 2:
        return None
    if overlap < _OVERLAP and first.sign != "↦":
        return None
    sign = signs.COMPOSED[pair]
    return replace(
        second, latex=signs.NAMES[sign], sign=sign, box=union((first.box, second.box)), order=first.order
    )


def _is_next(first: Atom, second: Atom, widest_gap: float) -> bool:
    is_level = (
        abs(first.axis - second.axis) < _SAME_AXIS * first.size and abs(first.size - second.size) < _SAME_SIZE
    )
    return (
        is_level and first.box.cx < second.box.cx and second.box.x0 - first.box.x1 < widest_gap * first.size
    )


def _one_word(first: Atom, second: Atom) -> Atom | None:
    if first.is_word and second.is_word and _is_next(first, second, _LETTER_GAP):
        return replace(first, sign=first.sign + second.sign, box=union((first.box, second.box)))
    return None


def _dots(atoms: Sequence[Atom]) -> Atom | None:
    if len(atoms) < 3 or {atom.sign for atom in atoms} not in ({"."}, {"·"}, {"⋅"}):
        return None
    first, middle, last = atoms
    if _is_next(first, middle, _DOT_GAP) and _is_next(middle, last, _DOT_GAP):
        if first.sign == "." and middle.box.x0 - first.box.x1 < _LETTER_GAP * first.size:
            return None  # three full stops, as the author typed them
        sign = "…" if first.sign == "." else "⋯"
    elif first.axis < middle.axis < last.axis < first.axis + _DOTS_HEIGHT * first.size:
        sign = "⋮" if abs(first.box.x0 - last.box.x0) < 1 else "⋱"
    else:
        return None
    return replace(
        last, latex=signs.NAMES[sign], sign=sign, box=union(atom.box for atom in atoms), order=first.order
    )


def _with_phrases(atoms: list[Atom]) -> list[Atom]:
    """Merge upright words with spaces between them into one atom of text."""
    result: list[Atom] = []
    for atom in atoms:
        last = result[-1] if result else None
        is_phrase = last and last.alphabet == UPRIGHT and atom.is_word and _is_next(last, atom, _WORD_GAP)
        if last and is_phrase and last.sign + atom.sign in signs.FUNCTIONS:
            last.sign, last.box = last.sign + atom.sign, union((last.box, atom.box))
        elif last and is_phrase and not signs.FUNCTIONS & {last.sign, atom.sign}:
            last.sign, last.box = f"{last.sign} {atom.sign}", union((last.box, atom.box))
        else:
            result.append(atom)
    return result


def _spelt(atom: Atom) -> Atom:
    """Wrap an atom's LaTeX in the command for its alphabet."""
    if atom.alphabet == VARIABLE:
        return atom
    if atom.alphabet != UPRIGHT:
        alphabet = "boldsymbol" if atom.alphabet == "mathbf" and not atom.sign.isascii() else atom.alphabet
        return replace(atom, latex=f"\\{alphabet}{{{atom.latex}}}")
    if atom.sign in signs.FUNCTIONS:
        return replace(atom, latex=f"\\{atom.sign}")
    command = "mathrm" if re.fullmatch("[A-Za-z]+", atom.sign) else "text"
    return replace(atom, latex=f"\\{command}{{{atom.sign.translate(_IN_TEXT)}}}")
