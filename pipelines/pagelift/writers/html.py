"""One self-contained HTML file: each page beside its parsed content."""

from __future__ import annotations

import base64
import hashlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from pagelift.geometry.boxes import Box
from pagelift.records.cells import with_images
from pagelift.records.extracted import Missing
from pagelift.records.page import BBox, Block, Cell, Line, Page
from pagelift.records.spans import lines_of
from pagelift.writers.markup.cells import html_rows, html_text
from pagelift.writers.markup.escape import for_html
from pagelift.writers.markup.mathml import mathml
from pagelift.writers.overlay import COLOURS
from pagelift.writers.views import DocumentView

Figure = Callable[[str], bytes | None]  # gives a PNG, by the path that its block has
Problems = Mapping[str, Sequence[BBox]]  # each with its places on the page
_DOUBTFUL = 0.9  # lines with a lower score and blocks with a lower confidence are marked

_STYLE = """
body { margin: 0; font: 15px/1.5 system-ui, sans-serif; color: #1c1e21; background: #eceef1 }
body > h1, section > h2 { margin: 0; padding: 12px 16px; font-size: 16px; overflow-wrap: anywhere }
section > h2 { grid-column: 1 / -1; padding: 0; font-size: 13px; color: #555 }
section { display: grid; grid-template-columns: 1fr 1fr; gap: 8px 16px; padding: 0 16px 24px; align-items: start }
.picture { position: sticky; top: 8px }
.picture img { display: block; width: 100% }
.picture div { position: absolute; outline: 1px solid color-mix(in srgb, var(--colour) 45%, transparent) }
.content { min-width: 0; padding: 8px 16px; background: white }
.content > div { margin: 6px 0; padding: 0 8px; border-left: 3px solid var(--colour); overflow-x: auto }
.content :is(h1, h2, h3, h4, h5, h6, p, pre) { margin: 4px 0 }
.content :is(.header, .footer, .footnote, .figure, .caption) { font-size: 13px; color: #555 }
:not(.picture) + .content { grid-column: 1 / -1 } .content img { max-width: 100% }
.content small { display: block }
.content > .doubt { background: #fff4d0 } .picture .doubt { outline: 2px dashed var(--colour) }
.on { background: color-mix(in srgb, var(--colour) 22%, transparent) }
mark { background: #ffe08a; text-decoration: underline dotted }
table { border-collapse: collapse } td, th { padding: 2px 6px; border: 1px solid #bbb }
.review > h2::after { content: " needs review"; color: #b00020 }
.review .picture { outline: 3px solid #b00020 }
math[display] + .number { float: right; margin-top: -1.6em }
.problem { grid-column: 1 / -1; margin: 0; color: #b00020; --colour: #b00020 }
.picture .place { outline: 2px solid #b00020; outline-offset: 2px; --colour: #b00020 }
.problem b, .place b { padding: 0 6px; border-radius: 9px; font-size: 13px; color: white; background: #b00020 }
.place b { position: absolute; right: 100%; top: -4px; margin-right: 3px }
.advice { grid-column: 1 / -1; margin: 0; overflow-wrap: anywhere } .advice code { user-select: all }
""" + "".join(f".{kind} {{ --colour: {colour} }}\n" for kind, colour in COLOURS.items())
_SCRIPT = """
document.addEventListener("mouseover", event => {
  const block = event.target.closest("[data-block]")?.dataset.block;
  document.querySelectorAll(".on").forEach(node => node.classList.remove("on"));
  document.querySelectorAll(`[data-block="${block}"]`).forEach(node => node.classList.add("on"));
});
"""


def document_file(view: DocumentView) -> Iterator[bytes]:
    pages = (page if isinstance(page, Missing) else (page, view.picture(page)) for page in view.pages)
    return (piece.encode(errors="replace") for piece in document_html(view.name, pages, view.figure))


def document_html(
    name: str, pages: Iterable[tuple[Page, bytes] | Missing], figure: Figure = lambda _: None
) -> Iterator[str]:
    """Yield a document's HTML in pieces. Each page comes with its picture as a JPEG."""
    sections = (
        f'<section><p class="problem">{for_html(str(page))}</p></section>\n'
        if isinstance(page, Missing)
        else page_section(*page, f"Page {page[0].page}", _warnings(page[0]), str(page[0].page), figure)
        for page in pages
    )
    return html_file(name, sections)


def _warnings(page: Page) -> Problems:
    return {} if page.checked else dict.fromkeys(page.warnings, ())


def html_file(name: str, sections: Iterable[str]) -> Iterator[str]:
    digest = base64.b64encode(hashlib.sha256(_SCRIPT.encode()).digest()).decode()
    policy = f"default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-{digest}'"
    yield (
        f'<!doctype html>\n<meta charset="utf-8">\n<meta http-equiv="Content-Security-Policy" content="{policy}">\n'
        f"<title>{for_html(name)}</title>\n<style>{_STYLE}</style>\n<body><h1>{for_html(name)}</h1>\n"
    )
    yield from sections
    yield f"<script>{_SCRIPT}</script>\n"


