"""Invented text with the shapes of real prose: names, numbers, commas, brackets, links and emphasis."""

from __future__ import annotations

import re
from random import Random

from training.table_pages import words

_SMALL_WORDS = [
    "of", "the", "and", "to", "in", "a", "is", "that", "for", "with", "as", "on", "by", "are", "it", "be", "or",
    "at", "from", "we", "the", "this",
]  # fmt: skip
_CYRILLIC = str.maketrans(
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ",
    "абцдефгхийклмнопярстувшжызАБЦДЕФГХИЙКЛМНОПЯРСТУВШЖЫЗ",
)
_IDEOGRAPHS = (
    "的一是在不了有和人这中大为上个国我以要他时来用们生到作地"
    "于出就分对成会可主发年动同工也能下过子说产种面而方后多定行学法所民得经"
)
# How often each is used.
SCRIPTS = {"latin": 11, "hyphenated": 3, "german": 2, "cyrillic": 1, "cjk": 2.5}
_SYLLABLE = re.compile(r"(?<=[a-z]{2})[aeiou](?=[^\Waeiou][aeiou][a-z])")
_LONG_WORD = re.compile(r"\b[a-z]{6,}")
_CJK_STOPS = str.maketrans(".,:;?", "。，：；？")
_TEXT_BETWEEN_TAGS = re.compile(r"(<(pre|math|style)\b.*?</\2>|<[^>]*>|&\w+;)|([^<&]+)", re.DOTALL)


def proper_name(random: Random, length: int = 2) -> str:
    return " ".join(words.word(random).title() for _ in range(length))


def address(random: Random) -> str:
    return f"https://www.{words.word(random)}.org/{words.word(random)}/{random.randint(1, 9999)}"


def title(random: Random, longest: int = 7) -> str:
    length = min(longest, random.choice([1, 1, 2, 2, 2, 3, 3, 4, 4, 5, 6, 7, 9, 12]))
    text = words.label(random, length, random.choice(["title", "sentence"]))
    extras = [f"{random.randint(1990, 2030)} {text}", f"{text} {random.randint(1, 2030)}", words.name(random)]
    extras += [
        f"{words.word(random).title()}: {text}",
        f"{text} – {words.word(random)}",
        f"{words.name(random)} {text}",
    ]
    return random.choice(extras) if longest > 2 and random.random() < 0.15 else text


def sentence(random: Random, is_plain: bool = False) -> str:
    """In HTML."""
    parts = [_word(random, is_plain) for _ in range(random.randint(4, random.choice([12, 22, 34])))]
    first = random.choice([words.word(random), random.choice(_SMALL_WORDS)]).title()
    text = " ".join([first, *parts]).rstrip(",;")
    mark = words.sometimes(random, f"<sup>{random.randint(1, 40)}</sup>", 0 if is_plain else 0.03)
    return text + random.choice("." * 30 + "?") + mark


def prose(random: Random, sentences: int) -> str:
    return " ".join(sentence(random) for _ in range(sentences))


def _word(random: Random, is_plain: bool) -> str:
    chance = random.random()
    if chance < 0.38:
        return random.choice(_SMALL_WORDS)
    if chance < 0.41:
        return _trap(random, is_plain)
    if chance < 0.88:
        return words.word(random) + words.sometimes(random, random.choice(",,,,,;"), 0.1)
    if chance < 0.94:
        return proper_name(random, random.randint(1, 3))
    if chance < 0.985 or is_plain:
        number = random.choice(
            [random.randint(1, 99), random.randint(1980, 2030), f"{random.uniform(1, 99):.1f}%"]
        )
        return random.choice([str(number), str(number), f"({words.phrase(random, 2)})", words.name(random)])
    if random.random() < 0.15:
        return f'<u style="color: #15c">{random.choice([address(random), words.phrase(random, 4)])}</u>'
    tag = random.choice(["b", "b", "i", "i", "code"])
    return f"<{tag}>{words.phrase(random, random.choice([1, 1, 2, 3, 4, 9]))}</{tag}>"


def _trap(random: Random, is_plain: bool) -> str:
    """At the start of a line, each of these looks like the start of a list item, a note or a caption."""
    letter, number, name = random.choice("ABCDEJKMRS"), random.randint(1, 30), proper_name(random, 1)
    traps = [
        f"{letter}. {name}",
        f"{number}. {name}",
        f"({number})",
        f"({letter.lower()})",
        "(ii)",
        "–",
        "-",
        f"[{number}]",
    ]
    traps += [
        f"Figure {number}",
        f"Table {number}.{number}",
        f"{number}.{number} {name}",
        f"{name}:",
        f"“{name}”",
    ]
    maths = [
        f"<i>{letter}</i><sub>{number}</sub> = {number}",
        f"<i>x</i><sub>i</sub><sup>{number}</sup> ∈ <i>{letter}</i>",
    ]
    return random.choice(traps if is_plain else traps + maths * 2)


def in_script(html: str, script: str) -> str:
    """With its text changed to one of `SCRIPTS`. Listings and formulas stay as they are."""
    change = {"hyphenated": _hyphenated, "german": _in_german, "cyrillic": _in_cyrillic, "cjk": _in_cjk}.get(
        script
    )
    return _TEXT_BETWEEN_TAGS.sub(lambda match: match[1] or change(match[3]), html) if change else html


def _hyphenated(text: str) -> str:
    return _SYLLABLE.sub("\\g<0>\xad", text)


def _in_german(text: str) -> str:
    """Only in its shape: nouns have capitals, and some run together."""
    return _LONG_WORD.sub(lambda word: word[0].title(), text.replace("t c", "tc").replace("e p", "ep"))


def _in_cyrillic(text: str) -> str:
    return text.translate(_CYRILLIC)


def _in_cjk(text: str) -> str:
    def ideograph(letters: re.Match[str]) -> str:
        return _IDEOGRAPHS[sum(map(ord, letters[0])) % len(_IDEOGRAPHS)]

    text = re.sub(r"^(\d+)\.$", r"\1、", text).replace("Figure", "图").replace("Table", "表")
    text = re.sub(r"[A-Za-z]{2,4} ?", ideograph, text)
    text = re.sub(r"(?<=[\u4e00-\u9fff])[a-z] ?", ideograph, text)
    return re.sub(r"(?<=[\u4e00-\u9fff])([.,:;?]) ?", lambda stop: stop[1].translate(_CJK_STOPS), text)
