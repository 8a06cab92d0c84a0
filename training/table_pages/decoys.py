"""The rest of a page, in HTML: running text, and what has rows and columns without being a table."""

from __future__ import annotations

from random import Random

from training.table_pages import drawings, words

_FRONT_PAGES = ("ii", "v", "vii", "x", "xiv")


def running_text(random: Random) -> str:
    heading = ""
    if random.random() < 0.35:
        number = random.choice(
            ["", "", f"{random.randint(1, 9)}.{random.randint(1, 9)}&emsp;", "Note 4&emsp;&emsp;"]
        )
        style = f"font-weight: bold; font-size: {random.choice([100, 100, 120, 150])}%; margin: 8pt 0 4pt"
        style += words.sometimes(random, "; text-align: center", 0.2)
        style += words.sometimes(random, "; border-bottom: 1px solid", 0.15)
        heading = f'<p style="{style}">{number}{words.label(random, random.randint(1, 6))}</p>'
    return f'{heading}<p style="text-indent: {random.choice([0, 0, 15])}pt">{words.prose(random, random.randint(1, 7))}</p>'


def running_head(random: Random) -> str:
    if random.random() < 0.5:
        return ""
    parts = [words.label(random, 3), words.date(random), str(random.randint(1, 300))]
    parts = [part + words.sometimes(random, f"<br>{words.label(random, 2)}", 0.3) for part in parts]
    edge = random.choice(["", "border-bottom: 1px solid", "border-top: 1px solid", "border-block: 1px solid"])
    style = f"font-size: {random.randint(7, 11)}pt; margin-bottom: {random.randint(8, 24)}pt; {edge}"
    chosen = random.sample(parts, random.randint(2, 3))
    sides = ["", "text-align: right"] if len(chosen) == 2 else ["", "text-align: center", "text-align: right"]
    return _side_by_side(chosen, f"{style}; justify-content: space-between", sides)


def caption(random: Random) -> str:
    text = random.choice(
        [
            *("", "", ""),
            f"<b>Table {random.randint(1, 20)}.</b> {words.prose(random, random.randint(1, 2))}",
            f"Table {random.randint(1, 9)}&emsp;&emsp;{words.label(random, 5)}",
            f"TABLE IV<br>{words.label(random, 5, 'upper')}",
            f"{words.sentence(random)[:-1]} as follows:",
            f"{words.sentence(random)[:-1]} (in millions):",
            f"<b>{words.label(random, 4, 'title')}</b>",
            f"<b>Table {random.randint(1, 9)}.&emsp;{words.label(random, 14)}</b><br>"
            + random.choice(["[In thousands]", "(Percent)", "(millions of euro)"]),
            f"<b>{words.label(random, random.randint(3, 12))}</b>",
            f"<b>Table {random.randint(1, 9)}: {words.label(random, random.randint(6, 16), 'title')}</b>",
        ]
    )
    return (
        text
        and f'<p style="margin: 10pt 0 0; text-align: {random.choice(["left", "left", "center"])}">{text}</p>'
    )


def notes(random: Random) -> str:
    if random.random() < 0.6:
        return ""
    if random.random() < 0.4:
        return f'<div style="font-size: 85%; margin-bottom: 8pt">{_list(random, 0)}</div>'
    text = random.choice(["Source: ", "Note: ", "* ", "Table 3: "]) + words.prose(
        random, random.randint(1, 2)
    )
    return (
        f'<p style="font-size: 85%; margin-bottom: 10pt">{text if random.random() < 0.7 else text[:30]}</p>'
    )


def random_decoy(random: Random, width: float) -> str:
    kinds = [_list, _list, _list, _contents, _contents, _equations, _code, _query, _box, _form]
    kinds += [drawings.chart, drawings.chart, drawings.chart, drawings.pie, drawings.diagram]
    if width > 400:
        kinds += [_addresses, _addresses, _margin_headings, _authors, _panels, _index, _lists, _charts]
    return f'<div style="margin: 10pt 0; break-inside: avoid">{random.choice(kinds)(random, width)}</div>'


def _side_by_side(parts: list[str], style: str = "", widths: list[str] | None = None) -> str:
    boxes = (
        f'<div style="{own}">{part}</div>'
        for part, own in zip(parts, widths or [""] * len(parts), strict=True)
    )
    return f'<div style="display: flex; {style}">{"".join(boxes)}</div>'


