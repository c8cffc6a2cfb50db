"""Runs other miners of uncertain data, each in a process of its own."""

import re
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np
from ufmine import Database

PAMI_SCRIPT = """
import sys, time
from PAMI.uncertainFrequentPattern.basic.PUFGrowth import PUFGrowth
miner, start = PUFGrowth(sys.argv[1], float(sys.argv[2])), time.perf_counter()
miner.mine()
print(len(miner.getPatterns()), time.perf_counter() - start)
"""


class Run(NamedTuple):
    seconds: float
    itemsets: int | None
    """None if the peer was stopped after `seconds`."""


class Peers:
    """Each peer gets `patience` seconds, and its files go into `folder`."""

    def __init__(self, folder: Path, patience: float) -> None:
        self._folder, self._patience = folder, patience

    def baseline(self, db: Database, min_support: float) -> Run:
        """The one-thread UH-Mine of uhmine.c, built for this processor. Reading is not timed."""
        program, data = self._folder / "uhmine", self._folder / "data.csr"
        source = Path(__file__).with_name("uhmine.c")
        if not program.exists():
            subprocess.run(["cc", "-O3", "-march=native", "-o", program, source], check=True)
        offsets, ids, probabilities = db.to_csr()
        arrays = {
            "<i8": np.concatenate([[len(db), len(db.items), len(ids)], offsets]),
            "<i4": ids,
            "<f8": probabilities,
        }
        data.write_bytes(b"".join(array.astype(dtype).tobytes() for dtype, array in arrays.items()))
        printed = self._output(program, data, min_support)
        return self._run(printed, r"\s(\S+)$", r"^(\d+)")

    def spmf(self, db: Database, min_support: float, java: str, jar: Path, algorithm: str = "UH-Mine") -> Run:
        """The time that SPMF reports, which leaves out reading but includes writing its result."""
        data, out = self._folder / "spmf.txt", self._folder / "spmf-result.txt"
        db.write(data, layout="spmf")
        printed = self._output(java, "-Xmx12g", "-jar", jar, "run", algorithm, data, out, min_support * len(db))
        return self._run(printed, r"Total time ~ (\d+) ms", r"itemsets count : (\d+)", unit=0.001)

    def pami(self, db: Database, min_support: float) -> Run:
        """PAMI's PUFGrowth, which reads its file inside the timed call."""
        data = self._folder / "pami.txt"
        db.write(data, layout="pami")
        printed = self._output(sys.executable, "-c", PAMI_SCRIPT, data, min_support)
        return self._run(printed, r"(\S+)$", r"(\d+) \S+$")

    def _output(self, *command: object) -> str | None:
        try:
            return subprocess.check_output(list(map(str, command)), text=True, timeout=self._patience).strip()
        except subprocess.TimeoutExpired:
            return None

    def _run(self, printed: str | None, time: str, itemsets: str, unit: float = 1) -> Run:
        if printed is None:
            return Run(self._patience, None)
        return Run(unit * float(re.findall(time, printed)[-1]), int(re.findall(itemsets, printed)[-1]))
