"""`pagelift mcp`, through the SDK's own client over standard input and output."""

import base64
import io
import json
import os
import re
import shutil
from contextlib import contextmanager
from email.message import EmailMessage
from functools import partial

import anyio
import psutil
import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters
from PIL import Image

from tests.helpers import (
    CASES,
    FAULTS,
    PAGELIFT,
    PROSE,
    ROOT,
    SAMPLES,
    WINDOWS,
    children,
    gone,
    home_at,
    numbered_pdf,
    run,
    text_png,
    wait_until,
    write_pdf,
)
from tests.platforms import needs_unix_files

pytestmark = pytest.mark.xdist_group("mcp")

INVOICE = "<h1>Invoice</h1><p>Invoice number: A-1042</p><p>Invoice date: 03/04/2026</p><p>Total: 1,234.50</p>"
TOTAL = {"fields": {"sum": {"labels": ["Total"], "type": "money"}}}
SECRET = "<h1>Swordfish</h1><p>The password is swordfish.</p>"


class Agent:
    def __init__(self, portal, client):
        self.portal, self.client, self.steps = portal, client, []

    def result(self, tool, **arguments):
        async def note(*step):
            self.steps.append(step)

        self.steps.clear()
        return self.portal.call(partial(self.client.call_tool, tool, arguments, 240, note))

    def call(self, tool, is_error=False, **arguments):
        result = self.result(tool, **arguments)
        assert result.is_error == is_error, result.content
        assert len(result.content[0].text) <= 20_000
        return result.content[0].text

    def error(self, tool, **arguments):
        return self.call(tool, is_error=True, **arguments)

    def pieces(self, tool, **arguments):
        """Follow each reply's advice to the end."""
        start = 0
        while True:
            text = self.call(tool, **arguments, start=start)
            advice = re.search(r"\n\n\[\d+ more characters\. .* start=(\d+)\.\]$", text)
            yield text[: advice.start()] if advice else text
            if not advice:
                return
            start = int(advice[1])

    @property
    def parsed(self):
        return [step for step in self.steps if step[2].startswith("Parsing")]


@contextmanager
def connected(*arguments, env=None, cwd=None, **options):
    server = StdioServerParameters(
        command=PAGELIFT,
        args=["mcp", "--workers", "1", *map(str, arguments)],
        env={**os.environ, **(env or {})},
        cwd=cwd,
    )
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(Client(server, **options)) as client,
    ):
        yield Agent(portal, client)


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("mcp") / "root"
    write_pdf(root / "bills" / "a.pdf", INVOICE)
    shutil.copy(SAMPLES / "report.pdf", root)
    write_pdf(root.with_name("root-private") / "secret.pdf", SECRET)
    (root.with_name("root-private") / "fields.yaml").write_text(json.dumps(TOTAL))
    return root


@pytest.fixture(scope="module")
def agent(root):
    with connected("--root", root, "--cache-dir", root / "cache", env=FAULTS) as agent:
        yield agent


def test_the_tools_and_their_arguments(agent):
    tools = agent.portal.call(agent.client.list_tools).tools
    assert {tool.name: list(tool.input_schema["properties"]) for tool in tools} == {
        "outline": ["path", "depth", "start"],
        "search": ["path", "query", "start"],
        "read": ["path", "section", "pages", "start"],
        "extract": ["path", "fields", "date_order", "start"],
        "view": ["path", "page", "bbox"],
    }
    assert all(tool.description and tool.annotations.read_only_hint for tool in tools)


def test_find_and_read_a_section(agent, root):
    hit = re.match(
        r"=== (report\.pdf#\S+)  page 1 ", agent.call("search", path="report.pdf", query="bicycle")
    )
    section = agent.call("read", path="report.pdf", section=hit[1])
    assert section.startswith("# Harbour Ferry Annual Review\n\n<!-- page 1 -->\n\n## 1 Summary")
    assert "forty bicycles" in section
    assert "2 Traffic" not in section
    heading = re.search(r"(p1-\d+) +1 Summary", agent.call("outline", path=str(root / "report.pdf")))
    assert agent.call("read", path="report.pdf", section=heading[1]) == section


