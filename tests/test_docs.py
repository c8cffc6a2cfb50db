"""Every example in the README and the manual runs.

A page's examples run in order, in an empty folder of their own: its `python` blocks in one namespace, and the lines
of its `console` blocks that start with `$ ` and call `ufmine`.
"""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^( *)```(python|console)\n(.*?)^\1```$", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)", re.MULTILINE)
CALLS_UFMINE = re.compile(r"(^|[|;&] *)ufmine ")
LINK = re.compile(r"\]\((?!\w+:)([^)#]+)")


def run_command(line):
    ufmine = f'ufmine() {{ {shlex.quote(sys.executable)} -m ufmine "$@"; }}'
    done = subprocess.run(["bash", "-o", "pipefail", "-c", f"{ufmine}\n{line}"], capture_output=True, text=True)
    assert done.returncode == 0, f"{line}\n{done.stderr}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path, monkeypatch, request):
    text = page.read_text(encoding="utf-8")
    blocks = list(BLOCK.finditer(text))
    if not blocks:
        pytest.skip("the page has no example")
    if any("pyspark" in block[3] for block in blocks):
        request.getfixturevalue("java")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(os.environ, "MPLBACKEND", "agg")
    namespace = {"__name__": "__main__"}
    for block in blocks:
        source = re.sub(f"(?m)^{block[1]}", "", block[3])
        if block[2] == "python":
            # Blank lines in front make a traceback show the page's own line numbers.
            exec(compile("\n" * text.count("\n", 0, block.start(3)) + source, str(page), "exec"), namespace)
        else:
            for line in filter(CALLS_UFMINE.search, COMMAND.findall(source)):
                run_command(line)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    prose = re.sub(r"(?s)```.*?```|`.*?`", "", page.read_text(encoding="utf-8"))
    assert [link for link in LINK.findall(prose) if not (page.parent / link).exists()] == []
