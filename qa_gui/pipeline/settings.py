"""Everything that a user can choose about an assessment."""

import os
from collections.abc import Callable
from dataclasses import dataclass, fields
from numbers import Integral, Real
from pathlib import Path
from typing import Any, Literal, get_args

from qa_gui.errors import InputError

PriorSource = Literal["esm", "builtin"]
BReading = Literal["auto", "plddt", "error", "ignore"]

_FILES = ("native", "sequence", "profile", "secondary", "accessibility", "templates", "columns", "esm_folder")
_ALLOWED: dict[str, tuple[str, Callable[[Any], bool]]] = {
    "priors": (f"one of {', '.join(get_args(PriorSource))}", lambda value: value in get_args(PriorSource)),
    "b_column": (f"one of {', '.join(get_args(BReading))}", lambda value: value in get_args(BReading)),
    "template_identity": ("a share from 0 to 1", lambda value: isinstance(value, Real) and 0 <= float(value) <= 1),
    "jobs": (
        "a whole number of 1 or more",
        lambda value: value is None or (isinstance(value, Integral) and int(value) > 0),
    ),
    "seed": ("a whole number of 0 or more", lambda value: isinstance(value, Integral) and int(value) >= 0),
}
"""What a setting may be, in words and as a test."""


@dataclass(frozen=True)
class Settings:
    native: Path | None = None
    """An experimental structure to compare with. It is never an input to any score."""
    sequence: Path | None = None
    """A FASTA file of the target. Without it, the target is made from the models."""
    priors: PriorSource = "esm"
    """What predicts from the sequence. builtin also serves where ESM-2 cannot be had."""
    esm_folder: Path | None = None
    """ESM-2's weights. Without it, they are downloaded once."""
    profile: Path | None = None
    secondary: Path | None = None
    accessibility: Path | None = None
    templates: Path | None = None
    """A template library, or a folder of structures, on which the HMM is trained for this target."""
    template_identity: float = 1.0
    """Templates more identical to the target than this share are left out."""
    region: str | None = None
    """Rank by these residues alone, as in "A:10-120,B", or by one interface, as in "A/B"."""
    b_column: BReading = "auto"
    columns: Path | None = None
    """A table of the user's own scores."""
    scores: tuple[str, ...] | None = None
    """Compute only these columns and what they need. None is all."""
    jobs: int | None = None
    """Threads. None is one for each processor."""
    seed: int = 0
    cache: bool = True

    def __post_init__(self) -> None:
        for name in _FILES:
            if (path := getattr(self, name)) is not None:
                object.__setattr__(self, name, Path(path).expanduser().absolute())
        if self.scores is not None:
            names = self.scores.replace(",", " ").split() if isinstance(self.scores, str) else self.scores
            object.__setattr__(self, "scores", tuple(names))
        for name, (words, allows) in _ALLOWED.items():
            if not allows(value := getattr(self, name)):
                raise InputError(f"{name} is {words}, and cannot be {value!r}.")
            if isinstance(value, Real):  # numpy's numbers cannot be saved
                object.__setattr__(self, name, int(value) if isinstance(value, Integral) else float(value))

    @property
    def files(self) -> list[Path]:
        """The files and folders that it names."""
        return [path for name in _FILES if (path := getattr(self, name))]

    @property
    def residue_region(self) -> str | None:
        """The region, unless it is an interface. The estimates of quality are then its expected lDDT-CA."""
        return None if "/" in (self.region or "") else self.region

    @property
    def threads(self) -> int:
        available = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        return self.jobs or available or 1

    def to_json(self) -> dict[str, Any]:
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        return {name: str(value) if isinstance(value, Path) else value for name, value in values.items()}

    @classmethod
    def from_json(cls, values: dict[str, Any]) -> "Settings":
        """Settings that this release does not have, and values that it does not allow, are passed over."""
        known = {field.name: values[field.name] for field in fields(cls) if field.name in values}
        return cls(**{name: value for name, value in known.items() if name not in _ALLOWED or _ALLOWED[name][1](value)})
