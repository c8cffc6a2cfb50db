"""A file as people save it reads as the clean one does, or gets a message that names the cause."""

import gzip
import io
import re
import sys

import numpy as np
import pandas as pd
import pytest
import ufmine
from ufmine import InputError

ROWS = [{"fever": 0.9, "cough": 0.573}, {"fever": 0.00001, "rash": 1.0}, {"cough": 0.25}]
WIDE = "id,fever,cough,rash\n1,0.9,0.573,0\n2,0.00001,0,1\n3,0,0.25,0\n"
BARE = "fever,cough,rash\n0.9,0.573,0\n0.00001,0,1\n0,0.25,0\n"
LONG = "id,item,p\n1,fever,0.9\n1,cough,0.573\n2,fever,0.00001\n2,rash,1\n3,cough,0.25\n"
UNUSUAL = LONG.replace("id,item,p", "patient,finding,belief")
SPMF = "fever(0.9) cough(0.573)\nfever(0.00001) rash(1)\ncough(0.25)\n"
PAMI = "fever\tcough:0.9\t0.573\nfever\trash:0.00001\t1\ncough:0.25\n"
JSON = '{"fever": 0.9, "cough": 0.573}\n{"fever": 0.00001, "rash": 1}\n{"cough": 0.25}\n'
BASKETS = "whole milk,eggs,tea\neggs\ntea,whole milk\n"
FIMI = "1 2 30\n2\n30 1\n"


