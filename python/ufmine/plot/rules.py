"""Pictures of rules: all of them as a scatter, and the strongest as a graph."""

from collections import defaultdict
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import ListedColormap
from matplotlib.ticker import LogLocator, NullFormatter
from numpy.typing import NDArray

from ufmine.phrases import counted
from ufmine.plot import canvas
from ufmine.plot.canvas import GREY, INK, NAME_STYLE, PLAIN_NUMBERS
from ufmine.results.display import pattern_text
from ufmine.results.rules import Rules

_COLOURS = ListedColormap(colormaps["viridis"](np.linspace(0.85, 0, 256)))
"""Without the yellow end, in which a line hardly shows on white."""
_GRID = 500
"""Of many dots in one cell of a grid this fine, only the one on top could be seen."""


def scatter(rules: Rules, *, ax: Axes | None = None) -> Axes:
    """Every rule as a dot, placed by support and confidence and coloured by lift. Higher lift lies on top."""
    if not len(rules):
        return canvas.nothing(ax, "rules")
    support, confidence, lift = rules["support"], rules["confidence"], rules["lift"]
    ax = canvas.canvas(ax, 7.5, 5)
    is_wide = support.max() > 20 * support.min()
    top_first = np.argsort(-lift)
    cells = _cell(np.log(support) if is_wide else support) * (_GRID + 1) + _cell(confidence)
    seen = top_first[np.sort(np.unique(cells[top_first], return_index=True)[1])][::-1]
    dots = ax.scatter(
        support[seen],
        confidence[seen],
        c=lift[seen],
        s=float(np.clip(600 / np.sqrt(len(seen)), 4, 45)),
        cmap=_COLOURS,
        norm=canvas.lift_scale(lift.min(), lift.max()),
        linewidths=0,
        rasterized=len(seen) > 5000,
    )
    if is_wide:
        ax.set_xscale("log")
        ax.xaxis.set_major_locator(LogLocator(subs=(1, 3) if support.max() < 1000 * support.min() else (1,)))
        ax.xaxis.set_minor_formatter(NullFormatter())
    ax.xaxis.set_major_formatter(PLAIN_NUMBERS)
    ax.set(xlabel="support", ylabel="confidence")
    ax.grid(color=GREY, linewidth=0.5)
    canvas.add_lift_bar(ax, dots, 4)
    canvas.set_title(ax, counted(len(rules), "rule"))
    return ax


def _cell(values: NDArray[np.float64]) -> NDArray[np.int64]:
    return np.asarray((values - values.min()) / (np.ptp(values) or 1) * _GRID, np.int64)


def graph(rules: Rules, *, top: int = 20, ax: Axes | None = None) -> Axes:
    """The `top` rules by lift, each a dot between its antecedents on the left and its consequents on the right.

    A dot's area shows the rule's support, and its colour the lift.
    """
    shown = rules.ranked("lift")[: canvas.checked_top(top)]
    if not len(shown):
        return canvas.nothing(ax, "rules")
    rows = list(shown._rows())
    sides = [[_nodes(row, side) for row in rows] for side in ("antecedent", "consequent")]
    heights, places = _arrange(sides)
    inches = 1.3 + 0.27 * max(len(rows), *map(len, places))
    ax = canvas.canvas(ax, 10.5, inches)

    scale = canvas.lift_scale(shown["lift"].min(), shown["lift"].max())
    sizes = 20 + 160 * shown["support"] / shown["support"].max()
    dots = ax.scatter(
        np.zeros(len(rows)),
        heights,
        sizes,
        shown["lift"],
        cmap=_COLOURS,
        norm=scale,
        edgecolors=INK,
        zorder=3,
        linewidths=0.6,
    )
    along = np.linspace(0, 1, 25)
    eased = along**2 * (3 - 2 * along)
    for x, side, place, edge in zip((-1, 1), sides, places, ("left", "right"), strict=True):
        links = [(rule, place[node]) for rule, nodes in enumerate(side) for node in nodes]
        curves = [np.column_stack([x * along, heights[rule] + (y - heights[rule]) * eased]) for rule, y in links]
        colours = dots.to_rgba(shown["lift"][[rule for rule, _ in links]])
        ax.add_collection(LineCollection(curves, colors=colours, linewidths=1.1))
        ax.scatter([x] * len(place), list(place.values()), 22, INK, marker="o" if x < 0 else ">", zorder=3)
        names = ax.secondary_yaxis(edge)  # type: ignore[arg-type]
        names.set_yticks(list(place.values()), [_node_text(*node) for node in place], **NAME_STYLE)
        names.tick_params(length=0)
        names.spines[:].set_visible(False)
    ax.set(xlim=(-1.03, 1.03), ylim=(1, 0), yticks=[])
    ax.set_xticks([-1, 0, 1], ["if", "rule (area: support)", "then"])
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    canvas.add_lift_bar(ax, dots, inches)
    everything = counted(len(rules), "rule")
    canvas.set_title(ax, everything if len(rules) <= top else f"The {top} of {everything} with the highest lift")
    return ax


def _nodes(row: Any, side: str) -> list[tuple[Any, ...]]:
    """The items on one side of a rule, each with the ends of its range if it has one."""
    fields = [field for field in (f"{side}s", f"{side}_lower", f"{side}_upper") if hasattr(row, field)]
    return list(zip(*(getattr(row, field) for field in fields), strict=True))


def _node_text(name: Any, *ends: float) -> str:
    short = canvas.short_name(name, 30)
    return pattern_text([short], ends[:1], ends[1:]) if ends else short


def _arrange(sides: list[list[list[Any]]]) -> tuple[NDArray[np.float64], list[dict[Any, float]]]:
    """Heights from 0 to 1 for the rules and for each side's items, with few crossings: each moves to its neighbours."""
    heights = _spread(np.arange(len(sides[0])))
    for _ in range(8):
        places = []
        for side in sides:
            neighbours = defaultdict(list)
            for height, nodes in zip(heights, side, strict=True):
                for node in nodes:
                    neighbours[node].append(height)
            places.append(dict(zip(neighbours, _spread([np.mean(near) for near in neighbours.values()]), strict=True)))
        pulls = [
            [np.mean([place[node] for node in nodes]) for nodes in side]
            for side, place in zip(sides, places, strict=True)
        ]
        heights = _spread(np.sum(pulls, axis=0))
    return heights, places


def _spread(wishes: Any) -> NDArray[np.float64]:
    """Even steps between 0 and 1, in the order of `wishes`."""
    return (np.argsort(np.argsort(wishes, kind="stable")) + 0.5) / len(wishes)