def _list(random: Random, _: float) -> str:
    form = random.choice(["•", "•", "–", "{}.", "({})", "{})", "[{}]", "{}", "(a)", "2.{}", "o"])
    longest, indent = random.choice([3, 6, 12, 30]), random.uniform(1.5, 4)
    entry, space = words.texts(random, longest), f"margin-bottom: {random.choice([0, 2, 6])}pt"
    return "".join(
        _side_by_side([form.format(number + 1), entry()], space, [f"flex: 0 0 {indent:.1f}em", ""])
        for number in range(random.randint(1, 8))
    )


def _lists(random: Random, width: float) -> str:
    return _side_by_side([_list(random, width), _list(random, width)], "gap: 20pt", ["flex: 1"] * 2)


def _charts(random: Random, width: float) -> str:
    return _side_by_side(
        [drawings.chart(random, width / 2 - 8) for _ in range(2)], "gap: 12pt", ["flex: 1"] * 2
    )


def _contents(random: Random, _: float) -> str:
    leader, is_numbered = random.choice(["", "", " ." * 150, "." * 300]), random.random() < 0.6
    has_chapters, rule = random.random() < 0.5, words.sometimes(random, "border-bottom: 0.5pt solid", 0.15)
    page, rows = 1, []
    for number in range(-random.choice([0, 0, 2, 5]), random.randint(5, 22)):
        page += random.randint(0, 9)
        is_chapter = has_chapters and (number < 0 or number % 3 == 0)
        title = words.label(random, random.randint(1, 5)) + ("" if is_chapter else leader)
        mark = f"{number // 3 + 1}.{number % 3}".removesuffix(".0") if is_numbered and number >= 0 else ""
        parts = [mark, title, str(page) if number >= 0 else _FRONT_PAGES[number]]
        widths = [
            f"flex: 0 0 {(3 if mark else 0) + number % 3 % 2}em",
            "flex: 1; overflow: hidden; white-space: nowrap",
            "",
        ]
        style = f"font-weight: bold; margin-top: 7pt; {rule}" if is_chapter else ""
        rows.append(_side_by_side(parts, f"gap: 4pt; {style}", widths))
    return f"<p><b>Contents</b></p>{''.join(rows)}"


def _equations(random: Random, _: float) -> str:
    def term() -> str:
        letter = f"<i>{random.choice('abxyfknPQ')}</i><sub>{random.choice('ij012')}</sub>"
        return random.choice([letter, f"{random.randint(2, 9)}{letter}", f"({letter} − 1)"])

    def part() -> str:
        fraction = f'<div style="border-bottom: 1px solid">{term()} + {term()}</div>{term()}'
        column = "<br>".join(term() for _ in range(random.randint(2, 3)))
        return random.choice([term(), term(), fraction, fraction, column])

    rows, gap = [], random.choice([0.3, 0.5, 1])
    for number in range(random.randint(1, 4)):
        parts = [
            term(),
            "=",
            *(one for _ in range(random.randint(1, 3)) for one in (part(), random.choice("+−,"))),
        ]
        formula = _side_by_side(
            parts[:-1], f"gap: {gap}em; align-items: center; justify-content: center; text-align: center"
        )
        tag = f"({number + 1})" if gap < 1 else ""
        rows.append(_side_by_side([formula, tag], "align-items: center; margin: 4pt", ["flex: 1", ""]))
    return "".join(rows)


def _code(random: Random, width: float) -> str:
    rows, is_numbered = [], random.random() < 0.3
    for number in range(random.randint(3, 12)):
        code = f"{'  ' * random.randint(0, 3)}{words.word(random)} = {words.word(random)}({random.randint(0, 99)})"
        comment = words.sometimes(random, f"# {words.phrase(random, 2)}", 0.3 if width > 400 else 0)
        margin = f"{number + 1:<4}" if is_numbered else ""
        rows.append(margin + f"{code:<40}{comment}".rstrip())
    return _listing(random, rows)


def _query(random: Random, _: float) -> str:
    """Code whose keywords stand in a column of their own."""
    keywords, rows = ["SELECT", "FROM", "WHERE", "ORDER BY", "WHEN", "THEN", "mov", "int"], []
    for keyword in random.sample(keywords, random.randint(2, 5)):
        for line in range(random.choice([1, 1, 2, 4])):
            name = f"{words.word(random)}_{words.word(random)}"
            end = random.choice([",", ",", ";", "", f" = '{words.name(random)}'"])
            rows.append(f"{'' if line else keyword:<10}{name}{end}")
    return _listing(random, rows)


