"""The three experiments of Wang and Ng's paper, beside pyfim's FP-growth run again after each shuffle.

As in the paper's section 6.1, FP-growth mines the records as the tree labels them after each shuffle. Only its own
calls are timed, and the run fails unless it finds the same patterns as `uf_evolve`.
"""

import argparse
import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import fim
import numpy as np
import ufmine
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from timing import print_header, print_row, timed

Pattern = frozenset[tuple[object, float, float]]


class Measure(NamedTuple):
    evolve_seconds: float
    fp_growth_seconds: float
    shuffles: int
    patterns: int


def database(records: int, items: int) -> ufmine.Database:
    """T10 I4, with probabilities 0.1, 0.2 ... 1."""
    return ufmine.datasets.quest(records, length=10, pattern_length=4, items=items, distribution="tenths")


def versions(db: ufmine.Database, ids: dict[tuple[object, float, float], int]) -> Iterator[list[list[int]]]:
    """The records before any shuffle and after each one, as lists of the labels' ids."""
    records = [{item: ids.setdefault((item, p, p), len(ids)) for item, p in record.items()} for record in db]
    rows = [list(record.values()) for record in records]
    yield rows
    for shuffle in iter(ufmine.MufTree(db).shuffle, None):
        for label, gainers in shuffle.relabelled.items():
            for row in gainers:
                records[row][label.item] = ids.setdefault(label, len(ids))
                rows[row] = list(records[row].values())
        yield rows


def fp_growth_after_each_shuffle(db: ufmine.Database, min_count: int) -> tuple[float, set[Pattern]]:
    ids: dict[tuple[object, float, float], int] = {}
    seconds, found = 0.0, set()
    for rows in versions(db, ids):
        taken, itemsets = timed(partial(fim.fpgrowth, rows, supp=-min_count), repeats=1)
        seconds += taken
        found.update(itemset for itemset, _ in itemsets)
    labels = list(ids)
    return seconds, {frozenset(labels[label] for label in itemset) for itemset in found}


def measure(db: ufmine.Database, min_support: float) -> Measure:
    min_count = math.ceil(round(min_support * len(db), 6))
    ours, found = timed(partial(ufmine.uf_evolve, db, min_count=min_count, progress=False))
    seconds, patterns = fp_growth_after_each_shuffle(db, min_count)
    if patterns != {frozenset(zip(row.itemsets, row.lower, row.upper, strict=True)) for row in found}:
        raise SystemExit("uf_evolve and FP-growth found different patterns")
    return Measure(ours, seconds, found.stats.shuffles, len(found))


def experiment(axes: Sequence[Axes], varied: str, values: Sequence[float], run: Callable[..., Measure]) -> None:
    """Print a table of one measure for each value, and plot its times, shuffles and patterns."""
    print_header(varied, "Shuffles", "Patterns", "`uf_evolve` (s)", "FP-growth (s)", "Ratio")
    measures = []
    for value in values:
        measures.append(m := run(value))
        times = f"{m.evolve_seconds:.4f}", f"{m.fp_growth_seconds:.3f}", f"{m.fp_growth_seconds / m.evolve_seconds:.0f}"
        print_row([f"{value:,g}", f"{m.shuffles:,}", f"{m.patterns:,}", *times])
    print()
    evolve, fp_growth, shuffles, patterns = zip(*measures, strict=True)
    axes[0].semilogy(values, evolve, "o-", label="uf_evolve")
    axes[0].semilogy(values, fp_growth, "s-", label="FP-growth after each shuffle")
    axes[0].legend(frameon=False)
    for ax, counts in zip(axes[1:], (shuffles, patterns), strict=True):
        ax.plot(values, counts, "o-")
        ax.set_ylim(0, 1.1 * max(*counts, 1))
    for ax, quantity in zip(axes, ("Seconds", "Shuffles", "Patterns"), strict=True):
        ax.set(xlabel=varied, ylabel=quantity)


def patterns_by_iteration(ax: Axes, db: ufmine.Database, min_support: float) -> None:
    found = ufmine.uf_evolve(db, min_support=min_support, progress=False)
    so_far = np.bincount(found["iteration"], minlength=found.stats.iterations + 1).cumsum()
    print(f"{so_far[0]:,} patterns before any shuffle, and {so_far[-1]:,} after {found.stats.iterations:,} iterations")
    ax.plot(so_far)
    ax.set(xlabel="Iteration", ylabel="Patterns found so far", ylim=(0, None))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a few hundred records, to see that it all runs")
    parser.add_argument("--plots", type=Path, default=Path("docs/images"), metavar="DIR", help="default: %(default)s")
    args = parser.parse_args()
    sizes = [100, 300] if args.quick else [100, 500, 1000, 2000, 3000]
    percents = [0.5, 1] if args.quick else [0.1, 0.2, 0.5, 1, 3, 8]
    db = database(sizes[-1], 1000)

    figures = {name: Figure((11, 3.2), layout="constrained") for name in ("records", "threshold")}
    figures["iterations"] = Figure((5.5, 3.2), layout="constrained")
    # Among the paper's 1,000 items, no label reaches its threshold of 3%.
    experiment(figures["records"].subplots(1, 3), "Records", sizes, lambda size: measure(database(size, 50), 0.03))
    experiment(figures["threshold"].subplots(1, 3), "Support (%)", percents, lambda percent: measure(db, percent / 100))
    patterns_by_iteration(figures["iterations"].subplots(), db, percents[0] / 100)
    args.plots.mkdir(parents=True, exist_ok=True)
    for name, figure in figures.items():
        figure.savefig(args.plots / f"uf-evolve-{name}.png", dpi=90)


if __name__ == "__main__":
    main()
