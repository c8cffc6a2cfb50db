"""Seeded generators of synthetic databases. The same arguments always give the same database."""

from ufmine.datasets.generators import Distribution, bimodal, quest
from ufmine.datasets.notation import from_name

__all__ = ["Distribution", "bimodal", "from_name", "quest"]
