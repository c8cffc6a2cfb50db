"""The experiments of Chui's talk "Association Rules Mining of Existentially Uncertain Data", on one thread.

Each prints its figures and draws a plot. Unless it varies them, the data are T100 R75 I6 D100K with 4,000 items, and
the threshold is 0.5%. Every run is checked against the default algorithm. One that passes the limit on a level's
candidates has no point in its line.
"""

import argparse
import math
import re
import shlex
import subprocess
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import matplotlib as mpl
import numpy as np
import ufmine
from matplotlib.figure import Figure
from timing import timed
from ufmine import UApriori
from ufmine.apriori import Stats

METHODS = {
    "plain": UApriori(),
    "global trimming": UApriori(trimming="global"),
    "local trimming": UApriori(trimming="local"),
    "local, multi-pass": UApriori(trimming="local", patch_up="multi-pass"),
    "local, from frequent": UApriori(trimming="local", grow_from="frequent"),
    "counters": UApriori(decremental="counters"),
    "by item": UApriori(decremental="by-item"),
    "hash tree": UApriori(decremental="hash-tree"),
    "filter": UApriori(candidate_filter=True),
    "local + by item": UApriori(trimming="local", decremental="by-item"),
    "local + hash tree": UApriori(trimming="local", decremental="hash-tree"),
    "all three": UApriori(trimming="local", decremental="hash-tree", candidate_filter=True),
}
TRIMMING = ("plain", "global trimming", "local trimming")
LIMIT = 10_000_000
DECREMENTAL = ("counters", "by item", "hash tree")
COLOURS = dict(zip(METHODS, ["black", *mpl.color_sequences["tab10"], "navy"], strict=True))


class Run(NamedTuple):
    seconds: float
    stats: Stats


class Panel(NamedTuple):
    """One plot: lines by name, each a value for some of the x."""

    title: str
    x_label: str
    lines: Mapping[str, Mapping[float, float]]
    log: bool = False