@pytest.fixture
def read(tmp_path):
    """The transactions of a file with this content."""

    def run(content, name="data.csv", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return list(ufmine.read(tmp_path / name, **options))

    return run


def after_line(number, line):
    def change(text):
        lines = text.splitlines(keepends=True)
        return "".join([*lines[:number], line + "\n", *lines[number:]])

    return change


def each_cell(change):
    return lambda text: re.sub(r"[^,\n]+", lambda cell: change(cell[0]), text)


def padding(text):
    return "," * text.partition("\n")[0].count(",")


ANY_TEXT = {
    "byte order mark": lambda text: "\ufeff" + text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "mixed line ends": lambda text: text.replace("\n", "\r\n", 1),
    "no final newline": str.rstrip,
    "blank lines": lambda text: "\n" + text.replace("\n", "\n\n"),
    "line of spaces": after_line(2, "   "),
    "trailing spaces": lambda text: text.replace("\n", "  \n"),
    "comment first": after_line(0, '# made on Monday, by "me'),
    "comment inside": after_line(2, "# checked, twice, today"),
    "comment last": lambda text: text + "# end",
    "gzip": lambda text: gzip.compress(text.encode()),
}
DELIMITED = {
    "semicolons": lambda text: text.replace(",", ";"),
    "tabs": lambda text: text.replace(",", "\t"),
    "bars": lambda text: text.replace(",", "|"),
    "decimal commas": lambda text: text.replace(",", ";").replace(".", ","),
    "quoted decimal commas": each_cell(lambda cell: f'"{cell.replace(".", ",")}"'),
    "quoted": each_cell(lambda cell: f'"{cell}"'),
    "spaces around cells": each_cell(lambda cell: f"  {cell}\u00a0"),
    "spaces before quotes": each_cell(lambda cell: f' "{cell}"'),
    "trailing separators": lambda text: text.replace("\n", ",\n"),
    "empty rows": lambda text: after_line(2, padding(text))(text) + padding(text) + "\n",
    "short empty row": after_line(2, ","),
    "sep line": lambda text: "sep=;\n" + text.replace(",", ";"),
}
TABLES = {
    "percent": lambda text: text.replace("0.9", "90%").replace("0.573", "57.3 %"),
    "exponent": lambda text: text.replace("0.00001", "1e-05").replace("0.25", "2.5E-1"),
    "truths": lambda text: re.sub(r",0\b(?!\.)", ",FALSE", text).replace(",1\n", ",TRUE\n"),
    "header case": lambda text: text.replace("id,", "ID,").replace("item,p", "Item,P"),
    "title": after_line(0, "Findings of the ward"),
    "titles with commas": after_line(0, "Findings, ward 3\nExported: 2024-01-05\n"),
    "padded title": lambda text: f"Findings{padding(text)}\n{padding(text)}\n{text}",
    "comment without a space": after_line(2, "#checked"),
    "commented header": lambda text: "# " + text,
    "hash before the header": lambda text: "#" + text,
    "trailing separators below the header": lambda text: text.replace("\n", ",\n").replace(",\n", "\n", 1),
    "aligned with spaces": lambda text: text.replace(",", "   "),
}
CASES = [
    *((text, "data.csv", form) for text in (WIDE, BARE, LONG, UNUSUAL) for form in ANY_TEXT | DELIMITED | TABLES),
    *((BASKETS, "data.csv", form) for form in ANY_TEXT | DELIMITED),
    *((text, "data.txt", form) for text in (SPMF, PAMI, FIMI, JSON) for form in ANY_TEXT),
]
EXPECTED = {
    BASKETS: [{"whole milk": 1, "eggs": 1, "tea": 1}, {"eggs": 1}, {"tea": 1, "whole milk": 1}],
    FIMI: [{1: 1, 2: 1, 30: 1}, {2: 1}, {1: 1, 30: 1}],
}


@pytest.mark.parametrize(("text", "name", "form"), CASES, ids=lambda value: value[:28].strip())
def test_a_saved_form_reads_as_the_clean_file(read, text, name, form):
    assert read((ANY_TEXT | DELIMITED | TABLES)[form](text), name) == read(text, name) == EXPECTED.get(text, ROWS)


@pytest.mark.parametrize(
    "text",
    [
        ",fever,cough,rash\n0,0.9,0.573,0\n1,0.00001,0,1\n2,0,0.25,0\n",
        "fever\tcough\trash\na\t0.9\t0.573\t0\nb\t0.00001\t0\t1\nc\t0\t0.25\t0\n",
        "name,fever,cough,rash\nann,0.9,0.573,\nbob,0.00001,NA,1\nann,NaN,0.25,null\n",
        "case,fever,cough,rash\n17,0.9,0.573,0\n4,0.00001,0,1\n1,0,0.25,0\n",
        "fever,cough,Index,rash\n0.9,0.573,0,0\n0.00001,0,1,1\n0,0.25,2,0\n",
        "p,item,id\n0.573,cough,a\n1,rash,b\n0.25,cough,c\n0.00001,fever,b\n0.9,fever,a\n",
        "id,when,Label,Score\n1,9,fever,0.9\n1,9,cough,0.573\n2,8,fever,0.00001\n2,8,rash,1\n3,7,cough,0.25\n",
        ",a,b,c\n0,1,fever,0.9\n1,1,cough,0.573\n2,2,fever,0.00001\n3,2,rash,1\n4,3,cough,0.25\n",
        LONG.partition("\n")[2],
        LONG + "1,fever,0.2\n3,rash,0\n",
        "fever cough:1.473:0.9 0.573\nrash fever:1:1 1e-5\ncough:0.25:25%\n",
        "@CONVERTED_FROM_TEXT\n%note\n#note\n" + SPMF.replace("(1)", "(1) # checked"),
        '[["fever", 0.9], ["cough", 0.573]]\n["rash", ["fever", 1e-5]]\n{"cough": "25%", "rash": null}\n',
    ],
)
def test_other_arrangements_of_the_same_data(read, text):
    assert read(text, "data.txt") == ROWS


@pytest.mark.parametrize(
    ("text", "name", "rows"),
    [
        ("0.5,0\n1,0.25\n", "a.csv", [{0: 0.5}, {0: 1, 1: 0.25}]),
        ("5.0e-01 0.0e+00\n1.0e+00 2.5e-01\n", "a.txt", [{0: 0.5}, {0: 1, 1: 0.25}]),
        ("1 0 1\n0 0 1\n", "a.txt", [{0: 1, 2: 1}, {2: 1}]),
        ("0,1,2\n0.5,0,1\n", "a.csv", [{"0": 0.5, "2": 1}]),
        (",0,1\n0,0.5,0\n1,0,1\n", "a.csv", [{"0": 0.5}, {"1": 1}]),
        ("a,b\n1,0\n1,1\n", "a.csv", [{"a": 1}, {"a": 1, "b": 1}]),
        ("a,b\nyes,No\nno,no\n", "a.csv", [{"a": 1}, {}]),
        ("a\n0.5\n1\n", "a.csv", [{"a": 0.5}, {"a": 1}]),
        ("swim,row\n0.5,0.25\n", "a.csv", [{"swim": 0.5, "row": 0.25}]),
        ("id,a\n1,\n2,1\n", "a.csv", [{}, {"a": 1}]),
        ("id,item\n1,a\n1,b\n2,\n", "a.csv", [{"a": 1, "b": 1}, {}]),
        ("cart,thing\n5,a\n5,b\n6,a\n", "a.csv", [{"a": 1, "b": 1}, {"a": 1}]),
        ("u,v,w\n5,10,0.5\n5,11,1\n", "a.csv", [{"10": 0.5, "11": 1}]),
        ("id,item,p\n#1,a,1\n#2,b,1\n", "a.csv", [{"a": 1}, {"b": 1}]),
        ("id,item,p,at\n1,a,0.5,12:30\n1,b,1,12:31\n", "a.txt", [{"a": 0.5, "b": 1}]),
        ("a,b\nc,d\n", "a.csv", [{"a": 1, "b": 1}, {"c": 1, "d": 1}]),
        ("a,b,\nc,,\n", "a.csv", [{"a": 1, "b": 1}, {"c": 1}]),
        ("1,2,3\n2\n", "a.csv", [{"1": 1, "2": 1, "3": 1}, {"2": 1}]),
        ("whole milk\ntea\n", "a.csv", [{"whole milk": 1}, {"tea": 1}]),
        ("#a,#b\nc\nd,#a\n", "a.csv", [{"#a": 1, "#b": 1}, {"c": 1}, {"d": 1, "#a": 1}]),
        ("a;b\nc\nd\ne\nf\ng\n", "a.csv", [{"a": 1, "b": 1}, *({name: 1} for name in "cdefg")]),
        ("id,item,p\n1,caf\u00e9,0.5\n2,cafe\u0301,1\n", "a.csv", [{"café": 0.5}, {"café": 1}]),
        ("0 1\n1\n", "a.dat", [{0: 1, 1: 1}, {1: 1}]),
        ("1\t2\n3\t4\n", "a.txt", [{1: 1, 2: 1}, {3: 1, 4: 1}]),
        ("7 007\n7\n", "a.dat", [{"7": 1, "007": 1}, {"7": 1}]),
        ("7(0.5) 8(1)\n", "a.txt", [{7: 0.5, 8: 1}]),
        ("whole milk\ttea:0.5\t1\n", "a.txt", [{"whole milk": 0.5, "tea": 1}]),
        ('["a", 7]\n[]\n', "a.jsonl", [{"a": 1, 7: 1}, {}]),
        ('{"id": 5, "a": 0.5}\n{"id": 6, "a": true}\n', "a.jsonl", [{"a": 0.5}, {"a": 1}]),
        (
            '{"id": 1, "item": "2024-01-01", "p": 1}\n{"p": 0.5, "id": 1, "item": "b"}\n',
            "a.jsonl",
            [{"2024-01-01": 1, "b": 0.5}],
        ),
        (
            '{"id": 1, "items": ["a", "b"], "scores": [1, 0.5]}\n{"id": 2, "items": []}\n',
            "a.jsonl",
            [{"a": 1, "b": 0.5}, {}],
        ),
    ],
)
def test_layouts_are_recognised(read, text, name, rows):
    assert read(text, name) == rows


@pytest.mark.parametrize("name", ["NA", "null", "007", "Sjögren's, type 1", "TRUE", "1e5"])
def test_names_survive(read, name):
    assert read(f'id,item,p\n1,"{name}",0.5\n') == [{name: 0.5}]
    assert read(f'id,"{name}",b\n1,0.5,0\n') == [{name: 0.5}]
    assert read(f'a,"{name}",c\nb\nc\n')[0] == {"a": 1, name: 1, "c": 1}


def test_no_type_is_guessed_from_the_first_rows(read):
    many = range(150_000)
    assert read("a,b\n" + "1,0\n" * len(many) + "0.4,1\n")[-1] == {"a": 0.4, "b": 1}
    assert read("id,item,p\n" + "".join(f"{row},7,1\n" for row in many) + "x,007,0.4\n")[-1] == {"007": 0.4}


@pytest.mark.parametrize(
    ("text", "name", "message"),
    [
        (WIDE.replace("0.25", "90"), "a.csv", r"a\.csv: line 4, column 'cough': 90 is not a prob.*write 90%"),
        (BARE.replace("0.9", "-2.3"), "a.csv", "line 2, column 'fever': -2.3 is not a prob.*logits"),
        (BARE.replace("0.00001", "0.5x"), "a.csv", "line 3, column 'fever': '0.5x' is not a probability"),
        (BARE.replace("0.25", "inf"), "a.csv", "line 4, column 'cough': inf is not"),
        ("a,age,b\n0.5,31,1\n0.5,31,1\n", "a.csv", "line 2, column 'age': 31 .*ignore='age'"),
        ("id,a,note\n1,0.5,ok\n2,1,ok\n", "a.csv", "column 'note': 'ok' is not a probability; ignore='note'"),
        ("cart,thing,quantity\n5,a,1\n5,b,3\n", "a.csv", "line 3, column 'quantity': 3 .*quantities.*probability=None"),
        ("id,item,quantity,day\n5,a,1,x\n5,b,3,y\n", "a.csv", "column 'quantity'|among 'quantity' with probability="),
        ('# c\n\nid,item,p\n1,"a\nb",1\n\n,,\n2,c,1.5\n', "a.csv", "line 8, column 'p': 1.5 is not"),
        (LONG.replace("0.25", ""), "a.csv", "line 6, column 'p': the probability is missing"),
        (LONG.replace("rash", ""), "a.csv", "line 5, column 'item': the item is missing"),
        (LONG.replace("3,", ","), "a.csv", "line 6, column 'id': the transaction is missing"),
        (LONG.replace("0.25", "0,25"), "a.csv", "line 6 has 4 cells, but the table has 3; a cell that holds ','"),
        (WIDE.replace(",0,1", ",0"), "a.csv", "line 3 has 3 cells, but the table has 4"),
        ("1,0,1\n1,0\n0,1,1\n", "a.csv", "line 2 has 2 cells"),
        (LONG.replace("rash", '"rash'), "a.csv", "line 5: a quote is never closed"),
        ('id,item\n1,a\n1,"b\n2,c\n', "a.csv", "line 3: a quote is never closed"),
        ('a,b\nc,"d\ne,"f"\n', "a.csv", "line 2: a quote is never closed"),
        (WIDE + "Total,0.9,0.823,1\n", "a.csv", "line 5: 'Total' sums up"),
        (WIDE.replace("rash", "fever"), "a.csv", "two items are named 'fever'"),
        (WIDE.replace("cough", ""), "a.csv", "column 3 holds values, but has no name"),
        ("id,label,cat,dog\n1,cat,0.9,0.1\n", "a.csv", "a long table if probability= .* or a wide one if"),
        ("id,item,p,score\n1,a,0.5,0.5\n", "a.csv", "any of 'p', 'score' could be the probability"),
        ("species,confidence\nowl,0.5\n", "a.csv", "per_file=True"),
        ("90,80\n70,10\n", "a.csv", 'layout="baskets".*percentages'),
        ("0,1\n0.5,0.25\n", "a.csv", r"line 1 is either a header \(header=True\)"),
        ("a,b\n0.5,\n,\n,1\n", "a.csv", 'line 3 has only empty cells: pass empty_rows="keep"'),
        (LONG.replace("2,rash", "#2,rash"), "a.csv", "line 5 starts with '#': pass comments=True"),
        ("Item 1,Item 2,Item 3\na,b,\nb,,\na,b,\nb,a,\n", "a.csv", "pass header=True"),
        ("Sales in May\n\n" + "a,b\nb\n" * 5, "a.csv", r"\('Sales in May'\) is unlike the rest"),
        ("id,p\n1,0.5\n1,0.25\n", "a.csv", "no column holds the item"),
        (BARE.replace("0.00001", "#DIV/0!"), "a.csv", "line 3, column 'fever': '#DIV/0!' is not"),
        (BARE.replace("0.00001", "####"), "a.csv", "line 3 starts with '#'"),
        ("1 2 3 4 5 6\n7 8 9 10 11 12\n3 4;5\n" + "1 2\n" * 9, "a.dat", "line 3: '4;5' is no whole number"),
        ("x,a\nx,b\ny,a\nz,b\n", "a.csv", 'layout="long".*layout="baskets"'),
        ("Chess openings\n1 2\n1 3\n2 3\n", "a.dat", "stands above lines of numbers"),
        ("1 2\n1 3\n2(0.5) 3\n", "a.dat", r"line 3: '2\(0.5\)' seems to hold a probability"),
        ("# c\r\n1(0.5)\r\n\r\n2(90)\r\n", "a.txt", "line 4, item 2: 90 is not a probability"),
        ("1(0.5)\n1(0.5) 2\n1(0.5)\n", "a.txt", r'line 2: expected item\(probability\), not "2"'),
        ("1(0.5)\n1(nan)\n", "a.txt", 'line 2: "nan" is not a probability'),
        ("a b:0.5 1\na b:0.5\n", "a.txt", "line 2: 2 items but 1 probabilities"),
        ("1  #SUP: 1.8\n", "a.txt", "the itemsets that a miner found"),
        ('{"a": 0.5}\n\n{"a": 0.5\n', "a.jsonl", "line 3: EOF while parsing"),
        ('{"a": 0.5}\n{"a": 90}\n', "a.jsonl", "line 2, item 'a': 90 is not"),
        ('{"id": 1, "item": "a", "p": 1}\n\n{"id": 1, "item": "b", "p": 7}\n', "a.jsonl", "line 3, column 'p': 7"),
        ('{"id": 1, "item": "a", "p": 1}\n{"id": 1, "item": 5, "p": 1}\n', "a.jsonl", "line 2, column 'item'"),
        ('[{"a": 0.5}, {"a": 1}]', "a.json", "one JSON array"),
        ('{"id": 1, "item": "a", "p": 1}\n{"id": 1, "item": "b", "p": NaN}\n', "a.jsonl", "line 2: .*NaN is no part"),
        ("```csv\nmilk,eggs\ntea\n```\n", "a.csv", "the fence of a Markdown block"),
        ("", "a.csv", "no transaction"),
        ("inf\n", "a.csv", "line 1, column 0: inf is not"),
        ('{"id": 1, "item": "a\\ud800"}\n', "a.jsonl", "line 1"),
        ('{"id": 1, "item": "a"}\n{"id": 1, "item": "\\udc00"}\n', "a.jsonl", "line 2: .*surrogate"),
        ("id,item,p\n1,Sjögren,1\n".encode("cp1252"), "a.csv", "line 2: the text is not UTF-8; .*encoding="),
        (LONG.encode("utf-16"), "a.csv", "encoding="),
        (LONG.encode("utf-16-le"), "a.csv", "encoding="),
        (gzip.compress(LONG.encode())[:-9], "a.csv.gz", "gzip data are damaged"),
        (b"PAR1\0\0", "a.parquet", "Parquet data are damaged"),
        (b"PK\x03\x04\0", "a.xlsx", "not an .xlsx workbook"),
        (b"\x93NUMPY\0", "a.npy", "cannot read the array"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_the_message_names_the_cause(read, text, name, message):
    with pytest.raises(InputError, match=message):
        read(text, name)


@pytest.mark.parametrize(
    ("text", "options", "rows"),
    [
        ("id,item,p\n1,Sjögren,1\n".encode("cp1252"), {"encoding": "cp1252"}, [{"Sjögren": 1}]),
        (LONG.encode("utf-16"), {"encoding": "utf-16"}, ROWS),
        ("a,age\n0.5,31\n", {"ignore": "AGE"}, [{"a": 0.5}]),
        ("id,label,cat\n1,cat,0.9\n", {"layout": "wide", "ignore": "label"}, [{"cat": 0.9}]),
        ("a,b,c,d\n1,x,0.5,0.1\n", {"transaction": "a", "item": "b", "probability": "d"}, [{"x": 0.1}]),
        ("cart,thing,quantity\n5,a,1\n5,b,3\n", {"probability": None}, [{"a": 1, "b": 1}]),
        ("90,80\n70,10\n", {"layout": "baskets"}, [{"90": 1, "80": 1}, {"70": 1, "10": 1}]),
        ("x,a\nx,b\ny,a\nz,b\n", {"layout": "long"}, [{"a": 1, "b": 1}, {"a": 1}, {"b": 1}]),
        ("a,clip,b\n0.5,x,0\n0,y,1\n0.25,x,1\n", {"transaction": "clip"}, [{"a": 0.5, "b": 1}, {"b": 1}]),
        ("0,1\n0.5,0\n", {"header": True}, [{"0": 0.5}]),
        ("0,1\n0.5,0\n", {"header": False}, [{1: 1}, {0: 0.5}]),
        ("One,Two\na,b\nb\n", {"header": True}, [{"a": 1, "b": 1}, {"b": 1}]),
        ("a,b\n0.5,\n,\n", {"empty_rows": "keep"}, [{"a": 0.5}, {}]),
        ("a,b\n0.5,\n,\n", {"empty_rows": "skip"}, [{"a": 0.5}]),
        ("a,b\n#c\nd\n", {"comments": True}, [{"a": 1, "b": 1}, {"d": 1}]),
        ("a,b\n#c\nd\n", {"comments": False}, [{"a": 1, "b": 1}, {"#c": 1}, {"d": 1}]),
        ("a;b,c\n", {"separator": ","}, [{"a;b": 1, "c": 1}]),
        ("id,item,p\n1,a,0.5\n1,a,0.5\n", {"duplicates": "noisy-or"}, [{"a": 0.75}]),
    ],
)
def test_an_option_settles_it(read, text, options, rows):
    assert read(text, **options) == rows


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (LONG, {"item": "iten"}, "no column 'iten'; did you mean 'item'"),
        (LONG, {"layout": "tall"}, "layout must be one of"),
        (LONG, {"encoding": "klingon"}, "no text encoding 'klingon'"),
        (LONG + "1,fever,1\n", {"duplicates": "error"}, "line 7, item 'fever': it is repeated"),
        ("1 2\n\n3 3\n", {"duplicates": "error"}, "line 3, item 3: it is repeated"),
    ],
)
def test_a_bad_option_or_a_forbidden_repeat(read, text, options, message):
    with pytest.raises(InputError, match=message):
        read(text, **options)


def test_a_line_past_the_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr("ufmine.io.content.MAX_LINE_BYTES", 1 << 20)
    with pytest.raises(InputError, match="line 2 is longer than the limit of 1 MiB"):
        read("1 2\n" + "3 " * 600_000)


def test_lines_longer_than_a_block_of_pyarrow(read):
    assert read(f"id,item,p\n1,{'a' * 3_000_000},1\n") == [{"a" * 3_000_000: 1}]


def test_long_runs_of_digits_or_spaces_are_no_trap_for_recognition(read):
    assert read("9" * 1_000_000 + "x y\n", "a.txt") == [{"9" * 1_000_000 + "x": 1, "y": 1}]
    assert read(" " * 1_000_000 + "\nOne\na,b\nb\n", header=True) == [{"a": 1, "b": 1}, {"b": 1}]


def test_extensions_in_any_case_and_open_files(read, monkeypatch):
    assert read(gzip.compress(WIDE.encode()), "DATA.CSV.GZ") == ROWS
    assert list(ufmine.read(io.StringIO(LONG))) == ROWS
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(SPMF.encode())))
    assert list(ufmine.read("-")) == ROWS


