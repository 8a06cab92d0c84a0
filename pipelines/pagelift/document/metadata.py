"""Choose a document's title: the one in the file's metadata, unless a program generated it."""

from __future__ import annotations

import re

from pagelift.records.page import Block, Page
from pagelift.records.spans import pieces
from pagelift.records.text.numbering import numbering_of

_OPENING_BLOCKS = 3
_JUNK = re.compile(
    r"microsoft \w+ - .*"
    r"|.*\.(?:docx?|dot|rtf|odt|pptx?|xlsx?|pdf|ps|eps|dvi|tex|indd|qx[dp]|book|fm|cdr|ai|txt|html?|tmp|png|jpe?g|tiff?)"
    r"|(?:untitled|no title|unbenannt|sans titre|document|dokument|documento|title|print|layout|slide|folie|book|scan"
    r"|(?:powerpoint[ -])?pr[eéä]sentation(?: powerpoint)?|word document|\w+ word output|\w+ schematic)[ \d-]*"
    r"|[\W\d]*|.{0,3}:"
    r"|(?=[!-~]*[\d_])[!-~]+|\S*_\S*_.*"  # a file's name or a code
    r"|[a-z]:\\.*|/.*|<[\da-f]+>?|arxiv:.*",
    re.IGNORECASE,
)


def is_junk(title: str | None) -> bool:
    return not title or bool(_JUNK.fullmatch(title))


def as_title(heading: Block) -> str:
    """Return a heading's text on one line, without its footnote marks."""
    return " ".join(
        "".join(part for part, span in pieces(heading.text, heading.spans or ()) if not span.note).split()
    )


def opening_heading(page: Page) -> str | None:
    """Return an unnumbered heading near the start of page 1, to use as the title."""
    text = (
        [block for block in page.blocks if block.type not in ("header", "figure")] if page.page == 1 else []
    )
    first = next((block for block in text[:_OPENING_BLOCKS] if block.type == "heading"), None)
    return as_title(first) if first and not numbering_of(first.text) and not is_junk(first.text) else None


def corrected_title(original: Page, corrected: Page) -> str | None:
    """Return the title that was taken from a first page's heading, once the user has corrected that page."""
    title = original.metadata.title
    places = [old.bbox for old in original.blocks if old.type == "heading" and as_title(old) == title]
    same = (block for block in corrected.blocks if block.type == "heading" and block.bbox in places)
    return next(map(as_title, same), None) or opening_heading(corrected)
