"""Count Word's lists, to give each numbered paragraph the marker that Word shows."""

from __future__ import annotations

import re
from collections import defaultdict
from typing import NamedTuple

from pagelift.inputs.office.package import each
from pagelift.inputs.office.shape_text import in_font
from pagelift.inputs.office.word.styles import (
    Properties,
    Style,
    Styles,
    W,
    is_on,
    properties_in,
    twips,
    value_of,
)
from pagelift.inputs.structured.archive import Node, integer
from pagelift.inputs.structured.numerals import numeral

_COUNTER = re.compile(r"%([1-9])")


class Marker(NamedTuple):
    text: str
    list_id: str
    level: int  # from 0
    indent: int  # twentieths of a point


class _List(NamedTuple):
    key: str  # lists with one definition share their counters
    levels: dict[int, Properties]
    restarts: dict[int, int]  # the numbers that its levels begin with, until they have begun


class Numbering:
    def __init__(self, root: Node | None, styles: Styles) -> None:
        self._styles = styles
        self._definitions = {
            one.get(f"{W}abstractNumId"): one for one in each(root) if one.tag == f"{W}abstractNum"
        }
        self._instances = {one.get(f"{W}numId"): one for one in each(root) if one.tag == f"{W}num"}
        self._lists: dict[str, _List] = {}
        self._counts: dict[str, dict[int, int]] = defaultdict(dict)

    def next_marker(self, style: Style, own: Properties) -> Marker | None:
        """Advance the list counters for a paragraph, and return its marker.

        `own` has its direct properties.
        """
        properties = style.paragraph | own
        if (list_id := value_of(properties, "numId")) is None or list_id not in self._instances:
            return None
        self._lists[list_id] = key, levels, restarts = self._lists.get(list_id) or self._read(list_id)
        by_style = (at for at, one in levels.items() if style.key and value_of(one, "pStyle") == style.key)
        level = integer(value_of(own, "ilvl"), next(by_style, integer(value_of(properties, "ilvl"))))
        if level not in levels:
            return None
        counts, definition = self._counts[key], levels[level]
        for above in (at for at in levels if at < level and at not in counts):
            counts[above] = integer(value_of(levels[above], "start"))
        following = counts[level] + 1 if level in counts else integer(value_of(definition, "start"))
        counts[level] = restarts.pop(level, following)
        for below in [at for at in counts if at > level]:
            if level < integer(value_of(levels.get(below, {}), "lvlRestart"), below):
                del counts[below]

        def number(match: re.Match[str]) -> str:
            at = int(match[1]) - 1
            name = "decimal" if is_on(definition, "isLgl") else value_of(levels.get(at, {}), "numFmt")
            return numeral(counts.get(at, 1), name or "decimal")

        pattern = value_of(definition, "lvlText") or ""
        text = (
            _bullet(pattern, definition)
            if value_of(definition, "numFmt") == "bullet"
            else _COUNTER.sub(number, pattern)
        )
        indents = (own, properties_in(definition.get("pPr")), style.paragraph)
        lefts = (value_of(one, "ind", side) for one in indents for side in ("left", "start"))
        return Marker(text.strip(), list_id, level, twips(next(filter(None, lefts), None)))

    def _read(self, list_id: str) -> _List:
        instance = self._instances[list_id]
        key = value_of(properties_in(instance), "abstractNumId")
        if link := value_of(properties_in(self._definitions.get(key)), "numStyleLink"):
            linked = self._instances.get(value_of(self._styles[link].paragraph, "numId"))
            key = value_of(properties_in(linked), "abstractNumId")
        nodes = [*each(self._definitions.get(key)), *instance.iter(f"{W}lvl")]
        levels = {
            integer(node.get(f"{W}ilvl")): properties_in(node) for node in nodes if node.tag == f"{W}lvl"
        }
        restarts = {
            integer(start.getparent().get(f"{W}ilvl")): integer(start.get(f"{W}val"))
            for start in instance.iter(f"{W}startOverride")
        }
        return _List(key or "", levels, restarts)


def _bullet(sign: str, definition: Properties) -> str:
    sign = in_font(sign, value_of(properties_in(definition.get("rPr")), "rFonts", "ascii") or "").strip()
    return (
        sign if sign.isprintable() and sign != "\ufffd" and not (len(sign) == 1 and sign.isalnum()) else "•"
    )
