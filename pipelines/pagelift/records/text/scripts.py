"""Detect superscripts and subscripts, and write them in plain text."""

from __future__ import annotations

import re

_SMALLER = 0.9  # against the size of the text beside it
_RAISED = 0.2  # ems of that text
_LOWERED = 0.07  # ems of that text
_SUPERSCRIPTS = {
    **dict(zip("0123456789+−=()", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁼⁽⁾", strict=True)),
    **dict(zip("abcdefghijklmnoprstuvwxyz", "ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻ", strict=True)),
    **dict(zip("ABDEGHIJKLMNOPRTUVW", "ᴬᴮᴰᴱᴳᴴᴵᴶᴷᴸᴹᴺᴼᴾᴿᵀᵁⱽᵂ", strict=True)),
}
_SUBSCRIPTS = dict(zip("0123456789+−=()aehijklmnoprstuvx", "₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓ", strict=True))
_PLAIN = str.maketrans({script: plain for plain, script in (*_SUPERSCRIPTS.items(), *_SUBSCRIPTS.items())})
_MINUS = str.maketrans("-–", "−−")
# These mean the same on the line: the endings of ordinal numbers, and marks such as an asterisk.
_ON_THE_LINE = re.compile(r"st|nd|rd|th|ère|ème|TM|SM|[\W_]*")
_CARET = re.compile(r"[_^]\((.+?)\)(?!\S)|(?<!\S)[_^](?=\S)")


def script_style(size: float, base_size: float, rise: float) -> tuple[bool, bool]:
    """Return whether text is a superscript, and whether a subscript. `rise` is from the adjacent baseline."""
    if size >= _SMALLER * base_size:
        return False, False
    return rise > _RAISED * base_size, rise < -_LOWERED * base_size


def as_script(word: str, raised: bool) -> str:
    """Write a superscript or subscript in Unicode's small forms, as in "m²".

    Where Unicode lacks one, a caret or an underscore is used: "T_(half)".
    """
    forms, signed = _SUPERSCRIPTS if raised else _SUBSCRIPTS, word.translate(_MINUS)
    if _ON_THE_LINE.fullmatch(word) and signed not in ("+", "−", "(", ")"):
        return word
    if all(character in forms or not character.isalnum() for character in signed):
        return "".join(forms.get(character, character) for character in signed)
    return ("^" if raised else "_") + (word if len(word) == 1 else f"({word})")


def on_the_line(text: str) -> str:
    """Undo `as_script`, for a format that raises and lowers text itself."""
    return _CARET.sub(lambda match: match[1] or "", text).translate(_PLAIN)
