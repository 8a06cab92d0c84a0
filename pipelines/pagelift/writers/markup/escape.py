"""Keep a document's text from turning into Markdown or HTML."""

from __future__ import annotations

import html
import re
from urllib.parse import quote

# Only what could act is escaped, so that the Markdown stays readable as it is.
# A check box can't act if a space or the end of a whole text follows it.
_CHECK_BOX = re.compile(r"(?<![^ ])\\\[([x ])\\\](?= |$)")
_ACTIVE = re.compile(r"[\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_])|<(?=[^\s\d=]|\S*@)|&(?=#?\w+;)")
_MAY_ACT = re.compile(r"[\\`*\[\]|~$_<&]")  # a far quicker search
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_LINE_START = re.compile(r"^(?:[#>+=-]|\d+(?=[.)](?:\s|$)))")


def inline(text: str) -> str:
    text = " ".join(text.splitlines())
    if not _MAY_ACT.search(text):
        return text
    lone_dollar = text.count("$") == 1  # it takes two to make mathematics

    def escaped(match: re.Match[str]) -> str:
        return "&lt;" if match[0] == "<" else match[0] if match[0] == "$" and lone_dollar else "\\" + match[0]

    return _CHECK_BOX.sub(r"[\1]", _ACTIVE.sub(escaped, text))


def at_line_start(markdown: str) -> str:
    """For text that `inline` has escaped, and that begins a line."""
    return _LINE_START.sub(
        lambda match: match[0] + "\\" if match[0][0].isdigit() else "\\" + match[0], markdown.strip()
    )


def inert_latex(latex: str) -> str:
    """A renderer without mathematics reads a formula as Markdown, so nothing in it may open a tag or a link."""
    return re.sub(r"(?<!\\)\$", r"\\$", re.sub(r"<(?=\S)", "< ", latex).replace("](", "] ("))


def for_html(text: str) -> str:
    return html.escape(" ".join(text.splitlines()), quote=False)


def for_xml(text: str) -> str:
    """Without the characters that XML forbids. Its markup is for the library to escape."""
    return _NOT_IN_XML.sub("\ufffd", text)


def safe_address(address: str | None) -> str | None:
    """Only web and mail addresses become links."""
    if not address or not re.match(r"https?://|mailto:", address, re.IGNORECASE):
        return None
    return quote(address, safe="/:?#@!&'*+,;=%~", errors="replace")
