"""The error that people are meant to read."""


class InputError(ValueError):
    """Input or settings that cannot be used. The message names the cause and is shown without a traceback."""
