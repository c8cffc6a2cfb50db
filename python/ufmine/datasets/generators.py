"""Baskets with probabilities.

Patterns, baskets, padding and probabilities each have their own random stream, so changing one leaves the others.
"""

from collections.abc import Callable, Iterator
from typing import Literal, TypeAlias, get_args

import numpy as np
from numpy.typing import NDArray

from ufmine.database import Database
from ufmine.datasets.baskets import Integers, Patterns, pad, row_offsets
from ufmine.errors import InputError
from ufmine.options import check_choice, number, whole_number

Distribution: TypeAlias = Literal["normal", "uniform", "tenths", "certain"]
_Floats: TypeAlias = NDArray[np.float64]

MAX_ENTRIES = 2_000_000_000
MAX_ITEMS = 10_000_000
MAX_PATTERN_ENTRIES = 10_000_000

_BLOCK_ROWS = 2048
_DECIMALS = 3


def quest(
    transactions: int = 100_000,
    *,
    length: float = 10,
    pattern_length: float = 4,
    items: int = 1000,
    patterns: int = 2000,
    distribution: Distribution = "normal",
    mean: float = 0.8,
    sd: float = 0.15,
    seed: int = 0,
) -> Database:
    """Baskets as the IBM Quest generator makes them, each entry with a random probability.

    Args:
        transactions: The number of transactions (D).
        length: Their mean length (T).
        pattern_length: The mean length of the hidden patterns that they are filled from (I).
        items: The number of items (N), which are named 0, 1, 2...
        patterns: The number of hidden patterns (L).
        distribution: "normal" with `mean` and `sd`, "uniform" from 0.001 to 1, "tenths" for 0.1, 0.2 ... 1, or
            "certain". It does not change which items a transaction holds.
        mean: The mean of the normal distribution, whose draws are rounded to thousandths and held within 0.001 to 1.
        sd: Its standard deviation.
        seed: Another seed gives another database.
    """
    check_choice("distribution", distribution, get_args(Distribution))
    _check_shape(transactions, "length", length, pattern_length, items, patterns, seed)
    baskets, chance = np.random.default_rng(seed).spawn(2)
    draws: dict[str, Callable[[int], _Floats]] = {
        "normal": _normal(chance, ("mean", mean), ("sd", sd)),
        "uniform": lambda count: chance.integers(1, 1001, count) / 1000,
        "tenths": lambda count: chance.integers(1, 11, count) / 10,
        "certain": np.ones,
    }
    blocks = _blocks(baskets, transactions, length, Patterns(baskets, patterns, pattern_length, items))
    return _assemble(((rows, cells, draws[distribution](len(cells))) for rows, cells in blocks), items)


def bimodal(
    transactions: int = 100_000,
    *,
    likely_length: float = 25,
    unlikely_share: float = 0.75,
    pattern_length: float = 6,
    items: int = 4000,
    patterns: int = 2000,
    high: float = 0.9,
    high_sd: float = 0.05,
    low: float = 0.1,
    low_sd: float = 0.05,
    seed: int = 0,
) -> Database:
    """Quest baskets of likely items, padded with unlikely ones. The defaults are Chui's T100 R75 I6 D100K.

    Raising `unlikely_share` adds unlikely items, and leaves the likely ones and their probabilities as they are.

    Args:
        transactions: The number of transactions (D).
        likely_length: The mean number of likely items in a transaction, which is T * (1 - R).
        unlikely_share: The fraction of all entries that are unlikely (R). They are spread evenly over the items.
        pattern_length: The mean length of the hidden patterns among the likely items (I).
        items: The number of items (N), which are named 0, 1, 2...
        patterns: The number of hidden patterns (L).
        high: The mean probability of a likely item (HB).
        high_sd: Its standard deviation (HD).
        low: The mean probability of an unlikely item (LB).
        low_sd: Its standard deviation (LD).
        seed: Another seed gives another database.
    """
    if not 0 <= number("unlikely_share", unlikely_share) < 1:
        raise InputError(f"unlikely_share must be a fraction of at least 0 and below 1, not {unlikely_share}")
    _check_shape(transactions, "likely_length", likely_length, pattern_length, items, patterns, seed)
    stretch = 1 / (1 - unlikely_share)
    _check_size(transactions, "likely_length / (1 - unlikely_share)", likely_length * stretch, items)
    baskets, chance, padding = np.random.default_rng(seed).spawn(3)
    draw_high = _normal(chance, ("high", high), ("high_sd", high_sd))
    draw_low = _normal(padding, ("low", low), ("low_sd", low_sd))

    def padded(rows: int, likely: Integers) -> tuple[int, Integers, _Floats]:
        # Rounding at random keeps the share right in short rows.
        lengths = np.diff(row_offsets(likely, rows, items)) * stretch + padding.random(rows)
        cells = pad(padding, likely, np.minimum(lengths, items).astype(np.int64), items)
        probabilities = draw_low(len(cells))
        probabilities[np.searchsorted(cells, likely)] = draw_high(len(likely))
        return rows, cells, probabilities

    blocks = _blocks(baskets, transactions, likely_length, Patterns(baskets, patterns, pattern_length, items))
    return _assemble((padded(*block) for block in blocks), items)


