"""The prompts and options for each family of vision-language models. A new family is one entry."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

Task = Literal["text", "table", "formula"]


@dataclass(frozen=True)
class Dialect:
    names: str  # a pattern that is found in its models' names
    prompts: Mapping[Task, str]
    table: Literal["otsl", "html"]  # how a table comes back
    dpi: int = 200
    least_pixels: int = 12_544
    most_pixels: int = 2_000_000
    system_prompt: str | None = None
    options: Mapping[str, float | bool] = field(default_factory=dict)  # for the request's body


_RECOGNITION: dict[Task, str] = {
    "text": "Text Recognition:",
    "table": "Table Recognition:",
    "formula": "Formula Recognition:",
}
_KEEP_TAGS = {"skip_special_tokens": False}  # or vLLM strips a table's tags
DIALECTS = {
    "paddleocr-vl": Dialect(
        "paddle",
        {**_RECOGNITION, "text": "OCR:"},
        "otsl",
        dpi=144,
        least_pixels=112_896,
        most_pixels=1_003_520,
    ),
    "mineru": Dialect(
        "mineru",
        {task: f"\n{prompt}" for task, prompt in _RECOGNITION.items()},
        "otsl",
        system_prompt="You are a helpful assistant.",
        options={**_KEEP_TAGS, "presence_penalty": 1.0, "frequency_penalty": 0.005},
    ),
    "glm-ocr": Dialect("glm.?ocr", _RECOGNITION, "html", options={"repetition_penalty": 1.1}),
    "granite-docling": Dialect(
        "docling",
        {
            "text": "Convert this page to docling.",
            "table": "Convert table to OTSL.",
            "formula": "Convert formula to LaTeX.",
        },
        "otsl",
        options=_KEEP_TAGS,
    ),
    "general": Dialect(
        "",
        {
            "text": "Transcribe the text in this picture exactly, with any mathematics as LaTeX between dollar signs. "
            "Reply with the text alone.",
            "table": "Transcribe this table exactly, as one HTML table with rowspan and colspan. Reply with the HTML alone.",
            "formula": "Transcribe this formula exactly as LaTeX. Reply with the LaTeX alone.",
        },
        "html",
    ),
}


def dialect_of(choice: str, model: str) -> str:
    """Return the name of the dialect to use. `auto` chooses by the model's name."""
    fitting = (name for name, dialect in DIALECTS.items() if re.search(dialect.names, model, re.IGNORECASE))
    return next(fitting) if choice == "auto" else choice
