"""Pictures of itemsets: their counts, the lift of pairs, and the distribution of one support."""

from collections.abc import Hashable, Iterable
from itertools import combinations

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from ufmine import _core
from ufmine.counting import count, database_of, support_distribution
from ufmine.errors import InputError
from ufmine.names import as_names
from ufmine.options import threshold
from ufmine.plot import canvas
from ufmine.plot.canvas import BLUE, GREY, INK, NAME_STYLE, PLAIN_NUMBERS
from ufmine.results.itemsets import Itemsets

_MOST_NUMBERED_ITEMS = 24
_VISIBLE_SHARE_OF_PEAK = 1e-4


def bars(found: Itemsets, *, top: int = 20, ax: Axes | None = None) -> Axes:
    """The first `top` itemsets' counts, each with the interval in which its support probably lies."""
    shown, title = canvas.first_rows(found, top)
    if not len(shown):
        return canvas.nothing(ax, "itemsets")
    if "low" not in shown.columns and shown.database is not None:
        shown = shown.with_intervals()
    labels = [canvas.itemset_label(row.itemsets) for row in shown._rows()]
    row_inches = 0.25 + 0.14 * max(label.count("\n") for label in labels)
    ax = canvas.canvas(ax, 9, 1.3 + row_inches * len(shown))
    rows = np.arange(len(shown))
    ax.barh(rows, shown["count"], height=0.7, color=BLUE)
    caption = "expected count"
    if "low" in shown.columns and (shown["low"] < shown["high"]).any():
        half = (shown["high"] - shown["low"]) / 2
        ax.errorbar(shown["low"] + half, rows, xerr=half, fmt="none", ecolor=INK, elinewidth=1, capsize=2.5)
        level = shown.thresholds.get("intervals")
        caption += f", with a {level * 100:g}% interval" if level else ", with its interval"
    ax.set_yticks(rows, labels, **NAME_STYLE)
    ax.tick_params(axis="y", length=0)
    ax.set(ylim=(len(shown) - 0.4, -0.6), xlabel=caption)
    ax.xaxis.set_major_formatter(PLAIN_NUMBERS)
    ax.locator_params(axis="x", nbins=6)
    ax.grid(axis="x", color=GREY, linewidth=0.5)
    canvas.set_title(ax, title)
    return ax


def lift(found: Itemsets, *, top: int = 20, ax: Axes | None = None) -> Axes:
    """How much more often than by chance each pair of the first `top` items occurs, as a heat map.

    All pairs are counted on the database. Without one, a pair that the result lacks stays blank.
    """
    members = found._columns["itemsets"].values
    ids = members[np.sort(np.unique(members, return_index=True)[1])]
    names = [found._names.values[item] for item in ids[: canvas.checked_top(top)]]
    lifts = _lifts(found, names)
    if not (lifts > 0).any():
        return canvas.nothing(ax, "pairs of items")
    labels = [canvas.short_name(name) for name in names]
    inches = 1.5 + 0.36 * len(names) + 0.065 * max(map(len, labels))
    ax = canvas.canvas(ax, inches + 1.2, inches - 0.3)
    # Symmetric, so that white is independence.
    extreme = max(np.nanmax(lifts), 1 / max(np.nanmin(lifts), 0.1), 1.1)
    scale = canvas.lift_scale(1 / extreme, extreme)
    cells = ax.imshow(np.maximum(lifts, 1 / extreme), cmap="RdBu_r", norm=scale)
    cells.set_cmap(cells.get_cmap().with_extremes(bad="#e4e6e9"))
    if len(names) <= _MOST_NUMBERED_ITEMS:
        for row, column in np.argwhere(~np.isnan(lifts)):
            value = lifts[row, column]
            colour = INK if extreme**-0.6 < value < extreme**0.6 else "white"
            text = f"{value:.0f}" if value >= 9.95 else f"{value:.{1 if extreme > 2 else 2}f}"
            ax.text(column, row, text, ha="center", va="center", color=colour, fontsize=7.5)
    ax.set_xticks(range(len(names)), labels, rotation=45, ha="right", rotation_mode="anchor", **NAME_STYLE)
    ax.set_yticks(range(len(names)), labels, **NAME_STYLE)
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    canvas.add_lift_bar(ax, cells, inches)
    canvas.set_title(ax, "Lift of pairs" + (f" among the first {top} of {len(ids):,} items" if len(ids) > top else ""))
    return ax


