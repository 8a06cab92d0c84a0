"""The inference.yml of each kind of model."""

from typing import Any

Config = dict[str, Any]

MEAN, STD = [0.485, 0.456, 0.406], [0.229, 0.224, 0.225]
DECODE = {"DecodeImage": {"channel_first": False, "img_mode": "BGR"}}
NORMALIZE = {"NormalizeImage": {"mean": MEAN, "std": STD, "order": "hwc", "scale": "1./255."}}
LAYOUT_HW, LAYOUT_STRIDES = (800, 608), (8, 16, 32, 64)
NMS = {"score_threshold": 0.025, "nms_threshold": 0.5, "keep_top_k": 100}
# CDLA's names -> the ones PP-StructureV3 formats by.
LAYOUT_LABELS = {
    "title": "paragraph_title",
    "figure": "image",
    "figure_caption": "figure_title",
    "table_caption": "table_title",
    "equation": "formula",
}
TABLE_TOKENS = [
    *["<thead>", "</thead>", "<tbody>", "</tbody>", "<tr>", "</tr>", "<td>", "<td", ">", "</td>"],
    *[f' {span}="{n}"' for span in ("colspan", "rowspan") for n in range(2, 21)],
]


def hpi(**shapes: list[list[int]]) -> Config:
    """TensorRT [min, opt, max] per input, in both places where official files keep them."""
    backends = {"paddle_infer": {"trt_dynamic_shapes": shapes}, "tensorrt": {"dynamic_shapes": shapes}}
    return {"backend_configs": backends}


def config(shapes: list[list[int]], ops: list[Any], post: Config) -> Config:
    return {"Hpi": hpi(x=shapes), "PreProcess": {"transform_ops": ops}, "PostProcess": post}


def det_config(resize: Config | None, **post: object) -> Config:
    keep = {"KeepKeys": {"keep_keys": ["image", "shape", "polys", "ignore_tags"]}}
    ops = [
        DECODE,
        {"DetLabelEncode": None},
        {"DetResizeForTest": resize},
        NORMALIZE,
        {"ToCHWImage": None},
        keep,
    ]
    shapes = [[1, 3, 32, 32], [1, 3, 736, 736], [1, 3, 4000, 4000]]
    return config(shapes, ops, {"name": "DBPostProcess", **post})


def rec_config(characters: list[str]) -> Config:
    ops = [
        DECODE,
        {"MultiLabelEncode": {"gtc_encode": "NRTRLabelEncode"}},
        {"RecResizeImg": {"image_shape": [3, 48, 320]}},
        {"KeepKeys": {"keep_keys": ["image", "label_ctc", "label_gtc", "length", "valid_ratio"]}},
    ]
    shapes = [[1, 3, 48, 160], [1, 3, 48, 320], [8, 3, 48, 3200]]
    return config(shapes, ops, {"name": "CTCLabelDecode", "character_dict": characters})


def table_config(tokens: list[str]) -> Config:
    ops = [
        DECODE,
        {"TableLabelEncode": {"merge_no_span_structure": True, "max_text_length": 500}},  # must be second
        {"ResizeTableImage": {"max_len": 488}},
        NORMALIZE,
        {"PaddingTableImage": {"size": [488, 488]}},
        {"ToCHWImage": None},
        {"KeepKeys": {"keep_keys": ["image", "structure", "bboxes", "bbox_masks", "shape"]}},
    ]
    post = {"name": "TableLabelDecode", "merge_no_span_structure": True, "character_dict": tokens}
    return config([[1, 3, 32, 32], [1, 3, 488, 488], [8, 3, 488, 488]], ops, post)


def orientation_config(labels: list[str]) -> Config:
    normalize = {"channel_num": 3, "mean": MEAN, "std": STD, "order": "", "scale": 1 / 255}
    ops = [
        {"ResizeImage": {"resize_short": 256}},
        {"CropImage": {"size": 224}},
        {"NormalizeImage": normalize},
        {"ToCHWImage": None},
    ]
    shapes = [[1, 3, 224, 224], [1, 3, 224, 224], [8, 3, 224, 224]]
    return config(shapes, ops, {"Topk": {"topk": 1, "label_list": labels}})


def layout_config(labels: list[str]) -> Config:
    return {
        "mode": "paddle",
        "draw_threshold": 0.5,
        "metric": "COCO",
        "use_dynamic_shape": False,
        "arch": "GFL",
        "min_subgraph_size": 3,
        "Preprocess": [
            {"type": "Resize", "interp": 2, "keep_ratio": False, "target_size": list(LAYOUT_HW)},
            {"type": "NormalizeImage", "is_scale": True, "mean": MEAN, "std": STD},
            {"type": "Permute"},
        ],
        "label_list": [LAYOUT_LABELS.get(label, label) for label in labels],
        "NMS": {"name": "MultiClassNMS", **NMS},
        "fpn_stride": list(LAYOUT_STRIDES),
        "Hpi": hpi(image=[[1, 3, *LAYOUT_HW] for _ in range(3)], scale_factor=[[1, 2] for _ in range(3)]),
    }
