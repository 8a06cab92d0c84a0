"""Invented text with the shapes of real prose: names, numbers, commas, brackets, links and emphasis."""

from __future__ import annotations

import re
from random import Random

from training.pages import words

_SMALL_WORDS = [
    "of",
    "the",
    "and",
    "to",
    "in",
    "a",
    "is",
    "that",
    "for",
    "with",
    "as",
    "on",
    "by",
    "are",
    "it",
    "be",
    "or",
    "at",
    "from",
    "we",
]
_CYRILLIC = str.maketrans(
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ",
    "абцдефгхийклмнопярстувшжызАБЦДЕФГХИЙКЛМНОПЯРСТУВШЖЫЗ",
)
_IDEOGRAPHS = (
    "的一是在不了有和人这中大为上个国我以要他时来用们生到作地"
    "于出就分对成会可主发年动同工也能下过子说产种面而方后多定行学法所民得经"
)
_CJK_STOPS = str.maketrans(".,:;?", "。，：；？")
_TEXT_BETWEEN_TAGS = re.compile(r"(<(pre|math|style)\b.*?</\2>|<[^>]*>|&\w+;)|([^<&]+)", re.DOTALL)


def proper_name(random: Random, length: int = 2) -> str:
    return " ".join(words.word(random).title() for _ in range(length))


def address(random: Random) -> str:
    return f"https://www.{words.word(random)}.org/{words.word(random)}/{random.randint(1, 9999)}"


def title(random: Random, longest: int = 7) -> str:
    length = min(longest, random.choice([1, 1, 2, 2, 2, 3, 3, 4, 4, 5, 6, 7, 9, 12]))
    return words.label(random, length, random.choice(["title", "sentence"]))


def sentence(random: Random, is_plain: bool = False) -> str:
    """In HTML."""
    parts = [_word(random, is_plain) for _ in range(random.randint(4, random.choice([12, 22, 34])))]
    text = " ".join([words.word(random).title(), *parts]).rstrip(",;")
    mark = words.sometimes(random, f"<sup>{random.randint(1, 40)}</sup>", 0 if is_plain else 0.03)
    return text + random.choice("." * 30 + "?") + mark


def prose(random: Random, sentences: int) -> str:
    return " ".join(sentence(random) for _ in range(sentences))


def _word(random: Random, is_plain: bool) -> str:
    chance = random.random()
    if chance < 0.38:
        return random.choice(_SMALL_WORDS)
    if chance < 0.88:
        return words.word(random) + words.sometimes(random, random.choice(",,,,,;"), 0.1)
    if chance < 0.94:
        return proper_name(random, random.randint(1, 3))
    if chance < 0.985 or is_plain:
        number = random.choice(
            [random.randint(1, 99), random.randint(1980, 2030), f"{random.uniform(1, 99):.1f}%"]
        )
        return random.choice([str(number), str(number), f"({words.phrase(random, 2)})", words.name(random)])
    tag = random.choice(["b", "i", "i", "code"])
    return f"<{tag}>{words.phrase(random, random.randint(1, 4))}</{tag}>"


def in_script(html: str, script: str) -> str:
    """With its Latin letters changed to "cyrillic" or "cjk". Listings and formulas stay as they are."""
    if script == "latin":
        return html
    change = _in_cjk if script == "cjk" else _in_cyrillic
    return _TEXT_BETWEEN_TAGS.sub(lambda match: match[1] or change(match[3]), html)


def _in_cyrillic(text: str) -> str:
    return text.translate(_CYRILLIC)


def _in_cjk(text: str) -> str:
    def ideograph(letters: re.Match[str]) -> str:
        return _IDEOGRAPHS[sum(map(ord, letters[0])) % len(_IDEOGRAPHS)]

    text = re.sub(r"[A-Za-z]{2,4} ?", ideograph, text)
    text = re.sub(r"(?<=[\u4e00-\u9fff])[a-z] ?", ideograph, text)
    return re.sub(r"(?<=[\u4e00-\u9fff])([.,:;?]) ?", lambda stop: stop[1].translate(_CJK_STOPS), text)
