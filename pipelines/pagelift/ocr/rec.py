"""Text recognition: read strips of one line each, at their own width, within the shape range."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from math import ceil, floor
from statistics import median
from typing import NamedTuple

import numpy as np

from pagelift.config.load import default_settings
from pagelift.config.settings import Rec
from pagelift.geometry.arrays import Array
from pagelift.geometry.imaging import bgr_planes, ink_of, resize
from pagelift.inference import samples
from pagelift.inference.engine import EngineInfo, Model
from pagelift.inference.shapes.planning import FRAME
from pagelift.inference.shapes.sizes import allowed_sizes, round_up
from pagelift.ocr.numbers import digits_of, numbers_in
from pagelift.ocr.spaces import lost_spaces, possible_spaces
from pagelift.records.text.joining import is_cjk, mostly_cjk

# Time grows with a line's area. Print reads as well squeezed, as long as each character has 1.5 frames.
# With fewer, narrow letters begin to drop out, and a line that had far too few is read again.
_FRAMES_GIVEN = 1.5  # for each character
_FRAMES_NEEDED = 1.36  # for each character
_SAFE_FRAMES = 2.0  # for each character of a line that will not be read again
_SAFE_NARROWEST = 0.6  # the share of its width that such a line keeps
_PER_STROKE = 0.45  # characters for each stroke that crosses a line's middle
_PER_RUN = 0.52  # characters for each run of inked columns
_NARROWEST = 0.5  # the share of its width that a long line keeps
_LOWEST = 32  # pixels, the height of a squeezed line
_SAMPLES = 4  # lines that are read first
# A squeezed line with a score below these is read again at full size.
_SURE_LINE = 0.95
_SURE_LETTER = 0.45
_SURE_IDEOGRAPH = 0.9
_STRONGEST_RIVAL = 0.33
_SHORT_LINE = 20  # characters; it has little context, and a second reading costs little
_SURE_IN_SHORT_LINE = 0.8  # a character's score
_LONE_NUMBER = 10  # characters; in a line no longer than this, a number has been read alone already
_IN_PARTS = '"“”„%…«»ыЫ'
_NARROWEST_IF_SHORT = 0.75  # the share of its width that a short line keeps
_FIRST_CORRECTION = 1.05  # of the estimated count of characters, until some lines have been read
_LEAST_CORRECTION = 0.85
_TELLING_LINE = 15  # characters, for a line to show how far the estimate is off
_IN_JOINED_SCRIPTS = "بकกகక"  # a letter each of Arabic, Devanagari, Thai, Tamil and Telugu
_NARROWEST_SPACE = 0.12  # of a strip's height


@dataclass
class Reading:
    """Characters in the order of the picture, with their centres as shares of the strip's width."""

    characters: list[str]
    centres: list[float]
    scores: list[float]
    rival: float = 0  # the highest score of a letter or digit that was not chosen, and so may be missing
    possible_spaces: list[int] = field(default_factory=list)  # the characters that one may stand before

    def add(self, characters: list[str], centres: list[float], scores: list[float]) -> None:
        self.characters += characters
        self.centres += centres
        self.scores += scores

    @property
    def text(self) -> str:
        return "".join(self.characters)

    @property
    def score(self) -> float:
        return sum(self.scores) / len(self.scores) if self.text.strip() else 0.0

    @property
    def sure(self) -> bool:
        return self.score >= _SURE_LINE and all(
            score >= (_SURE_IDEOGRAPH if is_cjk(character) else _SURE_LETTER)
            for character, score in zip(self.characters, self.scores, strict=True)
            if character.isalnum()
        )


class _Piece(NamedTuple):
    """The part of a strip that the model is shown at once."""

    line: int
    start: int
    stop: int
    spaced: bool  # a space comes before it
    picture: Array


def line_height(model: Model) -> int:
    return model.info.range.opt[2]


