"""How well a model's CA distances agree with those that the sequence predicts."""

from dataclasses import dataclass

import numpy as np

from qa_gui.arrays import Floats, Ints
from qa_gui.kernels import kernel
from qa_gui.sequence import DISTANCE_BINS, DISTANCE_EDGES, PairPriors

_EDGES = np.concatenate([[3.0], DISTANCE_EDGES, [64.0]]).astype(np.float32)
"""Å: with ends for the two open bins."""
_STEPS_AN_ANGSTROM = 16
_GRID = np.arange(72 * _STEPS_AN_ANGSTROM) / _STEPS_AN_ANGSTROM - 4
_PLACE = np.interp(_GRID, _EDGES, np.arange(DISTANCE_BINS + 1)).clip(max=DISTANCE_BINS - 1e-3).astype(np.float32)
"""A distance's fractional bin, from -4 Å on."""
_CONTACT, _NEAR = int(np.searchsorted(_EDGES, 9.0)), int(np.searchsorted(_EDGES, 15.0))
"""The edges at 9 Å, and at lDDT's 15 Å."""
_F = np.float32
_CLASSES = 3
"""Of sequence separation: up to 5, up to 23, and beyond."""

(
    _NEAR_MASS, _KEPT, _SURE_MASS, _SURE_KEPT, _CONTACT_MASS, _CONTACT_MET, _VIOLATION,
    _NEIGHBOURS, _NEIGHBOURS_EXPECTED, _LOG_ODDS, _CONTACTS, _CONTACTS_EXPECTED,
    _PAIRS, _QUANTILE, _OFF_CENTRE, _LOOSELY_KEPT, _ALL_LOG_ODDS, _SUMS,
) = range(18)  # fmt: skip


@dataclass(frozen=True)
class DistanceTable:
    """One chain's predictions, laid out to be read pair after pair."""

    cumulative: Floats
    """(pairs i < j, DISTANCE_BINS + 1): the chance of a distance below each edge."""
    background: Floats
    """(L, DISTANCE_BINS): the log of each bin's mean chance at each sequence separation."""


