"""A manifest records the input and settings of a page or a document, and the files written from it.

It is stored as NUMBER.receipt.
"""

from __future__ import annotations

from pydantic import BaseModel

DOCUMENT = 0  # the number of the manifest for the whole-document files

OutputOptions = dict[str, bool | int]


class Manifest(BaseModel):
    version: int = 1
    content: str  # a hash of the input
    settings: str  # a hash of all else that extraction depends on
    is_structured: bool = (
        False  # read from its own structure. Release 0.3 printed such a file, to other pages
    )
    formats: list[str] = []
    files: dict[str, int] = {}  # by path in the document's folder: the CRC-32
    lacked: list[str] = []  # stages whose models the page did without
    vlm: str = ""  # the model that gave the page its second reading, and how
    vlm_could_read: list[str] = []  # the values of `stages.vlm.read` that would send anything of it
    warnings: list[str] = []  # the page's, for the report of a run that keeps it
    notices: list[str] = []  # the same
    stored: dict[str, int] = {}  # like `files`, for the extraction and its figures
    replaced: dict[str, int] = {}  # what files held before, in case the run is killed before it writes them
    failed: dict[int, str] = {}  # on the document's: its pages that failed, with the reason
    written_with: str = ""  # on the document's: a hash of the output options, once every file is written
    has_new_corrections: bool = False  # on the document's: some of its formats may lack a correction
    # On the document's: a hash of the input's size and dates, and its number of pages. They save opening it again.
    signature: str = ""
    page_count: int = 0
    asked: str = ""  # on the document's: the pages that were selected, as `--pages` takes them
    attachment: tuple[int, ...] = ()  # on the document's: where it is in the message that is its input
    language: str | None = None  # on the document's: the one that the user named
    # On the document's: the output options of the last parse, and by format those that an export has set since.
    options: OutputOptions = {}
    exported: dict[str, OutputOptions] = {}

    def has_pages_of(self, other: Manifest) -> bool:
        """Whether the two are of one input, divided into the same pages."""
        return (self.content, self.is_structured) == (other.content, other.is_structured)
