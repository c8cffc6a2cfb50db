"""Every miner, and rules, stays under control: the limit, Ctrl-C, progress, threads, forks and pickles.

What could hang or eat all memory runs in a process of its own, under a cap on both.
"""

import multiprocessing
import os
import pickle
import resource
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import pytest
import ufmine

MEMORY_CAP = 2 << 30
SECONDS_CAP = 120


def itemset_rules(db, min_count, **control):
    return ufmine.mine(db, min_count=min_count, keep="maximal").rules(**control)


def range_rules(db, min_count, **control):
    longest = len(ufmine.mine(db, min_count=min_count, keep="maximal")[-1].itemsets)
    return ufmine.mine_ranges(db, min_count=min_count, min_len=longest - 1).rules(**control)


MINERS = {
    "mine": ufmine.mine,
    "min_probability": partial(ufmine.mine, min_probability=0.1),
    "U-Apriori": partial(ufmine.mine, algorithm=ufmine.UApriori()),
    "hybrid": partial(ufmine.mine, algorithm=ufmine.UApriori(trimming="local", decremental="hash-tree")),
    "mine_ranges": ufmine.mine_ranges,
    "uf_evolve": partial(ufmine.uf_evolve, max_width=0.3),
    "rules": itemset_rules,
    "range rules": range_rules,
}
every_miner = pytest.mark.parametrize("miner", MINERS)


def modest():
    """Large enough for a second thread to start."""
    random = np.random.default_rng(0)
    return ufmine.Database.from_wide(random.choice([0, 0.5, 0.7, 1], (1000, 7)))


def in_capped_process(function, *arguments):
    script = f"import test_control as t; t.cap_memory(); t.{function.__name__}(*{arguments!r})"
    path = os.pathsep.join([str(Path(__file__).parent), *sys.path])
    environment = os.environ | {"PYTHONPATH": path, "OPENBLAS_NUM_THREADS": "1"}
    done = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, timeout=SECONDS_CAP)
    assert done.returncode == 0, done.stderr.decode()


def cap_memory():
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP))


def refuse_an_explosion(miner):
    db = ufmine.Database.from_wide(np.ones((3, 70)))
    with pytest.raises(ufmine.LimitError, match=r"more than 20,?000,?000 .*(min_\w+|max_\w+).* raise limit"):
        MINERS[miner](db, min_count=3, threads=2)


@every_miner
def test_two_to_the_seventy_is_refused(miner):
    in_capped_process(refuse_an_explosion, miner)


@every_miner
def test_the_limit_allows_exactly_that_many(miner):
    mine = partial(MINERS[miner], modest(), min_count=40)
    found = mine(limit=None)
    assert mine(limit=len(found)) == found
    with pytest.raises(ufmine.LimitError):
        mine(limit=len(found) - 1)


def same_items(probabilities, rows=3):
    random, shape = np.random.default_rng(1), (rows, 70)
    kinds = {
        "certain": np.ones(shape),
        "equal": np.full(shape, 0.5),
        "likely": random.uniform(0.6, 1, shape),
        "differing": random.uniform(0.1, 1, shape),
        "tenths": random.integers(1, 11, shape) / 10,
    }
    return ufmine.Database.from_wide(kinds[probabilities])


def u_apriori(db, min_count, max_len=None, **options):
    return ufmine.mine(db, min_count=min_count, max_len=max_len, algorithm=ufmine.UApriori(**options))


def rules_of_all_items(db, **options):
    return ufmine.mine(db, min_count=1e-30, min_len=70).rules(threads=2, **options)


def range_rules_of_all_items(db, **options):
    return ufmine.mine_ranges(db, min_count=1, min_len=70).rules(threads=2, **options)


