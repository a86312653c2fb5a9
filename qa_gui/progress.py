"""How long work reports on itself and is stopped."""

from collections.abc import Callable

Progress = Callable[[str, int, int], None]
"""Called with (stage in plain words, steps done, steps in all). It stops the work by raising `Cancelled`."""


def silent(stage: str, done: int, total: int) -> None:
    """A `Progress` that shows nothing and never cancels."""


def within(progress: Progress, place: str) -> Progress:
    """A `Progress` that says which part of a larger task is in hand."""
    return lambda stage, done, total: progress(f"{place}: {stage}", done, total)
