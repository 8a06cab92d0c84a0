"""Run a graph that has just been loaded on a blank input, to learn what its description does not say."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from pagelift.config.load import default_settings
from pagelift.config.values import Shape
from pagelift.core.errors import ConfigError
from pagelift.inference.backends.base import SessionSpec
from pagelift.inference.engine import EngineInfo
from pagelift.inference.local import LocalEngine

_SMALL_SIDE = 128  # pixels


def probed(engine: LocalEngine, spec: SessionSpec) -> EngineInfo:
    """The engine's facts, with those that only a run can show."""
    if spec.kind.answer == "frames":
        return replace(engine.info, classes=_count_classes(engine, spec))
    if spec.kind.may_give_warp:
        (answer, *_) = engine.run_blank(_small_shape(engine.info))
        if answer.shape[-1] == 2:
            return replace(engine.info, gives_warp=True)
        _check_keeps_detail(engine.info, spec)
    return engine.info


def _small_shape(info: EngineInfo) -> Shape:
    if info.shapes:
        return info.shapes[0]
    side = min(max(info.range.min[2], _SMALL_SIDE), info.range.max[2])
    return info.shape_for(np.empty((info.range.min[1], side, min(side, info.range.max[3]))))


def _count_classes(engine: LocalEngine, spec: SessionSpec) -> int:
    shape = _small_shape(engine.info)
    outputs = engine.run_blank(shape)
    if len(outputs) == 2:  # the graph was edited to give the best class alone, so its file is asked
        from pagelift.inference.backends.ort import cpu_session

        session = cpu_session(spec.files[0], threads=1)
        outputs = session.run(None, {session.get_inputs()[0].name: np.ones(shape, np.float32)})
    return int(outputs[0].shape[-1])


def _check_keeps_detail(info: EngineInfo, spec: SessionSpec) -> None:
    """The page is read from this model's own picture, so a small one would cost text."""
    stage = spec.shape.stage
    usual = default_settings().stages[stage].shape
    assert usual
    largest = info.shapes[-1] if info.shapes else info.range.max
    if spec.shape.chosen and np.less(sorted(largest[2:]), sorted(usual.opt[2:])).any():
        raise ConfigError(
            f"stages.{stage}.shape: {info.range} would shrink pages before OCR, since {spec.model} on "
            f"{info.record.backend} gives a picture and not its warp. "
            f"Use the model's ONNX export, or --shape {stage}={usual}"
        )
