"""The models of one target."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from qa_gui.io import EXPERIMENT, Entry
from qa_gui.matching.numbering import Numbering, pool_numbering
from qa_gui.problems import Problem
from qa_gui.structure import Model, Target


@dataclass(frozen=True, eq=False)
class Pool:
    """What was read, before any score."""

    target: Target
    entries: tuple[Entry, ...]
    """In order of name, and then any that were added."""
    problems: tuple[Problem, ...] = ()
    """With the files. Where the paths hold several pools, the first lists the files that belong to none."""
    native: Model | None = None
    """Placed on the target. It has no part in choosing the target."""
    notes: tuple[str, ...] = ()
    """Sentences about the reading as a whole, such as which copies were left out."""
    table_notes: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """The same about each table of the user's own scores, by its file's name."""
    label: str = ""
    """What tells this pool from others read with it, such as `K12A`; empty if it is alone."""
    job: str = ""
    """Its name among those others, as the predictor's files or its own give it."""
    paths: tuple[Path, ...] = ()
    """What the user opened."""
    inputs: frozenset[str] = frozenset()
    """The files that it was made from. Nothing may be written over them."""

    def __len__(self) -> int:
        return len(self.entries)

    @cached_property
    def has_partners(self) -> bool:
        """Whether any model has a nucleic acid, a ligand or an ion."""
        # Entries share their records of residues, so each kind of file is looked at once.
        distinct = {id(entry.extras.residues): entry.extras for entry in self.entries if entry.extras}
        return any(extras.has_partners for extras in distinct.values())

    @cached_property
    def numbering(self) -> Numbering:
        """The chain names and residue numbers that most of the pool's files use."""
        files = [entry for entry in self.entries if entry.source != EXPERIMENT and not entry.is_made]
        return pool_numbering(self.target, [entry.model for entry in files or self.entries])
