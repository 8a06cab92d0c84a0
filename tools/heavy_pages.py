"""One-page PDFs that are heavy but ordinary: plans, maps and dense sheets. For tests and benchmarks."""

from __future__ import annotations

import random
from collections.abc import Callable
from pathlib import Path

import pymupdf

_A1 = (2384, 1684)
_A3 = (1191, 842)
_SQUARE = (1684, 1684)
_WORDS = "harbour ferry rope anchor tide wharf cargo vessel pilot chart deck mast keel hull berth quay"
FIRST_CELL = 10_000
SHEET_COLUMNS = 40
Size = tuple[int, int]


def _text(x: float, y: float, size: float, words: object) -> str:
    return f"BT /helv {size} Tf {x:.1f} {y:.1f} Td ({words}) Tj ET"


def _labels(chance: random.Random, size: Size, count: int) -> list[str]:
    return [
        _text(chance.uniform(50, size[0] - 90), chance.uniform(50, size[1] - 90), 7, f"Room {index}")
        for index in range(count)
    ]


def _drawing(chance: random.Random, strokes: int, bends: int) -> list[str]:
    """Level and upright strokes as on a plan, or with bends, short polylines as on a map."""
    paths = []
    for index in range(strokes):
        x, y, length = (
            chance.uniform(60, _A1[0] - 120),
            chance.uniform(60, _A1[1] - 140),
            chance.uniform(5, 80),
        )
        steps = [(chance.uniform(-12, 12), chance.uniform(-12, 12)) for _ in range(bends)]
        path = f"{x:.1f} {y:.1f} m"
        for dx, dy in steps or [(length, 0) if index % 2 else (0, length)]:
            x, y = x + dx, y + dy
            path += f" {x:.1f} {y:.1f} l"
        paths.append(f"{path} S")
    return paths + _labels(chance, _A1, strokes // 50)


def _sheet(rows: int, is_boxed: bool) -> list[str]:
    width, height, commands = (_A3[0] - 60) / SHEET_COLUMNS, (_A3[1] - 70) / 125, []
    for row in range(rows):
        for column in range(SHEET_COLUMNS):
            x, y = 30 + column * width, _A3[1] - 40 - (row + 1) * height
            commands.append(_text(x + 2, y + 1.6, 4, FIRST_CELL + row * SHEET_COLUMNS + column))
            if is_boxed:
                commands.append(f"{x:.1f} {y:.1f} {width:.1f} {height:.1f} re S")
    return commands


def _dictionary(chance: random.Random, rows: int) -> list[str]:
    return [
        _text(30 + 135 * column, 1634 - 7.1 * row, 5.5, " ".join(chance.choices(_WORDS.split(), k=6)))
        for column in range(12)
        for row in range(rows)
    ]


# Each kind's paper, and its commands for a share of its full content.
KINDS: dict[str, tuple[Size, Callable[[random.Random, float], list[str]]]] = {
    "plan": (_A1, lambda chance, share: _drawing(chance, round(5000 * share), bends=0)),
    "map": (_A1, lambda chance, share: _drawing(chance, round(5000 * share), bends=4)),
    "labels": (_A3, lambda chance, share: _labels(chance, _A3, round(1000 * share))),
    "sheet-plain": (_A3, lambda _, share: _sheet(round(125 * share), is_boxed=False)),
    "sheet-boxed": (_A3, lambda _, share: _sheet(round(125 * share), is_boxed=True)),
    "dictionary": (_SQUARE, lambda chance, share: _dictionary(chance, round(225 * share))),
}


def write_heavy_page(kind: str, path: Path, share: float = 1) -> Path:
    """With a share of 0, it is a light page of that size, with only its title."""
    (width, height), commands = KINDS[kind]
    with pymupdf.open() as document:
        page = document.new_page(width=width, height=height)
        page.insert_text((30, 24), "Sheet title", fontsize=11)
        content = "\n".join(["", ".3 w", *commands(random.Random(1), share)]).encode()
        document.update_stream(page.get_contents()[0], page.read_contents() + content)
        document.save(path, deflate=True)
    return path
