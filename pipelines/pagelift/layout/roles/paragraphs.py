"""Group lines into paragraphs, list items and the other blocks of running text."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

from pagelift.geometry.boxes import Box, components, touching, union
from pagelift.layout.columns import by_column
from pagelift.layout.roles.contents import find_entries
from pagelift.layout.roles.lists import marker_of
from pagelift.records.items import Candidate, Region, TextLine
from pagelift.records.page import BlockType
from pagelift.records.text.joining import is_bullet, is_cjk, mostly_cjk, starts_in_lower_case
from pagelift.records.text.rows import Row, in_order, into_rows

_RUNNING_TEXT = ("paragraph", "list_item")
_MOSTLY_INSIDE = 0.6  # of a line's area
_CODE_GAP, _CODE_INDENT = 3, 1.5  # ems between two parts of one listing: down, and across
_MOST_ROWS = 5  # in a heading, a header or a footer
# Lengths are in ems, unless they are said to be shares.
_REACH_ACROSS, _REACH_DOWN = 0.35, 0.45  # lines this close are neighbours
_TYPEWRITTEN_SHARE, _CODE_SIGNS_SHARE = 0.7, 0.02  # of a page's words, and of a block's characters
_EXTRA_LEADING, _WIDEST_LEADING, _TIGHTEST_LEADING = 0.45, 1.8, -0.1
_SIZE_CHANGE, _SIZE_CHANGE_ON_SCANS = 1.12, 1.3  # ratios that start a new block
_FLUSH, _SHORT_CJK_LINE = 2.5, 3  # from the left margin, and from the right
_HALF_EMPTY_SHARE, _SHORT_LINE_SHARE = 0.55, 0.3  # of the block's width, left empty
_LEAST_INDENT, _MOST_INDENT = 0.8, 5
_SAME_SIZE_SHARE, _SAME_COLUMN_SHARE, _SAME_EDGE = 0.1, 0.8, 0.5  # for two parts of one paragraph
_SAME_SIZE_SHARE_ON_SCANS = 0.4  # OCR may misjudge the size of a single line
_MOST_OVERLAP, _LINE_GAP, _CJK_LINE_GAP, _FULL_CJK_LINE = 0.3, 0.8, 1.3, 12
_BULLET_OVERLAP_SHARE, _BULLET_GAP = 0.4, 3
_SENTENCE_ENDS = tuple('.!?:;。！？：；”")')


def label_lines(lines: Sequence[TextLine], regions: Sequence[Region]) -> dict[TextLine, Region]:
    """Each line's region: the one that names it, or the smallest that holds most of it."""
    labels = {}
    boxed = sorted((region for region in regions if region.lines is None), key=lambda region: region.box.area)
    for line in lines:
        if region := next((r for r in boxed if line.box.share_in(r.box) > _MOSTLY_INSIDE), None):
            labels[line] = region
    return labels | {line: region for region in regions for line in region.lines or ()}


def group_text(
    lines: Sequence[TextLine], labels: Mapping[TextLine, Region], gutters: Sequence[Box]
) -> list[Candidate]:
    """Lines with no region, or with one that proved wrong, are grouped by their neighbours."""
    groups: dict[Region, list[TextLine]] = {}
    loose = []
    entries = find_entries([line for line in lines if not (line in labels and labels[line].declared_by)])
    listed = {line for entry in entries for line in entry}
    for line in (line for line in lines if line not in listed):
        region = labels.get(line)
        if region and region.kind not in ("table", "figure", "seal"):
            groups.setdefault(region, []).append(line)
        else:
            loose.append(line)
    candidates: list[Candidate] = []
    for region, members in groups.items():
        if region.declared_by:
            candidates.append(
                Candidate("heading", union(line.box for line in members), in_order(members), region)
            )
            continue
        columns = [members] if region.kind == "formula" else by_column(members, gutters)
        for column in columns:
            too_long = region.kind in ("header", "footer", "heading") and len(into_rows(column)) > _MOST_ROWS
            candidates += _blocks(column, "paragraph" if too_long else region.kind, region)
    for members in _neighbourhoods(loose):
        for column in by_column(members, gutters):
            candidates += _blocks(column, "paragraph", None)
    for entry in entries:
        kind = _kind_of(into_rows(entry), "paragraph")
        candidates.append(
            Candidate(kind, union(line.box for line in entry), entry, labels.get(entry[0]), listed=True)
        )
    return _with_stray_bullets_joined(candidates)


