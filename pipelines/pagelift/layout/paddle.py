"""Paddle's layout models: labelled boxes, and from PP-DocLayoutV2 on their reading order."""

from __future__ import annotations

from pagelift.config.catalog import PAGE_MODEL
from pagelift.config.load import default_settings
from pagelift.config.settings import Layout
from pagelift.geometry.arrays import Array
from pagelift.geometry.boxes import Box
from pagelift.inference import paddlex_bridge, samples
from pagelift.inference.context import Context
from pagelift.inference.engine import Model
from pagelift.records.items import Region
from pagelift.records.page import BlockType
from pagelift.records.state import PageState

_CLASSES: dict[BlockType, str] = {
    "heading": "doc_title paragraph_title title",
    "paragraph": "abstract aside_text content formula_number reference reference_content text vertical_text list",
    "caption": "figure_title table_title chart_title figure_table_chart_title",
    "figure": "chart figure image",
    "table": "table",
    "formula": "display_formula formula",
    "code": "algorithm",
    "footnote": "footnote vision_footnote",
    "header": "header header_image number",  # a page number goes to the foot if that is where it stands
    "footer": "footer footer_image",
    "seal": "seal",
}
KINDS = {label: kind for kind, labels in _CLASSES.items() for label in labels.split()}
# It lies within a line of text, which must stay whole.
IGNORED = ("inline_formula",)
_PICTURE_SIDE = 1200  # pixels; the models take 800 or fewer
_USUAL_THRESHOLD = 0.5  # a region's score
_THRESHOLDS = {"PP-DocLayoutV3": 0.3, "PP-DocLayoutV4": 0.3}  # as in PaddleX's pipelines
_ORDER_THRESHOLD = 0.5  # a region with a lower score is evidence of a type, but has no say in the order
_SAMPLE_SCORE = 0.2  # that any sound model gives the sample's text


def run(page: PageState, context: Context) -> None:
    settings, upright = context.settings.stages.layout, page.upright
    if not settings.enabled or not (upright.lines or upright.pictures):
        return
    scanned = not upright.from_text_layer and context.settings.reads_pixels and settings.model != PAGE_MODEL
    if settings.paddle_named or (
        scanned and context.is_available("layout", "the built-in layout model is used alone")
    ):
        scale = _PICTURE_SIDE / max(upright.canvas.bounds[2:])
        with context.using("layout") as model:
            page.regions = find_regions(model, settings, upright.canvas.draw(scale), scale)


def find_regions(model: Model, settings: Layout, image: Array, scale: float) -> list[Region]:
    """Run a Paddle layout model on an image, and return its regions in points. `scale` is pixels per point."""
    usual = _THRESHOLDS.get(model.folder.name, _USUAL_THRESHOLD)
    options: dict[str, object] = {
        "threshold": usual if settings.threshold is None else settings.threshold,
        "layout_nms": True,
    }
    ordered = type(paddlex_bridge.predictor(model)).__name__.startswith("LayoutAnalysis")
    if ordered:
        options["layout_shape_mode"] = "rect"
    regions = []
    for index, found in enumerate(paddlex_bridge.predict(model, image, **options)["boxes"]):
        label, box = found["label"].lower(), Box(*map(float, found["coordinate"])).scale(1 / scale)
        kind = KINDS.get(label, "paragraph")
        if label == "number" and box.cy * scale > image.shape[0] / 2:
            kind = "footer"
        if label not in IGNORED:
            order = index if ordered and found["score"] >= _ORDER_THRESHOLD else None
            regions.append(Region(kind, box, found["score"], order))
    return regions


def sample_fault(model: Model) -> str | None:
    settings = default_settings().stages.layout.model_copy(update={"threshold": _SAMPLE_SCORE})
    regions = find_regions(model, settings, samples.page(), 1)
    is_found = any(region.box.holds_centre_of(line) for region in regions for line in samples.LINES)
    return None if is_found else "finds no region"
