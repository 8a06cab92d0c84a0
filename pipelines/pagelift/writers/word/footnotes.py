"""Real footnotes. python-docx has none, so their part of the file is made here."""

from __future__ import annotations

from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part, XmlPart
from docx.oxml.ns import nsdecls, qn
from docx.oxml.parser import OxmlElement, parse_xml
from docx.text.paragraph import Paragraph
from docx.text.run import Run

# Word expects these two before the notes.
_SEPARATORS = f"""<w:footnotes {nsdecls("w", "r", "m")}>
<w:footnote w:type="separator" w:id="-1"><w:p><w:r><w:separator/></w:r></w:p></w:footnote>
<w:footnote w:type="continuationSeparator" w:id="0"><w:p><w:r><w:continuationSeparator/></w:r></w:p></w:footnote>
</w:footnotes>"""


class Footnotes:
    def __init__(self, document: Part) -> None:
        self._document, self._numbers = document, dict[str, str]()
        element = parse_xml(_SEPARATORS)
        self.part = XmlPart(
            PackURI("/word/footnotes.xml"), CONTENT_TYPE.WML_FOOTNOTES, element, document.package
        )

    def is_marked(self, note: str | None) -> bool:
        return note in self._numbers

    def mark(self, run: Run, note: str) -> None:
        """Make a run the footnote's reference.

        It keeps its text, since other notes cite the printed number. Word allows one reference for each note,
        so later marks are only superscript.
        """
        run.font.superscript = True
        if self.is_marked(note):
            return
        if not self._numbers:
            self._document.relate_to(self.part, RELATIONSHIP_TYPE.FOOTNOTES)
        self._numbers[note] = str(len(self._numbers) + 1)
        attributes = {qn("w:customMarkFollows"): "1", qn("w:id"): self._numbers[note]}
        run.element.insert(1, OxmlElement("w:footnoteReference", attributes))

    def add(self, note: str, content: Paragraph) -> None:
        footnote = OxmlElement("w:footnote", {qn("w:id"): self._numbers[note]})
        footnote.append(content.paragraph_format.element)
        self.part.element.append(footnote)
