"""Read a backend, a precision, a shape range and passes from any of PaddleX's spellings.

Keys are taken out of the section as they are understood, so that the rest can be reported.
"""

from __future__ import annotations

from typing import Any

from pagelift.records.errors import ConfigError

_BACKENDS = {
    **dict.fromkeys(("paddle", "paddle_static", "paddle_infer"), "paddle"),
    **dict.fromkeys(("onnxruntime", "onnx_runtime"), "onnxruntime"),
    **dict.fromkeys(("tensorrt", "paddle_tensorrt"), "tensorrt"),
    "openvino": "openvino",
    "hpi": "auto",
}


def take_runtime(section: dict[Any, Any], where: str, on_gpu: bool) -> dict[str, Any]:
    """Take a section's runtime keys, and return them as stage settings for a GPU or for the CPU."""
    names = [section.pop("engine", None)]
    options: list[dict[Any, Any]] = []
    older = (section.get("hpi_params") or {}).get("config")
    for config in filter(None, (older, section.get("hpi_config"), section.get("engine_config"))):
        selected = config.pop("selected_backends", None) or {}
        names += [selected.get("gpu" if on_gpu else "cpu"), config.pop("backend", None)]
        options += [config, config.get("backend_config") or {}]
    section.pop("use_hpip", None)
    name = next((name for name in reversed(names) if name), None)
    if name is not None and name not in _BACKENDS:
        raise ConfigError(f"{where}: the engine or backend {name!r} is not one of {', '.join(_BACKENDS)}")
    # Options may be grouped by backend. Another backend's shape range is better than none.
    groups = sorted(
        _BACKENDS, key=lambda group: (_BACKENDS[group] == _BACKENDS.get(name or ""), group == name)
    )
    found: dict[str, Any] = {"backend": _BACKENDS[name]} if name else {}
    for config in options:
        for group in groups:
            if isinstance(config.get(group), dict):
                found |= _shape(config[group])
                if name is None or _BACKENDS[group] == _BACKENDS[name]:
                    found |= _options(config[group], on_gpu)
        found |= _shape(config) | _options(config, on_gpu)
    if not on_gpu and found.get("backend") != "tensorrt":
        found.pop("precision", None)  # PaddleX's precision settings are for a GPU
    return found


def _shape(config: dict[Any, Any]) -> dict[str, Any]:
    found = {}
    for key in ("dynamic_shapes", "trt_dynamic_shapes"):
        for shapes in (config.pop(key, None) or {}).values():
            if len(shapes[0]) == 4:  # the other inputs follow from the image's
                found["shape"] = dict(zip(("min", "opt", "max"), shapes, strict=True))
    return found


def _options(config: dict[Any, Any], on_gpu: bool) -> dict[str, Any]:
    found: dict[str, Any] = {}
    if passes := config.pop("delete_pass", None):
        found["delete_passes"] = passes
    if precision := config.pop("precision", None):
        found["precision"] = precision.lower()
    if on_gpu and config.get("enable_trt"):
        del config["enable_trt"]
        found |= {"backend": "tensorrt", "precision": config.pop("trt_precision", "fp32").lower()}
    # Such as trt_fp16 or paddle_fp16.
    runtime, _, precision = str(config.get("run_mode")).partition("_")
    if on_gpu and precision and runtime in ("trt", "paddle"):
        del config["run_mode"]
        found |= {"backend": "tensorrt" if runtime == "trt" else "paddle", "precision": precision}
    return found
