"""Running pagelift, making small documents, and reading results."""

import contextlib
import json
import os
import signal
import subprocess
import sys
import time
from functools import lru_cache
from pathlib import Path

import psutil
import pymupdf
from lxml import html
from markdown_it import MarkdownIt
from PIL import Image, ImageDraw, ImageFont

from pagelift.config.load import load_settings
from pagelift.document.finish import finish
from pagelift.geometry.boxes import Box
from pagelift.inference.placement import Share
from pagelift.records.items import Style, TextLine, Word
from pagelift.runtime.handler import Handler
from pagelift.runtime.tasks import Extract, Open, Setup

ROOT = Path(__file__).parent.parent
MODELS, SAMPLES, CASES = ROOT / ".test-models", ROOT / "samples", ROOT / "tests" / "cases" / "files"
PRODUCERS = ROOT / "tests" / "producers"
WINDOWS = os.name == "nt"
PAGELIFT = str(Path(sys.executable).with_name("pagelift.exe" if WINDOWS else "pagelift"))
FAULTS = {
    "PYTHONPATH": os.pathsep.join(filter(None, [str(ROOT / "tests" / "faults"), os.getenv("PYTHONPATH")]))
}
PROSE = "The morning ferry carried more passengers this spring than in any season since the route opened. "


def home_at(folder):
    return dict.fromkeys(["HOME", "USERPROFILE"], str(folder))


def command(*arguments):
    return [PAGELIFT, *map(os.fspath, arguments)]


def run(*arguments, status=0, env=None, stdin=b"", cwd=None):
    environment = {name: value for name, value in {**os.environ, **(env or {})}.items() if value is not None}
    done = subprocess.run(
        command(*arguments), input=stdin, capture_output=True, env=environment, cwd=cwd, timeout=240
    )
    done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
    assert done.returncode == status, done.stderr
    assert "Traceback" not in done.stderr or "-v" in arguments
    return done


class _Process(subprocess.Popen):
    def __exit__(self, *failure):
        self.kill()  # so that a failed test does not wait for it
        super().__exit__(*failure)


def start(*arguments, env=None, **options):
    if WINDOWS:
        options["creationflags"] = subprocess.CREATE_NO_WINDOW  # a console of its own, for Ctrl-C
    return _Process(command(*arguments), env={**os.environ, **(env or {})}, stderr=subprocess.PIPE, **options)


def press_ctrl_c(process):
    if WINDOWS:
        subprocess.run([sys.executable, "-m", "tests.ctrl_c", str(process.pid)], cwd=ROOT, check=True)
    else:
        process.send_signal(signal.SIGINT)


def run_with_small_disk(*arguments, largest_file):
    import resource

    return subprocess.run(
        command(*arguments),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (largest_file, largest_file)),
        env={**os.environ, "PYTHONDONTWRITEBYTECODE": "1"},
        capture_output=True,
        text=True,
    )


def pages_of(*arguments, **options):
    return [
        json.loads(line) for line in run("parse", *arguments, "-f", "json", **options).stdout.splitlines()
    ]


@lru_cache(maxsize=2)
def _handler(config):
    return Handler(Setup(load_settings(json.loads(config)), Share()), contextlib.nullcontext)


def parse_here(path, number=1, **config):
    """One page in this process, as `--pages` gives it, with the models kept from the last call."""
    task = Extract(Open(str(path), None), None, number, name=Path(path).name, survey=True)
    return next(finish([_handler(json.dumps(config))(task).extracted]))


def text_of(page):
    blocks = page["blocks"] if isinstance(page, dict) else page.model_dump()["blocks"]
    return "\n".join(block["text"] for block in blocks)


def rendered(markdown):
    return html.fragment_fromstring(
        MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(markdown), create_parent="div"
    )


