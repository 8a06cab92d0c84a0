"""MathML as LaTeX."""

from __future__ import annotations

from pagelift.inputs.structured import latex
from pagelift.inputs.structured.archive import Node, name_of

_TEX = ("application/x-tex", "TeX", "LaTeX")
_ALPHABETS = {"double-struck": "mathbb", "script": "mathcal", "fraktur": "mathfrak", "bold": "mathbf"}


def mathml_latex(formula: Node) -> str:
    """Return a MathML formula as LaTeX, using the author's own if that is stored with it."""
    stored = (
        node for node in formula.iter() if name_of(node) == "annotation" and node.get("encoding") in _TEX
    )
    return " ".join((next((node.text for node in stored), None) or _element(formula)).split())


def _element(node: Node) -> str:
    name, text = name_of(node), node.text or ""
    if name == "mtable":
        return latex.array("matrix", (map(_element, row) for row in node))
    parts = [_element(child) for child in node]
    first, second, third = [*parts, "", "", ""][:3]
    match name:
        case "mi" | "mn" | "mo":
            written, alphabet = latex.symbols(text.strip()), _ALPHABETS.get(node.get("mathvariant"))
            is_word = name == "mi" and written.isalpha() and len(written) > 1
            return latex.command(alphabet or "mathrm", written) if alphabet or is_word else written
        case "mtext" | "ms":
            return latex.words(text)
        case "mspace":
            return r"\ "
        case "mfrac" if node.get("linethickness", "1").rstrip("ptxem") == "0":
            return f"{{{first} \\atop {second}}}"
        case "mfrac":
            return latex.command("frac", first, second)
        case "msqrt":
            return latex.root(latex.joined(parts), "")
        case "mroot":
            return latex.root(first, second)
        case "msub" | "msubsup":
            return latex.scripts(first, second, third)
        case "msup":
            return latex.scripts(first, above=second)
        case "munder" | "mover" if len(node) == 2:
            limits = (second, "") if name == "munder" else ("", second)
            return latex.accented(first, (node[1].text or "").strip(), name == "munder") or latex.stacked(
                first, *limits
            )
        case "munderover":
            return latex.stacked(first, second, third)
        case "mmultiscripts":
            at = next((at for at, child in enumerate(node) if name_of(child) == "mprescripts"), len(node))
            before = latex.scripts("", *parts[at + 1 : at + 3]) if parts[at + 1 :] else ""
            return before + latex.scripts(first, *parts[1:at][:2])
        case "mfenced":
            between = latex.symbols(node.get("separators", ",").strip()[:1]) + " "
            return latex.fenced(node.get("open", "("), between.join(parts), node.get("close", ")"))
        case "semantics" | "maction":
            return first
        case "mphantom" | "annotation" | "annotation-xml":
            return ""
    return latex.joined([latex.symbols(text.strip()), *parts])
