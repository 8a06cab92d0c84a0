"""Measure letters as connected components of ink: their size, their rows and their stroke width."""

from __future__ import annotations

import re
from dataclasses import dataclass
from statistics import median

import cv2
import numpy as np

from pagelift.geometry.arrays import Array
from pagelift.geometry.boxes import Box
from pagelift.geometry.imaging import grey, ink_of, median_shade
from pagelift.records.text.joining import mostly_cjk

_CONTRAST = 25  # shades of grey
_DARK = 110  # a shade; paper below it has light print
_FEWEST_IN_ROW = 4
_BAND = 256  # pixels, the height of a band of rows
_FEWEST_BANDS = 6  # for every other one to be enough
_ENOUGH_LETTERS = 300  # in those bands
_FEW_UPRIGHT_SIGNS = re.compile(r"[0-9A-IK-PR-Z]{1,4}")  # digits and capitals that stand on the baseline
_NEIGHBOURHOOD = 41  # pixels across, against which ink is told from paper
# A blot that is shaped like a letter:
_LOWEST_BLOT = 4  # pixels
_WIDEST_BLOT = 6  # times its height
_TALLEST_BLOT = 10  # times its width
_LEAST_FILL = 0.15  # of its box
_SMALLEST_BLOT = 8  # pixels of area
# A row of such blots:
_LEVEL_FEET = 0.15  # letter heights between the feet of two neighbours
_LEVEL_SHARE = 0.3  # of the neighbours, whose feet must be level
_TALLEST_ROW = 3  # letter heights
_STEEPEST_ROW = 0.07  # a slope, which adds to that
_SHORTEST_ROW = 2.5  # letter heights
_SMALL_LETTER_PERCENTILE = 20
# A line in its strip:
_USUAL_BASELINE = 0.75  # of the strip's height, where it has no ink
_USUAL_SIZE = 0.7  # of the strip's height, where it has no ink
_SMALLEST_SIZE = 0.3  # of the strip's height
_LARGEST_SIZE = 1.2  # of the strip's height
_FAINT_ROW = 0.03  # of the densest row's ink; such a row is outside the line
_DENSE_ROW = 0.36  # of the densest row's ink; such a row is above the baseline
_IDEOGRAPH_HEIGHT = 0.92  # ems
_IDEOGRAPH_DESCENT = 0.1  # ems
_CAPITAL_HEIGHT = 0.71  # ems
_SMALL_LETTER_HEIGHT = 0.5  # ems
_FEWEST_TO_READ = 5  # letters in a picture
_LEAST_PRINT = 0.1  # the share of its ink that they must be
# A picture is a scan of text if its print is this long and this much of its ink.
_SCAN_LETTERS = 60
_SCAN_ROW = 30  # letters in its longest row
_SCAN_INK = 0.8
_STROKE_EDGE = 12  # shades between neighbouring pixels
_FEWEST_STROKES = 6  # that a row of pixels crosses, if it runs through a word


def _blots(image: Array) -> tuple[Array, int]:
    """Rows of x, y, width, height and area for blots shaped like letters, and the area of all ink."""
    shades = grey(image)
    ground = median_shade(np.ascontiguousarray(shades[::4, ::4]))
    if ground < _DARK or shades.min() > ground - _CONTRAST:  # light print, also on a colour of middle shade
        shades = 255 - shades
    ink = cv2.adaptiveThreshold(
        shades, 1, cv2.ADAPTIVE_THRESH_MEAN_C, cv2.THRESH_BINARY_INV, _NEIGHBOURHOOD, _CONTRAST
    )
    left, top, across, down = cv2.boundingRect(ink)
    inked = ink[top : top + max(down, 1), left : left + max(across, 1)]
    stats = cv2.connectedComponentsWithStats(inked, connectivity=8)[2][1:] + np.array(
        [left, top, 0, 0, 0], np.int32
    )
    _, _, width, height, area = stats.T
    is_in_proportion = (width <= _WIDEST_BLOT * height) & (height <= _TALLEST_BLOT * width)
    lettered = is_in_proportion & (height >= _LOWEST_BLOT) & (area >= _LEAST_FILL * width * height)
    return stats[lettered & (area >= _SMALLEST_BLOT)], int(area.sum())


@dataclass(frozen=True)
class PrintedRows:
    """The rows of letters in a picture."""

    rows: list[Box]
    letters: int
    small_letter: float | None  # the height of the smaller letters, in pixels
    share_of_ink: float
    longest_row: int
    blots: Array  # all that are shaped like letters, in a row or not

    @property
    def is_worth_reading(self) -> bool:
        return self.letters * self.share_of_ink >= _FEWEST_TO_READ and self.share_of_ink >= _LEAST_PRINT

    @property
    def is_scanned_text(self) -> bool:
        """Whether the picture is a scan of text, which must be read even if that takes a download."""
        return (
            self.letters >= _SCAN_LETTERS and self.longest_row >= _SCAN_ROW and self.share_of_ink >= _SCAN_INK
        )


