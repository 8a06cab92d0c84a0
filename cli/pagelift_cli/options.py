"""The flags that several commands share."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from pagelift import ConfigError
from pagelift.config.backends import BACKENDS
from pagelift.config.stages import STAGE_MODELS
from pagelift.writers.formats import FORMATS

if TYPE_CHECKING:
    from pagelift.config.settings import Settings

FORMATS_HELP = (
    f"Output formats, separated by commas: {', '.join(FORMATS)}. json has one record per page, and doc is "
    "the whole document as JSON. pdf is a searchable copy, and overlay draws the blocks on each page."
)


def _option(*names: str, metavar: str | None = None, help: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=help, show_default=False)


Workers = Annotated[
    int | None,
    typer.Option(
        "-j",
        "--workers",
        min=1,
        metavar="N",
        help="The number of worker processes. [default: one per core, if memory allows]",
    ),
]
PageTimeout = Annotated[
    float, typer.Option(min=0, metavar="SECONDS", help="Fail a page that takes longer; 0 for no limit.")
]
KeepHeaders = Annotated[
    bool, _option("--keep-headers", help="Keep running headers, footers and page numbers on every page.")
]
Password = Annotated[
    str | None,
    typer.Option(envvar="PAGELIFT_PASSWORD", metavar="TEXT", help="The password of encrypted PDFs."),
]
PageMarks = Annotated[
    bool, _option("--page-marks", help="Put <!-- page 3 --> where each page begins, in Markdown.")
]
Comments = Annotated[
    bool, _option("--comments", help="Put reviewers' comments in the text, beside what they mark.")
]
ChunkSize = Annotated[
    int | None,
    _option(metavar="CHARACTERS", help="Maximum length of a chunk, for the chunks format. [default: 2000]"),
]
AsJson = Annotated[bool, _option("--json", help="Print JSON.")]


def _setting(*names: str, metavar: str | None = None, help: str) -> Any:
    return typer.Option(
        *names, metavar=metavar, help=help, show_default=False, rich_help_panel="Pipeline options"
    )


def _pipeline(
    config: Annotated[
        str | None,
        _setting(
            "-c",
            "--config",
            metavar="FILE|PRESET",
            help="A pipeline in pagelift's or PaddleX's YAML, or a preset: default or paddle.",
        ),
    ] = None,
    model: Annotated[
        list[str] | None,
        _setting(
            metavar="STAGE=NAME|DIR",
            help=f"Choose a stage's model. Repeatable. Stages: {', '.join(STAGE_MODELS)}. "
            "det finds lines of text, and rec reads them.",
        ),
    ] = None,
    backend: Annotated[
        list[str] | None,
        _setting(
            metavar="[STAGE=]NAME",
            help=f"The runtime for all models, or for one stage's: auto, {', '.join(BACKENDS)}. Repeatable.",
        ),
    ] = None,
    shape: Annotated[
        list[str] | None,
        _setting(
            metavar="STAGE=MIN:OPT:MAX",
            help="The range of a model's input shapes, as in det=1x3x32x32:1x3x1024x768:1x3x1280x1280. Repeatable.",
        ),
    ] = None,
    precision: Annotated[
        list[str] | None,
        _setting(metavar="[STAGE=]NAME", help="auto, fp32, fp16 or bf16; rec also takes int8. Repeatable."),
    ] = None,
    device: Annotated[
        str | None,
        _setting(
            "--device",
            metavar="DEVICE",
            help="Where models run: auto, cpu, gpu, or chosen GPUs as in gpu:0,1.",
        ),
    ] = None,
    gpu_memory: Annotated[
        str | None, _setting(metavar="SIZE", help="Memory limit for each GPU, such as 4GB.")
    ] = None,
    ocr: Annotated[
        str | None,
        _setting(
            metavar="WHEN", help="When to use OCR: auto (where text is missing or wrong), always or never."
        ),
    ] = None,
    lang: Annotated[
        str | None, _setting(metavar="CODE", help="The language of scans, such as ru or ko.")
    ] = None,
    formula: Annotated[bool, _setting("--formula", help="Convert formulas on scans to LaTeX.")] = False,
    seal: Annotated[bool, _setting("--seal", help="Read the curved text of stamps.")] = False,
    unwarp: Annotated[
        bool, _setting("--unwarp", help="Flatten photographed pages with the UVDoc model.")
    ] = False,
    vlm: Annotated[
        str | None,
        _setting(
            metavar="URL", help="Send uncertain text and formulas to this vision-language model server."
        ),
    ] = None,
    assignments: Annotated[
        list[str] | None,
        _setting(
            "--set",
            metavar="KEY=VALUE",
            help="Set any key that `pagelift config` prints, as in dpi=300. Repeatable.",
        ),
    ] = None,
    models_dir: Annotated[
        Path | None, _setting(metavar="DIR", help="Load models only from here.  [env: PAGELIFT_MODELS_DIR]")
    ] = None,
    cache_dir: Annotated[
        Path | None,
        _setting(
            metavar="DIR", help="The folder for downloads and compiled models. [env: PAGELIFT_CACHE_DIR]"
        ),
    ] = None,
    offline: Annotated[bool, _setting("--offline", help="Download nothing.")] = False,
    quiet: Annotated[bool, _option("-q", "--quiet", help="Print only errors and warnings.")] = False,
    verbose: Annotated[
        bool, _option("-v", "--verbose", help="Print timings, tracebacks and libraries' output.")
    ] = False,
) -> "Settings":
    from pagelift.config.flags import flag_layers
    from pagelift.config.load import Layer, load_settings
    from pagelift_cli import display

    display.start(quiet, verbose)
    per_stage = {
        "model": model or [],
        "backend": backend or [],
        "shape": shape or [],
        "precision": precision or [],
    }
    plain = {"device": device, "gpu_memory": gpu_memory, "ocr": ocr, "lang": lang, "offline": offline or None}
    folders = {"models_dir": models_dir, "cache_dir": cache_dir}
    switches = {"formula": formula, "seal": seal, "unwarp": unwarp}
    stages = [f"stages.{stage}.enabled=true" for stage, is_on in switches.items() if is_on]
    address = [] if vlm is None else [Layer.of("--vlm", "stages.vlm.url", vlm)]
    return load_settings(
        config, [*address, *flag_layers(per_stage, {**plain, **folders}, [*stages, *(assignments or [])])]
    )


def with_pipeline(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the pipeline flags. It receives what they add up to as its first argument."""
    own = list(inspect.signature(command).parameters.values())[1:]
    shared = inspect.signature(_pipeline).parameters

    @functools.wraps(command)
    def wrapped(**given: Any) -> None:
        from pagelift.system.scratch import ensure_temporary_folder

        settings = _pipeline(**{name: given.pop(name) for name in shared})
        try:
            ensure_temporary_folder(settings.cache)
        except OSError as error:
            raise ConfigError(
                "no temporary file can be written; give a folder with --cache-dir or TMPDIR"
            ) from error
        command(settings, **given)

    parameters = [*own, *shared.values()]
    wrapped.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    wrapped.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return wrapped


def with_output_flags(settings: "Settings", **flags: bool | int | None) -> "Settings":
    """A flag that was not given is False or None."""
    from pagelift.config.settings import SMALLEST_CHUNK

    if (chunk_size := flags["chunk_size"]) is not None and chunk_size < SMALLEST_CHUNK:
        raise ConfigError(f"--chunk-size {chunk_size}: give at least {SMALLEST_CHUNK} characters")
    given = {name: value for name, value in flags.items() if value}
    return settings.model_copy(update={"output": settings.output.model_copy(update=given)})
