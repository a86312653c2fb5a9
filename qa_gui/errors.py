"""The errors that callers are expected to handle."""


class InputError(Exception):
    """Something that the user gave cannot be used. The message is one line that names it and the cause."""


class Cancelled(Exception):
    """The user stopped the work."""
