"""What the target's sequence predicts, whatever the source."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np

from qa_gui.arrays import Floats, Ints

DISTANCE_EDGES = np.concatenate([np.arange(4.5, 16, 0.75), [16.5, 17.5, 18.5, 20, 22, 24, 27, 30, 34, 40]])
"""Å: the inner edges of the bins of a predicted CA-CA distance. The first and last bins are open."""
DISTANCE_BINS = len(DISTANCE_EDGES) + 1

EMBEDDING_WIDTH = 32

ProfileKind = Literal["esm", "alignment", "sequence"]


@dataclass(frozen=True, eq=False)
class PairPriors:
    """Predictions for the residue pairs within one chain of L residues. Both arrays are symmetric."""

    distances: Floats
    """(L, L, DISTANCE_BINS) float32 probabilities."""
    pairing: Floats
    """(L, L) float32: the chance that two residues are bridge partners in a sheet."""

    def distances_of(self, first: Ints, second: Ints) -> Floats:
        """(n, DISTANCE_BINS) for these pairs of positions; NaN for a pair that has no prediction."""
        return self.distances[first, second]

    def closer_than(self, distance: float, rows: Ints | slice = slice(None)) -> Floats:
        """(rows, L): the chance that two CA atoms lie within `distance` Å, which is between 4.5 and 40."""
        place = np.interp(distance, DISTANCE_EDGES, np.arange(1, DISTANCE_BINS))
        return self.distances[rows] @ np.clip(place - np.arange(DISTANCE_BINS), 0, 1).astype(np.float32)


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
