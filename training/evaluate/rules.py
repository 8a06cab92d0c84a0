"""The rules that change blocks after the page model has answered, and how each is switched off."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any
from unittest.mock import patch


def _nothing(*_: object) -> list[Any]:
    return []


def _unchanged(first: object, *_: object) -> object:
    return first


# Each rule's function, and what stands in for it.
RULES: dict[str, tuple[str, Callable[..., object]]] = {
    "receipts": ("pagelift.layout.receipts._is_a_receipt", _nothing),
    "printed forms": ("pagelift.forms.printed._may_be_a_form", _nothing),
    "prose in forms": ("pagelift.forms.printed.without_torn_prose", _unchanged),
    "parties": ("pagelift.forms.parties._second_label", lambda _: None),
    "bookmarks": ("pagelift.layout.declared_headings._lines_named", _nothing),
    "tags": ("pagelift.layout.declared_headings.read_tags", lambda _: None),
    "table frames": ("pagelift.tables.find.whole_extents", _unchanged),
    "contents as tables": ("pagelift.tables.find._is_contents", _nothing),
    "boxed forms": ("pagelift.tables.stage.is_boxed_form", _nothing),
    "lost photographs": ("pagelift.layout.assemble.lost_photographs", _nothing),
    "scanned formulas": ("pagelift.layout.assemble.with_scanned_formulas", _unchanged),
    "footnotes": ("pagelift.layout.assemble.with_notes_parted", _unchanged),
    "starred notes": ("pagelift.layout.assemble.unmark_notes", _nothing),
    "captions": ("pagelift.layout.assemble.decide_captions", _nothing),
    "heading parts": ("pagelift.layout.assemble.join_heading_parts", _unchanged),
    "run-on sentences": ("pagelift.layout.order.with_sentences_whole", _unchanged),
    "insets": ("pagelift.layout.order.find_insets", _nothing),
    "heading styles": ("pagelift.document.styles.Styles.says_heading", lambda *_: None),
}


@contextmanager
def switched_off(rule: str) -> Iterator[None]:
    with patch(*RULES[rule]):
        yield
