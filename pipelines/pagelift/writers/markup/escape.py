"""Keep a document's text from turning into Markdown or HTML."""

from __future__ import annotations

import html
import re
from urllib.parse import quote

# Only characters that could be read as markup are escaped, so that the Markdown stays readable. A check box
# is safe if a space or the end of the text follows it.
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
    """Escape block markup at the start of a line. The text must have been through `inline`."""
    return _LINE_START.sub(
        lambda match: match[0] + "\\" if match[0][0].isdigit() else "\\" + match[0], markdown.strip()
    )


def inert_latex(latex: str) -> str:
    """Keep LaTeX from opening a tag or a link in a renderer that reads formulas as Markdown."""
    return re.sub(r"(?<!\\)\$", r"\\$", re.sub(r"<(?=\S)", "< ", latex).replace("](", "] ("))


def for_html(text: str) -> str:
    return html.escape(" ".join(text.splitlines()), quote=False)


def for_xml(text: str) -> str:
    """Replace the characters that XML forbids. Escaping markup is left to the XML library."""
    return _NOT_IN_XML.sub("\ufffd", text)


def safe_address(address: str | None) -> str | None:
    """Return a web or mail address percent-encoded for a link, or None for any other address."""
    if not address or not re.match(r"https?://|mailto:", address, re.IGNORECASE):
        return None
    return quote(address, safe="/:?#@!&'*+,;=%~", errors="replace")
