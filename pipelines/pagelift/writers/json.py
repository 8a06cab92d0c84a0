"""The page record as JSON."""

from __future__ import annotations

from dataclasses import dataclass

from pagelift.config.settings import Output
from pagelift.core.page import Page, page_stem
from pagelift.writers.views import PageView


def page_files(view: PageView) -> dict[str, bytes]:
    return {**view.figures, f"{page_stem(view.page.page)}.json": view.page.model_dump_json().encode() + b"\n"}


@dataclass
class JsonLines:
    output: Output

    def add(self, page: Page) -> str:
        return page.model_dump_json() + "\n"

    def close(self) -> str:
        return ""