def distance_table(pairs: PairPriors) -> DistanceTable:
    length = len(pairs.distances)
    cumulative = np.zeros((length * (length - 1) // 2, DISTANCE_BINS + 1), np.float32)
    background = np.zeros((length, DISTANCE_BINS), np.float32)
    start = 0
    for i in range(length - 1):
        row = pairs.distances[i, i + 1 :]
        np.cumsum(row, axis=1, out=cumulative[start : start + len(row), 1:])
        background[1 : len(row) + 1] += row
        start += len(row)
    # Far along the chain, separation says little and there are few pairs to average.
    background[24:] = background[24:].sum(axis=0)
    return DistanceTable(cumulative, np.log(background / (background.sum(axis=1, keepdims=True) + 1e-6) + 1e-4))


def distance_evidence(ca: Floats, position: Ints, table: DistanceTable, ordered: Floats) -> Floats:
    """(L, 39) for the L residues of one chain of a model, at these positions within the chain.

    ordered: each position's chance of being ordered. A pair counts by that of the partner.
    """
    sums, term = np.zeros((_CLASSES, _SUMS, len(ca)), np.float32), np.empty((_SUMS + 2, len(ca)), np.float32)
    _sum_pairs(ca, position, table.cumulative, table.background, ordered, term, sums)
    s = sums.transpose(1, 2, 0)
    whole = s.sum(axis=2, keepdims=True)
    columns = [
        s[_KEPT] / (s[_NEAR_MASS] + 0.5),
        whole[_KEPT] / (whole[_NEAR_MASS] + 0.5),
        s[_SURE_KEPT] / (s[_SURE_MASS] + 0.3),
        s[_CONTACT_MET, :, 1:] / (s[_CONTACT_MASS, :, 1:] + 0.1),
        np.sqrt(s[_CONTACT_MET, :, 1:]),
        s[_VIOLATION] / (s[_SURE_MASS] + 0.5),
        np.sqrt(s[_NEIGHBOURS, :, 1:]),
        s[_NEIGHBOURS_EXPECTED, :, 1:] / (s[_NEIGHBOURS, :, 1:] + 1),
        s[_LOG_ODDS] / (s[_NEIGHBOURS] + 2),
        np.sqrt(s[_CONTACTS, :, 1:]),
        s[_CONTACTS_EXPECTED, :, 1:] / (s[_CONTACTS, :, 1:] + 0.5),
        *(s[k] / (s[_PAIRS] + 1) for k in (_QUANTILE, _OFF_CENTRE, _LOOSELY_KEPT, _ALL_LOG_ODDS)),
        np.log((whole[_NEIGHBOURS] + 3) / (whole[_NEAR_MASS] + 3)),
        whole[_LOG_ODDS] / 30,
    ]
    return np.hstack(columns)


@kernel
def _below(cumulative: Floats, pair: np.uint64, step: int) -> np.float32:
    place = _PLACE[np.uint32(step)]
    edge = np.uint32(place)
    return cumulative[pair, edge] + (place - _F(edge)) * (
        cumulative[pair, np.uint32(edge + 1)] - cumulative[pair, edge]
    )


@kernel
def _ramp(x: np.float32) -> np.float32:
    return _F(0) if x < _F(0) else _F(1) if x > _F(1) else x


@kernel
def _sum_pairs(
    ca: Floats, position: Ints, cumulative: Floats, background: Floats, ordered: Floats, term: Floats, sums: Floats
) -> None:
    """sums: (_CLASSES, _SUMS, L). term: (_SUMS + 2, L), working space for one residue's pairs with the later ones."""
    length, count = len(background), len(ca)
    for a in range(count):
        i = position[a]
        first_pair = i * (2 * length - i - 1) // 2 - i - 1
        start = middle = far = a + 2 if a + 1 < count and position[a + 1] == i + 1 else a + 1
        for b in range(np.uint32(start), np.uint32(count)):
            j = position[b]
            pair, middle, far = np.uint64(first_pair + j), middle + (j - i < 6), far + (j - i < 24)
            dx, dy, dz = ca[a, 0] - ca[b, 0], ca[a, 1] - ca[b, 1], ca[a, 2] - ca[b, 2]
            x = np.sqrt(dx * dx + dy * dy + dz * dz)
            step = int(((x if x < 60 else 60.0) + 4) * _STEPS_AN_ANGSTROM + 0.5)
            near = cumulative[pair, _NEAR]
            low, high = _below(cumulative, pair, step - 64), _below(cumulative, pair, step + 64)
            kept = (high if high < near else near) - (low if low < near else near)
            if x < 17:
                for reach in (8, 16, 32):
                    more, less = _below(cumulative, pair, step + reach), _below(cumulative, pair, step - reach)
                    kept += (more if more < near else near) - (less if less < near else near)
            bin_ = np.uint32(_PLACE[np.uint32(step)])
            chance = cumulative[pair, np.uint32(bin_ + 1)] - cumulative[pair, bin_]
            log_odds = np.log((chance if chance > 0 else _F(0)) + _F(1e-4)) - background[np.uint32(j - i), bin_]
            term[_NEAR_MASS, b], term[_KEPT, b], term[_CONTACT_MASS, b] = near, kept / _F(4), cumulative[pair, _CONTACT]
            term[_QUANTILE, b], term[_LOOSELY_KEPT, b] = _below(cumulative, pair, step) - _F(0.5), high - low
            term[_ALL_LOG_ODDS, b] = log_odds if log_odds > _F(-3) else _F(-3)
            term[_SUMS, b], term[_SUMS + 1, b] = x, ordered[np.uint32(j)]
        for b in range(np.uint32(start), np.uint32(count)):
            x, near, contact = term[_SUMS, b], term[_NEAR_MASS, b], term[_CONTACT_MASS, b]
            # Soft edges keep every sum continuous in the coordinates.
            neighbour, touching, sure = _ramp(_F(15.5) - x), _ramp(_F(9) - x), near * near
            term[_SURE_MASS, b] = sure * near
            term[_SURE_KEPT, b] = sure * term[_KEPT, b]
            term[_CONTACT_MASS, b] = contact * contact
            term[_CONTACT_MET, b] = contact * contact * _ramp((_F(12) - x) / _F(3))
            term[_VIOLATION, b] = sure * near * _ramp((x - _F(15)) / _F(10))
            term[_NEIGHBOURS, b] = neighbour
            term[_NEIGHBOURS_EXPECTED, b] = neighbour * near
            term[_LOG_ODDS, b] = neighbour * term[_ALL_LOG_ODDS, b]
            term[_CONTACTS, b] = touching
            term[_CONTACTS_EXPECTED, b] = touching * contact
            term[_PAIRS, b] = 1
            term[_OFF_CENTRE, b] = abs(term[_QUANTILE, b])
        ends, own_weight = (start, middle, far, count), ordered[i]
        for kind in range(_CLASSES):
            for k in range(_SUMS):
                total = _F(0)
                for b in range(np.uint32(ends[kind]), np.uint32(ends[kind + 1])):
                    total += term[_SUMS + 1, b] * term[k, b]
                    sums[kind, k, b] += own_weight * term[k, b]
                sums[kind, k, a] += total


def certainty(pairs: PairPriors) -> Floats:
    """(L, 14): how much the sequence predicts about each residue's distances, whatever the model."""
    length = len(pairs.distances)
    centres = (_EDGES[:-1] + _EDGES[1:]) / 2
    gap = np.abs(centres[:, None] - centres[None, :_NEAR])
    alike = np.mean([gap < limit for limit in (0.5, 1, 2, 4)], axis=0, dtype=np.float32)
    sums = np.zeros((length, 4, _CLASSES), np.float32)
    strongest = np.zeros((length, 1), np.float32)
    kinds = np.eye(_CLASSES + 1, dtype=np.float32)[np.digitize(np.abs(np.arange(-length, length)), [2, 6, 24]), 1:]
    for i, row in enumerate(pairs.distances):
        kind = kinds[length - i : 2 * length - i]
        near, contact = row[:, :_NEAR].sum(axis=1), row[:, :_CONTACT].sum(axis=1)
        self_agreement = np.einsum("jb,jb->j", row @ alike, row[:, :_NEAR])
        sums[i] = np.stack([near, near**3, contact**2, self_agreement]) @ kind
        strongest[i] = (contact * kind[:, 1:].sum(axis=1)).max()
    near, sure, contact, self_agreement = sums.transpose(1, 0, 2)
    overall = self_agreement.sum(axis=1, keepdims=True) / (near.sum(axis=1, keepdims=True) + 0.5)
    return np.hstack(
        [np.sqrt(near), np.sqrt(sure), np.sqrt(contact), self_agreement / (near + 0.5), overall, strongest]
    )
