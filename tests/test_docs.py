"""The manual's commands run, and its links lead somewhere."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.helpers import PAGELIFT, ROOT, SAMPLES
from tests.invoices import write_invoices
from tools.flags import reference

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
COOKBOOK = (ROOT / "docs" / "recipes.md").read_text(encoding="utf-8")
RECIPES = re.findall(r"```sh\n(.*?)```", COOKBOOK, re.DOTALL)


@pytest.mark.skipif(not shutil.which("jq"), reason="needs jq")
@pytest.mark.parametrize("recipe", RECIPES, ids=range(len(RECIPES)))
def test_shell_recipe(recipe, tmp_path):
    (tmp_path / "papers").mkdir()
    for name in ("report.pdf", "papers/report.pdf", "papers/with space.pdf"):
        shutil.copy(SAMPLES / "report.pdf", tmp_path / name)
    (tmp_path / "broken").mkdir()
    (tmp_path / "broken" / "empty.pdf").touch()
    if "invoices/" in recipe:
        write_invoices(tmp_path / "invoices")
    env = {**os.environ, "PATH": f"{Path(PAGELIFT).parent}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run(
        ["bash", "-eo", "pipefail", "-c", recipe], cwd=tmp_path, env=env, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    shown = re.findall(r"(?m)^# (.*)", recipe)
    assert shown
    assert [line for line in shown if line not in done.stdout.splitlines()] == []


def anchors(page):
    """Return the anchors that GitHub gives to the page's headings."""
    prose = re.sub(r"(?s)```.*?```", "", page.read_text(encoding="utf-8"))
    headings = re.findall(r"(?m)^#+ (.*)", prose)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_resolve(page):
    prose = re.sub(r"(?s)```.*?```|`.*?`", "", page.read_text(encoding="utf-8"))
    broken = []
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / name if name else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(f"{name}#{anchor}")
    assert broken == []


def test_the_reference_of_flags_is_that_of_the_commands():
    written = (ROOT / "docs" / "flags.md").read_text(encoding="utf-8")
    assert written == reference(), "run: python -m tools.flags > docs/flags.md"


def test_the_messages_under_troubleshooting_are_the_products():
    files = [*(ROOT / "pipelines").rglob("*.py"), *(ROOT / "cli").rglob("*.py")]
    source = "".join(file.read_text(encoding="utf-8") for file in files)
    page = (ROOT / "docs" / "troubleshooting.md").read_text(encoding="utf-8")
    messages = [
        text for cell in re.findall(r"(?m)^\| (`.*?) \|", page) for text in re.findall("`(.*?)`", cell)
    ]
    assert len(messages) > 20
    assert [message for message in messages if message not in source] == []
