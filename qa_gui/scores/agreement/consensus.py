"""Agreement with the pool, through a bounded set of reference models so that the cost is linear in pool size."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from qa_gui.arrays import Bools, Floats, Ints
from qa_gui.io import EXPERIMENT, Entry
from qa_gui.kernels import kernel
from qa_gui.structure import LDDT_RADIUS, Model, Target, close_pairs, solve_fit
from qa_gui.structure import length as vector_length

TYPICAL_REFERENCES = 32
_MOST_POSES = 200
COPY_SCALE = 0.1
"""Models whose lDDT-CA to each other falls short of 1 by much less than this are near-copies."""
FAMILY_VOTES = 5
"""The most that near-copies have together. The seeds of one run agree more where they are right, so each counts."""
_VARIED_POOL = 20
"""Among this many independent structures, agreement needs no help from seeds, and a family has one vote."""
_LOCAL_SHARE = 0.15
"""Of lDDT-CA in the agreement of two models. The rest is their closeness after superposition."""
_IDENTICAL = 0.9995
"""The mean closeness of two structures that differ by about 0.06 Å."""
_ABSENT = np.float32(1e4)
"""Å: stands for a distance that does not count."""


@dataclass(frozen=True, eq=False)
class Agreement:
    """Of one chain of one model with R references. Arrays are 0 where either lacks the residue."""

    local: Floats
    """(R, n): lDDT-CA, with the reference as the native."""
    fitted: Floats
    """(R, n): closeness after superposition, on a smooth scale that follows GDT_TS."""
    similarity: Floats
    """(R,): the mean of `local`."""
    is_copy: Bools
    """(R,): whether the two are the same structure, as far as both have residues."""

    @property
    def likeness(self) -> Floats:
        """(R,): 1 for a copy, falling to 0 for a different structure."""
        return np.maximum(np.exp(-np.square((1 - self.similarity) / COPY_SCALE)), self.is_copy)


class References:
    """One chain of R models, laid out for comparing others with them."""

    def __init__(self, ca: Floats) -> None:
        """ca: (R, n, 3), NaN where a residue is absent."""
        count, length, _ = ca.shape
        self.present = ~np.isnan(ca[..., 0])
        self._points = np.array([_centred(*both) for both in zip(ca, self.present, strict=True)])
        near = np.zeros((length, length), bool)
        for points, present in zip(ca, self.present, strict=True):
            rows = np.flatnonzero(present)
            first, second = close_pairs(points[rows], LDDT_RADIUS)
            near[rows[first], rows[second]] = True
        self._pairs = np.array(np.nonzero(near), np.int32)
        # Padded to whole vector registers.
        self._distances = np.full((self._pairs.shape[1], -(-count // 16) * 16), _ABSENT)
        self._counts = np.zeros((count, length), np.float32)
        for column, points in enumerate(ca):
            distances = vector_length(np.subtract(*points.take(self._pairs, axis=0)))
            counted = distances < LDDT_RADIUS
            self._distances[counted, column] = distances[counted]
            self._counts[column] = np.bincount(self._pairs.compress(counted, axis=1).ravel(), minlength=length)
        self.mutual = [self.compare(points) for points in ca]
        likeness = np.array([agreement.likeness for agreement in self.mutual])
        self.votes = 1 / np.maximum(likeness.sum(axis=1), 1)
        """(R,): one for each independent structure, which its near-copies share."""
        typical = np.arange(count) < TYPICAL_REFERENCES
        family = likeness @ typical
        independent = typical @ (1 / np.maximum(family, 1))
        self._family_votes = most = float(np.clip(_VARIED_POOL / independent, 1, FAMILY_VOTES))
        self._consensus_votes = typical * (most / np.maximum(family, most)).astype(np.float32)

    def compare(self, ca: Floats) -> Agreement:
        """ca: (n, 3), NaN where a residue is absent."""
        count, length = self.present.shape
        kept = np.zeros((length, self._distances.shape[1]), np.float32)
        _count_kept(ca, self._pairs, self._distances, kept)
        local = np.ascontiguousarray(kept.T[:count]) / (4 * np.maximum(self._counts, 1))
        present = ~np.isnan(ca[:, 0])
        fitted, shared = np.zeros_like(local), (self.present & present).astype(np.float32)
        work = np.empty(length, np.float32), np.empty(16), np.empty((3, 4), np.float32)
        _fit_each(_centred(ca, present), self._points, shared, local, fitted, *work)
        similarity = local.sum(axis=1) / np.maximum(self.present.sum(axis=1), 1).astype(np.float32)
        # A copy that lacks some residues is still a copy, and does not vouch for the whole.
        identical = fitted.sum(axis=1) > _IDENTICAL * shared.sum(axis=1)
        return Agreement(local, fitted, similarity, identical)

    def consensus(self, agreement: Agreement, present: Bools) -> tuple[float, Floats]:
        """A model's agreement with the first TYPICAL_REFERENCES, which are a fair sample of the pool.

        present: (n,), the residues that it has. Returns the root mean square over the references, which favours close
        agreement with some over loose agreement with all; and each residue's mean lDDT-CA. A model has its own vote
        whether or not it is a reference.
        """
        votes = self._consensus_votes
        unspent = self._family_votes - float(agreement.likeness @ votes)
        own = 0.0 if agreement.is_copy @ votes else min(max(unspent, 0), 1)
        each = _LOCAL_SHARE * agreement.local.mean(axis=1) + (1 - _LOCAL_SHARE) * agreement.fitted.mean(axis=1)
        total = np.sqrt((votes @ np.square(each) + own * present.mean() ** 2) / (votes.sum() + own))
        return float(total), (votes @ agreement.local + own + 1e-9) / (votes @ self.present + own + 1e-9)


def _centred(ca: Floats, present: Bools) -> Floats:
    """(3, n) from (n, 3), about their mean. An absent residue lies at 0."""
    points = np.where(present, np.ascontiguousarray(ca.T), 0)
    return (points - points.sum(axis=1, keepdims=True) / max(int(present.sum()), 1)) * present


def distinct_models(models: Sequence[Model]) -> Ints:
    """One of each different structure, in an order that depends on their shapes alone: by radius of gyration."""
    return np.unique([model.ca.var(axis=0, dtype=float).sum() for model in models], return_index=True)[1]


def distinct_voters(entries: Sequence[Entry]) -> Ints:
    """As `distinct_models`, of those that may be references."""
    voters = _voters(entries)
    return voters[distinct_models([entries[index].model for index in voters.tolist()])]


def sample_poses(entries: Sequence[Entry]) -> tuple[list[Entry], int]:
    """A sample of the voters to count contacts in, and the number that it stands for. Names and order play no part.

    Unlike `distinct_voters`, it has models that differ only in a partner.
    """

    def place(entry: Entry) -> float:
        return float(entry.model.xyz[::7].sum()) + (float(entry.extras.xyz.sum()) if entry.extras else 0)

    voters = [entries[index] for index in _voters(entries).tolist()]
    voters = sorted([entry for entry in voters if not entry.copy_of] or voters, key=place)
    return [voters[index] for index in evenly(np.arange(len(voters)), _MOST_POSES)], len(voters)


def has_vote(entry: Entry) -> bool:
    """A graft or a refined model is made of the others, and an experimental structure is no prediction."""
    return not entry.is_made and entry.source != EXPERIMENT


def _voters(entries: Sequence[Entry]) -> Ints:
    voters = np.flatnonzero([has_vote(entry) for entry in entries])
    return voters if len(voters) else np.arange(len(entries))


def evenly(indices: Ints, count: int) -> Ints:
    """At most `count` of them, evenly spaced."""
    return indices if len(indices) <= count else indices[((np.arange(count) + 0.5) * len(indices) / count).astype(int)]


def chain_references(target: Target, models: Sequence[Model]) -> list[References]:
    ca = np.array([target.spread(model, model.ca) for model in models])
    return [References(np.ascontiguousarray(ca[:, chain])) for chain in target.chain_slices]


@kernel
def _count_kept(ca: Floats, pairs: Ints, distances: Floats, kept: Floats) -> None:
    """Adds to (n, R) `kept` the number of lDDT's thresholds that each pair meets."""
    for pair in range(len(distances)):
        i, j = pairs[0, pair], pairs[1, pair]
        x = np.sqrt((ca[i, 0] - ca[j, 0]) ** 2 + (ca[i, 1] - ca[j, 1]) ** 2 + (ca[i, 2] - ca[j, 2]) ** 2)
        if x < LDDT_RADIUS + 4:
            for column in range(distances.shape[1]):
                change = abs(x - distances[pair, column])
                met = np.float32(change < np.float32(0.5)) + np.float32(change < np.float32(1))
                met += np.float32(change < np.float32(2)) + np.float32(change < np.float32(4))
                kept[i, column] += met
                kept[j, column] += met


