"""The errors that callers are expected to handle."""


class InputError(Exception):
    """Something that the user gave cannot be used. The message is one line that names it and the cause."""


class Cancelled(Exception):
    """The user stopped the work."""


class OptionError(InputError):
    """An option's value does not fit this target, though it may fit another."""

    def __init__(self, message: str, option: str = "") -> None:
        super().__init__(message)
        self.option = option
