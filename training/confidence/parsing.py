"""Parse a labelled page with the weights that are in place.

The result is cached until the parser changes. The page's lines are cached for good, since OCR takes most of the time.
"""

from __future__ import annotations

import hashlib
import pickle
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import IO, Any, TypeVar

import pymupdf

import pagelift
from pagelift.config.load import load_settings
from pagelift.config.settings import Settings
from pagelift.document.finish import finish
from pagelift.inference.context import Context
from pagelift.inference.loader import Loader
from pagelift.inputs.base import InputFile
from pagelift.inputs.kinds import open_input
from pagelift.inputs.pdf.canvas import PdfCanvas
from pagelift.layout import order
from pagelift.pipeline import LINES, STAGES, extract_page
from pagelift.records.page import Page
from pagelift.records.state import PageState, SourcePage
from pagelift.review import confidence
from pagelift.tables import stage as tables_stage

_Value = TypeVar("_Value")
_AFTER_LINES = [stage for stage in STAGES[len(LINES) :] if stage is not confidence.run]
# The other pages only show what repeats and how headings look, so they need no OCR and no cells.
_FOR_OTHER_PAGES = (*STAGES[: STAGES.index(tables_stage.run)], order.run)


@cache
def _models(ocr: str) -> tuple[Loader, Settings]:
    settings = load_settings({"device": "cpu", "ocr": ocr})
    return Loader(settings), settings


class _Pickler(pickle.Pickler):
    """Leaves out what refers to the open input."""

    def persistent_id(self, value: Any) -> tuple[float, ...] | None:
        if isinstance(value, SourcePage):
            return ()
        return tuple(value.matrix) if isinstance(value, PdfCanvas) else None


class _Unpickler(pickle.Unpickler):
    def __init__(self, file: IO[bytes], source: SourcePage) -> None:
        super().__init__(file)
        self._source = source

    def persistent_load(self, matrix: tuple[float, ...]) -> Any:
        if matrix and isinstance(canvas := self._source.canvas, PdfCanvas):
            return replace(canvas, matrix=pymupdf.Matrix(*matrix))
        return self._source


@cache
def _version() -> str:
    """Return a hash of the code and the networks that parse a page. The confidence's own are left out."""
    package, digest = Path(pagelift.__file__).parent, hashlib.sha256()
    for file in sorted(package.rglob("*")):
        if file.suffix in (".py", ".npz") and (file.parent.name != "review" or file.stem == "warnings"):
            digest.update(file.read_bytes())
    return digest.hexdigest()[:12]


def _cached(file: Path, source: SourcePage, make: Callable[[], _Value]) -> _Value:
    if not file.exists():
        with (draft := file.with_name(f"{file.name}.draft")).open("wb") as stream:
            _Pickler(stream, pickle.HIGHEST_PROTOCOL).dump(make())
        draft.replace(file)
    with file.open("rb") as stream:
        value: _Value = _Unpickler(stream, source).load()
    return value


@contextmanager
def parsed(document: Path, number: int, folder: Path) -> Iterator[tuple[Page, PageState]]:
    """Yield the finished page without a confidence, and its state after extraction. `folder` is the cache."""
    folder.mkdir(parents=True, exist_ok=True)
    file = folder / f"{document.stem}.{_version()}"
    with open_input(document, _models("auto")[1].limits) as opened:
        yield _cached(file, opened.page(number), lambda: _parse(opened, number, file.with_suffix(".lines")))


def _parse(document: InputFile, number: int, lines: Path) -> tuple[Page, PageState]:
    def read_lines(state: PageState, context: Context) -> None:
        def read() -> tuple[PageState, dict[str, Any]]:
            for stage in LINES:
                stage(state, context)
            return state, context.ran

        stored, context.ran = _cached(lines, state.source, read)
        vars(state).update(vars(stored))

    own, state = extract_page(document, number, "", Context(*_models("auto")), (read_lines, *_AFTER_LINES))
    pages = [
        own
        if other == number
        else extract_page(document, other, "", Context(*_models("never")), _FOR_OTHER_PAGES)[0]
        for other in range(1, document.page_count + 1)
    ]
    return list(finish(pages, explain=False))[number - 1], state
