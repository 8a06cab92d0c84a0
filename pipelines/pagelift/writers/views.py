"""The page and document views that writers receive."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from pagelift.config.settings import Output
from pagelift.records.extracted import Missing
from pagelift.records.page import Page

Picture = Callable[[Page], bytes]  # gives a whole page as a JPEG


@dataclass(frozen=True)
class PageView:
    page: Page
    output: Output
    figures: Mapping[str, bytes]  # by the path that their blocks give
    picture: Picture


@dataclass(frozen=True)
class DocumentView:
    name: str
    pages: Iterable[Page | Missing]  # may be read more than once
    output: Output
    picture: Picture
    figure: Callable[[str], bytes | None]  # a PNG, by the path that its block gives
    make_searchable: Callable[[Path], None]  # writes the input, with a text layer, to this path
    language: str | None = None  # that the user named
