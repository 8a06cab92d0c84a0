"""A request in PaddleX's protocol. Each option is honoured or refused, never ignored."""

from __future__ import annotations

import base64
import io
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from pagelift.config.settings import Score, Settings, StageName
from pagelift.core.errors import ConfigError, InputError
from pagelift.serve.service import Service
from pagelift.sources.sniff import sniff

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
# Options with no counterpart here. They pass only when null, or at the value that asks for nothing new.
_NEUTRAL: dict[str, object] = {
    **dict.fromkeys(("useTextlineOrientation", "useChartRecognition", "useRegionDetection"), False),
    **dict.fromkeys(("formatBlockContent", "showFormulaNumber", "useE2eWiredTableRecModel"), False),
    **dict.fromkeys(("useWiredTableCellsTransToHtml", "useWirelessTableCellsTransToHtml"), False),
    **dict.fromkeys(("layoutNms", "prettifyMarkdown", "useTableOrientationClassify"), True),
    **dict.fromkeys(("useOcrResultsWithTableCells", "useE2eWirelessTableRecModel"), True),
    "outputFormats": [],
}
_Ratio = Annotated[float, Field(gt=0, le=10)]


class LayoutRequest(BaseModel):
    model_config = ConfigDict(extra="allow")

    file: str = Field(description="The file's content in base64.")
    fileType: Literal[0, 1] | None = Field(default=None, description="0 for a PDF, 1 for an image.")
    useDocOrientationClassify: bool | None = None
    useDocUnwarping: bool | None = None
    useSealRecognition: bool | None = None
    useTableRecognition: bool | None = None
    useFormulaRecognition: bool | None = None
    layoutThreshold: Score | dict[int, Score] | None = None
    textDetThresh: Score | None = None
    textDetBoxThresh: Score | None = None
    textDetUnclipRatio: _Ratio | None = None
    textRecScoreThresh: Score | None = None
    sealDetThresh: Score | None = None
    sealDetBoxThresh: Score | None = None
    sealDetUnclipRatio: _Ratio | None = None
    returnMarkdownImages: bool = True
    visualize: bool | None = None
    logId: str | None = None

    @model_validator(mode="after")
    def _nothing_ignored(self) -> Self:
        extras = (self.model_extra or {}).items()
        if refused := [key for key, value in extras if value is not None and value != _NEUTRAL.get(key)]:
            raise ValueError(f"pagelift can't honour {', '.join(refused)}")
        return self

    def content(self) -> io.BytesIO:
        try:
            return io.BytesIO(base64.b64decode("".join(self.file.split()), validate=True))
        except ValueError:
            raise InputError(
                "file: must be the content in base64; no URL is fetched and no path is read"
            ) from None

    def check_type(self, path: Path) -> None:
        kind = sniff(path)
        if self.fileType not in (None, int(kind == "image")):
            raise InputError(
                f"fileType is {self.fileType}, but the file is {'an image' if kind == 'image' else 'a PDF'}"
            )

    def settings_from(self, service: Service) -> Settings:
        """A request can turn a stage off or tune it, but can't load a model that the server has not."""
        changes: dict[StageName, dict[str, Any]] = {}
        stages = service.settings.stages
        for option, stage in _SWITCHES.items():
            if (wanted := getattr(self, option)) is None:
                continue
            if wanted and not (stages.table.enabled if stage == "table" else stage in service.stages):
                raise ConfigError(f"{option}: this server runs without the {stage} stage")
            changes[stage] = {"enabled": wanted}
        for option, (stage, key) in _VALUES.items():
            if (value := getattr(self, option)) is None:
                continue
            if stage not in service.stages or service.stages[stage].model == "pymupdf":
                raise ConfigError(f"{option}: this server has no Paddle model for the {stage} stage")
            changes.setdefault(stage, {})[key] = value
        changed = {name: stages[name].model_copy(update=values) for name, values in changes.items()}
        return service.settings.model_copy(update={"stages": stages.model_copy(update=dict(changed.items()))})
