"""What `run.py` feeds: for each target, the texts to start from and a check that returns how a text was taken."""

import argparse
import gzip
import io
import json
from contextlib import redirect_stdout, suppress
from functools import cache

import pyarrow as pa
import pyarrow.parquet as pq
import ufmine
from ufmine import cli
from ufmine.cli.messages import as_flags
from ufmine.datasets import notation
from ufmine.io.guarding import guard_cell, unguard_cell
from ufmine.results import formats

DATABASES = [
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
    '{"version": 1, "layout": "long", "items": ["a", 7]}\n{"transaction": 0, "item": "7", "probability": 0.5}\n',
    '{"version": 1, "layout": "wide", "items": ["a", 7]}\n{"id": 0, "a": 0.5, "7": 1.0}\n',
]
RESULTS = [
    'support,itemsets,count\n0.5,{a},1.0\n0.5,"{7}",1\n0.25,"{a, 7, ""b, \\""c""}",0.5\n',
    "Title\n;Support;Itemsets;Count;low\n0;0,5;{b};2;1\n;;;;\n# note\n1;0,25;{b, a};1;0\n2;0,5;{a};2;1\n",
    'support\titemsets\tlower\tupper\tcount\n0.5\t{b, "a"}\t{0.1, 0.2}\t{0.3, 1}\t1\n1\t{b}\t{0.1}\t{0.3}\t2\n',
    "antecedents,consequents,support,confidence,lift,conviction\n{a},{b},0.5,1.0,2.0,inf\n",
    "antecedents|antecedent lower|antecedent upper|consequents|consequent lower|consequent upper|support\n"
    "{a}|{0.1}|{0.2}|{b}|{0.5}|{1}|0.5\n",
    "1  #SUP: 2\n2 #SUP: 1.5\n1 2  #SUP: 1\n",
    '{"support": 0.5, "itemsets": ["a"], "count": 1.0}\n{"support": 0.5, "itemsets": ["a", 7], "count": 1}\n',
    '{"support": 0.5, "itemsets": [1, 2], "lower": [0.1, 0.2], "upper": [0.3, 1], "count": 1, "iteration": 0}\n',
    '{"antecedents": ["a"], "consequents": ["b"], "support": 0.5, "confidence": 1, "conviction": null}\n',
    '{"version": 1, "transactions": 2, "thresholds": {"min_count": 1, "min_support": 0.5}, "items": [7, "a"]}\n'
    '{"support": 0.5, "itemsets": ["7", "a"], "count": 1.0}\n',
]
WORDS = [
    "mine a.csv --min-support 1.5% --limit none --separator tab --exclusive a b -o -",
    "ranges a.csv --min-count 2 --step none --max-width 30%",
    "rules a.csv --min-confidence 60% --trim-below knee --threads 2",
    "generate T10I4D100K --seed 1",
    "T100R75%I6.5D1M_N1K-HB90",
    "min_len must be 1; give keep=\"all\", probability=None or 'a_b' with item=",
    "'=1+1",
    '"a\\u003b b"',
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


def saved(text, key, rng):
    """The text as a file. JSON Lines may become the notes and the rows of a Parquet file."""
    data = text.encode()
    if text.startswith('{"version"') or (text.startswith("{") and rng.random() < 0.3):
        lines = text.splitlines()
        notes = {key: lines.pop(0)} if text.startswith('{"version"') else None
        with suppress(Exception), io.BytesIO() as file:
            pq.write_table(pa.Table.from_pylist([*map(json.loads, lines)], metadata=notes), file)
            data = file.getvalue()
    if rng.random() < 0.02:
        data = gzip.compress(data)
    if rng.random() < 0.05:
        at = rng.randint(0, len(data))
        data = data[:at] + rng.randbytes(1) + data[at + 1 :]
    file = io.BytesIO(data)
    file.name = rng.choice(["a.csv", "a.txt"])
    return file


def database(text, rng):
    file, options = saved(text, "ufmine.database", rng), rng.choice(OPTIONS)
    try:
        db = ufmine.read(file, **options)
    except BaseException as error:
        error.add_note(f"{file.name} {options}")
        raise
    assert len(set(db.items)) == len(db.items)
    assert all(0 < probability <= 1 for row in db for probability in row.values())
    return repr(db)


def result(text, rng):
    found = ufmine.read_result(saved(text, "ufmine.result", rng), transactions=rng.choice([None, None, 2, 4]))
    assert len(list(found)) == len(found.to_arrow()) == len(found)
    said = f"{type(found).__name__} {found.min_count} {found.min_support} {len(found.columns)} {found!r:.0}"
    return f"{said} {found.rules(limit=1000)!r:.0}" if hasattr(found, "rules") else said


def words(text, rng):
    """The small parsers all get the same text: those of names in cells, of messages, of flags and of data sets."""
    assert unguard_cell(guard_cell(text)) == text
    assert formats.unspell(formats.spell(text)) == text
    with suppress(ValueError):
        formats.unspell(text)
    assert as_flags(text, ()) == text
    as_flags(text, {"min_len", "keep", "probability", "item"})
    arguments = text.split(" ")[:50]
    with suppress(argparse.ArgumentError, SystemExit), redirect_stdout(io.StringIO()):
        parser(arguments[0] if arguments[0] in cli.COMMANDS else None).parse_args(arguments)
    return " ".join(notation.options_of(text))


parser = cache(cli.build_parser)
TARGETS = {"databases": (DATABASES, database), "results": (RESULTS, result), "words": (WORDS, words)}
