"""One protein structure as flat arrays."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, fields, replace
from functools import lru_cache
from itertools import chain, count
from string import ascii_lowercase, ascii_uppercase
from typing import TypeVar

import numpy as np

from qa_gui.arrays import Bools, Floats, Ints, Strings
from qa_gui.structure.residues import CA, CB, D_RESIDUE_NAMES, GLY, HAS_SLOT, C, N, O, decode

LONGEST_CA_STEP = 4.5
"""Å. Consecutive CA atoms lie 3.8 apart; a longer step than this is a chain break."""

_Result = TypeVar("_Result")


def cached_per_model(derive: "Callable[[Model], _Result]") -> "Callable[[Model], _Result]":
    """Keep the results for the few models in hand, since many scores ask for the same. Callers must not change them."""
    return lru_cache(maxsize=16)(derive)


@dataclass(frozen=True, eq=False)
class Model:
    """The amino acids of one structure, L rows in all, chain after chain. Every residue has a CA.

    Arrays are C-contiguous, of the stated types, and never changed in place.
    """

    xyz: Floats
    """(L, 14, 3) float32, Å, in the slots of `residues.ATOM_NAMES`; 0 where an atom is absent."""
    present: Bools
    """(L, 14)."""
    types: Ints
    """(L,) int8, indices into `residues.AMINO_ACIDS`."""
    chain: Ints
    """(L,) int16, indices into `chain_names`. Once the model is placed, these are the target's chains."""
    position: Ints
    """(L,) int32, ascending: each residue's index in the target once the model is placed, its own index before."""
    number: Ints
    """(L,) int32, as in the user's file."""
    insertion: Strings
    """(L,) insertion codes as in the user's file, '' for none."""
    b_column: Floats
    """(L,) float32, the CA's B value as in the user's file; NaN for none."""
    file_index: Ints
    """(L,) int32: each residue's index among all those of its file, ligands included. See `Structure`."""
    chain_names: tuple[str, ...]
    """As in the user's file, but for chains that share an id there: see `distinct_chain_names`."""
    unusual: tuple[tuple[int, str], ...] = ()
    """The `file_index` and name of each residue that `types` gives only roughly: D, modified or user-defined."""

    def __len__(self) -> int:
        return len(self.types)

    @property
    def sequence(self) -> str:
        return decode(self.types)

    @property
    def ca(self) -> Floats:
        """(L, 3)."""
        return np.ascontiguousarray(self.xyz[:, CA])

    @property
    @cached_per_model
    def linked(self) -> Bools:
        """(L,): whether a residue is bonded to the row before it."""
        step, linked = self.xyz[1:, CA] - self.xyz[:-1, CA], np.zeros(len(self), bool)
        follows = (self.chain[1:] == self.chain[:-1]) & (self.position[1:] == self.position[:-1] + 1)
        linked[1:] = follows & (np.vecdot(step, step) < LONGEST_CA_STEP**2)
        return linked

    @property
    @cached_per_model
    def has_backbone(self) -> bool:
        """Whether most residues have N, C and O."""
        return bool(self.present[:, [N, C, O]].all(axis=1).mean() > 0.5)

    @property
    @cached_per_model
    def has_side_chains(self) -> bool:
        """Whether it has a backbone and most of the atoms beyond CB."""
        expected = HAS_SLOT[self.types, CB + 1 :].sum()
        return self.has_backbone and bool(self.present[:, CB + 1 :].sum() >= 0.5 * expected)

    @property
    def cb(self) -> Floats:
        """(L, 3): CB where there is one, else CA."""
        return np.where((self.present[:, CB] & (self.types != GLY))[:, None], self.xyz[:, CB], self.xyz[:, CA])

    @property
    @cached_per_model
    def handedness(self) -> Ints:
        """(L,) int8, as its name says: 1 for a standard residue, -1 for a D one, and 0 for any other."""
        handedness = np.ones(len(self), np.int8)
        for index, name in self.unusual:
            handedness[self.file_index == index] = -(name in D_RESIDUE_NAMES)
        return handedness

    def take(self, rows: Ints | Bools) -> "Model":
        """The model with only these residues."""
        return replace(self, **{name: getattr(self, name)[rows] for name in _ROW_FIELDS})


_ROW_FIELDS = [field.name for field in fields(Model) if field.name not in ("chain_names", "unusual")]


def distinct_chain_names(names: Sequence[str], taken: Iterable[str] = ()) -> tuple[str, ...]:
    """Of chains that share an id, the first keeps it and the others get spare letters. So do all that have none."""
    if len(set(names)) == len(names):
        return tuple(names)
    used = {*names, *taken}
    options = chain(ascii_uppercase, ascii_lowercase, (f"chain{number}" for number in count(1)))
    spare = (option for option in options if option not in used)
    return tuple(name if name and name not in names[:at] else next(spare) for at, name in enumerate(names))
