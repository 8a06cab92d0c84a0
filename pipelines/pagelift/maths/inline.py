"""Find the inline formulas in a line of prose."""

from __future__ import annotations

import unicodedata
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property, lru_cache
from itertools import pairwise

from pagelift.maths.alphabets import FIRST_MATHS_LETTER, UPRIGHT, VARIABLE, letter_in, letter_of
from pagelift.maths.atoms import SMALLER
from pagelift.maths.rows import GlyphRow
from pagelift.records.items import Glyph
from pagelift.records.text import signs
from pagelift.records.text.maths_fonts import is_maths_font

# Gaps between glyphs, in ems:
_LETTER_GAP = 0.12  # ems
_TIGHTEST_WORD_SPACE = 0.19  # ems
_THIN_SPACE = 0.215  # ems
_ITALIC_SPACE = 0.28  # ems
_WIDEST_SPACE = 1.3  # ems
_OFF_LINE = 0.1  # ems from the baseline
_MOST_VARIABLES = 3  # more italic letters side by side are a word
_MOST_IN_BRACKETS = 14  # tokens
_MARKS = "∗*†‡§¶•"  # TeX takes its footnote marks and bullets from a font for mathematics
_ENDINGS = ("th", "st")  # as in "the nth"


class Kind(Enum):
    SYMBOL = auto()  # a letter or a sign that only mathematics has
    LETTER = auto()  # italic or bold, as a variable is, but in a font for text
    NUMBER = auto()
    FUNCTION = auto()
    WORD = auto()
    OPERATOR = auto()  # or a relation
    OPENING = auto()
    CLOSING = auto()
    STOP = auto()  # a comma, a full stop, a colon or the like
    SCRIPT = auto()  # or anything else that is off the line
    OTHER = auto()


_OPERANDS = (Kind.SYMBOL, Kind.LETTER, Kind.NUMBER, Kind.FUNCTION, Kind.SCRIPT)
_PROSE = (Kind.WORD, Kind.STOP, Kind.OTHER, Kind.NUMBER, Kind.OPENING, Kind.CLOSING)
_HANGING = (Kind.SYMBOL, Kind.FUNCTION)  # the large ones hang from a baseline of their own
_JOINING = (Kind.LETTER, Kind.WORD, Kind.NUMBER, Kind.SCRIPT)  # adjacent glyphs of these make one token


@dataclass(eq=False)
class Token:
    glyphs: list[Glyph]
    kind: Kind
    is_certain: bool  # its font or its character is for mathematics alone
    gap: float = 0  # ems from the right edge of everything before it

    @property
    def is_variable(self) -> bool:
        return self.kind == Kind.SYMBOL or (self.kind == Kind.LETTER and len(self.glyphs) == 1)

    @cached_property
    def text(self) -> str:
        return "".join(glyph.text for glyph in self.glyphs)


def tokens_of(row: GlyphRow, sign_fonts: Collection[str]) -> list[Token]:
    tokens: list[Token] = []
    size, baseline, right = row.size, row.baseline, row.box.x0
    for glyph in row.glyphs:
        text, box, level, own_size, font, is_bold, is_italic, _ = glyph
        kind, is_certain = _classified(text, font, is_bold, is_italic, font in sign_fonts)
        if abs(level - baseline) > _OFF_LINE * size and (own_size < SMALLER * size or kind not in _HANGING):
            kind = Kind.SCRIPT
        gap = (box.x0 - right) / size
        if tokens and tokens[-1].kind == kind and kind in _JOINING and gap < _LETTER_GAP:
            tokens[-1].glyphs.append(glyph)
            tokens[-1].is_certain |= is_certain
        else:
            tokens.append(Token([glyph], kind, is_certain, gap))
        if box.x1 > right:
            right = box.x1
    for token in tokens:
        most_letters = 1 if token.glyphs[0].bold else _MOST_VARIABLES
        if token.kind == Kind.WORD and (token.text in signs.FUNCTIONS or token.text == "mod"):
            token.kind = Kind.FUNCTION
        elif token.kind == Kind.LETTER and len(token.glyphs) > most_letters:
            token.kind = Kind.WORD
    return tokens


