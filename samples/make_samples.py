"""Make the sample documents beside this script. Their text is invented."""

import io
from pathlib import Path
from typing import Any

import numpy as np
import pymupdf
from PIL import Image, ImageFilter

_HERE = Path(__file__).parent
_CSS = """
* { font-family: serif; font-size: 10pt; line-height: 1.25 }
p, ul { margin: 0 0 7pt } p { text-align: justify }
h1, h2 { font-family: sans-serif; margin: 8pt 0 5pt } h1 { font-size: 20pt } h2 { font-size: 13pt }
"""
_LEFT, _RIGHT = (56, 289), (307, 540)

_SUMMARY = """<h2>1 Summary</h2>
<p>The ferry carried <b>412,000 passengers</b> this year, more than in any year since the route opened.
Most of the growth came from commuters who used to drive over the bridge, and the crew added a second
gangway to keep the queue moving at the busiest hours.</p>
<p>Three changes made the largest difference:</p>
<ul><li>an early crossing on weekdays,</li><li>one ticket for the bus and the boat,</li>
<li>a covered rack for forty bicycles.</li></ul>
<h2>2 Traffic</h2>
<p>Summer remains the busiest season, but the gap is closing. Winter traffic rose by almost a fifth,
because the early crossing now meets the first train to the city. Figure 1 shows each quarter.</p>
<p>Only nine crossings were cancelled, all of them for fog. On those mornings a bus took passengers
round by the bridge at no extra charge.</p>"""
_FLEET = """<h2>3 The fleet</h2>
<p>Engineers replaced both propellers during the winter break and repainted the lower deck. The work
took nine days longer than planned because a storm closed the yard, but the boat now burns less fuel
and runs more quietly near the houses on the shore.</p>"""
_OUTLOOK = """<h2>4 Costs</h2>
<p>Fuel cost less than last year, although the boat sailed further. Wages rose with the second deck
hand, and the yard's bill includes the new propellers, which should last for twelve years.</p>"""
_PLANS = """<h2>5 Next year</h2>
<p>The board wants to add a late crossing on weekends. A short survey will be handed out on board in
September, and the results will be posted beside the ticket window before the end of the autumn.</p>"""
_ROUTES = [
    ["Route", "Crossings", "Passengers", "On time"],
    ["North quay", "5,840", "251,300", "97%"],
    ["Mill island", "2,920", "118,450", "95%"],
    ["Lighthouse", "730", "42,250", "91%"],
]
_COSTS = [
    ["Item", "Last year", "This year", "Change"],
    ["Fuel", "184,000", "171,500", "-6.8%"],
    ["Wages", "402,000", "438,200", "9.0%"],
    ["Repairs", "61,300", "96,700", "57.7%"],
    ["Harbour dues", "28,000", "28,000", "0.0%"],
]
_DELIVERY = [
    ["Item", "Quantity", "Unit price", "Total"],
    ["Mooring rope", "12", "38.50", "462.00"],
    ["Deck paint", "40", "14.25", "570.00"],
    ["Life jackets", "25", "52.00", "1,300.00"],
    ["Signal lamps", "6", "87.90", "527.40"],
]
_NOTE = """<h1>Delivery note</h1>
<p>The goods below were delivered to the north quay on the fourth of March and were checked by the
mate on duty. Please report any damage within ten days, and keep this note until the invoice is paid.</p>"""
_CHINESE = """<h1>港口渡轮年度报告</h1><h2>一、运营概况</h2>
<p>今年渡轮共运送旅客四十一万人次，是开航以来最多的一年。新增的旅客大多是过去开车过桥的上班族，船员在高峰时段加设了第二条通道，排队时间明显缩短。</p>
<h2>二、明年计划</h2>
<p>董事会计划在周末增加一班夜航，并将于九月在船上发放问卷。调查结果会在秋季结束之前张贴在售票窗口旁边，欢迎各位旅客提出意见。</p>"""


