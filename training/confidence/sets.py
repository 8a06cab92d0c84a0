"""Write the labelled pages as folders that benchmarks.pages reads."""

from __future__ import annotations

import shutil
import zlib
from functools import cache
from pathlib import Path

import cv2
import numpy as np

from training.real.validation import CALIBRATION_PAGES, held_out, validation_pages, write_sets

# Each line names the calibration pages of one maker: they share an author, a company, opening words or a template.
_MAKERS = Path(__file__).with_name("makers.txt")
_SCALES = (0.4, 0.7)  # of a 150 dpi scan
_BLURS = (0.3, 0.7)  # pixels
_NOISES = (2, 12)  # grey levels
_QUALITIES = (25, 60)


@cache
def _first_pages() -> dict[str, str]:
    makers = map(str.split, _MAKERS.read_text(encoding="utf-8").splitlines())
    return {name: names[0] for names in makers for name in names}


def maker_of(name: str) -> str:
    """Return a name that the calibration pages of one maker share, with their scans."""
    return _first_pages().get(name, name)


def by_validation_makers() -> set[str]:
    """Return the names of the calibration pages whose makers also made validation pages."""
    documents, pages = held_out(), validation_pages(CALIBRATION_PAGES)
    return {page.name for page in pages if (page.source.repository, page.source.path) in documents}


def inputs_in(folder: Path) -> list[Path]:
    """Return the documents that have a truth."""
    files = (file for file in sorted(folder.glob("*")) if file.suffix in (".pdf", ".jpg"))
    return [file for file in files if file.with_suffix(".txt").exists()]


def written(work: Path, name: str, documents: Path | None) -> tuple[list[Path], list[Path]]:
    """Return the PDFs and the scans of "calibration" or "validation". They are written if `documents` is given."""
    digital, scanned = work / name, work / f"{name}-scanned"
    pages = list(validation_pages(CALIBRATION_PAGES) if name == "calibration" else validation_pages())
    if documents and len(inputs_in(digital)) < len(pages):
        write_sets(documents, digital, scanned, pages)
    return inputs_in(digital), inputs_in(scanned)


def degraded(scan: Path, folder: Path) -> Path:
    """Write a poor copy of a scan, with its truth. Clean scans have too few misreadings to fit OCR's scores on."""
    if not (truth := folder / f"{scan.stem}.txt").exists():
        folder.mkdir(exist_ok=True)
        random = np.random.default_rng(zlib.crc32(scan.name.encode()))
        image, scale = cv2.imread(str(scan), cv2.IMREAD_GRAYSCALE), random.uniform(*_SCALES)
        image = cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        image = cv2.GaussianBlur(image, (0, 0), random.uniform(*_BLURS))
        noisy = (
            (image + random.normal(0, random.uniform(*_NOISES), image.shape)).clip(0, 255).astype(np.uint8)
        )
        cv2.imwrite(
            str(folder / scan.name), noisy, [cv2.IMWRITE_JPEG_QUALITY, int(random.uniform(*_QUALITIES))]
        )
        shutil.copyfile(scan.with_suffix(".txt"), truth)
    return folder / scan.name