def test_binary_files(tmp_path):
    wide = pd.read_csv(io.StringIO(WIDE))
    wide.set_index("id").to_parquet(tmp_path / "wide.PARQUET")
    pd.read_csv(io.StringIO(LONG)).iloc[[0, 2, 1, 4, 3]].to_parquet(tmp_path / "long.parquet")
    wide.to_excel(tmp_path / "wide.xlsx", startrow=2, startcol=1, index=False)
    for name in ["wide.PARQUET", "long.parquet", "wide.xlsx"]:
        assert list(ufmine.read(tmp_path / name)) == ROWS
    np.save(tmp_path / "a.npy", np.array([[0.5, 0], [0, 1]], np.float32))
    assert list(ufmine.read(tmp_path / "a.npy")) == [{0: 0.5}, {1: 1}]
    np.save(tmp_path / "objects.npy", np.array([[{}]]))
    with pytest.raises(InputError, match="allow_pickle=False"):
        ufmine.read(tmp_path / "objects.npy")


def test_workbooks_with_several_sheets_or_a_formula(tmp_path):
    with pd.ExcelWriter(tmp_path / "a.xlsx") as book:
        pd.DataFrame({"a": [0.5, "=1/2"]}).to_excel(book, sheet_name="Draft")
        pd.read_csv(io.StringIO(LONG)).to_excel(book, sheet_name="Final", index=False)
    with pytest.raises(InputError, match="choose one of the sheets 'Draft', 'Final' with sheet="):
        ufmine.read(tmp_path / "a.xlsx")
    with pytest.raises(InputError, match="line 3: a formula has no stored value"):
        ufmine.read(tmp_path / "a.xlsx", sheet="Draft")
    assert list(ufmine.read(tmp_path / "a.xlsx", sheet="final")) == ROWS