def recognise(model: Model, settings: Rec, strips: Sequence[Array], hopeless: float = 0) -> list[Reading]:
    """Recognise the text of each strip.

    Where the settings allow, lines are first read squeezed, and doubtful ones again at full size. A line that
    first scores below `hopeless` is not read again.
    """
    height = line_height(model)
    strips = [
        resize(strip, max(1, round(strip.shape[1] * height / strip.shape[0])), height) for strip in strips
    ]
    if not settings.narrow or _reads_joined_script(model):
        return _read(model, strips)
    inks = [ink_of(strip) for strip in strips]
    runs = list(map(_runs, inks))
    counts = {
        index: _PER_STROKE * _strokes(ink) + _PER_RUN * runs[index] + 0.5 for index, ink in enumerate(inks)
    }
    if model.info.shapes:
        return _read(model, strips, [_safe_squeeze(strips[index], count) for index, count in counts.items()])
    longest = sorted(counts, key=lambda index: -counts[index])[:_SAMPLES]
    readings, correction = dict[int, Reading](), _FIRST_CORRECTION
    first_reader = model.quickest()
    # The first few lines show how far the count is off for this page's type.
    for lot in (longest, [index for index in counts if index not in longest]):
        small = [_shrunk(model, strips[index], counts[index] * correction) for index in lot]
        for index, strip, reading in zip(lot, small, _read(first_reader, small), strict=True):
            if _is_whole(reading, strip.shape[1], runs[index]) or reading.score < hopeless:
                readings[index] = reading
        if shares := [
            len(readings[i].characters) / counts[i]
            for i in lot
            if i in readings and counts[i] > _TELLING_LINE and not mostly_cjk(readings[i].text)
        ]:
            correction = max(_LEAST_CORRECTION, float(np.median(shares)))
    legible = {index: reading for index, reading in readings.items() if reading.score >= hopeless}
    for index in _with_misread_numbers(first_reader, strips, legible):
        del readings[index]
    rest = [index for index in range(len(strips)) if index not in readings]
    readings.update(zip(rest, _read(model, [strips[index] for index in rest]), strict=True))
    for index, reading in readings.items():
        _restore_spaces(reading, inks[index])
    return [readings[index] for index in range(len(strips))]


def _with_misread_numbers(model: Model, strips: Sequence[Array], readings: dict[int, Reading]) -> set[int]:
    """The lines in which a number has other digits when it is read alone, at its full width."""
    numbers, pictures = [], []
    for index, reading in readings.items():
        if len(reading.characters) <= _LONE_NUMBER:
            continue
        width = strips[index].shape[1]
        for number, start, stop in numbers_in(reading.characters, reading.centres):
            part = strips[index][:, floor(start * width) : ceil(stop * width)]
            numbers.append((index, number))
            pictures.append(resize(part, part.shape[1], _low_height(model)))
    return {
        index
        for (index, number), alone in zip(numbers, _read(model, pictures), strict=True)
        if digits_of(alone.text) != digits_of(number)
    }


def _restore_spaces(reading: Reading, ink: Array) -> None:
    if not reading.possible_spaces:
        return
    for at in reversed(lost_spaces(reading.characters, reading.centres, reading.possible_spaces, ink)):
        reading.characters.insert(at, " ")
        reading.centres.insert(at, (reading.centres[at - 1] + reading.centres[at]) / 2)
        reading.scores.insert(at, reading.score)


def _reads_joined_script(model: Model) -> bool:
    """Return whether the model reads a script with joined or stacked letters, which can't be counted by strokes."""
    return not model.folder.characters.isdisjoint(_IN_JOINED_SCRIPTS)