@lru_cache(maxsize=4096)
def _classified(
    text: str, font: str, is_bold: bool, is_italic: bool, is_sign_font: bool
) -> tuple[Kind, bool]:
    is_certain = (is_sign_font or is_maths_font(font) or text >= FIRST_MATHS_LETTER) and text not in _MARKS
    return _kind(text[0], letter_in(text[0], font, is_bold, is_italic), is_certain), is_certain


def _kind(sign: str, letter: tuple[str, str] | None, is_certain: bool) -> Kind:
    if letter:
        if letter[0].isdigit():
            return Kind.NUMBER
        if letter[1] == UPRIGHT:
            return Kind.WORD
        is_symbol = is_certain or (letter[1] == VARIABLE and sign in signs.LETTERS)
        return Kind.SYMBOL if is_symbol else Kind.LETTER
    if sign in signs.RELATIONS or sign in signs.OPERATORS or sign in "/⧸" or (is_certain and sign in "\\↑↓"):
        return Kind.OPERATOR
    if sign in signs.LARGE_OPERATORS:
        return Kind.FUNCTION
    if sign in signs.OPENING or sign in signs.CLOSING:
        return Kind.OPENING if sign in signs.OPENING else Kind.CLOSING
    if sign in "“”‘’":
        return Kind.OTHER
    if sign in ",.;:!":
        return Kind.STOP
    is_sign = is_certain or sign in signs.ACCENTS or sign in signs.LETTERS or sign in "|√′"
    return Kind.SYMBOL if is_sign else Kind.OTHER


def formulas_in(tokens: Sequence[Token], is_continued: bool = False) -> list[list[Token]]:
    """The runs of tokens that are mathematics. `is_continued` says that the line before ended within a formula."""
    if not is_continued and all(token.kind in _PROSE and not token.is_certain for token in tokens):
        return []
    runs = [[tokens[0]]]
    bracketed = _in_brackets(tokens)
    for index, token in enumerate(tokens[1:], 1):
        if index in bracketed or _are_linked(tokens, index):
            runs[-1].append(token)
        else:
            runs.append([token])
    rest = runs[0] if is_continued and (len(runs[0]) > 1 or runs[0][0].kind != Kind.WORD) else None
    return [
        trimmed for run in runs if (trimmed := _trimmed(run)) and (run is rest or _is_mathematics(trimmed))
    ]


def _in_brackets(tokens: Sequence[Token]) -> set[int]:
    """Return the indexes of the tokens after each opening bracket of a formula, up to its closing bracket."""
    inside, opened = set[int](), list[int]()
    for index, token in enumerate(tokens):
        if token.kind == Kind.OPENING:
            opened.append(index)
        elif token.kind == Kind.CLOSING and opened:
            start = opened.pop()
            before = tokens[start - 1] if start else None
            is_applied = (
                before
                and before.kind in (Kind.SYMBOL, Kind.SCRIPT, Kind.FUNCTION)
                and tokens[start].gap < _LETTER_GAP
            )
            is_operand = before and before.kind == Kind.OPERATOR
            has_words = any(
                one.kind == Kind.OTHER or (one.kind == Kind.WORD and len(one.glyphs) > 1)
                for one in tokens[start:index]
            )
            is_argument = (is_applied or is_operand) and index - start < _MOST_IN_BRACKETS
            if tokens[start].is_certain or is_argument or not has_words:
                inside.update(range(start + 1, index + 1))
    return inside


