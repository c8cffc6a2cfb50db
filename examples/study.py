"""What is lost by cutting scores at 0.5: on a table of scores, and in a simulation where the truth is known.

    python examples/study.py scores.csv

The table has a row for each case and a column of probabilities for each label. Without one, only the simulation runs.
The output is Markdown.
"""

import argparse
from collections.abc import Iterable, Sequence
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

import numpy as np
import ufmine

CUT = 0.5
TOP_RULES = 10


def cut(db: ufmine.Database) -> ufmine.Database:
    """The usual practice: an item is there if its score reaches the cut, and otherwise it is not."""
    offsets, item_ids, probabilities = db.to_csr()
    return ufmine.Database.from_csr(offsets, item_ids, (probabilities >= CUT).astype(float), items=db.items)


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    for row in [header, ["---", *["---:"] * (len(header) - 1)], *rows]:
        print("|", " | ".join(str(cell).replace("|", "\\|") for cell in row), "|")
    print()


def study_table(path: Path, min_support: float, plots: Path | None) -> None:
    scores = ufmine.read(path)
    databases = scores, cut(scores)
    results = [ufmine.mine(db, min_support=min_support) for db in databases]
    print(f"{len(scores):,} rows and {len(scores.items):,} labels, at a support of {min_support:g}:\n")
    figures = [overview(db, found) for db, found in zip(databases, results, strict=True)]
    print_table(["", "Scores kept", f"Cut at {CUT}"], [[name, *(of[name] for of in figures)] for name in figures[0]])

    rules = results[0].rules(max_consequent_len=1, redundant="drop")
    print_strongest(strongest(rules), *databases)
    if plots and len(rules):
        plots.mkdir(parents=True, exist_ok=True)
        for name, result in {"itemsets": results[0].with_intervals(), "rules": rules}.items():
            result.plot().figure.savefig(plots / f"{name}.png", bbox_inches="tight")


def overview(db: ufmine.Database, found: ufmine.Itemsets) -> dict[str, str]:
    lengths = np.array([len(itemset) for itemset in found["itemsets"]])
    rules = found.rules(max_consequent_len=1)
    return {
        "Rows with no label": f"{np.mean(np.diff(db.to_csr()[0]) == 0):.0%}",
        "Frequent labels": f"{np.sum(lengths == 1):,}",
        "Frequent pairs": f"{np.sum(lengths == 2):,}",
        "Frequent sets of three or more": f"{np.sum(lengths > 2):,}",
        "Rules with a lift of 2 or more": f"{np.sum(rules['lift'] >= 2):,}",
        "Highest confidence": f"{rules['confidence'].max():.2f}" if len(rules) else "none",
    }


def strongest(rules: ufmine.Rules) -> ufmine.Rules:
    """The rules of highest lift, one for each itemset. A pair has one lift, and takes its more confident direction."""
    best: dict[frozenset[object], int] = {}
    for row in np.lexsort((-rules["confidence"], -rules["lift"].round(6))).tolist():
        best.setdefault(rules[row].antecedents | rules[row].consequents, row)
        if len(best) == TOP_RULES:
            break
    return rules[np.array(list(best.values()), int)]


def print_strongest(rules: ufmine.Rules, scores: ufmine.Database, after_cut: ufmine.Database) -> None:
    rows = []
    for rule in rules:
        itemset = rule.antecedents | rule.consequents
        low, high = np.searchsorted(ufmine.support_distribution(scores, itemset).cumsum(), [0.025, 0.975])
        left, right = (", ".join(sorted(map(str, side))) for side in (rule.antecedents, rule.consequents))
        measures = f"{rule.lift:.1f}", f"{rule.confidence:.2f}", f"{rule.support * len(scores):,.1f}"
        rows.append([f"{left} => {right}", *measures, f"{low:,} to {high:,}", f"{after_cut.count([itemset])[0]:,.0f}"])
    print("The rules of highest lift:\n")
    print_table(["Rule", "Lift", "Confidence", "Count", "95% interval", "Count after the cut"], rows)


