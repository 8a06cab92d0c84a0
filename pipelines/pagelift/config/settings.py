"""The typed settings. Their defaults and meanings are in presets/default.yaml."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self, TypeVar
from urllib.parse import urlsplit

from platformdirs.unix import Unix
from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    NonNegativeInt,
    PlainSerializer,
    PositiveFloat,
    PositiveInt,
    create_model,
    field_validator,
    model_validator,
)

from pagelift.config.backends import BACKENDS, Precision
from pagelift.config.catalog import PAGE_MODEL, recognisers_for
from pagelift.config.dialects import DIALECTS
from pagelift.config.stages import STAGE_MODELS, StageName
from pagelift.config.values import Device, ShapeRange, Size

if TYPE_CHECKING:
    BackendChoice = str
    DialectChoice = str
else:
    BackendChoice = Literal["auto", *BACKENDS]
    DialectChoice = Literal["auto", *DIALECTS]
# A text detector halves its input five times, so its sides must be multiples of this.
STRIDE = 32
SMALLEST_CHUNK = 50  # characters

_T = TypeVar("_T")
# Written `auto` in YAML, and None in code.
Auto = Annotated[
    _T | None,
    BeforeValidator(lambda value: None if value == "auto" else value),
    PlainSerializer(lambda value: "auto" if value is None else value, return_type=Any, when_used="json"),
]
Score = Annotated[float, Field(ge=0, le=1)]
UnclipRatio = Annotated[float, Field(gt=0, le=10)]


class Section(BaseModel):
    # A worker is given settings that are validated already, so it need not build their schemas.
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)


class Stage(Section):
    enabled: bool = True
    model: Annotated[str, Field(min_length=1)] = "auto"
    backend: BackendChoice = "auto"
    precision: Auto[Precision] = None
    shape: Auto[ShapeRange] = None
    delete_passes: tuple[str, ...] = ()
    gpu_backend: BackendChoice | None = Field(default=None, exclude_if=lambda value: value is None)
    gpu_precision: Literal["auto", "fp32", "fp16"] | None = Field(
        default=None, exclude_if=lambda value: value is None
    )

    def on_gpu(self) -> Self:
        """Return a copy with the backend and the precision that apply on a GPU."""
        precision = None if self.gpu_precision == "auto" else self.gpu_precision or self.precision
        return self.model_copy(update={"backend": self.gpu_backend or self.backend, "precision": precision})

    @field_validator("shape")
    @classmethod
    def _takes_one_picture(cls, shape: ShapeRange | None) -> ShapeRange | None:
        if shape and shape.min[0] != 1:
            raise ValueError("the smallest batch must be 1, since a page may hold a single item")
        return shape


class OptionalModelStage(Stage):
    """A stage that can do without Paddle's model on some pages."""

    always: bool

    @property
    def paddle_named(self) -> bool:
        """Whether the settings ask for Paddle's model, which must then run wherever it can."""
        named = self.model != "auto" or self.backend != "auto" or self.shape or self.precision
        return self.model != PAGE_MODEL and bool(self.always or named)


class Layout(OptionalModelStage):
    threshold: Auto[Score | dict[int, Score]]

    @model_validator(mode="before")
    @classmethod
    def _from_earlier_releases(cls, section: Any) -> Any:
        """Translate "pymupdf", the built-in model up to release 0.2, which ran on ONNX Runtime."""
        if isinstance(section, dict) and section.get("model") == "pymupdf":
            backend = section.get("backend", "auto")
            return section | {"model": PAGE_MODEL, "backend": "auto" if backend == "onnxruntime" else backend}
        return section

    @model_validator(mode="after")
    def _page_model_has_one_way(self) -> Self:
        if self.model == PAGE_MODEL and (
            self.backend != "auto" or self.precision not in (None, "fp32") or self.shape
        ):
            raise ValueError(
                f"the built-in model {PAGE_MODEL} runs in fp32, and takes no backend and no shape"
            )
        return self


class Detection(Stage):
    shape: ShapeRange
    threshold: Auto[Score]
    box_threshold: Auto[Score]
    unclip_ratio: Auto[UnclipRatio]

    @field_validator("shape")
    @classmethod
    def _holds_a_usable_size(cls, shape: ShapeRange) -> ShapeRange:
        for low, high in zip(shape.min[2:], shape.max[2:], strict=True):
            if high // STRIDE * STRIDE < max(low, 3 * STRIDE):
                raise ValueError(f"height and width must each allow a multiple of {STRIDE}, of 96 or more")
        return shape


class Det(Detection):
    text_height: Annotated[float, Field(ge=3, le=64)]


class Rec(Stage):
    shape: ShapeRange
    threshold: Score
    narrow: bool
    batch_pixels: PositiveInt

    @field_validator("shape")
    @classmethod
    def _holds_a_word(cls, shape: ShapeRange) -> ShapeRange:
        if shape.max[3] < 2 * shape.max[2]:
            raise ValueError("the largest width must be at least twice the height")
        return shape


class Unwarp(Stage):
    shape: ShapeRange


