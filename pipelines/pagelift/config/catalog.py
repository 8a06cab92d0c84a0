"""The official models that pagelift knows by name."""

from __future__ import annotations

import re
from typing import NamedTuple

PAGE_MODEL = "pagelift"  # our own layout model, which is built in

# The default comes first. This order weighs speed with accuracy.
_OCR = ("v6_small", "v6_medium", "v5_mobile", "v5_server", "v6_tiny", "v4_server", "v4_mobile", "v3_mobile")
DETECTORS = tuple(f"PP-OCR{name}_det" for name in _OCR)
RECOGNISERS = tuple(f"PP-OCR{name}_rec" for name in _OCR)
# Where none of these is at hand, `auto` prefers the page model alone to Paddle's smaller layout models.
STRONG_LAYOUT = (
    *("PP-DocLayoutV3", "PP-DocLayoutV4", "PP-DocLayoutV2", "PP-DocLayout_plus-L", "PP-DocLayout-L"),
    *("RT-DETR-H_layout_17cls", "PP-DocLayout-M"),
)
SMALL_LAYOUT = ("PicoDet-L_layout_17cls", "PP-DocLayout-S", "PicoDet-S_layout_17cls", "PicoDet_layout_1x")

# The languages of each per-script model, as ISO 639 codes.
_SCRIPTS = {
    "korean": "ko",
    "eslav": "ru uk be",
    "cyrillic": "bg sr mk mn kk ky tg tt ba",
    "arabic": "ar fa ur ug ps sd ku",
    "devanagari": "hi mr ne sa mai bho",
    "th": "th",
    "el": "el",
    "ta": "ta",
    "te": "te",
}
_HAN_AND_ENGLISH = "en zh ja ch japan chinese_cht"  # with PaddleOCR's own names
_LATIN = (
    "af az bs ca cs cy da de es et eu fi fr ga gl hr hu id is it la lb lt lv mi ms mt nb nl nn no oc pl pt "
    "qu rm ro sk sl sq sv sw tl tr uz vi latin"
)
_PADDLE_NAMES = {"german": "de", "french": "fr", "rs_latin": "sr-latn", "rs_cyrillic": "sr"}
_SCRIPT_CODES = {"latn": "latin", "cyrl": "cyrillic", "arab": "arabic", "deva": "devanagari"}  # of ISO 15924
SCRIPT_MODELS = tuple(f"{script}_PP-OCRv5_mobile_rec" for script in (*_SCRIPTS, "latin", "en"))


class Language(NamedTuple):
    code: str
    other_script: str | None  # if it is written in another than its usual one, as in "sr-Latn"


def language_of(name: str | None) -> Language:
    """Parse a language tag into its code and any unusual script. A region, as in "pt-BR", is ignored."""
    name = (name or "en").lower()
    name = _PADDLE_NAMES.get(name, name)
    code, *others = [name] if name == "chinese_cht" else re.split("[-_]", name)
    script = next((_SCRIPT_CODES[other] for other in others if other in _SCRIPT_CODES), None)
    usual = _usual_script(code)
    return Language(code, None if usual == script or (usual, script) == ("eslav", "cyrillic") else script)


def _usual_script(code: str) -> str | None:
    scripts = {**_SCRIPTS, "latin": _LATIN, "han": _HAN_AND_ENGLISH}
    return next(
        (script for script, codes in scripts.items() if code == script or code in codes.split()), None
    )


def recognisers_for(name: str | None) -> tuple[str, ...]:
    """The recognition models that read a language, the best first."""
    language = language_of(name)
    if not (usual := _usual_script(language.code)):
        known = " ".join(sorted(" ".join([*_SCRIPTS.values(), _HAN_AND_ENGLISH, _LATIN]).split()))
        raise ValueError(f"{name!r} is not a known language; give one of {known}")
    script = language.other_script or usual
    if script == "han":
        return RECOGNISERS
    return (*(RECOGNISERS[:2] if script == "latin" else ()), f"{script}_PP-OCRv5_mobile_rec")


def has_onnx_repository(name: str) -> bool:
    """Whether the hub has NAME_onnx beside NAME; a test checks this against PaddleX's list."""
    return bool(re.search(r"PP-OCRv[56]_|^PP-DocLayout(V\d|_plus-L)$|^SLANe|_ori$|^UVDoc$", name))


def needed_outputs(name: str) -> int | None:
    """How many of a model's outputs are used, if not all. PP-DocLayoutV3's third is 48 MB of masks a page."""
    return 2 if name == "PP-DocLayoutV3" else None


def dislikes_onednn(name: str) -> bool:
    """Return whether a model must run without oneDNN, as it does in PaddleX."""
    return bool(re.match(r"SLANe|PP-DocLayoutV\d|UVDoc|PP-FormulaNet|UniMERNet|LaTeX_OCR", name))
