"""Invoices, statements and menus, of which there are few among the real documents."""

from __future__ import annotations

from training.table_pages import words
from training.whole_pages import wording
from training.whole_pages.genres import records
from training.whole_pages.parts import pictures, text
from training.whole_pages.parts.tables import Look
from training.whole_pages.sheet import Sheet, div, grid

# For each language: titles; labels in the head; column heads; labels of the sums; labels above an address.
_WORDS = (
    (
        "Invoice;INVOICE;Tax Invoice;Statement;Purchase Order;Credit Note;Quotation;Receipt;Account Statement",
        "Invoice No.;Invoice #;Invoice number;Date;Invoice date;Due date;Account;Account number;Customer ID;"
        "Order No.;PO Number;Terms;Reference;VAT No.;Period;Contact;Phone;Currency;Payment method;IBAN",
        "Item;Description;Qty;Unit price;Tax;Amount",
        "Subtotal;Discount;Shipping;VAT 20%;Sales tax;Total;Paid;Amount due;Balance",
        "Bill to;Ship to;Sold to;From;Remit to;Customer",
    ),
    (
        "Rechnung;RECHNUNG;Gutschrift;Angebot;Lieferschein;Kontoauszug",
        "Rechnungsnummer;Rechnung Nr.;Datum;Rechnungsdatum;Kundennummer;Lieferdatum;Bestellung;Fällig am;"
        "USt-IdNr.;Bearbeiter;Telefon;Währung;IBAN",
        "Pos.;Bezeichnung;Menge;Einzelpreis;MwSt.;Betrag",
        "Zwischensumme;Rabatt;Versand;Netto;MwSt. 19%;Gesamtbetrag;Zahlbetrag",
        "Rechnungsadresse;Lieferadresse;Verkäufer;Käufer",
    ),
    (
        "Facture;FACTURE;Devis;Avoir;Factura;Fattura",
        "Numéro;Facture n°;Date;Échéance;Client;Commande;Référence;Fecha;Número;Data;SIRET;IBAN",
        "Réf.;Désignation;Quantité;Prix unitaire;TVA;Montant",
        "Total HT;Remise;TVA 20%;Total TTC;Acompte;Net à payer",
        "Facturé à;Livré à;Émetteur;Destinataire",
    ),
)
_WIDE = 380  # points across a page, for it to have room for every column


def _price(sheet: Sheet, form: str) -> str:
    return form.format(sheet.between(1, sheet.pick(30, 900, 20_000)))


def _short_value(sheet: Sheet) -> str:
    random = sheet.random
    code = f"{words.name(random)[:3].upper()}-{random.randint(100, 99999)}"
    return sheet.pick(
        code,
        str(random.randint(1000, 9_999_999)),
        words.short_date(random),
        words.date(random),
        wording.title(random, 2),
    )


def _head_fields(sheet: Sheet, labels: list[str]) -> str:
    """Labels with their values beside or below them, with or without rules."""
    tag, colon, kind = (
        sheet.pick("b", "span"),
        sheet.pick(":", ":", ""),
        sheet.pick("tab", "tab", "spread", "run-in", "below"),
    )
    pairs = [
        (f"<{tag}>{label}{colon or ':' * (kind == 'run-in')}</{tag}>", _short_value(sheet))
        for label in labels
    ]
    frame = sheet.pick(
        "", "", "", "border: 0.5pt solid; padding: 2pt; margin: -0.25pt", "border-bottom: 0.4pt solid #999"
    )
    if kind == "below":
        small = f"font-size: {sheet.pick(0.75, 0.9, 1)}em; {sheet.pick('', '', 'color: #666')}"
        cells = [
            div(
                sheet.block("label", label, small) + sheet.block("value", value),
                f"padding-bottom: 0.5em; {frame}",
            )
            for label, value in pairs
        ]
        return grid(cells, "1fr " * sheet.pick(1, 2, 2, 3), "margin-bottom: 1em")
    frame = "" if "border:" in frame else frame  # a label and a value in two ruled cells are a table's row
    if kind == "tab":
        align = f"text-align: {sheet.pick('left', 'left', 'right')}; padding-right: 1em; {frame}"
        cells = [
            cell
            for label, value in pairs
            for cell in (sheet.block("label", label, align), sheet.block("value", value, frame))
        ]
        return grid(cells, "auto 1fr", "margin-bottom: 1em")
    style = f"{records.SPREAD}; {frame}" if kind == "spread" else f"text-align: {sheet.pick('left', 'right')}"
    return div("".join(div(sheet.field(*pair), style) for pair in pairs), "margin-bottom: 1em")