def several(*texts, **options):
    return list(ufmine.read([io.StringIO(text) for text in texts], **options))


def test_several_files_make_one_database():
    assert several(WIDE, SPMF, LONG) == ROWS * 3
    assert several("1 2\n", "2,a\nb\n") == [{"1": 1, "2": 1}, {"2": 1, "a": 1}, {"b": 1}]
    lines = LONG.splitlines(keepends=True)
    assert several("".join(lines[:4]), "".join(lines[:1] + lines[4:])) == ROWS


def test_ids_that_start_again_in_each_file_are_ambiguous():
    with pytest.raises(InputError, match=r"both start with transaction '1'.*shared_ids="):
        several(LONG, LONG)
    assert several(LONG, LONG, shared_ids="separate") == ROWS * 2
    assert several(LONG, LONG, shared_ids="merge") == ROWS


def test_each_file_can_be_a_transaction():
    header = "start,species,confidence\n"
    files = [header + "0,owl,0.5\n3,owl,0.75\n3,wren,0.25\n", header, "label,score\nwren,1\n", "owl\ntit\n"]
    assert several(*files, per_file=True) == [{"owl": 0.75, "wren": 0.25}, {}, {"wren": 1}, {"owl": 1, "tit": 1}]


def test_the_flags_reach_the_reader(tmp_path, command):
    (tmp_path / "a.csv").write_text("a\tb\tc\n1\tx\t3\n")
    flags = ["--transaction", "a", "--item", "b", "--separator", "tab"]
    refused = command("info", tmp_path / "a.csv", *flags)
    assert (refused.status, refused.err.count("\n")) == (2, 1)
    assert "--probability none" in refused.err
    assert "item 'b', all certain" in command("info", tmp_path / "a.csv", *flags, "--probability", "none").out


