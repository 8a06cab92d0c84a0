"""The page record as JSON."""

from __future__ import annotations

from dataclasses import dataclass

from pagelift.config.settings import Output
from pagelift.records.extracted import Missing
from pagelift.records.page import Page, page_stem
from pagelift.writers.views import PageView


def page_json(page: Page) -> bytes:
    return page.model_dump_json().encode() + b"\n"


def page_files(view: PageView) -> dict[str, bytes]:
    return {**view.figures, f"{page_stem(view.page.page)}.json": page_json(view.page)}


@dataclass
class Stream:
    name: str
    output: Output

    def add(self, page: Page | Missing) -> str:
        return page.model_dump_json() + "\n" if isinstance(page, Page) else ""

    def close(self) -> str:
        return ""
