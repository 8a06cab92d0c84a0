"""The document as plain text."""

from __future__ import annotations

from collections.abc import Iterable

from pagelift.config.settings import Output
from pagelift.document.joins.blocks import Joiner
from pagelift.document.plain import gap_between, plain_block
from pagelift.records.extracted import Missing
from pagelift.records.page import Block, Page


class Stream:
    def __init__(self, _name: str, output: Output) -> None:
        self._joiner = Joiner(output)
        self._last: Block | None = None

    def add(self, page: Page | Missing) -> str:
        if isinstance(page, Missing):
            note = Block(type="paragraph", bbox=(0, 0, 0, 0), text=f"[{page}]")
            return self._text([*self._joiner.close(), note])
        return self._text(self._joiner.add(page))

    def close(self) -> str:
        return self._text(self._joiner.close()) + "\n"

    def _text(self, blocks: Iterable[Block]) -> str:
        pieces = []
        for block in blocks:
            if text := plain_block(block):
                pieces += [gap_between(self._last, block) if self._last else "", text]
                self._last = block
        return "".join(pieces)
