"""Read MuPDF's public C structures as NumPy records.

The bindings make an object for each character and each field, which costs ten times what extracting it does.
The layouts here are those of MuPDF's headers, and a test holds them to the bindings. Every address must come
from MuPDF, and its owner must be alive.
"""

from __future__ import annotations

import ctypes
import struct
import sys
from collections.abc import Iterable
from typing import Any

import numpy as np
from pymupdf import mupdf

from pagelift.geometry.arrays import Array

Raw = Any  # the bindings' object for one of these structures


def _layout(**fields: str) -> np.dtype[Any]:
    return np.dtype(list(fields.items()), align=True)


# `p` is a pointer. Of a block, only the fields of one with text are given.
STEXT_BLOCK = _layout(type="i4", id="i4", bbox="4f4", first="p", last="p", rest="4f4", prev="p", next="p")
STEXT_LINE = _layout(wmode="u1", flags="u1", dir="2f4", bbox="4f4", first="p", last="p", prev="p", next="p")
STEXT_CHAR = _layout(
    c="i4", bidi="u2", flags="u2", argb="u4", origin="2f4", quad="8f4", size="f4", font="p", next="p"
)
TEXT = _layout(refs="i4", head="p", tail="p")
TEXT_SPAN = _layout(font="p", trm="6f4", bits="u4", len="i4", cap="i4", items="p", next="p")
TEXT_ITEM = _layout(x="f4", y="f4", adv="f4", gid="i4", ucs="i4", cid="i4")

_POINTER = np.dtype("p").itemsize
_MEMORY = memoryview((ctypes.c_char * (sys.maxsize // _POINTER * _POINTER)).from_address(0)).cast("B")
_POINTERS = _MEMORY.cast("P")
_RECT, _MATRIX = struct.Struct("4f").unpack_from, struct.Struct("6f").unpack_from


def offset(layout: np.dtype[Any], field: str) -> int:
    fields: Any = layout.fields
    return int(fields[field][1])


def chained(firsts: Iterable[int], layout: np.dtype[Any]) -> tuple[Array, Array]:
    """Return the records of several linked lists, and for each record the number of its list."""
    addresses, ends, step, pointers = list[int](), list[int](), offset(layout, "next"), _POINTERS
    for address in firsts:
        while address:
            addresses.append(address)
            address = pointers[(address + step) // _POINTER]
        ends.append(len(addresses))
    lists = np.searchsorted(np.array(ends, np.intp), np.arange(len(addresses)), side="right")
    return read(np.array(addresses, np.intp), layout), lists


def read(addresses: Array, layout: np.dtype[Any]) -> Array:
    """Return a copy of the record at each address."""
    if not len(addresses):
        return np.empty(0, layout)
    # The view spans memory that may not be mapped, so it must not be printed, copied or kept.
    low = int(addresses.min())
    return np.asarray(_view(low, int(addresses.max()), layout)[addresses - low].view(layout))


def write(addresses: Array, values: Array) -> None:
    if len(addresses):
        low = int(addresses.min())
        _view(low, int(addresses.max()), values.dtype)[addresses - low] = values.view(f"V{values.itemsize}")


def _view(low: int, high: int, layout: np.dtype[Any]) -> Array:
    """Return an array in which a record starts at each address from `low` to `high`."""
    size = layout.itemsize
    return np.ndarray(high - low + 1, f"V{size}", _MEMORY[low : high + size], strides=(1,))


def rect_of(rect: Raw) -> tuple[float, ...]:
    return _RECT(_MEMORY, int(rect.this))


def matrix_of(matrix: Raw) -> tuple[float, ...]:
    return _MATRIX(_MEMORY, int(matrix.this))


def floats_at(pointer: Raw, count: int) -> tuple[float, ...]:
    return struct.unpack_from(f"{count}f", _MEMORY, int(pointer))


def font_at(address: int) -> Raw:
    """Return the bindings' object for the font at an address.

    They create one only from a field that points to the font.
    """
    holder = mupdf.fz_stext_char()
    _POINTERS[(int(holder.this) + offset(STEXT_CHAR, "font")) // _POINTER] = address
    return holder.font


def fonts_of(addresses: Array) -> tuple[list[Raw], Array]:
    """Return the different fonts at these addresses, in the order of their first use, and each one's index."""
    starts = np.flatnonzero(np.diff(addresses, prepend=0))
    numbers: dict[int, int] = {}
    of_runs = [numbers.setdefault(address, len(numbers)) for address in addresses[starts].tolist()]
    lengths = np.diff(starts, append=len(addresses))
    return list(map(font_at, numbers)), np.repeat(np.array(of_runs, np.intp), lengths)


def has_own_scale(font: Raw) -> bool:
    """Return whether a font is Type 3, which may draw its glyphs at any multiple of their size."""
    return bool(mupdf.ll_fz_font_t3_procs(font))


def font_name(font: Raw) -> str:
    """Return its name without the tag of a subset. The name is bytes in no stated encoding."""
    name: str = mupdf.ll_fz_font_name(font).encode(errors="surrogateescape").decode("latin-1")
    return name[7:] if name[6:7] == "+" else name
