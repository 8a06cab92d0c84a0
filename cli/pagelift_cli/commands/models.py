"""The `models` commands."""

from __future__ import annotations

import json
from collections.abc import Sequence

from pagelift.config.catalog import PAGE_MODEL
from pagelift.config.settings import Settings
from pagelift.config.stages import STAGE_MODELS, StageName
from pagelift.inference.models.folder import ModelFolder
from pagelift.inference.models.store import PULL_ADVICE, ModelStore
from pagelift.inference.placement import choose_gpus, place
from pagelift.records.errors import HubUnreachableError, ModelMissingError, UnavailableError
from pagelift_cli import display
from pagelift_cli.tables import print_table

_INSTEAD_OF_PULLING = (
    "Set HF_ENDPOINT to a mirror of huggingface.co, or copy the model's folder from another machine "
    "into a folder that you give to --models-dir"
)


def show_models(settings: Settings, as_json: bool) -> None:
    store = ModelStore(settings)
    entries: list[dict[str, object]] = [
        {"stage": "layout", "model": PAGE_MODEL, "status": "built in", **_place_of(None)}
    ]
    listed = set()
    for stage in STAGE_MODELS:
        if settings.stages[stage].model == PAGE_MODEL:
            continue
        folder = next(iter(store.at_hand(stage)), None)
        status = ("here" if folder else "missing") + ("" if settings.stages[stage].enabled else ", stage off")
        name = folder.path.name.removesuffix("_onnx") if folder else store.wanted(stage)[0]
        entries.append({"stage": stage, "model": name, "status": status, **_place_of(folder)})
        listed.add(folder)
    for folder in store.everything():
        if folder not in listed:
            entries.append({"stage": None, "model": folder.path.name, "status": "here", **_place_of(folder)})
    if as_json:
        print(json.dumps(entries, indent=2))
    else:
        print_table(
            [
                ["STAGE", "MODEL", "STATUS", "PATH", "REVISION"],
                *([str(v or "-") for v in e.values()] for e in entries),
            ]
        )


def _place_of(folder: ModelFolder | None) -> dict[str, str | None]:
    return {"path": str(folder.path) if folder else None, "revision": folder.revision if folder else None}


def _stage_of(name: str) -> StageName:
    fallback: StageName = "rec" if name.endswith("_rec") else "det"
    return next((stage for stage in STAGE_MODELS if name in STAGE_MODELS[stage].official), fallback)


def pull_models(settings: Settings, names: Sequence[str]) -> None:
    gpu, failures = next(iter(choose_gpus(settings)), None), list[ModelMissingError]()
    stages = [stage for stage in settings.stages_in_use() if settings.stages[stage].model != PAGE_MODEL]
    # A model given by name is fetched in the format that its stage's backend reads.
    wanted: list[tuple[StageName, str | None]] = [(_stage_of(name), name) for name in names]
    if not wanted:
        wanted = [(stage, None) for stage in stages]
    with display.progress():
        for stage, name in wanted:
            try:
                folder = ModelStore(settings).get(stage, place(settings, stage, gpu), name=name)[0]
            except ModelMissingError as error:
                failures.append(error)
                if isinstance(error, HubUnreachableError):
                    break
            else:
                display.say(f"{folder.path.name} is in {folder.path}")
    if failures:
        last = str(failures[-1]).replace(PULL_ADVICE, _INSTEAD_OF_PULLING)
        raise UnavailableError("\n".join([*(error.cause for error in failures[:-1]), last]))