class Lab:
    """Generates data and mines them, each once."""

    def __init__(self, *, quick: bool, repeats: int) -> None:
        self.quick, self.repeats = quick, repeats
        self._runs: dict[object, Run] = {}
        self._data: tuple[object, ufmine.Database, int] | None = None

    def run(self, method: str, *, support: float = 0.005, **shape: Any) -> Run:
        """The fastest of the repeats. `shape` holds options of `datasets.bimodal`."""
        shape = {"transactions": 100_000, "unlikely_share": 0.75} | shape
        setting = support, tuple(sorted(shape.items()))
        if (method, setting) not in self._runs:
            if self.quick:
                support, shape = (
                    8 * support,
                    shape | {"transactions": shape["transactions"] // 200, "patterns": 100, "items": 600},
                )
            options: dict[str, Any] = {"min_support": support, "max_len": 4 if self.quick else None, "progress": False}
            if self._data is None or self._data[0] != setting:
                db = ufmine.datasets.bimodal(**shape)
                self._data = setting, db, len(ufmine.mine(db, **options))
            _, db, expected = self._data
            mine = partial(ufmine.mine, db, algorithm=METHODS[method], threads=1, limit=LIMIT, **options)
            seconds, found = timed(mine, self.repeats, enough=math.inf)
            assert len(found) == expected, f"{method} found {len(found)} itemsets of {expected} at {setting}"
            self._runs[method, setting] = Run(seconds, found.stats)
        return self._runs[method, setting]

    def sweep(self, methods: Sequence[str], option: str, values: Sequence[float]) -> dict[str, dict[float, Run]]:
        """Each method's runs as one option varies. The quick mode takes only the two ends."""
        runs: dict[str, dict[float, Run]] = {method: {} for method in methods}
        for value in (values[0], values[-1]) if self.quick else values:
            for method in methods:
                try:
                    runs[method][value] = self.run(method, **{option: value})
                except ufmine.LimitError:
                    print(f"{method} was refused at {option} = {value:.4g}")
        return runs


def each(runs: Mapping[str, Mapping[float, Run]], measure: Callable[[Run], float]) -> dict[str, dict[float, float]]:
    return {method: {x: measure(run) for x, run in line.items()} for method, line in runs.items()}


def seconds(run: Run) -> float:
    return run.seconds


def by_level(runs: Mapping[str, Run], field: str) -> dict[str, dict[float, float]]:
    """Patch-up stands after the last level."""
    passes = {name: run.stats.levels + run.stats.patch_up for name, run in runs.items()}
    return {name: {at: getattr(one, field) for at, one in enumerate(line, 1)} for name, line in passes.items()}


def preliminary(lab: Lab) -> list[Panel]:
    line = lab.sweep(["plain"], "unlikely_share", [0, 1 / 3, 1 / 2, 3 / 5, 2 / 3, 5 / 7, 3 / 4])["plain"]
    runs = {f"R = {share:.0%}": run for share, run in line.items()}
    titles = {"seconds": "seconds", "candidates": "candidates", "frequent": "frequent itemsets"}
    return [Panel(title, "level", by_level(runs, field), log=field == "candidates") for field, title in titles.items()]


def levels(lab: Lab) -> list[Panel]:
    runs = {method: lab.run(method) for method in TRIMMING}
    x_label = "level; trimming ends with patch-up"
    fields = {"seconds": False, "increments": True, "entries_read": False}
    return [Panel(field.replace("_", " "), x_label, by_level(runs, field), log) for field, log in fields.items()]


def threshold(lab: Lab) -> list[Panel]:
    runs = lab.sweep(TRIMMING, "support", [0.003, 0.004, 0.005, 0.0075, 0.01])
    return [
        Panel("seconds", "min_support", each(runs, seconds), log=True),
        Panel("increments", "min_support", each(runs, lambda run: run.stats.increments), log=True),
    ]


def decremental(lab: Lab) -> list[Panel]:
    lines = {}
    for method in DECREMENTAL:
        pairs = lab.run(method).stats.levels[1]
        pruned = 100 * np.cumsum([0, *pairs.pruned_along_scan]) / pairs.candidates
        lines[method] = dict(zip(np.linspace(0, 1, len(pruned)).tolist(), pruned.tolist(), strict=True))
    return [Panel("% of the pairs pruned", "share of the database scanned", lines)]


def unlikely(lab: Lab) -> list[Panel]:
    hybrids = ("local + by item", "local + hash tree", "all three")
    runs = lab.sweep([*TRIMMING, *DECREMENTAL[1:], *hybrids], "unlikely_share", [0, 0.2, 0.4, 0.6, 0.75, 5 / 6, 0.9])
    times = each(runs, seconds)
    measures: dict[str, Callable[[Run], float]] = {
        "time": seconds,
        "increments": lambda run: run.stats.increments,
        "entries read": lambda run: run.stats.entries_read,
    }
    savings = {
        name: {x: 100 * (1 - measure(run) / measure(runs["plain"][x])) for x, run in runs["all three"].items()}
        for name, measure in measures.items()
    }
    return [
        Panel("seconds: one method", "R", {name: times[name] for name in (*TRIMMING, *DECREMENTAL[1:])}),
        Panel("seconds: hybrids", "R", {name: times[name] for name in ("plain", *hybrids)}),
        Panel("% saved by all three", "R", savings),
    ]


def patterns(lab: Lab) -> list[Panel]:
    runs = lab.sweep(["plain", "local trimming"], "pattern_length", [2, 3, 4, 6, 8])
    return [
        Panel("seconds", "I", each(runs, seconds)),
        Panel("entries read", "I", each(runs, lambda run: run.stats.entries_read)),
    ]


def sensitivity(lab: Lab) -> list[Panel]:
    sweeps = {
        "likely items (T / 4)": ("likely_length", [10, 15, 20, 25, 30]),
        "D": ("transactions", [25_000, 50_000, 100_000, 200_000]),
        "HB": ("high", [0.6, 0.7, 0.8, 0.9]),
        "LB": ("low", [0.02, 0.05, 0.1, 0.15]),
    }
    methods = ["plain", "all three"]
    return [Panel("seconds", name, each(lab.sweep(methods, *sweep), seconds)) for name, sweep in sweeps.items()]


def methods(lab: Lab) -> list[Panel]:
    """A table only."""
    for method in METHODS:
        run = lab.run(method)
        print(f"{method:>22} {run.seconds:6.2f} s {run.stats.increments:>13,} increments")
    return []


EXPERIMENTS = [methods, preliminary, levels, threshold, decremental, unlikely, patterns, sensitivity]


def beside_spmf(command: str) -> None:
    """SPMF's time is its own figure, which leaves out starting Java and reading the file."""
    db, min_count = ufmine.datasets.quest(5000), 50
    with TemporaryDirectory() as folder:
        db.write(data := Path(folder, "data.spmf"))
        arguments = ["run", "UApriori", str(data), str(out := Path(folder, "out.txt")), str(min_count)]
        printed = subprocess.run([*shlex.split(command), *arguments], check=True, capture_output=True, text=True).stdout
        their_seconds, their_itemsets = int(re.findall(r"time ~ (\d+)", printed)[0]) / 1000, out.read_text().count("\n")
    ours, found = timed(partial(ufmine.mine, db, min_count=min_count, algorithm=UApriori(), threads=1), repeats=1)
    print(f"T10 I4 D5K at 1%: SPMF {their_itemsets} itemsets in {their_seconds} s, ufmine {len(found)} in {ours:.4f} s")


def report(panels: Iterable[Panel]) -> None:
    for panel in panels:
        print(f"{panel.title}, by {panel.x_label}")
        for name, line in panel.lines.items():
            print(f"{name:>22}", *(f"{x:.4g}: {y:.3g}" for x, y in line.items()), sep="  ", flush=True)


def draw(panels: Sequence[Panel], path: Path) -> None:
    with mpl.rc_context({"font.size": 8, "svg.fonttype": "none", "svg.hashsalt": "", "lines.markersize": 3}):
        figure = Figure(figsize=(min(9.6, 3.6 * len(panels)), 2.5), layout="constrained")
        for at, (axes, panel) in enumerate(zip(figure.subplots(1, len(panels), squeeze=False)[0], panels, strict=True)):
            for name, line in panel.lines.items():
                axes.plot(list(line), list(line.values()), marker="o", linewidth=1, label=name, color=COLOURS.get(name))
            axes.set(title=panel.title, xlabel=panel.x_label, yscale="log" if panel.log else "linear")
            if not panel.log:
                axes.axhline(0, color="grey", linewidth=0.5)
            axes.spines[["top", "right"]].set_visible(False)
            if at == 0 or panel.lines.keys() != panels[at - 1].lines.keys():
                axes.legend(frameon=False)
        figure.savefig(path, metadata={"Date": None} if path.suffix == ".svg" else None)


def main() -> None:
    by_name = {experiment.__name__: experiment for experiment in EXPERIMENTS}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=by_name, default=by_name, help="the experiments to run")
    parser.add_argument("--quick", action="store_true", help="tiny data, to see that everything runs")
    parser.add_argument("--repeats", type=int, default=1, help="take the fastest of this many runs")
    parser.add_argument("--out", type=Path, default=Path("target/talk"), help="the folder for the plots")
    parser.add_argument("--formats", nargs="+", choices=["svg", "png", "pdf"], default=["svg"])
    parser.add_argument("--spmf", metavar="COMMAND", help='also time its UApriori, given "java -jar spmf.jar"')
    args = parser.parse_args()
    if args.spmf:
        beside_spmf(args.spmf)
    args.out.mkdir(parents=True, exist_ok=True)
    lab = Lab(quick=args.quick, repeats=args.repeats)
    for name in args.only:
        print(f"\n# {name}", flush=True)
        if panels := by_name[name](lab):
            report(panels)
            for extension in args.formats:
                draw(panels, args.out / f"talk-{name}.{extension}")


if __name__ == "__main__":
    main()
