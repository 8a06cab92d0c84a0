"""Parse PDFs and images into typed pages. Only the names in `__all__` are public."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING

from pagelift.records.errors import ConfigError, InputError, PageliftError, UnavailableError

if TYPE_CHECKING:
    from pagelift.api.document import Document
    from pagelift.api.figure import Figure
    from pagelift.api.load import load
    from pagelift.api.parse import parse
    from pagelift.api.parser import Parser, convert
    from pagelift.api.table import Table
    from pagelift.fields.record import Record
    from pagelift.records.document import Chunk, DocumentBlock
    from pagelift.records.page import Block, Cell, Line, Page

__version__ = "0.4.0"
__all__ = [
    "Block",
    "Cell",
    "Chunk",
    "ConfigError",
    "Document",
    "DocumentBlock",
    "Figure",
    "InputError",
    "Line",
    "Page",
    "PageliftError",
    "Parser",
    "Record",
    "Table",
    "UnavailableError",
    "convert",
    "load",
    "parse",
]
# These are imported on first use, so that `pagelift --help` does not wait for pydantic.
_MODULES = {
    "api.document": ("Document",),
    "api.figure": ("Figure",),
    "api.load": ("load",),
    "api.parse": ("parse",),
    "api.parser": ("Parser", "convert"),
    "api.table": ("Table",),
    "fields.record": ("Record",),
    "records.document": ("Chunk", "DocumentBlock"),
    "records.page": ("Block", "Cell", "Line", "Page"),
}


def __getattr__(name: str) -> object:
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(f"pagelift.{module}"), name)
    raise AttributeError(f"module 'pagelift' has no attribute {name!r}")
