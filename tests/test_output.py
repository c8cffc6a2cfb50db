"""A file is replaced only once the new one is complete, and names stay text in a spreadsheet."""

import errno
import gzip
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import ufmine
from hypothesis import given
from hypothesis import strategies as st
from ufmine.io.guarding import guard_cell, unguard_cell
from ufmine.io.output import extension, refuse_to_replace, replacing


@pytest.fixture
def old(tmp_path):
    (tmp_path / "out.csv").write_text("old")
    return tmp_path / "out.csv"


def replace(path, content=b"new"):
    with replacing(path) as file:
        file.write(content)


def test_ctrl_c_leaves_the_old_file_and_no_other(old):
    with pytest.raises(KeyboardInterrupt), replacing(old) as file:
        file.write(b"half")
        file.flush()
        assert old.read_text() == "old"
        raise KeyboardInterrupt
    assert (old.read_text(), list(old.parent.iterdir())) == ("old", [old])


@pytest.mark.parametrize("format", ["csv", "jsonl", "parquet", "spmf"])
def test_running_out_of_room_leaves_the_old_file_and_no_other(old, format):
    script = f"""
import resource, ufmine
found = ufmine.mine(ufmine.Database.from_csr([0, 14], range(14), [0.9] * 14), min_count=0.01)
resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))
try:
    found.write({str(old)!r}, format={format!r})
except OSError as error:
    print(error.errno, error.filename)
"""
    done = subprocess.run([sys.executable, "-B", "-c", script], capture_output=True, text=True, check=True)
    assert (done.stdout, done.stderr) == (f"{errno.EFBIG} {old}\n", "")
    assert (old.read_text(), list(old.parent.iterdir())) == ("old", [old])


def test_permissions_stay(old):
    old.chmod(0o600)
    replace(old)
    assert (old.read_text(), old.stat().st_mode & 0o777) == ("new", 0o600)


def test_a_link_stays_a_link(old):
    link = old.with_name("link.csv")
    link.symlink_to(old)
    replace(link)
    assert (link.is_symlink(), old.read_text()) == (True, "new")


def test_a_named_pipe_stays_a_pipe(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with ThreadPoolExecutor() as pool:
        read = pool.submit((tmp_path / "pipe").read_text)
        replace(tmp_path / "pipe")
    assert (read.result(), (tmp_path / "pipe").is_fifo()) == ("new", True)


def test_an_open_descriptor_is_added_to(old):
    with old.open("a") as redirected:
        replace(f"/dev/fd/{redirected.fileno()}")
    assert old.read_text() == "oldnew"


def test_an_error_names_the_path_that_was_given(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"missing/out\.csv"):
        replace(tmp_path / "missing/out.csv")


def test_gzip_by_extension_gives_the_same_bytes_each_time(tmp_path):
    replace(tmp_path / "a.CSV.GZ")
    replace(tmp_path / "b.csv.gz")
    assert gzip.decompress((tmp_path / "a.CSV.GZ").read_bytes()) == b"new"
    assert (tmp_path / "a.CSV.GZ").read_bytes() == (tmp_path / "b.csv.gz").read_bytes()
    assert [extension(name) for name in ["a.CSV.GZ", Path("v1.2/a"), "a.gz"]] == ["csv", "", ""]


def test_the_input_is_refused_under_any_name(old):
    old.with_name("soft.csv").symlink_to(old)
    old.with_name("hard.csv").hardlink_to(old)
    for name in ["out.csv", "soft.csv", "hard.csv"]:
        with pytest.raises(ufmine.InputError, match="is also the input"):
            refuse_to_replace(old.with_name(name), ["-", old])
    refuse_to_replace(old.with_name("other.csv"), [old])


@given(st.text("'=+-@ \t\ra1", max_size=4))
def test_a_guarded_cell_is_no_formula_and_reads_back(text):
    assert not guard_cell(text).lstrip(" ").startswith(("=", "+", "-", "@"))
    assert unguard_cell(guard_cell(text)) == text


@pytest.mark.parametrize("text", ["fever", "007", "'tis", "a=b"])
def test_an_ordinary_cell_is_left_alone(text):
    assert guard_cell(text) == text == unguard_cell(text)