def test_a_long_outline_says_how_to_get_a_short_one(agent, root):
    sections = (
        f"<h3>Section {n} {'about the boats of the harbour ' * 4}</h3><p>Text.</p>" for n in range(160)
    )
    (root / "deep").mkdir()
    (root / "deep" / "a.html").write_text(f"<h1>Fleet</h1><h2>Boats</h2>{''.join(sections)}")
    try:
        assert "depth=2" in agent.call("outline", path="deep")
        lines = agent.call("outline", path="deep", depth=2).splitlines()
        assert [line.split()[1] for line in lines[1:]] == ["Fleet", "Boats"]
    finally:
        shutil.rmtree(root / "deep")


@pytest.mark.parametrize("pages", ["2-", 2, [2]])
def test_pages_come_under_their_headings(agent, pages):
    text = agent.call("read", path="report.pdf", pages=pages)
    assert text.startswith("# Harbour Ferry Annual Review\n\n<!-- page 2 -->\n\n## 4 Costs")


def test_chinese(agent, root):
    shutil.copy(CASES / "chinese_digital.pdf", root / "年度 报告.pdf")
    assert "更换照明设备" in agent.call("search", path="年度 报告.pdf", query="照明")


def test_extract_takes_built_in_fields_a_file_or_an_object(agent, root):
    record = json.loads(agent.call("extract", path="bills", fields="invoice", date_order="dmy"))
    values = [record["fields"][name]["value"] for name in ("number", "date", "total")]
    assert (record["source"], values) == ("bills/a.pdf", ["A-1042", "2026-04-03", "1234.50"])
    (root / "fields.yaml").write_text(json.dumps(TOTAL))
    for fields in (TOTAL, "fields.yaml"):
        found = json.loads(agent.call("extract", path="bills/a.pdf", fields=fields))["fields"]
        assert found == {"sum": record["fields"]["total"]}


def test_view_gives_a_page_or_a_part_of_it(agent):
    def picture(**more):
        image = agent.result("view", path="bills/a.pdf", page=1, **more).content[1]
        return Image.open(io.BytesIO(base64.b64decode(image.data))).convert("L")

    whole, margin = picture(), picture(bbox=[0, 0, 200, 100])
    assert whole.width / whole.height == pytest.approx(595 / 842, abs=0.01)
    assert margin.width / margin.height == pytest.approx(2, abs=0.02)
    assert whole.getextrema()[0] < 100 < 250 < margin.getextrema()[0]


@pytest.mark.parametrize(
    ("tool", "arguments", "message"),
    [
        ("read", {"path": "nothing.pdf"}, "nothing.pdf: there is no such file"),
        ("read", {"path": "bills"}, "name one of its files: bills/a.pdf"),
        ("read", {"section": "Zeppelins"}, "bills/a.pdf has no section 'Zeppelins'"),
        ("read", {"pages": "x"}, "'x' is not a list"),
        ("read", {"start": 99_999}, "start is 99999"),
        ("search", {"query": ""}, "the query is empty"),
        ("view", {"page": 2}, "it has 1 page, and no page 2"),
        ("view", {"page": 1, "bbox": [9000, 9000, 9001, 9001]}, "bills/a.pdf: "),
        ("extract", {"fields": "invoices"}, "Built in: invoice"),
        ("extract", {"fields": {"fields": {"a": {"labels": ["A"], "type": "cash"}}}}, "money"),
    ],
)
def test_a_mistake_is_explained(agent, tool, arguments, message):
    assert message in agent.error(tool, **{"path": "bills/a.pdf", **arguments})


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("outline", {}),
        ("search", {"query": "password"}),
        ("read", {}),
        ("extract", {"fields": "invoice"}),
        ("view", {"page": 1}),
    ],
)
def test_nothing_outside_the_roots_is_read(agent, root, tool, arguments):
    secret = root.with_name("root-private") / "secret.pdf"
    paths = [str(secret), "../root-private/secret.pdf", "../root-private/nothing.pdf", "..", "cache/mcp"]
    if not WINDOWS:
        (root / f"{tool}.pdf").symlink_to(secret)
        (root / tool).symlink_to(secret.parent)
        paths += [f"{tool}.pdf", f"{tool}/secret.pdf", f"{tool}/nothing.pdf"]
    for path in paths:
        assert f"{path} is outside the folders" in agent.error(tool, path=path, **arguments)


