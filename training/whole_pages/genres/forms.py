"""Printed forms, signature blocks, till receipts and the first pages of articles, of which few real ones are labelled."""

from __future__ import annotations

from training.table_pages import words
from training.whole_pages import wording
from training.whole_pages.genres import business, records
from training.whole_pages.parts import arrangements, pictures, text
from training.whole_pages.sheet import Sheet, div, grid
from training.whole_pages.theme import MONOSPACE

_LABELS = (
    "Name;Date;To;From;Subject;Company;Address;Phone;Fax;Project;Account;Code;Brand;Title;Department;Location;Purpose;"
    "Description;Remarks;Requested by;Approved by;Amount;Quantity;Type;City;State;Number of pages;Reference No."
)
_WHOLE = "minmax(max-content, 1fr) "  # a column that its text never overflows
_SIGNING = "By;Name;Title;Date;Signature;Its;Position"
_SUMS = (
    "Subtotal;Sub-Total;Total;TOTAL;Tax;VAT;GST 6%;Total incl. tax;Discount;Rounding;Cash;CASH;Change;Card;Visa;Balance;"
    "Amount due;Summe;Gegeben;Total items"
)
_RECEIPT_FACTS = "Date;Time;Cashier;Receipt No;Invoice No;Table;Till;Store;Tel;Member;Order #;Tax ID"
_KICKERS = (
    "Research Article;Review Article;Original Article;Short Communication;Full Paper;Case Report;Original Research;"
    "Research;Open Access;Working Paper;Technical Note;Editorial;Review;Letter;Aufsatz;White Paper"
)


def _label(sheet: Sheet) -> str:
    return sheet.pick(sheet.pick(*_LABELS.split(";")), wording.title(sheet.random, 3))


def _answer(sheet: Sheet) -> str:
    random = sheet.random
    short = words.label(random, random.randint(1, 4))
    return sheet.pick(
        short, short, wording.proper_name(random), words.date(random), str(random.randint(1, 99999))
    )


def _on_lines(sheet: Sheet, typed: str) -> str:
    """Labels with answers on ruled lines. A typewriter leaves those a little above the line."""
    colon, rule = sheet.pick(":", ":", ":", ""), sheet.pick(*["border-bottom: 0.7pt solid"] * 3, "")
    colon, gap, pitch = colon or ":" * (not rule), sheet.between(0.4, 2.2), sheet.between(1.3, 2.1)
    look = sheet.pick("", "", "font-weight: bold", "text-transform: uppercase", "text-transform: uppercase")
    tab, rows = sheet.pick("auto", "auto", f"{sheet.between(6, 13)}em"), []
    for _ in sheet.times(2, 7):
        count, cells = sheet.pick(1, 1, 2, 2), []
        for _ in range(count):
            label = sheet.block("label", _label(sheet) + colon, f"{look}; padding-right: 0.6em")
            answers = [_answer(sheet)] * sheet.chance(0.82)
            if count == 1 and sheet.chance(0.25):
                answers = [
                    words.label(sheet.random, sheet.random.randint(5, 7), case)
                    for case in ("sentence", "lower")
                ]
                answers += [words.label(sheet.random, 4, "lower")] * sheet.chance(0.3)
            place = f"position: relative; top: {-sheet.pick(0, sheet.between(0, 0.6))}em; left: {sheet.between(0, 2)}em"
            value = sheet.block("value", "<br>".join(answers), f"{typed}; {place}") if answers else ""
            lines = "".join(
                div("", f"height: {pitch}em; box-sizing: border-box; {rule}") for _ in answers or [""]
            )
            value += div(lines, f"position: absolute; top: {0.6 - pitch / 2:.2f}em; width: 100%")
            cells.append(
                grid(
                    [label, div(value, "position: relative; white-space: nowrap; padding-right: 2em")],
                    f"{tab} 1fr",
                )
            )
        rows.append(grid(cells, _WHOLE * count, f"gap: 1.5em; margin-bottom: {gap}em; line-height: {pitch}"))
    return "".join(rows)


def _in_boxes(sheet: Sheet, typed: str) -> str:
    """Ruled boxes, each with a small label in its corner."""
    label = f"font-size: {sheet.between(0.6, 0.9)}em; {sheet.pick('', 'text-transform: uppercase', 'font-weight: bold')}"
    frame = f"border: 0.6pt solid; margin: -0.3pt; padding: 2pt 3pt; min-height: {sheet.between(2.3, 3.6)}em"
    colon, is_numbered, rows = sheet.pick("", "", ":"), sheet.chance(0.3), []
    for row in sheet.times(2, 6):
        cells = []
        for _ in sheet.times(1, 3):
            own = sheet.block("label", f"{row + 1}. " * is_numbered + _label(sheet) + colon, label)
            own += sheet.block("value", _answer(sheet), typed) if sheet.chance(0.85) else ""
            cells.append(div(own, frame + "; white-space: nowrap; overflow: hidden"))
        rows.append(grid(cells, " ".join(f"minmax(max-content, {sheet.pick(2, 2, 3)}fr)" for _ in cells)))
    return div("".join(rows), "margin: 1em 0")


