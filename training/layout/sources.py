"""Write the examples for the page model and the order network, from each kind of document.

Each function leaves NAME.page.npz, and does nothing if that is there.
"""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from random import Random

from pagelift.geometry.rules import Rules
from training.documents.generate import true_blocks
from training.examples import save_examples
from training.layout.columns import EM, column_page
from training.layout.examples import example_of
from training.layout.order_examples import cuts_of, order_examples
from training.layout.reading import NO_BLOCK, LabelledPage, labelled_pages
from training.layout.real import Truth, page_to_scan
from training.layout.table_pages import in_black
from training.layout.wear import as_a_picture_of_a_table, worn

_MOST_LINES = 450  # on a page; more are a large table or a map, and teach little
_MOST_UNLABELLED = 0.15  # of a real page's lines, for its order to be learned
_COLUMN_PAGES = 40  # for each document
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


def from_columns(work: Path, seed: int) -> None:
    """This one leaves NAME.order.npz."""
    if not (target := work / f"columns-{seed:05}.order.npz").exists():
        random = Random(seed)
        pages = (column_page(random) for _ in range(_COLUMN_PAGES))
        save_examples(target, [example for page in pages for example in cuts_of(page, Rules(), EM, random)])


def from_tables(document: Path) -> None:
    if not (target := document.with_suffix(".page.npz")).exists():
        random = Random(document.stem)
        pages = list(labelled_pages(*in_black(document)))
        worn_pages = [worn(page, random) for page in pages]
        pictures = (as_a_picture_of_a_table(page, random) for page in pages[::2])
        _save(target, [*worn_pages, *filter(None, pictures)])


def from_real(work: Path, document: Path, truth: Truth) -> None:
    if not (target := work / f"{document.stem}.page.npz").exists():
        random, pages = Random(document.stem), list(labelled_pages(document, truth))
        whole = [page for page in pages if (page.owners == NO_BLOCK).mean() <= _MOST_UNLABELLED]
        in_order = (page for one in whole for page in (one, *(worn(one, random) for _ in range(_TIMES_REAL))))
        if cuts := [example for page in in_order for example in order_examples(page, random)]:
            save_examples(work / f"{document.stem}.order.npz", cuts)
        scanned = list(labelled_pages(document, page_to_scan(truth), by_ocr=True))
        _save(target, [worn(page, random) for page in pages * _TIMES_REAL] + scanned * _TIMES_SCANNED)


def _save(target: Path, pages: Iterable[LabelledPage]) -> None:
    if examples := [example_of(page) for page in pages if len(page.page.lines) <= _MOST_LINES]:
        save_examples(target, examples)
