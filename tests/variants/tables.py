"""Variants of tables that run over pages, or whose cells hold more than a line of text."""

import base64
import io

from PIL import Image

from tests.variants.words import SENTENCES, paragraph

NEW_PAGE = '<p style="page-break-before: always; margin: 0; font-size: 2pt">&nbsp;</p>'
HEAD = ["Route", "Pier", "Riders", "Crew"]


def table(rows, is_ruled=True, widths=(25, 35, 20, 20), has_head=True):
    """A cell that starts with "<td" is taken as it is."""
    html = ""
    for number, row in enumerate(rows):
        texts = [f"<b>{text}</b>" for text in row] if has_head and not number else row
        html += "<tr valign=top>" + "".join(
            text if text.startswith("<td") else f"<td width={width}%>{text or '&nbsp;'}"
            for text, width in zip(texts, widths, strict=False)
        )
    look = f'width=100% cellpadding=4 cellspacing=0 border={int(is_ruled)} style="border-collapse: collapse"'
    return f"<table {look}>{html}</table>"


def records(random, count, first=1):
    names = ["North", "South", "Island", "Coast", "River"]
    return [
        [
            random.choice(names),
            f"Landing {number}",
            f"{random.randint(1000, 9999):,}",
            str(random.randint(10, 99)),
        ]
        for number in range(first, first + count)
    ]


def continued_caption(random):
    is_ruled, before, after = random.random() < 0.6, records(random, 12), records(random, 6, 13)
    notice = random.choice(
        ["Table 4. Riders by pier (continued)", "Table 4 (cont'd)", "Table 4. Riders by pier—Continued"]
    )
    html = (
        f"<p>{paragraph(random)}</p><p><b>Table 4. Riders by pier</b></p>{table([HEAD, *before], is_ruled)}"
    )
    html += random.choice(["", "<p align=right><i>Continued on next page</i></p>"])
    html += f"{NEW_PAGE}<p><b>{notice}</b></p>{table([HEAD, *after], is_ruled)}<p>{paragraph(random)}</p>"
    return html, {"rows": [HEAD, *before, *after], "once": ["Table 4", "Crew"]}


def empty_first_column(random):
    is_ruled, before = random.random() < 0.6, records(random, 12)
    after = [["", *row[1:]] for row in records(random, random.randint(3, 6), 13)]
    html = f"<p>{paragraph(random)}</p>{table([HEAD, *before], is_ruled)}{NEW_PAGE}"
    html += f"{table(after, is_ruled, has_head=False)}<p>{paragraph(random)}</p>"
    return html, {"rows": [HEAD, *before, *after]}


def one_last_row(random):
    is_ruled, (*before, last) = random.random() < 0.6, records(random, 12)
    html = f"<p>{paragraph(random)}</p>{table([HEAD, *before], is_ruled)}{NEW_PAGE}"
    html += f"{table([last], is_ruled, has_head=False)}<p>{paragraph(random)}</p>"
    return html, {"rows": [HEAD, *before, last]}


def row_over_pages(random):
    head, widths = ["No.", "Finding", "Action"], (10, 50, 40)
    rows = [[str(number), random.choice(SENTENCES), "Tell the owner."] for number in range(1, 9)]
    words, cut = paragraph(random).split(), random.randint(6, 13)
    rest = [["", " ".join(words[cut:]), ""], *rows[6 : random.choice([6, 8])]]
    has_head = random.random() < 0.5
    html = table([head, *rows[:5], ["6", " ".join(words[:cut]), "Put up a sign."]], widths=widths) + NEW_PAGE
    html += table([head] * has_head + rest, widths=widths, has_head=has_head) + f"<p>{paragraph(random)}</p>"
    return html, {"rows": [head, rows[0], ["6", " ".join(words), "Put up a sign."], *rest[1:]]}


def nested_table(random):
    inner = [["Length", "Night", "Week"], ["Short", "14.00", "80.00"], ["Long", "21.50", "125.00"]]
    above, below = random.choice(["", "Charged by length:"]), random.choice(["", "Tax is included."])
    rows = [
        ["Service", "Terms", "Pay at"],
        ["Water", "Free at all of the berths in the inner basin", "Nowhere"],
    ]
    rows += [["Mooring", f"{above}{table(inner, widths=(40, 30, 30))}{below}", "Office"]]
    rows += [["Showers", "Tokens are sold in the shop on the quay", "Machine"]]
    html = f"<p>{paragraph(random)}</p>{table(rows, widths=(20, 60, 20))}"
    return html, {"cells": [*inner, *rows[:2], rows[3]]}


def rich_cells(random):
    picture = io.BytesIO()
    Image.radial_gradient("L").save(picture, "PNG")
    side = random.randint(40, 70)
    image = f'<img width={side} height={side} src="data:image/png;base64,{base64.b64encode(picture.getvalue()).decode()}">'
    rows = [["Boat", "Picture", "Owner", "Booking"]]
    rows += [
        [
            "Kittiwake",
            image,
            "Ann Reed<br>Quay Street 4<br>Seaside",
            '<a href="https://example.org/k">Book it</a>',
        ]
    ]
    rows += [["Puffin", image, "The Old Harbour Sailing Society of Northern Seaside", "By telephone"]]
    html = f"<p>{paragraph(random)}</p>{table(rows, widths=(18, 20, 42, 20))}"
    patterns = [
        r"Kittiwake \| !\[\]\(figures/",
        "Ann Reed<br>Quay Street 4<br>Seaside",
        r"\[Book it\]\(https://example.org/k\)",
    ]
    return html, {"matches": [*patterns, "Sailing Society of Northern Seaside"]}


def merged_label(random):
    label, count = "Boats of the northern islands in winter", random.randint(4, 6)
    rows = [HEAD]
    for first in (1, 11):
        group = [row[1:] for row in records(random, count, first)]
        rows += [
            [f"<td rowspan={count} width=16% valign={random.choice(['top', 'middle'])}>{label}", *group[0]],
            *group[1:],
        ]
    return f"<p>{paragraph(random)}</p>{table(rows, widths=(16, 28, 28, 28))}", {
        "cells": [[label, *rows[1][1:]]]
    }


def sections_and_wrapped_head(random):
    head = "<tr valign=bottom><td rowspan=2>Pier<td colspan=2 align=center>Summer<td colspan=2 align=center>Winter"
    head += "<tr valign=bottom>" + "<td align=right>Riders<td align=right>Margin<br>of error" * 2
    rows, leader = "", random.choice(["", ". . . . . . ."])
    for section in ("Open all year", "Open in season"):
        rows += f"<tr><td><b>{section}</b><td><td><td><td>"
        for name in ("North quay", "Old mole", "Ferry steps"):
            rows += f"<tr><td>{name}{leader}" + "".join(
                f"<td align=right>{random.randint(100, 999)}" for _ in range(4)
            )
    look = f"width=90% frame=hsides rules={random.choice(['groups', 'cols'])} cellpadding=1"
    html = f"<p>{paragraph(random)}</p><table {look}><thead>{head}<tbody>{rows}</table>"
    return html, {
        "cells": [["Riders", "Margin of error"], ["Open all year"], ["Open in season"], ["Old mole"]]
    }
