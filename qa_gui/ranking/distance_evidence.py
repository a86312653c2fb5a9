"""How well a model's CA distances agree with those that the sequence predicts."""

from dataclasses import dataclass

import numpy as np

from qa_gui.arrays import Floats, Ints
from qa_gui.kernels import kernel
from qa_gui.sequence.priors import DISTANCE_BINS, DISTANCE_EDGES, PairPriors

_EDGES = np.concatenate([[3.0], DISTANCE_EDGES, [64.0]]).astype(np.float32)
"""Å: with ends for the two open bins."""
_STEPS_AN_ANGSTROM = 16
_GRID = np.arange(72 * _STEPS_AN_ANGSTROM) / _STEPS_AN_ANGSTROM - 4
_PLACE = np.interp(_GRID, _EDGES, np.arange(DISTANCE_BINS + 1)).clip(max=DISTANCE_BINS - 1e-3).astype(np.float32)
"""A distance's fractional bin, from -4 Å on."""
_CONTACT, _NEAR = int(np.searchsorted(_EDGES, 9.0)), int(np.searchsorted(_EDGES, 15.0))
"""The edges at 9 Å, and at lDDT's 15 Å."""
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
    sums = np.zeros((len(ca), _CLASSES, _SUMS), np.float32)
    _sum_pairs(ca, position, table.cumulative, table.background, ordered, sums)
    s = sums.transpose(2, 0, 1)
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
def _below(cumulative: Floats, pair: int, step: int) -> float:
    place = _PLACE[step]
    edge = int(place)
    return cumulative[pair, edge] + (place - np.float32(edge)) * (cumulative[pair, edge + 1] - cumulative[pair, edge])


@kernel
def _sum_pairs(
    ca: Floats, position: Ints, cumulative: Floats, background: Floats, ordered: Floats, sums: Floats
) -> None:
    length = len(background)
    term = np.zeros(_SUMS, np.float32)
    for a in range(len(ca)):
        i = position[a]
        first_pair = i * (2 * length - i - 1) // 2 - i - 1
        for b in range(a + 2 if a + 1 < len(ca) and position[a + 1] == i + 1 else a + 1, len(ca)):
            j = position[b]
            pair = first_pair + j
            x = np.sqrt((ca[a, 0] - ca[b, 0]) ** 2 + (ca[a, 1] - ca[b, 1]) ** 2 + (ca[a, 2] - ca[b, 2]) ** 2)
            step = int((min(x, 60.0) + 4) * _STEPS_AN_ANGSTROM + 0.5)
            near, contact = cumulative[pair, _NEAR], cumulative[pair, _CONTACT]

            low, high = _below(cumulative, pair, step - 64), _below(cumulative, pair, step + 64)
            kept = min(high, near) - min(low, near)
            if x < 17:
                for reach in (8, 16, 32):
                    kept += min(_below(cumulative, pair, step + reach), near)
                    kept -= min(_below(cumulative, pair, step - reach), near)
            bin_ = int(_PLACE[step])
            chance = max(cumulative[pair, bin_ + 1] - cumulative[pair, bin_], np.float32(0))
            log_odds = max(np.log(chance + np.float32(1e-4)) - background[j - i, bin_], np.float32(-3))
            quantile = _below(cumulative, pair, step) - 0.5
            # Soft edges keep every sum continuous in the coordinates.
            neighbour, touching = min(max(15.5 - x, 0.0), 1.0), min(max(9.0 - x, 0.0), 1.0)
            sure = near * near

            term[_NEAR_MASS] = near
            term[_KEPT] = kept / 4
            term[_SURE_MASS] = sure * near
            term[_SURE_KEPT] = sure * kept / 4
            term[_CONTACT_MASS] = contact * contact
            term[_CONTACT_MET] = contact * contact * min(max((12.0 - x) / 3, 0.0), 1.0)
            term[_VIOLATION] = sure * near * min(max((x - 15.0) / 10, 0.0), 1.0)
            term[_NEIGHBOURS] = neighbour
            term[_NEIGHBOURS_EXPECTED] = neighbour * near
            term[_LOG_ODDS] = neighbour * log_odds
            term[_CONTACTS] = touching
            term[_CONTACTS_EXPECTED] = touching * contact
            term[_PAIRS] = 1
            term[_QUANTILE] = quantile
            term[_OFF_CENTRE] = abs(quantile)
            term[_LOOSELY_KEPT] = high - low
            term[_ALL_LOG_ODDS] = log_odds
            kind = 0 if j - i < 6 else 1 if j - i < 24 else 2
            weight_a, weight_b = ordered[j], ordered[i]
            for k in range(_SUMS):
                sums[a, kind, k] += weight_a * term[k]
                sums[b, kind, k] += weight_b * term[k]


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