class Scenario(NamedTuple):
    """A classifier, and how the labels come about. The default is unsure but honest."""

    name: str
    sharpness: float = 1.0
    """Multiplies the true log-odds. The higher, the more of the truth can be known."""
    stretch: float = 1.0
    """Multiplies the log-odds that the classifier reports."""
    shift: float = 0.0
    """Is added to the log-odds that the classifier reports."""
    dependence: float = 0.0
    """The share of a row's labels that are drawn by one common throw, which no score sees."""


SCENARIOS = [
    Scenario("Calibrated and unsure"),
    Scenario("Calibrated and sure", sharpness=10),
    Scenario("Overconfident", stretch=2),
    Scenario("Underconfident", sharpness=10, stretch=0.1),
    Scenario("Too high throughout", shift=1),
    Scenario("Dependent labels", dependence=0.7),
]
ROWS, LABELS, CAUSES = 20_000, 30, 4
SIMULATED_SUPPORT = 0.02


def simulate(scenario: Scenario, seed: int) -> tuple[ufmine.Database, ufmine.Database]:
    """The scores that a classifier reports, and the labels that are really there."""
    random = np.random.default_rng(seed)
    causes = random.normal(size=(ROWS, CAUSES)) @ random.normal(0, 0.6, (CAUSES, LABELS))
    log_odds = scenario.sharpness * (causes + random.normal(0, 1, causes.shape) + random.normal(-2.5, 0.5, LABELS))
    is_common = random.random(causes.shape) < scenario.dependence
    throws = np.where(is_common, random.random((ROWS, 1)), random.random(causes.shape))
    truth = throws < 1 / (1 + np.exp(-log_odds))
    scores = 1 / (1 + np.exp(-scenario.stretch * log_odds - scenario.shift))
    return ufmine.Database.from_wide(scores), ufmine.Database.from_wide(truth)


def judge(scenario: Scenario, seed: int) -> list[str]:
    """How near each method comes to the pairs that are really frequent."""
    scores, truth = simulate(scenario, seed)
    pairs = list(combinations(range(LABELS), 2))
    true_counts = truth.count(pairs)
    is_frequent = true_counts >= SIMULATED_SUPPORT * ROWS
    cells = [scenario.name, str(is_frequent.sum())]
    for counts in (scores.count(pairs), cut(scores).count(pairs)):
        is_found = counts >= SIMULATED_SUPPORT * ROWS
        error = np.median(counts[is_frequent] / true_counts[is_frequent]) - 1
        missed, false = np.sum(is_frequent & ~is_found), np.sum(is_found & ~is_frequent)
        cells += [f"{missed} / {false}", f"{round(100 * error):+}%"]
    every_pair = ufmine.mine(scores, min_count=1e-9, min_len=2, max_len=2).with_intervals(0.95)
    supports = truth.count(every_pair)
    return [*cells, f"{np.mean((every_pair['low'] <= supports) & (supports <= every_pair['high'])):.0%}"]


def study_simulation(seed: int) -> None:
    print(f"{ROWS:,} simulated rows and {LABELS} labels, at a support of {SIMULATED_SUPPORT}, with seed {seed}:\n")
    header = ["Scores", "Frequent pairs", "Kept: missed / false", "Kept: bias", "Cut: missed / false", "Cut: bias"]
    print_table([*header, "Intervals that hold"], [judge(scenario, seed) for scenario in SCENARIOS])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("table", nargs="?", type=Path, help="any file of scores that ufmine reads")
    parser.add_argument("--min-support", type=float, default=0.001, help="for the table (default: 0.001)")
    parser.add_argument("--plots", type=Path, metavar="FOLDER", help="draw the table's itemsets and rules there")
    parser.add_argument("--seed", type=int, default=0, help="for the simulation (default: 0)")
    args = parser.parse_args()
    try:
        if args.table:
            study_table(args.table, args.min_support, args.plots)
    except (ufmine.InputError, ufmine.LimitError, OSError) as error:
        parser.exit(2, f"{parser.prog}: {error}\n")
    study_simulation(args.seed)


if __name__ == "__main__":
    main()