def _neighbourhoods(lines: Sequence[TextLine]) -> list[list[TextLine]]:
    def reach(line: TextLine) -> Box:
        return line.box.grow(_REACH_ACROSS * line.size, _REACH_DOWN * line.size)

    pairs = touching([reach(line) for line in lines])
    return components(lines, ((a, b) for a, b in pairs if lines[a].rotation == lines[b].rotation))


def _blocks(lines: list[TextLine], kind: BlockType, region: Region | None) -> Iterator[Candidate]:
    rows = into_rows(lines)
    parts = _split(rows, kind) if kind in (*_RUNNING_TEXT, "footnote", "heading") else [rows]
    for part in parts:
        members = [line for row in part for line in row.lines]
        yield Candidate(_kind_of(part, kind), union(line.box for line in members), members, region)


def _kind_of(rows: Sequence[Row], kind: BlockType) -> BlockType:
    if kind not in _RUNNING_TEXT:
        return kind
    words = [word for row in rows for line in row.lines for word in line.words]
    if marker_of(rows[0].text):
        return "list_item"
    address = "://" in rows[0].text and " " not in rows[0].text
    return "code" if all(word.style.code for word in words) and not address else "paragraph"


def correct_code_labels(candidates: Sequence[Candidate]) -> None:
    """Typewritten prose is monospaced too. Where most of a page is, only the signs of code make it code."""
    code = [
        candidate
        for candidate in candidates
        if candidate.kind == "code" and not (candidate.region and candidate.region.kind == "code")
    ]
    words = [word for candidate in candidates for line in candidate.lines for word in line.words]
    typewritten = sum(word.style.code for word in words) > _TYPEWRITTEN_SHARE * len(words)
    listings = [
        candidate for candidate in candidates if candidate.kind == "code" and len(candidate.lines) > 1
    ]
    for candidate in code:
        signs = sum(candidate.text.count(sign) for sign in "(){}[]=;<>_/$#*")
        is_alone = len(candidate.lines) == 1 and not any(
            _is_one_listing(candidate, other) or _is_one_listing(other, candidate) for other in listings
        )
        if signs < _CODE_SIGNS_SHARE * len(candidate.text) and (typewritten or is_alone):
            candidate.label = "paragraph"
    if typewritten:
        for line in (line for one in candidates if one.label != "code" for line in one.lines):
            line.words = [word._replace(style=word.style._replace(code=False)) for word in line.words]


