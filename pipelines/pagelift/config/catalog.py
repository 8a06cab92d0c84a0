"""The official models that pagelift knows by name."""

from __future__ import annotations

import re

PAGE_MODEL = "pagelift"  # our own layout model, which is built in

# The default comes first. This order weighs speed with accuracy.
_OCR = ("v6_small", "v6_medium", "v5_mobile", "v5_server", "v6_tiny", "v4_server", "v4_mobile", "v3_mobile")
DETECTORS = tuple(f"PP-OCR{name}_det" for name in _OCR)
RECOGNISERS = tuple(f"PP-OCR{name}_rec" for name in _OCR)
# Where none of these is at hand, `auto` prefers the page model alone to Paddle's smaller layout models.
STRONG_LAYOUT = (
    *("PP-DocLayoutV3", "PP-DocLayoutV2", "PP-DocLayout_plus-L", "PP-DocLayout-L"),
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
SCRIPT_MODELS = tuple(f"{script}_PP-OCRv5_mobile_rec" for script in (*_SCRIPTS, "latin", "en"))


def language_code(language: str | None) -> str:
    """Without a region, as in "pt-BR"."""
    code = (language or "en").lower().split("-")[0]
    return code if code == "chinese_cht" else code.split("_")[0]


def recognisers_for(language: str | None) -> tuple[str, ...]:
    """The recognition models that read a language, the best first."""
    code = language_code(language)
    if code in _HAN_AND_ENGLISH.split():
        return RECOGNISERS
    if code in _LATIN.split():
        return (*RECOGNISERS[:2], "latin_PP-OCRv5_mobile_rec")
    for script, codes in _SCRIPTS.items():
        if code == script or code in codes.split():
            return (f"{script}_PP-OCRv5_mobile_rec",)
    known = " ".join(sorted(" ".join([*_SCRIPTS.values(), _HAN_AND_ENGLISH, _LATIN]).split()))
    raise ValueError(f"{language!r} is not a known language; choose from {known}")


def has_onnx_repository(name: str) -> bool:
    """Whether the hub has NAME_onnx beside NAME; a test checks this against PaddleX's list."""
    return bool(re.search(r"PP-OCRv[56]_|^PP-DocLayout(V\d|_plus-L)$|^SLANe|_ori$|^UVDoc$", name))


def dislikes_onednn(name: str) -> bool:
    """Models that PaddleX too runs without oneDNN."""
    return bool(re.match(r"SLANe|PP-DocLayoutV\d|UVDoc|PP-FormulaNet|UniMERNet|LaTeX_OCR", name))
