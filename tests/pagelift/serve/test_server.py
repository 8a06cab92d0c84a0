"""A real server on loopback."""

import base64
import contextlib
import re
import signal
import socket
from concurrent.futures import ThreadPoolExecutor

import httpx
import psutil
import pytest

from pagelift.stages import paddlex_bridge  # noqa: F401 (keeps PaddleX from probing its hosts)
from tests.helpers import (
    CASES,
    FAULTS,
    SAMPLES,
    SHARED,
    children,
    numbered_pdf,
    pages_of,
    run,
    start,
    wait_until,
)

TOKEN = {"Authorization": "Bearer sesame"}
REPORT, SCAN = (SAMPLES / "report.pdf").read_bytes(), (SAMPLES / "scan.jpg").read_bytes()


@contextlib.contextmanager
def serving(*flags):
    with start("serve", "--port", "0", *flags, env={**FAULTS, "PAGELIFT_TOKEN": "sesame"}) as process:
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


def test_health_and_the_apis_description(client):
    assert client.get("/health").json()["stages"]["det"]["model"] == "PP-OCRv6_small_det"
    assert set(client.get("/openapi.json").json()["paths"]) == {"/health", "/parse", "/layout-parsing"}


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


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"useChartRecognition": True}, "can't honour useChartRecognition"),
        ({"textDetLimitSideLen": 64}, "can't honour textDetLimitSideLen"),
        ({"useSealRecognition": True}, "without the seal stage"),
        ({"layoutThreshold": 0.2}, "no Paddle model for the layout stage"),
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
