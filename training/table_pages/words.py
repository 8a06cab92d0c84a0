"""Invented text: labels, sentences and numbers in the shapes that real tables have."""

from __future__ import annotations

from collections.abc import Callable
from random import Random

_NOUNS = [
    "account", "age", "amount", "analysis", "area", "asset", "average", "balance", "base", "benefit",
    "board", "budget", "capital", "case", "cash", "category", "change", "charge", "class", "company",
    "component", "contract", "control", "cost", "country", "credit", "customer", "data", "debt",
    "depreciation", "description", "development", "distribution", "dose", "earnings", "education", "effect",
    "energy", "equipment", "equity", "error", "estimate", "expense", "facility", "factor", "fee", "field",
    "frequency", "function", "fund", "gain", "goodwill", "grade", "group", "growth", "health", "impairment",
    "income", "index", "information", "insurance", "interest", "inventory", "investment", "item", "labour",
    "lease", "length", "level", "liability", "limit", "loan", "loss", "maintenance", "management", "margin",
    "market", "material", "measure", "method", "model", "network", "number", "obligation", "office",
    "operation", "output", "patient", "payment", "performance", "period", "plan", "policy", "population",
    "position", "pressure", "price", "process", "product", "profit", "programme", "property", "provision",
    "quality", "range", "rate", "ratio", "region", "report", "research", "reserve", "response", "result",
    "revenue", "risk", "sale", "sample", "score", "sector", "security", "service", "share", "size",
    "source", "speed", "stage", "stock", "study", "supply", "system", "tax", "temperature", "term", "test",
    "time", "total", "training", "treatment", "type", "unit", "use", "value", "variable", "volume", "water",
    "weight", "year", "yield",
]  # fmt: skip
_ADJECTIVES = [
    "accrued", "additional", "adjusted", "annual", "basic", "common", "comprehensive", "current",
    "deferred", "diluted", "direct", "effective", "estimated", "fair", "federal", "final", "financial",
    "foreign", "general", "gross", "high", "initial", "internal", "local", "long-term", "low", "mean",
    "medical", "national", "net", "new", "non-current", "operating", "other", "primary", "public",
    "regional", "related", "short-term", "social", "standard", "technical", "unrealized",
]  # fmt: skip
_LINKS = [
    "of", "and", "of", "in", "for", "to", "the", "and", "from", "on", "with", "by", "or", "at", "as", "per",
]  # fmt: skip
_VERBS = [
    "is", "are", "was", "were", "has", "includes", "shows", "may", "provides", "reflects", "increased",
    "decreased", "requires", "uses",
]  # fmt: skip
_MONTHS = [
    "January", "March", "April", "June", "July", "September", "October", "December", "Dec.", "Sept.", "Jan",
]  # fmt: skip
_UNITS = ["(%)", "(n)", "(mg)", "(ms)", "(years)", "($)", "(kg)", "(1)", "(a)", "(USD)", "[m]", "(95% CI)"]


def sometimes(random: Random, text: str, chance: float) -> str:
    """The text with this chance, and otherwise an empty one."""
    return text if random.random() < chance else ""


def word(random: Random) -> str:
    return random.choice(_NOUNS) + sometimes(random, "s", 0.2)


def phrase(random: Random, length: int) -> str:
    words: list[str] = []
    while len(words) < length:
        if words and len(words) < length - 1:
            words[-1] += sometimes(random, ",", 0.1)
            if link := sometimes(random, random.choice(_LINKS), 0.6):
                words.append(link)
        if len(words) < length - 1 and random.random() < 0.5:
            words.append(random.choice(_ADJECTIVES))
        words.append(word(random))
    return " ".join(words)


def label(random: Random, length: int, case: str = "sentence") -> str:
    text = phrase(random, length)
    if random.random() < 0.1:
        text += f" ({phrase(random, random.randint(1, 2))})"
    if case == "title":
        return " ".join(one if one in _LINKS else one.capitalize() for one in text.split())
    return text.upper() if case == "upper" else text if case == "lower" else text.capitalize()


def sentence(random: Random) -> str:
    number = sometimes(random, f" {random.choice(['$', '', ''])}{random.randint(2, 2030)}", 0.3)
    subject, rest = phrase(random, random.randint(1, 6)), phrase(random, random.randint(2, 10))
    return f"{subject.capitalize()} {random.choice(_VERBS)}{number} {rest}."


def prose(random: Random, sentences: int) -> str:
    return " ".join(sentence(random) for _ in range(sentences))


