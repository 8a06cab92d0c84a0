"""The inference.yml of each test model, made from the official descriptions that PaddleX ships.

Only what those lack is added here: the dictionaries, which are not in PaddleX's wheel, and the values
in which a model differs from its nearest described relative.
"""

import copy
import os
from typing import Any

import yaml

Config = dict[str, Any]

LAYOUT_HW = (800, 608)
LAYOUT_STRIDES = (8, 16, 32, 64)
NMS = {"score_threshold": 0.025, "nms_threshold": 0.5, "keep_top_k": 100}
# CDLA's names -> the ones PP-StructureV3 formats by.
LAYOUT_CLASSES = {
    "title": "paragraph_title",
    "figure": "image",
    "figure_caption": "figure_title",
    "table_caption": "table_title",
    "equation": "formula",
}


def official(name: str) -> Config:
    """PaddleX's description of a model, as a copy that may be changed."""
    os.environ["PADDLE_PDX_DISABLE_MODEL_SOURCE_CHECK"] = "True"  # or it probes four hosts
    from paddlex.modules.base.utils.pdparams2safetensors.inference_meta import build_inference_meta

    return copy.deepcopy(dict(build_inference_meta(name)))


def as_yaml(name: str, config: Config) -> str:
    """Written as PaddleX writes it, anchors included."""
    return yaml.dump({"Global": {"model_name": name}, **config}, default_flow_style=False, allow_unicode=True)


def detector(relative: str, resize: Config | None, **post: object) -> Config:
    config = official(relative)
    (step,) = [step for step in config["PreProcess"]["transform_ops"] if "DetResizeForTest" in step]
    step["DetResizeForTest"] = resize
    config["PostProcess"].update(post)
    return config


def recogniser(relative: str, characters: list[str]) -> Config:
    config = official(relative)
    config["PostProcess"]["character_dict"] = characters
    return config


def picodet(labels: list[str]) -> Config:
    """PaddleX describes no PicoDet, so this is its plainest layout model with the CDLA graph's input and head."""
    config = official("PP-DocLayout_plus-L")
    resize, _, permute = config["Preprocess"]
    normalise = {
        "type": "NormalizeImage",
        "is_scale": True,
        "mean": [0.485, 0.456, 0.406],
        "std": [0.229, 0.224, 0.225],
    }
    del config["Hpi"]  # its ranges are for other inputs
    return {
        **config,
        "arch": "GFL",
        "Preprocess": [{**resize, "target_size": list(LAYOUT_HW)}, normalise, permute],
        "label_list": [LAYOUT_CLASSES.get(label, label) for label in labels],
        "NMS": {"name": "MultiClassNMS", **NMS},
        "fpn_stride": list(LAYOUT_STRIDES),
    }
