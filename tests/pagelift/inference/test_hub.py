"""Downloads, against a hub on loopback that serves the test models."""

import hashlib
import itertools
import json
import re
import shutil
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from pagelift.config import catalog
from pagelift.config.load import Layer, load_settings
from pagelift.config.stages import STAGE_MODELS
from pagelift.inference.models.store import ModelStore
from pagelift.inference.placement import Placement
from pagelift.records.errors import HubUnreachableError, UnavailableError
from pagelift.runtime.cluster.agreement import ModelAgreement
from pagelift.runtime.pool import local_pool
from pagelift.runtime.tasks import Extract, Open
from tests import stand_ins
from tests.helpers import (
    CASES,
    MODELS,
    SAMPLES,
    SHARED,
    home_at,
    pages_of,
    report_of,
    run,
    start,
    text_of,
    text_png,
    wait_until,
)
from tests.platforms import needs_engine_process

DET, ORIENTATION, REVISION = "PP-OCRv6_small_det", "PP-LCNet_x1_0_doc_ori", "a" * 40
LABEL = CASES / "tiny_label.png"


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        owner, repository, *_, name = self.path.strip("/").split("/") * 2
        file = self.server.models / repository.removesuffix("_onnx") / name
        request = self.command, repository, name
        self.server.asked.append(request)
        self.server.paths.append(self.path)
        data = file.read_bytes() if owner == "PaddlePaddle" and file.is_file() else b""
        status = next(self.server.troubles.get(request, iter(())), 200 if data else 403)
        status = 401 if "expired" in self.headers.get("Authorization", "") else status
        if status == "silence":
            self.server.released.wait(60)
            return b""
        data = data if status == 200 else b""
        self.send_response(status)
        self.send_header("Retry-After", "0")
        self.send_header("Content-Length", str(len(data)))
        self.send_header("ETag", f'"{hashlib.sha256(data).hexdigest()}"')
        self.send_header("X-Repo-Commit", REVISION)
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
    # `troubles` gives, for a request, the statuses that it gets before it is served.
    server.models, server.paths, server.troubles = MODELS, [], {}
    threading.Thread(target=server.serve_forever, daemon=True).start()
    monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
    for name, folder in home_at(tmp_path).items():
        monkeypatch.setenv(name, folder)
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


def test_an_expired_token_does_not_stand_in_the_way(hub):
    assert run("parse", LABEL, env={"HF_TOKEN": "expired"}).stdout.strip()
    assert status_of(DET) == status_of("PP-OCRv6_small_rec") != status_of("SLANet_plus")


def test_models_are_fetched_on_first_need_and_only_then(hub):
    run("parse", SAMPLES / "report.pdf")
    assert hub.asked == []
    done = run("parse", LABEL)
    assert "Order confirmed" in done.stdout
    assert f"downloading {DET}_onnx" in done.stderr
    assert "the built-in layout model is used alone" in done.stderr  # this hub has no PP-DocLayoutV3
    hub.asked.clear()
    assert "Order confirmed" in run("parse", LABEL, "--offline").stdout
    assert hub.asked == []


def test_a_page_that_did_without_a_model_is_parsed_again_once_that_is_here(hub, tmp_path):
    run("models", "pull", DET, "PP-OCRv6_small_rec")
    arguments, kept = ("parse", LABEL, "-o", tmp_path / "out", "--offline"), []
    for step in (arguments, arguments, ("models", "pull", "PP-LCNet_x1_0_doc_ori"), arguments):
        run(*step)
        kept.append(report_of(tmp_path / "out")[LABEL.name]["kept"])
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
    said = run("models", "pull", DET, status=3).stderr
    assert "arrived damaged" in said and "HF_ENDPOINT" in said and "models pull" not in said
    assert status_of(DET) == "missing"


def test_a_refused_model_costs_only_the_pages_that_need_it(hub, tmp_path):
    done = run("parse", SAMPLES, "-o", tmp_path / "out", "--lang", "ko", status=3)
    assert "korean_PP-OCRv5_mobile_rec" in done.stderr
    assert "--models-dir" in done.stderr
    assert [file.parent.name for file in tmp_path.glob("out/*/page-0001.json")] == ["report.pdf"]


@pytest.mark.parametrize(
    ("method", "troubles"),
    [("HEAD", [429, 503]), ("HEAD", [200, 502]), ("HEAD", ["silence"]), ("GET", [429]), ("GET", [500])],
    ids=str,
)
def test_a_passing_trouble_is_retried(method, troubles, hub):
    hub.troubles[method, f"{DET}_onnx", "inference.onnx"] = left = iter(troubles)
    run("models", "pull", DET)
    assert (list(left), status_of(DET)) == ([], "here")


def test_a_trouble_that_lasts_is_exit_3_with_its_status(hub):
    hub.troubles["HEAD", f"{DET}_onnx", "inference.yml"] = itertools.repeat(503)
    assert "answered 503" in run("models", "pull", DET, status=3).stderr
    # Our try, then the library's with its five retries.
    assert hub.asked.count(("HEAD", f"{DET}_onnx", "inference.yml")) == 7


