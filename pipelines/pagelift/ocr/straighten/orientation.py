"""Classify a page image's orientation in steps of 90 degrees."""

from __future__ import annotations

import numpy as np

from pagelift.geometry.arrays import Array
from pagelift.geometry.imaging import normalise, resize
from pagelift.inference import samples
from pagelift.inference.context import Context
from pagelift.inference.engine import Model
from pagelift.records.state import PageState

_MOST_VIEWS = 3


def run(page: PageState, context: Context) -> None:
    wanted = page.needs_ocr and context.settings.stages.orientation.enabled
    if (
        wanted
        and page.image is not None
        and context.is_available("orientation", "pages are taken to be upright")
    ):
        with context.using("orientation") as model:
            page.rotations = likely_rotations(model, page.image)


def likely_rotations(model: Model, image: Array) -> list[int]:
    """Degrees by which the text is turned clockwise, the likeliest first."""
    side = model.info.range.opt[2]
    scale = model.folder.step("ResizeImage").get("resize_short", side) / min(image.shape[:2])
    norm = model.folder.step("NormalizeImage")
    # The model sees a square. One in the middle serves for a page; a long receipt gets a few.
    height, width = image.shape[:2]
    window = max(1, round(side / scale))
    views = min(_MOST_VIEWS, max(height, width) // min(height, width))
    votes = []
    for view in range(views):
        share = (view + 1) / (views + 1)
        top = round((height - window) * (share if height > width else 0.5))
        left = round((width - window) * (0.5 if height > width else share))
        square = resize(image[top : top + window, left : left + window], side, side)
        votes.append(model.engine([normalise(square, norm.get("mean"), norm.get("std"))])[0][0])
    labels = model.folder.config["PostProcess"]["Topk"]["label_list"]
    if len(labels) != len(votes[0]):
        raise model.folder.mismatch("label_list", len(labels), len(votes[0]))
    return [int(labels[index]) for index in np.argsort(-np.sum(votes, axis=0))]


def sample_fault(model: Model) -> str | None:
    upside_down = np.ascontiguousarray(samples.page()[::-1, ::-1])
    rotations = [likely_rotations(model, image)[0] for image in (samples.page(), upside_down)]
    return None if rotations == [0, 180] else "misjudges which way is up"
