"""A formula as one of Word's own equations (Office Math), by way of MathML."""

from __future__ import annotations

import html
import unicodedata
from collections.abc import Sequence
from xml.etree.ElementTree import Element

from docx.oxml.ns import nsdecls
from docx.oxml.parser import parse_xml
from docx.oxml.xmlchemy import BaseOxmlElement

from pagelift.writers.markup.escape import for_xml
from pagelift.writers.markup.mathml import mathml_tree

# For each of MathML's layouts: Word's name for it, and for each of its children.
_LAYOUTS = {
    "mfrac": ("f", "num", "den"),
    "msub": ("sSub", "e", "sub"),
    "msup": ("sSup", "e", "sup"),
    "msubsup": ("sSubSup", "e", "sub", "sup"),
    "munder": ("limLow", "e", "lim"),
    "mover": ("limUpp", "e", "lim"),
}
# The limits that a layout gives a large operator.
_LIMITS = {
    "msub": ("sub",),
    "munder": ("sub",),
    "msup": ("sup",),
    "mover": ("sup",),
    "msubsup": ("sub", "sup"),
    "munderover": ("sub", "sup"),
}
_INTEGRALS = "∫∬∭∮∯"
_OTHER_LARGE_OPERATORS = "∑∏∐⋃⋂⋁⋀⨁⨂⨀⨄⨆"
# Word wants an accent as a combining character.
_ACCENTS = dict(
    zip("^~¯˙¨ˇ˘´`→", "\u0302\u0303\u0305\u0307\u0308\u030c\u0306\u0301\u0300\u20d7", strict=True)
)
_BARS = ("―", "_")
_BRACES = ("⏞", "⏟")
_CLOSING = {"(": ")", "[": "]", "{": "}", "⟨": "⟩", "⌊": "⌋", "⌈": "⌉"}
# LibreOffice reads an equation's text as its own syntax. These signs must be marked as plain text for it,
# and so must a sign that lacks an operand.
_ALWAYS_PLAIN = frozenset((*_CLOSING, *_CLOSING.values(), *"*|‖#&%_^~\\`"))
_PREFIXES = ("+", "−", "-", "±", "∓", "¬", "∂", "∇", "∀", "∃")
_NOTHING = (
    "<m:r><m:rPr><m:nor/></m:rPr><m:t>\u200b</m:t></m:r>"  # for an empty place, which would show as a box
)


def equation(latex: str, is_displayed: bool = False) -> BaseOxmlElement | None:
    """Convert LaTeX to an Office Math element, or return None if that fails."""
    if (tree := mathml_tree(latex)) is None:
        return None
    try:
        display = parse_xml(f"<m:oMathPara {nsdecls('m')}>{_tag('oMath', _row(list(tree)))}</m:oMathPara>")
    except ValueError:  # a model's LaTeX may give a fraction or a script too few parts
        return None
    return display if is_displayed else display[0]


def _tag(name: str, content: str) -> str:
    return f"<m:{name}>{content}</m:{name}>"


def _properties(name: str, **values: object) -> str:
    return _tag(
        f"{name}Pr", "".join(f'<m:{key} m:val="{html.escape(str(v))}"/>' for key, v in values.items())
    )


def _text_of(node: Element) -> str:
    return html.unescape(node.text or "")


def _run(text: str, is_plain: bool = False, is_upright: bool = False) -> str:
    style = "<m:nor/>" if is_plain else '<m:sty m:val="p"/>' if is_upright else ""
    content = f'<m:t xml:space="preserve">{html.escape(for_xml(text))}</m:t>'
    return _tag("r", (_tag("rPr", style) if style else "") + content)


def _row(nodes: Sequence[Element]) -> str:
    """Convert a sequence of nodes.

    Brackets become one object with their content, as does a sum with its term.
    """
    nodes = [node for node in nodes if len(node) or node.text or node.tag == "mspace"]
    parts, index = [], 0
    while index < len(nodes):
        node, end = nodes[index], _end_of_item(nodes, index)
        if _large_operator(node):
            parts.append(_with_operand(node, nodes[index + 1 : end]))
        elif end > index + 1:
            parts.append(_bracketed(_text_of(node), nodes[index + 1 : end - 1], _text_of(nodes[end - 1])))
        elif _lacks_an_operand(nodes, index):
            parts.append(_run(_text_of(node), is_plain=True))
        else:
            parts.append(_node(node))
        index = end
    return "".join(parts) or _NOTHING


def _end_of_item(nodes: Sequence[Element], start: int) -> int:
    """The index after the node at `start`, with all that it brackets or operates on."""
    if _large_operator(nodes[start]) and start + 1 < len(nodes) and not _is_operator(nodes[start + 1]):
        return _end_of_item(nodes, start + 1)
    if nodes[start].tag == "mo" and _text_of(nodes[start]) in _CLOSING:
        depth = 0  # any bracket may close any other, as in [0, 1)
        for index in range(start, len(nodes)):
            text = _text_of(nodes[index])
            depth += (text in _CLOSING) - (text in _CLOSING.values())
            if not depth:
                return index + 1
    return start + 1


