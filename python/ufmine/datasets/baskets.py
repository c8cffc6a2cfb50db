"""Which items each transaction holds, after the IBM Quest generator (Agrawal and Srikant, 1994).

A block of transactions is one rising array of *cells*, where cell `row * items + item` says that the row holds the
item. Adding to all rows at once is then a merge, and finding a row is a binary search.
"""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Integers: TypeAlias = NDArray[np.int64]

# Patterns overlap, so baskets are topped up. They never fill if the patterns hold too few items between them.
_TOP_UPS = 16


class Patterns:
    """The hidden patterns that baskets are filled from, each with a weight and a corruption level."""

    def __init__(self, random: np.random.Generator, count: int, length: float, items: int) -> None:
        self.items = items
        self._sizes = np.minimum(_lengths(random, length, count), items)
        self._starts = np.cumsum(self._sizes) - self._sizes
        shares = np.minimum(random.exponential(0.5, count), 1)
        patterns: list[list[int]] = [[]]
        for size, share in zip(self._sizes.tolist(), shares.tolist(), strict=True):
            inherited = random.permutation(np.array(patterns[-1], np.int64))[: round(size * share)].tolist()
            fresh = random.choice(items, size, replace=False).tolist()
            patterns.append(list(dict.fromkeys(inherited + fresh))[:size])
        self._members = np.concatenate(patterns[1:])
        weights = random.exponential(size=count)
        self._chances = weights / weights.sum()
        self._corruption = random.normal(0.5, 0.1**0.5, count).clip(0, 0.99)

    def fill(self, random: np.random.Generator, rows: int, length: float) -> Integers:
        """The cells of `rows` baskets of mean `length`, none empty."""
        cells = np.empty(0, np.int64)
        wanted = np.minimum(_lengths(random, length, rows), self.items)
        for top_up in range(_TOP_UPS):
            picks, kept = self._draw(random, total=int(wanted.sum()), spare=0 if top_up else rows)
            # A pattern that overflows a basket stays if half of it fits, and otherwise starts the next one.
            ends = np.searchsorted(np.cumsum(kept) - kept / 2, np.cumsum(wanted), "right")
            if not top_up:
                one_each = np.arange(1, rows + 1)
                ends = np.maximum.accumulate(np.maximum(ends - one_each, 0)) + one_each
            picks, kept = picks[: ends[-1]], kept[: ends[-1]]
            row_of = np.repeat(np.repeat(np.arange(rows), np.diff(ends, prepend=0)), kept)
            drawn = np.concatenate([cells, row_of * self.items + self._corrupt(random, picks, kept)])
            cells, repeats = _distinct(drawn)
            if len(repeats) * 500 <= len(cells):
                break
            wanted = np.bincount(repeats // self.items, minlength=rows)
        return cells

    def _draw(self, random: np.random.Generator, total: int, spare: int) -> tuple[Integers, Integers]:
        """Patterns, and how many items each keeps: enough for `total` items, with `spare` patterns to spare."""
        picks = kept = np.empty(0, np.int64)
        while (missing := total - int(kept[spare:].sum())) > 0:
            more = random.choice(len(self._sizes), spare + int(missing / self._sizes.mean()) + 64, p=self._chances)
            left = self._sizes[more] - (random.geometric(1 - self._corruption[more]) - 1)
            picks, kept = np.append(picks, more[left > 0]), np.append(kept, left[left > 0])
        return picks, kept

    def _corrupt(self, random: np.random.Generator, picks: Integers, kept: Integers) -> Integers:
        """The items of the picked patterns, end to end, each pattern cut at random to the number that it keeps."""
        sizes = self._sizes[picks]
        starts = np.cumsum(sizes) - sizes
        members = self._members[_runs(self._starts[picks], sizes)]
        losing = np.flatnonzero(sizes > kept)
        while len(losing):
            lost = starts[losing] + random.integers(sizes[losing])
            sizes[losing] -= 1
            members[lost] = members[starts[losing] + sizes[losing]]
            losing = losing[sizes[losing] > kept[losing]]
        return np.asarray(members[_runs(starts, kept)])


def row_offsets(cells: Integers, rows: int, items: int) -> Integers:
    """Where each row starts among the cells, and then where the last one ends."""
    return np.searchsorted(cells, np.arange(rows + 1) * items)


def pad(random: np.random.Generator, cells: Integers, lengths: Integers, items: int) -> Integers:
    """The cells, with items chosen uniformly among each row's absent ones until the rows have these lengths."""
    rows = len(lengths)
    while len(cells) < lengths.sum():
        offsets = row_offsets(cells, rows, items)
        missing = lengths - np.diff(offsets)
        # Draws are ranks among the free cells, so they can clash only with each other.
        first_free = np.arange(rows + 1) * items - offsets
        draws = random.random(missing.sum()) * np.repeat(np.diff(first_free), missing)
        ranks, _ = _distinct(np.repeat(first_free[:-1], missing) + draws.astype(np.int64))
        added = ranks + np.searchsorted(cells - np.arange(len(cells)), ranks, "right")
        cells = np.sort(np.concatenate([cells, added]), kind="stable")
    return cells


def _lengths(random: np.random.Generator, mean: float, count: int) -> Integers:
    return 1 + random.poisson(mean - 1, count)


def _runs(starts: Integers, sizes: Integers) -> Integers:
    """The ranges of these starts and sizes, end to end."""
    runs: Integers = np.repeat(starts - (np.cumsum(sizes) - sizes), sizes) + np.arange(int(sizes.sum()))
    return runs


def _distinct(values: Integers) -> tuple[Integers, Integers]:
    """The distinct values, rising, and the repeats that were taken out."""
    values = np.sort(values)
    first = np.diff(values, prepend=-1) > 0
    return values[first], values[~first]
