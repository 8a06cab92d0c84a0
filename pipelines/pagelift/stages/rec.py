"""Text recognition: read strips of one line each, at their own width, within the shape range."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import NamedTuple

import cv2
import numpy as np

from pagelift.config.settings import Rec
from pagelift.inference.backends.base import Array
from pagelift.inference.shapes import allowed_sizes, round_up
from pagelift.pixels.imaging import ink_of, resize
from pagelift.stages.loader import Model
from pagelift.structure.text import is_cjk, mostly_cjk

_FRAME = 8  # the model gives one answer for this many columns
# Time grows with a line's area. Print reads as well squeezed, as long as each character has 1.5 frames.
# With fewer, narrow letters begin to drop out, and a line that had far too few is read again.
_FRAMES_GIVEN, _FRAMES_NEEDED = 1.5, 1.36
# Characters for each stroke that crosses a line's middle, and for each run of inked columns.
_PER_STROKE, _PER_RUN = 0.45, 0.52
_NARROWEST, _LOWEST, _SAMPLES = 0.5, 32, 4
# A squeezed line with a score below these is read again at full size.
_SURE_LINE, _SURE_LETTER, _SURE_IDEOGRAPH = 0.95, 0.45, 0.9
_STRONGEST_RIVAL = 0.33
_SHORT_LINE, _SURE_IN_SHORT_LINE = 20, 0.8  # it has little context, and a second reading costs little
_IN_PARTS = '"“”„%…«»ыЫ'


@dataclass
class Reading:
    """Characters in the order of the picture, with their centres as shares of the strip's width."""

    characters: list[str]
    centres: list[float]
    scores: list[float]
    rival: float = 0  # the highest score of a letter that was not chosen, and so may be missing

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


class _Frames(NamedTuple):
    """The model's answer for one piece of a line."""

    classes: Array  # the best of each frame
    scores: Array
    rivals: list[tuple[int, float]]  # the runner-up and its score, where the best is in doubt
    width: float  # of a frame

    @classmethod
    def of(cls, answer: Array, width: int) -> _Frames:
        classes = answer.argmax(axis=1)
        scores, rivals = answer[np.arange(len(answer)), classes], []
        for frame in np.flatnonzero(scores < 1 - _STRONGEST_RIVAL):
            others = answer[frame].copy()
            others[classes[max(0, frame - 1) : frame + 2]] = 0  # a neighbour's letter spills over harmlessly
            rivals.append((int(others.argmax()), float(others.max())))
        return cls(classes, scores, rivals, width / len(answer))


def line_height(model: Model) -> int:
    return model.runner.range.opt[2]


def recognise(model: Model, settings: Rec, strips: Sequence[Array], hopeless: float = 0) -> list[Reading]:
    """A line that first scores below `hopeless` is not worth a second reading."""
    height = line_height(model)
    strips = [
        resize(strip, max(1, round(strip.shape[1] * height / strip.shape[0])), height) for strip in strips
    ]
    if not settings.narrow:
        return _read(model, settings, strips)
    inks = [ink_of(strip) for strip in strips]
    runs = list(map(_runs, inks))
    counts = {
        index: _PER_STROKE * _strokes(ink) + _PER_RUN * runs[index] + 0.5 for index, ink in enumerate(inks)
    }
    longest = sorted(counts, key=lambda index: -counts[index])[:_SAMPLES]
    readings, correction = dict[int, Reading](), 1.05
    # The first few lines show how far the count is off for this page's type.
    for lot in (longest, [index for index in counts if index not in longest]):
        small = [_shrunk(model, strips[index], counts[index] * correction) for index in lot]
        for index, strip, reading in zip(lot, small, _read(model, settings, small), strict=True):
            if _is_whole(reading, strip.shape[1], runs[index]) or reading.score < hopeless:
                readings[index] = reading
        if shares := [
            len(readings[i].characters) / counts[i]
            for i in lot
            if i in readings and counts[i] > 15 and not mostly_cjk(readings[i].text)
        ]:
            correction = max(0.85, float(np.median(shares)))
    rest = [index for index in range(len(strips)) if index not in readings]
    readings.update(zip(rest, _read(model, settings, [strips[index] for index in rest]), strict=True))
    return [readings[index] for index in range(len(strips))]


