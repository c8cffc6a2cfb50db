"""The names that papers give to generated data, such as T10I4D100K and T100R75I6D100K."""

import re
from typing import Any

from ufmine.database import Database
from ufmine.datasets.generators import bimodal, quest
from ufmine.errors import InputError
from ufmine.options import number

_COUNTS = {"D": "transactions", "N": "items", "L": "patterns"}
_LENGTHS = {"T": "length", "I": "pattern_length"}
_PERCENTAGES = {"R": "unlikely_share", "HB": "high", "HD": "high_sd", "LB": "low", "LD": "low_sd"}
_OPTIONS = _COUNTS | _LENGTHS | _PERCENTAGES
_PART = re.compile(rf"({'|'.join(_OPTIONS)})(\d+(?:\.\d+)?)([KM]?)%?[ ._-]*")
_SCALES = {"": 1, "K": 1000, "M": 1_000_000}


def from_name(name: str, **options: Any) -> Database:
    """The database that a name such as "T10I4D100K" or "T100R75I6D100K" stands for.

    `options` are those of `quest` or `bimodal`, and they override the name. The data are bimodal if either has R, HB,
    HD, LB or LD, which a name gives as percentages. T, or `length`, is the mean length of a whole transaction.
    """
    options = options_of(name) | options
    if options.keys().isdisjoint([*_PERCENTAGES.values(), "likely_length"]):
        return quest(**options)
    for option in sorted(options.keys() & {"distribution", "mean", "sd"}):
        raise InputError(f"{option} does not go with bimodal data, whose probabilities HB, HD, LB and LD set")
    if "length" in options:
        share = number("unlikely_share", options.setdefault("unlikely_share", 0.75))
        options.setdefault("likely_length", round(number("length", options.pop("length")) * (1 - share), 9))
    return bimodal(**options)


def options_of(name: str) -> dict[str, Any]:
    """The options that a name gives."""
    text = name.strip().upper()
    if _PART.sub("", text):
        raise InputError(
            f"{name!r} is not a name like T10I4D100K or T100R75I6D100K: it takes a number after any of "
            + ", ".join(_OPTIONS)
        )
    named: dict[str, Any] = {}
    for letters, digits, scale in _PART.findall(text):
        if _OPTIONS[letters] in named:
            raise InputError(f"{name} gives {letters} twice")
        value = round(float(digits) * _SCALES[scale] / (100 if letters in _PERCENTAGES else 1), 9)
        named[_OPTIONS[letters]] = int(value) if letters in _COUNTS and value.is_integer() else value
    return named