def write_pdf(path, *pages):
    """A page for each piece of HTML."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with pymupdf.open() as document:
        for content in pages:
            document.new_page().insert_htmlbox(
                (72, 120, 523, 740), content, css="* {font-size: 11pt} h1 {font-size: 20pt}"
            )
        path.write_bytes(document.tobytes(garbage=3, deflate=True))
    return path


def numbered_pdf(path, count):
    with pymupdf.open() as document:
        for number in range(1, count + 1):
            document.new_page().insert_text((72, 300), f"This is the text of sheet {number} in {path.stem}.")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(document.tobytes())
    return path


def results(folder):
    """Every file that a user sees in an output folder, but for the report with its timings."""
    files = (file for file in folder.rglob("*") if file.is_file() and ".pagelift" not in file.parts)
    return {
        file.relative_to(folder).as_posix(): file.read_bytes() for file in files if file.name != "report.json"
    }


def report_of(folder):
    return {entry["source"]: entry for entry in json.loads((folder / "report.json").read_text())["inputs"]}


def gone(processes):
    return not any(process.is_running() and process.status() != psutil.STATUS_ZOMBIE for process in processes)


def wait_until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)


def line(text, x, y, size=10, **style):
    """A line whose characters are each half an em wide."""
    words, at = [], x
    for word in text.split(" "):
        words.append(Word(word, Box(at, y, at + len(word) * size / 2, y + size), True, Style(**style)))
        at = words[-1].box.x1 + 0.3 * size
    return TextLine(words, Box(x, y, words[-1].box.x1, y + size), size)


# Shared engines, at shapes small enough to be quick on a CPU.
SHARED = (
    *("--device", "cpu", "--set", "shared_engines=true"),
    *("--shape", "det=1x3x32x32:1x3x384x512:1x3x640x640", "--shape", "rec=1x3x48x32:2x3x48x320:4x3x48x640"),
)


def text_png(path, text, paper="white", ink="black"):
    """A small picture of one line of text."""
    image = Image.new("RGB", (640, 160), paper)
    ImageDraw.Draw(image).text((40, 50), text, ink, ImageFont.load_default(40))
    path.parent.mkdir(parents=True, exist_ok=True)
    image.save(path)
    return path


STAMP_TEXT = "海港渡轮运输服务有限公司"


def draw_stamp(page, centre):
    """A red ring with a star, and STAMP_TEXT along its upper part."""
    red = (0.85, 0.1, 0.1)
    page.draw_circle(centre, 62, color=red, width=3)
    page.insert_text((centre.x - 16, centre.y + 12), "★", fontname="china-s", fontsize=32, color=red)
    for index, character in enumerate(STAMP_TEXT):
        place, turn = (centre.x - 7.5, centre.y - 42), pymupdf.Matrix(110 - 20 * index)
        page.insert_text(place, character, fontname="china-s", fontsize=15, color=red, morph=(centre, turn))


def children(process, module):
    """The running descendants that are `python -m module`."""
    found = []
    for child in psutil.Process(process.pid).children(recursive=True):
        with contextlib.suppress(psutil.Error):
            found += [child] if module in child.cmdline() else []
    return found


def write_lines(path, lines, rules=None, size=(600, 800)):
    """A page that shows these lines and rules, each where its box says."""
    with pymupdf.open() as document:
        page = document.new_page(width=size[0], height=size[1])
        shape = page.new_shape()
        for one in lines:
            style, start = one.words[0].style, pymupdf.Point(one.box.x0, one.baseline)
            font = "cour" if style.code else "hebo" if style.bold else "helv"
            stretch = one.box.width / pymupdf.get_text_length(one.text, font, one.size)
            shape.insert_text(
                start, one.text, fontname=font, fontsize=one.size, morph=(start, pymupdf.Matrix(stretch, 1))
            )
        for rule in (*rules.across, *rules.down) if rules else ():
            shape.draw_line(rule[:2], rule[2:])
            shape.finish(width=0.5)
        shape.commit()
        path.write_bytes(document.tobytes())
    return path
