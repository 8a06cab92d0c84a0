"""A second reading, from a stand-in for a model's server on this machine."""

import base64
import io
import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pymupdf
import pytest
from PIL import Image

from pagelift.config.dialects import DIALECTS, dialect_of
from pagelift.config.load import load_settings
from pagelift.geometry.boxes import Box
from pagelift.geometry.canvas import ImageCanvas
from pagelift.ocr.vlm.client import server_for
from pagelift.ocr.vlm.crops import crop_of
from pagelift.records.cells import as_rows
from pagelift.records.errors import ConfigError
from pagelift.writers.markdown import page_markdown
from tests.helpers import PROSE, SAMPLES, parse_here, rendered, results, run, text_png

FORMULA = r"f ( x ) = 2 x + \sqrt { y }"
ROWS = [
    ["Route", "Trips", "Fare"],
    ["North", "412", "3.50"],
    ["South", "377", "2.80"],
    ["Islands", "96", "7.25"],
]
KEY = "a-secret-key"


class StandIn(ThreadingHTTPServer):
    """`answer` gives a reply's text, that and its reason to finish, or a status."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.reset()

    def reset(self):
        self.models, self.asked, self.keys = ["granite-docling-258M"], [], set()
        self.headers = []
        self.answer, self.running, self.most_at_once = lambda _: FORMULA, [], 0


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.reply(200, {"data": [{"id": name} for name in self.server.models]})

    def do_POST(self):
        server, request = self.server, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        server.asked.append(request)
        server.keys.add(self.headers["Authorization"])
        server.running.append(self)
        server.most_at_once = max(server.most_at_once, len(server.running))
        answer = server.answer(request["messages"][-1]["content"][1]["text"])
        server.running.remove(self)
        if isinstance(answer, int):
            self.reply(answer, {"error": {"message": f"refused: {self.headers['Authorization']}"}})
        else:
            text, reason = (answer, "stop") if isinstance(answer, str) else answer
            self.reply(200, {"choices": [{"message": {"content": text}, "finish_reason": reason}]})

    def reply(self, status, content):
        self.server.headers.append(self.headers)
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Retry-After-Ms", "1")
        self.end_headers()
        self.wfile.write(json.dumps(content).encode())

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def _serving():
    with StandIn() as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def server(_serving):
    _serving.reset()
    return _serving


def scan(path, draw, height):
    with pymupdf.open() as document:
        draw(page := document.new_page(width=330, height=height))
        path.parent.mkdir(exist_ok=True)
        page.get_pixmap(dpi=150).save(path)
    return path


def formula_page(path):
    def draw(page):
        html = f"<p>{PROSE}</p><p style='text-align: center'><i>f</i>(<i>x</i>) = 2<i>x</i> + √<i>y</i></p><p>{PROSE}</p>"
        page.insert_htmlbox((20, 20, 310, 150), html, css="* {font-size: 11pt}")

    return scan(path, draw, 150)


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    def table(page):
        for row, texts in enumerate(ROWS):
            for column, text in enumerate(texts):
                page.draw_rect((20 + 90 * column, 20 + 22 * row, 110 + 90 * column, 42 + 22 * row), width=0.6)
                page.insert_text((26 + 90 * column, 35 + 22 * row), text, fontsize=10)

    folder = tmp_path_factory.mktemp("vlm")
    return {
        "formula": formula_page(folder / "formula.png"),
        "table": scan(folder / "table.png", table, 130),
        "text": text_png(folder / "text.png", "North quay opens at 7.30"),
    }


def read(server, path, **settings):
    return parse_here(path, stages={"vlm": {"url": server.url, "retries": 1, **settings}})


def otsl(rows):
    return (
        "<otsl><loc_0><loc_0>"
        + "".join("".join(f"<fcel>{text}" for text in row) + "<nl>" for row in rows)
        + "</otsl>"
    )


@pytest.mark.parametrize(
    "reply",
    [
        f"<formula><loc_0><loc_0><loc_500><loc_500>{FORMULA}</formula><|end_of_text|>",
        f"\\[{FORMULA}\\]",
        f"```latex\n$${FORMULA}$$\n```",
    ],
)
def test_only_the_formula_is_sent_and_it_gets_its_latex(reply, server, pages):
    server.answer = lambda _: reply
    page = read(server, pages["formula"])
    assert [(block.latex, block.lines[0].origin) for block in page.blocks] == [
        (None, "ocr"),
        (FORMULA, "vlm"),
        (None, "ocr"),
    ]
    assert (page.stages["vlm"].model, page.warnings) == ("granite-docling-258M", [])
    (request,) = server.asked
    picture = base64.b64decode(request["messages"][0]["content"][0]["image_url"]["url"].partition(",")[2])
    assert Image.open(io.BytesIO(picture)).height < 100


@pytest.mark.parametrize(
    ("page", "reply", "reason"),
    [
        ("formula", (FORMULA[:12], "length"), "was cut off"),
        ("text", ("North quay " + "opens and " * 30, "length"), "repeats itself"),
        ("formula", r"f(x) = 2x + \sqrt{y", "is not valid LaTeX"),
        ("formula", r"\href{javascript:a}{f(x)} = 2x + y", "is not valid LaTeX"),
        (
            "formula",
            r"\begin{array}{cc} \bullet & \longrightarrow 2 \\ "
            + "+".join("abcdefghijklmnopqrstuvw")
            + r"\end{array}",
            "too long",
        ),
        ("formula", "2", "too short"),
        ("text", "North quay opens at 7.80", "drops or changes '7.30'"),
        ("text", "Nortb quay opens at 7.30", "drops or changes 'North'"),
        ("table", otsl(ROWS[:2] + ROWS[3:]), "drops or changes 'South'"),
        ("table", otsl(ROWS).replace("<fcel>Route", "<lcel>"), "is not a valid grid"),
    ],
)
def test_a_wrong_reply_is_refused_and_our_reading_stays(page, reply, reason, server, pages):
    server.answer = lambda _: reply
    result = read(server, pages[page], read="doubtful" if page == "formula" else "all")
    assert reason in result.warnings[0]
    assert {line.origin for block in result.blocks for line in block.lines} == {"ocr"}


@pytest.mark.parametrize("dialect", DIALECTS)
def test_each_dialect_asks_for_a_table_in_its_way_and_reads_the_reply(dialect, server, pages):
    rows = [*ROWS[:3], ["Islands [a](b)", *ROWS[3][1:]]]
    html = "<table>" + "".join(
        "<tr>" + "".join(f"<td><b>{text}</b></td>" for text in row) + "</tr>" for row in rows
    )
    server.answer = lambda _: otsl(rows) if DIALECTS[dialect].table == "otsl" else html
    page = read(server, pages["table"], read="all", dialect=dialect)
    assert server.asked[0]["messages"][-1]["content"][1]["text"] == DIALECTS[dialect].prompts["table"]
    (table,) = page.blocks
    assert as_rows(table.cells) == rows
    assert Box(*table.cells[4].bbox).holds_centre_of(Box(124, 52, 124, 52).scale(150 / 72))
    assert not rendered(page_markdown(page, keep_headers=False)).xpath("//a|//b")


def test_a_formula_within_prose_is_sent_by_itself(server, tmp_path):
    def draw(page):
        html = f"<p>{PROSE}</p><p style='text-align: center'>f(x) = 2x + √y</p>"
        html += f"<p>The toll is y = 3x + z in winter. {PROSE}</p>"
        page.insert_htmlbox((20, 20, 310, 160), html, css="* {font-size: 11pt}")

    replies = iter([FORMULA, "y = 3 x + z"])
    server.answer = lambda _: next(replies)
    page = read(server, scan(tmp_path / "a.png", draw, 160), requests=1)
    assert "The toll is $y = 3 x + z$ in winter. The morning" in page_markdown(page, keep_headers=False)
    assert [line.origin for line in page.blocks[-1].lines[:2]] == ["vlm", "ocr"]


@pytest.mark.parametrize(("word", "is_taken"), [("when", True), ("wben", False)])
def test_a_formula_whose_words_are_garbled_is_refused(word, is_taken, server, tmp_path):
    def draw(page):
        html = f"<p>{PROSE}</p><p style='text-align: center'>f(x) = 2x + y when x = 0</p><p>{PROSE}</p>"
        page.insert_htmlbox((20, 20, 310, 150), html, css="* {font-size: 11pt}")

    server.answer = lambda _: rf"f(x) = 2x + y \text{{ {word} }} x = 0"
    page = read(server, scan(tmp_path / "a.png", draw, 150))
    assert bool(page.blocks[1].latex) == is_taken
    assert any("drops or changes 'when'" in warning for warning in page.warnings) != is_taken


def test_auto_goes_by_the_models_name():
    names = [
        "PaddlePaddle/PaddleOCR-VL",
        "MinerU2.5-2509-1.2B",
        "glm-ocr:latest",
        "granite-docling-258M",
        "Qwen3-VL",
    ]
    assert [dialect_of("auto", name) for name in names] == list(DIALECTS)


def test_a_reply_is_text_and_never_markup(server, pages):
    server.answer = lambda _: r"North <i>quay</i> opens at 7.30 \(x^2\)"
    markdown = page_markdown(read(server, pages["text"], read="all"), keep_headers=False)
    assert rendered(markdown).text_content().strip() == "North <i>quay</i> opens at 7.30 $x^2$"


def test_a_blank_crop_a_clean_scan_and_a_text_layer_send_nothing(server, pages):
    paper = ImageCanvas(np.random.default_rng(0).integers(235, 256, (200, 400, 3), np.uint8))
    assert crop_of(paper, Box(20, 20, 300, 60), 10, DIALECTS["general"]) is None
    read(server, pages["text"])
    read(server, SAMPLES / "report.pdf", read="all")
    assert not server.asked


def test_a_finished_folder_gets_only_its_doubtful_pages_again_and_those_that_were_missed(server, tmp_path):
    for name in "abc":
        formula_page(tmp_path / "in" / f"{name}.png")
    text_png(tmp_path / "in" / "clean.png", "North quay")
    plain, key = ("parse", tmp_path / "in", "-o", tmp_path / "out", "-j", "2"), {"PAGELIFT_VLM_API_KEY": KEY}
    second = (*plain, "--vlm", server.url, "--set", "stages.vlm.requests=1", "--page-timeout", "5")
    run(*plain)
    # One page fails for good, and another at first. The last waits for longer than a page may take.
    answers = [401, 503, FORMULA]
    server.answer = lambda _: answers.pop(0) if answers else time.sleep(5.2) or FORMULA
    said = run(*second, "-v", env=key).stderr
    assert ("Parsed 3 pages" in said, said.count("lacks its second reading"), server.most_at_once) == (
        True,
        1,
        1,
    )
    server.answer = lambda _: FORMULA
    assert "Parsed 1 page " in run(*second, env=key).stderr
    assert "Parsed 0 pages" in run(*plain).stderr
    assert all(FORMULA.encode() in results(tmp_path / "out")[f"{name}.png/document.md"] for name in "abc")
    assert server.keys == {f"Bearer {KEY}"}
    assert KEY not in said
    assert not any(
        KEY.encode() in file.read_bytes() for file in (tmp_path / "out").rglob("*") if file.is_file()
    )


def test_a_server_that_is_gone_or_has_several_models_is_exit_3(server, pages):
    server.models = ["first", "second"]
    assert "lists first, second" in run("parse", pages["text"], "--vlm", server.url, status=3).stderr
    with StandIn() as stopped:
        url = stopped.url
    assert "can't be reached" in run("parse", pages["text"], "--vlm", url, status=3).stderr


def test_an_address_may_hold_no_key():
    with pytest.raises(ConfigError, match="PAGELIFT_VLM_API_KEY") as raised:
        load_settings({"stages": {"vlm": {"url": f"http://me:{KEY}@127.0.0.1/v1"}}})
    assert KEY not in str(raised.value)


def test_nothing_of_the_users_openai_account_is_sent(server, pages, monkeypatch):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID", "WEBHOOK_SECRET"):
        monkeypatch.setenv(f"OPENAI_{name}", "private")
    monkeypatch.setenv(
        "OPENAI_CUSTOM_HEADERS", "X-Team: private\nAuthorization: private\nUser-Agent: private"
    )
    monkeypatch.setenv("PAGELIFT_VLM_API_KEY", KEY)
    server_for.cache_clear()
    read(server, pages["formula"])
    server_for.cache_clear()
    assert server.keys == {f"Bearer {KEY}"}
    assert "private" not in "".join(map(str, server.headers))
