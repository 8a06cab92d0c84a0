"""Parse PDFs and images into typed pages. Only the names in `__all__` are public."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING

from pagelift.core.errors import ConfigError, InputError, PageliftError, UnavailableError

if TYPE_CHECKING:
    from pagelift.api import parse
    from pagelift.core.page import Block, Cell, Line, Page

__version__ = "0.2.0"
__all__ = [
    "Block",
    "Cell",
    "ConfigError",
    "InputError",
    "Line",
    "Page",
    "PageliftError",
    "UnavailableError",
    "parse",
]


def __getattr__(name: str) -> object:
    # Imported on first use, so that `pagelift --help` does not wait for pydantic.
    if name not in __all__:
        raise AttributeError(f"module 'pagelift' has no attribute {name!r}")
    return getattr(import_module("pagelift.api" if name == "parse" else "pagelift.core.page"), name)
