"""The rest of a page, in HTML: running text, and what has rows and columns without being a table."""

from __future__ import annotations

from random import Random

from tools.tables import words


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
    style = f"font-size: 8pt; margin-bottom: {random.randint(8, 24)}pt; border-bottom: {random.choice([0, 1])}px solid"
    return _side_by_side(
        random.sample(parts, random.randint(2, 3)), f"{style}; justify-content: space-between"
    )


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
    kinds = [_list, _list, _list, _contents, _contents, _chart, _chart, _equations, _code, _box, _form]
    if width > 400:
        kinds += [_addresses, _addresses, _margin_headings, _authors, _panels, _index]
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


def _contents(random: Random, _: float) -> str:
    page, rows, leader, is_numbered = 1, [], random.choice(["", " ." * 150, "." * 300]), random.random() < 0.6
    for number in range(random.randint(5, 22)):
        page += random.randint(0, 9)
        title = words.label(random, random.randint(1, 5)) + leader
        parts = [f"{number // 3 + 1}.{number % 3}" if is_numbered else "", title, str(page)]
        widths = [
            f"flex: 0 0 {(3 if is_numbered else 0) + number % 3 % 2}em",
            "flex: 1; overflow: hidden; white-space: nowrap",
            "",
        ]
        rows.append(_side_by_side(parts, "gap: 4pt", widths))
    return f"<p><b>Contents</b></p>{''.join(rows)}"


def _chart(random: Random, width: float) -> str:
    width, height = width * random.uniform(0.6, 1), random.randint(90, 200)
    bars, ticks, parts = random.randint(3, 10), random.randint(3, 8), []
    step, has_grid, has_values = (width - 60) / bars, random.random() < 0.6, random.random() < 0.6
    is_lying, series = random.random() < 0.3, random.choice([1, 1, 2, 3])

    def text(x: float, y: float, content: object, anchor: str = "middle") -> None:
        parts.append(f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}" font-size="8">{content}</text>')

    def bar(x: float, y: float, across: float, down: float) -> None:
        fill = random.choice(["#79c", "#e96", "#aaa"])
        parts.append(
            f'<rect x="{x:.0f}" y="{y:.0f}" width="{across:.0f}" height="{down:.0f}" fill="{fill}"/>'
        )

    for tick in range(ticks + 1):
        x, y = 70 + tick * (width - 90) / ticks, height - tick * (height - 10) / ticks
        if is_lying:
            text(x, height + 12, tick * 20)
        else:
            text(34, y + 3, f"{tick * 20}%" if bars % 2 else tick * 20, "end")
        if has_grid or not tick:
            if is_lying:
                bar(x, 10, 1, height - 10)
            else:
                bar(40, y, width - 60, 1)
    for index in range(bars):
        if is_lying:
            y, x = 10 + index * (height - 10) / bars, 70.0
            text(66, y + 8, words.word(random).title(), "end")
            for _ in range(series):
                length = random.uniform(0.2, 1) * (width - 110) / series
                bar(x, y, length, 0.6 * (height - 10) / bars)
                text(
                    x + (length / 2 if series > 1 else length + 10),
                    y + 8,
                    round(length) if has_values else "",
                )
                x += length
        else:
            x, y = 44 + index * step, float(height)
            text(
                x + step / 3,
                height + 12,
                2010 + index if ticks % 2 else words.word(random)[: int(step / 5)].title(),
            )
            for _ in range(series):
                length = random.uniform(0.2, 1) * (height - 20) / series
                y -= length
                bar(x, y, step * 0.66, length)
                text(
                    x + step / 3,
                    y + (length / 2 if series > 1 else -3),
                    f"{length:.1f}" if has_values else "",
                )
    if series > 1:  # a legend
        for index in range(series):
            bar(60 + 80 * index, height + 22, 6, 6)
            text(70 + 80 * index, height + 28, words.word(random).title(), "start")
    picture = f'<svg width="{width:.0f}pt" viewBox="0 0 {width:.0f} {height + 34}">{"".join(parts)}</svg>'
    return f"{picture}<p>Figure {random.randint(1, 9)}. {words.sentence(random)}</p>"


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
    frame = random.choice(["", "background: #eee", "border: 1px solid", "border-block: 1px solid"])
    return f"<pre style=\"font: 8pt 'Liberation Mono'; padding: 4pt; {frame}\">" + "\n".join(rows) + "</pre>"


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
