"""A DOCX file as an input."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache

from pptx.opc.package import Part

from pagelift.inputs.office.package import OfficeFile, part_at, related_xml, xml_of
from pagelift.inputs.office.word.notes import Notes
from pagelift.inputs.office.word.numbering import Numbering
from pagelift.inputs.office.word.outline import settled
from pagelift.inputs.office.word.pages import Pages, margin_blocks
from pagelift.inputs.office.word.paragraph import blocks_among
from pagelift.inputs.office.word.story import Shared, Story
from pagelift.inputs.office.word.styles import Styles, W, is_on, properties_in
from pagelift.inputs.structured.file import ContentPage, Item
from pagelift.records.errors import InputError
from pagelift.records.page import Block


class WordFile(OfficeFile):
    def _open(self, content: bytes) -> None:
        main = self._main_part(content)
        self._room = self.limits.unpacked_size - self.unpacked_size  # for the documents within this one
        root, styles = xml_of(main), Styles(related_xml(main, "styles"))
        if (body := root.find(f"{W}body")) is None:
            raise InputError("the Word file is damaged: it has no body")
        shared = Shared(
            styles,
            Numbering(related_xml(main, "numbering"), styles),
            Notes(main, root),
            self.builder,
            self._embedded,
            is_on_white=not any(
                True for _ in root.iter(f"{W}background", "{*}anchor", f"{W}pict", f"{W}framePr")
            )
            and body.find(f".//{W}headerReference") is None,
        )

        @cache
        def read_margin(key: str) -> list[Block]:
            part = part_at(main, key)
            return (
                margin_blocks(blocks_among(Story(shared, part, is_margin=True).read(xml_of(part))))
                if part
                else []
            )

        has_even_margins = is_on(properties_in(related_xml(main, "settings")), "evenAndOddHeaders")
        self._pages = Pages(body, has_even_margins, read_margin).of(settled(Story(shared, main).read(body)))
        self.page_count = len(self._pages)

    def _page(self, number: int) -> ContentPage:
        return self._pages[number - 1]

    def _embedded(self, part: Part) -> Iterable[Item]:
        """Return the items of an embedded document (altChunk).

        Web applications put HTML, or another Word file, into the body for Word to convert.
        """
        from pagelift.inputs.web.attachments import read_message
        from pagelift.inputs.web.html import html_items
        from pagelift.inputs.web.mail import body_items, plain_items

        data, kind = part.blob, part.content_type.lower()
        if data.startswith(b"PK\x03\x04"):
            inner = WordFile(
                self.path, self.limits.model_copy(update={"unpacked_size": self._room}), None, data
            )
            self._room = inner._room
            self.builder.pictures |= inner.builder.pictures
            return [item for page in inner._pages for item in page.items()]
        if kind in ("message/rfc822", "multipart/related"):
            return body_items(read_message(data), self.builder)
        if "html" in kind:
            return html_items(data, self.builder)
        if kind == "text/plain":
            return plain_items(data)
        return [f"a part in the format {kind} was left out; open the file in Word and save it"]
