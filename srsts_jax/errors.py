"""The error that commands report as one line, with no traceback."""


class InputError(ValueError):
    """A file, setting or argument cannot be used. The message names it and says why."""
