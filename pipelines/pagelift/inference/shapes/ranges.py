"""The shape range that a model runs in: the stage's own, held to the sizes that the model was trained at."""

from __future__ import annotations

from pagelift.config.load import default_settings
from pagelift.config.settings import Settings
from pagelift.config.stages import STAGE_MODELS, StageName
from pagelift.config.values import Shape, ShapeRange, show_shape
from pagelift.inference.models.folder import ModelFolder
from pagelift.inference.shapes.sizes import WantedRange
from pagelift.records.errors import ConfigError, UnavailableError

_USUAL_LINE_SHAPE = (3, 48, 320)


def wanted_range(settings: Settings, stage: StageName, folder: ModelFolder, lower_lines: bool) -> WantedRange:
    """Return the shape range for a stage's model, or raise if the model does not fit the stage or its settings.

    `lower_lines` says that a recogniser's graph will take lines below its own height.
    """
    kind, given = STAGE_MODELS[stage], settings.stages[stage].shape
    if kind.decoder and (folder.config.get("PostProcess") or {}).get("name") != kind.decoder:
        raise _wrong_kind(stage, folder)
    if kind.size_step:
        return WantedRange(stage, _trained_range(stage, folder, given), chosen=given is not None)
    assert given
    chosen = given != default_settings().stages[stage].shape
    if kind.answer != "frames":
        return WantedRange(stage, given, chosen)
    # Many exports declare a free height, though they work at one alone.
    height = exported_line_height(folder)
    if chosen and not given.min[2] <= height <= given.max[2]:
        raise ConfigError(
            f"stages.{stage}.shape: {folder.name} takes lines {height} pixels high, which is outside the range {given}"
        )
    lowest = given.min[2] if lower_lines else height
    bounds = ShapeRange(
        min=_at_height(given.min, lowest),
        opt=_at_height(given.opt, height),
        max=_at_height(given.max, height),
    )
    return WantedRange(stage, bounds, chosen)


def exported_line_height(folder: ModelFolder) -> int:
    """The height of the lines that a recogniser was exported for."""
    return int(folder.step("RecResizeImg").get("image_shape", _USUAL_LINE_SHAPE)[1])


def _at_height(shape: Shape, height: int) -> Shape:
    return shape[0], shape[1], height, shape[3]


def _trained_range(stage: StageName, folder: ModelFolder, given: ShapeRange | None) -> ShapeRange:
    """Return the range for the size that the model was trained at. Raise if the `given` range excludes it."""
    kind = STAGE_MODELS[stage]
    assert kind.size_step
    step, key = kind.size_step
    if size := folder.step(step).get(key):
        height, width = (size, size) if isinstance(size, int) else size
        low_height, low_width = height, width
    elif stage == "formula" and (limits := folder.step("MinMaxResize")):
        # LaTeX_OCR_rec takes any size within these.
        (low_width, low_height), (width, height) = limits["min_dimensions"], limits["max_dimensions"]
    else:
        raise _wrong_kind(stage, folder)
    largest = (1, kind.channels, height, width)
    if given:
        if not all(a <= side <= b for a, side, b in zip(given.min, largest, given.max, strict=True)):
            raise ConfigError(
                f"stages.{stage}.shape: {folder.name} takes {show_shape(largest)}, outside {given}"
            )
        low_height, low_width = max(low_height, given.min[2]), max(low_width, given.min[3])
    return ShapeRange(min=(1, kind.channels, low_height, low_width), opt=largest, max=largest)


def _wrong_kind(stage: StageName, folder: ModelFolder) -> UnavailableError:
    return UnavailableError(f"{folder.path} is not a model for the {stage} stage")
