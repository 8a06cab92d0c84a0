"""The whole document as one JSON object, on one line."""

from __future__ import annotations

import json
from collections.abc import Iterable

from pagelift.config.settings import Output
from pagelift.document.joins.blocks import Joiner
from pagelift.records.document import DocumentBlock, OutlineEntry
from pagelift.records.extracted import Missing
from pagelift.records.page import Metadata, Page

_VERSION = 1


class Stream:
    """Streams the document's JSON: the blocks as they come, and then the lists of pages and headings."""

    def __init__(self, name: str, output: Output) -> None:
        self._joiner = Joiner(output)
        self._opening = f'{{"schema_version":{_VERSION},"source":{json.dumps(name)},"blocks":['
        self._separator = ""
        self._pages: list[str] = []
        self._outline: list[str] = []
        self._metadata = Metadata()

    def add(self, page: Page | Missing) -> str:
        opening = "" if self._pages else self._opening
        if isinstance(page, Missing):
            self._pages.append(json.dumps({"page": page.number, "error": page.reason}))
        else:
            self._metadata = page.metadata
            self._pages.append(page.model_dump_json(exclude={"schema_version", "source", "blocks"}))
        return opening + self._listed(self._joiner.add(page))

    def close(self) -> str:
        if not self._pages:  # the input could not be opened
            return ""
        blocks = self._listed(self._joiner.close())
        whole = f'"metadata":{self._metadata.model_dump_json()},"outline":[{",".join(self._outline)}]'
        return f'{blocks}],"pages":[{",".join(self._pages)}],{whole}}}\n'

    def _listed(self, blocks: Iterable[DocumentBlock]) -> str:
        pieces = []
        for block in blocks:
            pieces += [self._separator, block.model_dump_json()]
            self._separator = ","
            if block.type == "heading":
                self._outline.append(OutlineEntry.of(block).model_dump_json())
        return "".join(pieces)
