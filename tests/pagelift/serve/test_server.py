"""A real server on loopback."""

import base64
import contextlib
import io
import re
import signal
import socket
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection

import httpx
import psutil
import pymupdf
import pytest
from PIL import Image

from pagelift.inference import paddlex_bridge  # noqa: F401 (keeps PaddleX from probing its hosts)
from tests.helpers import (
    CASES,
    FAULTS,
    PROSE,
    SAMPLES,
    SHARED,
    children,
    numbered_pdf,
    pages_of,
    rendered,
    run,
    start,
    wait_until,
)
from tests.platforms import needs_engine_process, needs_signals

TOKEN = {"Authorization": "Bearer sesame"}
REPORT, SCAN = (SAMPLES / "report.pdf").read_bytes(), (SAMPLES / "scan.jpg").read_bytes()


@contextlib.contextmanager
def serving(*flags, **env):
    with start("serve", "--port", "0", *flags, env={**FAULTS, **env, "PAGELIFT_TOKEN": "sesame"}) as process:
        try:
            said = (
                re.search(r"Ready on (http://127\.0\.0\.1:\d+)", line.decode()) for line in process.stderr
            )
            with httpx.Client(
                base_url=next(filter(None, said))[1], headers=TOKEN, timeout=90, trust_env=False
            ) as client:
                yield client, process
        finally:
            process.kill()


@pytest.fixture(scope="module")
def client():
    with serving(
        "-j", "2", "--max-upload", "1MB", "--max-pages", "5", "--max-queue", "2", "--page-timeout", "15"
    ) as (client, _):
        yield client


def upload(client, name, content, **params):
    return client.post("/parse", files={"file": (name, content)}, params=params)


def layout_parsing(client, content, **options):
    return client.post("/layout-parsing", json={"file": base64.b64encode(content).decode(), **options})


def picture_in(text):
    return Image.open(io.BytesIO(base64.b64decode(text)))


def test_each_format_of_a_whole_document_is_the_file_that_parse_writes(client, tmp_path):
    files = {"txt": "document.txt", "chunks": "chunks.jsonl", "xlsx": "tables.xlsx", "docx": "document.docx"}
    inputs = SAMPLES / "report.pdf", SAMPLES / "scan.jpg"
    run("parse", *inputs, "-o", tmp_path, "-f", ",".join([*files, "pdf"]), "--chunk-size", "300")
    for name, file in files.items():
        reply = upload(client, "report.pdf", REPORT, format=name, chunk_size=300)
        written = (tmp_path / "report.pdf" / file).read_bytes()
        assert reply.content == written.replace(b'["figures/page-0001-1.png"]', b"[]"), name
    searchable = upload(client, "scan.jpg", SCAN, format="pdf")
    assert searchable.headers["content-type"] == "application/pdf"
    assert searchable.content == (tmp_path / "scan.jpg" / "searchable.pdf").read_bytes()
    assert (
        upload(client, "report.pdf", REPORT, format="doc").json()["blocks"][0]["text"]
        == "Harbour Ferry Annual Review"
    )
    assert "give one of" in upload(client, "report.pdf", REPORT, format="csv").json()["detail"]


def test_a_misplaced_option_or_file_is_refused_with_advice(client):
    reply = client.post("/parse", files={"file": ("a.pdf", REPORT)}, data={"pages": "1"})
    assert (reply.status_code, "/parse?pages=" in reply.json()["detail"]) == (422, True)
    for reply in (client.post("/parse", data={"file": "a.pdf"}), client.post("/parse", content=REPORT)):
        assert (reply.status_code, "-F file=@" in reply.json()["detail"]) == (422, True)


def test_libreoffice_does_not_run_unless_the_server_was_told(client):
    letter = (CASES / "word_date_field.docx").read_bytes()
    assert "14 March 2019" in upload(client, "a.docx", letter, format="md").text
    assert "--office" in upload(client, "a.docx", letter, format="pdf").json()["detail"]
    assert layout_parsing(client, letter).status_code == 200
    reply = upload(client, "a.rtf", rb"{\rtf1 North quay}")
    assert (reply.status_code, "--office" in reply.json()["detail"]) == (422, True)


def test_a_client_cannot_name_a_vlm(client):
    reply = layout_parsing(
        client, REPORT, vlm="http://127.0.0.1/v1", stages={"vlm": {"url": "http://127.0.0.1/v1"}}
    )
    assert reply.text.count("pagelift has no such option") == 2


def test_health_and_the_apis_description(client):
    assert client.get("/health").json()["stages"]["det"]["model"] == "PP-OCRv6_small_det"
    assert set(client.get("/openapi.json").json()["paths"]) == {"/health", "/parse", "/layout-parsing"}


