"""Invented entries for invoices, orders, account statements and utility bills."""

from __future__ import annotations

from collections.abc import Callable
from random import Random

from training.table_pages import words

# For each kind of column, its heads in English, German and French.
_HEADS = {
    "position": ("Pos|#|Line|No.|Item", "Pos|Pos.|Nr.", "N°|Ligne"),
    "code": (
        "SKU|Item No.|Code|Ad-ID|Ref #|Part Number",
        "Art.Nr.|Unsere Art.Nr.|Beleg",
        "Réf.|Code article",
    ),
    "text": (
        "Description|Details|Item description|Transaction",
        "Beschreibung|Buchungstext",
        "Désignation|Libellé",
    ),
    "date": ("Date|Start Date|Post Date|Trans. date|Value", "Datum|Wert|Buchungstag", "Date|Date de valeur"),
    "period": ("Period|Billing period|Start/End", "Zeitraum|von - bis", "Période"),
    "time": ("Time|Air Time|Start/End Time", "Uhrzeit", "Heure"),
    "tag": ("Type|Ch|Day|Class", "Art|Typ", "Type"),
    "quantity": ("Qty|Quantity|Spots/ Week|Hours|Qty shipped", "Menge|Anzahl", "Qté|Quantité"),
    "unit": ("Unit|UoM", "Einheit|ME", "Unité"),
    "reading": ("Previous reading|Current reading|Usage|Meter", "Zählerstand|Verbrauch", "Index|Conso."),
    "price": ("Unit Price|Rate|Price|Price per unit", "Einzelpreis|Preis/ Einheit", "P.U. HT|Prix unitaire"),
    "rate": ("VAT|Tax %|Disc.|Discount", "USt. %|MwSt|Rabatt", "TVA|Remise"),
    "amount": ("Amount|Total|Net Amount|Charge", "Betrag|Gesamtpreis|Summe netto", "Montant|Total HT"),
    "out": ("Debit|Paid out|Withdrawals|Money out", "Soll|Belastung", "Débit"),
    "in": ("Credit|Paid in|Deposits|Money in", "Haben|Gutschrift", "Crédit"),
    "balance": ("Balance|Running balance", "Saldo|Kontostand", "Solde"),
    "account": ("Account|IBAN|Card number|Phone", "IBAN|Konto", "IBAN|Compte"),
}
_TOTALS = (
    "Subtotal|Total|Total due|Sales tax 8.25%|Shipping and handling|Amount paid|Balance carried forward|Totals:",
    "Zwischensumme|Gesamtbetrag|zzgl. 19 % MwSt.|Versandkosten|Übertrag|Summe netto",
    "Total HT|TVA 20 %|Total TTC|Net à payer|Frais de port",
)
_UNITS = ("pcs", "Stk.", "kg", "h", "m²", "EA", "kWh", "m³", "days", "l")


