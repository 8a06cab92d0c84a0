"""Refuse a model that misreads a small built-in sample.

In reduced precision or on TensorRT a model can go wrong without an error: in fp16, PP-OCRv6's detector
finds no text. So before any page, such a model is shown a picture whose answer is known. The checks ask
only for what any sound model of the kind would give.
"""

from __future__ import annotations

from pkgutil import resolve_name

from pagelift.config.stages import STAGE_MODELS, StageName
from pagelift.inference import paddlex_bridge
from pagelift.inference.engine import Model
from pagelift.ocr.rec import reads_digits
from pagelift.records.errors import UnavailableError

_SPACED_DIGITS = "27   59   481"


def check_on_sample(stage: StageName, model: Model) -> None:
    if stage == "layout":
        paddlex_bridge.predictor(model)  # so that a failure here is one to load, which a page can do without
    if model.info.classes:
        _check_dictionary(model, model.info.classes)
    run = model.info.record
    if run.precision == "fp32" and run.backend != "tensorrt":
        return
    if fault := sample_fault(stage, model):
        fix = f"--backend {stage}=onnxruntime" if run.precision == "fp32" else f"--precision {stage}=fp32"
        raise UnavailableError(
            f"{stage}: {run.model} on {run.backend} in {run.precision} {fault} in a built-in sample, "
            f"so its answers can't be trusted. Use {fix}"
        )


def sample_fault(stage: StageName, model: Model) -> str | None:
    """Run the stage's check on the built-in sample, and return what the model gets wrong, or None."""
    fault: str | None = resolve_name(f"pagelift.{STAGE_MODELS[stage].module}:sample_fault")(model)
    return fault


def _check_dictionary(model: Model, classes: int) -> None:
    """Raise an error if a recogniser's dictionary does not match its number of classes.

    With another model's dictionary, it gives gibberish at a high score.
    """
    described = len(model.folder.alphabet)
    if classes == described:
        return
    # One class fewer is right for a model without a space, and wrong for a dictionary with a line too many.
    # That line shifts the digits, or else the space reads as the dictionary's last character.
    if classes == described - 1 and reads_digits(model, _SPACED_DIGITS):
        return
    raise model.folder.mismatch("character_dict", described, classes)