class Vlm(Section):
    url: str | None
    model: Annotated[str, Field(min_length=1)]
    dialect: DialectChoice
    read: Literal["doubtful", "all"]
    requests: PositiveInt
    timeout: PositiveFloat
    retries: NonNegativeInt

    @field_validator("url")
    @classmethod
    def _is_a_plain_address(cls, url: str | None) -> str | None:
        """Check and normalise the server's URL. It is shown in messages, so it may hold no credentials."""
        if url is None:
            return None
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname:
            raise ValueError("give an address such as http://127.0.0.1:8080/v1")
        if "@" in parts.netloc or parts.query:
            raise ValueError("give the key in PAGELIFT_VLM_API_KEY, and not in the address")
        return url.rstrip("/") if parts.path.strip("/") else f"{url.rstrip('/')}/v1"


class _KnownStages(Section):
    """Those that code refers to by name, or that have settings of their own."""

    layout: Layout
    orientation: Stage
    unwarp: Unwarp
    det: Det
    rec: Rec
    table: OptionalModelStage
    seal: Detection
    formula: Stage
    vlm: Vlm

    def __getitem__(self, name: StageName) -> Stage:
        stage: Stage = getattr(self, name)
        return stage


if TYPE_CHECKING:
    Stages = _KnownStages
else:  # any other stage in the table has the settings that all share
    _OTHERS = {name: (Stage, Stage()) for name in STAGE_MODELS if name not in _KnownStages.model_fields}
    Stages = create_model("Stages", __base__=_KnownStages, __module__=__name__, **_OTHERS)


class Output(Section):
    keep_headers: bool
    join_pages: bool
    page_marks: bool
    comments: bool
    chunk_size: Annotated[int, Field(ge=SMALLEST_CHUNK)]


class Limits(Section):
    pixels: PositiveInt
    pages: PositiveInt
    file_size: Size
    unpacked_size: Size
    cells: PositiveInt
    yaml_size: Size
    worker_memory: Size
    conversion_time: PositiveInt


class Settings(Section):
    ocr: Literal["auto", "always", "never"]
    lang: str | None
    dpi: Annotated[int, Field(ge=50, le=1200)]
    device: Device
    backend: BackendChoice
    precision: Auto[Precision]
    shared_engines: Auto[bool]
    gpu_memory: Size | None
    cudnn_search: Literal["heuristic", "exhaustive", "default"]
    models_dir: Path | None
    cache_dir: Path | None
    offline: bool
    stages: Stages
    output: Output
    limits: Limits

    @field_validator("lang", mode="before")
    @classmethod
    def _known_language(cls, code: object) -> object:
        code = "no" if code is False else code  # YAML reads Norwegian's code as a boolean
        if isinstance(code, str):
            recognisers_for(code)
        return code

    @model_validator(mode="after")
    def _ocr_has_its_stages(self) -> Self:
        if self.ocr == "always" and not self.reads_pixels:
            raise ValueError("ocr: always needs stages.det and stages.rec to be enabled")
        if self.stages.seal.enabled and not self.stages.rec.enabled:
            raise ValueError("stages.seal needs stages.rec to be enabled")
        return self

    @model_validator(mode="after")
    def _int8_is_for_the_recogniser(self) -> Self:
        if any(self.precision_of(stage) == "int8" for stage in STAGE_MODELS if stage != "rec"):
            raise ValueError("only the recogniser runs in int8; use --precision rec=int8")
        return self

    @property
    def reads_pixels(self) -> bool:
        return self.ocr != "never" and self.stages.det.enabled and self.stages.rec.enabled

    @property
    def cache(self) -> Path:
        return self.cache_dir or Unix("pagelift").user_cache_path  # the same place on every system

    def on_gpu(self) -> Self:
        stages: dict[str, Stage] = {name: self.stages[name].on_gpu() for name in STAGE_MODELS}
        return self.model_copy(update={"stages": self.stages.model_copy(update=stages)})

    def backend_of(self, stage: StageName) -> BackendChoice:
        own = self.stages[stage].backend
        return self.backend if own == "auto" else own

    def precision_of(self, stage: StageName) -> Precision:
        return self.stages[stage].precision or self.precision or "fp32"

    def names_precision(self, stage: StageName) -> bool:
        return bool(self.stages[stage].precision or self.precision)

    def can_do_without(self, stage: StageName) -> bool:
        """Whether pages are still parsed if this stage's Paddle model is unavailable."""
        own = self.stages[stage]
        named = own.model != "auto" or own.backend != "auto" or getattr(own, "paddle_named", False)
        return STAGE_MODELS[stage].is_optional and not named

    def stages_in_use(self) -> list[StageName]:
        """The stages that some page could need."""
        idle: set[str] = set()
        if not self.reads_pixels:
            idle = {name for name, model in STAGE_MODELS.items() if model.only_for_ocr}
            if not self.stages.seal.enabled:
                idle.add("rec")
            if not self.stages.table.paddle_named:
                idle.add("table")
        return [name for name in STAGE_MODELS if self.stages[name].enabled and name not in idle]
