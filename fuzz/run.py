"""Feeds mutated text to the parsers behind the Python package, and lists each crash and each hang.

    python fuzz/run.py databases|results|words CPU_SECONDS [SEED]

A text that ends in a new way, by its message or by what was taken for what, is kept and mutated further.
"""

import faulthandler
import random
import re
import signal
import sys
import time
import traceback
import warnings

from targets import TARGETS
from ufmine import InputError, LimitError

HANG_CPU_SECONDS = 3
STUCK_SECONDS = 600
"""Compiled code that never returns cannot be interrupted. After this long, it ends the run with a traceback."""
LONGEST_KEPT = 600
PIECES = [
    *",;\t| \"#%@():{}[]'\\\n\r\0-+.=01e\u00e9\u0301\u00a0\u2028\u00b2\u0663\ufeff",
    *["\r\n", "0.5", "1e308", "1e-320", "9" * 20, "null", "nan", "inf", "true", "\\ud800", "sep=;\n", '""', "[]", "{}"],
]


def mutated(text, corpus, rng):
    for _ in range(rng.choice([1, 1, 2, 3, 6])):
        other = rng.choice(corpus)
        borrowed = other[rng.randint(0, len(other)) :][: rng.choice([3, 12, 40])]
        piece = rng.choice(["", rng.choice(PIECES), rng.choice(PIECES), borrowed])
        if rng.random() < 0.002:
            piece *= 40_000 // (len(piece) + 1)  # Long runs show up patterns that backtrack.
        if rng.random() < 0.2 and (words := list(re.finditer(r"[\w.]+", text[:LONGEST_KEPT]))):
            start, end = rng.choice(words).span()
        else:
            start = rng.randint(0, len(text))
            end = start + rng.choice([0, 0, 1, 3, 20])
        text = text[:start] + piece + text[end:]
    return text


def hang(*_):
    raise KeyboardInterrupt("hang")


def outcome(check, text, rng):
    """How the text fared, without its own words and numbers."""
    signal.setitimer(signal.ITIMER_PROF, HANG_CPU_SECONDS)
    try:
        said = check(text, rng)
    except (InputError, LimitError) as error:
        said = str(error)
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
    return re.sub(r"['\"].*|\d+", "", said[:200], flags=re.DOTALL)


def main(target, seconds, seed=0):
    seeds, check = TARGETS[target]
    rng, corpus, outcomes, faults, runs = random.Random(seed), list(seeds), set(), set(), 0
    warnings.simplefilter("error")
    faulthandler.enable()
    signal.signal(signal.SIGPROF, hang)
    end = time.process_time() + seconds
    while time.process_time() < end:
        if runs % 100 == 0:
            faulthandler.dump_traceback_later(STUCK_SECONDS, exit=True)
        runs += 1
        text = mutated(rng.choice(rng.choice([seeds, corpus])), corpus, rng)
        try:
            if (ending := outcome(check, text, rng)) not in outcomes and len(text) <= LONGEST_KEPT:
                outcomes.add(ending)
                corpus.append(text)
        except BaseException as error:  # A panic in the core is no `Exception`.
            if isinstance(error, KeyboardInterrupt) and not error.args:
                raise
            frames = traceback.extract_tb(error.__traceback__)
            frame = next((frame for frame in frames[::-1] if "/python/ufmine/" in frame.filename), frames[-1])
            if (place := f"{frame.filename.rpartition('ufmine/')[2]}:{frame.lineno}") not in faults:
                faults.add(place)
                shown = re.sub(r"(.{1,40}?)\1{30,}", r"\1...", ascii(text))
                print(f"{place}: {error!r:.200} {getattr(error, '__notes__', '')} on {shown:.1000}", flush=True)
    print(f"{runs:,} texts, {len(outcomes):,} outcomes, {len(faults)} faults")
    return bool(faults)


if __name__ == "__main__":
    if len(sys.argv) not in (3, 4) or sys.argv[1] not in TARGETS:
        sys.exit(__doc__)
    sys.exit(main(sys.argv[1], *map(int, sys.argv[2:])))
