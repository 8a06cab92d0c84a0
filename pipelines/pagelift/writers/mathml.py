"""A formula as MathML, which browsers typeset by themselves."""

from __future__ import annotations

import html
import re
from xml.etree.ElementTree import Element

from pagelift.writers.escape import for_html

_NUMBER = re.compile(r"\s*\\tag\{([^{}]*)\}$")
# Not those that could link to or load anything.
_ATTRIBUTES = frozenset(
    "accent columnalign columnspacing displaystyle fence form linethickness mathvariant rowspacing stretchy width".split()  # noqa: SIM905
)


def mathml(latex: str, is_displayed: bool = False) -> str:
    """LaTeX that can't be converted is shown as it is."""
    from latex2mathml.converter import convert_to_element

    number = _NUMBER.search(latex)
    try:
        tree = convert_to_element(_NUMBER.sub("", latex).replace("{aligned}", "{split}"))
    except Exception:  # a model's LaTeX may be anything, and the converter's errors have no common class
        return f"<code>{for_html(latex)}</code>"
    math = f"<math{' display=block' if is_displayed else ''}>{''.join(map(_written, tree))}</math>"
    return math + (f'<span class="number">({for_html(number[1])})</span>' if number else "")


def _written(node: Element) -> str:
    attributes = "".join(
        f' {name}="{html.escape(value)}"' for name, value in node.items() if name in _ATTRIBUTES
    )
    content = for_html(html.unescape(node.text or "")) + "".join(map(_written, node))
    return f"<{node.tag}{attributes}>{content}</{node.tag}>"
