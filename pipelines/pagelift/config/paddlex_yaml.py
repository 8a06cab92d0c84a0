"""Translate PaddleX's layout_parsing and PP-StructureV3 files into our settings."""

from __future__ import annotations

import copy
from collections.abc import Iterator, Mapping
from typing import Any

from pagelift.core.errors import ConfigError

_PIPELINES = ("layout_parsing", "PP-StructureV3")
_DETECTION = {"thresh": "threshold", "box_thresh": "box_threshold", "unclip_ratio": "unclip_ratio"}
_TABLES = "SubPipelines.TableRecognition.SubModules"
_PREPARE = "SubPipelines.DocPreprocessor"
# Our stage: where PaddleX may describe it, and its own keys with our names for them.
_MODULES: dict[str, tuple[list[str], dict[str, str]]] = {
    "layout": (["SubModules.LayoutDetection"], {"threshold": "threshold"}),
    "orientation": ([f"{_PREPARE}.SubModules.DocOrientationClassify"], {}),
    "unwarp": ([f"{_PREPARE}.SubModules.DocUnwarping"], {}),
    "det": (["SubPipelines.GeneralOCR.SubModules.TextDetection"], _DETECTION),
    "rec": (["SubPipelines.GeneralOCR.SubModules.TextRecognition"], {"score_thresh": "threshold"}),
    "table": ([f"{_TABLES}.TableStructureRecognition", f"{_TABLES}.WirelessTableStructureRecognition"], {}),
    "seal": (["SubPipelines.SealRecognition.SubPipelines.SealOCR.SubModules.TextDetection"], _DETECTION),
    "formula": (["SubPipelines.FormulaRecognition.SubModules.FormulaRecognition"], {}),
}
_SWITCHES = {
    "table": "use_table_recognition",
    "seal": "use_seal_recognition",
    "formula": "use_formula_recognition",
}
_BACKENDS = {
    **dict.fromkeys(("paddle", "paddle_static", "paddle_infer"), "paddle"),
    **{name: name for name in ("onnxruntime", "openvino", "tensorrt")},
    "hpi": "auto",
}
# They say what a section is, which its place in the file already does.
_DESCRIPTIVE = ("pipeline_name", "module_name", "text_type")
_REC_RANGE = {"min": [1, 3, 32, 32], "opt": [1, 3, 48, 640], "max": [1, 3, 48, 3200]}


def is_paddlex(tree: Mapping[Any, Any]) -> bool:
    return bool({"pipeline_name", "SubModules", "SubPipelines", "Pipeline", "Global"} & tree.keys())


def translate(paddlex: Mapping[Any, Any], source: str) -> tuple[dict[str, Any], list[str]]:
    """Our settings, and the PaddleX keys that had no counterpart."""
    tree = copy.deepcopy(dict(paddlex))  # keys are taken out as they are understood
    name = _take(tree, "pipeline_name") or _take(tree, "Global.pipeline_name") or _PIPELINES[0]
    if name not in _PIPELINES:
        raise ConfigError(f"{source}: pipeline_name: {name!r} is not {' or '.join(_PIPELINES)}")
    device = _take(tree, "device") or _take(tree, "Pipeline.device") or _take(tree, "Global.device")
    try:
        stages = _stages(tree, source, device)
    except (AttributeError, TypeError, ValueError, IndexError) as error:
        raise ConfigError(f"{source}: not laid out as a PaddleX pipeline file ({error})") from error
    return {"stages": stages, **({"device": device} if device else {})}, list(_left_over(tree))


def _stages(tree: dict[Any, Any], source: str, device: str | None) -> dict[str, dict[str, Any]]:
    stages: dict[str, dict[str, Any]] = {}
    runtimes: dict[str, dict[str, Any]] = {}
    for stage, (paths, keys) in _MODULES.items():
        path = next((path for path in paths if _find(tree, path)), None)
        section = stages[stage] = {}
        # A runtime named for a whole pipeline holds for the modules in it; the innermost wins.
        steps = path.split(".") if path else []
        for place in (".".join(steps[:length]) for length in range(0, len(steps) + 1, 2)):
            if place not in runtimes:
                runtimes[place] = _runtime(_find(tree, place), f"{source}: {place or 'top level'}", device)
            section.update(runtimes[place])
        if path:
            module = _find(tree, path)
            folder, name = module.pop("model_dir", None), module.pop("model_name", None)
            section["model"] = f"{folder}/" if folder else name or "auto"
            section.update(
                {ours: v for key, ours in keys.items() if (v := module.pop(key, None)) is not None}
            )
            if stage == "rec" and (batch := module.pop("batch_size", None)):
                shape = section.get("shape", _REC_RANGE)
                opt, largest = [min(batch, shape["opt"][0]), *shape["opt"][1:]], [batch, *shape["max"][1:]]
                section["shape"] = {**shape, "opt": opt, "max": largest}
    _switches(tree, stages)
    _flat_models(tree, stages, source, device)
    return stages


