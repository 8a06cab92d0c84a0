"""Compare formulas as symbols and structure, so that spacing, fonts and the choice of LaTeX commands change little."""

from __future__ import annotations

import re
import unicodedata
from html import unescape
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element

_FORMULA = re.compile(r"(?<!\\)\$\$(.+?)\$\$|(?<!\\)\$((?:\\.|[^$\n])+)\$", re.DOTALL)
# What stands before each child of a MathML element, after the first.
_JOINTS = {
    **{"msub": "_", "munder": "_", "msup": "^", "mover": "^"},
    **{"msubsup": "_^", "munderover": "_^", "mfrac": "/", "mroot": "√"},
}
_ALIKE = str.maketrans("−∣∥∗⋅·…′ˆ˜¯―→\u20d7", "-|‖*··⋯'^~‾‾→→")


def formulas_in(markdown: str) -> list[str]:
    found = []
    for displayed, inline in _FORMULA.findall(markdown):
        latex = (displayed or inline).replace("{aligned}", "{align*}")
        try:
            found.append(re.sub(r"\(\d+\)(?=;|$)", "", _symbols(convert_to_element(latex))))
        except Exception:  # LaTeX that does not parse is compared as it is
            found.append("".join(latex.split()))
    return found


def _symbols(node: Element) -> str:
    if not len(node):
        return "".join(unicodedata.normalize("NFKC", unescape(node.text or "").translate(_ALIKE)).split())
    parts = [_symbols(child) for child in node]
    if node.tag in _JOINTS:
        head = f"{{{parts[0]}}}" if node.tag in ("mfrac", "mroot") else parts[0]
        return head + "".join(
            f"{joint}{{{part}}}" for joint, part in zip(_JOINTS[node.tag], parts[1:], strict=False)
        )
    if node.tag == "msqrt":
        return f"√{{{''.join(parts)}}}"
    return (";" if node.tag == "mtable" else "").join(parts)