TRIM_ALL = {"trimming": "local", "trim_below": 1}
EXPLOSIONS = [
    ("mine", "likely", {"min_count": 0.02}),
    ("mine", "likely", {"min_count": 0.001, "min_len": 35}),
    ("mine", "differing", {"min_count": 0.001, "min_len": 20}),
    ("u_apriori", "equal", {"min_count": 0.02, **TRIM_ALL}),
    ("u_apriori", "likely", {"min_count": 0.3, "max_len": 6, **TRIM_ALL}),
    ("u_apriori", "differing", {"min_count": 0.01, "trimming": "global", "grow_from": "frequent"}),
    ("mine_ranges", "differing", {"min_count": 1, "max_len": 6}),
    ("mine_ranges", "differing", {"min_count": 2, "max_len": 8}),
    ("mine_ranges", "differing", {"min_count": 2, "max_len": 9, "keep": "all", "step": None}),
    ("mine_ranges", "likely", {"min_count": 3, "min_len": 20}),
    ("uf_evolve", "likely", {"min_count": 2, "max_len": 6, "shuffle": "every-pair"}),
    ("rules_of_all_items", "equal", {"max_consequent_len": 6, "redundant": "drop"}),
    ("rules_of_all_items", "likely", {"min_confidence": 0.3}),
    ("range_rules_of_all_items", "certain", {"max_consequent_len": 5}),
]


def refuse(call, probabilities, options, rows=3):
    run = globals().get(call) or partial(getattr(ufmine, call), threads=2)
    with pytest.raises(ufmine.LimitError, match=r"more than [26]0,?000,?000 .*(min_\w+|max_\w+).* raise limit"):
        run(same_items(probabilities, rows), **options)


@pytest.mark.parametrize(("call", "probabilities", "options"), EXPLOSIONS)
def test_an_explosion_is_refused_whatever_the_options(call, probabilities, options):
    in_capped_process(refuse, call, probabilities, options)


def test_uf_evolve_refuses_millions_of_short_patterns():
    in_capped_process(refuse, "uf_evolve", "tenths", {"min_count": 2}, 200)


@pytest.mark.parametrize("keep", ["best", "all"])
@pytest.mark.parametrize("rows", [1, 3, 8])
@pytest.mark.parametrize("lengths", [{"max_len": 2}, {"min_len": 3, "max_len": 3}, {"min_len": 5}])
def test_counting_ranges_ahead_allows_exactly_the_limit(keep, rows, lengths):
    db = ufmine.Database.from_wide(np.random.default_rng(rows).integers(0, 7, (rows, 12)) / 10)
    for min_count in range(1, min(rows, 3) + 1):
        mine = partial(ufmine.mine_ranges, db, min_count=min_count, keep=keep, **lengths)
        found = mine(limit=None)
        assert mine(limit=max(len(found), 1)) == found


def endless(miner):
    """A database and a threshold whose result could never fit under the cap."""
    if "rules" in miner:
        return ufmine.Database.from_wide(np.ones((3, 26))), {"min_count": 3}
    random = np.random.default_rng(0)
    # At a count of 2, the miners would foresee that no result can hold its patterns.
    min_count = 2 if miner == "uf_evolve" else 30
    return ufmine.Database.from_wide(random.uniform(0.6, 1, (3000, 70))), {"min_count": min_count}


def interrupt(miner):
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job would inherit it ignored.
    db, options = endless(miner)
    before, reports = ufmine.mine(db, top_k=5), []

    def report(stage, done, total):
        reports.append((stage, done, total))
        if len(reports) == 1:
            os.kill(os.getpid(), signal.SIGINT)

    with pytest.raises(KeyboardInterrupt):
        MINERS[miner](db, **options, limit=None, threads=2, progress=report)
    assert all(isinstance(stage, str) and done >= 0 and total >= 0 for stage, done, total in reports)
    assert ufmine.mine(db, top_k=5) == before


@every_miner
def test_ctrl_c_stops_it_and_the_database_stays_usable(miner):
    in_capped_process(interrupt, miner)


def mine_after_a_fork(miner):
    mine = partial(MINERS[miner], modest(), min_count=40, threads=2)
    found = mine()
    found.to_arrow()
    with multiprocessing.get_context("fork").Pool(2) as pool:
        assert [child.get() for child in [pool.apply_async(mine), pool.apply_async(mine)]] == [found, found]


@every_miner
def test_it_works_in_a_forked_child(miner):
    in_capped_process(mine_after_a_fork, miner)


@every_miner
def test_several_python_threads_share_a_database(miner):
    mine = partial(MINERS[miner], modest(), min_count=40)
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda threads: mine(threads=threads), [1, 2, 3, None]))
    assert len(results[0]) > 1
    assert results == [mine()] * 4


@every_miner
def test_a_result_pickles_with_all_that_it_remembers(miner):
    found = MINERS[miner](modest(), min_count=40)
    back = pickle.loads(pickle.dumps(found))
    assert (back, back.database, back.stats, repr(back)) == (found, found.database, found.stats, repr(found))