def _strokes(ink: Array) -> float:
    """Count the strokes that cross the line's middle."""
    middle = ink[len(ink) * 3 // 8 : len(ink) * 2 // 3 : 2]
    return median([int(np.count_nonzero(row)) for row in middle[:, 1:] & ~middle[:, :-1]])


def _runs(ink: Array) -> int:
    """Count the runs of inked columns. That is the number of letters, if none touch and none is broken."""
    inked = ink[len(ink) // 6 : -len(ink) // 6].max(axis=0)
    return int(np.count_nonzero(inked[1:] & ~inked[:-1]))


def _is_whole(reading: Reading, width: int, runs: int) -> bool:
    """Whether a squeezed line's reading shows no sign of a lost or a wrong character."""
    text = reading.text
    if not reading.sure or reading.rival >= _STRONGEST_RIVAL or width < _FRAMES_NEEDED * FRAME * len(text):
        return False
    if len(text) >= _SHORT_LINE:  # in a long line, some thin stroke is nearly always broken
        return True
    most_runs = sum(3 if is_cjk(sign) or sign in _IN_PARTS else sign != " " for sign in text)
    had_room_for_one_more = width >= _FRAMES_NEEDED * FRAME * (len(text) + 1)
    return had_room_for_one_more and min(reading.scores) >= _SURE_IN_SHORT_LINE and runs <= most_runs


def _safe_squeeze(strip: Array, characters: float) -> float:
    """How far a line may be narrowed with no need to check the result.

    At planned shapes, a second reading of a few lines would cost whole batches. So each line is read once,
    and narrowed only where that fits it into a smaller shape.
    """
    return min(1.0, max(_SAFE_NARROWEST, _SAFE_FRAMES * FRAME * (characters + 1) / strip.shape[1]))


def _shrunk(model: Model, strip: Array, characters: float) -> Array:
    width = strip.shape[1]
    # A short line has little context to help it, and its count is rough, so it keeps most of its width.
    least = _NARROWEST if characters > _SHORT_LINE else _NARROWEST_IF_SHORT
    narrow = min(width, round(max(least * width, _FRAMES_GIVEN * FRAME * (characters + 1))))
    return resize(strip, narrow, _low_height(model))


def _low_height(model: Model) -> int:
    return min(line_height(model), max(_LOWEST, model.info.range.min[2]))


def _read(model: Model, strips: Sequence[Array], squeezes: Sequence[float] | None = None) -> list[Reading]:
    """Run the recogniser on the strips, and decode its CTC output.

    `squeezes` are the shares of their widths to which the strips may be narrowed to fit a planned shape.
    """
    pieces = [
        piece
        for line, strip in enumerate(strips)
        for piece in _pieces(model.info, line, strip, squeezes[line] if squeezes else 1)
    ]
    answers = model.engine.frames([bgr_planes(piece.picture) for piece in pieces])
    alphabet, readings = model.folder.alphabet, [Reading([], [], []) for _ in strips]
    for piece, (classes, scores, frame_width, rivals, spaces) in zip(pieces, answers, strict=True):
        reading, width = readings[piece.line], strips[piece.line].shape[1]
        # CTC: a run of one class is one character, and class 0 stands between characters.
        frames = np.flatnonzero((classes != 0) & (classes != np.concatenate([[0], classes[:-1]])))
        characters = [alphabet[kind] for kind in classes[frames].tolist()]
        if piece.spaced and characters and reading.characters and not is_cjk(characters[0]):
            reading.add([" "], [piece.start / width], [1.0])
        if spaces is not None and model.info.classes == len(alphabet):  # with one fewer, it has no space
            own = possible_spaces(characters, frames, spaces)
            reading.possible_spaces += [len(reading.characters) + index for index in own]
        step = frame_width * (piece.stop - piece.start) / piece.picture.shape[1]
        centres = np.minimum(piece.stop, piece.start + (frames + 0.5) * step) / width
        reading.add(characters, centres.tolist(), scores[frames].tolist())
        reading.rival = max([reading.rival, *(score for kind, score in rivals if alphabet[kind].isalnum())])
    return readings


def _pieces(info: EngineInfo, line: int, strip: Array, squeeze: float) -> Iterator[_Piece]:
    widths = [shape[3] for shape in info.shapes] or allowed_sizes(info.range.min[3], info.range.max[3], FRAME)
    for start, stop, spaced in _cut(strip, int(widths[-1] / squeeze)):
        width = min(stop - start, round_up(int((stop - start) * squeeze), widths))
        yield _Piece(line, start, stop, spaced, resize(strip[:, start:stop], width, len(strip)))


def _cut(strip: Array, widest: int) -> Iterator[tuple[int, int, bool]]:
    """Split a long line at its widest gaps: each piece's columns, and whether a space comes before it."""
    start, spaced = 0, False
    if strip.shape[1] > widest:
        ink = ink_of(strip)[strip.shape[0] // 6 : -strip.shape[0] // 6].sum(axis=0)
        edges = np.flatnonzero(np.diff(ink == 0, prepend=False, append=False)).reshape(-1, 2)
        gaps = [(int(right - left), int(left + right) // 2) for left, right in edges]
        space = 2 * float(np.median([size for size, _ in gaps] or [0]))
        while strip.shape[1] - start > widest:
            low, high = start + widest // 3, start + widest
            faintest = (0, low + int(np.argmin(ink[low:high])))
            size, stop = max((gap for gap in gaps if low <= gap[1] <= high), default=faintest)
            yield start, stop, spaced
            start, spaced = stop, size > max(space, _NARROWEST_SPACE * strip.shape[0])
    yield start, strip.shape[1], spaced


def sample_fault(model: Model) -> str | None:
    return None if reads_digits(model, samples.DIGITS) else "misreads the digits"


def reads_digits(model: Model, text: str) -> bool:
    """Return whether the model reads the sample's digits correctly. `text` is those digits, with any spaces."""
    (reading,) = recognise(model, default_settings().stages.rec, [samples.digits(text)])
    return reading.text.replace(" ", "") == samples.DIGITS
