"""Several files as one database."""

from typing import Any

import numpy as np

from ufmine.errors import InputError
from ufmine.io.arrays import Integers, from_entries, in_natural_order
from ufmine.io.loaded import Loaded, Options, explaining
from ufmine.phrases import counted


def combine(parts: list[Loaded], files: list[str], options: Options) -> Loaded:
    """The transactions of all parts in order, or with `per_file`, one transaction for each part."""
    notes = [counted(len(parts), "file"), *dict.fromkeys(note for part in parts for note in part.notes[:4])][:8]
    sizes = [len(part.core) for part in parts]
    if options.per_file:
        targets: Integers = np.repeat(np.arange(len(parts)), sizes)
        row_count = len(parts)
        notes[0] += " as transactions"
    else:
        targets = _shared_transactions(parts, files, options)
        row_count = int(targets.max(initial=-1)) + 1
        if row_count < len(targets):
            notes.append("ids shared between files merged")
    names, item_maps = _shared_names(parts)
    offsets, ids, probabilities = zip(*(part.core.to_csr() for part in parts), strict=True)
    rows = np.repeat(targets.astype(np.uint32), np.concatenate([np.diff(starts) for starts in offsets]))
    item_ids = np.concatenate([moved[local] for moved, local in zip(item_maps, ids, strict=True)])

    def place(row: int, item: int) -> str:
        last = np.flatnonzero(targets == row)[-1]
        return f"{files[np.searchsorted(np.cumsum(sizes), last, 'right')]}, item {names[item]!r}"

    with explaining(place):
        core = from_entries(rows, item_ids, np.concatenate(probabilities), (row_count, len(names)), options.duplicates)
    return Loaded(core, names, tuple(notes))


def _shared_names(parts: list[Loaded]) -> tuple[list[Any], list[Integers]]:
    """All names, and for each part its items' ids among them. Beside a file of text, an integer is its spelling."""
    spelled = any(part.names and all(isinstance(name, str) for name in part.names) for part in parts)
    ids: dict[Any, int] = {}
    maps: list[Integers] = [
        np.array([ids.setdefault(str(name) if spelled else name, len(ids)) for name in part.names], np.uint32)
        for part in parts
    ]
    if all(part.notes[:1] == ("wide table",) for part in parts):
        return list(ids), maps
    names, moved = in_natural_order(list(ids))
    return names, [moved[local] for local in maps]


def _shared_transactions(parts: list[Loaded], files: list[str], options: Options) -> Integers:
    """Where each part's transactions go. Long tables that were cut into files share their ids."""
    if options.shared_ids == "separate" or any(part.ids is None for part in parts):
        return np.arange(sum(len(part.core) for part in parts))
    import pyarrow as pa

    from ufmine.io.labels import labels_of

    ids = [part.ids.cast(pa.large_string()) for part in parts if part.ids is not None]
    starts: dict[str, str] = {}
    for file, own in zip(files, ids, strict=True):
        if options.shared_ids is None and len(own) > 1:
            if (first := own[0].as_py()) in starts:
                raise InputError(
                    f"{starts[first]} and {file} both start with transaction {first!r}: say whether an id means the "
                    'same in every file, with shared_ids="merge", or not, with shared_ids="separate"'
                )
            starts[first] = file
    return labels_of(pa.chunked_array(ids)).codes
