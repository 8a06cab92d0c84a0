"""Apply a labeller's corrections to the proposed blocks of a page. LABELLING.md describes their form."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

from pagelift.geometry.boxes import union
from pagelift.layout.model.answers import ROLES
from training.layout.examples import EITHER
from training.real.proposals import PICTURE, Proposed
from training.whole_pages.generate import Picture, TrueBlock

_REFERENCE = re.compile(r"(B?)(\d+)(?:-B?(\d+))?")
_DECORATION = "decoration"


@dataclass(eq=False)
class _Block:
    role: str
    parts: list[int]
    place: float  # in the reading order
    link: int | None = None  # a part of the block that it describes or continues, or of a value's label


def corrected(proposed: Sequence[Proposed], corrections: str) -> tuple[list[TrueBlock], list[Picture]]:
    """Raise ValueError, with the line, for a correction that can't be applied."""
    page = _Page(proposed)
    # The order refers to the blocks as the other corrections leave them.
    for line in sorted(
        filter(None, map(str.strip, corrections.splitlines())), key=lambda one: one.startswith("order")
    ):
        try:
            page.apply(line)
        except ValueError as error:
            raise ValueError(f"{line!r}: {error}") from error
    return page.result()


class _Page:
    def __init__(self, proposed: Sequence[Proposed]) -> None:
        self._parts = [part for block in proposed for part in block.parts]
        numbers = iter(range(len(self._parts)))
        self._proposed = [[next(numbers) for _ in block.parts] for block in proposed]
        self._blocks = []
        for at, (block, own) in enumerate(zip(proposed, self._proposed, strict=True)):
            linked = at - 1 if block.role == "value" else block.describes
            self._blocks.append(
                _Block(block.role, own, own[0], None if linked is None else self._proposed[linked][0])
            )

    def apply(self, line: str) -> None:
        command, _, arguments = (part.strip() for part in line.partition(":"))
        if command == "ok":
            return
        if command == "order":
            self._reorder([part for word in arguments.split() for part in self._named(word)])
        elif command == "field":
            label, _, value = arguments.partition("=")
            self._add_field(self._named(label), self._named(value))
        elif command == "fields":
            if len(parts := self._named(arguments)) % 2:
                raise ValueError("it needs an even number of lines")
            for label_line, value_line in zip(parts[::2], parts[1::2], strict=True):
                self._add_field([label_line], [value_line])
        elif command.startswith("each "):
            for word in arguments.split():
                match = _REFERENCE.fullmatch(word)
                for one in (
                    [f"B{n}" for n in range(int(match[2]), int(match[3]) + 1)]
                    if match and match[1] and match[3]
                    else [word]
                ):
                    self._add(command.removeprefix("each "), self._named(one))
        else:
            own, is_linked, target = arguments.partition(">")
            parts = self._named(own)
            block = self._block_of(parts[0]) if command == "continues" else self._add(command, parts)
            block.link = self._named(target)[-1] if is_linked else block.link

    def _named(self, references: str) -> list[int]:
        parts = []
        for word in references.split() or [""]:
            if not (match := _REFERENCE.fullmatch(word)):
                raise ValueError(f"{word!r} names no line or block")
            first, last = int(match[2]), int(match[3] or match[2])
            if not 1 <= first <= last <= len(self._proposed if match[1] else self._parts):
                raise ValueError(f"there is no {word}")
            numbers = range(first - 1, last)
            parts += (
                [part for number in numbers for part in self._proposed[number]] if match[1] else list(numbers)
            )
        return list(dict.fromkeys(parts))

    def _block_of(self, part: int) -> _Block:
        return next(block for block in self._blocks if part in block.parts)

    def _add(self, role: str, parts: list[int]) -> _Block:
        if not set(role.split(EITHER)) <= {*ROLES, _DECORATION}:
            raise ValueError(f"{role!r} is no role")
        role = EITHER.join(one for one in role.split(EITHER) if one != _DECORATION) or _DECORATION
        former = self._block_of(parts[0])
        for block in self._blocks:
            block.parts = [part for part in block.parts if part not in parts]
            block.place = min(block.parts, default=0)
        link = former.link if role.startswith(("caption", "credit")) and former.role != "value" else None
        self._blocks = [
            *(block for block in self._blocks if block.parts),
            _Block(role, parts, min(parts), link),
        ]
        return self._blocks[-1]

    def _add_field(self, label: list[int], value: list[int]) -> None:
        if set(label) & set(value):
            raise ValueError("a line can't be both the label and the value")
        self._add("label", label)
        self._add("value", value).link = label[0]

    def _reorder(self, parts: list[int]) -> None:
        """Put these blocks one after another, where the first of them stood."""
        named = list(dict.fromkeys(map(self._block_of, parts)))
        ordered = sorted(self._blocks, key=lambda block: block.place)
        start = min(map(ordered.index, named))
        for place, block in enumerate(
            [*ordered[:start], *named, *(one for one in ordered[start:] if one not in named)]
        ):
            block.place = place

    def result(self) -> tuple[list[TrueBlock], list[Picture]]:
        blocks = sorted(
            (block for block in self._blocks if block.role != _DECORATION), key=lambda block: block.place
        )
        for value in [block for block in blocks if block.role == "value"]:
            if value.link is not None and (label := self._block_of(value.link)).role == "label":
                blocks.remove(value)
                blocks.insert(blocks.index(label) + 1, value)
            else:  # its label has become something else
                value.role = "paragraph|lines"
            value.link = None
        indexes = {part: at for at, block in enumerate(blocks) for part in block.parts}
        truth = []
        for block in blocks:
            lines = [part for part in block.parts if self._parts[part].text != PICTURE]
            box = union(
                self._parts[part].box
                for part in (
                    block.parts
                    if {"figure", "logo"} & set(block.role.split(EITHER))
                    else lines or block.parts
                )
            )
            truth.append(TrueBlock(block.role, box, None if block.link is None else indexes.get(block.link)))
        return truth, [
            Picture(part.box, indexes.get(at)) for at, part in enumerate(self._parts) if part.text == PICTURE
        ]
