"""Office's equations (OMML) as LaTeX."""

from __future__ import annotations

from pagelift.inputs.structured import latex
from pagelift.inputs.structured.archive import Node, name_of

M = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"
_ALPHABETS = {"double-struck": "mathbb", "script": "mathcal", "fraktur": "mathfrak"}
_OFF = ("0", "off", "false")


def equation_latex(equation: Node) -> str:
    return " ".join(_inner(equation).split())


def _inner(node: Node | None) -> str:
    return "" if node is None else latex.joined(map(_element, node)).strip(" ")


def _element(node: Node) -> str:
    name = name_of(node)

    def part(child: str) -> str:
        return _inner(node.find(M + child))

    def setting(key: str, default: str) -> str:
        found = node.find(f"{M}{name}Pr/{M}{key}")
        return default if found is None else str(found.get(f"{M}val", ""))

    match name:
        case "r":
            return _run(node)
        case "f" if setting("type", "") == "noBar":
            return f"{{{part('num')} \\atop {part('den')}}}"
        case "f":
            return latex.command("frac", part("num"), part("den"))
        case "sSub" | "sSup" | "sSubSup":
            return latex.scripts(part("e"), part("sub"), part("sup"))
        case "sPre":
            return latex.scripts("", part("sub"), part("sup")) + part("e")
        case "rad":
            return latex.root(part("e"), part("deg") if setting("degHide", "0") in _OFF else "")
        case "nary":
            operator = latex.symbols(setting("chr", "∫"))
            return f"{latex.scripts(operator, part('sub'), part('sup'))} {part('e')}"
        case "d":
            between = f" {latex.symbols(setting('sepChr', '|'))} "
            inner = between.join(map(_inner, node.iterfind(f"{M}e")))
            return latex.fenced(setting("begChr", "("), inner, setting("endChr", ")"))
        case "func":
            return f"{part('fName')} {part('e')}"
        case "limLow":
            return latex.stacked(part("e"), below=part("lim"))
        case "limUpp":
            return latex.stacked(part("e"), above=part("lim"))
        case "acc":
            base, sign = part("e"), setting("chr", "\u0302")
            return latex.accented(base, sign) or latex.stacked(base, above=latex.symbols(sign))
        case "groupChr":
            base, sign, is_below = part("e"), setting("chr", "⏟"), setting("pos", "bot") == "bot"
            limits = (latex.symbols(sign), "") if is_below else ("", latex.symbols(sign))
            return latex.accented(base, sign, is_below) or latex.stacked(base, *limits)
        case "bar":
            return latex.command("overline" if setting("pos", "bot") == "top" else "underline", part("e"))
        case "borderBox":
            return latex.command("boxed", part("e"))
        case "m":
            return latex.array(
                "matrix", (map(_inner, row.iterfind(f"{M}e")) for row in node.iterfind(f"{M}mr"))
            )
        case "eqArr":
            return latex.array(
                "aligned", ([_inner(row).replace(r"\&", "&")] for row in node.iterfind(f"{M}e"))
            )
        case "phant" if setting("show", "1") in _OFF:
            return ""
    return "" if name.endswith("Pr") or name in ("del", "moveFrom") else _inner(node)


def _run(run: Node) -> str:
    if run.find("{*}del") is not None:
        return ""
    text = "".join(node.text or "" for node in run.iter("{*}t"))
    if run.find(f"{M}rPr/{M}nor") is not None:
        return latex.words(text)
    script = run.find(f"{M}rPr/{M}scr")
    alphabet = None if script is None else _ALPHABETS.get(script.get(f"{M}val"))
    return latex.command(alphabet, latex.symbols(text)) if alphabet else latex.symbols(text)
