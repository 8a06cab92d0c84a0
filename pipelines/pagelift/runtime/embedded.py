"""The pictures within an Office file, a web page or a book: save them, and read those that hold text."""

from __future__ import annotations

import io
import warnings
from dataclasses import dataclass, field

from PIL import Image, ImageOps

from pagelift.document.hyphens import with_hyphens_settled
from pagelift.geometry.arrays import Array
from pagelift.geometry.canvas import ImageCanvas
from pagelift.geometry.imaging import rescale, rgb
from pagelift.geometry.units import FIGURE_SCALE, POINTS_IN_A_CSS_PIXEL
from pagelift.inference.context import Context
from pagelift.inputs.base import InputFile
from pagelift.inputs.image import FORMATS, pixels_of
from pagelift.inputs.structured.builder import Picture
from pagelift.inputs.structured.drawn import read_drawn
from pagelift.inputs.structured.file import StructuredFile
from pagelift.ocr.pixels.letters import find_print
from pagelift.ocr.render import MOST_PIXELS
from pagelift.pipeline import extract_page
from pagelift.records.cells import table_text
from pagelift.records.items import LEGIBLE_LABEL
from pagelift.records.page import NOWHERE, UNREAD_PICTURES, Block, Cell, Line
from pagelift.records.state import SourcePage
from pagelift.records.text.spelling import PageWords, Spelling
from pagelift.runtime.pictures import MOST_FIGURE_PIXELS, figure_name, png_of

_LARGEST_LOGO = 150  # points
_LONGEST_UNSIZED = 842  # points
_SMALLEST = (30, 8)  # points


@dataclass
class _PictureContent:
    lines: list[Line] = field(default_factory=list)
    blocks: list[Block] = field(default_factory=list)  # if the picture is a scan of text, or stores its text
    warnings: list[str] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)


class _OnePicture(InputFile):
    page_count = 1

    def __init__(self, document: InputFile, pixels: Array) -> None:
        super().__init__(document.path, document.limits, None)
        self._pixels = pixels

    def page(self, number: int) -> SourcePage:
        return SourcePage(number, ImageCanvas(self._pixels), "px")

    def close(self) -> None:
        pass


