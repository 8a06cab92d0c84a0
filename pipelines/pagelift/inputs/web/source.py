"""Decode a web page, and parse it into a tree of elements."""

from __future__ import annotations

import html
import re
from itertools import accumulate

from lxml import etree
from w3lib.encoding import html_to_unicode

from pagelift.inputs.structured.archive import Node
from pagelift.records.errors import InputError

# XHTML is read as HTML too, which expands no entity and survives mistakes. These parts of it would be misread.
_PROLOGUE = re.compile(r"<\?xml[^>]*>|<!DOCTYPE[^>\[]*\[.*?\]\s*>", re.DOTALL)
_CHARACTER_DATA = re.compile(r"<!\[CDATA\[(.*?)\]\]>", re.DOTALL)
_SELF_CLOSED = re.compile(r"<(script|style|title|textarea|iframe)\b([^<>]*)/>", re.IGNORECASE)
_END = re.compile(r"</(?:body|html)\s*>", re.IGNORECASE)  # browsers show what follows it
_DEEPEST = 2048  # levels of elements


def decoded(data: bytes, charset: str | None = None) -> str:
    header = f"text/html; charset={charset}" if charset else None
    return html_to_unicode(header, data)[1]


def parse_html(data: bytes, charset: str | None = None) -> Node:
    text = _PROLOGUE.sub("", decoded(data, charset), count=2)
    text = _CHARACTER_DATA.sub(lambda match: html.escape(match[1], quote=False), text)
    text = _END.sub("", _SELF_CLOSED.sub(r"<\1\2></\1>", text))
    parser = etree.HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True, remove_pis=True)
    root = etree.fromstring(text.encode(errors="replace") or b" ", parser)
    if root is None:
        return etree.Element("html")
    # libxml2 2.14 stops at its limit. Version 2.11, which is in lxml's wheels for Windows, has none.
    is_cut_short = any("depth" in error.message for error in parser.error_log.filter_from_fatals())
    if is_cut_short or _is_too_deep(root):
        raise InputError("its elements are nested too deeply")
    return root


def _is_too_deep(root: Node) -> bool:
    steps = (1 if event == "start" else -1 for event, _ in etree.iterwalk(root, ("start", "end")))
    return any(depth > _DEEPEST for depth in accumulate(steps))
