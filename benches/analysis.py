"""Times rules beside mlxtend's, and the measures of certainty beside plain mining. Prints Markdown tables."""

from functools import partial

import ufmine
from mlxtend.frequent_patterns import association_rules
from timing import seconds


def time_rules(db: ufmine.Database) -> None:
    found = ufmine.mine(db, top_k=50_000)
    frame = found.to_pandas()
    print("| Threshold | Rules | ufmine | mlxtend | Ratio |\n|---|---:|---:|---:|---:|")
    for metric, least in [("confidence", 0.8), ("confidence", 0.5), ("lift", 1.5)]:
        rules = partial(found.rules, **{f"min_{metric}": least})
        theirs = seconds(partial(association_rules, frame, metric=metric, min_threshold=least), repeats=1)
        ours = seconds(rules)
        print(f"| `min_{metric}={least}` | {len(rules()):,} | {ours:.3f} s | {theirs:.1f} s | {theirs / ours:.0f}x |")


def time_certainty(cases: list[tuple[str, ufmine.Database, float]]) -> None:
    print("| Data | Itemsets | `mine` | with `min_probability=0.9` | `with_intervals` | `count` |")
    print("|---|---:|---:|---:|---:|---:|")
    for name, db, min_support in cases:
        mine = partial(ufmine.mine, db, min_support=min_support)
        found = mine()
        calls = [mine, partial(mine, min_probability=0.9), found.with_intervals, partial(db.count, found)]
        print(f"| {name} at {min_support} | {len(found):,} |", *(f"{seconds(call):.2f} s |" for call in calls))


if __name__ == "__main__":
    baskets = ufmine.datasets.quest(500_000)
    time_rules(baskets)
    print()
    time_certainty([("`quest(500_000)`", baskets, 0.0003), ("`bimodal()`", ufmine.datasets.bimodal(), 0.002)])
