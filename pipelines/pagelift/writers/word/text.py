"""Paragraphs, with their styled text, links and inline formulas."""

from __future__ import annotations

from collections.abc import Sequence
from typing import cast

from docx.oxml.ns import qn
from docx.oxml.parser import OxmlElement
from docx.oxml.text.paragraph import CT_P
from docx.text.paragraph import Paragraph
from docx.text.run import Run

from pagelift.records.page import Span
from pagelift.records.spans import pieces
from pagelift.records.text.joining import is_right_to_left
from pagelift.records.text.scripts import on_the_line
from pagelift.writers.markup.escape import for_xml, safe_address
from pagelift.writers.word.equations import equation
from pagelift.writers.word.package import Package
from pagelift.writers.word.styles import MONOSPACE


def paragraph(
    package: Package,
    style_id: str | None,
    text: str = "",
    spans: Sequence[Span] | None = None,
    in_footnote: bool = False,
) -> Paragraph:
    """Build a paragraph, without adding it to the document."""
    element = cast(CT_P, OxmlElement("w:p"))
    if style_id:  # python-docx takes a millisecond to look a style up by its name
        element.style = style_id
    result, right_to_left = Paragraph(element, package.document), is_right_to_left(text)
    if right_to_left:
        element.get_or_add_pPr().append(OxmlElement("w:bidi"))
    for piece, span in pieces(text, spans or ()):
        if span.latex and (formula := equation(span.latex)) is not None:
            element.append(formula)
        elif piece:
            run = _add_run(result, piece, span, right_to_left)
            if span.note:
                package.footnotes.mark(run, span.note)
            elif address := safe_address(span.link):
                link = OxmlElement("w:hyperlink", {qn("r:id"): package.link_to(address, in_footnote)})
                run.element.style = "Hyperlink"
                link.append(run.element)
                element.append(link)
    return result


def _add_run(target: Paragraph, text: str, span: Span, right_to_left: bool) -> Run:
    is_script = "superscript" in span.styles or "subscript" in span.styles or bool(span.note)
    run, text = target.add_run(), for_xml(on_the_line(text) if is_script else text)
    if "\n" in text or "\t" in text:
        run.text = text  # this makes breaks and tabs of them, one character at a time
    else:
        run.element.add_t(text)
    for style in span.styles:
        if style == "code":
            run.font.name = MONOSPACE
        elif style == "strikethrough":
            run.font.strike = True
        elif style != "math":
            setattr(run.font, style, True)
    if right_to_left:
        # Word takes the weight and slant of such scripts from properties of their own.
        run.font.rtl, run.font.cs_bold, run.font.cs_italic = True, run.font.bold, run.font.italic
    return run
