"""Times ufmine beside other miners, checks that they agree, and prints Markdown tables.

The C baseline needs `cc`. SPMF runs if given a jar, and PAMI and pyfim if they are installed.
"""

import argparse
import subprocess
import sys
import tempfile
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import ufmine
from peers import Peers, Run
from timing import print_header, print_row, seconds
from workloads import WORKLOADS

# PAMI takes minutes on anything larger.
PAMI_ENTRIES = 200_000
# The supports at which the sets of the FIMI repository are mined, by the name of their file.
FIMI_SUPPORTS = {
    "chess": (0.8, 0.6, 0.5),
    "mushroom": (0.3, 0.1, 0.06),
    "connect": (0.95, 0.85, 0.8),
    "retail": (0.005, 0.001, 0.0002),
    "T10I4D100K": (0.01, 0.0005, 0.0001),
}


def compare_uncertain(args: argparse.Namespace, folder: Path) -> dict[str, dict[str, Run]]:
    peers, runs = Peers(folder, args.patience), {}
    print_header("Workload", "Itemsets", "ufmine", "One thread", "Command", "C baseline", "SPMF", "PAMI")
    for name in args.workloads or WORKLOADS:
        _, support, make = WORKLOADS[name]
        db = make(np.random.default_rng(args.seed))
        mine = partial(ufmine.mine, db, min_support=support, progress=False)
        ours = Run(seconds(mine, repeats=5), len(mine()))
        one_thread = seconds(partial(mine, threads=1), repeats=5)
        db.write(folder / "data.parquet")
        command = [sys.executable, "-m", "ufmine", "mine", "data.parquet", "-o", "out.csv", f"--min-support={support}"]
        whole = seconds(partial(subprocess.run, command, cwd=folder, check=True, capture_output=True))
        runs[name] = others = {"ufmine": ours, "C baseline": peers.baseline(db, support)}
        if args.spmf and name in (args.spmf_on or WORKLOADS):
            others["SPMF"] = peers.spmf(db, support, args.java, args.spmf)
        if find_spec("PAMI") and len(db.to_csr()[1]) <= PAMI_ENTRIES:
            others["PAMI"] = peers.pami(db, support)
        cells = [beside(others.get(peer), ours) for peer in ("C baseline", "SPMF", "PAMI")]
        print_row(
            [name, f"{ours.itemsets:,}", *(f"{time:.3g} s" for time in (ours.seconds, one_thread, whole)), *cells]
        )
    return runs


def beside(theirs: Run | None, ours: Run) -> str:
    if theirs is None:
        return ""
    over = "over " if theirs.itemsets is None else ""
    differs = f", but {theirs.itemsets:,} itemsets" if theirs.itemsets not in (None, ours.itemsets) else ""
    ratio = theirs.seconds / ours.seconds
    return f"{over}{theirs.seconds:.3g} s ({ratio:,.{int(ratio < 10)}f}x){differs}"


def compare_certain(args: argparse.Namespace) -> None:
    """From Python lists to the result, for both."""
    import fim

    files = sorted(args.fimi.glob("*.dat*")) if args.fimi else []
    sets = {file.name.split(".")[0]: partial(ufmine.read, file) for file in files} or {
        "T10I4D100K": partial(ufmine.datasets.quest, distribution="certain", seed=args.seed)
    }
    print_header("Set", "Count", "Itemsets", "ufmine", "pyfim fpgrowth", "pyfim eclat", "Ratio to the better")
    for name, load in sets.items():
        # Parsed, as a user's would be: only small integers are then the same object from row to row.
        rows = [[int(str(item)) for item in row] for row in load()]
        for support in FIMI_SUPPORTS.get(name, (0.01,)):
            count = int(np.ceil(support * len(rows)))
            mine = partial(ufmine.mine, rows, min_count=count, progress=False)
            calls = [mine, partial(fim.fpgrowth, rows, supp=-count), partial(fim.eclat, rows, supp=-count)]
            ours, *theirs = times = [seconds(call, repeats=7, enough=1) for call in calls]
            cells = [f"{time * 1000:,.1f} ms" for time in times]
            print_row([name, f"{count:,}", f"{len(mine()):,}", *cells, f"{min(theirs) / ours:.1f}x"])


def draw(runs: dict[str, dict[str, Run]], path: Path) -> None:
    """A group of bars for each workload on which the most miners ran."""
    from matplotlib.figure import Figure

    colours = {"ufmine": "#1b7f5c", "C baseline": "#9aa5b1", "SPMF": "#52606d"}
    shown = {name: miners for name, miners in runs.items() if "SPMF" in miners} or runs
    figure = Figure(figsize=(7.5, 1.1 + 0.52 * len(shown)), layout="constrained")
    axes = figure.subplots()
    for place, (miner, colour) in enumerate(colours.items()):
        bars = [(row + 0.28 * (place - 1), ran[miner]) for row, ran in enumerate(shown.values()) if miner in ran]
        if bars:
            drawn = axes.barh([y for y, _ in bars], [run.seconds for _, run in bars], 0.26, color=colour, label=miner)
            labels = [f"{'over ' * (run.itemsets is None)}{run.seconds:.3g} s" for _, run in bars]
            axes.bar_label(drawn, labels, padding=3, fontsize=8)
    axes.set_yticks(range(len(shown)), list(shown))
    axes.set(xscale="log", xlabel="Seconds to mine (log scale)")
    axes.margins(x=0.12, y=0.02)
    axes.invert_yaxis()
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside upper center", ncols=len(colours), frameon=False)
    figure.savefig(path, dpi=110)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workloads", nargs="*", metavar="WORKLOAD", help=f"some of: {', '.join(WORKLOADS)}")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--patience", type=float, default=100, help="seconds after which a peer is stopped")
    parser.add_argument("--spmf", type=Path, metavar="JAR")
    parser.add_argument("--spmf-on", nargs="+", metavar="WORKLOAD", help="run SPMF on these alone")
    parser.add_argument("--java", default="java", help="the Java for SPMF, 21 or newer")
    parser.add_argument("--fimi", type=Path, metavar="FOLDER", help="FIMI sets such as chess.dat, for pyfim")
    parser.add_argument("--chart", type=Path, metavar="FILE")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        runs = compare_uncertain(args, Path(folder))
    if args.chart:
        draw(runs, args.chart)
    if find_spec("fim") and (args.fimi or not args.workloads):
        compare_certain(args)


if __name__ == "__main__":
    main()
