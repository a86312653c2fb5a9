"""Names that tell a pool's models apart, and no longer than they need be."""

import re
from collections.abc import Sequence
from pathlib import Path

from qa_gui.io.files import is_archive


def path_prefixes(paths: Sequence[Path], names: Sequence[tuple[int, str]]) -> list[str]:
    """For each of the user's paths, the least of its parent folders that makes its models' names unique.

    names: (which path, name relative to it).
    """
    parents = [_parents(path) for path in paths]
    depths = [0] * len(paths)
    while True:
        found = [
            "".join(f"{part}/" for part in own[len(own) - depth :]) for own, depth in zip(parents, depths, strict=True)
        ]
        owners: dict[str, int] = {}
        clashing: set[int] = set()
        for root, name in names:
            if (other := owners.setdefault(found[root] + name, root)) != root:
                clashing |= {root, other}
        if not (deeper := [root for root in clashing if depths[root] < len(parents[root])]):
            return found
        for root in deeper:
            depths[root] += 1


def distinct_names(names: Sequence[str]) -> list[str]:
    """Names that can be written as UTF-8, with (2), (3) and so on after any that an archive holds twice."""
    taken: dict[str, None] = {}
    copies: dict[str, int] = {}
    for name in map(valid_text, names):
        candidate = name
        while candidate in taken:
            copies[name] = copies.get(name, 1) + 1
            candidate = f"{name} ({copies[name]})"
        taken[candidate] = None
    return list(taken)


def valid_text(text: str) -> str:
    """The text with ? for each byte of a file name that is not valid in the system's encoding."""
    return text.encode(errors="replace").decode()


def natural_order(name: str) -> tuple[str, str]:
    """A sort key that puts model_2 before model_10."""
    return re.sub(r"[0-9]+", lambda digits: digits[0].zfill(12), name), name


def _parents(path: Path) -> tuple[str, ...]:
    """The parts of a path that lie above its models' names."""
    holds_names = path.is_dir() or is_archive(path.name)
    return (path.resolve() if holds_names else path.parent.resolve()).parts[1:]
