"""An e-mail message, or a web page saved as one (MHTML). It is one page, which names its attachments."""

from __future__ import annotations

import html
import re
from email.message import EmailMessage
from pathlib import Path

from pagelift.inputs.structured.builder import Builder
from pagelift.inputs.structured.file import ContentPage, Item, StructuredFile
from pagelift.inputs.structured.text import PLAIN, Text
from pagelift.inputs.web.attachments import (
    addresses_of,
    attachments_of,
    bodies_of,
    leaves_of,
    payload_of,
    read_message,
)
from pagelift.inputs.web.html import html_items, print_pages
from pagelift.inputs.web.source import decoded
from pagelift.records.errors import InputError
from pagelift.records.page import Block, Metadata

_HEADERS = ("From", "To", "Cc", "Bcc", "Date")
_ENCRYPTED = ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime")
_BOLD = PLAIN.styled(bold=True)
_PARAGRAPH_END = re.compile(r"\n\s*\n")
_SOFT_BREAK = re.compile(r"(?<!^--) \n(?!\n)>* ?", re.MULTILINE)  # in format=flowed


class MailFile(StructuredFile):
    page_count = 1

    def _open(self, content: bytes) -> None:
        message = read_message(content)
        if message.get_content_type() in _ENCRYPTED:
            raise InputError("the message is encrypted, or sealed with its signature")
        subject, sender, headers = _header(message, "Subject"), _header(message, "From"), Text()
        for name in _HEADERS:
            if value := _header(message, name):
                headers.add(f"{name}:", _BOLD)
                headers.add(f" {value}\n")
        page = self._content = ContentPage()
        page.add([Text(subject).block("heading", level=1)] if subject else [])
        page.add([headers.block()] if headers else []).add(body_items(message, self.builder))
        if attachments := attachments_of(message):
            page.add([Text("Attachments:", _BOLD).block()])
            page.add(Text(one.name).block("list_item", level=1, marker="•") for one in attachments)
        if any(part.defects for part in message.walk() if part.get_content_maintype() == "multipart"):
            page.add(["the message is damaged or truncated, so some of it may be missing"])
        sent = getattr(message["Date"], "datetime", None)
        self.stated = Metadata(
            title=subject or None, authors=[sender] if sender else [], created=sent and sent.isoformat()
        )

    def _page(self, number: int) -> ContentPage:
        return self._content

    def print_to(self, target: Path) -> None:
        paragraphs = (html.escape(Text.of([block]).with_spans()[0]) for block in self._content.blocks)
        print_pages(
            "".join(f"<p>{text}</p>" for text in paragraphs).replace("\n", "<br>").encode(), "html", target
        )


def _header(message: EmailMessage, name: str) -> str:
    try:
        return str(Text(", ".join(map(str, message.get_all(name, [])))))
    except (IndexError, ValueError, AttributeError):  # the library's parser fails on some malformed addresses
        return str(
            Text(", ".join(value for key, value in message.raw_items() if key.lower() == name.lower()))
        )


def body_items(message: EmailMessage, builder: Builder) -> list[Item]:
    parts = {address: part for part in leaves_of(message) for address in addresses_of(part)}

    def stored(address: str) -> bytes | None:
        return payload_of(parts[address]) if address in parts else None

    items: list[Item] = []
    for body in bodies_of(message):
        # Mail programs often declare ASCII without checking, so that charset is ignored.
        data, charset = payload_of(body), (body.get_content_charset() or "").replace("us-ascii", "")
        if body.get_content_subtype() == "html":
            items += html_items(data, builder, stored, charset)
        else:
            flowed = str(body.get_param("format", "")).lower() == "flowed"
            joint = "" if str(body.get_param("delsp", "")).lower() == "yes" else " "
            items += plain_items(data, charset, joint if flowed else None)
    return items


def plain_items(data: bytes, charset: str | None = None, joint: str | None = None) -> list[Block]:
    """Split plain text into paragraphs. In format=flowed text, `joint` replaces each soft line break."""
    text = "\n".join(decoded(data, charset).splitlines())
    text = text if joint is None else _SOFT_BREAK.sub(joint, text)
    return [paragraph.block() for paragraph in map(Text, _PARAGRAPH_END.split(text)) if paragraph]