def name(random: Random) -> str:
    """As of a method, a gene or a product."""
    letters = "".join(random.choices("ABCDEFGHILMNPRSTUVX", k=random.randint(2, 5)))
    return random.choice(
        [
            letters,
            f"{letters}-{random.randint(1, 70)}",
            f"{word(random).title()}{letters[:2]}",
            f"{letters} + {word(random).title()}",
            f"{word(random).title()} et al. [{random.randint(1, 60)}]",
            f"{random.choice(['w/o', '+', 'w/'])} {word(random)}",
            f"{letters} ({word(random)})",
        ]
    )


def date(random: Random) -> str:
    return f"{random.choice(_MONTHS)} {random.randint(1, 31)}, {random.randint(1995, 2030)}"


def short_date(random: Random) -> str:
    return f"{random.randint(1, 12):02}/{random.randint(1, 28):02}/{random.randint(2000, 2030)}"


def unit(random: Random) -> str:
    return random.choice(_UNITS)


def amounts(random: Random) -> Callable[[], str]:
    """Numbers as a statement has them."""
    digits, decimals = random.randint(2, 7), random.choice([0, 0, 0, 1, 2])

    def amount() -> str:
        if random.random() < 0.1:
            return "—"
        text = f"{random.uniform(1, 10) * 10 ** random.randint(max(0, digits - 4), digits - 1):,.{decimals}f}"
        return f"({text})" if random.random() < 0.18 else text

    return amount


def numbers(random: Random) -> Callable[[], str]:
    """One column's kind of entry."""
    scale, decimals = 10 ** random.choice([0, 0, 1, 2, 2, 2, 3, 5]), random.choice([0, 1, 1, 2, 2, 3, 4])
    if scale == 1:
        decimals = max(decimals, 2)
    elif scale >= 1000:
        decimals = 0
    comma = random.choice(",,,  ")

    def number() -> str:
        return f"{random.random() * scale:,.{decimals}f}".replace(",", comma)

    def count() -> str:
        return str(random.randint(0, max(9, scale)))

    kinds: list[tuple[int, Callable[[], str]]] = [
        (16, number),
        (6, count),
        (3, lambda: random.choice(["", "−", "-"]) + number() + "*" * random.choice([0, 0, 0, 1, 3])),
        (3, lambda: number() + "%"),
        (3, lambda: f"{number()} ± {number()}"),
        (3, lambda: f"{count()} ({random.random() * 100:.1f}{'%' if decimals % 2 else ''})"),
        (
            2,
            lambda: (
                f"{number()} ({number()}{random.choice(['–', ', ', ' to '][decimals % 3 :][:1])}{number()})"
            ),
        ),
        (1, lambda: f"{count()}{[' – ', '-', ' / ', ' × ', ', '][decimals]}{count()}"),
        (1, lambda: random.choice(["<0.001", "< 0.05", "0.32", "NS", "0.004"])),
        (1, lambda: f"{number()} {['ms', 'GB', 'mg', 'M', 'km'][decimals]}"),
        (1, lambda: f"{'$€£$$'[decimals]}{' ' if decimals % 2 else ''}{number()}"),
        (2, lambda: random.choice([["Yes", "No"], ["✓", "×"], ["✓", ""], ["+", "−"], ["x", ""]][decimals])),
        (1, lambda: short_date(random)),
        (1, lambda: f"{number().replace('.', ',')} {'€%$%%'[decimals]}"),
        (
            1,
            lambda: random.choice(
                [number()] * 5 + [f"{number()} !", f"r {number()}", "‡", "†", "(X)", "..", ":"]
            ),
        ),
    ]
    return random.choices([kind for _, kind in kinds], [weight for weight, _ in kinds])[0]


def standard_errors(random: Random) -> Callable[[], str]:
    """A column of them, or of confidence intervals, beside a column of estimates."""
    form = random.choice(["({:.1f})", "({:.2f})", "({:.2f})", "({:.1f}–{:.1f})", "±{:.1f}"])
    return lambda: form.format(random.uniform(0, 3), random.uniform(3, 20))


def texts(random: Random, longest: int) -> Callable[[], str]:
    """One column's kind of wording, of up to `longest` words."""
    case = random.choice(["sentence"] * 5 + ["title", "title", "lower", "upper"])
    if longest <= 2 and random.random() < 0.4:
        return lambda: name(random)
    if longest <= 6 and random.random() < 0.1:
        few = [label(random, random.randint(1, longest), case) for _ in range(random.randint(1, 3))]
        return lambda: random.choice(few)
    if longest > 12 and random.random() < 0.6:
        return lambda: prose(random, random.randint(1, longest // 12))
    return lambda: label(random, random.randint(1 + longest // 6, longest), case)