def _are_linked(tokens: Sequence[Token], index: int) -> bool:
    """Whether a token would be in the same formula as the one before it."""
    left, right = tokens[index - 1], tokens[index]
    kinds = left.kind, right.kind
    if Kind.OTHER in kinds or right.gap > _WIDEST_SPACE:
        return right.gap < _LETTER_GAP and right.text in "%°" and left.kind == Kind.NUMBER
    if right.gap < _THIN_SPACE:
        return Kind.WORD not in kinds or _is_tight_name(left, right)
    if left.kind == Kind.WORD and _is_sign_of_what_follows(tokens, index):
        return False
    if Kind.OPERATOR in kinds:
        return _can_stand_by_operator(tokens, index - 1, -1) and _can_stand_by_operator(tokens, index, 1)
    if right.text == ":":  # as a relation it has a space before it, and in prose it has none
        return _is_operand(tokens, index - 1, -1)
    if left.kind == Kind.STOP:
        is_in_formula = left.is_certain or (left.text == ":" and left.gap > _LETTER_GAP / 2)
        return is_in_formula and (_is_operand(tokens, index, 1) or right.kind == Kind.STOP)
    if right.kind == Kind.OPENING and [token.text for token in tokens[index + 1 : index + 2]] == ["mod"]:
        return left.kind != Kind.WORD
    # Two operands with a space between them. A script counts as what it stands on.
    base = next((token for token in reversed(tokens[:index]) if token.kind != Kind.SCRIPT), left)
    if Kind.FUNCTION in (base.kind, right.kind):
        return _is_operand(tokens, index - 1, -1) and _is_operand(tokens, index, 1)
    if right.kind == Kind.OPENING:  # a slanted letter is given extra room
        return base.is_variable and right.gap < _ITALIC_SPACE
    is_left = base.is_variable or (left.kind == Kind.SCRIPT and left.is_certain)
    is_right = right.is_variable or (right.kind == Kind.SCRIPT and right.is_certain)
    return is_left and is_right and (left.is_certain or right.is_certain or left.kind == Kind.SCRIPT)


def _is_sign_of_what_follows(tokens: Sequence[Token], index: int) -> bool:
    """Return whether a plus or minus is a unary sign, as in "was −38".

    A binary operator has as much space on one side as on the other.
    """
    sign = tokens[index]
    return sign.text in "+−±∓" and any(after.gap < sign.gap / 2 for after in tokens[index + 1 : index + 2])


def _is_tight_name(left: Token, right: Token) -> bool:
    """Return whether a word beside a thin space is a name in a formula, as in "End V", and not tightly set prose."""
    word, other = (left, right) if left.kind == Kind.WORD else (right, left)
    if right.text in signs.ACCENTS:  # it may be drawn in the space before its letter
        return len(word.glyphs) == 1
    if other.kind == Kind.WORD or (other.kind == Kind.STOP and not other.is_certain):
        return False
    return right.gap < _TIGHTEST_WORD_SPACE or len(word.glyphs) == 1


def _is_operand(tokens: Sequence[Token], index: int, outwards: int) -> bool:
    """Whether a token can be an operand. `outwards` is -1 for a left operand and 1 for a right one.

    A word can if it is a single letter or an abbreviation, or has more of the formula close by.
    """
    token = tokens[index]
    if token.kind != Kind.WORD:
        return token.kind in (*_OPERANDS, Kind.OPENING if outwards > 0 else Kind.CLOSING) or token.text == "!"
    if len(token.glyphs) == 1 or sum(map(str.isupper, token.text)) > 1:
        return True
    if not 0 <= index + outwards < len(tokens):
        return False
    beyond = tokens[index + outwards]
    return (
        beyond.kind in (*_OPERANDS, Kind.OPENING) and tokens[max(index, index + outwards)].gap < _THIN_SPACE
    )


def _can_stand_by_operator(tokens: Sequence[Token], index: int, outwards: int) -> bool:
    token, operator = tokens[index], tokens[index - outwards]
    if (
        token.kind == Kind.OPERATOR
        or token.is_certain
        or token.text == ":"
        or _is_operand(tokens, index, outwards)
    ):
        return True
    # Any word may be added or multiplied, but after a relation a sentence may go on.
    is_in_a_sentence = 0 <= index + outwards < len(tokens) and tokens[index + outwards].kind == Kind.WORD
    return (
        token.kind == Kind.WORD
        and (operator.text in "+−×" or not is_in_a_sentence)
        and operator.text not in "·⋅"
    )


def _trimmed(run: list[Token]) -> list[Token]:
    """Strip the sentence's own punctuation and brackets from both ends of a run."""
    while run:
        if _is_an_aside(run):
            run = run[1:-1]
        elif _ends_in_prose(run):
            run = run[:-1]
        elif _starts_in_prose(run):
            run = run[1:]
        else:
            break
    return run


def _open_brackets(run: Sequence[Token]) -> int:
    return sum((token.kind == Kind.OPENING) - (token.kind == Kind.CLOSING) for token in run)


def _starts_in_prose(run: Sequence[Token]) -> bool:
    first = run[0]
    is_unpaired = first.text in "([" and not first.is_certain and _open_brackets(run) > 0
    return first.kind == Kind.STOP or is_unpaired or first.text in _MARKS


