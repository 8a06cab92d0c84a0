"""A formula as MathML, which browsers typeset by themselves."""

from __future__ import annotations

import html
import re
from xml.etree.ElementTree import Element

from pagelift.writers.markup.escape import for_html

_NUMBER = re.compile(r"\s*\\tag\{([^{}]*)\}$")
# The allowed attributes. None of them can link to or load anything.
_ATTRIBUTES = frozenset(
    "accent columnalign columnspacing displaystyle fence form linethickness mathvariant rowspacing stretchy width".split()  # noqa: SIM905
)


def split_number(latex: str) -> tuple[str, str | None]:
    """A formula without its number, and the number."""
    number = _NUMBER.search(latex)
    return (latex[: number.start()], number[1]) if number else (latex, None)


def mathml_tree(latex: str) -> Element | None:
    """Convert LaTeX to a MathML tree, or return None if that fails."""
    from latex2mathml.converter import convert_to_element

    try:
        return convert_to_element(latex.replace("{aligned}", "{split}"))
    except Exception:  # a model's LaTeX may be anything, and the converter's errors have no common class
        return None


def mathml(latex: str, is_displayed: bool = False) -> str:
    """Return a formula as MathML for HTML. LaTeX that can't be converted is shown as it is."""
    formula, number = split_number(latex)
    if (tree := mathml_tree(formula)) is None:
        return f"<code>{for_html(latex)}</code>"
    math = f"<math{' display=block' if is_displayed else ''}>{''.join(map(_written, tree))}</math>"
    return math + (f'<span class="number">({for_html(number)})</span>' if number else "")


def _written(node: Element) -> str:
    attributes = "".join(
        f' {name}="{html.escape(value)}"' for name, value in node.items() if name in _ATTRIBUTES
    )
    content = for_html(html.unescape(node.text or "")) + "".join(map(_written, node))
    return f"<{node.tag}{attributes}>{content}</{node.tag}>"