@needs_engine_process
def test_with_shared_engines_one_process_is_warm_for_all_workers():
    with serving("-j", "2", *SHARED) as (client, process):
        assert len(children(process, "pagelift.inference.shared")) == 1
        assert upload(client, "scan.jpg", SCAN).json()["pages"] == pages_of(SAMPLES / "scan.jpg", *SHARED)


def test_answers_are_the_command_lines(client):
    assert upload(client, "scan.jpg", SCAN).json()["pages"] == pages_of(SAMPLES / "scan.jpg")
    reply = upload(client, "report.pdf", REPORT, format="md", pages="2")
    assert reply.headers["content-type"].startswith("text/markdown")
    assert reply.text == run("parse", SAMPLES / "report.pdf", "--pages", "2").stdout


def test_paddlex_clients_get_their_protocol(client, monkeypatch):
    monkeypatch.setattr(
        "paddlex.utils.deps.require_serving_plugin", lambda: None
    )  # the schemas need none of it
    from paddlex.inference.serving.infra.models import AIStudioResultResponse
    from paddlex.inference.serving.schemas import layout_parsing as older
    from paddlex.inference.serving.schemas import pp_structurev3

    replies = (
        layout_parsing(client, REPORT, fileType=0, visualize=True).json(),
        layout_parsing(client, SCAN, fileType=1).json(),
    )
    for reply in replies:
        for schema in (older, pp_structurev3):
            AIStudioResultResponse[schema.InferResult].model_validate(reply)
    assert [reply["result"]["dataInfo"]["type"] for reply in replies] == ["pdf", "image"]
    assert replies[0]["result"]["dataInfo"]["pages"] == [{"width": 1190, "height": 1684}] * 2
    first = replies[0]["result"]["layoutParsingResults"][0]
    (table,) = [
        block for block in first["prunedResult"]["parsing_res_list"] if block["block_label"] == "table"
    ]
    assert "<td>North quay</td>" in table["block_content"]
    assert table["block_bbox"] == pytest.approx([112, 976, 1080, 1128], abs=3)
    ((name, picture),) = first["markdown"]["images"].items()
    assert name in first["markdown"]["text"]
    assert (
        base64.b64decode(picture)[:4]
        == base64.b64decode(first["outputImages"]["layout_det_res"])[:4]
        == b"\x89PNG"
    )
    defaults = pp_structurev3.InferRequest(file=base64.b64encode(REPORT).decode()).model_dump()
    assert client.post("/layout-parsing", json=defaults).status_code == 200


def test_options_are_honoured_for_their_own_request_only(client):
    def labels(**options):
        (page,) = layout_parsing(client, SCAN, **options).json()["result"]["layoutParsingResults"]
        return {block["block_label"] for block in page["prunedResult"]["parsing_res_list"]}

    assert "table" not in labels(useTableRecognition=False)
    assert "text" not in labels(textDetBoxThresh=1.0)
    assert {"table", "text"} <= labels()


