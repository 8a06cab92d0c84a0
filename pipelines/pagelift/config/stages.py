"""What kind of model each stage takes: how it is fed, what it answers, and where it runs best."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from pagelift.config.settings import StageName


@dataclass(frozen=True)
class ModelKind:
    # "map" is each pixel's probability of being text, and "frames" are a line's characters. Both are
    # fed 8-bit pictures. For "tensors" the stage prepares the graph's inputs itself.
    answer: Literal["map", "frames", "tensors"] = "tensors"
    decoder: str | None = None  # the post-processing that its inference.yml must name
    size_step: tuple[str, str] | None = None  # for a model with one input size: the step and key that set it
    channels: int = 3
    outputs: int | None = None  # how many of the graph's outputs are needed, if not all
    any_side_up: bool = False  # it needs the whole page at once, so a landscape shape is planned too
    least_side: int = 0  # pixels; in smaller tiles it was seen to misread
    may_give_warp: bool = False  # see graphs/warp.py
    has_small_shape: bool = False  # it often sees small parts of a page
    stays_on_cpu: bool = False  # a GPU is no faster, so it goes there only if the stage names a backend
    fails_on_openvino: bool = False  # which rejects a loop in every ONNX export
    sound_in_fp16: bool = False  # measured to read as well with every ONNX node in fp16


KINDS: dict[StageName, ModelKind] = {
    # PP-DocLayoutV3's third output is 48 MB of masks for each page, which we don't use.
    "layout": ModelKind(size_step=("Resize", "target_size"), outputs=2),
    "orientation": ModelKind(size_step=("CropImage", "size"), stays_on_cpu=True),
    "unwarp": ModelKind(any_side_up=True, may_give_warp=True),
    "det": ModelKind("map", decoder="DBPostProcess", has_small_shape=True),
    "rec": ModelKind("frames", decoder="CTCLabelDecode", sound_in_fp16=True),
    "table": ModelKind(size_step=("PaddingTableImage", "size"), stays_on_cpu=True, fails_on_openvino=True),
    "seal": ModelKind("map", decoder="DBPostProcess", least_side=384),
    "formula": ModelKind(size_step=("UniMERNetImgDecode", "input_size"), channels=1),
}