def _ends_in_prose(run: Sequence[Token]) -> bool:
    last = run[-1]
    is_ending = last.kind == Kind.WORD and last.text in _ENDINGS
    is_punctuation = last.kind == Kind.STOP and last.text != "!" and not _ends_in_dots(run)
    is_unpaired = last.text in ")]" and not last.is_certain and _open_brackets(run) < 0
    return is_ending or is_punctuation or is_unpaired or last.text == "("


def _is_an_aside(run: Sequence[Token]) -> bool:
    """Return whether the run is a relation inside the sentence's own parentheses, unlike a pair such as "(i, j)"."""
    inner = run[1:-1]
    is_plain = not any(token.kind in (Kind.OPENING, Kind.CLOSING) for token in inner)
    return (
        (run[0].text, run[-1].text) == ("(", ")")
        and is_plain
        and any(token.text in signs.RELATIONS for token in inner)
    )


def _ends_in_dots(run: Sequence[Token]) -> bool:
    return [token.text for token in run[-3:]] == ["."] * 3


def _is_mathematics(run: Sequence[Token]) -> bool:
    """Whether a run of tokens is a formula.

    An italic word, a footnote mark, a unit such as "m²" or "µg", and a number with its error are not.
    """
    if any(_is_variable(token, following) for token, following in zip(run, [*run[1:], None], strict=True)):
        return True
    if any(token.kind == Kind.LETTER for token in run):
        return _are_letters_variables(run)
    return _is_arithmetic(run)


def _are_letters_variables(run: Sequence[Token]) -> bool:
    """Return whether letters in a text font are variables: they have an index, an argument or an operator."""
    for letter, following in pairwise(run):
        is_indexed = following.kind == Kind.SCRIPT and any(glyph.text.isalnum() for glyph in following.glyphs)
        is_applied = (
            letter.is_variable and following.kind == Kind.OPENING and following.gap < _ITALIC_SPACE / 2
        )
        if letter.kind == Kind.LETTER and (is_indexed or is_applied):
            return True
    is_operator = (
        t.kind == Kind.FUNCTION or (t.kind == Kind.OPERATOR and t.text != "/") or t.is_certain for t in run
    )
    return len(run) > 1 and any(is_operator)


def _is_arithmetic(run: Sequence[Token]) -> bool:
    scripts = [token for token in run if token.kind == Kind.SCRIPT]
    operands = sum(token.kind in (Kind.NUMBER, Kind.WORD, Kind.FUNCTION) for token in run)
    indexes = (glyph for token in scripts for glyph in token.glyphs if is_maths_font(glyph.font))
    has_index = any(letter_of(glyph) and glyph.text not in "0123456789µμ" for glyph in indexes)
    if any(map(_is_fraction, scripts)) or (has_index and len(scripts) < len(run)):
        return True
    certain = sum(token.is_certain for token in run)
    has_relation = any(token.kind == Kind.OPERATOR and token.text[0] in signs.RELATIONS for token in run)
    is_sum = any(token.text in "+−" and token.gap > _LETTER_GAP for token in run[1:])
    is_tuple = (
        run[0].kind == Kind.OPENING and sum(token.is_certain and token.text == "," for token in run) > 1
    )
    return operands > 1 and (is_tuple or ((has_relation or is_sum) and bool(certain or scripts)))


def _is_fraction(token: Token) -> bool:
    return any(
        after.box.x0 < before.box.x1 - 1 and after.baseline > before.baseline + 1
        for before, after in pairwise(token.glyphs)
    )


def _is_variable(token: Token, following: Token | None) -> bool:
    sign = token.text[0]
    if sign in signs.LARGE_OPERATORS:
        return True
    if token.kind != Kind.SYMBOL or not (letter_of(token.glyphs[0]) or sign in "√∞∂∇∀∃∅∆"):
        return False
    is_unit = (
        unicodedata.normalize("NFKC", sign) == "μ"
        and following is not None
        and not following.glyphs[0].italic
        and following.kind in (Kind.WORD, Kind.LETTER)
        and following.gap < _LETTER_GAP
    )
    return not is_unit and (is_maths_font(token.glyphs[0].font) or token.text >= FIRST_MATHS_LETTER)
