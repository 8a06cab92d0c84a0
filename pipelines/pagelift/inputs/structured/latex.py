"""Build the LaTeX of OMML and MathML equations."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable

from pagelift.records.text import signs

_INVISIBLE = "\u2061\u2062\u2063\u2064\u200b"
_TOKEN = re.compile(r"[A-Za-z]+|.", re.DOTALL)
_ENDS_IN_COMMAND = re.compile(r"\\[A-Za-z]+$")
_ONE_TOKEN = re.compile(r"\\[A-Za-z]+|[\w.,]+|.|\\left.*\\right\S", re.DOTALL)
_IN_TEXT = str.maketrans(
    {sign: f"\\{sign}" for sign in "%#&$_{}"}
    | {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}"}
)
_ABOVE = signs.ACCENTS | {"^": r"\hat", "~": r"\tilde", "→": r"\vec", "‾": r"\overline", "⏞": r"\overbrace"}
_BELOW = {"_": r"\underline", "\u0332": r"\underline", "¯": r"\underline", "⏟": r"\underbrace"}


def joined(parts: Iterable[str]) -> str:
    latex = ""
    for part in parts:
        latex += " " * bool(part[:1].isalpha() and _ENDS_IN_COMMAND.search(latex[-30:])) + part
    return latex


def symbols(text: str) -> str:
    """Convert a formula's letters, numbers and symbols to LaTeX."""
    return joined(map(_symbol, _TOKEN.findall("".join(map(_plain, text)))))


def _plain(character: str) -> str:
    name = unicodedata.name(character, "")
    is_only_italic = name.startswith("MATHEMATICAL ITALIC") or character == "ℎ"
    return unicodedata.normalize("NFKC", character) if is_only_italic else character


def _symbol(token: str) -> str:
    if token in signs.FUNCTIONS:
        return f"\\{token}"
    if token in _INVISIBLE:
        return ""
    if token.isspace():
        return " "
    if len(token) == 1 and "DOUBLE-STRUCK CAPITAL" in unicodedata.name(token, ""):
        return command("mathbb", unicodedata.normalize("NFKC", token))
    return signs.NAMES.get(token, token)


def words(text: str) -> str:
    return (
        command("text", re.sub(r"\s+", " ", text).translate(_IN_TEXT)) if text.strip() else r"\ " * bool(text)
    )


def command(name: str, *arguments: str) -> str:
    return f"\\{name}" + "".join(f"{{{argument}}}" for argument in arguments)


def root(base: str, degree: str) -> str:
    return command(f"sqrt[{degree}]" if degree else "sqrt", base)


def scripts(base: str, below: str = "", above: str = "") -> str:
    base = base if _ONE_TOKEN.fullmatch(base) and "_" not in base else f"{{{base}}}"
    return base + (f"_{{{below}}}" if below else "") + (f"^{{{above}}}" if above else "")


def stacked(base: str, below: str = "", above: str = "") -> str:
    """Return LaTeX for something under or over a base: as limits, if it is an operator that takes them."""
    if base in signs.LARGE_OPERATORS.values() or base[1:] in signs.WITH_LIMITS:
        return scripts(base, below, above)
    base = command("underset", below, base) if below else base
    return command("overset", above, base) if above else base


def accented(base: str, sign: str, is_below: bool = False) -> str | None:
    """Return LaTeX for an accent on `base`, or None if the sign is not an accent."""
    name = (_BELOW if is_below else _ABOVE).get(sign)
    return f"{name}{{{base}}}" if name else None


def fenced(opening: str, inner: str, closing: str) -> str:
    fences = signs.OPENING | signs.CLOSING | signs.BARS | {"": "."}
    if opening not in fences or closing not in fences:
        return joined([symbols(opening), inner, symbols(closing)])
    return joined([r"\left", fences[opening], inner, r"\right", fences[closing]])


def array(environment: str, rows: Iterable[Iterable[str]]) -> str:
    body = r" \\ ".join(" & ".join(row) for row in rows)
    return f"\\begin{{{environment}}}{body}\\end{{{environment}}}"
