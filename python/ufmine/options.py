"""Checks of the options that several functions share."""

import math
import sys
from collections.abc import Sequence
from numbers import Integral, Real

from ufmine import _core
from ufmine.errors import InputError


def whole_number(option: str, value: int | None, *, least: int = 1) -> int | None:
    """An optional whole number as the core takes it."""
    if value is None:
        return None
    if isinstance(value, bool) or not isinstance(value, Integral) or value < least:
        raise InputError(f"{option} must be a whole number of at least {least}, not {value!r}")
    return min(int(value), sys.maxsize)


def number(option: str, value: float) -> float:
    """A finite number as the core takes it. The core checks its range."""
    if isinstance(value, bool) or not isinstance(value, Real) or not math.isfinite(value):
        raise InputError(f"{option} must be a number, not {value!r}")
    # A float32 such as 0.1 stands for the decimal that it prints as, not for 0.10000000149.
    return float(str(value)) if hasattr(value, "dtype") else float(value)


def check_choice(option: str, given: object, choices: Sequence[str]) -> None:
    """Raise unless an option has one of its values."""
    if given not in choices:
        raise InputError(f"{option} must be one of {', '.join(map(repr, choices))}, not {given!r}")


def threshold(transactions: int, min_support: float | None, min_count: float | None) -> float:
    """The threshold as a number of transactions, from whichever of its two forms was given."""
    if min_support is not None and min_count is not None:
        raise InputError("give min_support or min_count, not both")
    if min_support is not None:
        return _core.count_of_support(number("min_support", min_support), transactions)
    if min_count is not None:
        return number("min_count", min_count)
    raise InputError("give a threshold: min_support (a fraction) or min_count (a number of transactions)")
