"""Word's fields. Each gives the result that was saved with it, and none is calculated again."""

from __future__ import annotations

import re
from dataclasses import dataclass

from pagelift.inputs.office.shape_text import in_font
from pagelift.inputs.office.word.styles import W, is_on, properties_in, value_of
from pagelift.inputs.structured.archive import Node, integer

_ADDRESS = re.compile(r'\s*HYPERLINK\s+(?:"([^"]+)"|([^\s"\\]+))', re.IGNORECASE)
_SYMBOL = re.compile(
    r'\s*SYMBOL\s+(0x[\da-f]{1,4}|\d{1,4})\b(?:.*?\\f\s*(?:"([^"]*)"|(\S+)))?', re.IGNORECASE
)
_RUBY = re.compile(r"\\o\\a\w\(\\s\\up ?\d+\(.*?\),(.*)\)")  # ruby, over its word
_FRACTION = re.compile(r"\\f\(([^(),;]*)[,;]([^(),;]*)\)", re.IGNORECASE)
_SWITCH = re.compile(r"\\[a-z]+ ?\d*", re.IGNORECASE)


@dataclass
class Field:
    start: Node | None  # it holds the state of a form's field
    instruction: str = ""
    has_begun_result: bool = False
    has_result: bool = False

    @property
    def kind(self) -> str:
        return "".join(self.instruction.split(maxsplit=1)[:1]).upper()

    @property
    def link(self) -> str | None:
        match = _ADDRESS.match(self.instruction)
        return match and (match[1] or match[2])

    def shown_without_result(self) -> str:
        """What Word draws for the kinds of field that store no result."""
        if self.start is not None and (box := self.start.find(f"{W}ffData/{W}checkBox")) is not None:
            states = properties_in(box)
            return "☒" if is_on(states, "checked" if "checked" in states else "default") else "☐"
        if self.start is not None and (choices := self.start.find(f"{W}ffData/{W}ddList")) is not None:
            states = properties_in(choices)
            entries = dict(enumerate(entry.get(f"{W}val", "") for entry in choices.iterfind(f"{W}listEntry")))
            return str(entries.get(integer(value_of(states, "result") or value_of(states, "default")), ""))
        if match := _SYMBOL.match(self.instruction):
            code = int(match[1], 16 if "x" in match[1].lower() else 10)
            return in_font(chr(code), match[2] or match[3] or "")
        if self.kind in ("MACROBUTTON", "GOTOBUTTON"):
            return "".join(self.instruction.split(maxsplit=2)[2:])
        if self.kind == "EQ":
            body = self.instruction.strip()[2:]
            ruby = _RUBY.search(body)
            return ruby[1] if ruby else _SWITCH.sub("", _FRACTION.sub(r"\1/\2", body)).strip()
        return ""
