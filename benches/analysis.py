"""Times rules beside mlxtend's, and prints a Markdown table."""

from functools import partial

import ufmine
from mlxtend.frequent_patterns import association_rules
from timing import print_header, print_row, seconds


def time_rules(db: ufmine.Database) -> None:
    found = ufmine.mine(db, top_k=50_000)
    frame = found.to_pandas()
    print_header("Threshold", "Rules", "ufmine", "mlxtend", "Ratio")
    for metric, least in [("confidence", 0.8), ("confidence", 0.5), ("lift", 1.5)]:
        rules = partial(found.rules, **{f"min_{metric}": least})
        theirs = seconds(partial(association_rules, frame, metric=metric, min_threshold=least), repeats=1)
        ours = seconds(rules)
        times = f"{ours:.3f} s", f"{theirs:.1f} s", f"{theirs / ours:.0f}x"
        print_row([f"`min_{metric}={least}`", f"{len(rules()):,}", *times])


if __name__ == "__main__":
    time_rules(ufmine.datasets.quest(500_000))
