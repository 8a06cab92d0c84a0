"""The `models` commands."""

from __future__ import annotations

import json
from collections.abc import Sequence

from pagelift.config.catalog import PYMUPDF
from pagelift.config.settings import STAGES, Settings, StageName
from pagelift.core.errors import HubUnreachableError, ModelMissingError, UnavailableError
from pagelift.inference.backends.table import formats_of
from pagelift.inference.models.store import ModelStore
from pagelift.inference.placement import choose_gpus, place
from pagelift_cli import display
from pagelift_cli.tables import print_table


def show_models(settings: Settings, as_json: bool) -> None:
    store = ModelStore(settings)
    entries: list[dict[str, object]] = [
        {"stage": "layout", "model": PYMUPDF, "status": "built in", "path": None}
    ]
    listed = set()
    for stage in STAGES:
        if settings.stages[stage].model == PYMUPDF:
            continue
        folder = next(iter(store.at_hand(stage)), None)
        status = ("here" if folder else "missing") + ("" if settings.stages[stage].enabled else ", stage off")
        name = folder.path.name.removesuffix("_onnx") if folder else store.wanted(stage)[0]
        entries.append({"stage": stage, "model": name, "status": status, "path": folder and str(folder.path)})
        listed.add(folder)
    for folder in store.everything():
        if folder not in listed:
            entries.append(
                {"stage": None, "model": folder.path.name, "status": "here", "path": str(folder.path)}
            )
    if as_json:
        print(json.dumps(entries, indent=2))
    else:
        print_table(
            [["STAGE", "MODEL", "STATUS", "PATH"], *([str(v or "-") for v in e.values()] for e in entries)]
        )


def pull_models(settings: Settings, names: Sequence[str]) -> None:
    gpu, failures = next(iter(choose_gpus(settings)), None), list[ModelMissingError]()
    stages = [stage for stage in settings.stages_in_use() if settings.stages[stage].model != PYMUPDF]
    # A model given by name is fetched in the format that the run's own backend reads.
    wanted: list[tuple[StageName, str | None]] = [("det", name) for name in names] or [
        (s, None) for s in stages
    ]
    with display.progress():
        for stage, name in wanted:
            formats = formats_of(place(settings, stage, gpu).backends)
            try:
                folder = ModelStore(settings).get(stage, formats, name=name)[0]
            except ModelMissingError as error:
                failures.append(error)
                if isinstance(error, HubUnreachableError):
                    break
            else:
                display.say(f"{folder.path.name} is in {folder.path}")
    if failures:
        raise UnavailableError("\n".join([*(error.cause for error in failures[:-1]), str(failures[-1])]))