def find_print(image: Array) -> PrintedRows:
    """Find rows of print: connected components of similar height that follow each other on one baseline."""
    blots, all_ink = _blots(image)
    canvas = np.zeros(image.shape[:2], np.uint8)
    for x, y, width, height, _ in blots.tolist():
        canvas[
            y + height // 3 : y + height - height // 4, max(0, x - height // 2) : x + width + height // 2
        ] = 1
    # Rows with nothing on them are left out, but for one after each run, since labelling costs by area.
    marked = canvas.any(axis=1)
    kept = marked | np.roll(marked, 1)
    if not kept.any():
        return PrintedRows([], 0, None, 0, 0, blots)
    labels = cv2.connectedComponents(canvas[kept], connectivity=4)[1]
    owners = labels[kept.cumsum()[blots[:, 1] + blots[:, 3] // 2] - 1, blots[:, 0] + blots[:, 2] // 2]
    order = np.argsort(owners, kind="stable")
    rows, members = [], []
    for row in np.split(blots[order], np.flatnonzero(np.diff(owners[order])) + 1):
        if len(row) < _FEWEST_IN_ROW:
            continue
        corners = row[:, :2]
        box = Box(*corners.min(axis=0).tolist(), *(corners + row[:, 2:4]).max(axis=0).tolist())
        height = median(row[:, 3].tolist())
        feet = (row[:, 1] + row[:, 3])[np.argsort(row[:, 0])]
        level = np.mean(np.abs(np.diff(feet)) <= _LEVEL_FEET * height + 0.5)
        is_one_row = box.height < _TALLEST_ROW * height + _STEEPEST_ROW * box.width
        if is_one_row and box.width > _SHORTEST_ROW * height and level > _LEVEL_SHARE:
            rows.append(box)
            members.append(row)
    if not rows:
        return PrintedRows([], 0, None, 0, 0, blots)
    letters = np.concatenate(members)
    small = float(
        np.percentile(letters[:, 3], _SMALL_LETTER_PERCENTILE, weights=letters[:, 3], method="inverted_cdf")
    )
    return PrintedRows(
        rows, len(letters), small, letters[:, 4].sum() / all_ink, max(map(len, members)), blots
    )


def has_strokes(image: Array) -> bool:
    """Whether there may be print. Unlike `find_print`, this also sees letters that are too small to tell apart."""
    shades = grey(image).astype(np.int16)
    rises = np.diff(shades) > _STROKE_EDGE
    return bool(np.any(np.count_nonzero(rises[:, 1:] & ~rises[:, :-1], axis=1) >= _FEWEST_STROKES))


def small_letter_height(shades: Array) -> float | None:
    """Return the height of the smaller letters in pixels, or None if there is no print.

    On a page full of print, only every other band of rows is measured.
    """
    if len(shades) >= _FEWEST_BANDS * _BAND:
        sample = find_print(
            np.vstack([shades[top : top + _BAND] for top in range(0, len(shades), 2 * _BAND)])
        )
        if sample.letters >= _ENOUGH_LETTERS:
            return sample.small_letter
    return find_print(shades).small_letter


@dataclass(frozen=True)
class LineMetrics:
    """A line's measures, as shares of its strip's height."""

    baseline: float
    size: float
    stroke: float
    left: float
    right: float
    contrast: float = 0  # between its ink and the paper, in shades


def measure_line(strip: Array, text: str) -> LineMetrics:
    shades, height = grey(strip), len(strip)
    ink = ink_of(shades)
    density = np.array([np.count_nonzero(row) for row in ink])
    columns = np.flatnonzero(ink[height // 4 : -height // 4].any(axis=0))
    if not columns.size:
        return LineMetrics(_USUAL_BASELINE, _USUAL_SIZE, 0.0, 0, strip.shape[1] / height)
    # Walk out from the middle, since neighbouring lines may reach into the strip.
    middle = height // 4 + int(density[height // 4 : -height // 4].argmax())
    faint = np.flatnonzero(density <= _FAINT_ROW * density[middle])
    top = int(max(faint[faint < middle], default=-1)) + 1
    bottom = int(min(faint[faint > middle], default=height))
    if mostly_cjk(text):
        size = (bottom - top) / _IDEOGRAPH_HEIGHT
        baseline = bottom - _IDEOGRAPH_DESCENT * size
    else:
        baseline = top + int(np.flatnonzero(density[top:bottom] > _DENSE_ROW * density[middle])[-1]) + 1
        # The ink of a lone 7, 4 or T thins out well above its foot, as if the rest were a descender.
        if bottom < height and _FEW_UPRIGHT_SIGNS.fullmatch(text.strip()):
            baseline = bottom
        has_tall_letters = re.search(r"[^\sacegmnopqrsuvwxyz.,:;-]", text)
        size = (baseline - top) / (_CAPITAL_HEIGHT if has_tall_letters else _SMALL_LETTER_HEIGHT)
    paper = median_shade(shades, (~ink).view(np.uint8))
    darkness = np.abs(shades[top:bottom] - np.float32(paper))
    edges = _variation(darkness[:, 1:], darkness[:, :-1]) + _variation(darkness[1:], darkness[:-1])
    stroke = 2 * cv2.sumElems(darkness)[0] / max(edges, 1.0)
    size = min(max(size, _SMALLEST_SIZE * height), _LARGEST_SIZE * height)
    left, right = int(columns[0]), int(columns[-1]) + 1
    contrast = abs(cv2.mean(shades, ink.view(np.uint8))[0] - paper)
    return LineMetrics(
        baseline / height, size / height, stroke / height, left / height, right / height, contrast
    )


def _variation(first: Array, second: Array) -> float:
    return float(cv2.norm(first, second, cv2.NORM_L1)) if first.size else 0.0