def _strokes(ink: Array) -> float:
    """How many cross the line's middle."""
    middle = ink[len(ink) * 3 // 8 : len(ink) * 2 // 3 : 2]
    return float(np.median((middle[:, 1:] & ~middle[:, :-1]).sum(axis=1)))


def _runs(ink: Array) -> int:
    """How many runs of inked columns there are: as many as letters, if none touch and none is broken."""
    inked = ink[len(ink) // 6 : -len(ink) // 6].max(axis=0)
    return int(np.count_nonzero(inked[1:] & ~inked[:-1]))


def _is_whole(reading: Reading, width: int, runs: int) -> bool:
    """Whether a squeezed line's reading shows no sign of a lost or a wrong character."""
    text = reading.text
    if not reading.sure or reading.rival >= _STRONGEST_RIVAL or width < _FRAMES_NEEDED * _FRAME * len(text):
        return False
    if len(text) >= _SHORT_LINE:  # in a long line, some thin stroke is nearly always broken
        return True
    most_runs = sum(3 if is_cjk(sign) or sign in _IN_PARTS else sign != " " for sign in text)
    had_room_for_one_more = width >= _FRAMES_NEEDED * _FRAME * (len(text) + 1)
    return had_room_for_one_more and min(reading.scores) >= _SURE_IN_SHORT_LINE and runs <= most_runs


def _shrunk(model: Model, strip: Array, characters: float) -> Array:
    height, width = strip.shape[:2]
    # A short line has little context to help it, and its count is rough, so it keeps most of its width.
    least = _NARROWEST if characters > _SHORT_LINE else 0.75
    narrow = min(width, round(max(least * width, _FRAMES_GIVEN * _FRAME * (characters + 1))))
    low = height if model.runner.on_gpu else min(height, max(_LOWEST, model.runner.range.min[2]))
    return resize(strip, narrow, low)


def _read(model: Model, settings: Rec, strips: Sequence[Array]) -> list[Reading]:
    bounds = model.runner.range
    sizes = allowed_sizes(bounds.min[3], bounds.opt[3], bounds.max[3], _FRAME, model.runner.on_gpu)
    pieces = [(index, *span) for index, strip in enumerate(strips) for span in _cut(strip, sizes[-1])]
    answers = _infer(
        model, settings, [strips[index][:, start:stop] for index, start, stop, _ in pieces], sizes
    )
    alphabet = ["", *map(str, model.folder.config["PostProcess"]["character_dict"]), " "]
    readings = [Reading([], [], []) for _ in strips]
    for (index, start, stop, spaced), (classes, scores, rivals, step) in zip(pieces, answers, strict=True):
        reading, width = readings[index], strips[index].shape[1]
        # CTC: a run of one class is one character, and class 0 stands between characters.
        frames = np.flatnonzero((classes != 0) & (np.diff(classes, prepend=0) != 0))
        found = [(alphabet[classes[f]], min(stop, start + (f + 0.5) * step), scores[f]) for f in frames]
        reading.rival = max([reading.rival, *(score for kind, score in rivals if alphabet[kind].isalpha())])
        if spaced and found and reading.characters and not is_cjk(found[0][0]):
            found.insert(0, (" ", start, 1.0))
        for character, centre, score in found:
            reading.characters.append(character)
            reading.centres.append(float(centre / width))
            reading.scores.append(float(score))
    return readings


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
            start, spaced = stop, size > max(space, 0.12 * strip.shape[0])
    yield start, strip.shape[1], spaced


def _infer(model: Model, settings: Rec, pieces: list[Array], sizes: list[int]) -> list[_Frames]:
    runner, batches = model.runner, []
    padded = sorted(
        ((len(piece), round_up(piece.shape[1], sizes)), index) for index, piece in enumerate(pieces)
    )
    for (height, width), group in groupby(reversed(padded), key=lambda entry: entry[0]):
        indexes = [index for _, index in group]
        # Batches only slow a CPU down.
        most = min(runner.range.max[0], settings.batch_pixels // (height * width)) if runner.on_gpu else 1
        batches += [
            (indexes[a:b], height, width) for a, b in pairwise(_batch_edges(len(indexes), max(1, most)))
        ]

    def answer(indexes: list[int], height: int, width: int) -> dict[int, _Frames]:
        batch = np.zeros((max(len(indexes), runner.range.min[0]), 3, height, width), np.float32)
        for slot, index in enumerate(indexes):
            bgr = cv2.cvtColor(pieces[index], cv2.COLOR_RGB2BGR)
            batch[slot, :, :, : bgr.shape[1]] = bgr.transpose(2, 0, 1) / np.float32(127.5) - 1
        return {i: _Frames.of(frames, width) for i, frames in zip(indexes, runner([batch])[0], strict=False)}

    with ThreadPoolExecutor(runner.engine.lanes) as lanes:
        parts = (lanes.map if runner.engine.lanes > 1 else map)(lambda batch: answer(*batch), batches)
        answers = {index: frames for part in parts for index, frames in part.items()}
    return [answers[index] for index in range(len(pieces))]


def _batch_edges(count: int, most: int) -> list[int]:
    """Batches whose sizes are powers of two, so that the runtime meets few shapes."""
    edges = [0]
    while edges[-1] < count:
        edges.append(edges[-1] + (1 << min(most, count - edges[-1]).bit_length() - 1))
    return edges
