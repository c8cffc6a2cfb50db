"""Times each feature beside plain mining: from Python on one thread and on two, and from the command."""

import argparse
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np
import ufmine
from timing import print_header, print_row, seconds, timed
from workloads import WORKLOADS

EVOLVE_ROWS = 10_000
"""UF-Evolve's time grows with the square of the records, so it gets only the first."""


class Feature(NamedTuple):
    db: ufmine.Database
    call: Callable[..., Any]
    command: str | None = None


def features(db: ufmine.Database, min_support: float) -> dict[str, Feature]:
    mine = partial(ufmine.mine, db, min_support=min_support)
    found = mine()
    offsets, ids, probabilities = db.to_csr()
    offsets = offsets[: EVOLVE_ROWS + 1]
    first = ufmine.Database.from_csr(offsets, ids[: offsets[-1]], probabilities[: offsets[-1]])
    return {
        "mine": Feature(db, mine, "mine"),
        "closed": Feature(db, partial(mine, keep="closed"), "mine --keep closed"),
        "maximal": Feature(db, partial(mine, keep="maximal"), "mine --keep maximal"),
        "min_probability": Feature(db, partial(mine, min_probability=0.9), "mine --min-probability 0.9"),
        "u-apriori": Feature(db, partial(mine, algorithm=ufmine.UApriori()), "mine --algorithm u-apriori"),
        "ranges": Feature(db, partial(ufmine.mine_ranges, db, min_support=min_support), "ranges"),
        "evolve": Feature(first, partial(ufmine.uf_evolve, first, min_support=min_support), "evolve"),
        "rules": Feature(db, partial(found.rules, max_consequent_len=1), "rules --max-consequent-len 1"),
        "intervals": Feature(db, found.with_intervals, "mine --intervals 0.95"),
        "count": Feature(db, partial(db.count, found)),
        "distribution": Feature(db, partial(ufmine.support_distribution, db, found[0].itemsets)),
    }


def command_seconds(feature: Feature, min_support: float, repeats: int) -> float | None:
    """From the start of the process until it has read Parquet, mined, and written Parquet."""
    if feature.command is None:
        return None
    with TemporaryDirectory() as folder:
        feature.db.write(data := Path(folder, "data.parquet"))
        files = [str(data), "-o", str(Path(folder, "found.parquet"))]
        command = [sys.executable, "-m", "ufmine", *feature.command.split(), *files, f"--min-support={min_support}"]
        return seconds(partial(subprocess.run, command, check=True, capture_output=True), repeats)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workloads", nargs="*", default=["small", "mixed"], help=f"any of {', '.join(WORKLOADS)}")
    parser.add_argument("--only", nargs="+", metavar="FEATURE", help="such as ranges rules")
    parser.add_argument("--no-command", action="store_true", help="time Python alone")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    for workload in args.workloads:
        _, min_support, make = WORKLOADS[workload]
        print_header(workload, "Rows", "1 thread", "2 threads", "Ratio", "Command")
        for name, feature in features(make(np.random.default_rng(args.seed)), min_support).items():
            if args.only and name not in args.only:
                continue
            one, found = timed(partial(feature.call, threads=1, progress=False), args.repeats)
            two = seconds(partial(feature.call, threads=2, progress=False), args.repeats)
            command = None if args.no_command else command_seconds(feature, min_support, args.repeats)
            times = [f"{one:.3g}", f"{two:.3g}", f"{one / two:.2f}", f"{command:.2f}" if command else ""]
            print_row([name, f"{len(found):,}", *times])


if __name__ == "__main__":
    main()
