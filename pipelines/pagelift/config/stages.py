"""The table of the stages that run a model. Settings, flags, downloads, backends and help all follow from it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from pagelift.config.catalog import DETECTORS, RECOGNISERS, SMALL_LAYOUT, STRONG_LAYOUT

StageName = str


@dataclass(frozen=True)
class StageModel:
    module: str  # the stage's, below pagelift; its `sample_fault` checks a model on a built-in sample
    official: tuple[str, ...]  # what `auto` looks for, the default first
    is_optional: bool = False  # pages are still parsed if no model is available
    only_for_ocr: bool = False
    through_paddlex: bool = False  # which does its pre- and post-processing
    # "map" is each pixel's probability of being text, and "frames" are a line's characters. Both are
    # fed 8-bit pictures. For "tensors" the stage prepares the graph's inputs itself.
    answer: Literal["map", "frames", "tensors"] = "tensors"
    decoder: str | None = None  # the post-processing that its inference.yml must name
    size_step: tuple[str, str] | None = None  # for a model with one input size: the step and key that set it
    channels: int = 3
    any_side_up: bool = False  # it needs the whole page at once, so a landscape shape is planned too
    least_side: int = 0  # pixels; in smaller tiles it was seen to misread
    may_give_warp: bool = False  # see graphs/warp.py
    has_small_shape: bool = False  # it often sees small parts of a page
    stays_on_cpu: bool = False  # a GPU is no faster, so it goes there only if the stage names a backend
    fails_on_openvino: bool = False  # which rejects a loop in every ONNX export
    sound_in_fp16: bool = False  # measured to read as well with every ONNX node in fp16


STAGE_MODELS: dict[StageName, StageModel] = {
    "layout": StageModel(
        "layout.paddle",
        (*STRONG_LAYOUT, *SMALL_LAYOUT),
        is_optional=True,
        through_paddlex=True,
        size_step=("Resize", "target_size"),
    ),
    "orientation": StageModel(
        "ocr.straighten.orientation",
        ("PP-LCNet_x1_0_doc_ori",),
        is_optional=True,
        only_for_ocr=True,
        size_step=("CropImage", "size"),
        stays_on_cpu=True,
    ),
    "unwarp": StageModel(
        "ocr.straighten.unwarp", ("UVDoc",), only_for_ocr=True, any_side_up=True, may_give_warp=True
    ),
    "det": StageModel(
        "ocr.det", DETECTORS, only_for_ocr=True, answer="map", decoder="DBPostProcess", has_small_shape=True
    ),
    "rec": StageModel("ocr.rec", RECOGNISERS, answer="frames", decoder="CTCLabelDecode", sound_in_fp16=True),
    "table": StageModel(
        "tables.slanet",
        ("SLANet_plus", "SLANet"),
        is_optional=True,
        size_step=("PaddingTableImage", "size"),
        stays_on_cpu=True,
        fails_on_openvino=True,
    ),
    "seal": StageModel(
        "ocr.seal",
        ("PP-OCRv4_mobile_seal_det", "PP-OCRv4_server_seal_det"),
        answer="map",
        decoder="DBPostProcess",
        least_side=384,
    ),
    "formula": StageModel(
        "maths.model",
        tuple(f"PP-FormulaNet{size}" for size in ("_plus-S", "_plus-M", "_plus-L", "-S", "-L")),
        through_paddlex=True,
        size_step=("UniMERNetImgDecode", "input_size"),
        channels=1,
    ),
}
