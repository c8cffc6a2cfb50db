"""Pictures of results, drawn with matplotlib. `result.plot(kind)` calls the function named `kind`.

Each returns the axes that it drew on: those given as `ax`, or else those of a new figure that fits its rows.
"""

from collections.abc import Callable
from typing import Any

from ufmine.errors import InputError
from ufmine.extras import needs_extra
from ufmine.io.output import PathLike, extension, replacing
from ufmine.results.base import Result
from ufmine.results.formats import PLOTS

with needs_extra("plot"):
    import matplotlib.pyplot as plt
    from matplotlib.axes import Axes

from ufmine.plot.itemsets import bars, distribution, lift
from ufmine.plot.range_patterns import ranges
from ufmine.plot.rules import graph, scatter

__all__ = ["bars", "distribution", "draw", "graph", "lift", "ranges", "save", "scatter"]

_PICTURES: list[Callable[..., Axes]] = [bars, distribution, graph, lift, ranges, scatter]
_FILE_FORMATS = ("png", "svg", "pdf", "jpg", "jpeg", "webp")


def draw(result: Result, kind: str | None = None, **options: Any) -> Axes:
    """What `result.plot` returns."""
    kinds = PLOTS[result.noun]
    if kind not in (None, *kinds):
        raise InputError(f"{result.noun}s are drawn as {' or '.join(map(repr, kinds))}, not as {kind!r}")
    picture = next(picture for picture in _PICTURES if picture.__name__ == (kind or kinds[0]))
    return picture(result, **options)


def save(result: Result, path: PathLike, kind: str | None = None, **options: Any) -> None:
    """Draw a result into a file, in the format that its extension names."""
    format = picture_format(path)
    figure = draw(result, kind, **options).get_figure(root=True)
    assert figure is not None
    try:
        with replacing(path) as file:
            figure.savefig(file, format=format, dpi=150)
    finally:
        plt.close(figure)


def picture_format(path: PathLike) -> str:
    """The format that a path's extension names."""
    if extension(path) not in _FILE_FORMATS:
        raise InputError(f"{path}: end the name of a picture in .png, .svg or .pdf")
    return extension(path)
