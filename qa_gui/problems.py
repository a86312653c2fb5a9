"""What can be wrong with one file or model while the rest of its pool is fine."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Problem:
    code: str
    """Its kind, such as `unreadable`. Programs go by this, and never by the cause."""
    name: str
    """Of the file or model."""
    cause: str
    """One line, in plain words."""
    ranked: bool = False
    """Whether the model is in the pool all the same."""
