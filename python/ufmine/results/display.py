"""A result for the eye: its summary, a table of text, and a table of HTML.

Invariant: an item's name is only ever shown, never obeyed as markup or as a terminal's control sequence.
"""

import math
from collections.abc import Hashable, Iterable
from html import escape
from typing import TYPE_CHECKING, Any

from ufmine.phrases import counted

if TYPE_CHECKING:
    from ufmine.results.base import Result

REPR_ROWS = 10
_NOTEBOOK_ROWS = 20


def printable(text: str) -> str:
    """Text with each control character spelled out, as in `\\n` or `\\x1b`."""
    return text if text.isprintable() else "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def item_text(name: Hashable) -> str:
    """An item's name, in quotes where it would otherwise run into its neighbours."""
    text = printable(str(name))
    return f'"{text}"' if "," in text or not text or text != text.strip() else text


def items_text(names: Iterable[Hashable]) -> str:
    """Several names, as in `fever, cough`."""
    return ", ".join(map(item_text, names))


def pattern_text(names: Iterable[Hashable], lower: Iterable[float], upper: Iterable[float]) -> str:
    """Items with their ranges, as in `fever[0.7-0.9] cough[0.4-0.5]`."""
    labels = zip(names, lower, upper, strict=True)
    return " ".join(f"{item_text(name)}[{_end_text(low)}-{_end_text(high)}]" for name, low, high in labels)


def _end_text(probability: float) -> str:
    """All the digits of whole millionths, and never an exponent, whose sign would read as the dash."""
    text = f"{probability:.6f}".rstrip("0")
    return f"{text}0" if text.endswith(".") else text


def summary(result: "Result") -> str:
    """One line on what a result holds and which options chose it."""
    options = ", ".join(f"{name}={_option_text(value)}" for name, value in result.thresholds.items())
    text = counted(len(result), result.noun)
    if result.transactions is not None:
        text += f" in {counted(result.transactions, 'transaction')}"
    return printable("; ".join(filter(None, [f"{text} ({options})" if options else text, result._remark()])))


def lines(result: "Result", most_rows: int) -> list[str]:
    """The first rows as aligned text under a header, and how many more there are."""
    if not len(result):
        return []
    *numbers, labels = _cells(result, most_rows)
    widths = [max(map(len, column)) for column in numbers]
    aligned = [[cell.rjust(width) for cell in column] for column, width in zip(numbers, widths, strict=True)]
    return ["  ".join(row) for row in zip(*aligned, labels, strict=True)] + _rest(result, most_rows)


def html(result: "Result") -> str:
    """The summary and the first rows, for a notebook."""
    rows = []
    for at, (*numbers, label) in enumerate(zip(*_cells(result, _NOTEBOOK_ROWS), strict=True)):
        tag = "td" if at else "th"
        cells = "".join(f'<{tag} style="text-align: right">{_html_text(cell)}</{tag}>' for cell in numbers)
        rows.append(f'<tr>{cells}<{tag} style="text-align: left">{_html_text(label)}</{tag}></tr>')
    table = f"<table><thead>{rows[0]}</thead><tbody>{''.join(rows[1:])}</tbody></table>"
    rest = "".join(f"<p>{line}</p>" for line in _rest(result, _NOTEBOOK_ROWS))
    # The classes keep MathJax from reading a name between dollar signs as a formula.
    return f'<div class="tex2jax_ignore mathjax_ignore"><p>{_html_text(summary(result))}</p>{table}{rest}</div>'


def _html_text(text: str) -> str:
    return escape(text).replace("$", "<span>$</span>")


def _option_text(value: Any) -> str:
    return f"{value:.10g}" if isinstance(value, float) else repr(value)


def _cells(result: "Result", most_rows: int) -> list[list[str]]:
    """The columns of the table, each under its header. The labels come last, since their lengths vary."""
    head = result[:most_rows]
    numbers = [[name, *_number_cells(head[name].tolist())] for name in head._shown if name in head.columns]
    return [*numbers, [result.noun, *(printable(head._label(row)) for row in head._rows())]]


def _number_cells(values: list[float]) -> list[str]:
    """Numbers with their points in line, and with three digits of the smallest, within reason."""
    finite = [abs(value) for value in values if math.isfinite(value) and value]
    if all(value == int(value) for value in finite):
        return [f"{value:,.0f}" for value in values]
    decimals = min(max(2 - math.floor(math.log10(min(finite))), 2), 6)
    return [f"{value:.1e}" if 0 < abs(value) < 1e-6 else f"{value:,.{decimals}f}" for value in values]


def _rest(result: "Result", most_rows: int) -> list[str]:
    return [f"... and {len(result) - most_rows:,} more"] if len(result) > most_rows else []
