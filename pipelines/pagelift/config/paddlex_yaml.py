"""Translate PaddleX's layout_parsing and PP-StructureV3 files into our settings."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from pagelift.config.paddlex_runtime import take_runtime
from pagelift.records.errors import ConfigError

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
_FLAT_NAMES = {
    "layout": "layout",
    "det": "text_det",
    "rec": "text_rec",
    "table": "table",
    "seal": "seal_text_det",
    "formula": "formula_rec",
    "unwarp": "doc_image_unwarp",
    "orientation": "doc_image_ori_cls",
}
# Keys that only describe a section. They are ignored, since its place in the file says the same.
_DESCRIPTIVE = ("pipeline_name", "module_name", "text_type")
_REC_RANGE = {"min": [1, 3, 32, 32], "opt": [1, 3, 48, 640], "max": [1, 3, 48, 3200]}


def is_paddlex(tree: Mapping[Any, Any]) -> bool:
    return bool({"pipeline_name", "SubModules", "SubPipelines", "Pipeline", "Global"} & tree.keys())


def translate(
    paddlex: Mapping[Any, Any], source: str, flag_device: object = None
) -> tuple[dict[str, Any], list[str]]:
    """Return our settings for a PaddleX file, and its keys that have no counterpart.

    The result is the same on any machine.
    """
    tree = _unshared(dict(paddlex))
    name = _take(tree, "pipeline_name") or _take(tree, "Global.pipeline_name") or _PIPELINES[0]
    if name not in _PIPELINES:
        raise ConfigError(f"{source}: pipeline_name: {name!r} is not {' or '.join(_PIPELINES)}")
    device = _take(tree, "device") or _take(tree, "Pipeline.device") or _take(tree, "Global.device")
    chosen = str(flag_device or device or "auto")
    stages, ignored = _for_device(tree, source, on_gpu=chosen.startswith("gpu"))
    if chosen == "auto":  # the run will choose, so what the file asks of a GPU is kept beside the rest
        gpu_stages, ignored_on_gpu = _for_device(tree, source, on_gpu=True)
        ignored = [key for key in ignored if key in ignored_on_gpu]
        stages = {stage: _for_both(stages[stage], gpu_stages[stage]) for stage in stages}
    return {"stages": stages, **({"device": device} if device else {})}, ignored


def _for_device(tree: dict[Any, Any], source: str, on_gpu: bool) -> tuple[dict[str, Any], list[str]]:
    tree = _unshared(tree)  # keys are taken out as they are understood
    try:
        return _stages(tree, source, on_gpu), list(_left_over(tree))
    except (AttributeError, TypeError, ValueError, IndexError) as error:
        raise ConfigError(f"{source}: not laid out as a PaddleX pipeline file ({error})") from error


def _unshared(tree: Any) -> Any:
    """A copy in which sections that share a YAML anchor are separate, so that each keeps its own keys."""
    return {key: _unshared(value) for key, value in tree.items()} if isinstance(tree, dict) else tree


def _for_both(cpu: dict[str, Any], gpu: dict[str, Any]) -> dict[str, Any]:
    """Merge a stage's CPU and GPU settings. The shape range is the GPU's, where it matters most."""
    section = cpu | {key: value for key, value in gpu.items() if key not in ("backend", "precision")}
    for key in ("backend", "precision"):
        if gpu.get(key, "auto") != cpu.get(key, "auto"):
            section[f"gpu_{key}"] = gpu.get(key, "auto")
    return section


def _stages(tree: dict[Any, Any], source: str, on_gpu: bool) -> dict[str, dict[str, Any]]:
    stages: dict[str, dict[str, Any]] = {}
    runtimes: dict[str, dict[str, Any]] = {}
    for stage, (paths, keys) in _MODULES.items():
        path = next((path for path in paths if _find(tree, path)), None)
        section = stages[stage] = {}
        # A runtime named for a whole pipeline holds for the modules in it; the innermost wins.
        steps = path.split(".") if path else []
        for place in (".".join(steps[:length]) for length in range(0, len(steps) + 1, 2)):
            if place not in runtimes:
                runtimes[place] = take_runtime(
                    _find(tree, place), f"{source}: {place or 'top level'}", on_gpu
                )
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
    _flat_models(tree, stages, source, on_gpu)
    return stages


def _switches(tree: dict[Any, Any], stages: dict[str, dict[str, Any]]) -> None:
    for stage, key in _SWITCHES.items():
        if (on := tree.pop(key, None)) is not None:
            stages[stage]["enabled"] = on
    prepare = tree.pop("use_doc_preprocessor", None)
    for stage, key in (("orientation", "use_doc_orientation_classify"), ("unwarp", "use_doc_unwarping")):
        outer, inner = tree.pop(key, None), _take(tree, f"{_PREPARE}.{key}")
        on = outer
        if on is None:
            on = False if prepare is False else inner
        if on is not None:
            stages[stage]["enabled"] = on


def _flat_models(tree: dict[Any, Any], stages: dict[str, dict[str, Any]], source: str, on_gpu: bool) -> None:
    """Read the models from a file older than PaddleX 3.0, which names them all in one `Pipeline` section."""
    runtime = take_runtime(tree.get("Pipeline") or {}, f"{source}: Pipeline", on_gpu)
    for stage, key in _FLAT_NAMES.items():
        if (model := _take(tree, f"Pipeline.{key}_model")) not in (None, "None"):
            stages[stage].update(runtime, model=model, enabled=True)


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