def _parties(sheet: Sheet, _typed: str = "") -> str:
    """Two parties sign side by side, under the same labels."""
    labels = sheet.random.sample(_SIGNING.split(";"), sheet.random.randint(2, 4))
    tag, blank = sheet.pick("b", "span"), sheet.pick("", "", "_" * 18)
    style, blocks = f"line-height: {sheet.between(1.2, 2.2)}", []
    for _ in range(2):
        rows = [f"<{tag}>{wording.proper_name(sheet.random, 3).upper()}</{tag}>"] * sheet.chance(0.85)
        for label in labels:
            value = words.date(sheet.random) if label == "Date" else wording.title(sheet.random, 2)
            rows.append(f"{label}: {sheet.pick(value, blank or value)}")
        blocks.append(sheet.block("signature", "<br>".join(rows), style))
    return grid(blocks, "1fr 1fr", f"gap: 2em; margin: {sheet.between(1, 3)}em 0")


def _printed_form(sheet: Sheet, width: float) -> str:
    typed = sheet.pick(
        f"font-family: '{sheet.pick(*MONOSPACE)}'", f"font-family: '{sheet.theme.display_font}'", ""
    )
    look = f"font: bold {sheet.between(1, 1.7)}em '{sheet.theme.display_font}'; text-align: center; margin-bottom: 1.5em"
    parts = [
        sheet.block("title", words.label(sheet.random, sheet.pick(2, 3, 4), "upper"), look)
        * sheet.chance(0.85)
    ]
    others: list[arrangements.Part] = [text.paragraph, records.form]
    for _ in sheet.times(1, 3):
        parts.append(text.heading(sheet, 2) if sheet.chance(0.25) else "")
        parts.append(sheet.pick(_on_lines, _on_lines, _on_lines, _in_boxes)(sheet, typed))
        parts.append(sheet.pick(*others)(sheet, width) if sheet.chance(0.35) else "")
    font = f"font-family: '{sheet.pick(*MONOSPACE)}'" * sheet.chance(0.25)
    return div("".join(parts), f"text-align: left; font-size: {sheet.between(7.5, 10)}pt; {font}")


def _signed(sheet: Sheet, width: float) -> str:
    before = sheet.pick(arrangements.flow(sheet, width, "law", 1), text.paragraph(sheet, longest=1))
    return before + div(_parties(sheet), "text-align: left")


def _article_opening(sheet: Sheet, width: float) -> str:
    """The journal's name and the kind of article stand above the title, and may be as large."""
    theme, align = sheet.theme, f"text-align: {sheet.pick('left', 'left', 'center')}"
    size, face = sheet.between(1.4, 2.2), f"'{sheet.pick(theme.font, theme.display_font)}'"
    look = f"font: {sheet.pick('italic', 'bold', 'bold', '')} {sheet.pick(size, size, sheet.between(1, size))}em {face}"
    look += f"; {align}; margin: 1em 0 0.3em; {sheet.pick('', '', 'text-transform: uppercase')}"
    look += sheet.pick("", "", f"; background: {theme.accent}; color: white")
    journal = f"font: bold {sheet.between(1.2, 2.6)}em '{theme.display_font}'; {align}; margin-bottom: 0.8em"
    name = sheet.block("header", f"Journal of {wording.title(sheet.random, 3)}", journal)
    parts = [
        sheet.pick("", pictures.logo(sheet, "logo"), name),
        sheet.block("byline", sheet.pick(*_KICKERS.split(";")), look),
    ]
    title = words.label(sheet.random, sheet.random.randint(6, 20), sheet.pick("title", "sentence"))
    authors = ", ".join(wording.proper_name(sheet.random) for _ in sheet.times(1, 4))
    weight = f"font-weight: {sheet.pick(400, 700, 700)}; font-size: {sheet.between(1, 1.3)}em"
    parts += [
        sheet.block("title", title, f"font: bold {size}em/1.15 {face}; {align}; margin-bottom: 0.8em"),
        sheet.block("byline", authors, f"{weight}; {align}; margin-bottom: 0.8em"),
        sheet.block(
            "byline", f"<i>{words.label(sheet.random, 9, 'title')}</i>", f"{align}; margin-bottom: 1em"
        ),
        text.paragraph(sheet),
    ]
    return "".join(parts) + grid([_small_sections(sheet, width / 2) for _ in range(2)], "1fr 1fr", "gap: 2em")