def _lifts(found: Itemsets, names: list[Hashable]) -> NDArray[np.float64]:
    """A row and a column for each name, with NaN where there is no lift to show."""
    wanted = [frozenset(chosen) for length in (1, 2) for chosen in combinations(names, length)]
    if found.database is not None:
        counts = dict(zip(wanted, count(found.database, wanted, None, False), strict=True))
    else:
        short = found[np.diff(found._columns["itemsets"].offsets) <= 2]
        counts = dict(zip(short["itemsets"], short["count"], strict=True))
    for group in found.thresholds.get("exclusive", []):
        counts = {itemset: value for itemset, value in counts.items() if len(itemset.intersection(group)) < 2}
    pairs = np.array([[counts.get(frozenset((a, b)), np.nan) for b in names] for a in names]).reshape(
        len(names), len(names)
    )
    alone = pairs.diagonal().copy()
    np.fill_diagonal(pairs, np.nan)
    return np.asarray(pairs / alone[:, None] / alone * (found.transactions or np.nan))


def distribution(
    data: object,
    itemset: Iterable[Hashable] | None = None,
    *,
    min_support: float | None = None,
    min_count: float | None = None,
    ax: Axes | None = None,
) -> Axes:
    """How likely each support of one itemset is, and with a threshold, the chance of reaching it.

    `data` is what `mine` takes, or a result. A result supplies its threshold, and by default its first itemset.
    """
    if isinstance(data, Itemsets):
        if itemset is None and not len(data):
            return canvas.nothing(ax, "itemsets")
        itemset = next(data[:1]._rows()).itemsets if itemset is None else itemset
        min_count = data.min_count if min_support is None and min_count is None else min_count
        data = database_of(data, "a distribution needs the transactions")
    if itemset is None:
        raise InputError("give the itemset to draw")
    names = as_names(itemset)
    masses = support_distribution(data, names)
    visible = np.flatnonzero(masses >= masses.max() * _VISIBLE_SHARE_OF_PEAK)
    supports = np.arange(max(visible[0] - 1, 0), min(visible[-1] + 2, len(masses)))
    edges = np.append(supports, supports[-1] + 1) - 0.5

    ax = canvas.canvas(ax, 7.5, 4.2)
    least, label = 0, None
    if min_support is not None or min_count is not None:
        least = _core.whole_count(threshold(len(masses) - 1, min_support, min_count))
        label = f"support ≥ {least:,}, with probability {_chance_text(masses[least:].sum())}"
    ax.stairs(masses[supports], edges, fill=True, color=GREY)
    ax.stairs(np.where(supports >= least, masses[supports], 0), edges, fill=True, color=BLUE, label=label)
    if len(supports) <= 60:
        ax.vlines(edges, 0, masses.max(), color=ax.get_facecolor(), linewidth=1)
    expected = float(masses @ np.arange(len(masses)))
    ax.axvline(expected, ymax=0.83, color=INK, linewidth=1, linestyle="--", label=f"expected count {expected:,.2f}")
    ax.set(xlabel="transactions that hold the itemset", ylabel="probability", ylim=(0, masses.max() * 1.25))
    ax.xaxis.set_major_locator(MaxNLocator(8, integer=True, steps=[1, 2, 5, 10]))
    ax.xaxis.set_major_formatter(PLAIN_NUMBERS)
    ax.legend(frameon=False, loc="upper right", fontsize=9)
    canvas.set_title(ax, f"Support of {canvas.itemset_label(names)}")
    return ax


def _chance_text(chance: float) -> str:
    return "over 0.999" if chance > 0.999 else "under 0.001" if chance < 0.001 else f"{chance:.3f}"
