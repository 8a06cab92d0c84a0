"""The marks that tie a footnote to its place in the text."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from pagelift.records.text.scripts import on_the_line

_DIGITS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_LETTERS = "ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻ"
_SIGNS = "*∗⁎†‡"
_RAISED = rf"[{_DIGITS}]{{1,4}}|[{_LETTERS}]"
# Before a word, a raised number is an isotope's. After a raised sign, it is an exponent.
_MARK = re.compile(
    rf"(?<=[^\n{_DIGITS}{_LETTERS}⁻⁺⁽^])(?:⁽({_RAISED})⁾|({_RAISED})⁾?(?![{_DIGITS}{_LETTERS}⁻⁺]|[A-Z][a-z]?\b))"
    rf"|(?<=[^\s{_SIGNS}])([{_SIGNS}]{{1,3}})(?![{_SIGNS}]|[A-Za-z\d])"
)
_OPENING = re.compile(
    rf"(?:[\[(⁽]?({_RAISED}|[{_SIGNS}]{{1,3}}|\d{{1,4}}(?![.,]?\d))[\])⁾]?|\(?([a-z])(?:\)|(?=\.? [^a-z])))[.:]?\s*(?=\S)"
)
_UNIT = re.compile(r"(?:(?<![^\W\d])(?:[cdkmµμn]?m|ft|in|yd|mi|s|sec|[a-zA-Zα-ω])|(?<![\d.,])10)$")
_SHORT_NUMBER = re.compile(r"(?<![\w.,/–-])\d{1,2}$")
_TERM = r"(?:(?:\d[\d.,]{0,5})?[^\W\d]{1,2}|\d(?:[.,]\d+)?)"  # such as x, 2n or mc
_BASE = re.compile(
    rf"[(\[][^()\[\]]*(?: [+−×·÷=] |(?<!\w){_TERM}[{_DIGITS}]* ?[+−×·÷*/–-] ?{_TERM}(?![^\W{_DIGITS}]))[^()\[\]]*[)\]]$"
    rf"|\((?:[-−]?\d+[.,]\d+|[-−]{_TERM}|\d[^\W\d]{{1,2}})\)$"
    rf"|[+−×·÷=] ?(?:\d[\d.,]*)?[^\W\d]{{1,2}}$|\b(?:sin|cos|tan)$"
)
_SYMBOL = re.compile(rf"(?:(?<!\w){_TERM}|[)\]])$")
_OPERATOR_FOLLOWS = re.compile(r" ?[+−×÷=]")
_LONGEST_BASE = 60  # characters
_LOOK_BACK = 6  # characters


class Mark(NamedTuple):
    name: str  # such as "3", "a" or "*"
    start: int
    end: int
    may_be_an_exponent: bool = False


def marks_in(text: str) -> Iterator[Mark]:
    for match in _MARK.finditer(text):
        name, before = _name(match), text[max(0, match.start() - _LOOK_BACK) : match.start()]
        is_bare_number = bool(match[2]) and name.isdigit()
        if match[2] and _is_a_power(
            text[max(0, match.start() - _LONGEST_BASE) : match.start()], text[match.end() :]
        ):
            continue
        if not (is_bare_number and name in ("2", "3") and _UNIT.search(before)):
            yield Mark(
                name,
                *match.span(),
                is_bare_number and bool(_UNIT.search(before) or _SHORT_NUMBER.search(before)),
            )


def _is_a_power(before: str, after: str) -> bool:
    """Return whether a raised sign between these texts belongs to a formula."""
    return bool(_BASE.search(before) or (_SYMBOL.search(before) and _OPERATOR_FOLLOWS.match(after)))


def opening_mark(text: str) -> Mark | None:
    """Return the mark at the start of a footnote's text, or None. Its `end` is where the note's words start."""
    match = _OPENING.match(text)
    return Mark(_name(match), *match.span()) if match else None


def _name(match: re.Match[str]) -> str:
    return re.sub("[∗⁎]", "*", on_the_line(next(filter(None, match.groups()))))
