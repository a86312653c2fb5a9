"""What the target's sequence predicts, whatever the source."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, TypeVar

import numpy as np

from qa_gui.arrays import Floats, Ints
from qa_gui.kernels import kernel

DISTANCE_EDGES = np.concatenate([np.arange(4.5, 16, 0.75), [16.5, 17.5, 18.5, 20, 22, 24, 27, 30, 34, 40]])
"""Å: the inner edges of the bins of a predicted CA-CA distance. The first and last bins are open."""
DISTANCE_BINS = len(DISTANCE_EDGES) + 1

PARTNERS = 64
"""The pairs that are kept for each residue. A buried one has about this many others within lDDT's 15 Å."""
_NEARNESS = np.interp(np.append(DISTANCE_EDGES, 60), [8, 20], [1, 0]).astype(np.float32)
"""How much the chance of each bin counts towards a pair being kept."""
EMBEDDING_WIDTH = 32

_Result = TypeVar("_Result")

ProfileKind = Literal["esm", "alignment", "sequence"]


@dataclass(frozen=True, eq=False)
class PairPriors:
    """Predictions for each of one chain's L residues, and the K others that are likeliest to lie near it.

    K is at most PARTNERS, so that cost follows the chain's length. Any other pair is taken to lie far apart.
    """

    partners: Ints
    """(L, K) int16, ascending along each row."""
    levels: Ints
    """(L, K, DISTANCE_BINS + 1) uint8: the square roots of `distances` and then of `pairing`, from 0 to 255."""

    @classmethod
    def from_maps(cls, distances: Floats, pairing: Floats) -> "PairPriors":
        """From (L, L, DISTANCE_BINS) and (L, L) chances."""
        length = len(pairing)
        rows = np.arange(length)[:, None]
        nearness = distances @ _NEARNESS
        nearness[rows, np.clip(rows + np.arange(-1, 2), 0, length - 1)] = -1  # Bonds fix these.
        kept = min(PARTNERS, length)
        partners = np.sort(np.argpartition(-nearness, kept - 1, axis=1)[:, :kept], axis=1)
        chances = np.dstack([distances[rows, partners], pairing[rows, partners]])
        return cls(partners.astype(np.int16), np.rint(255 * np.sqrt(chances)).astype(np.uint8))

    def __len__(self) -> int:
        return len(self.partners)

    @property
    def distances(self) -> Floats:
        """(L, K, DISTANCE_BINS) float32: the chance of each bin of the CA distance."""
        squares = np.square(self.levels[..., :-1], dtype=np.float32)
        return squares / (squares @ np.ones((DISTANCE_BINS, 1), np.float32))

    @property
    def pairing(self) -> Floats:
        """(L, K) float32: the chance that two residues are bridge partners in a sheet."""
        return np.square(self.levels[..., -1] / np.float32(255))

    def within(self, distance: float) -> Floats:
        """(L, K): the chance that two CA atoms lie within `distance` Å, which is between 4.5 and 40."""
        place = np.interp(distance, DISTANCE_EDGES, np.arange(1, DISTANCE_BINS))
        return self.distances @ np.clip(place - np.arange(DISTANCE_BINS), 0, 1).astype(np.float32)

    def distances_of(self, first: Ints, second: Ints) -> Floats:
        """(n, DISTANCE_BINS) for these pairs of positions; NaN for a pair that has no prediction."""
        cells = self.cells(first, second)
        cells = np.where(cells < 0, self.cells(second, first), cells)
        return np.where(cells[:, None] < 0, np.nan, self.distances.reshape(-1, DISTANCE_BINS)[cells])

    def closer_than(self, distance: float, rows: Ints | slice = slice(None)) -> Floats:
        """(rows, L): `within`, as a map. It is 0 for the pairs that are not kept."""
        partners = self.partners[rows]
        chances = np.zeros((len(partners), len(self)), np.float32)
        np.put_along_axis(chances, partners, self.within(distance)[rows], axis=1)
        return chances

    def cells(self, first: Ints, second: Ints) -> Ints:
        """Where these pairs of positions lie in a flattened (L, K) array; -1 for one that is not kept."""
        first, second = np.broadcast_arrays(first, second)
        cells = np.empty(first.shape, np.int64)
        _find_cells(self.partners, first.astype(np.int64).ravel(), second.astype(np.int64).ravel(), cells.reshape(-1))
        return cells


def cached_per_chain(derive: Callable[[PairPriors], _Result]) -> Callable[[PairPriors], _Result]:
    """Keep the results for the chains in hand, whichever targets share them. Callers must not change them."""
    return lru_cache(maxsize=32)(derive)


@kernel
def _find_cells(partners: Ints, first: Ints, second: Ints, cells: Ints) -> None:
    count = partners.shape[1]
    for pair in range(len(cells)):
        row, wanted, below = first[pair], np.int16(second[pair]), 0
        for column in range(count - 1):
            below += partners[row, column] < wanted
        cells[pair] = row * count + below if partners[row, below] == wanted else -1


@dataclass(frozen=True, eq=False)
class Priors:
    """Predictions for a target of N positions. Arrays are float32."""

    profile: Floats
    """(N, 20): each row sums to 1. The HMM paper's SEQ."""
    indel: Floats
    """(N,): the share of an alignment's column that is gaps. PSFM is [profile * (1 - indel), indel]."""
    profile_kind: ProfileKind
    """ESM-2's distribution, an alignment's frequencies, or substitution-matrix pseudocounts of the lone sequence."""
    secondary: Floats
    """(N, 3): the chances of helix, strand and coil."""
    accessibility: Floats
    """(N,): expected relative accessibility, 0 to 1."""
    shape: Floats
    """(N, 17): the chance of each letter of the structural alphabet."""
    embedding: Floats
    """(N, EMBEDDING_WIDTH): the main axes of ESM-2's embedding, each with a spread of about 1. Zeros without ESM-2."""
    pairs: tuple[PairPriors, ...]
    """One for each chain of the target. Identical chains share one object."""
    predictor: Literal["esm", "builtin"]
    overrides: Mapping[str, str]
    """For "profile", "secondary" or "accessibility": the name of the user's file that replaced the prediction."""
