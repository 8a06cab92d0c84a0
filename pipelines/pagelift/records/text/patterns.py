"""Regular expressions for numbers and captions."""

from __future__ import annotations

import re

_NUMBER = re.compile(
    r"[(\[<>≤≥~+\-–−$€£¥ ]*[.,]?\d[\d.,:/ \-–]*[%)\]*†‡a-zA-Z]{0,3}[ *]*|[-–—−†‡#*.…]+|n[./]?a\.?", re.I
)
CAPTION = re.compile(
    r"(?:table|tab\.|tabelle|tableau|tabla|表"
    r"|figure|fig\.?|figura|abbildung|abb\.|chart|graph|diagram|exhibit|plate|图表?|圖|図)"
    r"(?:\s*[A-Z]?[-.]?\d[\d.\-]*|\s+[IVX]+\b|\s*:)",
    re.IGNORECASE,
)


def is_number(text: str) -> bool:
    """Whether the text is a number, or a sign that stands for a missing one."""
    return bool(_NUMBER.fullmatch(text))
