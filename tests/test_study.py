"""The figures in the study's page are those that it prints."""

import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]
PAGE = (ROOT / "docs/study.md").read_text(encoding="utf-8")


def paragraphs_of_study(*arguments):
    command = [sys.executable, ROOT / "examples/study.py", *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip().split("\n\n")


def test_the_simulation():
    printed = paragraphs_of_study()
    assert len(printed) == 2
    assert [paragraph for paragraph in printed if paragraph not in PAGE] == []


def test_the_chest_x_rays(shared, tmp_path):
    printed = paragraphs_of_study(shared / "data/scores/chexnet.csv.gz", "--plots", tmp_path)
    assert len(printed) == 6
    assert [paragraph for paragraph in printed if paragraph not in PAGE] == []
    assert sorted(path.name for path in tmp_path.iterdir()) == ["itemsets.png", "rules.png"]


def test_a_table_in_which_the_cut_leaves_nothing(tmp_path):
    (tmp_path / "low.csv").write_text("a,b\n0.4,0.3\n0.2,0.1\n")
    assert "| Rows with no label | 0% | 100% |" in paragraphs_of_study(tmp_path / "low.csv")[1]
