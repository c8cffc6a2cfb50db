"""Say what a file holds, and what was taken for what."""

from argparse import ArgumentParser, Namespace

from ufmine.cli.source import add_source_arguments, read_source
from ufmine.results.display import item_text, printable

_MOST_ITEMS = 10


def add_arguments(parser: ArgumentParser) -> None:
    add_source_arguments(parser)


def run(args: Namespace) -> None:
    import numpy as np

    db = read_source(args)
    offsets, _, probabilities = db.to_csr()
    lengths, counts, names = np.diff(offsets), db._core.item_counts(), db.items
    empty = np.count_nonzero(lengths == 0)
    facts = {
        "read as": printable(", ".join(db._notes)),
        "transactions": f"{len(db):,}" + (f" ({empty:,} empty)" if empty else ""),
        "items": f"{len(names):,}",
        "entries": f"{len(probabilities):,}",
    }
    if len(probabilities):
        mean, lowest, highest = probabilities.mean(), probabilities.min(), probabilities.max()
        facts["length"] = f"{lengths.min():,} to {lengths.max():,}, mean {lengths.mean():,.2f}"
        facts["probability"] = "all certain" if lowest == 1 else f"{lowest:.3g} to {highest:.3g}, mean {mean:.3g}"
    for label, fact in facts.items():
        print(f"{label:14}{fact}")
    if len(probabilities):
        print(f"\n{'support':>8}{'count':>15}  item")
        for item in np.argsort(-counts, kind="stable")[:_MOST_ITEMS]:
            print(f"{counts[item] / len(db):8.4f}{counts[item]:15,.2f}  {item_text(names[item])}")
        if len(names) > _MOST_ITEMS:
            print(f"... and {len(names) - _MOST_ITEMS:,} more")
