"""Mine a small made-up table of symptom scores, and compare that with cutting the scores at 0.5."""

from argparse import ArgumentParser, Namespace

import ufmine
from ufmine.results import display

SYMPTOMS = ["fever", "cough", "fatigue", "rash"]
PATIENTS = [
    [0.95, 0.90, 0.45, 0.00],
    [0.90, 0.45, 0.40, 0.05],
    [0.85, 0.40, 0.45, 0.00],
    [0.45, 0.95, 0.40, 0.10],
    [0.90, 0.45, 0.90, 0.00],
    [0.40, 0.85, 0.45, 0.00],
    [0.95, 0.40, 0.45, 0.55],
    [0.05, 0.10, 0.00, 0.55],
]
MIN_COUNT = 2
CUT = 0.5


def add_arguments(parser: ArgumentParser) -> None:
    """The demo has no flags."""


def run(args: Namespace) -> None:
    found = ufmine.mine(_database(PATIENTS), min_count=MIN_COUNT)
    cut = ufmine.mine(_database([[float(score >= CUT) for score in row] for row in PATIENTS]), min_count=MIN_COUNT)

    print(f"A classifier's scores for {len(PATIENTS)} made-up patients:\n")
    print("".join(f"{symptom:>9}" for symptom in SYMPTOMS))
    for row in PATIENTS:
        print("".join(f"{score:9.2f}" for score in row))
    print(f"\nThe symptoms that are expected in at least {MIN_COUNT} of them:\n")
    for line in display.lines(found, len(found)):
        print(f"  {line}")
    print(f"\nCutting the scores at {CUT}, and mining what is left:\n")
    for verb, rows in [("misses", _only_in(found, cut)), ("wrongly adds", _only_in(cut, found))]:
        for symptoms in rows:
            print(f"  {verb:<13} {symptoms}")
    print("\nNow try your own table:  ufmine mine scores.csv --min-support 0.01")


def _database(scores: list[list[float]]) -> "ufmine.Database":
    return ufmine.Database.from_records([dict(zip(SYMPTOMS, row, strict=True)) for row in scores])


def _only_in(result: "ufmine.Itemsets", other: "ufmine.Itemsets") -> list[str]:
    missing = [itemset for itemset in result["itemsets"] if itemset not in other["itemsets"]]
    return [display.items_text(sorted(itemset)) for itemset in missing]