def _split(rows: list[Row], kind: BlockType) -> Iterator[list[Row]]:
    extent = union(row.box for row in rows)
    gaps = sorted(below.box.y0 - above.box.y1 for above, below in pairwise(rows))
    leading = max(gaps[len(gaps) // 6], _TIGHTEST_LEADING * rows[0].size) if gaps else 0.0
    part = [rows[0]]
    for above, row in pairwise(rows):
        if _starts_block(part, above, row, extent, leading, kind):
            yield part
            part = []
        part.append(row)
    yield part


def _starts_block(
    part: list[Row], above: Row, row: Row, extent: Box, leading: float, kind: BlockType
) -> bool:
    em = min(above.size, row.size)
    if row.box.y0 - above.box.y1 > min(leading + _EXTRA_LEADING * em, _WIDEST_LEADING * em):
        return True
    starts_a_note = row.lines[0].words[0].style.superscript and (
        kind == "footnote" or above.text.endswith(".")
    )
    if row.lines[0].has_drop_cap or starts_a_note:
        return True
    if row.lines[0].is_field or (above.lines[-1].is_field and not marker_of(above.text)):
        return True
    tolerance = _SIZE_CHANGE if row.lines[0].origin == "pdf" else _SIZE_CHANGE_ON_SCANS
    if max(above.size, row.size) > tolerance * em and min(len(above.text), len(row.text)) > 3:
        return True
    if kind == "heading" or all(word.style.code for line in row.lines for word in line.words):
        return False
    spare = extent.x1 - above.box.x1
    room = spare > row.lines[0].words[0].box.width + em
    ended = above.text.endswith(_SENTENCE_ENDS)
    if marker := marker_of(row.text):
        sure = is_bullet(marker) and marker[0] not in "-–—*"
        return sure or room or ended or (bool(marker_of(part[0].text)) and row.box.x0 < part[0].box.x0 + em)
    if above.bold and not row.bold and room and len(part) <= 2 and not starts_in_lower_case(row.text):
        return True
    # Nothing but its end leaves a line of Chinese short, or a line of prose less than half full.
    is_short = spare > (_SHORT_CJK_LINE * em if mostly_cjk(above.text) else _HALF_EMPTY_SHARE * extent.width)
    flush = abs(above.box.x0 - extent.x0) < _FLUSH * em and not above.text.endswith(("-", ",", "，"))
    if flush and room and is_short:
        return not starts_in_lower_case(row.text)
    indent = row.box.x0 - above.box.x0
    indented = _LEAST_INDENT * em < indent < _MOST_INDENT * em and not marker_of(part[0].text)
    is_set_apart = indented or spare > _SHORT_LINE_SHARE * extent.width
    return ended and room and is_set_apart and not starts_in_lower_case(row.text)


def rejoin(candidates: Sequence[Candidate]) -> list[Candidate]:
    """Undo a model's cut in the middle of a sentence or a listing. `candidates` are in reading order."""
    result: list[Candidate] = []
    for candidate in candidates:
        is_prose = candidate.kind == "paragraph" and not candidate.caption_of
        if result and (
            _is_one_listing(result[-1], candidate) or (is_prose and _runs_into(result[-1], candidate))
        ):
            last = result[-1]
            last.lines, last.box = last.lines + candidate.lines, union((last.box, candidate.box))
        else:
            result.append(candidate)
    return result


def _is_one_listing(above: Candidate, below: Candidate) -> bool:
    close = below.box.cy - above.box.y1 > 0 and below.box.y0 - above.box.y1 < _CODE_GAP * above.size
    aligned = above.box.x_overlap(below.box) > -_CODE_INDENT * above.size
    return above.kind == below.kind == "code" and close and aligned


def _runs_into(above: Candidate, below: Candidate) -> bool:
    if above.kind not in (*_RUNNING_TEXT, "caption") or above.listed or below.listed:
        return False
    last, first, em = above.lines[-1], below.lines[0], above.size
    tolerance = _SAME_SIZE_SHARE if first.origin == "pdf" else _SAME_SIZE_SHARE_ON_SCANS
    if last.text.endswith(_SENTENCE_ENDS) or abs(below.size / em - 1) > tolerance:
        return False
    full = max(above.box.x1, below.box.x1) - last.box.x1 < first.words[0].box.width + em
    close = (
        -_MOST_OVERLAP * em
        < first.box.y0 - last.box.y1
        < (_CJK_LINE_GAP if is_cjk(first.text[0]) else _LINE_GAP) * em
    )
    flush = (
        abs(first.box.x0 - below.box.x0) < _SAME_EDGE * em
        and above.box.x_overlap(below.box) > _SAME_COLUMN_SHARE * below.box.width
    )
    unbroken = starts_in_lower_case(first.text) or (
        is_cjk(first.text[0]) and last.box.width > _FULL_CJK_LINE * em
    )
    return full and close and flush and unbroken


def _with_stray_bullets_joined(candidates: list[Candidate]) -> list[Candidate]:
    """A marker that the model left on its own goes to the text beside it."""
    strays = [
        one for one in candidates if len(one.lines) == 1 and marker_of(one.text + " x").strip() == one.text
    ]
    for stray in strays:
        beside = (
            candidate
            for candidate in candidates
            if candidate not in strays
            and candidate.lines[0].box.y_overlap(stray.box) > _BULLET_OVERLAP_SHARE * stray.box.height
            and 0 <= candidate.lines[0].box.x0 - stray.box.x1 < _BULLET_GAP * stray.size
        )
        if candidate := next(beside, None):
            candidate.lines.insert(0, stray.lines[0])
            candidate.box = union((candidate.box, stray.box))
            candidate.label = "list_item" if candidate.kind == "paragraph" else candidate.kind
            candidates.remove(stray)
    return candidates