def page_section(
    page: Page,
    jpeg: bytes,
    title: str,
    problems: Problems,
    key: str,
    figure: Figure = lambda _: None,
    advice: str = "",
) -> str:
    """Return the HTML section for one page: its picture beside its content.

    `key` makes its block ids unique in the file. A page that has no picture shows its figures.

    `advice` is HTML, and stands below the problems.
    """
    outlines, contents, warnings = [], [], ""
    for number, (problem, places) in enumerate(problems.items(), 1):
        link, badge = f'data-block="{key}-problem-{number}"', f"<b>{number}</b>"
        warnings += f'<p class="problem" {link}>{badge + " " if places else ""}{for_html(problem)}</p>'
        # Only the first place is numbered, since a number would cover the print in the cell before it.
        outlines += [
            _outline(page, place, f'class="place" {link}', "" if at else badge)
            for at, place in enumerate(places)
        ]
    for index, block in enumerate(page.blocks):
        is_doubtful = block.confidence is not None and block.confidence < _DOUBTFUL
        attributes = f'class="{block.type}{" doubt" * is_doubtful}" data-block="{key}-{index}"'
        outlines.append(_outline(page, block.bbox, attributes))
        figures = _figures(block, figure) if page.origin == "file" else ""
        contents.append(f'<div {attributes} dir="auto">{figures}{_content(block)}</div>\n')
    outlines.sort(reverse=True)  # the small ones on top, where the pointer can reach them
    image = f'<img alt="Page {page.page}" src="data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}">'
    review = ' class="review"' if problems else ""
    picture = f'<div class="picture">{image}{"".join(outline for _, outline in outlines)}</div>'
    return (
        f"<section{review}><h2>{for_html(title)}</h2>{warnings}{advice}{'' if page.origin == 'file' else picture}\n"
        f'<div class="content">{"".join(contents)}</div></section>\n'
    )


def _outline(page: Page, box: BBox, attributes: str, content: str = "") -> tuple[float, str]:
    """Return a box's area, and its element on the picture."""
    x0, y0, x1, y1 = box
    place = (
        f"left:{x0 / page.width:.2%};top:{y0 / page.height:.2%};"
        f"width:{(x1 - x0) / page.width:.2%};height:{(y1 - y0) / page.height:.2%}"
    )
    return (x1 - x0) * (y1 - y0), f'<div {attributes} style="{place}">{content}</div>'


def _figures(block: Block, figure: Figure) -> str:
    pngs = filter(None, (figure(owner.image or "") for owner in with_images([block])))
    images = "".join(
        f'<img alt="" src="data:image/png;base64,{base64.b64encode(png).decode()}">' for png in pngs
    )
    return images + (f"<p>{for_html(block.alt)}</p>" if block.alt else "")


def _marked(text: str, doubts: Iterable[Line], marker: str = "") -> str:
    out = []
    for line in doubts:
        # Joining may have taken a list's marker or a hyphen from the line.
        words = line.text.removeprefix(marker).strip(" -")
        before, found, rest = text.partition(words) if words else (text, "", "")
        if found:
            out.append(f'{for_html(before)}<mark title="score {line.score:.2f}">{for_html(found)}</mark>')
            text = rest
    return "".join(out) + for_html(text)


def _content(block: Block) -> str:
    doubts = [line for line in block.lines if line.score < _DOUBTFUL]

    def marked(text: str) -> str:
        return _marked(text, doubts, block.marker or "")

    def marked_in(cell: Cell, text: str) -> str:
        return _marked(text, (line for line in doubts if Box(*cell.bbox).holds_centre_of(Box(*line.bbox))))

    if block.cells:
        return f"<table>{''.join(html_rows(block.cells, block.header_rows, marked_in))}</table>"
    text = html_text(block.text, block.spans, marked)
    if block.type == "heading":
        return f"<h{block.level or 1}>{text}</h{block.level or 1}>"
    if block.latex:
        return mathml(block.latex, is_displayed=True)
    if block.type == "code":
        return "<pre>" + "\n".join(map(marked, block.text.splitlines())) + "</pre>"
    if block.type == "list_item":
        indent = 1.5 * ((block.level or 1) - 1)
        return f'<p style="margin-left:{indent}em">{for_html(block.marker or "•")} {text}</p>'
    if block.type == "paragraph":
        text = "<br>".join(
            html_text(line, spans, marked) for line, spans in lines_of(block.text, block.spans)
        )
    label = f"<small>[{block.type}]</small>" if block.type in ("figure", "formula", "seal") else ""
    return f"<p>{label}{text}</p>"
