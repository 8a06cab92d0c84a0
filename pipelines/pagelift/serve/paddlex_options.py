"""What a request's options do on this server: the settings that they change, and those that have no effect."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from pagelift.config.catalog import PAGE_MODEL
from pagelift.config.settings import Settings
from pagelift.config.stages import StageName
from pagelift.serve.paddlex_blocks import CLASSES
from pagelift.serve.paddlex_request import LayoutRequest
from pagelift.serve.service import Service

_SWITCHES: dict[str, StageName] = {
    "useDocOrientationClassify": "orientation",
    "useDocUnwarping": "unwarp",
    "useSealRecognition": "seal",
    "useTableRecognition": "table",
    "useFormulaRecognition": "formula",
}
_VALUES: dict[str, tuple[StageName, str]] = {
    "layoutThreshold": ("layout", "threshold"),
    "textDetThresh": ("det", "threshold"),
    "textDetBoxThresh": ("det", "box_threshold"),
    "textDetUnclipRatio": ("det", "unclip_ratio"),
    "textRecScoreThresh": ("rec", "threshold"),
    "sealDetThresh": ("seal", "threshold"),
    "sealDetBoxThresh": ("seal", "box_threshold"),
    "sealDetUnclipRatio": ("seal", "unclip_ratio"),
}
# Options with no counterpart here, each with the value that matches what pagelift does anyway.
_NEUTRAL: dict[str, object] = {
    **dict.fromkeys(("useTextlineOrientation", "useChartRecognition", "useRegionDetection"), False),
    **dict.fromkeys(("useE2eWiredTableRecModel", "restructurePages"), False),
    **dict.fromkeys(("useWiredTableCellsTransToHtml", "useWirelessTableCellsTransToHtml"), False),
    **dict.fromkeys(("layoutNms", "showFormulaNumber", "useTableOrientationClassify"), True),
    **dict.fromkeys(("useOcrResultsWithTableCells", "useE2eWirelessTableRecModel"), True),
}
# These come with `restructurePages`, and mean nothing without it.
_RESTRUCTURING = ("mergeTables", "relevelTitles")


@dataclass(frozen=True)
class AppliedOptions:
    settings: Settings
    not_applied: dict[str, str]  # the reason for each option


def apply_options(asked: LayoutRequest, service: Service) -> AppliedOptions:
    """Return the settings for a request, and the options that could not be applied.

    A request can turn a stage off or tune it, but can't load a model that the server has not.
    """
    changes: dict[StageName, dict[str, Any]] = {}
    stages, not_applied = service.settings.stages, _without_counterpart(asked)
    for option, stage in _SWITCHES.items():
        if (wanted := getattr(asked, option)) is None:
            continue
        has_stage = stages.table.enabled if stage == "table" else stage in service.stages
        if wanted and not has_stage:
            not_applied[option] = f"this server runs without the {stage} stage"
        else:
            changes[stage] = {"enabled": wanted}
    for option, (stage, key) in _VALUES.items():
        if (value := getattr(asked, option)) is None:
            continue
        if stage not in service.stages or service.stages[stage].model == PAGE_MODEL:
            not_applied[option] = f"this server has no Paddle model for the {stage} stage"
        else:
            changes.setdefault(stage, {})[key] = value
    changed: dict[str, Any] = {name: stages[name].model_copy(update=keys) for name, keys in changes.items()}
    settings = service.settings.model_copy(update={"stages": stages.model_copy(update=changed)})
    return AppliedOptions(settings, dict(sorted(not_applied.items())))


def _without_counterpart(asked: LayoutRequest) -> dict[str, str]:
    extras, reasons = asked.model_extra or {}, {}
    for option, value in extras.items():
        is_idle = option in _RESTRUCTURING and not extras.get("restructurePages")
        if value is not None and value != _NEUTRAL.get(option) and not is_idle:
            reasons[option] = "pagelift has no such option"
    if unknown := sorted(set(asked.markdownIgnoreLabels or ()) - set(CLASSES.values())):
        reasons["markdownIgnoreLabels"] = f"no block here has the label {' or '.join(unknown)}"
    return reasons
