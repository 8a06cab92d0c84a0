"""Footnotes, endnotes, comments and tracked deletions."""

from __future__ import annotations

from collections import Counter
from typing import NamedTuple

from pptx.opc.package import Part

from pagelift.inputs.office.package import parts_of, value_at, xml_of
from pagelift.inputs.office.word.styles import VAL, W
from pagelift.inputs.structured.archive import Node, integer, name_of
from pagelift.inputs.structured.numerals import numeral
from pagelift.inputs.structured.text import Text
from pagelift.records.page import NOWHERE, Annotation

_USUAL_FORMATS = {"footnote": "decimal", "endnote": "lowerRoman"}
_SPACING = ("p", "tab", "br", "cr", "tc")


class Note(NamedTuple):
    content: Node
    part: Part
    mark: str  # as it is printed
    name: str  # no other note of the document has it


class Notes:
    def __init__(self, main: Part, document: Node) -> None:
        self._stored = {
            (kind, node.get(f"{W}id")): (node, part)
            for kind in ("footnote", "endnote", "comment")
            for part in parts_of(main, f"{kind}s")
            for node in xml_of(part)
        }
        self._formats, self._counts, self._used = {}, {}, Counter[str]()
        for kind, usual in _USUAL_FORMATS.items():
            self._formats[kind] = value_at(document, f".//{W}{kind}Pr/{W}numFmt", VAL) or usual
            self._counts[kind] = integer(value_at(document, f".//{W}{kind}Pr/{W}numStart", VAL), 1) - 1

    def take(self, kind: str, key: str, own_mark: str = "") -> Note | None:
        """Return a note and assign its mark, or None if it is missing or was already taken.

        `own_mark` is a sign that the author chose in place of its number.
        """
        if not (stored := self._stored.pop((kind, key), None)):
            return None
        self._counts[kind] += not own_mark
        mark = own_mark or numeral(self._counts[kind], self._formats[kind]) or "*"
        self._used[mark] += 1
        return Note(*stored, mark, mark if self._used[mark] == 1 else f"{mark}-{self._used[mark]}")

    def comment(self, key: str, quote: str) -> list[Annotation]:
        if not (stored := self._stored.pop(("comment", key), None)):
            return []
        said, author = _words_in(stored[0], "t"), stored[0].get(f"{W}author")
        return [
            Annotation(type="comment", text=str(Text(said)), author=author, quote=quote or None, bbox=NOWHERE)
        ]


def deletion(change: Node, *content: Node) -> list[Annotation]:
    """Return the annotation for a tracked deletion. `change` names the reviewer; `content` was deleted."""
    if not (quote := str(Text("".join(_words_in(node, "t", "delText") for node in content)))):
        return []
    return [Annotation(type="deletion", author=change.get(f"{W}author"), quote=quote, bbox=NOWHERE)]


def _words_in(node: Node, *names: str) -> str:
    signs = dict.fromkeys(_SPACING, " ") | {"noBreakHyphen": "-"}
    return "".join(
        one.text or "" if name_of(one) in names else signs.get(name_of(one), "") for one in node.iter()
    )
