"""What the pictures share: axes, colours, titles, and labels that fit and stay text."""

import textwrap
from collections.abc import Hashable, Sequence
from typing import Any, TypeVar

import matplotlib.pyplot as plt
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LogNorm
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator

from ufmine.errors import InputError
from ufmine.phrases import counted
from ufmine.results.base import Result
from ufmine.results.display import item_text, printable

BLUE, GREY, INK = "#4c86b8", "#c4c9cf", "#22272e"
NAME_STYLE: dict[str, Any] = {"parse_math": False, "usetex": False, "fontsize": 9}
"""For any text with an item's name in it, which matplotlib would otherwise read as TeX between dollar signs."""
PLAIN_NUMBERS = "{x:,.10g}"

_MOST_ROWS = 200
_Rows = TypeVar("_Rows", bound=Result)


def canvas(ax: Axes | None, width: float, height: float) -> Axes:
    """The caller's axes, or those of a new figure of this many inches."""
    if ax is None:
        ax = plt.figure(figsize=(width, height), layout="constrained").add_subplot()
    ax.spines[["top", "right"]].set_visible(False)
    ax.set_axisbelow(True)
    return ax


def nothing(ax: Axes | None, what: str) -> Axes:
    """The picture of an empty result."""
    ax = canvas(ax, 5, 2)
    ax.text(0.5, 0.5, f"No {what}", ha="center", va="center", transform=ax.transAxes)
    ax.set_axis_off()
    return ax


def checked_top(top: int) -> int:
    """The number of rows to draw, if a picture can hold them."""
    if not (hasattr(top, "__index__") and 1 <= top <= _MOST_ROWS):
        raise InputError(f"top must be a whole number from 1 to {_MOST_ROWS}, not {top!r}")
    return top


def first_rows(result: _Rows, top: int) -> tuple[_Rows, str]:
    """The rows to draw, and a title that says whether there are more."""
    everything = counted(len(result), result.noun)
    return result[: checked_top(top)], everything if len(result) <= top else f"The first {top} of {everything}"


def set_title(ax: Axes, title: str) -> None:
    """The title, at the left."""
    ax.set_title(title, loc="left", **NAME_STYLE).set_fontsize(11)


def short_name(name: Hashable, width: int = 36) -> str:
    """A name cut in the middle, since long names tend to differ at one end or the other."""
    text = printable(str(name))
    return text if len(text) <= width else f"{text[: width // 2]}…{text[-(width - 1 - width // 2) :]}"


def itemset_label(names: Sequence[Hashable], width: int = 56) -> str:
    """Names on three lines at most, and how many more did not fit."""
    # Lines break between names, not at the spaces inside one.
    words = [item_text(short_name(name, width - 14)).replace(" ", "\N{NO-BREAK SPACE}") for name in names[:width]]
    for shown in range(len(words), 0, -1):
        rest = f" +\N{NO-BREAK SPACE}{len(names) - shown}\N{NO-BREAK SPACE}more" if shown < len(names) else ""
        lines = textwrap.wrap(", ".join(words[:shown]) + rest, width, break_on_hyphens=False)
        if len(lines) <= 3:
            break
    return "\n".join(lines).replace("\N{NO-BREAK SPACE}", " ")


def lift_scale(lowest: float, highest: float) -> LogNorm:
    """Lift is a ratio, so its colours go by its logarithm."""
    return LogNorm(lowest / 1.01, highest * 1.01, clip=True)


def add_lift_bar(ax: Axes, colours: ScalarMappable, inches: float) -> None:
    """The key to the colours, beside axes of about this height."""
    bar = ax.figure.colorbar(colours, ax=ax, label="lift", shrink=min(0.9, 3.5 / inches), aspect=25)
    lowest, highest = colours.get_clim()
    span = highest / lowest
    bar.locator = (
        MaxNLocator(6, steps=[1, 2, 5, 10]) if span < 8 else LogLocator(subs=(1, 2, 5) if span < 2000 else (1,))
    )
    bar.formatter = FuncFormatter(lambda value, _: f"{value:,.6g}")
    bar.minorlocator = NullLocator()
