"""An mUF-tree as text and in Graphviz's language. Both take the nodes from left to right, parents first.

Invariant: an item's name is only ever shown. Neither drawing recurses, since a path is as long as a record.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise

from ufmine.muf.parts import HeaderEntry, Node


def as_text(nodes: Sequence[Node]) -> str:
    """A line for each branch. An only child follows its parent on the same line."""
    children = Counter(node.parent for node in nodes)
    undrawn = children.copy()
    margins: dict[int | None, str] = {None: ""}
    pieces = ["root"]
    for node in nodes:
        margin = margins[node.parent]
        undrawn[node.parent] -= 1
        if node.parent is not None and children[node.parent] == 1:
            pieces.append(f" ─ {node}")
        else:
            fork, below = ("├─", "│  ") if undrawn[node.parent] else ("└─", "   ")
            pieces.append(f"\n{margin}{fork} {node}")
            margin += below
        margins[node.number] = margin
    return "".join(pieces)


def as_graphviz(nodes: Iterable[Node], linked: Iterable[HeaderEntry]) -> str:
    """A directed graph, with the node-links of the `linked` entries dashed."""
    lines = ["digraph muf_tree {", "  ordering=out;", "  node [shape=box, style=rounded];", "  root;"]
    for node in nodes:
        lines.append(f'  N{node.number} [label="N{node.number}\\n{_escaped(str(node.label))}:{node.frequency}"];')
        lines.append(f"  {'root' if node.parent is None else f'N{node.parent}'} -> N{node.number};")
    links = (link for entry in linked for link in pairwise(entry.nodes))
    lines.extend(f"  N{node} -> N{following} [style=dashed, constraint=false];" for node, following in links)
    return "\n".join([*lines, "}\n"])


def _escaped(text: str) -> str:
    """Graphviz reads backslashes and HTML entities in a quoted label."""
    return text.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")
