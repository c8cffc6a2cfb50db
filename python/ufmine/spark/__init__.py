"""Exact itemsets of a Spark DataFrame, with the Rust engine at work on the executors.

On the driver, `layout` reads the frame's schema, `blocks` deals the transactions into cached blocks and runs passes
over them, and `search` chooses the passes. `tasks` is what runs on the executors.
"""

from ufmine.extras import needs_extra

with needs_extra("spark"):
    import pyspark  # noqa: F401

from ufmine.spark.mining import mine

__all__ = ["mine"]