class EmbeddedPictures:
    """Saves and reads the embedded pictures of one page."""

    def __init__(self, document: StructuredFile, number: int, context: Context, saves_figures: bool) -> None:
        self._document, self._number, self._context, self._saves = document, number, context, saves_figures
        self.files: dict[str, bytes] = {}
        self.warnings: list[str] = []
        self.notices: list[str] = []
        self.vlm_could_read, self.missed_vlm = set[str](), False  # see `Done`

    def filled_in(self, block: Block) -> list[Block]:
        """Return the block with its pictures' paths and text, followed by the blocks of any scanned text."""
        if block.cells and any(cell.image for cell in block.cells):
            block.cells = [self._filled_cell(cell, block) if cell.image else cell for cell in block.cells]
            block.text = table_text(block.cells)
        if not block.image:
            return [block]
        block.image, content = self._picture(block.image)
        place = {"bbox": block.bbox}
        if not content.blocks:
            block.lines = [line.model_copy(update=place) for line in content.lines]
            block.text = "\n".join(line.text for line in content.lines)
        own = [block] if block.image or block.alt or block.text else []
        return own + [
            read.model_copy(update={**place, "lines": [line.model_copy(update=place) for line in read.lines]})
            for read in content.blocks
        ]

    def _filled_cell(self, cell: Cell, table: Block) -> Cell:
        image, content = self._picture(cell.image or "")
        table.lines += content.lines
        text = "\n".join(filter(None, [cell.text, " ".join(line.text for line in content.lines)]))
        return cell.model_copy(update={"image": image, "text": text})

    def _picture(self, key: str) -> tuple[str | None, _PictureContent]:
        picture, context, path = self._document.builder.pictures[key], self._context, None
        drawn = read_drawn(picture.data)
        if drawn and (drawn.text or not drawn.bitmap):
            lines = [
                Line(text=text, bbox=NOWHERE, origin="file", score=1) for text in drawn.text.splitlines()
            ]
            if not lines and min(picture.size or [0]) > _LARGEST_LOGO:
                self.warnings.append("a vector drawing without text was left out")
            paragraph = Block(type="paragraph", bbox=NOWHERE, text=drawn.text, lines=lines)
            return None, _PictureContent(lines, [paragraph] if lines else [])
        if not (self._saves or context.settings.reads_pixels):
            return None, _PictureContent()
        with context.timed("render"):
            pixels = self._decoded(picture._replace(data=drawn.bitmap) if drawn else picture)
        if pixels is None:
            return None, _PictureContent()
        height, width = pixels.shape[:2]
        length = max(picture.size or [min(POINTS_IN_A_CSS_PIXEL * max(width, height), _LONGEST_UNSIZED)])
        to_points = length / max(width, height)
        if self._saves:
            with context.timed("write"):
                scale = min(FIGURE_SCALE * to_points, (MOST_FIGURE_PIXELS / (width * height)) ** 0.5)
                path = figure_name(self._number, len(self.files) + 1)
                self.files[path] = png_of(rgb(rescale(pixels, scale)))
        if (
            not context.settings.reads_pixels
            or width * to_points < _SMALLEST[0]
            or height * to_points < _SMALLEST[1]
        ):
            return path, _PictureContent()
        scale = min(context.settings.dpi / 72 * to_points, (MOST_PIXELS / (width * height)) ** 0.5)
        content = self._read_once(key, rescale(pixels, scale))
        self.warnings += content.warnings
        self.notices += content.notices
        return path, content

    def _decoded(self, picture: Picture) -> Array | None:
        try:
            with warnings.catch_warnings(action="ignore"):
                image: Image.Image = Image.open(io.BytesIO(picture.data), formats=(*FORMATS, "DIB", "ICO"))
                if image.width * image.height > (limit := self._document.limits.pixels):
                    self.warnings.append(
                        f"a picture of more than {limit:,} pixels was left out; raise limits.pixels"
                    )
                    return None
                image = ImageOps.exif_transpose(image)
                left, top, right, bottom = picture.crop
                kept = (
                    left * image.width,
                    top * image.height,
                    (1 - right) * image.width,
                    (1 - bottom) * image.height,
                )
                return pixels_of(
                    image.crop(kept) if min(kept[2] - kept[0], kept[3] - kept[1]) >= 2 else image
                )
        except MemoryError:
            raise
        except Exception:  # Pillow's decoders raise all kinds
            self.warnings.append("a picture is damaged or in an unknown format, and was left out")
            return None

    def _read_once(self, key: str, pixels: Array) -> _PictureContent:
        """Read a picture's text, cached by key, so that a logo on every page is read only once."""
        context = self._context
        if key not in context.pictures_read:
            before = context.ran, context.lacked
            context.ran, context.lacked = {}, set()
            context.pictures_read[key] = self._read(pixels, context), context.ran, context.lacked
            context.ran, context.lacked = before
        content, ran, lacked = context.pictures_read[key]
        context.ran |= ran
        context.lacked |= lacked
        assert isinstance(content, _PictureContent)
        return content

    def _read(self, pixels: Array, context: Context) -> _PictureContent:
        with context.timed("text"):
            found = find_print(rgb(pixels))
        if not found.is_worth_reading:
            return _PictureContent()
        is_scan = found.is_scanned_text
        if not (is_scan or context.at_hand("det", "rec")):  # labels are not worth a download
            return _PictureContent(notices=[UNREAD_PICTURES])
        extracted, state = extract_page(_OnePicture(self._document, pixels), 1, "", context)
        page = extracted.page
        self.vlm_could_read.update(state.vlm_could_read)
        self.missed_vlm |= state.missed_vlm
        lines = [line.model_copy(update={"bbox": NOWHERE}) for block in page.blocks for line in block.lines]
        if not is_scan:
            return _PictureContent([line for line in lines if line.score >= LEGIBLE_LABEL])
        spelling = Spelling([PageWords.of(page)])
        blocks = [_as_part(with_hyphens_settled(block, spelling)) for block in page.blocks if block.text]
        return _PictureContent(lines, blocks, page.warnings)


def _as_part(block: Block) -> Block:
    """Adapt a block that was read from a picture to the page that contains the picture.

    Its headings, headers and footers are not the document's, so they become paragraphs.
    """
    if block.type in ("header", "footer", "heading"):
        block.type, block.level = "paragraph", None
    block.caption_of = None
    block.cells = block.cells and [cell.model_copy(update={"bbox": NOWHERE}) for cell in block.cells]
    return block
