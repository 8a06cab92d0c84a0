"""Word's own list numbering, set up so that each item shows the marker that it has on the page."""

from __future__ import annotations

import re
from string import ascii_lowercase
from typing import NamedTuple
from xml.sax.saxutils import quoteattr

from docx.oxml.ns import nsdecls
from docx.oxml.parser import parse_xml
from docx.text.paragraph import Paragraph

from pagelift.records.text.joining import is_bullet
from pagelift.writers.markup.escape import for_xml
from pagelift.writers.word.package import Package

_LEVELS = 9  # that Word has
_INDENT = 440  # for each level, in twentieths of a point
_FIRST_ID = 100  # the template's own lists have lower ones
_ROMAN = [
    tens + units
    for tens in ("", "x", "xx", "xxx")
    for units in ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")
]
# The counter is a marker's last number or its letters: "2.3", "(b)", "iv.".
_COUNTER = re.compile(r"([^%]*?)((?<![0-9])[1-9][0-9]{0,3}|(?<![^\W_])(?:[a-z]+|[A-Z]+))([^\w%]*)")


class _Kind(NamedTuple):
    number_format: str  # as Word names it
    before: str
    after: str = ""


class _Marker(NamedTuple):
    kind: _Kind
    value: int


class Lists:
    def __init__(self, package: Package) -> None:
        self._numbering = package.document.part.numbering_part.element
        self._kinds: dict[_Kind, int] = {}  # the id of each one's definition
        self._open: dict[int, tuple[_Marker, int]] = {}  # by level: the last item's marker, and its list's id
        self._last_id = _FIRST_ID

    def number(self, item: Paragraph, marker: str | None, depth: int) -> None:
        """Make a paragraph the next item of the list at its depth, or the first of a new one."""
        level = min(depth, _LEVELS) - 1
        self._open = {other: state for other, state in self._open.items() if other <= level}
        last, list_id = self._open.get(level, (None, 0))
        markers = _interpretations(marker or "")
        this = next((one for one in markers if last and _follows(one, last)), None)
        if not this:
            this = markers[0]
            list_id = self._new_list(this, level)
        self._open[level] = this, list_id
        properties = item.paragraph_format.element.get_or_add_pPr().get_or_add_numPr()
        properties.get_or_add_ilvl().val, properties.get_or_add_numId().val = level, list_id

    def _new_list(self, first: _Marker, level: int) -> int:
        self._last_id += 1
        if first.kind not in self._kinds:
            self._kinds[first.kind] = self._last_id
            self._numbering.insert(0, parse_xml(_definition(first.kind, self._last_id)))
        self._numbering.append(
            parse_xml(
                f'<w:num {nsdecls("w")} w:numId="{self._last_id}"><w:abstractNumId w:val="{self._kinds[first.kind]}"/>'
                f'<w:lvlOverride w:ilvl="{level}"><w:startOverride w:val="{first.value}"/></w:lvlOverride></w:num>'
            )
        )
        return self._last_id


def _follows(marker: _Marker, last: _Marker) -> bool:
    return marker.kind == last.kind and (
        marker.kind.number_format == "bullet" or marker.value == last.value + 1
    )


def _interpretations(marker: str) -> list[_Marker]:
    """Return the Word numberings that could produce a marker, the likeliest first.

    For example, "i" is the first Roman numeral or the ninth letter.
    """
    markers = []
    if match := _COUNTER.fullmatch(marker):
        before, counter, after = match.groups()
        case, lower = "lower" if counter.islower() else "upper", counter.lower()
        if counter.isdigit():
            markers.append(_Marker(_Kind("decimal", before, after), int(counter)))
        if lower in _ROMAN:
            markers.append(_Marker(_Kind(f"{case}Roman", before, after), _ROMAN.index(lower)))
        if len(counter) == 1 and counter.isalpha():
            markers.append(_Marker(_Kind(f"{case}Letter", before, after), ascii_lowercase.index(lower) + 1))
    # A marker that Word can't generate is shown as literal text.
    return markers or [_Marker(_Kind("bullet", "•") if is_bullet(marker) else _Kind("none", marker), 1)]


def _definition(kind: _Kind, definition_id: int) -> str:
    levels = []
    for level in range(_LEVELS):
        counter = "" if kind.number_format in ("bullet", "none") else f"%{level + 1}"
        levels.append(
            f'<w:lvl w:ilvl="{level}"><w:start w:val="1"/><w:numFmt w:val="{kind.number_format}"/>'
            f"<w:lvlText w:val={quoteattr(for_xml(kind.before + counter + kind.after))}/>"
            f'<w:pPr><w:ind w:left="{_INDENT * (level + 1)}" w:hanging="{_INDENT}"/></w:pPr></w:lvl>'
        )
    return (
        f'<w:abstractNum {nsdecls("w")} w:abstractNumId="{definition_id}">{"".join(levels)}</w:abstractNum>'
    )