def _listing(random: Random, rows: list[str]) -> str:
    title = words.sometimes(random, f"<p><i>Example 2-1&emsp;{words.label(random, 5)}</i></p>", 0.3)
    frame = random.choice(["", "background: #eee", "border: 1px solid", "border-block: 1px solid"])
    style = f"font: {random.choice([8, 8, 9])}pt/{random.uniform(1.1, 1.5):.1f} 'Liberation Mono'; padding: 4pt; margin: 0"
    return f'{title}<pre style="{style}; {frame}">' + "\n".join(rows) + "</pre>"


def _box(random: Random, width: float) -> str:
    frame = random.choice(["background: #eee", "border: 1px solid", "border-block: 1px solid"])
    title = f'<p style="border-bottom: {random.choice([0, 1])}px solid"><b>{words.label(random, 3)}</b></p>'
    return f'<div style="padding: 6pt; {frame}">{title}{random.choice([running_text(random), _list(random, width)])}</div>'


def _form(random: Random, width: float) -> str:
    frame, rows = random.choice(["border-bottom: 1px solid", "border: 1px solid"]), []
    for _ in range(random.randint(2, 6)):
        fields = random.randint(1, 1 + int(width // 200))
        parts = [
            one
            for _ in range(fields)
            for one in (
                words.label(random, random.randint(1, 3)) + ":",
                words.sometimes(random, words.name(random), 0.5),
            )
        ]
        rows.append(_side_by_side(parts, "gap: 8pt; margin: 8pt 0", ["", f"flex: 1; {frame}"] * fields))
    return "".join(rows)


def _addresses(random: Random, _: float) -> str:
    def block() -> str:
        lines = [
            random.choice(
                [
                    words.label(random, 2, "title"),
                    f"{words.word(random).title()} Street {random.randint(1, 300)}",
                    f"{random.randint(1000, 99999)} {words.word(random).title()}",
                    f"{words.word(random).title()}: {random.randint(10**4, 10**9)}",
                    f"Date: {words.date(random)}",
                ]
            )
            for _ in range(random.randint(2, 6))
        ]
        title = words.sometimes(random, f"<b>{words.label(random, 2)}</b><br>", 0.5)
        return f"<p>{title}{'<br>'.join(lines)}</p>"

    sides = [
        "<br>".join(block() for _ in range(random.randint(1, 2))) for _ in range(random.choice([2, 2, 2, 3]))
    ]
    styles = [
        f"text-align: left; padding-top: {random.choice([0, 0, 5, 20])}pt; font-size: {random.choice([100, 100, 90])}%"
        for _ in sides
    ]
    return _side_by_side(sides, "justify-content: space-between", styles)


def _margin_headings(random: Random, width: float) -> str:
    widths = [f"flex: 0 0 {random.randint(18, 28)}%; font-weight: bold; text-align: left", ""]
    rows = (
        [
            words.label(random, random.randint(2, 6), "title"),
            f"<p>{words.prose(random, random.randint(2, 4))}</p>"
            + words.sometimes(random, _list(random, width), 0.5),
        ]
        for _ in range(random.randint(1, 4))
    )
    return "".join(_side_by_side(row, "gap: 12pt; margin-bottom: 14pt", widths) for row in rows)


def _authors(random: Random, _: float) -> str:
    def author() -> str:
        lines = [words.label(random, length, "title") for length in (2, 3, 2)[: random.randint(1, 3)]]
        return "<br>".join(lines) + f"<br>{words.word(random)}@example.org"

    style = "justify-content: space-around; text-align: center; margin-bottom: 10pt"
    return "".join(
        _side_by_side([author() for _ in range(random.randint(2, 4))], style)
        for _ in range(random.randint(1, 2))
    )


def _panels(random: Random, _: float) -> str:
    count, frame = random.randint(2, 4), random.choice(["", "background: #eee", "border-top: 1px solid"])
    panels = [
        f"<p><b>{words.label(random, 2)}</b></p>{words.prose(random, random.randint(1, 3))}"
        for _ in range(count)
    ]
    return _side_by_side(panels, "gap: 14pt", [f"flex: 1; padding: 4pt; {frame}"] * count)


def _index(random: Random, _: float) -> str:
    entries = (
        f"{words.phrase(random, random.randint(1, 3))}, {random.randint(1, 400)}"
        for _ in range(random.randint(15, 60))
    )
    return f'<div style="column-count: {random.randint(2, 3)}; text-align: left">{"<br>".join(sorted(entries))}</div>'
