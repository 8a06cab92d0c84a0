"""Learn from a graph that has just been loaded what its description does not say, and check its range."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from pagelift.config.load import default_settings
from pagelift.config.values import Shape
from pagelift.inference.backends.base import SessionSpec
from pagelift.inference.engine import EngineInfo
from pagelift.inference.local import LocalEngine
from pagelift.records.errors import ConfigError

_SMALL_SIDE = 128  # pixels


def probed(engine: LocalEngine, spec: SessionSpec) -> EngineInfo:
    """Return the engine's info, completed by a trial run. Raise if the shape range is so small that text is lost."""
    if spec.shape.chosen and min(_largest_size(engine.info)) < spec.kind.least_side:
        raise ConfigError(
            f"stages.{spec.shape.stage}.shape: {spec.model} misreads in a range as small as {engine.info.range}; "
            f"give OPT and MAX a height and a width of at least {spec.kind.least_side}"
        )
    if spec.kind.answer == "frames":
        return replace(engine.info, classes=_count_classes(engine, spec))
    if spec.kind.may_give_warp:
        (answer, *_) = engine.run_blank(_small_shape(engine.info))
        if answer.shape[-1] == 2:
            return replace(engine.info, gives_warp=True)
        _check_keeps_detail(engine.info, spec)
    return engine.info


def _largest_size(info: EngineInfo) -> tuple[int, int]:
    return (info.shapes[-1] if info.shapes else info.range.max)[2:]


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
    """Raise if an unwarping model's shape range would shrink pages. OCR reads the picture that it outputs."""
    stage = spec.shape.stage
    usual = default_settings().stages[stage].shape
    assert usual
    if spec.shape.chosen and np.less(sorted(_largest_size(info)), sorted(usual.opt[2:])).any():
        raise ConfigError(
            f"stages.{stage}.shape: {info.range} would shrink pages before OCR, since {spec.model} on "
            f"{info.record.backend} gives a picture and not its warp. "
            f"Use the model's ONNX export, or --shape {stage}={usual}"
        )
