"""Forms that declare no fields, since they are scanned or flattened. Each label is read with its value."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from pagelift.forms.entries import Entry, find_entries, is_figures
from pagelift.forms.phrases import ends_like_a_label, is_to_write_on, phrases_of
from pagelift.forms.prose import without_torn_prose
from pagelift.forms.regrouping import take_out
from pagelift.geometry.boxes import Box, runs, union
from pagelift.geometry.rules import Rules
from pagelift.inference.context import Context
from pagelift.layout.model.fields import field_of, text_of
from pagelift.layout.receipts import label_and_amount
from pagelift.records.items import LEGIBLE_LABEL, Field, Region, TextLine, usual_size
from pagelift.records.state import PageState
from pagelift.records.text.rows import into_rows

_FEWEST_LABELS = 3  # different ones, for a page to be a form
_MOST_LINES = 400  # a page with more is a table or a drawing
_MOST_RULES = 300
_FORM_SHARE = 0.35  # of a table's lines; if entries hold more, it is no table
_FEWEST_CELLS = 3  # in a row of a real table within a form
_FEWEST_ROWS = 2
_FEWEST_IN_FALSE_FIGURE = 4  # legible lines
_LEGIBLE_SHARE = 0.8  # of its lines


def run(page: PageState, context: Context) -> None:
    upright = page.upright
    if not context.settings.stages.layout.enabled or not _may_be_a_form(page):
        return
    with context.timed("structure"):
        em, tables = usual_size(upright.lines), [region for region in page.regions if region.kind == "table"]
        kept = {
            line for one in page.regions if one.kind == "code" or one.declared_by for line in one.lines or ()
        }
        phrases = {
            line: phrases_of(line, upright.rules.across, em)
            for line in upright.lines
            if not (line.rotation or line.is_field or line in kept)
        }
        entries = find_entries([phrase for own in phrases.values() for phrase in own], upright.rules, em)
        if page.is_receipt:  # its rows are in order already
            page.entries = _receipt_fields(entries, page.regions)
            return
        entries = without_torn_prose(entries, page.regions, phrases)
        real_tables = [table for table in tables if not _is_a_form(table, entries, phrases, upright.rules)]
        entries = [
            one
            for one in entries
            if not any(table.box.holds_centre_of(one.label[0].box) for table in real_tables)
        ]
        telling = [entry for entry in entries if _tells_of_a_form(entry, upright.from_text_layer)]
        if _label_count(telling) >= _FEWEST_LABELS:
            page.entries = [_field(entry) for entry in entries]
        # Where each value follows its label in one line of text, the page reads well as it is.
        if _label_count(entry for entry in telling if entry.shown_by != "run-in") >= _FEWEST_LABELS:
            _regroup(page, entries, phrases, [table for table in tables if table not in real_tables])


def _label_count(entries: Iterable[Entry]) -> int:
    return len({text_of(entry.label) for entry in entries})


def _may_be_a_form(page: PageState) -> bool:
    upright = page.upright
    if any(field.checked is None for field in page.fields) or upright.vertical:
        return False
    fewest_rules = _FEWEST_LABELS if upright.from_text_layer else 0
    return len(upright.lines) <= _MOST_LINES and fewest_rules <= len(upright.rules.across) <= _MOST_RULES


def _tells_of_a_form(entry: Entry, is_born_digital: bool) -> bool:
    """A rule after a heading does not, nor one under a sum. In a born-digital text, colons are everywhere."""
    has_colon = ends_like_a_label(entry.label[-1].text)
    if entry.shown_by in ("colon", "run-in"):
        return not is_born_digital
    if entry.shown_by == "box":
        return True
    if (
        is_born_digital
        and entry.value
        and not is_to_write_on(entry.place, entry.value[0].words, entry.value[0].size)
    ):
        return False  # an underlined link
    return has_colon or (bool(entry.value) and not is_born_digital and not is_figures(text_of(entry.value)))


def _is_a_form(
    table: Region, entries: Sequence[Entry], phrases: dict[TextLine, list[TextLine]], rules: Rules
) -> bool:
    """Labels in cells of their own are a table's rightly."""
    paired = {line for entry in entries if not _is_parted(entry, rules) for line in entry.lines}
    own = [
        phrase for line, parts in phrases.items() if table.box.holds_centre_of(line.box) for phrase in parts
    ]
    return sum(phrase in paired for phrase in own) > _FORM_SHARE * len(own)


