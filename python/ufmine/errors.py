"""The errors that ufmine raises."""


class InputError(ValueError):
    """Data or options that make no sense. The message says what and where."""


class LimitError(RuntimeError):
    """A result would have more rows than `limit`. The message says which option to change."""
