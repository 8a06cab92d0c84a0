"""Downloads, against a hub on loopback that serves the test models."""

import hashlib
import json
import shutil
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from pagelift.config import catalog
from tests.helpers import MODELS, SAMPLES, pages_of, report_of, run, start, text_of

DET = "PP-OCRv6_small_det"


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        owner, repository, *_, name = self.path.strip("/").split("/") * 2
        file = MODELS / repository.removesuffix("_onnx") / name
        self.server.asked.append((self.command, repository, name))
        data = file.read_bytes() if owner == "PaddlePaddle" and file.is_file() else b""
        self.send_response(200 if data else 403)
        self.send_header("Content-Length", str(len(data)))
        self.send_header("ETag", f'"{hashlib.sha256(data).hexdigest()}"')
        self.send_header("X-Repo-Commit", "a" * 40)
        self.end_headers()
        return data

    def do_GET(self):
        data, fault = self.do_HEAD(), self.server.fault if self.path.endswith(".onnx") else None
        if fault == "stall":
            self.wfile.write(data[: len(data) // 2])
            self.server.stalled.set()
            self.server.released.wait(60)
        else:
            self.wfile.write(data[::-1] if fault == "garble" else data)

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(tmp_path, monkeypatch):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Hub)
    server.asked, server.fault, server.stalled, server.released = (
        [],
        None,
        threading.Event(),
        threading.Event(),
    )
    threading.Thread(target=server.serve_forever, daemon=True).start()
    monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.delenv("HF_HUB_OFFLINE")
    monkeypatch.delenv("PAGELIFT_MODELS_DIR")
    yield server
    server.released.set()
    server.shutdown()
    server.server_close()


def status_of(name):
    return next(
        entry["status"]
        for entry in json.loads(run("models", "list", "--json").stdout)
        if entry["model"] == name
    )


def test_models_are_fetched_on_first_need_and_only_then(hub):
    run("parse", SAMPLES / "report.pdf")
    assert hub.asked == []
    done = run("parse", SAMPLES / "scan.jpg")
    assert "Mooring rope" in done.stdout
    assert f"downloading {DET}_onnx" in done.stderr
    assert "PyMuPDF's layout model is used instead" in done.stderr  # this hub has no PP-DocLayoutV3
    hub.asked.clear()
    assert "Mooring rope" in run("parse", SAMPLES / "scan.jpg", "--offline").stdout
    assert hub.asked == []


def test_a_page_that_did_without_a_model_is_parsed_again_once_that_is_here(hub, tmp_path):
    run("models", "pull", DET, "PP-OCRv6_small_rec")
    arguments, kept = ("parse", SAMPLES / "scan.jpg", "-o", tmp_path / "out", "--offline"), []
    for step in (arguments, arguments, ("models", "pull", "PP-LCNet_x1_0_doc_ori"), arguments):
        run(*step)
        kept.append(report_of(tmp_path / "out")["scan.jpg"]["kept"])
    assert kept == [0, 1, 1, 0]


def test_two_processes_download_once(hub):
    processes = [start("models", "pull", DET) for _ in range(2)]
    assert [process.communicate() and process.returncode for process in processes] == [0, 0]
    assert hub.asked.count(("GET", f"{DET}_onnx", "inference.onnx")) == 1
    assert status_of(DET) == "here"


def test_an_interrupted_download_does_not_count(hub, tmp_path):
    hub.fault = "stall"
    with start("models", "pull", DET) as process:
        assert hub.stalled.wait(60)
        process.kill()
    assert status_of(DET) == "missing"
    hub.fault = None
    run("models", "pull", DET)
    (graph,) = tmp_path.glob(f".cache/pagelift/models/{DET}_onnx/inference.onnx")
    assert graph.read_bytes() == (MODELS / DET / "inference.onnx").read_bytes()


def test_a_damaged_download_does_not_count(hub):
    hub.fault = "garble"
    assert "arrived damaged" in run("models", "pull", DET, status=3).stderr
    assert status_of(DET) == "missing"


def test_a_refused_model_costs_only_the_pages_that_need_it(hub, tmp_path):
    done = run("parse", SAMPLES, "-o", tmp_path / "out", "--lang", "ko", status=3)
    assert "korean_PP-OCRv5_mobile_rec" in done.stderr
    assert "--models-dir" in done.stderr
    assert [file.parent.name for file in tmp_path.glob("out/*/page-0001.json")] == ["report.pdf"]


def test_a_dead_hub_is_exit_3(hub):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        done = run(
            "models", "pull", status=3, env={"HF_ENDPOINT": f"http://127.0.0.1:{closed.getsockname()[1]}"}
        )
    assert "PP-DocLayoutV3 is unavailable" in done.stderr


def test_paddlexs_own_cache_is_reused(hub, tmp_path):
    for name in (DET, "PP-OCRv6_small_rec"):
        shutil.copytree(MODELS / name, tmp_path / ".paddlex" / "official_models" / f"{name}_onnx")
    assert "Mooring rope" in text_of(*pages_of(SAMPLES / "scan.jpg"))
    assert not [repository for _, repository, _ in hub.asked if "OCR" in repository]


def test_a_models_folder_forbids_downloads(hub, models_with):
    done = run("parse", SAMPLES / "scan.jpg", "--models-dir", models_with(DET), status=3)
    assert "PP-OCRv6_small_rec is unavailable: it is not in" in done.stderr
    assert hub.asked == []


def test_the_catalog_agrees_with_paddlex():
    from pagelift.stages import paddlex_bridge  # noqa: F401, I001 (keeps PaddleX from probing its hosts)
    from paddlex.inference.utils.official_models import ALL_MODELS, ONNX_SUPPORTED_MODELS

    names = {name for names in catalog.RANKING.values() for name in names} | set(catalog.SCRIPT_MODELS)
    assert names <= set(ALL_MODELS)
    assert {name for name in names if catalog.has_onnx_repository(name)} <= set(ONNX_SUPPORTED_MODELS)