@pytest.mark.parametrize(
    ("name", "size"),
    [
        ("formats/pami-parentheses-spaces.txt", (5, 6)),
        ("formats/pami-parentheses.txt", (5, 6)),
        ("formats/pami-with-sums.txt", (3, 7)),
        ("formats/pami.txt", (20, 36)),
        ("formats/spmf.txt", (4, 5)),
        ("scores/chexnet.csv.gz", (22_433, 14)),
        ("baskets/chess.dat", (3_196, 75)),
        ("baskets/mushroom.dat", (8_124, 119)),
        ("baskets/connect.dat.gz", (67_557, 129)),
        ("baskets/retail.dat.gz", (88_162, 16_470)),
        ("baskets/T10I4D100K.dat.gz", (100_000, 870)),
        ("baskets/groceries.csv", (9_835, 169)),
    ],
)
def test_public_data_read_with_no_option(shared, name, size):
    db = ufmine.read(shared / "data" / name)
    assert (len(db), len(db.items)) == size


def test_birdnet_needs_only_its_column_of_ids(shared):
    with pytest.raises(InputError, match="'recording', 'offset_s' with transaction="):
        ufmine.read(shared / "data/scores/birdnet.csv.gz")
    assert len(ufmine.read(shared / "data/scores/birdnet.csv.gz", transaction="recording")) == 7_826
