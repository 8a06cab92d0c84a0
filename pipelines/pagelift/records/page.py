"""The Page record: what a page's JSON holds, and what every other format is made from."""

from __future__ import annotations

from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field
from pydantic.json_schema import SkipJsonSchema

BBox = Annotated[
    tuple[float, float, float, float],
    Field(
        description="Left, top, right, bottom, from the top left of the page as a viewer shows it. "
        "All are 0 where the file gives no position."
    ),
]
NOWHERE: BBox = (0.0, 0.0, 0.0, 0.0)
BlockType = Literal[
    "heading",
    "paragraph",
    "list_item",
    "table",
    "figure",
    "caption",
    "formula",
    "code",
    "footnote",
    "header",
    "footer",
    "seal",
]
UNREAD_PICTURES = "text in a picture was not read; `pagelift models pull` gets the OCR models"  # a notice
StyleName = Literal["bold", "italic", "code", "superscript", "subscript", "strikethrough", "math"]


def optional(description: str) -> Any:
    """A field that the JSON leaves out where it does not apply."""
    return Field(default=None, description=description, exclude_if=lambda value: value is None)


def page_stem(number: int) -> str:
    """What the names of a page's files start with."""
    return f"page-{number:04d}"


class Line(BaseModel):
    """A run of text on one baseline, as it was read."""

    text: str
    bbox: BBox
    origin: Literal["pdf", "file", "ocr", "vlm"]
    score: float = Field(
        description="The recogniser's confidence, 0 to 1; 1 for a file's own text, and 0.9 for a VLM's."
    )


class Span(BaseModel):
    """A styled part of a block's or a cell's text: `text[start:end]`, counted in code points."""

    start: int
    end: int
    styles: list[StyleName]
    link: str | None = optional("The address that this text links to.")
    latex: str | None = optional("For the style `math`, the formula.")
    note: str | None = optional("For a footnote's mark, the `note` of that footnote.")


class Cell(BaseModel):
    """A table cell. Rows and columns count from 0."""

    row: int
    column: int
    row_span: int = 1
    column_span: int = 1
    bbox: BBox
    text: str
    spans: list[Span] | None = optional("Styled and linked parts of `text`.")
    indent: int | None = optional("How many levels a row's label is indented.")
    image: str | None = optional("The saved picture that stands in the cell, relative to the page's file.")


class Block(BaseModel):
    """A heading, a paragraph, a table or another unit of the page."""

    type: BlockType
    level: int | None = optional("A heading's level (1 to 6), or a list item's depth (from 1).")
    bbox: BBox
    text: str
    lines: list[Line] = []
    marker: str | None = optional("A list item's bullet or number, which `text` leaves out.")
    spans: list[Span] | None = optional("Styled and linked parts of `text`.")
    cells: list[Cell] | None = optional("A table's cells, row by row.")
    header_rows: int | None = optional("How many rows make a table's head.")
    image: str | None = optional("The saved picture, relative to the page's file.")
    alt: str | None = optional("For a figure, its author's alternative text.")
    latex: str | None = optional("A displayed formula.")
    note: str | None = optional("For a footnote whose mark was found, its name in the document.")
    caption_of: int | None = optional("For a caption, the index in `blocks` of its figure or table.")
    shown: bool | None = optional(
        "True for a header or footer that the text formats show, since it is new or has changed on this page."
    )
    continues: bool | None = optional("True for the rest of a table that a Word file's page break has cut.")
    confidence: float | None = optional(
        "From 0 to 1: how likely its type, extent, place and text need no correction."
    )

    @property
    def is_left_out(self) -> bool:
        """Whether the text formats have it only with `keep_headers`."""
        return self.type in ("header", "footer") and not self.shown


class FormField(BaseModel):
    """A form's field or a check box."""

    name: str | None = Field(default=None, description="Its name in a fillable PDF.")
    label: str = Field(description="The text beside it on the page.")
    value: str | None = Field(default=None, description="What was entered or chosen.")
    checked: bool | None = Field(default=None, description="For a check box or a radio button.")
    bbox: BBox


class Annotation(BaseModel):
    """A reviewer's comment, highlight or tracked deletion."""

    type: Literal["comment", "highlight", "underline", "strikeout", "insertion", "deletion"]
    text: str = Field(default="", description="What the reviewer wrote.")
    author: str | None = None
    quote: str | None = Field(
        default=None, description="The words on the page that it marks, or those that were deleted."
    )
    bbox: BBox


class Metadata(BaseModel):
    """What a document says of itself."""

    title: str | None = None
    authors: list[str] = []
    created: str | None = Field(default=None, description="In ISO 8601.")
    language: str | None = None


class StageRun(BaseModel):
    """What really ran for one stage, as its runtime reports it."""

    model: str
    backend: str
    device: str
    precision: str
    revision: str | None = optional("For a model that pagelift downloaded, its commit on the hub.")


class Page(BaseModel):
    """One parsed page."""

    schema_version: Literal[1] = 1
    source: str = Field(description="The input's name, which is also its folder in the output.")
    page: int = Field(description="The page's number, from 1.")
    label: str | None = optional("Its printed number, such as A-7 or xii.")
    width: float
    height: float
    unit: Literal["pt", "px"]
    rotation: int = Field(default=0, description="Degrees by which the text is turned clockwise as shown.")
    frame: Literal["page", "unwarped"] = Field(
        default="page",
        description="What boxes refer to: the page as shown, or its flattened picture of the same size.",
    )
    origin: Literal["file"] | None = optional(
        "Set if the page was read from the structure that its file states."
    )
    blocks: list[Block] = Field(default=[], description="In reading order.")
    fields: list[FormField] | None = optional("Form fields and check boxes, in reading order.")
    annotations: list[Annotation] | None = optional("Reviewers' comments, highlights and tracked deletions.")
    stages: dict[str, StageRun] = Field(default={}, description="The models that ran on this page.")
    confidence: float | None = optional("From 0 to 1: how likely the page needs no correction.")
    warnings: list[str] = Field(default=[], description="Why the page is on the review list.")
    notices: list[str] | None = optional("What holds for the whole run, and has affected this page.")
    checked: bool | None = optional("True once a user has accepted or corrected the page.")
    # Finishing gives this to every page, for the formats of the whole document.
    metadata: SkipJsonSchema[Metadata] = Field(default=Metadata(), exclude=True, repr=False)

    def __eq__(self, other: object) -> bool:
        """Compare the serialised fields only, so that a page equals the one that is read back from its JSON."""
        return isinstance(other, Page) and self.model_dump() == other.model_dump()
