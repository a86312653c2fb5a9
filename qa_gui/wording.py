"""Counts, lists and users' names, as a sentence has them."""

from collections.abc import Sequence
from pathlib import Path


def format_count(count: int, noun: str) -> str:
    """As in "1 model" and "1,200 models"."""
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def join_words(words: Sequence[str]) -> str:
    """As in "H, I and K"."""
    return f"{', '.join(words[:-1])} and {words[-1]}" if len(words) > 1 else "".join(words)


def printable(text: str) -> str:
    """With a placeholder for each character that a page cannot hold, as in a file name of another encoding."""
    return "".join(letter if letter.isprintable() else "\ufffd" for letter in text)


def pool_title(paths: Sequence[Path]) -> str:
    first = paths[0].absolute()
    # Many folders are called just "models", so the folder above names them.
    name = f"{first.parent.name}/{first.name}" if first.name.lower() in ("models", "decoys", "output") else first.name
    return name if len(paths) == 1 else f"{name} and {len(paths) - 1:,} more"
