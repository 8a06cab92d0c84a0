"""The properties that a paragraph or a run has, from its styles and from its own settings."""

from __future__ import annotations

import re
from typing import NamedTuple

from pagelift.inputs.office.package import each
from pagelift.inputs.structured.archive import Node, integer
from pagelift.inputs.structured.text import MONOSPACED, PLAIN, Look

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
VAL = f"{W}val"
_BODY_LEVEL = 9  # the outline level of what is no heading
_HEADING_STYLE = re.compile(r"heading ?([1-9])")
_FONT_KINDS = {f"{W}{kind}{theme}" for kind in ("ascii", "hAnsi") for theme in ("", "Theme")}
_PREFIX = len(W)

Properties = dict[str, Node]  # elements, by their names


def value_of(properties: Properties, name: str, attribute: str = "val") -> str | None:
    return properties[name].get(W + attribute) if name in properties else None


def twips(length: str | None) -> int:
    """A length in twentieths of a point. Strict Open XML gives it in points."""
    return integer(length[:-2]) * 20 if length and length.endswith("pt") else integer(length)


def is_on(properties: Properties, name: str) -> bool:
    return name in properties and properties[name].get(VAL) not in ("0", "false", "off", "none")


def properties_in(node: Node | None) -> Properties:
    """Return a node's properties by name.

    A list's id and level are inherited separately, so each is a property of its own.
    """
    found: Properties = {}
    for child in each(node):
        name = child.tag[_PREFIX:]
        if name == "numPr":
            found |= properties_in(child)
        elif name != "rFonts" or not _FONT_KINDS.isdisjoint(child.attrib):
            found[name] = child
    return found


class Style(NamedTuple):
    key: str | None
    name: str
    paragraph: Properties
    run: Properties

    def outline_level(self, properties: Properties) -> int | None:
        """Return the heading level: from 1, 0 for the title, or None for body text.

        `properties` are those of a paragraph in this style.
        """
        if self.name == "title":
            return 0
        named = _HEADING_STYLE.fullmatch(self.name)
        level = integer(value_of(properties, "outlineLvl"), int(named[1]) - 1 if named else _BODY_LEVEL)
        return level + 1 if 0 <= level < _BODY_LEVEL else None


class Font(NamedTuple):
    look: Look
    name: str
    size: int  # half points
    is_hidden: bool
    is_underlined: bool
    is_white: bool  # and on no shading of its own


class Styles:
    def __init__(self, root: Node | None) -> None:
        self._nodes = {node.get(f"{W}styleId"): node for node in each(root) if node.tag == f"{W}style"}
        self._usual = next(
            (
                key
                for key, node in self._nodes.items()
                if node.get(f"{W}type") == "paragraph" and node.get(f"{W}default") in ("1", "true", "on")
            ),
            None,
        )
        self._defaults = properties_in(None if root is None else root.find(f"{W}docDefaults/*/{W}rPr"))
        self._styles: dict[str | None, Style] = {}
        self._fonts: dict[object, Font] = {}

    def __getitem__(self, key: str | None) -> Style:
        if key not in self._styles:
            self._styles[key] = Style(key, (key or "").lower(), {}, {})  # this also ends a loop of styles
            if (node := self._nodes.get(key)) is not None:
                own = properties_in(node)
                base = self[value_of(own, "basedOn")]
                self._styles[key] = Style(
                    key,
                    (value_of(own, "name") or "").lower(),
                    base.paragraph | properties_in(own.get("pPr")),
                    base.run | properties_in(own.get("rPr")),
                )
        return self._styles[key]

    def of_paragraph(self, own: Properties) -> Style:
        return self[value_of(own, "pStyle") or self._usual]

    def font(self, style: Style, run_properties: Node | None) -> Font:
        key = style.key, *((child.tag, *child.items()) for child in each(run_properties))
        if key not in self._fonts:
            own = properties_in(run_properties)
            self._fonts[key] = _font(self._defaults | style.run | self[value_of(own, "rStyle")].run | own)
        return self._fonts[key]


def is_shaded(properties: Properties) -> bool:
    fill, pattern = value_of(properties, "shd", "fill"), value_of(properties, "shd")
    return (fill or "auto").lower() not in ("auto", "ffffff") or pattern not in (None, "clear", "nil")


def _font(properties: Properties) -> Font:
    name = value_of(properties, "rFonts", "ascii") or value_of(properties, "rFonts", "hAnsi") or ""
    place = value_of(properties, "vertAlign")
    look = PLAIN.styled(
        bold=is_on(properties, "b"),
        italic=is_on(properties, "i"),
        strikethrough=is_on(properties, "strike") or is_on(properties, "dstrike"),
        superscript=place == "superscript",
        subscript=place == "subscript",
        code=bool(MONOSPACED.search(name)),
    )
    is_white = (value_of(properties, "color") or "").lower() == "ffffff"
    return Font(
        look,
        name,
        size=integer(value_of(properties, "sz"), 20),
        is_hidden=is_on(properties, "vanish"),
        is_underlined=is_on(properties, "u"),
        is_white=is_white and not (is_shaded(properties) or is_on(properties, "highlight")),
    )