def test_after_a_hub_has_stayed_silent_each_further_model_gets_one_try(hub, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", False)
    monkeypatch.setattr("pagelift.inference.models.hub._ANSWER_SECONDS", 0.2)
    monkeypatch.setattr("time.sleep", lambda _: None)
    requests = {
        "orientation": ("HEAD", f"{ORIENTATION}_onnx", "inference.yml"),
        "det": ("HEAD", f"{DET}_onnx", "inference.yml"),
    }
    for stage, request in requests.items():
        hub.troubles[request] = itertools.repeat("silence")
        with pytest.raises(HubUnreachableError):
            ModelStore(load_settings(), "one run").get(stage, Placement("auto", "fp32"))
    wait_until(lambda: [hub.asked.count(request) for request in requests.values()] == [7, 1], 10)


@pytest.mark.parametrize(
    ("trouble", "model", "flags"),
    [
        (503, "PP-DocLayoutV3", ()),
        (403, "pagelift", ()),
        pytest.param(403, "pagelift", SHARED, marks=needs_engine_process),
    ],
    ids=["busy", "refused", "refused, with shared engines"],
)
def test_one_run_has_one_layout_model(trouble, model, flags, hub, tmp_path, models_with):
    """Each page gets a new worker, and the hub would serve any but the first to ask."""
    hub.models = models_with(DET, "PP-OCRv6_small_rec")
    stand_ins.doc_layout_v3(hub.models, [("text", (0, 0, 1200, 300), 1)])
    hub.troubles["HEAD", "PP-DocLayoutV3_onnx", "inference.yml"] = iter([trouble])
    for index in range(3):
        text_png(tmp_path / "in" / f"{index}.png", f"Berth number {index}")
    pages = pages_of(tmp_path / "in", "-j", "2", "--set", "limits.worker_memory=1MB", *flags)
    assert [page["stages"]["layout"]["model"] for page in pages] == [model] * 3
    assert hub.asked.count(("HEAD", f"{ORIENTATION}_onnx", "inference.yml")) == 1
    if trouble == 403 and not flags:  # the next run asks again
        assert pages_of(tmp_path / "in" / "0.png")[0]["stages"]["layout"]["model"] == "PP-DocLayoutV3"


def test_nodes_of_a_cluster_cannot_mix_models(models_with, tmp_path):
    task = Extract(Open(str(text_png(tmp_path / "a.png", "Berth number 7")), None), None, 1, name="a.png")
    pages = []
    for folder in (MODELS, models_with(DET, "PP-OCRv6_small_rec")):  # two nodes, one without orientation
        with local_pool(load_settings(flags=[Layer.of("test", "models_dir", folder)]), 1) as pool:
            pages.append(pool.submit(task).result())
    for first, other in (pages, pages[::-1]):
        agreement = ModelAgreement(load_settings())
        agreement.check(first)
        with pytest.raises(UnavailableError, match=f"orientation: .*{ORIENTATION}.* on every node"):
            agreement.check(other)
        agreement.check(first)


def test_the_revision_is_pinned_and_recorded(hub, tmp_path):
    (page,) = pages_of(text_png(tmp_path / "a.png", "Berth number 7"))
    assert {path.split("/")[4] for path in hub.paths if path.endswith(".onnx")} == {REVISION}
    assert (page["stages"]["det"]["revision"], "revision" in page["stages"]["layout"]) == (REVISION, False)
    listed = {
        entry["model"]: entry["revision"] for entry in json.loads(run("models", "list", "--json").stdout)
    }
    assert (listed[DET], listed["PP-DocLayoutV3"]) == (REVISION, None)


def test_the_fix_for_a_model_that_the_hub_has_only_for_paddle_works(hub, tmp_path):
    page, flags = text_png(tmp_path / "a.png", "Berth number 7"), ["--backend", "openvino"]
    flags += ["--model", "det=PP-OCRv4_mobile_det"]
    said = run("parse", page, *flags, status=3).stderr
    assert "only in Paddle's format, which openvino can't read" in said
    assert "extra" not in said
    fixes = re.findall(r"(--\w+) (det=[\w-]+)", said)
    assert fixes == [("--backend", "det=paddle"), ("--model", f"det={DET}")]
    # This hub has no inference.json, so PaddleX's cache stands in for the download.
    assert "Berth number 7" in run("parse", page, *flags, *fixes[1]).stdout
    shutil.copytree(
        MODELS / "PP-OCRv4_mobile_det",
        tmp_path / ".paddlex" / "official_models" / "PP-OCRv4_mobile_det",
        ignore=shutil.ignore_patterns("*.onnx"),
    )
    assert pages_of(page, *flags, *fixes[0])[0]["stages"]["det"]["backend"] == "paddle"
    said = run("models", "pull", "RT-DETR-H_layout_17cls", "--backend", "openvino", status=3).stderr
    assert "Use --backend layout=paddle" in said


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
    assert "Order confirmed" in text_of(*pages_of(LABEL))
    assert not [repository for _, repository, _ in hub.asked if "OCR" in repository]


def test_a_models_folder_forbids_downloads(hub, models_with):
    done = run("parse", LABEL, "--models-dir", models_with(DET), status=3)
    assert "PP-OCRv6_small_rec is unavailable: it is not in" in done.stderr
    assert hub.asked == []


def test_the_catalog_agrees_with_paddlex():
    from pagelift.inference import paddlex_bridge  # noqa: F401, I001 (keeps PaddleX from probing its hosts)
    from paddlex.inference.utils.official_models import ALL_MODELS, ONNX_SUPPORTED_MODELS

    names = {name for model in STAGE_MODELS.values() for name in model.official} | set(catalog.SCRIPT_MODELS)
    assert names <= set(ALL_MODELS)
    assert {name for name in names if catalog.has_onnx_repository(name)} <= set(ONNX_SUPPORTED_MODELS)
