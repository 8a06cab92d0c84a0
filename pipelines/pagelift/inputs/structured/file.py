"""An input whose pages are read straight into blocks."""

from __future__ import annotations

import sys
import zipfile
import zlib
from abc import abstractmethod
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from pagelift.config.settings import Limits
from pagelift.inputs.base import InputFile
from pagelift.inputs.structured.builder import Builder, Size
from pagelift.records.errors import InputError, brief
from pagelift.records.page import Annotation, Block, FormField, Metadata
from pagelift.records.state import SourcePage

A4 = (595.0, 842.0)  # points
_DEEPEST_CALLS = 12_000  # enough for the 2,048 levels of elements that libxml2 reads

Item = Block | Annotation | FormField | str  # what a reader gives. A string is a warning


@dataclass
class ContentPage:
    size: Size = A4
    label: str | None = None
    blocks: list[Block] = field(default_factory=list)
    annotations: list[Annotation] = field(default_factory=list)
    fields: list[FormField] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def items(self) -> list[Item]:
        return [*self.blocks, *self.annotations, *self.fields, *self.warnings]

    def add(self, items: Iterable[Item]) -> ContentPage:
        for item in items:
            if isinstance(item, Block):
                self.blocks.append(item)
            elif isinstance(item, Annotation):
                self.annotations.append(item)
            elif isinstance(item, FormField):
                self.fields.append(item)
            else:
                self.warnings.append(item)
        return self


class StructuredFile(InputFile):
    """The base class of structured inputs.

    A subclass sets `page_count` and `stated` in `_open`, and returns its pages from `_page`.
    """

    is_printed_by_libreoffice = False

    def __init__(
        self, path: Path, limits: Limits, password: str | None, content: bytes | None = None
    ) -> None:
        """`content` takes the place of the file's own, if that had to be converted."""
        super().__init__(path, limits, password)
        self.builder, self.stated = Builder(limits), Metadata()
        with as_input_errors():
            self._open(content or path.read_bytes())

    @abstractmethod
    def _open(self, content: bytes) -> None: ...

    @abstractmethod
    def _page(self, number: int) -> ContentPage: ...

    @abstractmethod
    def print_to(self, target: Path) -> None:
        """Write the file as a PDF. Its page breaks may differ from this input's."""

    def content(self, number: int) -> ContentPage:
        """Return a page's content. The caller must not change it."""
        with as_input_errors():
            return self._page(number)

    @property
    def metadata(self) -> Metadata:
        return self.stated

    def page(self, number: int) -> SourcePage:
        raise InputError("this kind of file is read from its content, and has no pictures of its pages")

    def close(self) -> None:
        """Do nothing: the content is in memory."""


@contextmanager
def as_input_errors() -> Iterator[None]:
    usual = sys.getrecursionlimit()
    sys.setrecursionlimit(_DEEPEST_CALLS)
    try:
        yield
    except RecursionError:
        raise InputError("its elements are nested too deeply") from None
    except (zipfile.BadZipFile, zlib.error, EOFError, SyntaxError) as error:  # the last is lxml's
        raise InputError(f"the file is damaged or truncated ({brief(error, 80)})") from error
    finally:
        sys.setrecursionlimit(usual)
