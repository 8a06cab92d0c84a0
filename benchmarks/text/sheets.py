"""Draw many lines' crops on a few sheets, each over its text, so that a person can judge them."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import pymupdf

from pagelift.records.text.joining import is_cjk

_WIDTH, _CROP, _ROW = 760, 24, 46  # points
_ROWS, _COLUMNS = 32, 2


def write_sheets(folder: Path, entries: Sequence[tuple[Path, str]]) -> None:
    """Each entry is a crop's file and its caption."""
    folder.mkdir(parents=True, exist_ok=True)
    for old in folder.glob("sheet-*.png"):
        old.unlink()
    latin, cjk, count = pymupdf.Font("helv"), pymupdf.Font("cjk"), _ROWS * _COLUMNS
    for start in range(0, len(entries), count):
        with pymupdf.open() as document:
            page = document.new_page(width=_COLUMNS * _WIDTH, height=_ROWS * _ROW)
            captions = pymupdf.TextWriter(page.rect, color=(0, 0, 0.8))
            for place, (crop, caption) in enumerate(entries[start : start + count]):
                x, y = place // _ROWS * _WIDTH + 4, place % _ROWS * _ROW + 2
                picture = pymupdf.Pixmap(crop)
                width = min(_WIDTH - 12, _CROP * picture.width / picture.height)
                page.insert_image((x, y, x + width, y + _CROP), pixmap=picture)
                font = cjk if any(map(is_cjk, caption)) else latin  # MuPDF finds no fallback for "ー"
                size = min(13, (_WIDTH - 12) / font.text_length(caption, 1))
                captions.append((x, y + _CROP + 13), caption, font, size)
            captions.write_text(page)
            page.get_pixmap().save(folder / f"sheet-{start // count:02}.png")
