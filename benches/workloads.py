"""Seeded databases of many shapes, each with the support at which it is mined."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from ufmine import Database, datasets


class Workload(NamedTuple):
    shape: str
    min_support: float
    make: Callable[[Generator], Database]


def _seed(random: Generator) -> int:
    return int(random.integers(2**31))


def _around(random: Generator, mean: float, sd: float, size: int | tuple[int, ...]) -> NDArray[np.float64]:
    return random.normal(mean, sd, size).clip(0.01, 1)


def _sigmoid(logits: NDArray[np.float64]) -> NDArray[np.float64]:
    return 1 / (1 + np.exp(-logits))


def _zipf(random: Generator, rows: int, length: float, items: int, exponent: float) -> Database:
    offsets = np.concatenate([[0], random.poisson(length, rows).cumsum()])
    weights = np.arange(1.0, items + 1) ** -exponent
    ids = random.permutation(items)[random.choice(items, offsets[-1], p=weights / weights.sum())]
    return Database.from_csr(offsets, ids, _around(random, 0.7, 0.2, len(ids)))


def _categorical(random: Generator, rows: int = 50_000, attributes: int = 40) -> Database:
    usual = random.random((rows, attributes)) < np.linspace(0.5, 0.995, attributes)
    values = np.where(usual, 0, random.integers(1, 3, usual.shape)) + 3 * np.arange(attributes)
    return Database.from_csr(np.arange(rows + 1) * attributes, values.ravel(), _around(random, 0.95, 0.05, values.size))


def _scores(random: Generator, rows: int, labels: int, bias: float) -> Database:
    """A multi-label classifier whose labels share six hidden causes."""
    causes, effects = random.standard_normal((rows, 6)), 0.8 * random.standard_normal((6, labels))
    noise = 0.5 * random.standard_normal((rows, labels))
    return Database.from_wide(_sigmoid(causes @ effects + noise + bias + random.standard_normal(labels)))


def _long_patterns(random: Generator, rows: int = 10_000, items: int = 300) -> Database:
    matrix = random.random((rows, items)) < 0.02
    for _ in range(6):
        matrix[np.ix_(random.random(rows) < 0.1, random.choice(items, 16, replace=False))] = True
    return Database.from_wide(matrix * _around(random, 0.98, 0.02, matrix.shape))


def _mixed(random: Generator) -> Database:
    offsets, ids, probabilities = datasets.quest(200_000, length=20, pattern_length=6, seed=_seed(random)).to_csr()
    return Database.from_csr(offsets, ids, np.where(ids % 2 == 0, 1, probabilities))


def _uniform(random: Generator, rows: int, items: int, density: float) -> Database:
    present = random.random((rows, items)) < density * random.uniform(0.2, 1.8, items)
    return Database.from_wide(present * random.random((rows, items)))


WORKLOADS = {
    "bimodal-1k": Workload(
        "T100 R75 I6 D100K, 1,000 items", 0.005, lambda random: datasets.bimodal(items=1000, seed=_seed(random))
    ),
    "bimodal-4k": Workload(
        "the same, 4,000 items", 0.002, lambda random: datasets.bimodal(items=4000, seed=_seed(random))
    ),
    "sparse": Workload("T10 I4 D500K", 0.0003, lambda random: datasets.quest(500_000, seed=_seed(random))),
    "categorical": Workload("50,000 x 40 attributes", 0.5, _categorical),
    "scores": Workload("50,000 x 200 classifier scores", 0.012, lambda random: _scores(random, 50_000, 200, -4)),
    "skewed": Workload("300,000 rows, 20,000 Zipf items", 0.0002, lambda random: _zipf(random, 300_000, 15, 20_000, 1)),
    "wide": Workload("200 rows x 5,000 items", 0.1, lambda random: _uniform(random, 200, 5000, 0.3)),
    "tall": Workload("1,000,000 rows x 12 scores", 0.001, lambda random: _scores(random, 1_000_000, 12, -1.5)),
    "short": Workload(
        "3,000,000 rows of 3 among 200 items", 0.000025, lambda random: _zipf(random, 3 * 10**6, 3, 200, 0.7)
    ),
    "long-baskets": Workload(
        "5,000 rows of 500 items",
        0.05,
        lambda random: datasets.quest(5000, length=500, pattern_length=6, items=10_000, seed=_seed(random)),
    ),
    "long-patterns": Workload("six planted patterns of 16 items", 0.05, _long_patterns),
    "rare": Workload("1,000,000 rows, 500,000 items", 0.00002, lambda random: _zipf(random, 10**6, 5, 500_000, 0.8)),
    "mixed": Workload("T20 I6 D200K, half the items certain", 0.001, _mixed),
    "noise": Workload("100,000 x 100, no structure", 0.001, lambda random: _uniform(random, 100_000, 100, 0.15)),
    "low-counts": Workload(
        "T10 I4 D100K, down to a count of 6", 0.00006, lambda random: datasets.quest(seed=_seed(random))
    ),
    "small": Workload("2,000 x 60 classifier scores", 0.02, lambda random: _scores(random, 2000, 60, -3)),
}
