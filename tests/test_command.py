"""The command's frame, `ufmine mine` and `ufmine demo`."""

import os
import pty
import signal
import subprocess
import sys
from pathlib import Path

import pytest
import ufmine
from ufmine.cli import COMMANDS
from ufmine.cli.messages import as_flags

UFMINE = [sys.executable, "-m", "ufmine"]


@pytest.fixture
def scores(tmp_path):
    (tmp_path / "scores.csv").write_text("fever,cough,rash\n1,0.75,0.5\n0.25,1,0\n0,0,0.25\n0.5,0.25,1\n")
    return tmp_path / "scores.csv"


@pytest.fixture
def many(tmp_path):
    """One basket with 65,535 itemsets."""
    (tmp_path / "many.dat").write_text(" ".join(map(str, range(16))) + "\n")
    return tmp_path / "many.dat"


def test_a_pipe_gets_csv_and_the_summary_goes_beside_it(command, scores):
    assert command("mine", scores, "--min-support", "45%") == (
        0,
        'support,itemsets,count\n0.5,"{cough}",2.0\n',
        "1 itemset in 4 transactions (--min-support 0.45)\n",
    )


def test_a_terminal_gets_the_top_of_a_table(many):
    screen, terminal = pty.openpty()
    done = subprocess.run(
        [*UFMINE, "mine", many, "--min-count", "1"], stdout=terminal, stderr=subprocess.PIPE, text=True
    )
    os.close(terminal)
    with os.fdopen(screen) as shown:
        lines = [shown.readline().rstrip() for _ in range(42)]
    assert (lines[0].split(), lines[-1]) == (["support", "count", "itemset"], "... and 65,495 more")
    assert done.stderr == "65,535 itemsets in 1 transaction (--min-count 1); -o FILE writes them all\n"


@pytest.mark.parametrize(
    ("flags", "options"),
    [
        ("--min-count 0.1 --min-len 2 --max-len 2", {"min_count": 0.1, "min_len": 2, "max_len": 2}),
        ("--top-k 3 --threads 1 --no-progress --limit none", {"top_k": 3}),
        ("--min-count 0.1 --include fever --include rash", {"min_count": 0.1, "include": ["fever", "rash"]}),
        ("--min-count 0.1 --exclude fever rash", {"min_count": 0.1, "exclude": ["fever", "rash"]}),
        (
            "--min-count 0.1 --exclusive fever rash --exclusive cough rash",
            {"min_count": 0.1, "exclusive": [["fever", "rash"], ["cough", "rash"]]},
        ),
        ("--min-support 0.25 --keep maximal", {"min_support": 0.25, "keep": "maximal"}),
        ("--min-count 1 --min-probability 0.7", {"min_count": 1, "min_probability": 0.7}),
    ],
)
def test_each_flag_is_its_keyword(command, scores, tmp_path, flags, options):
    status, out, _ = command("mine", scores, *flags.split(), "-o", tmp_path / "out.parquet")
    back, expected = ufmine.read_result(tmp_path / "out.parquet"), ufmine.mine(scores, **options)
    assert (status, out, back, back.thresholds) == (0, "", expected, expected.thresholds)


def test_flags_name_integer_items_too(command, many):
    out = command("mine", many, "--min-count", 1, "--include", 3, 12, "--max-len", 2, "--format", "spmf").out
    assert out == "3 12  #SUP: 1.0\n"


