"""Send a page's doubts to the model, and take each reply that passes the checks."""

from __future__ import annotations

import re
from itertools import takewhile

from pagelift.config.dialects import Dialect
from pagelift.inference.context import Context
from pagelift.ocr.vlm import checks, placing, replies
from pagelift.ocr.vlm.client import Missed, Question, Reply, server_for
from pagelift.ocr.vlm.crops import Crop, crop_of
from pagelift.ocr.vlm.doubts import Doubt
from pagelift.ocr.vlm.replies import RefusedError, shown
from pagelift.records.errors import UnavailableError
from pagelift.records.items import Candidate, Word, usual_size
from pagelift.records.page import StageRun
from pagelift.records.state import PageState

# A reply may have this many tokens, so that a loop ends soon:
_TOKENS_FOR_A_MARK = {"text": 4, "formula": 8, "table": 5}
_SPARE_TOKENS = 100
_MOST_TOKENS = 6000
_EQUATION_NUMBER = re.compile(r"\((\d{1,3}(?:\.\d+)?[a-z]?)\)")
_NUMBER_GAP = 1.5  # ems from a formula to its number, at least
_QUOTED = 40  # characters


def read_again(page: PageState, doubts: list[Doubt], context: Context) -> None:
    with context.timed("vlm"), context.loader.clock_paused():
        try:
            server = server_for(context.settings.stages.vlm)
        except UnavailableError as error:
            _note_missed(page, str(error))
            return
        crops = [(doubt, crop) for doubt in doubts if (crop := _crop(page, doubt, server.dialect))]
        answers = server.ask_all([_question(doubt, crop) for doubt, crop in crops])
    for (doubt, crop), answer in zip(crops, answers, strict=True):
        if isinstance(answer, Missed):
            _note_missed(page, answer.cause)
            continue
        context.ran["vlm"] = StageRun(
            model=server.model, backend=server.dialect_name, device="server", precision="unknown"
        )
        try:
            _take(page, doubt, crop, answer, server.dialect)
        except RefusedError as error:
            what = repr(doubt.lines[0].text[:_QUOTED]) if doubt.lines else "some print"
            page.warn(f"the VLM's reading of {what} was refused, since it {error}", [doubt.box])


def _note_missed(page: PageState, cause: str) -> None:
    page.missed_vlm = True
    page.upright.warnings.append(f"the page lacks its second reading: {cause}")


def _crop(page: PageState, doubt: Doubt, dialect: Dialect) -> Crop | None:
    own = {word for line in doubt.lines for word in line.words}
    words = [
        word.box for block in page.blocks for line in block.lines for word in line.words if word not in own
    ]
    others = (
        words + [block.box for block in page.blocks if block.kind == "figure"]
        if doubt.task == "formula"
        else None
    )
    return crop_of(page.upright.canvas, doubt.box, usual_size(page.upright.lines), dialect, others)


def _question(doubt: Doubt, crop: Crop) -> Question:
    tokens = _SPARE_TOKENS + round(_TOKENS_FOR_A_MARK[doubt.task] * max(crop.marks, crop.letters))
    return Question(doubt.task, crop.png, min(tokens, _MOST_TOKENS))


def _take(page: PageState, doubt: Doubt, crop: Crop, reply: Reply, dialect: Dialect) -> None:
    """Check a reply and apply it to the page. If a check fails, raise RefusedError before changing anything."""
    block, ours = doubt.block or Candidate("paragraph", doubt.box, []), doubt.lines
    size = usual_size(ours or page.upright.lines)
    checks.check_whole(reply, ours)
    cells = replies.as_table(reply.text, dialect.table) if doubt.task == "table" else []
    if cells:
        pieces = [piece for cell in cells for piece in (*cell.pieces, replies.Piece(" "))]
    else:
        pieces = [replies.as_formula(reply.text)] if doubt.task == "formula" else replies.as_text(reply.text)
    number = _equation_number(block) if block.kind == "formula" else None
    checks.check_length(shown(pieces), crop, ours)
    checks.check_agreement(
        shown(pieces) + (number or ""), ours, not cells and any(piece.latex for piece in pieces)
    )
    if cells:
        block.cells = placing.table_cells(cells, ours, doubt.box, size)
        block.lines = [line for cell in block.cells for line in cell.lines]
        block.header_rows = max(
            (
                cell.row + 1
                for cell in takewhile(lambda one: one.is_head or not one.pieces, cells)
                if cell.is_head
            ),
            default=1,
        )
    elif doubt.is_inline:
        block.lines = placing.with_formula(block.lines, ours, pieces[0])
    elif doubt.task == "formula":
        latex = pieces[0].latex or ""
        block.latex = (
            f"{latex} \\tag{{{number}}}" if number and f"({number})" not in pieces[0].text else latex
        )
        if all(line.origin == "ocr" for line in ours):
            block.lines = [placing.line_of([Word(pieces[0].text, doubt.box)], doubt.box, size)]
    else:
        at = block.lines.index(ours[0]) if ours else 0
        block.lines = [
            *block.lines[:at],
            *placing.text_lines(pieces, ours, doubt.box, size),
            *block.lines[at + len(ours) :],
        ]
    page.upright.unread = [box for box in page.upright.unread if not doubt.box.holds_centre_of(box)]
    if not doubt.block:
        above = (
            at + 1
            for at, other in enumerate(page.blocks)
            if other.box.cy < block.box.y0 and other.box.x_overlap(block.box) > 0
        )
        page.blocks.insert(max(above, default=0), block)


def _equation_number(formula: Candidate) -> str | None:
    """Return the equation number that OCR read at a formula's right, or None. Models often leave it out."""
    words = sorted((word for line in formula.lines for word in line.words), key=lambda word: word.box.x1)
    if len(words) > 1 and words[-1].box.x0 - words[-2].box.x1 > _NUMBER_GAP * formula.size:
        return number[1] if (number := _EQUATION_NUMBER.fullmatch(words[-1].text)) else None
    return None
