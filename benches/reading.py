"""Time each reader at one size and at ten times that size, beside pyarrow's own time for the CSV files.

    python benches/reading.py FOLDER [NAME ...]

The files are made in FOLDER if they are not there yet. Each figure comes from a process of its own.
"""

import json
import resource
import subprocess
import sys
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow.csv
import ufmine
from timing import print_header, print_row, seconds

ENTRIES = 4_000_000
REPEATS = 5
# name: (the kind of data, the layout to write)
FILES = {
    "wide.csv": ("scores", "wide"),
    "long.csv": ("words", "long"),
    "baskets.csv": ("certain words", "baskets"),
    "numbers.spmf": ("numbers", None),
    "words.pami": ("words", None),
    "numbers.dat": ("certain numbers", None),
    "words.jsonl": ("words", None),
    "long.jsonl": ("words", None),
    "long.parquet": ("words", None),
    "wide.npy": ("scores", None),
    "long.xlsx": ("words", None),
    "result.csv": ("itemsets of words", None),
    "result.tsv": ("itemsets of numbers", None),
    "result.jsonl": ("itemsets of words", None),
    "result.spmf": ("itemsets of numbers", None),
    "result.parquet": ("itemsets of words", None),
}


def database(kind, entries):
    """Scores of 50 labels, or baskets of about ten among 10,000 items of skewed frequency. Four decimals each."""
    rng = np.random.default_rng(0)
    probabilities = None if "certain" in kind else rng.integers(1, 10_001, entries) / 10_000
    if kind == "scores":
        return ufmine.Database.from_wide(probabilities.reshape(-1, 50), [f"label_{at}" for at in range(50)])
    offsets = np.unique([0, entries, *rng.integers(0, entries, entries // 10)])
    names = [f"item_{at}" for at in range(10_000)] if "words" in kind else None
    return ufmine.Database.from_csr(offsets, (10_000 * rng.random(entries) ** 3).astype(int), probabilities, names)


def itemsets(kind, entries):
    """Some of the itemsets of three rows of 20 items, which hold ten on average."""
    rng = np.random.default_rng(0)
    names = [f"label_{at}" for at in range(20)] if "words" in kind else None
    found = ufmine.mine(ufmine.Database.from_wide(rng.uniform(0.5, 1, (3, 20)), names), min_count=1e-9)
    return found[np.sort(rng.choice(len(found), entries // 10, replace=False))]


def make(path, name, entries):
    kind, layout = FILES[name]
    if "itemsets" in kind:
        itemsets(kind, entries).write(path)
        return
    db = database(kind, entries // 100 if name == "long.xlsx" else entries)
    if name == "wide.npy":
        np.save(path, db.to_csr()[2].reshape(-1, 50))
    elif name in ("long.jsonl", "long.xlsx"):
        import pandas as pd

        offsets, ids, probabilities = db.to_csr()
        rows = np.repeat(np.arange(len(db)), np.diff(offsets))
        frame = pd.DataFrame({"id": rows, "item": np.array(db.items)[ids], "p": probabilities})
        frame.to_excel(path, index=False) if name == "long.xlsx" else frame.to_json(path, orient="records", lines=True)
    else:
        db.write(path, layout=layout)


def measure(path, warm_up):
    """The best time, the growth of peak memory in one read, and pyarrow's best time."""
    read = partial(ufmine.read_result, transactions=3) if "result" in Path(path).name else ufmine.read
    read(warm_up)
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    times = [seconds(lambda: read(path), 1)]
    memory = (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) * 1024
    times.append(seconds(lambda: read(path), REPEATS - 1))
    is_table = path.endswith(("wide.csv", "long.csv"))
    return min(times), memory, is_table and seconds(lambda: pyarrow.csv.read_csv(path), REPEATS)


def in_new_process(*arguments):
    return subprocess.run([sys.executable, __file__, *map(str, arguments)], check=True, stdout=subprocess.PIPE).stdout


def main(folder, names):
    print_header("File", "MB", "Seconds", "MB/s", "Peak MB", "Time, 10x rows", "Memory, 10x rows", "Over pyarrow")
    folder.mkdir(parents=True, exist_ok=True)
    for name in names:
        paths = {entries: folder / f"{entries}-{name}" for entries in (ENTRIES // 2000, ENTRIES // 10, ENTRIES)}
        for entries, path in paths.items():
            if not path.exists():
                in_new_process("--make", path, name, entries)
        tiny, small, large = paths.values()
        (small_time, small_memory, _), (large_time, memory, theirs) = (
            json.loads(in_new_process("--measure", path, tiny)) for path in (small, large)
        )
        size = large.stat().st_size / 1e6
        cells = [name, f"{size:.3g}", f"{large_time:.3f}", f"{size / large_time:,.0f}", f"{memory / 1e6:.0f}"]
        cells += [f"{large_time / small_time:.1f}x", f"{memory / max(small_memory, 1):.1f}x"]
        print_row([*cells, f"{large_time / theirs:.1f}x" if theirs else ""])


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["--make", path, name, entries]:
            make(path, name, int(entries))
        case ["--measure", path, warm_up]:
            print(json.dumps(measure(path, warm_up)))
        case [folder, *names]:
            main(Path(folder), names or FILES)
        case _:
            sys.exit(__doc__)
