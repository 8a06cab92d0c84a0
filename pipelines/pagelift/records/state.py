"""One page's working state, which each stage reads and adds to."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal

from pagelift.geometry.arrays import Array
from pagelift.geometry.boxes import Box
from pagelift.geometry.canvas import Canvas
from pagelift.geometry.warp import Warp
from pagelift.records.items import Candidate, Field, Region, TextLine
from pagelift.records.upright import UprightPage


@dataclass(frozen=True)
class SourcePage:
    number: int
    canvas: Canvas
    unit: Literal["pt", "px"]
    pixel_aspect: float = 1.0  # how much taller than wide a pixel is, as on a fax
    label: str | None = None  # what the file calls this page
    bookmarks: Sequence[tuple[int, str]] = ()  # those that lead to this page: level and title
    warnings: Sequence[str] = ()
    has_unseen_text: bool = False  # the input holds text that the canvas does not show


@dataclass(frozen=True)
class EarlierOcr:
    """The invisible text that another program has laid under a scan."""

    lines: list[TextLine]
    rotation: int  # by which the page was turned back, to set them upright
    to_page: Array  # a 3x3 matrix, back to the page as a viewer shows it


@dataclass
class PageState:
    source: SourcePage
    has_text_layer: bool = False  # that can be used
    # Only for a page without one:
    image: Array | None = None
    needs_ocr: bool = False  # it is not blank, and OCR is on
    rotations: list[int] = field(default_factory=lambda: [0])  # of its text, the likeliest first
    earlier_ocr: EarlierOcr | None = None
    unwarped: Array | None = None
    warp: Warp | None = None  # from the pixels of `image` to the page, if that was flattened
    # For every page:
    upright: UprightPage = field(init=False)  # its lines and marks, once the text layer or OCR has given them
    regions: list[Region] = field(default_factory=list)
    blocks: list[Candidate] = field(default_factory=list)
    fields: list[Field] = field(default_factory=list)
    entries: list[Field] = field(default_factory=list)  # the labels and values of a form without fields
    unexplained_formulas: int = 0  # inline ones, which are left as they were read
    vlm_could_read: list[str] = field(
        default_factory=list
    )  # the values of `stages.vlm.read` that send anything
    missed_vlm: bool = False  # its server did not answer
    confidence: float = 1.0
    tagged: bool = False  # it has a structure tree
    tagged_tables: list[Box] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    places: dict[str, list[Box]] = field(default_factory=dict)  # that each warning is about, if any

    def warn(self, warning: str, places: Iterable[Box]) -> None:
        self.upright.warnings.append(warning)
        self.places.setdefault(warning, []).extend(places)