def _is_operator(node: Element) -> bool:
    text = _text_of(node)
    is_sign = len(text) == 1 and (unicodedata.category(text) == "Sm" or text in "*/·")
    return is_sign and text not in "∞∅|" and not _large_operator(node)


def _lacks_an_operand(nodes: Sequence[Element], index: int) -> bool:
    if not _is_operator(nodes[index]):
        return False
    has_left = index > 0 and not _is_operator(nodes[index - 1])
    return index == len(nodes) - 1 or not (has_left or _text_of(nodes[index]) in _PREFIXES)


def _large_operator(node: Element) -> str | None:
    sign = _text_of(node[0] if node.tag in _LIMITS and len(node) else node)
    return sign if sign and sign in _INTEGRALS + _OTHER_LARGE_OPERATORS else None


def _with_operand(node: Element, operand: Sequence[Element]) -> str:
    sign = _large_operator(node) or ""
    limits = {name: _row([limit]) for name, limit in zip(_LIMITS.get(node.tag, ()), node[1:], strict=True)}
    properties = _properties(
        "nary",
        chr=sign,
        limLoc="subSup" if sign in _INTEGRALS else "undOvr",
        subHide=int("sub" not in limits),
        supHide=int("sup" not in limits),
    )
    places = "".join(_tag(name, limits.get(name, "")) for name in ("sub", "sup"))
    return _tag("nary", properties + places + _tag("e", _row(operand)))


def _bracketed(opening: str, inner: Sequence[Element], closing: str) -> str:
    return _tag("d", _properties("d", begChr=opening, endChr=closing) + _tag("e", _row(inner)))


def _node(node: Element) -> str:
    children, text = list(node), _text_of(node)
    if node.tag == "mspace":
        return _run("\u2003" if node.get("width", "").startswith(("1", "2")) else "\u2009", is_plain=True)
    if not children:
        is_name = len(text) > 1 and text[0].isalpha()  # such as lim or sup
        is_plain = node.tag == "mtext" or is_name or text in _ALWAYS_PLAIN
        is_italic = node.tag == "mi" and len(text) == 1 and node.get("mathvariant") != "normal"
        return _run(text, is_plain, is_upright=not is_italic)
    if node.tag == "mtable":
        rows = (_tag("mr", "".join(_tag("e", _row(list(cell))) for cell in row)) for row in _padded(children))
        return _tag("m", "".join(rows))
    if node.tag == "msqrt":
        return _tag("rad", _properties("rad", degHide=1) + _tag("deg", "") + _tag("e", _row(children)))
    if node.tag == "mroot":
        return _tag("rad", _tag("deg", _row(children[1:])) + _tag("e", _row(children[:1])))
    if node.tag == "munderover":
        lower = _tag("limLow", _tag("e", _row(children[:1])) + _tag("lim", _row(children[1:2])))
        return _tag("limUpp", _tag("e", lower) + _tag("lim", _row(children[2:])))
    if node.tag in _LAYOUTS:
        return _marked(node) or _layout(node)
    return _fenced(children)


def _padded(rows: Sequence[Element]) -> list[list[Element]]:
    """Pad a matrix's rows to the same number of cells, as Word requires."""
    width = max(map(len, rows))
    return [[*row, *[Element("mtd")] * (width - len(row))] for row in rows]


def _layout(node: Element) -> str:
    name, *places = _LAYOUTS[node.tag]
    properties = _properties("f", type="noBar") if node.get("linethickness") == "0" else ""
    return _tag(
        name, properties + "".join(_tag(p, _row([child])) for p, child in zip(places, node, strict=True))
    )


def _marked(node: Element) -> str | None:
    """Convert a node with an accent, a bar or a brace. Return None for any other node."""
    if node.tag not in ("mover", "munder") or node[-1].tag != "mo":
        return None
    mark, base, side = _text_of(node[-1]), _tag("e", _row([node[0]])), "top" if node.tag == "mover" else "bot"
    if mark in _ACCENTS and side == "top":
        return _tag("acc", _properties("acc", chr=_ACCENTS[mark]) + base)
    if mark in _BARS:
        return _tag("bar", _properties("bar", pos=side) + base)
    return _tag("groupChr", _properties("groupChr", chr=mark, pos=side) + base) if mark in _BRACES else None


def _fenced(nodes: list[Element]) -> str:
    """Convert a group, with its `left` and `right` brackets. Either may be missing."""
    opening = _text_of(nodes.pop(0)) if nodes[0].get("form") == "prefix" and nodes[0].get("fence") else ""
    closing = (
        _text_of(nodes.pop())
        if nodes and nodes[-1].get("form") == "postfix" and nodes[-1].get("fence")
        else ""
    )
    return _bracketed(opening, nodes, closing) if opening or closing else _row(nodes)