def _switches(tree: dict[Any, Any], stages: dict[str, dict[str, Any]]) -> None:
    for stage, key in _SWITCHES.items():
        if (on := tree.pop(key, None)) is not None:
            stages[stage]["enabled"] = on
    prepare = tree.pop("use_doc_preprocessor", None)
    for stage, key in (("orientation", "use_doc_orientation_classify"), ("unwarp", "use_doc_unwarping")):
        outer, inner = tree.pop(key, None), _take(tree, f"{_PREPARE}.{key}")
        on = outer if outer is not None else False if prepare is False else inner
        if on is not None:
            stages[stage]["enabled"] = on


def _flat_models(
    tree: dict[Any, Any], stages: dict[str, dict[str, Any]], source: str, device: str | None
) -> None:
    """Files from before PaddleX 3.0 name all models in one `Pipeline` section."""
    keys = {
        "layout": "layout",
        "det": "text_det",
        "rec": "text_rec",
        "table": "table",
        "seal": "seal_text_det",
    }
    keys |= {"formula": "formula_rec", "unwarp": "doc_image_unwarp", "orientation": "doc_image_ori_cls"}
    runtime = _runtime(tree.get("Pipeline") or {}, f"{source}: Pipeline", device)
    for stage, key in keys.items():
        if (model := _take(tree, f"Pipeline.{key}_model")) not in (None, "None"):
            stages[stage].update(runtime, model=model, enabled=True)


def _runtime(section: dict[Any, Any], where: str, device: str | None) -> dict[str, Any]:
    """Backend, precision, shape range and passes, from any of PaddleX's spellings."""
    from pagelift.core.devices import find_gpus

    on_gpu = device.startswith("gpu") if device else bool(find_gpus())
    names = [section.pop("engine", None)]
    options: list[dict[Any, Any]] = []
    for path in ("hpi_params.config", "hpi_config", "engine_config"):
        config = _find(section, path) or {}
        selected = config.pop("selected_backends", None) or {}
        names += [selected.get("gpu" if on_gpu else "cpu"), config.pop("backend", None)]
        options += [config, config.get("backend_config") or {}]
    section.pop("use_hpip", None)
    name = next((name for name in reversed(names) if name), None)
    if name is not None and name not in _BACKENDS:
        raise ConfigError(f"{where}: the engine or backend {name!r} is not one of {', '.join(_BACKENDS)}")
    # Options may be grouped by backend. Another backend's shape range is better than none.
    groups = sorted(_BACKENDS, key=lambda group: _BACKENDS[group] == _BACKENDS.get(name or ""))
    found: dict[str, Any] = {"backend": _BACKENDS[name]} if name else {}
    for config in options:
        for group in groups:
            if isinstance(config.get(group), dict):
                own = name is None or _BACKENDS[group] == _BACKENDS[name]
                found |= _options(config[group], on_gpu, own)
        found |= _options(config, on_gpu, own=True)
    if not on_gpu and found.get("backend") != "tensorrt":
        found.pop("precision", None)  # PaddleX's precision settings are TensorRT's
    return found


def _options(config: dict[Any, Any], on_gpu: bool, own: bool) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key in ("dynamic_shapes", "trt_dynamic_shapes"):
        for shapes in (config.pop(key, None) or {}).values():
            if len(shapes[0]) == 4:  # the other inputs follow from the image's
                found["shape"] = dict(zip(("min", "opt", "max"), shapes, strict=True))
    if not own:
        return found
    if passes := config.pop("delete_pass", None):
        found["delete_passes"] = passes
    if precision := config.pop("precision", None):
        found["precision"] = precision.lower()
    if on_gpu and config.get("enable_trt"):
        del config["enable_trt"]
        found |= {"backend": "tensorrt", "precision": config.pop("trt_precision", "fp32").lower()}
    if on_gpu and str(config.get("run_mode")).startswith("trt_"):
        found |= {"backend": "tensorrt", "precision": config.pop("run_mode").removeprefix("trt_")}
    return found


def _find(tree: Any, path: str) -> Any:
    for key in filter(None, path.split(".")):
        tree = tree.get(key) if isinstance(tree, dict) else None
    return tree


def _take(tree: dict[Any, Any], path: str) -> Any:
    parent, _, key = path.rpartition(".")
    section = _find(tree, parent)
    return section.pop(key, None) if isinstance(section, dict) else None


def _left_over(tree: Mapping[Any, Any], prefix: str = "") -> Iterator[str]:
    for key, value in tree.items():
        if (
            key in _DESCRIPTIVE
            or value is None
            or (value is False and str(key).startswith(("use_", "enable_")))
        ):
            continue
        if not isinstance(value, dict) or "model_name" in value or all(isinstance(k, int) for k in value):
            if value != {}:
                yield f"{prefix}{key}"
        else:
            yield from _left_over(
                value, prefix if key in ("SubModules", "SubPipelines") else f"{prefix}{key}."
            )
