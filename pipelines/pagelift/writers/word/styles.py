"""The styles that blocks get, beyond those of python-docx's template."""

from __future__ import annotations

from docx.document import Document
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml.ns import qn
from docx.shared import Pt, RGBColor
from docx.styles.style import ParagraphStyle

MONOSPACE = "Courier New"
_LINK_COLOUR = RGBColor(0x05, 0x63, 0xC1)
_SMALL = Pt(9)
_WORD_2013 = "15"  # an older mode makes Word open the file in its compatibility view


def add_styles(document: Document) -> None:
    """Add the extra styles to a document. A style's id is its name without the spaces."""
    code = _paragraph_style(document, "Code")
    code.font.name, code.font.size = MONOSPACE, _SMALL
    code.paragraph_format.line_spacing = 1

    _paragraph_style(document, "Footnote Text").font.size = _SMALL
    _paragraph_style(document, "Figure").paragraph_format.alignment = WD_ALIGN_PARAGRAPH.CENTER

    cell = _paragraph_style(document, "Table Text")
    cell.font.size = _SMALL
    cell.paragraph_format.space_after, cell.paragraph_format.line_spacing = Pt(0), 1
    head = _paragraph_style(document, "Table Head")
    head.base_style, head.font.bold, head.paragraph_format.keep_with_next = cell, True, True

    head.font.cs_bold = True

    link = document.styles.add_style("Hyperlink", WD_STYLE_TYPE.CHARACTER, builtin=True)
    link.font.color.rgb, link.font.underline = _LINK_COLOUR, True

    for setting in document.settings.element.xpath("w:compat/w:compatSetting[@w:name='compatibilityMode']"):
        setting.set(qn("w:val"), _WORD_2013)


def _paragraph_style(document: Document, name: str) -> ParagraphStyle:
    style: ParagraphStyle = document.styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH, builtin=True)
    style.base_style = document.styles["Normal"]
    return style
