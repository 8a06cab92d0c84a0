"""Extract one page: run each stage over its state, and build its record.

    lines ─► page model ─► decoder ─► fill tables and formulas ─► order

The document model (document/finish.py) and the writers then work on the records of all pages.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial

from pagelift import text_layer
from pagelift.forms import stage as forms_stage
from pagelift.geometry.boxes import Box, rounded_within, runs, union
from pagelift.inference.context import Context
from pagelift.inputs.base import InputFile
from pagelift.inputs.pdf.canvas import PdfCanvas
from pagelift.inputs.pdf.comments import read_comments
from pagelift.layout import alt_text, declared_headings, order, paddle
from pagelift.layout.blocks import to_blocks
from pagelift.layout.evidence import measure
from pagelift.layout.heuristics import stage as heuristics
from pagelift.layout.lines import stage as lines_stage
from pagelift.layout.model import stage as page_model
from pagelift.maths import model as formula_model
from pagelift.maths import stage as maths_stage
from pagelift.ocr import render
from pagelift.ocr.straighten import orientation, unwarp
from pagelift.ocr.vlm import stage as vlm_stage
from pagelift.ocr.words import ocr_words
from pagelift.records.extracted import Evidence, ExtractedPage
from pagelift.records.items import Candidate, body_size
from pagelift.records.page import Annotation, BBox, FormField, Page
from pagelift.records.state import PageState
from pagelift.records.text.rows import lines_as_read
from pagelift.records.upright import UprightPage
from pagelift.review import confidence, warnings
from pagelift.tables import icons
from pagelift.tables import stage as tables_stage

Stage = Callable[[PageState, Context], None]


def _read_pixels(page: PageState, context: Context) -> None:
    """Run the stage in ocr/page.py. Its code is loaded for the first page that has no text layer."""
    if page.image is not None:
        from pagelift.ocr.page import run

        run(page, context)


def _read_seals(page: PageState, context: Context) -> None:
    """Run the stage in ocr/seal.py. Its code is loaded only if it is switched on."""
    if context.settings.stages.seal.enabled:
        from pagelift.ocr.seal import run

        run(page, context)


def _check_sums(page: PageState, context: Context) -> None:
    """Run the stage in tables/sums. Its code is loaded for the first page that has a table."""
    if any(block.cells for block in page.blocks):
        from pagelift.tables.sums.stage import run

        run(page, context)


# Each stage looks at the page's state, and does nothing where it does not apply.
LINES: tuple[Stage, ...] = (
    text_layer.run,
    render.run,
    orientation.run,
    unwarp.run,
    _read_pixels,
    lines_stage.run,
    forms_stage.run,
    icons.run,
)
_EVIDENCE = paddle.run, _read_seals, declared_headings.run
_BLOCKS = page_model.run, heuristics.run
_FILL = tables_stage.run, _check_sums, maths_stage.run, alt_text.run
_OPTIONAL_MODELS = formula_model.run, vlm_stage.run
STAGES = (*LINES, *_EVIDENCE, *_BLOCKS, *_FILL, order.run, *_OPTIONAL_MODELS, warnings.run, confidence.run)


def extract_page(
    document: InputFile, number: int, name: str, context: Context, stages: Iterable[Stage] = STAGES
) -> tuple[ExtractedPage, PageState]:
    with context.timed("render"):
        state = PageState(document.page(number))
    for stage in stages:
        stage(state, context)
    with context.timed("structure"):
        upright, bounds = state.upright, state.source.canvas.bounds
        asides = _asides(upright)
        page = Page(
            source=name,
            page=number,
            label=state.source.label,
            width=round(bounds.width, 2),
            height=round(bounds.height, 2),
            unit=state.source.unit,
            rotation=upright.rotation,
            frame="page" if state.unwarped is None else "unwarped",
            blocks=to_blocks([*state.blocks, *asides], partial(_on_page, state)),
            fields=_fields(state) or None,
            annotations=_annotations(state) or None,
            stages=dict(sorted(context.ran.items())),
            confidence=round(state.confidence, 2),
            warnings=list(dict.fromkeys(upright.warnings)),
            notices=list(dict.fromkeys(state.notices)) or None,
        )
        evidence = measure(state.blocks, upright)
        evidence += [Evidence(watermark=True, reason=aside.reason) for aside in asides]
        extracted = ExtractedPage(
            page=page,
            evidence=evidence,
            page_count=document.page_count,
            metadata=document.metadata,
            body_size=round(body_size(state.blocks), 2),
            tagged=state.tagged,
            ocr_words=ocr_words([*state.blocks, *asides], upright),
            has_unseen_text=upright.has_unseen_text or state.source.has_unseen_text,
            places={text: [_on_page(state, box) for box in boxes] for text, boxes in state.places.items()},
        )
    return extracted, state


def _asides(upright: UprightPage) -> list[Candidate]:
    """Return watermarks, line numbers and ruby as footer blocks, so that the text formats leave them out."""
    groups = [([line], "it is a watermark") for line in upright.watermarks]
    groups += [
        (upright.line_numbers, "it counts the lines"),
        (upright.readings, "it gives the readings of words"),
    ]
    return [
        Candidate("footer", union(line.box for line in lines), lines, reason=reason)
        for lines, reason in groups
        if lines
    ]


def _fields(state: PageState) -> list[FormField]:
    rows = runs(state.fields + state.entries, lambda field: (field.box.y0, field.box.cy))
    return [
        FormField(name=f.name, label=f.label, value=f.value, checked=f.checked, bbox=_on_page(state, f.box))
        for row in rows
        for f in sorted(row, key=lambda field: field.box.x0)
    ]


def _annotations(state: PageState) -> list[Annotation]:
    canvas = state.source.canvas
    if not (isinstance(canvas, PdfCanvas) and canvas.page.first_annot):
        return []
    words = [
        word._replace(box=state.upright.on_page(word.box), spaced=word.spaced or not at)
        for block in state.blocks
        for line in lines_as_read(block)
        for at, word in enumerate(line.words)
    ]
    return sorted(read_comments(canvas, words), key=lambda annotation: annotation.bbox[1])


def _on_page(state: PageState, box: Box) -> BBox:
    """Map a box from the upright page to the page as a viewer shows it."""
    _, _, right, foot = state.source.canvas.bounds
    return rounded_within(state.upright.on_page(box), right, foot)