def test_ragflows_request(client):
    """What its parser sends to a self-hosted server, and reads from the reply."""
    assert client.get("/layout-parsing").status_code == 405  # its check takes any answer
    reply = layout_parsing(
        client,
        REPORT,
        fileType=0,
        returnMarkdownImages=False,
        prettifyMarkdown=True,
        showFormulaNumber=True,
        visualize=False,
        useDocOrientationClassify=False,
        useDocUnwarping=False,
        formatBlockContent=True,
        mergeLayoutBlocks=False,
        restructurePages=False,
    )
    assert (reply.status_code, reply.json()["errorCode"], reply.json()["result"]["notApplied"]) == (
        200,
        0,
        {},
    )
    first, _ = reply.json()["result"]["layoutParsingResults"]
    blocks = first["prunedResult"]["parsing_res_list"]
    contents = [(block["block_label"], block["block_content"]) for block in blocks]
    assert ("paragraph_title", "## 1 Summary") in contents
    assert "<td>North quay</td>" in dict(contents)["table"]
    assert (first["outputImages"], first["markdown"]["images"]) == (None, None)
    # It crops pictures from the PDF itself, at half of each box.
    (figure,) = [block["block_bbox"] for block in blocks if block["block_label"] == "image"]
    (ours,) = [b["bbox"] for b in pages_of(SAMPLES / "report.pdf")[0]["blocks"] if b["type"] == "figure"]
    assert [side // 2 for side in figure] == pytest.approx(ours, abs=1)


@pytest.mark.parametrize("more", [{}, {"useSealRecognition": True}], ids=["PP-StructureV3", "PaddleOCR-VL"])
def test_paddleocr_mcps_request(more, client):
    defaults = {"useDocOrientationClassify": False, "useDocUnwarping": False, "useChartRecognition": True}
    result = layout_parsing(client, REPORT, **defaults, **more, visualize=False).json()["result"]
    assert set(result["notApplied"]) == {"useChartRecognition", *more}
    first, second = (page["markdown"] for page in result["layoutParsingResults"])
    (source,) = re.findall(r'<img[^>]+src="([^"]+)"', first["text"])
    assert picture_in(first["images"][source]).format == "PNG"
    assert second["images"] == {}
    assert rendered(first["text"]).xpath("//img/@src") == [source]


def test_paddlexs_documented_example(client):
    """It sends no option, and saves each picture of `markdown` and `outputImages`, the latter as .jpg."""
    figure = io.BytesIO()
    with pymupdf.open(SAMPLES / "report.pdf") as document:
        document[0].get_pixmap(dpi=110).pil_image().save(figure, "JPEG")
    (page,) = layout_parsing(client, figure.getvalue(), fileType=1).json()["result"]["layoutParsingResults"]
    assert "North quay" in page["markdown"]["text"]
    ((path, picture),) = page["markdown"]["images"].items()
    assert f'src="{path}"' in page["markdown"]["text"]
    assert picture_in(picture).width > 100
    assert {name: picture_in(data).format for name, data in page["outputImages"].items()} == {
        "layout_det_res": "JPEG"
    }


def test_options_for_the_markdown(client):
    def markdown(content=REPORT, **options):
        reply = layout_parsing(client, content, visualize=False, **options).json()
        return reply["result"]["layoutParsingResults"][0]["markdown"]

    assert "![](figures/page-0001-1.png)" in markdown(prettifyMarkdown=False)["text"]
    header = next(b["text"] for b in pages_of(SAMPLES / "report.pdf")[0]["blocks"] if b["type"] == "header")
    usual, chosen = markdown(), markdown(markdownIgnoreLabels=["table", "image"])
    assert [text in usual["text"] for text in (header, "| North quay", "<img")] == [False, True, True]
    assert [text in chosen["text"] for text in (header, "| North quay", "<img")] == [True, False, False]
    assert chosen["images"] == {}
    with pymupdf.open() as document:
        page = document.new_page()
        page.insert_textbox((60, 100, 280, 400), PROSE * 5 + "It sailed from the")
        page.insert_textbox((320, 100, 540, 400), "northern pier. " + PROSE * 3)
        columns = document.tobytes()
    assert "from the northern pier" in markdown(columns)["text"]
    assert "from the\n\nnorthern pier" in markdown(columns, mergeLayoutBlocks=False)["text"]


def test_options_that_are_not_applied_are_named_in_the_reply_and_the_log():
    reasons = {
        "useChartRecognition": (True, "no such option"),
        "textDetLimitSideLen": (64, "no such option"),
        "useSealRecognition": (True, "without the seal stage"),
        "layoutThreshold": (0.2, "no Paddle model for the layout stage"),
        "markdownIgnoreLabels": (["header", "footer", "aside_text"], "the label aside_text"),
    }
    with serving("-j", "1", "--ocr", "never") as (client, process):
        plain = layout_parsing(client, REPORT, useRegionDetection=False, textDetLimitType=None).json()[
            "result"
        ]
        result = layout_parsing(client, REPORT, **{key: value for key, (value, _) in reasons.items()})
        process.terminate()
        (logged,) = [line for line in process.stderr.read().decode().splitlines() if "not applied" in line]
    result = result.json()["result"]
    assert (plain["notApplied"], set(result["notApplied"])) == ({}, set(reasons))
    assert result["layoutParsingResults"] == plain["layoutParsingResults"]
    for option, (_, reason) in reasons.items():
        assert reason in result["notApplied"][option]
        assert option in logged


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"outputFormats": ["docx"]}, "can't honour outputFormats"),
        ({"useLayoutDetection": False}, "can't honour useLayoutDetection"),
        ({"textDetThresh": 7}, "textDetThresh"),
        ({"fileType": 1}, "the file is a PDF"),
        ({"file": "http://127.0.0.1/a.pdf"}, "no URL is fetched"),
        ({"file": str(SAMPLES / "report.pdf")}, "no path is read"),
    ],
)
def test_what_cannot_be_honoured_is_an_error_in_the_envelope(options, cause, client):
    reply = layout_parsing(client, REPORT, **options)
    assert (reply.status_code, reply.json()["errorCode"]) == (422, 422)
    assert cause in reply.json()["errorMsg"]
    assert reply.json()["logId"]