@kernel
def _fit_each(
    points: Floats,
    others: Floats,
    shared: Floats,
    local: Floats,
    fitted: Floats,
    close: Floats,
    sums: Floats,
    fit: Floats,
) -> None:
    """Superposes (3, n) points on each of (R, 3, n) by reweighted least squares, from the whole and from each third."""
    length = points.shape[1]
    for r in range(len(others)):
        best = 0.0
        for start in range(4):
            for i in range(length):
                seed = local[r, i] * local[r, i] + np.float32(0.01)
                close[i] = shared[r, i] * seed * np.float32((start == 3) | (3 * i // length == start))
            score = 0.0
            for _ in range(4):
                for row in range(3):
                    sx = sy = sz = own = other = total = np.float32(0)
                    for i in range(length):
                        weight = close[i] * close[i]
                        moment = weight * points[row, i]
                        sx += moment * others[r, 0, i]
                        sy += moment * others[r, 1, i]
                        sz += moment * others[r, 2, i]
                        own += moment
                        other += weight * others[r, row, i]
                        total += weight
                    sums[3 * row], sums[3 * row + 1], sums[3 * row + 2] = sx, sy, sz
                    sums[9 + row], sums[12 + row], sums[15] = own, other, total + 1e-20
                solve_fit(sums, fit)
                total = np.float32(0)
                for i in range(length):
                    x, y, z = points[0, i], points[1, i], points[2, i]
                    dx = fit[0, 0] * x + fit[0, 1] * y + fit[0, 2] * z + fit[0, 3] - others[r, 0, i]
                    dy = fit[1, 0] * x + fit[1, 1] * y + fit[1, 2] * z + fit[1, 3] - others[r, 1, i]
                    dz = fit[2, 0] * x + fit[2, 1] * y + fit[2, 2] * z + fit[2, 3] - others[r, 2, i]
                    close[i] = shared[r, i] * np.float32(8) / (np.float32(8) + dx * dx + dy * dy + dz * dz)
                    total += close[i]
                score = float(total)
            if score > best:
                best = score
                for i in range(length):
                    fitted[r, i] = close[i]
