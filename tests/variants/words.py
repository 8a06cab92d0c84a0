"""Variants of the ways in which a page's words may be changed. Each gives HTML, and what is expected of its Markdown."""

import re

from tests.helpers import PROSE

SENTENCES = [
    "The harbour office opens at seven and closes when the last boat has been made fast for the night.",
    "Visitors who arrive later may lie at the outer pontoon, provided that they report in the morning.",
    "Fuel is sold on weekdays only, and the attendant must be present while any tank is being filled.",
    "Fresh water can be had at every berth, although hoses are not lent out during the summer months.",
    "Anyone who leaves a trailer on the slipway must expect it to be towed away at his own expense.",
]
SCRIPTS = {
    "hi": "नगर की समिति ने निर्णय लिया कि विद्यालय के विद्यार्थियों को निःशुल्क पुस्तकें मिलेंगी और कार्यालय प्रतिदिन खुलेगा। ",
    "bn": "গ্রামের বিদ্যালয়ে শিক্ষার্থীদের জন্য নতুন বই কেনা হয়েছে এবং প্রতিদিন সকালে পৌঁছে দেওয়া হবে। ",
    "ta": "கிராமத்தின் நூலகம் ஒவ்வொரு நாளும் காலையில் திறக்கப்படும் என்று தெரிவிக்கப்பட்டது. ",
    "th": "สำนักงานประจำหมู่บ้านจะนำน้ำดื่มมาแจกให้ผู้ที่ต้องการในวันเสาร์นี้ตั้งแต่เช้าจนถึงเย็น",
}
FONTS = {"hi": "Devanagari", "bn": "Bengali", "ta": "Tamil", "th": "Thai"}


def paragraph(random, count=2):
    return " ".join(random.sample(SENTENCES, count))


def shaped_scripts(random):
    html, texts = "", []
    for language, sentence in SCRIPTS.items():
        font = f"Noto {random.choice(['Sans', 'Serif'])} {FONTS[language]}"
        texts.append((sentence * random.randint(2, 4)).strip())
        html += f"<p lang={language} style=\"font-family: '{font}'; margin-bottom: 2em\">{texts[-1]}</p>"
    return html, {"contains": texts}


def tracked_letters(random):
    text, spacing = paragraph(random), random.uniform(0.2, 1.6)
    name = "_".join(random.sample(["fifo", "water", "level", "trigger", "output", "register", "data"], 5))
    html = (
        f'<p style="letter-spacing: {spacing:.2f}pt">{text}</p><p>Set the field {name} before you start.</p>'
    )
    return html, {"contains": [text, name]}


def broken_addresses(random):
    addresses = [
        f"https://www.example.org/harbour/rules_{random.randint(1990, 2030)}.html",
        f"https://doi.org/10.5555/tide.{random.randint(1990, 2030)}.0{random.randint(1000, 9999)}",
        f"https://maps.example.net/view?sheet={random.randint(10, 99)}&scale=large",
    ]
    html = ""
    for address in addresses * 4:
        breakable = re.sub(r"//|[._?=&]|/(?!/)", "\\g<0>\u200b", address).replace("&", "&amp;")
        lead = " ".join(paragraph(random, 3).split()[: random.randint(14, 30)])
        html += f"<p>{lead} at {breakable} for all to read. {random.choice(SENTENCES)}</p>"
    return html, {"contains": [f"{address} for all" for address in addresses * 4]}


def ruled_blanks(random):
    def blank():
        return "<u>" + "&nbsp;" * random.randint(12, 25) + "</u>"

    html = f"<p>{paragraph(random)}</p><p>The berth is let for {blank()} months at a rent of {blank()} crowns a week.</p>"
    html += f"<p>Boats must be <u>properly insured</u> at all times. {paragraph(random)}</p>"
    return html, {"contains": ["let for ___ months at a rent of ___ crowns", "must be properly insured at"]}


def stacked_fractions(random):
    """For Chromium."""
    size = random.uniform(0.55, 0.8)

    def fraction(text):
        whole, over, under = re.split("[ /]", text)
        style = (
            f"display: inline-block; vertical-align: middle; text-align: center; font: {size:.2f}em/1.1 serif"
        )
        parts = f'<span style="display: block; border-bottom: 0.5pt solid">{over}</span>{under}'
        return f'{whole}{random.choice(["", "&thinsp;"])}<span style="{style}">{parts}</span>'

    values = [f"{random.randint(1, 90)} {random.choice(['1/2', '3/4', '5/8', '11/16'])}" for _ in range(5)]
    rows = "".join(
        f"<tr><td>Plank {name}<td>Oak<td>{fraction(value)}"
        for name, value in zip("ABCD", values[1:], strict=True)
    )
    html = f"<p>{paragraph(random)} Cut the plank to {fraction(values[0])} inches and plane it. {paragraph(random)}</p>"
    html += (
        f"<table cellpadding=6 width=80% border={random.choice([0, 1])} style='border-collapse: collapse'>"
    )
    html += f"<tr><td><b>Part</b><td><b>Wood</b><td><b>Length</b>{rows}</table>"
    return html, {
        "contains": [f"plank to {values[0]} inches"],
        "cells": [["Oak", value] for value in values[1:]],
    }


