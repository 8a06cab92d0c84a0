"""Write a list item's number in the format that its file names."""

from __future__ import annotations

from string import ascii_lowercase

_LARGEST = 3999  # a larger number is written in digits
_ROMAN = (
    ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"),
    ("", "x", "xx", "xxx", "xl", "l", "lx", "lxx", "lxxx", "xc"),
    ("", "c", "cc", "ccc", "cd", "d", "dc", "dcc", "dccc", "cm"),
    ("", "m", "mm", "mmm"),
)
# After the last of these, Word doubles them: z, aa, bb.
_ALPHABETS = {
    "letter": ascii_lowercase,
    "russian": "абвгдежзиклмнопрстуфхцчшщыэюя",
    "chicago": "*†‡§",
    "aiueo": "アイウエオカキクケコサシスセソタチツテトナニヌネノハヒフヘホマミムメモヤユヨラリルレロワヲン",
    "iroha": "イロハニホヘトチリヌルヲワカヨタレソツネナラムウヰノオクヤマケフコエテアサキユメミシヱヒモセスン",
    "ganada": "가나다라마바사아자차카타파하",
    "ideographtraditional": "甲乙丙丁戊己庚辛壬癸",
}
_CIRCLED = "①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳"
_WORDS = {
    "cardinaltext": "One Two Three Four Five Six Seven Eight Nine Ten Eleven Twelve",
    "ordinaltext": "First Second Third Fourth Fifth Sixth Seventh Eighth Ninth Tenth Eleventh Twelfth",
}


def numeral(number: int, number_format: str) -> str:
    """Format a number in one of Word's formats, such as lowerRoman. An unknown format gives digits."""
    name = number_format.lower()
    if name == "none":
        return ""
    text = _written(number, name) if 0 < number <= _LARGEST else str(number)
    return text.upper() if "upper" in name else text


def _written(number: int, name: str) -> str:
    if "roman" in name:
        return "".join(
            _ROMAN[place][int(digit)] for place, digit in reversed(list(enumerate(str(number)[::-1])))
        )
    if letters := next((letters for key, letters in _ALPHABETS.items() if key in name), None):
        rounds, index = divmod(number - 1, len(letters))
        return letters[index] * (rounds + 1)
    if "circle" in name and number <= len(_CIRCLED):
        return _CIRCLED[number - 1]
    if name.startswith(("chinesecounting", "japanesecounting", "taiwanesecounting")) and number < 100:
        (tens, units), digits = divmod(number, 10), ["", *"一二三四五六七八九"]
        return digits[tens] * (tens > 1) + "十" * bool(tens) + digits[units]
    if number <= len(words := _WORDS.get(name, "").split()):
        return words[number - 1]
    if name == "ordinal":
        ending = {1: "st", 2: "nd", 3: "rd"}.get(number % 10) if number % 100 not in (11, 12, 13) else None
        return f"{number}{ending or 'th'}"
    return f"{number:02}" if name == "decimalzero" else str(number)