def _table(page: Any, top: float, rows: list[list[str]], grid: bool) -> None:
    edges, height = [56, 220, 330, 440, 540], 19
    for number, row in enumerate(rows):
        font, y = "hebo" if number == 0 else "helv", top + number * height
        for column, text in enumerate(row):
            x = edges[column + 1] - 6 - pymupdf.get_text_length(text, font, 9.5) if column else edges[0] + 6
            page.insert_text((x, y + 13), text, fontname=font, fontsize=9.5)
    for number in range(len(rows) + 1) if grid else (0, 1, len(rows)):
        page.draw_line((edges[0], top + number * height), (edges[-1], top + number * height), width=0.6)
    for x in edges if grid else ():
        page.draw_line((x, top), (x, top + len(rows) * height), width=0.6)


def _chart(page: Any, left: float, foot: float) -> None:
    page.draw_polyline([(left, foot - 150), (left, foot), (left + 215, foot)], width=0.8)
    for index, thousands in enumerate((78, 109, 134, 91)):
        x = left + 16 + 50 * index
        page.draw_rect((x, foot - thousands, x + 32, foot), color=None, fill=(0.2, 0.45, 0.7))
        page.insert_text((x + 9, foot - thousands - 4), str(thousands), fontsize=8)
        page.insert_text((x + 10, foot + 11), f"Q{index + 1}", fontsize=8)


def _caption(page: Any, x: float, y: float, text: str) -> None:
    page.insert_text((x, y), text, fontname="tiit", fontsize=9.5)


def report() -> Any:
    document = pymupdf.open()
    for number in (1, 2):
        page = document.new_page()
        page.insert_text((56, 40), "Harbour Ferry Company", fontsize=8, color=(0.4, 0.4, 0.4))
        page.insert_text((295, 812), str(number), fontsize=9)
    page = document[0]
    page.insert_htmlbox((56, 62, 540, 110), "<h1>Harbour Ferry Annual Review</h1>", css=_CSS)
    page.insert_htmlbox((_LEFT[0], 110, _LEFT[1], 480), _SUMMARY, css=_CSS)
    _chart(page, _RIGHT[0] + 8, 275)
    _caption(page, _RIGHT[0], 306, "Figure 1. Passengers by quarter, in thousands.")
    page.insert_htmlbox((_RIGHT[0], 320, _RIGHT[1], 480), _FLEET, css=_CSS)
    _caption(page, 56, 480, "Table 1. Traffic by route.")
    _table(page, 488, _ROUTES, grid=True)
    page = document[1]
    page.insert_htmlbox((_LEFT[0], 62, _LEFT[1], 180), _OUTLOOK, css=_CSS)
    page.insert_htmlbox((_RIGHT[0], 62, _RIGHT[1], 180), _PLANS, css=_CSS)
    _caption(page, 56, 190, "Table 2. Running costs.")
    _table(page, 198, _COSTS, grid=False)
    document.subset_fonts()
    return document


def scanned(html: str, rows: list[list[str]] | None, skew: float) -> bytes:
    """Half a sheet as a scanner gives it: grey, a little crooked, soft and grainy."""
    page = pymupdf.open().new_page(width=595, height=420)
    page.insert_htmlbox((56, 50, 540, 400), html, css=_CSS.replace("10pt", "11pt"))
    if rows:
        _table(page, 160, rows, grid=True)
    pixmap = page.get_pixmap(dpi=170, colorspace="gray")
    image = Image.frombytes("L", (pixmap.width, pixmap.height), pixmap.samples)
    image = image.rotate(skew, Image.Resampling.BICUBIC, fillcolor=255).filter(ImageFilter.GaussianBlur(0.5))
    shades = np.asarray(image) * 0.88 + 20 + np.random.default_rng(1).normal(0, 2, image.size[::-1])
    out = io.BytesIO()
    Image.fromarray(shades.clip(0, 255).astype(np.uint8)).save(out, "JPEG", quality=70)
    return out.getvalue()


if __name__ == "__main__":
    report().save(_HERE / "report.pdf", garbage=4, deflate=True, no_new_id=True)
    (_HERE / "scan.jpg").write_bytes(scanned(_NOTE, _DELIVERY, skew=0.7))
    (_HERE / "chinese.jpg").write_bytes(scanned(_CHINESE, None, skew=-0.4))
