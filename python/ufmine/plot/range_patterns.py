"""The picture of range patterns."""

from matplotlib import colormaps
from matplotlib.axes import Axes

from ufmine.plot import canvas
from ufmine.plot.canvas import GREY, NAME_STYLE
from ufmine.results.ranges import RangePatterns

_GAP = 0.5
"""Between two patterns, in rows."""
_MOST_ITEMS = 12
"""Of one pattern."""
_THINNEST = 0.006
"""A range of one value still has to show."""


def ranges(patterns: RangePatterns, *, top: int = 15, ax: Axes | None = None) -> Axes:
    """The first `top` patterns, each as a band with a bar from lower to upper for each of its items."""
    shown, title = canvas.first_rows(patterns, top)
    if not len(shown):
        return canvas.nothing(ax, "range patterns")
    rows = list(shown)
    heights = [min(len(row.itemsets), _MOST_ITEMS) + _GAP for row in rows]
    ax = canvas.canvas(ax, 9, 1.3 + 0.2 * sum(heights))
    palette = colormaps["tab10"]
    colours: dict[object, int] = {}
    labels, middles, start = {}, [], 0.0
    for band, (row, height) in enumerate(zip(rows, heights, strict=True)):
        if band % 2 == 0:
            ax.axhspan(start, start + height, color=GREY, alpha=0.25, linewidth=0, zorder=0)
        drawn = len(row.itemsets) if len(row.itemsets) <= _MOST_ITEMS else _MOST_ITEMS - 1
        y = start + _GAP / 2 + 0.5
        for name, lower, upper in zip(row.itemsets[:drawn], row.lower, row.upper, strict=False):
            width = max(upper - lower, _THINNEST)
            colour = palette(colours.setdefault(name, len(colours)) % palette.N)
            ax.barh(y, width, height=0.7, left=(lower + upper - width) / 2, color=colour)
            labels[y] = canvas.short_name(name)
            y += 1
        if drawn < len(row.itemsets):
            labels[y] = f"+ {len(row.itemsets) - drawn} more"
        middles.append(start + height / 2)
        start += height
    ax.set_yticks(list(labels), list(labels.values()), **NAME_STYLE)
    ax.set(xlim=(-0.01, 1.01), ylim=(start, 0), xlabel="probability", xticks=[tenth / 10 for tenth in range(11)])
    ax.grid(axis="x", color=GREY, linewidth=0.5)
    counts = ax.secondary_yaxis("right")
    counts.set_yticks(middles, [f"{row.count:,}" for row in rows], fontsize=9)
    counts.set_ylabel("count")
    for side in (ax, counts):
        side.tick_params(axis="y", length=0)
    canvas.set_title(ax, title)
    return ax
