"""What a user adds to a model."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Mark:
    starred: bool = False
    note: str = ""
