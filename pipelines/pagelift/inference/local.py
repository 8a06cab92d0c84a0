"""An engine in this process. It is the only caller of a session, and rejects shapes outside its range or plan."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from pagelift.config.values import Shape, show_shape
from pagelift.geometry.arrays import Array
from pagelift.inference.backends.base import Session, SessionSpec
from pagelift.inference.engine import EngineInfo, Frames
from pagelift.inference.head import SHORT_LINE
from pagelift.inference.shapes.sizes import input_shapes
from pagelift.inference.threads import run_on_threads
from pagelift.records.errors import InputError
from pagelift.records.page import StageRun

_GREY = 128  # lines are padded with this, as they were in training
_SURELY_BEST = 0.5  # a frame's scores add up to 1
_DOUBTFUL_FRAME = 0.67  # below this score, a frame's runner-up is looked for


class _Unscored(NamedTuple):
    """A short line before the recogniser's last layer, which is quicker on several at once."""

    features: Array
    width: float  # of a frame, in pixels


class LocalEngine:
    def __init__(self, session: Session, spec: SessionSpec) -> None:
        self._session, self._spec = session, spec
        bounds = spec.shape.on(session.signature)
        record = StageRun(
            model=spec.model,
            backend=session.backend,
            device=session.device,
            precision=session.precision,
            revision=spec.revision,
        )
        self.info = EngineInfo(record, session.state, bounds, spec.shapes_in(bounds))
        self.quick = LocalEngine(session.quick, spec) if session.quick else None

    def __call__(self, x: Sequence[Array]) -> list[Array]:
        outputs, head = self._run(x), self._session.head
        return [head.all_scores(outputs[0])] if head else outputs

    def _run(self, x: Sequence[Array]) -> list[Array]:
        shape, bounds = next(array.shape for array in x if array.ndim == 4), self.info.range
        if not all(
            low <= side <= high for low, side, high in zip(bounds.min, shape, bounds.max, strict=True)
        ):
            raise InputError(f"{self._spec.shape.stage}: {show_shape(shape)} is outside the range {bounds}")
        if self.info.shapes and shape not in self.info.shapes:
            raise InputError(
                f"{self._spec.shape.stage}: {show_shape(shape)} is not one of the planned shapes"
            )
        return self._session.run(dict(zip(sorted(self._session.signature), x, strict=True)))

    def text_maps(self, tiles: Sequence[Array]) -> list[Array]:
        return [as_probabilities(found) for found in self._run_pictures(tiles)]

    def frames(self, lines: Sequence[Array]) -> list[Frames]:
        answers = self._run_pictures(lines)
        if head := self._session.head:
            short = {index: answer for index, answer in enumerate(answers) if isinstance(answer, _Unscored)}
            all_scores = head.all_scores_of_each([line.features for line in short.values()])
            for (index, line), scores in zip(short.items(), all_scores, strict=True):
                answers[index] = _best_classes(scores, None, line.width)
        return answers

    def run_batch(
        self, shape: Shape, pictures: Sequence[Array]
    ) -> list[Array] | list[Frames] | list[_Unscored]:
        """Pad pictures into one batch of this shape, and give the answer for each."""
        outputs = self._run([self._batch(shape, pictures)])
        if self._spec.kind.answer == "map":
            return list(outputs[0][: len(pictures), 0])
        width = shape[3] / outputs[0].shape[1]
        if len(outputs) == 2:  # the graph has chosen each frame's best class
            return [
                Frames(outputs[0][slot, :, 0], outputs[1][slot, :, 0], width) for slot in range(len(pictures))
            ]
        if head := self._session.head:
            if outputs[0].shape[1] <= SHORT_LINE:
                return [_Unscored(features, width) for features in outputs[0][: len(pictures)]]
            return [_best_classes(*head.scores(features), width) for features in outputs[0][: len(pictures)]]
        return [_best_classes(scores, None, width) for scores in outputs[0][: len(pictures)]]

    def warm(self) -> None:
        """Run each planned shape once, or else the optimal one, since some faults show only then.

        The largest goes first, so that the others can reuse its memory.
        """
        for shape in reversed(self.info.shapes or (self.info.range.opt,)):
            self.run_blank(shape)

    def run_blank(self, shape: Shape) -> list[Array]:
        kind = np.uint8 if self._session.takes_bytes else np.float32
        inputs = input_shapes(self._session.signature, shape)
        return self([np.ones(inputs[name], kind) for name in sorted(inputs)])

    def _run_pictures(self, pictures: Sequence[Array]) -> list[Any]:
        by_shape: dict[Shape, list[int]] = defaultdict(list)
        for index, picture in enumerate(pictures):
            by_shape[self.info.shape_for(picture)].append(index)
        batches = [
            (shape, indexes[start : start + shape[0]])
            for shape, indexes in sorted(by_shape.items(), reverse=True)
            for start in range(0, len(indexes), shape[0])
        ]

        answers: dict[int, Any] = {}

        def run(batch: tuple[Shape, list[int]]) -> None:
            shape, indexes = batch
            answers.update(zip(indexes, self.run_batch(shape, [pictures[i] for i in indexes]), strict=True))

        if self._session.takes_threads:
            run_on_threads(run, batches, self._spec.threads)
        else:
            for batch in batches:
                run(batch)
        return [answers[index] for index in range(len(pictures))]

    def _batch(self, shape: Shape, pictures: Sequence[Array]) -> Array:
        if self._session.takes_bytes:
            batch: Array = np.full(shape, _GREY, np.uint8)
            for slot, picture in enumerate(pictures):
                batch[slot, :, :, : picture.shape[2]] = picture
            return batch
        norm = self._spec.normalisation
        scale, shift = (np.array(values, np.float32).reshape(-1, 1, 1) for values in (norm.scale, norm.shift))
        batch = np.zeros(shape, np.float32)
        for slot, picture in enumerate(pictures):
            part = batch[slot, :, :, : picture.shape[2]]
            np.multiply(picture, scale, out=part)
            part += shift
        return batch


def as_probabilities(text_map: Array) -> Array:
    """A detector's map as floats, whether or not its graph gave bytes."""
    return text_map * np.float32(1 / 255) if text_map.dtype == np.uint8 else text_map


def _best_classes(all_scores: Array, listed: Array | None, width: float) -> Frames:
    """Return each frame's best class and score, and the runners-up of doubtful frames.

    `listed` gives the class of each column of scores, where only some classes were scored.
    """
    # Most frames are surely blank, which is class 0, so their other scores need not be searched.
    classes = np.array([0 if frame[0] > _SURELY_BEST else frame.argmax() for frame in all_scores])
    scores, rivals = all_scores[np.arange(len(classes)), classes], []
    for frame in np.flatnonzero(scores < _DOUBTFUL_FRAME):
        others = all_scores[frame].copy()
        others[classes[max(0, frame - 1) : frame + 2]] = 0  # a neighbour's letter spills over harmlessly
        rivals.append((int(others.argmax()), float(others.max())))
    last_class = all_scores[:, -1 if listed is None else listed.argmax()].copy()
    if listed is not None:
        classes, rivals = listed[classes], [(int(listed[column]), score) for column, score in rivals]
    return Frames(classes, scores, width, rivals, last_class)