def _blocks(
    random: np.random.Generator, transactions: int, length: float, patterns: Patterns
) -> Iterator[tuple[int, Integers]]:
    """The number of rows and the cells of each block. A block stays in cache."""
    for start in range(0, transactions, _BLOCK_ROWS):
        rows = min(_BLOCK_ROWS, transactions - start)
        yield rows, patterns.fill(random, rows, length)


def _assemble(blocks: Iterator[tuple[int, Integers, _Floats]], items: int) -> Database:
    lengths, ids, probabilities = [np.zeros(1, np.int64)], [], []
    for rows, cells, values in blocks:
        lengths.append(np.diff(row_offsets(cells, rows, items)))
        ids.append((cells - np.repeat(np.arange(rows) * items, lengths[-1])).astype(np.uint32))
        probabilities.append(values)
    offsets = np.cumsum(np.concatenate(lengths))
    return Database.from_csr(offsets, np.concatenate(ids), np.concatenate(probabilities), range(items))


def _normal(random: np.random.Generator, mean: tuple[str, float], sd: tuple[str, float]) -> Callable[[int], _Floats]:
    """Draws probabilities. The mean and the standard deviation each come with the name of their option."""
    for option, value in (mean, sd):
        if not 0 <= number(option, value) <= 1:
            raise InputError(f"{option} must be between 0 and 1, not {value}")
    return lambda count: random.normal(mean[1], sd[1], count).clip(10**-_DECIMALS, 1).round(_DECIMALS)


def _check_shape(
    transactions: int, length_option: str, length: float, pattern_length: float, items: int, patterns: int, seed: int
) -> None:
    counts = {"transactions": transactions, "items": items, "patterns": patterns, "seed": seed}
    for option, count in counts.items():
        if whole_number(option, count, least=0 if option == "seed" else 1) is None:
            raise InputError(f"{option} must be a whole number, not None")
    for option, mean in ((length_option, length), ("pattern_length", pattern_length)):
        if number(option, mean) < 1:
            raise InputError(f"{option} must be at least 1, not {mean}")
    if items > MAX_ITEMS:
        raise InputError(f"items must be at most {MAX_ITEMS:,}, not {items:,}")
    if patterns * pattern_length > MAX_PATTERN_ENTRIES:
        raise InputError(f"patterns * pattern_length must be at most {MAX_PATTERN_ENTRIES:,}")
    _check_size(transactions, length_option, length, items)


def _check_size(transactions: int, length_option: str, length: float, items: int) -> None:
    if length > items * (1 + 1e-9):
        raise InputError(f"{length_option} is {length:g}, but there are only {items} items: raise items")
    if transactions * length > MAX_ENTRIES:
        raise InputError(f"{transactions:,} transactions of {length:g} items are past {MAX_ENTRIES:,} entries")
