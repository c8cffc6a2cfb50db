"""From files to the makings of a database. The kind of each file is told from its first bytes, then from its text.

Readers that need pyarrow are imported only when their format turns up.
"""

import io

import numpy as np

from ufmine.errors import InputError
from ufmine.io.arrays import from_matrix
from ufmine.io.combine import combine
from ufmine.io.content import Source, opened, source_name
from ufmine.io.loaded import Loaded, Options
from ufmine.io.text import from_text
from ufmine.io.workbook import from_xlsx


def from_files(sources: list[Source], options: Options) -> Loaded:
    """All of these files as one database."""
    if not sources:
        raise InputError("there is no file to read")
    parts = [_from_file(source, options) for source in sources]
    if len(parts) == 1 and not options.per_file:
        return parts[0]
    return combine(parts, [*map(source_name, sources)], options)


def _from_file(source: Source, options: Options) -> Loaded:
    with opened(source, options.encoding) as content:
        if content.binary == "parquet":
            from ufmine.io.parquet import from_parquet

            return from_parquet(content.data, options)
        if content.binary:
            return (_from_npy if content.binary == "npy" else from_xlsx)(content.data, options)
        if (ending := content.extension) in ("parquet", "xlsx", "npy", "xls"):
            raise InputError("save it as .xlsx or CSV" if ending == "xls" else f"this is not a whole .{ending} file")
        return from_text(content.text(), ending, options)


def _from_npy(data: bytes, options: Options) -> Loaded:
    """A matrix with a column for each item, or a structured array as a table."""
    try:
        array = np.load(io.BytesIO(data), allow_pickle=False)
    except Exception as error:  # numpy's reader of headers raises half a dozen kinds.
        raise InputError(f"cannot read the array: {error}") from None
    if array.dtype.names or options.roles or options.ignore or options.layout not in (None, "wide"):
        from ufmine.io import frames, tables

        is_matrix = array.ndim == 2 and not array.dtype.names
        return tables.from_table(frames.as_table(dict(enumerate(array.T)) if is_matrix else array), options)
    return from_matrix(array, None)._replace(notes=("matrix",))