def struck_and_framed(random):
    """For Chromium. A label interrupts its frame, and pale strokes lie behind a heading."""
    colour = random.choice(["black", "red", "blue"])
    art = "position: absolute; left: 0; width: 100%; top: 55%; border-top: 1pt solid #e4e4f0; z-index: -1"
    html = f'<h2><span style="position: relative">Harbour rules<span style="{art}"></span></span></h2>'
    html += f'<p>The fee is <s style="text-decoration-color: {colour}">nine crowns</s> ten crowns. {paragraph(random)}</p>'
    html += f'<fieldset style="border: 0.7pt solid"><legend>Note well</legend>{paragraph(random)}</fieldset>'
    return html, {"standing": ["Harbour rules", "The fee is ten crowns", "Note well"]}


def signed_numbers(random):
    sign = f'<span style="font-family: OpenSymbol">{random.choice("−±")}</span>'
    html = (
        f"<p>{paragraph(random)} The level was {sign}38 mm in May, and between {sign}4 and 6 mm in June.</p>"
    )
    return html, {"matches": ["level was [−±]38 mm", "between [−±]4 and"]}


def margin_numbers(random):
    """For Chromium."""
    first, side = random.randint(1, 120), random.choice(["left", "right"])
    texts = [paragraph(random, random.randint(2, 3)) for _ in range(random.randint(3, 6))]
    style = f"position: absolute; {side}: -{random.uniform(2.5, 4):.1f}em; font-weight: {random.choice([400, 700])}"
    html = "".join(
        f'<p style="position: relative; margin: 0.8em 4em"><span style="{style}">{first + at}</span>{text}</p>'
        for at, text in enumerate(texts)
    )
    return html, {"contains": [f"{first + at} {text}" for at, text in enumerate(texts)]}


def _numbered(lines, first, step=1):
    number = "display: inline-block; width: 2em; margin-right: 1.5em; text-align: right; font-size: 0.8em"
    return "".join(
        f'<div style="white-space: pre"><span style="{number}">{"" if at % step else at}</span>{line}</div>'
        for at, line in enumerate(lines, first)
    )


def short_numbered_page(random):
    """For Chromium."""
    step = random.choice([1, 1, 5])
    words = (PROSE.lower() * 9).split()[: 9 * (random.randint(3, 7) if step == 1 else 12)]
    lines = [" ".join(words[at : at + 9]) for at in range(0, len(words), 9)]
    return _numbered(lines, random.choice([41, 116, 231]), step), {"contains": [" ".join(words)]}


def numbered_listing(random):
    """For Chromium."""
    lines = [
        "def fare(age):",
        "    if age > 65:",
        "        return half(price)",
        "    total = price + tax",
        "    return total",
    ]
    listing = (
        f'<div style="font-family: monospace; margin: 1em 0">{_numbered(lines, random.choice([1, 17]))}</div>'
    )
    html = f"<p>{paragraph(random)}</p>{listing}<p>{paragraph(random)}</p>"
    return html, {"contains": [" ".join(" ".join(lines).split())]}


def japanese(random):
    """For Chromium. It is set across or down, with readings, and with numbers that stand across a vertical line."""
    day = random.randint(10, 30)
    readings = {"港": "みなと", "事務所": "じむしょ", "毎朝": "まいあさ", "船": "ふね", "料金": "りょうきん"}
    text = f"港の事務所は四月{day}日から毎朝早く開きます。船をとめるときは窓口で料金を払ってください。" * 3
    html = re.sub(
        "|".join(readings), lambda word: f"<ruby>{word[0]}<rt>{readings[word[0]]}</rt></ruby>", text
    )
    html = html.replace(str(day), f'<span style="text-combine-upright: all">{day}</span>')
    mode = random.choice(["horizontal-tb", "vertical-rl; height: 24em"])
    style = (
        f"font-family: 'Noto Serif CJK JP'; line-height: {random.uniform(1.8, 2.3):.1f}; writing-mode: {mode}"
    )
    return f'<p lang=ja style="{style}">{html}</p>', {"contains": [text]}
