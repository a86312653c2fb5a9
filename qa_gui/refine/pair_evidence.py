"""What a pool's members and the sequence say about each CA distance: the inputs of the network `distances`."""

from dataclasses import dataclass

import numpy as np

from qa_gui.arrays import Array, Floats, Ints
from qa_gui.refine.aligned_pool import AlignedPool
from qa_gui.sequence import DISTANCE_EDGES
from qa_gui.structure import close_pairs, length

FAR = 30.0
"""Å: any longer distance counts as this."""
BIN_CENTRES = np.concatenate([[4], (DISTANCE_EDGES[1:] + DISTANCE_EDGES[:-1]) / 2, [45]]).astype(np.float32)
_BIN_WIDTHS = np.concatenate([[1], np.diff(DISTANCE_EDGES), [10]]).astype(np.float32)
_NEAR, _CROWDED = 16.0, 12.0
"""Å."""
_AGREEMENT_SCALES = (0.3, 1.0, 3.0)
"""Å."""
_ABSENT = -1e4
"""The log weight of a member that lacks either residue."""


@dataclass(frozen=True, eq=False)
class _ResidueEvidence:
    """(R, L) means over each residue's pairs, or (L,) where they are the same for all members."""

    agreement: Floats
    swelling: Floats
    likelihood: Floats
    spread: Floats
    crowding: Floats