def _items(sheet: Sheet, heads: list[str], form: str, sums: list[str]) -> str:
    """`sums` are the labels of totals that stand in the table's own columns."""
    look, detail = Look(sheet), sheet.pick(0, 0, 0.5, 1)
    rows = [look.row(heads, look.head)]
    for number in sheet.times(1, sheet.pick(3, 8, 18)):
        name = wording.title(sheet.random, 5) + f"<br>{words.label(sheet.random, 4)}" * sheet.chance(detail)
        first = sheet.pick(str(number + 1), words.short_date(sheet.random)) if len(heads) > 4 else name
        values = [
            first,
            name,
            str(sheet.random.randint(1, 40)),
            _price(sheet, form),
            "19%",
            _price(sheet, form),
        ]
        rows.append(look.row(values if len(heads) > 4 else [name, *values[2:4], values[5]]))
    rows += [
        look.row([*[""] * (len(heads) - 2), label, _price(sheet, form)], "font-weight: bold")
        for label in sums
    ]
    return div(look.block(sheet, rows), "margin: 1.5em 0 1em")


def invoice(sheet: Sheet, width: float) -> str:
    random = sheet.random
    titles, labels, heads, sums, parties = (
        some.split(";") for some in sheet.pick(_WORDS[0], _WORDS[0], *_WORDS)
    )
    form = sheet.pick("{:,.2f}", "{:,.2f}", "${:,.2f}", "{:.2f} €")
    look = f"font: bold {sheet.between(1.2, 2.8)}em '{sheet.theme.display_font}'; margin: 0.5em 0"

    def title(align: str) -> str:
        number = f" {random.randint(1000, 99999)}" * sheet.chance(0.3)
        return sheet.block("title", sheet.pick(*titles) + number, f"{look}; text-align: {align}")

    def party() -> str:
        label = sheet.pick("<b>{}:</b>", "<b>{}</b>", "{}:").format(sheet.pick(*parties))
        return sheet.block("label", label, "margin-bottom: -0.7em") + records.short_lines(sheet, role="value")

    def fields() -> str:
        return _head_fields(sheet, random.sample(labels, random.randint(2, 7)))

    seller = (pictures.logo(sheet, "logo") if sheet.chance(0.6) else "") + records.short_lines(sheet)
    if sheet.chance(0.6):
        parts = [grid([seller, title(sheet.pick("left", "right")) + fields()], "1fr 1fr", "gap: 3em")]
        parts.append(
            grid(
                [party(), party() if sheet.chance(0.4) else fields() * sheet.chance(0.5)],
                "1fr 1fr",
                "gap: 3em; margin-top: 1em",
            )
        )
    else:
        parts = [seller, grid([records.short_lines(sheet), fields()], "1fr 1fr", "gap: 3em"), title("left")]
    parts.append(text.paragraph(sheet, longest=1) if sheet.chance(0.3) else "")
    sums = [label for label in sums if sheet.chance(0.45)] or sums[-1:]
    in_table = sheet.chance(0.4)
    heads = heads if width > _WIDE and sheet.chance(0.5) else [heads[1], *heads[2:4], heads[5]]
    parts.append(_items(sheet, heads, form, sums * in_table))
    if not in_table:
        rows = (
            div(sheet.field(label + sheet.pick("", ":"), _price(sheet, form)), records.SPREAD)
            for label in sums
        )
        parts.append(
            div(
                "".join(rows), f"margin: 2em 0 1em {sheet.pick(50, 60)}%; font-weight: {sheet.pick(400, 700)}"
            )
        )
    parts += [text.paragraph(sheet, longest=2) * sheet.chance(0.5), fields() * sheet.chance(0.5)]
    return div("".join(parts), f"text-align: left; line-height: {sheet.between(1.15, 1.5)}")


def menu(sheet: Sheet, width: float) -> str:
    """Lists of names with prices, side by side. Their rows often line up, but they are read column by column."""
    form, leading = sheet.pick("{:.2f}", "{:.2f}", "${:.2f}", "{:.2f} €", "{:.0f}"), sheet.between(1.3, 2)
    count, length = sheet.pick(2, 2, 2, 3) if width > _WIDE else 2, sheet.pick(0, sheet.random.randint(4, 9))
    described, level, columns = sheet.pick(0, 0, 0.8), sheet.pick(0, 1, 2), []
    name = sheet.block(
        "title", wording.proper_name(sheet.random), "font: bold 1.9em sans-serif; text-align: center"
    )
    motto = sheet.block("paragraph", words.label(sheet.random, 5), "text-align: center; margin-bottom: 2em")
    for _ in range(count):
        rows = []
        for _ in range(2):
            rows.append(
                sheet.block(
                    "heading",
                    wording.title(sheet.random, 2),
                    sheet.theme.headings[level] + "; text-align: left",
                )
            )
            for _ in range(length or sheet.random.randint(3, 9)):
                dish = f"<span>{wording.title(sheet.random, 2)}</span><span>{form.format(sheet.between(1, 30))}</span>"
                rows.append(
                    sheet.block("paragraph", dish, "display: flex").replace(
                        "align-items: inherit", "justify-content: space-between"
                    )
                )
                if sheet.chance(described):
                    rows.append(
                        sheet.block("paragraph", words.label(sheet.random, 4), "font: italic 0.85em serif")
                    )
        columns.append("".join(rows))
    style = f"gap: {sheet.between(2.5, 6)}em; line-height: {leading}; text-align: left"
    return div(
        name + motto + grid(columns, "1fr " * count, style),
        f"margin: auto; max-width: {sheet.between(13, 24) * count}em",
    )
