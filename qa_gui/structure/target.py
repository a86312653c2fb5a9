"""The protein that a pool's models are models of."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from qa_gui.arrays import Floats, Ints
from qa_gui.structure.model import Model
from qa_gui.structure.residues import encode


@dataclass(frozen=True)
class Target:
    """One sequence a chain, in the 20 standard letters. Positions run through the chains in order, N in all."""

    sequences: tuple[str, ...]

    def __len__(self) -> int:
        return sum(map(len, self.sequences))

    @cached_property
    def types(self) -> Ints:
        """(N,) int8."""
        return encode("".join(self.sequences))

    @cached_property
    def starts(self) -> Ints:
        """(chains + 1,): each chain's first position, then N."""
        return np.cumsum([0, *map(len, self.sequences)])

    @cached_property
    def chain_slices(self) -> tuple[slice, ...]:
        """Each chain's positions."""
        return tuple(slice(start, stop) for start, stop in pairwise(self.starts.tolist()))

    @cached_property
    def chain(self) -> Ints:
        """(N,) int16: each position's chain."""
        return np.repeat(np.arange(len(self.sequences), dtype=np.int16), np.diff(self.starts))

    def spread(self, model: Model, values: Floats) -> Floats:
        """A placed model's (L, ...) values on the target's (N, ...) positions, NaN where it has no residue."""
        spread = np.full((len(self), *values.shape[1:]), np.nan, np.float32)
        spread[model.position] = values
        return spread
