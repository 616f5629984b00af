"""The docs' examples run, and their links lead somewhere."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
each_page = pytest.mark.parametrize("path", PAGES, ids=lambda path: str(path.relative_to(ROOT)))


@each_page
def test_examples(path, tmp_path, monkeypatch):
    """`sh` and `python` blocks run in order, beside a copy of examples/."""
    blocks = re.findall(r"^```(sh|python)\n(.*?)^```", path.read_text("utf-8"), re.M | re.S)
    if not blocks:
        pytest.skip("this page has no examples to run")
    if not shutil.which("bash"):
        pytest.skip("the examples need bash")
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    names = {}
    for language, code in blocks:
        if language == "python":
            exec(code, names)
        else:
            done = subprocess.run(["bash", "-eo", "pipefail", "-c", code], capture_output=True)
            assert done.returncode == 0, done.stderr.decode()


def anchors(path):
    headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each_page
def test_links(path):
    for target, anchor in re.findall(
        r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", path.read_text("utf-8")
    ):
        linked = path.parent / target if target else path
        assert linked.exists(), target
        assert not anchor or anchor in anchors(linked), anchor