def test_the_format_flag_beats_the_extension(command, scores, tmp_path):
    command("mine", scores, "--top-k", 1, "--format", "table", "-o", tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text().split() == ["support", "count", "itemset", "0.500", "2", "cough"]
    assert command("mine", scores, "--top-k", 1, "--format", "jsonl", "-o", "-").out.startswith('{"support": 0.5')


def test_a_plot_beside_the_result(command, scores, tmp_path):
    status, out, err = command("mine", scores, "--top-k", 5, "--plot", tmp_path / "lift.png", "--plot-kind", "lift")
    assert (status, out.count("\n"), err.endswith("lift.png\n")) == (0, 6, True)
    assert (tmp_path / "lift.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("", "give a threshold: --min-support (a fraction) or --min-count"),
        ("--min-support 0", "--min-support must be a fraction above 0"),
        ("--min-support 0.1 --min-count 1", "give --min-support or --min-count, not both"),
        ("--min-support lots", "--min-support: invalid fraction value: 'lots' (see ufmine mine --help)"),
        ("--min-count 1 --threads 0", "--threads must be a whole number"),
        ("--min-count 1 --include fevr", "--include: the data have no item 'fevr'; did you mean 'fever'?"),
        ("--min-count 0.1 --limit 2", "or raise --limit"),
        ("--min-count 1 --colour", "unrecognized arguments: --colour"),
        ("--min-count 1 -o scores.csv", "scores.csv is also the input"),
        ("--min-count 1 -o out.docx", "or give --format"),
        ("--min-count 1 -o missing/out.csv", "no such folder"),
        ("--min-count 1 -o .", "is a folder"),
        ("--min-count 1 -o /dev/full", "/dev/full: No space left on device"),
        ("--min-count 1 --plot out.csv", "end the name of a picture in .png"),
        ("--min-count 1 --plot-kind lift", "--plot-kind needs --plot FILE"),
        ("gone.csv --min-count 1", "gone.csv"),
    ],
)
def test_an_error_is_one_line_and_status_2(command, scores, monkeypatch, flags, message):
    monkeypatch.chdir(scores.parent)
    before = scores.read_text()
    status, out, err = command("mine", "scores.csv", *flags.split())
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert message in err
    assert (list(scores.parent.iterdir()), scores.read_text()) == ([scores], before)


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ('lower max_len, use keep="maximal", or raise limit', "lower --max-len, use --keep maximal, or raise --limit"),
        ("give item= or limit=None", "give --item or --limit none"),
        ("the item 'max_len' in max_len.csv, in keep/a", "the item 'max_len' in max_len.csv, in keep/a"),
        ("it doesn't keep the item's limit", "it doesn't keep the item's limit"),
        ("keep must be one of", "--keep must be one of"),
    ],
)
def test_keywords_read_as_flags(message, expected):
    assert as_flags(message, {"max_len", "keep", "limit", "item"}) == expected


def test_a_closed_pipe_ends_quietly(many):
    with subprocess.Popen(
        [*UFMINE, "mine", many, "--min-count", "1"], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as run:
        assert run.stdout.readline() == b"support,itemsets,count\n"
        run.stdout.close()
        assert (run.stderr.read(), run.wait()) == (b"", 0)


def test_a_full_disk_behind_standard_output_is_one_line(scores):
    with Path("/dev/full").open("w") as full:
        done = subprocess.run([*UFMINE, "mine", scores, "--top-k", "1"], stdout=full, stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr) == (2, b"ufmine: No space left on device\n")


def test_ctrl_c_ends_quietly(many):
    with subprocess.Popen(
        [*UFMINE, "mine", many, "--min-count", "1"],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # A background job would inherit it ignored.
    ) as run:
        run.stdout.readline()
        run.send_signal(signal.SIGINT)
        assert (run.communicate(timeout=60)[1], run.returncode) == (b"", 130)


@pytest.mark.parametrize("name", ["", *COMMANDS])
def test_help_loads_nothing_heavy(name):
    arguments = [sys.executable, "-X", "importtime", "-m", "ufmine", *name.split(), "--help"]
    done = subprocess.run(arguments, capture_output=True, text=True, check=True)
    assert done.stdout.startswith(f"usage: ufmine {name}")
    assert "numpy" not in done.stderr
    assert "pyarrow" not in done.stderr


def test_the_command_does_without_pandas(scores, tmp_path):
    def run(*arguments):
        script = "import sys, ufmine.cli; assert ufmine.cli.main() == 0; assert 'pandas' not in sys.modules"
        subprocess.run([sys.executable, "-c", script, *arguments], cwd=tmp_path, check=True)

    run("convert", scores, "-o", "scores.parquet")
    run("convert", "scores.parquet", "-o", "long.csv")
    run("mine", "long.csv", "--min-count", "0.1", "-o", "out.csv")
    run("rules", "out.csv", "-o", "rules.jsonl")
    run("mine", "scores.parquet", "--top-k", "3", "-o", "out.parquet", "--plot", "out.svg")
    assert ufmine.read_result(tmp_path / "out.parquet") == ufmine.mine(scores, top_k=3)


def test_version(command):
    assert command("--version") == (0, f"ufmine {ufmine.__version__}\n", "")


def test_the_demo_shows_what_a_cut_misses(command):
    status, out, _ = command("demo")
    assert status == 0
    assert ["misses", "cough,", "fever"] in [line.split() for line in out.splitlines()]


def test_the_chest_x_ray_scores(command, shared, tmp_path):
    command("mine", shared / "data/scores/chexnet.csv.gz", "--min-support", 0.001, "-o", tmp_path / "out.csv")
    found = ufmine.read_result(tmp_path / "out.csv")
    assert (len(found), found.transactions, found["count"].sum()) == (93, 22433, pytest.approx(24011.7948))
