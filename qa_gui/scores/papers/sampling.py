"""Ranking a pool under many random weightings of its scores (sampling paper, "Sampling Process")."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from qa_gui.arrays import Floats, Ints

SAMPLES = 1000
"""K in the paper."""
SAMPLED_SCORES = ("opus_ca", "opus_psp", "dfire", "rapdf", "cheng", "rbf1", "rbf2")
"""The paper's seven."""
QUANTILES = {"rank_best": 0.0, "rank_q1": 0.25, "rank_median": 0.5, "rank_q3": 0.75, "rank_worst": 1.0}

_CELLS_AT_ONCE = 1 << 19


def z_scores(scores: Floats) -> Floats:
    """Standardise each column of (models, scores), in which higher is better and NaN is missing.

    A score with no spread gets 0. A model that lacks a score gets the mean of the z-scores that it has.
    """
    z = np.full(scores.shape, np.nan)
    for column, values in enumerate(np.asarray(scores, np.float64).T):
        # Summing in sorted order makes the result independent of the order of the files, to the last bit.
        known = np.sort(values[np.isfinite(values)])
        if len(known):
            varies = known[-1] - known[0] > 1e-6 * np.abs(known).max()
            z[:, column] = (values - known.mean()) / (known.std() if varies else np.inf)
    present = np.isfinite(z)
    own_mean = np.where(present, z, 0).sum(axis=1) / np.maximum(present.sum(axis=1), 1)
    return np.where(present, z, own_mean[:, None])


def draw_weights(scores: int, seed: int = 0, samples: int = SAMPLES) -> Floats:
    """(samples, scores), uniform from 0 to 1. Fewer samples with the same seed are the first rows of more."""
    return np.random.default_rng(seed).random((samples, scores))


@dataclass(frozen=True, eq=False)
class Sampling:
    """A pool's ranks under each set of weights. Rank 1 is best, and equal models share the better rank."""

    z: Floats
    """(models, scores), from `z_scores`."""
    weights: Floats
    """(samples, scores): from `draw_weights`, or any others."""
    names: tuple[str, ...] = ()
    """The scores' names."""

    def ranks(self) -> Ints:
        """(samples, models)."""
        return self._distinct_ranks()[:, self._distinct[1]].astype(np.int32)

    def ranks_of(self, model: int) -> Ints:
        """(samples,): one model's ranks, in time linear in the pool. Their histogram is the paper's figure 3."""
        _, row_of, copies = self._distinct
        repeated = np.flatnonzero(copies > 1)
        ranks = []
        for sums in self._weighted_sums():
            better = sums > sums[:, row_of[model], None]
            ranks.append(1 + np.count_nonzero(better, axis=1) + better[:, repeated] @ (copies[repeated] - 1))
        return np.concatenate(ranks)

    def features(self) -> dict[str, Floats]:
        """Each (models,): the five QUANTILES and r_top as ranks, and f_top as the share of samples at r_top."""
        ranks = self._distinct_ranks()
        step = max(1, _CELLS_AT_ONCE // len(ranks))
        blocks = [rank_features(ranks[:, start : start + step]) for start in range(0, ranks.shape[1], step)]
        return {name: np.concatenate([block[name] for block in blocks])[self._distinct[1]] for name in blocks[0]}

    @cached_property
    def _distinct(self) -> tuple[Floats, Ints, Ints]:
        """The distinct rows of z in sorted order, each model's row among them, and each row's number of copies."""
        rows, row_of, copies = np.unique(self.z.astype(np.float32), axis=0, return_inverse=True, return_counts=True)
        return np.ascontiguousarray(rows.T), row_of.ravel(), copies

    def _weighted_sums(self) -> Iterator[Floats]:
        """(some samples, distinct rows) at a time."""
        z = self._distinct[0]
        step = max(1, _CELLS_AT_ONCE // z.shape[1])
        for start in range(0, len(self.weights), step):
            yield self.weights[start : start + step].astype(np.float32) @ z

    def _distinct_ranks(self) -> Ints:
        copies = self._distinct[2]
        ranks = np.empty((len(self.weights), len(copies)), np.min_scalar_type(len(self.z)))
        start = 0
        for sums in self._weighted_sums():
            order = np.argsort(-sums, axis=1)
            ahead = copies[order].cumsum(axis=1) - copies[order]
            in_order = 1 + _first_of_run(np.take_along_axis(sums, order, axis=1), ahead)
            np.put_along_axis(ranks[start : start + len(sums)], order, in_order, axis=1)
            start += len(sums)
        return ranks


def rank_features(ranks: Ints) -> dict[str, Floats]:
    """The paper's seven features of (samples, models) ranks. Where ranks tie for most frequent, r_top is the best."""
    samples, models = ranks.shape
    ordered = np.sort(ranks.T.astype(np.int32), axis=1)
    places = np.arange(samples)
    run_length = 1 + places - _first_of_run(ordered, places)
    peak = np.arange(models), run_length.argmax(axis=1)
    quantiles = {name: ordered[:, round(share * (samples - 1))].astype(float) for name, share in QUANTILES.items()}
    return quantiles | {"f_top": run_length[peak] / samples, "r_top": ordered[peak].astype(float)}


def _first_of_run(ordered: Floats | Ints, rising: Ints) -> Ints:
    """For each cell of sorted rows, the value of `rising` at the first cell of its run of equal values."""
    starts = np.ones(ordered.shape, bool)
    starts[:, 1:] = ordered[:, 1:] != ordered[:, :-1]
    return np.maximum.accumulate(np.where(starts, rising, 0), axis=1)