class PairEvidence:
    """For the P pairs of residues that are near one another in any of R voting members."""

    def __init__(self, pool: AlignedPool) -> None:
        voters, ca = pool.voters, pool.ca[pool.voters]
        self._pool = pool
        self.first, self.second = first, second = _pairs_near_in_any(ca)
        distances = length(ca.take(first, axis=1) - ca.take(second, axis=1))
        self._known = ~np.isnan(distances)
        self._distances = np.fmin(distances, np.float32(FAR))
        quality = pool.quality[voters]
        weights = (
            pool.weights[voters, None] * (quality[:, first] * quality[:, second] + 1e-3) ** 2 * self._known + 1e-12
        )
        self._weights = (weights / weights.sum(axis=0)).astype(np.float32)
        self._mean = (self._weights * self._distances).sum(axis=0)
        self._log_spread = np.log(np.sqrt((self._weights * (self._distances - self._mean) ** 2).sum(axis=0)) + 0.1)
        self._chances = _predicted_chances(pool, first, second)
        self._log_density = np.log(self._chances / _BIN_WIDTHS + 3e-4)

        everything = slice(None)
        likelihood = self._log_density_at(everything, 0)
        self._residues = _ResidueEvidence(
            agreement=self._residue_means(self._support(everything, 1.0)),
            swelling=self._residue_means(np.tanh((self._distances - self._mean) / 2)),
            likelihood=self._residue_means(np.nan_to_num(likelihood - (self._weights * likelihood).sum(axis=0))),
            spread=self._residue_means(self._log_spread[None])[0],
            crowding=self._residue_sums(self._distances < _CROWDED),
        )

    def __len__(self) -> int:
        return len(self.first)

    def inputs(self, pairs: slice | Ints) -> dict[str, Array]:
        """For p of the pairs: (p, R, features) `features`, (p, R) `distances` and `log_weights`, and (p, bins) `prior`.

        The last is the log density that the sequence gives each bin of the distance, or 0 where it gives none.
        """
        columns = np.broadcast_arrays(*self._of_pool(pairs), *self._of_residues(pairs), *self._of_sequence(pairs))
        return {
            "features": np.array(columns, np.float32).T,
            "distances": self._distances[:, pairs].T,
            "log_weights": np.where(self._known[:, pairs], np.log(self._weights[:, pairs]), np.float32(_ABSENT)).T,
            "prior": np.nan_to_num(self._log_density[pairs]),
        }

    def _of_pool(self, pairs: slice | Ints) -> list[Array]:
        """How each member's distance stands among the others'."""
        distances, weights, votes = (
            self._distances[:, pairs],
            self._weights[:, pairs],
            self._pool.votes[self._pool.voters],
        )
        model = self._pool.model
        first, second = self.first[pairs], self.second[pairs]
        apart = np.where(model.chain[first] == model.chain[second], model.position[second] - model.position[first], 100)
        return [
            distances,
            np.arcsinh(distances - self._mean[pairs]),
            self._mean[pairs],
            self._log_spread[pairs],
            *(self._support(pairs, scale) for scale in _AGREEMENT_SCALES),
            np.log(weights + 1e-3),
            np.log(votes)[:, None],
            np.log(votes.sum()),
            np.log(apart),
            apart == 1,
            apart == 2,
        ]

    def _of_residues(self, pairs: slice | Ints) -> list[Array]:
        """How far each member is to be trusted at the two residues, and as a whole."""
        pool, residues, weights = self._pool, self._residues, self._weights[:, pairs]

        def at_ends(values: Floats) -> list[Floats]:
            first, second = values[..., self.first[pairs]], values[..., self.second[pairs]]
            return [np.minimum(first, second), np.maximum(first, second)]

        quality, means = pool.quality[pool.voters], pool.means[pool.voters, None]
        single, plddt = (pool.track(name)[pool.voters] for name in ("quality_single", "plddt"))
        tracks = [_logit(quality), _logit(single), _logit(plddt), pool.ordered, *vars(residues).values()]
        return [
            *(end for track in tracks for end in at_ends(track)),
            *(end - (weights * end).sum(axis=0) for end in at_ends(quality)),
            means,
            means - means.max(),
            np.isnan(np.fmax.reduce(plddt, axis=1, keepdims=True)),
            residues.agreement.mean(axis=1, keepdims=True),
            residues.swelling.mean(axis=1, keepdims=True),
        ]

    def _of_sequence(self, pairs: slice | Ints) -> list[Array]:
        """NaN between chains."""
        chances = self._chances[pairs]
        mean = chances @ BIN_CENTRES
        return [
            self._log_density_at(pairs, 0),
            self._log_density_at(pairs, 0.8) - self._log_density_at(pairs, -0.8),
            np.arcsinh(mean - self._distances[:, pairs]),
            np.log(np.sqrt(np.maximum(chances @ BIN_CENTRES**2 - mean**2, 0)) + 0.1),
        ]

    def _log_density_at(self, pairs: slice | Ints, offset: float) -> Floats:
        bins = np.searchsorted(DISTANCE_EDGES, self._distances[:, pairs] + offset)
        return np.take_along_axis(self._log_density[pairs].T, bins, axis=0)

    def _support(self, pairs: slice | Ints, scale: float) -> Floats:
        """(R, p): the share of the other members' weight that lies within about `scale` Å of each one's distance."""
        distances, weights = self._distances[:, pairs] / np.float32(scale), self._weights[:, pairs]
        near = sum(weight / (1 + (distances - other) ** 2) for weight, other in zip(weights, distances, strict=True))
        return (near - weights + 0.01) / (1.02 - weights)

    def _residue_sums(self, values: Array) -> Floats:
        ends, size = (self.first, self.second), len(self._pool.model)
        return np.array([sum(np.bincount(end, row, size) for end in ends) for row in values], np.float32)

    def _residue_means(self, values: Floats) -> Floats:
        return self._residue_sums(values) / np.maximum(self._residue_sums(np.ones((1, len(self)))), 1)


def _pairs_near_in_any(ca: Floats) -> tuple[Ints, Ints]:
    codes = []
    for points in ca:
        rows = np.flatnonzero(~np.isnan(points[:, 0]))
        first, second = close_pairs(points[rows], _NEAR)
        codes.append(rows[first] * len(points) + rows[second])
    return np.divmod(np.unique(np.concatenate(codes)), ca.shape[1])


def _predicted_chances(pool: AlignedPool, first: Ints, second: Ints) -> Floats:
    """(P, bins), NaN for a pair that the sequence says nothing about."""
    model, priors, target = pool.model, pool.assessment.priors, pool.assessment.target
    chances = np.full((len(first), len(BIN_CENTRES)), np.nan, np.float32)
    within = model.position - target.starts[model.chain]
    for chain, predicted in enumerate(priors.pairs if priors else ()):
        own = (model.chain[first] == chain) & (model.chain[second] == chain)
        chances[own] = predicted.distances_of(within[first[own]], within[second[own]])
    return chances


def _logit(p: Floats) -> Floats:
    return np.log((p + 0.01) / (1.01 - p))