def test_limits_and_the_token(client, tmp_path):
    assert upload(client, "big.pdf", b"%PDF-" + bytes(1 << 20)).status_code == 413
    assert layout_parsing(client, bytes(2 << 20)).json()["errorCode"] == 413
    assert client.post("/layout-parsing", content=iter([b" " * (1 << 20)] * 2)).status_code == 413
    long = numbered_pdf(tmp_path / "a.pdf", 6).read_bytes()
    assert [upload(client, "a.pdf", long, pages=pages).status_code for pages in ("1-", "2-", "x")] == [
        413,
        200,
        422,
    ]
    assert (
        client.post("/parse", files={"file": REPORT}, headers={"Authorization": "Bearer no"}).status_code
        == 401
    )


def test_a_crash_or_a_hang_costs_one_request(client, tmp_path):
    content = numbered_pdf(tmp_path / "a.pdf", 2).read_bytes()
    assert [upload(client, name, content).status_code for name in ("crash.pdf", "hang.pdf", "a.pdf")] == [
        500,
        504,
        200,
    ]


def test_under_load_each_request_gets_its_own_answer_or_a_503(client, tmp_path):
    files = [
        (f"slow{n}.pdf", numbered_pdf(tmp_path / f"slow{n}.pdf", 1).read_bytes(), 200, f"in slow{n}.")
        for n in range(30)
    ]
    files[::3] = [("login.pdf", (CASES / "login_page.pdf").read_bytes(), 422, "an HTML page")] * 10
    with ThreadPoolExecutor(8) as clients:
        replies = list(clients.map(lambda file: upload(client, *file[:2]), files))
    for (_, _, status, text), reply in zip(files, replies, strict=True):
        assert (
            "Retry-After" in reply.headers
            if reply.status_code == 503
            else (reply.status_code == status and text in reply.text)
        )
    assert {200, 503} <= {reply.status_code for reply in replies}


@pytest.mark.parametrize("route", ["/parse", "/layout-parsing"])
def test_clients_that_leave_free_their_places_and_their_pages_are_dropped(route, tmp_path):
    """The one worker is held on its first page, so nothing can leave the queue by being finished."""
    content, hold = numbered_pdf(tmp_path / "a.pdf", 20).read_bytes(), tmp_path / "hold"
    started = hold.with_suffix(".pages")
    body = (
        {"files": {"file": content}}
        if route == "/parse"
        else {"json": {"file": base64.b64encode(content).decode()}}
    )
    hold.touch()
    with serving(
        "-j", "1", "--ocr", "never", "--max-queue", "7", HOLD_PAGES=str(hold), TMPDIR=str(tmp_path)
    ) as (client, _):

        def is_full():
            return client.post("/layout-parsing", json={}).status_code == 503

        def leaving_client():
            connection, request = (
                HTTPConnection("127.0.0.1", client.base_url.port),
                client.build_request("POST", route, **body),
            )
            connection.request("POST", route, request.read(), dict(request.headers))
            return contextlib.closing(connection)

        with contextlib.ExitStack() as connections:
            connections.enter_context(leaving_client())
            wait_until(started.exists)
            for _ in range(7):
                connections.enter_context(leaving_client())
            wait_until(lambda: len(list(tmp_path.glob("pagelift-*/upload"))) == 8)
            assert is_full()
        wait_until(lambda: not list(tmp_path.glob("pagelift-*/upload")) and not is_full(), 20)
        hold.unlink()
        assert "sheet 7 in a" in upload(client, "next.pdf", content, pages="7").text
    assert started.read_text().split() == ["1", "7"]


@needs_signals
def test_sigterm_lets_a_running_request_finish(tmp_path):
    content = numbered_pdf(tmp_path / "a.pdf", 8).read_bytes()
    with (
        serving("-j", "1", "--ocr", "never", "--max-queue", "0") as (client, process),
        ThreadPoolExecutor() as threads,
    ):
        workers = psutil.Process(process.pid).children()
        busy = workers[0].cpu_times().user
        reply = threads.submit(upload, client, "slow.pdf", content)
        wait_until(lambda: workers[0].cpu_times().user > busy)
        process.send_signal(signal.SIGTERM)
        assert len(reply.result().json()["pages"]) == 8
        assert process.wait(20) == 0
        assert not any(worker.is_running() for worker in workers)


def test_a_port_in_use_is_exit_2():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert (
            "can't listen on 127.0.0.1"
            in run("serve", "--port", str(taken.getsockname()[1]), status=2).stderr
        )