def test_a_fields_file_outside_the_roots_is_not_read(agent):
    assert "is outside" in agent.error("extract", path="bills", fields="../root-private/fields.yaml")


@needs_unix_files
def test_a_folders_links_are_followed_only_within_the_roots(agent, root):
    (root / "links").mkdir()
    (root / "links" / "file.pdf").symlink_to("../../root-private/secret.pdf")
    (root / "links" / "folder").symlink_to("../../root-private")
    (root / "links" / "bill.pdf").symlink_to("../bills/a.pdf")
    hits = agent.call("search", path="links", query="swordfish invoice")
    assert "A-1042" in hits
    assert "wordfish" not in hits
    name = re.match(r"=== ((\S+)#\S+)", hits)
    assert "A-1042" in agent.call("read", path=name[2], section=name[1])


def test_a_web_page_brings_in_no_picture_from_outside(agent, root):
    picture = text_png(root.with_name("root-private") / "secret.png", "swordfish", paper="red")
    images = f'<img src="../root-private/secret.png"><img src="{picture.as_uri()}">'
    (root / "page.html").write_text(f"<h1>Page</h1><p>Some text.</p>{images}")
    text = agent.call("read", path="page.html")
    assert "Some text." in text
    assert "swordfish" not in text
    assert "figures/" not in text


def test_an_attachment_is_read_by_the_name_that_a_search_gives(agent, root):
    message = EmailMessage()
    message["Subject"], message["From"] = "Our bill", "a@example.org"
    message.set_content("Please pay.")
    message.add_attachment((root / "bills" / "a.pdf").read_bytes(), "application", "pdf", filename="b.pdf")
    (root / "mail.eml").write_bytes(message.as_bytes())
    assert agent.call("search", path="mail.eml", query="A-1042").startswith("=== mail.eml.attachments/b.pdf#")
    assert "A-1042" in agent.call("read", path="mail.eml.attachments/b.pdf")


def test_long_replies_are_cut_and_their_pieces_make_the_whole(agent, root):
    titles = [f"Section {number} of the long manual, about the morning ferry" for number in range(400)]
    (root / "long.html").write_text("".join(f"<h2>{title}</h2><p>{PROSE}</p>" for title in titles))
    for tool, copies in (("read", 400), ("outline", 0)):
        pieces = list(agent.pieces(tool, path="long.html"))
        assert len(pieces) > 1
        assert re.findall(r"Section \d+ .*ferry", "".join(pieces)) == titles
        assert "".join(pieces).count(PROSE.strip()) == copies
    agent.error("read", path="long.html", section="x" * 30_000)


def test_a_parse_reports_progress_and_is_not_repeated(agent, root):
    numbered_pdf(root / "sheets.pdf", 5)
    agent.call("outline", path="sheets.pdf")
    assert [step[:2] for step in agent.parsed] == [(done, 5) for done in range(1, 6)]
    assert "sheet 5" in agent.call("read", path="sheets.pdf", pages="5")
    assert agent.parsed == []


def test_replies_follow_changed_and_deleted_files(agent, root):
    for name in "ab":
        write_pdf(root / "notes" / f"{name}.pdf", f"<p>The old note {name} is here.</p>")
    assert agent.call("search", path="notes", query="note").count("old note") == 2
    assert "old note" in agent.call("read", path="notes/a.pdf")
    write_pdf(root / "notes" / "a.pdf", "<p>The new note is here.</p>")
    (root / "notes" / "b.pdf").unlink()
    assert re.findall(r"\w+ note", agent.call("search", path="notes", query="note")) == ["new note"]
    assert "new note" in agent.call("read", path="notes/a.pdf")


