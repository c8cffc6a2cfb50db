"""How data get into and out of a `Database`. Names and formats end here; the core sees only arrays."""