def _small_sections(sheet: Sheet, width: float) -> str:
    """Sections whose headings are in the size of the text, and may be only italic."""
    if sheet.chance(0.35):
        return text.heading(sheet, 0) + text.run_in_sections(sheet, width)
    look = sheet.pick("font-style: italic", "font-style: italic", "font-style: italic; font-weight: bold")
    look += f"; text-align: left; margin: {sheet.between(0.6, 1.2)}em 0 {sheet.pick(0, 0, 0.5)}em"
    parts = [text.heading(sheet, level) for level in (0, 1) if sheet.chance(0.5)]
    for _ in sheet.times(1, 3):
        parts += [sheet.block("heading", words.label(sheet.random, sheet.random.randint(2, 12)), look)]
        parts += [text.paragraph(sheet, longest=3)]
    return "".join(parts)


def _article_page(sheet: Sheet, width: float) -> str:
    columns = [text.paragraph_end(sheet) + _small_sections(sheet, width / 2) for _ in range(2)]
    return grid(columns, "1fr 1fr", "gap: 2em")


def form_body(sheet: Sheet, width: float) -> str:
    kinds = {_printed_form: 5, _signed: 1.3, _article_opening: 1.7, _article_page: 1.3, business.menu: 0.7}
    return str(sheet.weighted(kinds)(sheet, width))


def till_receipt(sheet: Sheet) -> str:
    """One narrow column. Only items with several cells in each row are a table."""
    random, form = sheet.random, sheet.pick("{:.2f}", "{:.2f}", "${:.2f}", "RM {:.2f}", "{:.2f} A")

    def amount() -> str:
        return form.format(sheet.between(0.1, sheet.pick(9, 120)))

    def spread(labels: list[str], style: str = "") -> str:
        return div("".join(div(sheet.field(label, amount()), records.SPREAD) for label in labels), style)

    def sums() -> str:
        colon, indent = sheet.pick("", "", ":", " :"), sheet.pick(0, 0, 15, 35)
        return spread(
            [one + colon for one in random.sample(_SUMS.split(";"), random.randint(1, 5))],
            f"margin-left: {indent}%",
        )

    def rule() -> str:
        return div(
            "",
            f"border-top: 0.7pt {sheet.pick('dashed', 'solid', 'none')}; margin: {sheet.pick(0.2, 0.6)}em 0",
        )

    look = f"font-weight: {sheet.pick(400, 700)}; font-size: {sheet.between(1, 1.6)}em; text-align: center"
    parts = [
        sheet.block("heading|logo|lines", wording.proper_name(random), look),
        records.short_lines(sheet, align="center"),
    ]
    parts += [
        sheet.block("title", sheet.pick("Tax Invoice", "Receipt", "Cash Bill"), look) * sheet.chance(0.5),
        rule(),
    ]
    for label in random.sample(_RECEIPT_FACTS.split(";"), random.randint(0, 5)):
        value = sheet.pick(words.short_date(random), str(random.randint(1, 999999)), words.word(random))
        parts.append(div(sheet.field(label + sheet.pick(":", " :"), value), ""))
    names = [wording.title(random, 3)[:20] for _ in sheet.times(1, 9)]
    if sheet.chance(0.4):
        parts += [rule(), spread(names)]
    else:
        is_tall, cell = sheet.chance(0.4), '<td align="right">'
        rows = [f"<tr><td>{cell.join(['Item', 'Qty', 'Price', 'Amount'])}"] * sheet.chance(0.8)
        for name in names:
            first = str(random.randint(10**4, 10**9)) if is_tall else name[:12]
            rows += [f"<tr><td>{cell.join([first, sheet.pick('1', '1', '2', '1 x'), amount(), amount()])}"]
            rows += [f'<tr><td colspan="4">{name}'] * is_tall
        parts += [
            rule(),
            sheet.block("table", f'<table style="width: 100%; font-size: 1em">{"".join(rows)}</table>'),
        ]
    parts += [rule(), sums(), rule(), sums() * sheet.chance(0.7), rule()]
    thanks = "<br>".join(words.label(random, random.randint(2, 5)) for _ in sheet.times(1, 4))
    parts.append(sheet.block("lines", thanks, "text-align: center; margin-top: 1em"))
    style = f"font: {sheet.between(7.5, 9.5)}pt/{sheet.between(1.1, 1.5)} '{sheet.pick(sheet.theme.font, *MONOSPACE)}'"
    style += f"; padding: {sheet.between(5, 40)}pt {sheet.between(5, 20)}pt; text-align: left; "
    return div("".join(parts), style + "text-transform: uppercase" * sheet.chance(0.5))