def test_bad_files_and_pages_are_named_beside_the_results(agent, root):
    numbered_pdf(root / "mixed" / "kill.pdf", 3)
    numbered_pdf(root / "mixed" / "print.pdf", 1)  # its worker writes to standard output
    (root / "mixed" / "empty.pdf").touch()
    hits = agent.call("search", path="mixed", query="sheet")
    assert "sheet 3 in kill" in hits
    assert "sheet 1 in print" in hits
    assert re.search(r"\[Note: mixed/empty\.pdf: ", hits)
    assert re.search(r"\[Note: mixed/kill\.pdf lacks page 2: ", hits)
    assert "Page 2 is missing" in agent.call("read", path="mixed/kill.pdf")


def test_a_cancelled_parse_keeps_its_pages(agent, root):
    numbered_pdf(root / "slow.pdf", 12)

    async def give_up():
        async def after_two_pages(done, *_):
            if done == 2:
                scope.cancel()

        with anyio.CancelScope() as scope:
            await agent.client.call_tool("outline", {"path": "slow.pdf"}, progress_callback=after_two_pages)
        return scope.cancelled_caught

    assert agent.portal.call(give_up)
    assert agent.call("read", path="slow.pdf").count("text of sheet") == 12
    assert len(agent.parsed) <= 10


def test_it_writes_only_to_its_cache_and_leaves_no_process(tmp_path):
    def stamps():  # a folder's time also shows a file that came and went
        paths = (path for path in tmp_path.rglob("*") if not path.is_relative_to(cache))
        return {path: path.stat().st_mtime_ns for path in paths}

    first, second, home, temporary, cache = (tmp_path / name for name in ("a", "b", "home", "tmp", "cache"))
    for folder in (first, second, home, temporary, cache):
        folder.mkdir()
    write_pdf(first / "bill.pdf", INVOICE)
    shutil.copy(CASES / "word_text_box.docx", first)
    text_png(second / "label.png", "Ferry tickets")
    env, files = {**home_at(home), **dict.fromkeys(["TMPDIR", "TEMP", "TMP"], str(temporary))}, set(stamps())
    others = children(psutil.Process(), "pagelift.runtime.worker")
    # Older clients begin with a handshake.
    with connected("--root", first, second, "--cache-dir", cache, env=env, cwd=home, mode="legacy") as agent:
        before = stamps()  # Python has tried the temporary folder by now, with a file that it removes at once
        assert f"=== {second / 'label.png'}#" in agent.call("search", path="label.png", query="ticket")
        assert agent.parsed
        assert len(agent.call("extract", path=str(first), fields="invoice").splitlines()) == 2
        agent.call("view", path="bill.pdf", page=1)
        workers = set(children(psutil.Process(), "pagelift.runtime.worker")) - set(others)
    assert workers
    wait_until(lambda: gone(workers))
    assert stamps() == before
    assert set(before) == files
    with connected("--root", first, "--cache-dir", cache) as agent:
        assert "A-1042" in agent.call("read", path="bill.pdf")
        assert agent.parsed == []


def test_the_manuals_configuration_starts_the_server(tmp_path):
    manual = (ROOT / "docs" / "search.md").read_text(encoding="utf-8")
    server = json.loads(re.search(r"```json\n(.*)", manual)[1])["mcpServers"]["pagelift"]
    assert f"-- {server['command']} {' '.join(server['args'])}\n" in manual
    (tmp_path / "manuals").mkdir()
    write_pdf(tmp_path / "invoices" / "a.pdf", INVOICE)
    with connected(*server["args"][1:], env=home_at(tmp_path)) as agent:
        assert "A-1042" in agent.call("read", path="~/invoices/a.pdf")
    cache = tmp_path / ".cache" / "pagelift" / "mcp"
    assert list(cache.rglob("a.pdf"))
    assert WINDOWS or cache.stat().st_mode & 0o777 == 0o700


def test_a_root_must_be_a_folder(tmp_path):
    assert "no such folder" in " ".join(run("mcp", "--root", tmp_path / "x", status=2).stderr.split())