class Wording:
    """One document's language and its ways of writing amounts and dates."""

    def __init__(self, random: Random) -> None:
        self.random, self._language = random, random.choice([0, 0, 0, 0, 1, 1, 2])
        self.case = random.choice(["sentence", "title", "title", "upper"])
        self._marks = str.maketrans(",.", (",.", ".,", " ,")[self._language])
        self.space = random.choice([" ", " ", " ", "\u2002", "\u2002 "])  # before a unit
        forms = (
            ["{}", "{}", "${}", "$ {}", "£{}", "{} USD"]
            if not self._language
            else ["{}", "{} €", "{} EUR", "€ {}"]
        )
        self._money = random.choice(forms).replace(" ", self.space)
        self._negative = random.choice(["-{}", "-{}", "({})", "{}-", "{} -", "{} CR", "- {}"])
        self._date = random.choice(
            [
                "{:02}/{:02}/{}",
                "{:02}.{:02}.20{}",
                "{:02}/{:02}",
                "20{2}-{1:02}-{0:02}",
                "{0} {3} 20{2}",
                "{3} {0:02}",
            ]
            if not self._language
            else ["{:02}.{:02}.20{}", "{:02}.{:02}.", "{:02}/{:02}/{}"]
        )

    def head(self, kind: str) -> str:
        text = self.random.choice(_HEADS[kind][self._language].split("|"))
        return text.upper() if self.case == "upper" else text

    def total(self) -> str:
        return self.random.choice(_TOTALS[self._language].split("|"))

    def number(self, decimals: int = 2, digits: int = 4) -> str:
        return f"{10 ** self.random.uniform(0, digits):,.{decimals}f}".translate(self._marks)

    def money(self, negative: float = 0.0) -> str:
        text = self._money.format(self.number())
        return self._negative.format(text) if self.random.random() < negative else text

    def date(self) -> str:
        day, month, year = (self.random.randint(*ends) for ends in ((1, 28), (1, 12), (10, 31)))
        return self._date.format(day, month, year, self.random.choice(["Jan", "Mar", "May", "Sep", "Dec"]))

    def digits(self, count: int) -> str:
        return "".join(self.random.choices("0123456789", k=count))

    def account(self, form: int) -> str:
        groups = [self.digits(4) for _ in range(4)]
        return (
            f"DE{self.digits(2)} {' '.join(groups)} {self.digits(2)}",
            " ".join(groups),
            f"XXXX XXXX {groups[0]}",
            f"+{self.digits(2)} {self.digits(3)} {groups[0]} {self.digits(3)}",
        )[form]

    def description(self, longest: int) -> str:
        random = self.random
        ending = random.choice(
            [self.date(), self.digits(6), f"{random.randint(2, 24)} x {self.number(1, 2)} cm"]
        )
        return words.label(random, random.randint(1, longest), self.case) + words.sometimes(
            random, f" {ending}", 0.2
        )

    def detail(self) -> str:
        """A further line of an item."""
        random = self.random
        label = random.choice(
            ["GTIN:", "Ref.", "Serial no.:", "Order", "Card", f"{words.word(random).title()}:"]
        )
        value = random.choice(
            [self.digits(random.randint(4, 13)), self.date(), self.account(random.randrange(4))]
        )
        return random.choice(
            [f"{label} {value}", self.description(5), words.phrase(random, random.randint(2, 6))]
        )

    def entries(self, kind: str) -> Callable[[], str]:
        """Return what makes the entries of one column."""
        random = self.random
        form, unit, negative = random.randrange(4), random.choice(_UNITS), random.choice([0, 0, 0.1, 0.5])
        positions, longest = iter(range(1, 999)), random.choice([2, 3, 4, 6, 9])
        tags = [words.name(random).split()[0][: random.randint(1, 5)] for _ in range(random.randint(1, 3))]
        suffix = words.sometimes(random, f"{self.space}{unit}", 0.35)

        def clock() -> str:
            return f"{random.randint(1, 12)}:{random.randint(0, 59):02}{('', ' AM', 'p', ' pm')[form]}"

        makers: dict[str, Callable[[], str]] = {
            "position": lambda: ("{}", "{}.", "{}0", "{}.0")[form].format(next(positions)),
            "code": lambda: (tags[0], "", f"{tags[0]}-", f"{self.digits(3)} ")[form] + self.digits(3 + form),
            "text": lambda: self.description(longest),
            "date": self.date,
            "period": lambda: self.date() + (" - ", " – ", " to ", "-")[form] + self.date(),
            "time": lambda: clock() + (f"-{clock()}" if longest > 4 else ""),
            "tag": lambda: random.choice(tags),
            "quantity": lambda: self.number((0, 0, 2, 3)[form], 1 + form % 2) + suffix,
            "unit": lambda: random.choice([unit, unit, *_UNITS[:3]]),
            "reading": lambda: self.number(form % 2, 5) + suffix,
            "price": lambda: self.money() if form else f"{self.number(4, 1)}{self.space}ct/{unit}",
            "rate": lambda: random.choice(["7", "19", "20", "0"]) + ("", "%", f"{self.space}%", " %")[form],
            "account": lambda: self.account(form),
        }
        return makers.get(kind, lambda: self.money(negative))
