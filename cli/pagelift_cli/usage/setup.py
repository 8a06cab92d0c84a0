"""The commands that show or prepare the settings, the models and the installation."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from pagelift_cli.options import (
    AsJson,
    with_pipeline,
)

if TYPE_CHECKING:
    from pagelift.config.settings import Settings


@with_pipeline
def config(settings: "Settings") -> None:
    """Print the effective settings as YAML, for use with --config.

    \b
    Example:
      pagelift config -c paddle --backend det=openvino > pipeline.yaml
    """
    from pagelift.config.load import dump_settings

    sys.stdout.buffer.write(dump_settings(settings).encode())


@with_pipeline
def list_models(settings: "Settings", as_json: AsJson = False) -> None:
    """Show each stage's model, and whether it is on this machine."""
    from pagelift_cli.commands.models import show_models

    show_models(settings, as_json)


@with_pipeline
def pull(
    settings: "Settings",
    names: Annotated[
        list[str] | None,
        typer.Argument(metavar="[NAME]...", help="Models to download.  [default: the pipeline's]"),
    ] = None,
) -> None:
    """Download official models.

    They come from huggingface.co, or from the mirror in HF_ENDPOINT.

    \b
    Examples:
      pagelift models pull
      pagelift models pull --lang ko
      pagelift models pull PP-OCRv6_medium_rec
    """
    from pagelift_cli.commands.models import pull_models

    pull_models(settings, names or [])


@with_pipeline
def warmup(settings: "Settings") -> None:
    """Download and compile the models ahead of the first run.

    \b
    Example:
      pagelift warmup --backend tensorrt --precision rec=fp16
    """
    from pagelift_cli.commands.warmup import warm_up

    warm_up(settings)


@with_pipeline
def doctor(settings: "Settings", as_json: AsJson = False) -> None:
    """Check devices, backends and models, and suggest fixes."""
    from pagelift_cli.commands.doctor import show_doctor

    show_doctor(settings, as_json)


def install(
    extras: Annotated[list[str], typer.Argument(metavar="EXTRA...", help="Such as gpu, serve, vlm or ray.")],
    index: Annotated[
        str | None, typer.Option(metavar="URL", help="An extra package index, as for paddle-gpu.")
    ] = None,
) -> None:
    """Install optional features, such as GPU support or the server.

    \b
    Example:
      pagelift install gpu serve
    """
    from pagelift_cli import display
    from pagelift_cli.commands.install import install_extras

    display.start(quiet=False, verbose=False)
    install_extras(extras, index)


def schema() -> None:
    """Print the JSON Schema of a page."""
    import json

    from pagelift.records.page import Page

    print(
        json.dumps(
            {"$schema": "https://json-schema.org/draft/2020-12/schema", **Page.model_json_schema()}, indent=2
        )
    )
