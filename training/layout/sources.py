"""Write the examples for the page model and the order network, from each kind of document.

Each function leaves NAME.page.npz, and does nothing if that is there.
"""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from random import Random

from training.documents.generate import true_blocks
from training.examples import save_examples
from training.layout.examples import example_of
from training.layout.order_examples import order_examples
from training.layout.reading import LabelledPage, labelled_pages
from training.layout.real import Truth, page_to_scan
from training.layout.table_pages import in_black
from training.layout.wear import worn

_MOST_LINES = 450  # on a page; more are a large table or a map, and teach little
_TIMES_REAL = 2  # that a real page is shown in an epoch, each time worn anew
_TIMES_SCANNED = 2  # and that one is shown which was really read by OCR


def from_generated(document: Path) -> None:
    if not (target := document.with_suffix(".page.npz")).exists():
        random = Random(document.stem)
        pages = list(labelled_pages(document, dict(enumerate(true_blocks(document), 1))))
        worn_pages = [worn(page, random) for page in pages]
        cuts = [example for page in pages + worn_pages for example in order_examples(page, random)]
        save_examples(document.with_suffix(".order.npz"), cuts)
        _save(target, worn_pages)


def from_tables(document: Path) -> None:
    if not (target := document.with_suffix(".page.npz")).exists():
        random = Random(document.stem)
        _save(target, (worn(page, random) for page in labelled_pages(*in_black(document))))


def from_real(work: Path, document: Path, truth: Truth) -> None:
    if not (target := work / f"{document.stem}.page.npz").exists():
        random, pages = Random(document.stem), list(labelled_pages(document, truth))
        scanned = list(labelled_pages(document, page_to_scan(truth), by_ocr=True))
        _save(target, [worn(page, random) for page in pages * _TIMES_REAL] + scanned * _TIMES_SCANNED)


def _save(target: Path, pages: Iterable[LabelledPage]) -> None:
    if examples := [example_of(page) for page in pages if len(page.page.lines) <= _MOST_LINES]:
        save_examples(target, examples)