def _is_parted(entry: Entry, rules: Rules) -> bool:
    label = entry.label[-1].box
    return any(label.cx < rule.x0 < entry.place.cx and rule.y0 < label.cy < rule.y1 for rule in rules.down)


def _regroup(
    page: PageState,
    entries: Sequence[Entry],
    phrases: dict[TextLine, list[TextLine]],
    false_tables: Sequence[Region],
) -> None:
    """Each entry becomes a region. The other regions keep the rest of their lines."""
    paired = {line for entry in entries for line in entry.lines}
    cut = {line: own for line, own in phrases.items() if paired.intersection(own)}
    take_out(page, cut, paired)
    regions: list[Region] = []
    for region in page.regions:
        is_false = region in false_tables or (
            region.kind in ("figure", "formula") and _holds_text(region.box, page)
        )
        regions += _row_by_row(region.lines or []) if is_false else [region]
    page.regions = regions + list(_entry_regions(entries))
    page.upright.pictures = [box for box in page.upright.pictures if not _holds_text(box, page)]


def _holds_text(box: Box, page: PageState) -> bool:
    """On a form, rules and dashes look like a drawing. A logo or a stamp has few lines, or illegible ones."""
    scores = [line.score for line in page.upright.lines if box.holds_centre_of(line.box)]
    legible = sum(score >= LEGIBLE_LABEL for score in scores)
    return legible >= max(_FEWEST_IN_FALSE_FIGURE, _LEGIBLE_SHARE * len(scores))


def _entry_regions(entries: Sequence[Entry]) -> Iterator[Region]:
    """Entries side by side are read one after the other."""
    for row in runs(entries, lambda entry: (entry.label[-1].box.y0, entry.label[-1].box.cy)):
        boxes = [union([entry.place, *(line.box for line in entry.lines)]) for entry in row]
        whole = union(boxes)
        for entry, box in zip(row, boxes, strict=True):
            yield Region(
                "paragraph", box._replace(y0=whole.y0), lines=entry.lines, value=entry.value, form=whole
            )


def _row_by_row(lines: Sequence[TextLine]) -> Iterator[Region]:
    """Rows of several cells that follow each other stay a table."""
    for has_cells, group in groupby(into_rows(lines), lambda row: len(row.lines) >= _FEWEST_CELLS):
        rows = list(group)
        if has_cells and len(rows) >= _FEWEST_ROWS:
            yield Region(
                "table", union(row.box for row in rows), lines=[line for row in rows for line in row.lines]
            )
        else:
            yield from (Region("paragraph", row.box, lines=row.lines) for row in rows)


def _receipt_fields(entries: Sequence[Entry], regions: Sequence[Region]) -> list[Field]:
    """Each amount with the words before it in its row, and then what else has a colon."""
    fields, rows = [], [row for one in regions if one.kind != "table" for row in into_rows(one.lines or [])]
    for row in rows:
        if pair := label_and_amount(row):
            fields.append(Field(row.box, label=pair[0], value=pair[1]))
    amounts = [field.value for field in fields if field.value]
    for entry in entries:
        is_in_a_row = any(row.box.holds_centre_of(entry.place) for row in rows)
        if (
            entry.shown_by in ("colon", "run-in")
            and is_in_a_row
            and not any(amount in text_of(entry.value) for amount in amounts)
        ):
            fields.append(_field(entry))
    return fields


def _field(entry: Entry) -> Field:
    return field_of(entry.label, entry.value, entry.place)
