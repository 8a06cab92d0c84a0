"""Value types that settings and flags share: sizes, devices, shape ranges and page lists."""

from __future__ import annotations

import operator
import re
from collections.abc import Iterable
from itertools import groupby
from typing import Annotated, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, PositiveInt, model_validator

from pagelift.records.errors import ConfigError

_UNITS = {"": 1, "k": 2**10, "m": 2**20, "g": 2**30, "t": 2**40}


def parse_size(value: object) -> int:
    """Parse a size such as 4GB, 512M or a plain number into bytes. Units are powers of 1024."""
    match = re.fullmatch(r"(\d+(?:\.\d+)?)\s*(?:([kmgt])i?)?b?", str(value).strip().lower())
    if not match or (size := int(float(match[1]) * _UNITS[match[2] or ""])) < 1:
        raise ValueError(f"{value!r} is not a size such as 512MB or 4GB")
    return size


def show_size(size: int) -> str:
    unit = max((name for name, factor in _UNITS.items() if factor <= max(size, 1)), key=_UNITS.__getitem__)
    return f"{size / _UNITS[unit]:.4g} {unit.upper()}B"


def _check_device(value: str) -> str:
    if not re.fullmatch(r"auto|cpu|gpu(:\d+(,\d+)*)?", value):
        raise ValueError(f"{value!r} is not auto, cpu, gpu or a list such as gpu:0,1")
    return value


Size = Annotated[int, BeforeValidator(parse_size)]
Device = Annotated[str, AfterValidator(_check_device)]
Shape = tuple[PositiveInt, PositiveInt, PositiveInt, PositiveInt]


def show_shape(shape: tuple[int | None, ...]) -> str:
    return "x".join("?" if side is None else str(side) for side in shape)


class ShapeRange(BaseModel):
    """The sizes (batch, channels, height, width) that a model's image input may take."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    min: Shape
    opt: Shape
    max: Shape

    @model_validator(mode="before")
    @classmethod
    def _read_text(cls, value: object) -> object:
        if not isinstance(value, str):
            return value
        if not re.fullmatch(r"\d+(x\d+){3}(:\d+(x\d+){3}){2}", value):
            raise ValueError(f"{value!r} is not MIN:OPT:MAX, such as 1x3x32x32:1x3x1024x768:1x3x1280x1280")
        shapes = ([int(side) for side in shape.split("x")] for shape in value.split(":"))
        return dict(zip(("min", "opt", "max"), shapes, strict=True))

    @model_validator(mode="after")
    def _check_order(self) -> Self:
        if not all(low <= mid <= high for low, mid, high in zip(self.min, self.opt, self.max, strict=True)):
            raise ValueError(f"min ≤ opt ≤ max must hold in every dimension, but the range is {self}")
        return self

    def __str__(self) -> str:
        return ":".join(map(show_shape, (self.min, self.opt, self.max)))


Pages = str | int | Iterable[int] | None


def show_pages(numbers: Iterable[int]) -> str:
    """Format page numbers as `--pages` takes them: 1-3,7."""
    parts = []
    for _, run in groupby(enumerate(sorted(set(numbers))), key=lambda pair: pair[1] - pair[0]):
        first, *others = (number for _, number in run)
        parts.append(f"{first}-{others[-1]}" if others else str(first))
    return ",".join(parts)


class PageSelection:
    """Pages as `--pages` names them: 1-3,7,10-."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._ranges: list[tuple[int, int | None]] = []
        for part in text.replace(" ", "").split(","):
            match = re.fullmatch(r"(\d{0,9})(-?)(\d{0,9})", part)
            if not match or not (match[1] or match[3]):
                raise ConfigError(f"--pages: {text!r} is not a list such as 1-3,7,10-")
            first = int(match[1] or 1)
            last = (int(match[3]) if match[3] else None) if match[2] else first
            if first < 1 or (last is not None and last < first):
                raise ConfigError(f"--pages: {part!r} names no page; pages count upwards from 1")
            self._ranges.append((first, last))

    @classmethod
    def of(cls, pages: Pages) -> PageSelection | None:
        """Make a selection from a string, a number or numbers. None means every page."""
        if pages is None or isinstance(pages, str):
            return cls(pages) if pages else None
        try:
            numbers = [operator.index(n) for n in (pages if isinstance(pages, Iterable) else [pages])]
        except TypeError:
            raise ConfigError(
                f"pages: {pages!r} is neither page numbers nor a list such as '1-3,7'"
            ) from None
        if not numbers or min(numbers) < 1:
            raise ConfigError(f"pages: {pages!r} names no page; pages count upwards from 1")
        return cls(show_pages(numbers))

    def __contains__(self, number: int) -> bool:
        return any(first <= number <= (last or number) for first, last in self._ranges)

    def ends_before(self, number: int) -> bool:
        return all(last and last < number for _, last in self._ranges)

    def among(self, count: int) -> list[int]:
        """The chosen page numbers of a document with `count` pages."""
        ranges = (range(first, min(last or count, count) + 1) for first, last in self._ranges)
        return sorted({number for numbers in ranges for number in numbers})
