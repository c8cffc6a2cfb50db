"""Mutates small files of every text layout and reads them. Anything but a database or an InputError is a fault.

python fuzz/files.py SECONDS [SEED]
"""

import io
import random
import sys
import time
import traceback

import ufmine

SEEDS = [
    "id,a,b\n1,0.5,1\n2,,0.25\n3,0,0\n",
    "Title\n\nwho;what;belief\nx;a;0,5\nx;b;90%\ny;a;1\n",
    ',0,1,2\n0,TRUE,0,1\n1,0.5,"0.5",NA\n',
    "transaction\titem\tp\n1\ta b\t1\n2\t\t\n",
    '# note\nmilk,"eggs, large"\ntea\n#tag,milk\n',
    "# a b\n0.5 0.25\n1e-3 1\n",
    "1 2 3\n2\n3 1\n",
    "@ITEM=1=a\n1(0.5) 2(1)\n2(0.25)\n",
    "a\tb:1.5:0.5\t1\nb:0.25\n",
    '{"a": 0.5, "id": 1}\n["a", 7, ["b", 1]]\n',
    '{"id": 1, "item": "a", "p": 0.5}\n{"id": 2, "item": "b", "p": 1}\n',
    '{"id": 1, "items": ["a"], "p": [0.5]}\n{"id": 2, "items": [], "p": []}\n',
]
PIECES = [
    *",;\t| \"#%@():{}[]'\n\r01é\u00a0\u2028",
    "\r\n",
    "0.5",
    "id",
    "item",
    "p",
    "null",
    "inf",
    "sep=;\n",
    "\\ud800",
]
OPTIONS = [
    *[{}] * 8,
    *({"layout": layout} for layout in ("wide", "long", "baskets")),
    *({flag: value} for flag in ("header", "comments", "per_file") for value in (True, False)),
    {"duplicates": "error"},
    {"transaction": "id"},
    {"item": "a", "probability": None},
    {"ignore": "id"},
]


def mutated(rng):
    text = rng.choice(SEEDS)
    for _ in range(rng.randint(1, 6)):
        start, other = rng.randint(0, len(text)), rng.choice(SEEDS)
        piece = rng.choice(["", rng.choice(PIECES), rng.choice(PIECES), other[rng.randrange(len(other)) :][:12]])
        text = text[:start] + piece + text[start + rng.choice([0, 0, 1, 3, 20]) :]
    return text


def main(seconds, seed=0):
    rng, end, runs, faults = random.Random(seed), time.monotonic() + seconds, 0, {}
    while time.monotonic() < end:
        file, options = io.BytesIO(mutated(rng).encode()), rng.choice(OPTIONS)
        file.name = rng.choice(["a.csv", "a.txt"])
        runs += 1
        try:
            ufmine.read(file, **options)
        except ufmine.InputError:
            pass
        except Exception as error:
            place = [frame for frame in traceback.extract_tb(error.__traceback__) if "ufmine" in frame.filename][-1]
            faults[place.name, place.lineno] = f"{error!r} on {file.name} {options} {file.getvalue()!r}"
    print(f"{runs:,} files", *(f"{place}: {fault}" for place, fault in faults.items()), sep="\n")
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
