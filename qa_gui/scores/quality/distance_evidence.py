"""How well a model's CA distances agree with those that the sequence predicts."""

from dataclasses import dataclass

import numpy as np

from qa_gui.arrays import Floats, Ints
from qa_gui.kernels import kernel
from qa_gui.sequence import DISTANCE_BINS, DISTANCE_EDGES, PairPriors, cached_per_chain
from qa_gui.structure import LDDT_RADIUS, LDDT_THRESHOLDS, close_pairs

CONTACT = 9.0
"""Å between CA atoms."""
PAIR_TERMS = 6
"""What `DistanceEvidence.pairs` says of each."""

_EDGES = np.concatenate([[3.75], DISTANCE_EDGES, [60.0]])
"""Å: with ends for the two open bins."""
_CENTRES = (_EDGES[:-1] + _EDGES[1:]) / 2
_STEPS_AN_ANGSTROM, _FARTHEST = 16, 60
_PLACE = np.interp(
    np.arange(_FARTHEST * _STEPS_AN_ANGSTROM + 1) / _STEPS_AN_ANGSTROM, _CENTRES, np.arange(DISTANCE_BINS)
)
_PLACE = _PLACE.clip(max=DISTANCE_BINS - 1.001).astype(np.float32)
"""A distance's fractional bin."""
_UNITS = np.array([1 / 127, 1 / 24, 1 / 254], np.float32)
"""Of the three curves, which are kept as bytes so that a chain's fit the processor's cache."""
_CLASS_EDGES = (6, 24)
"""Pairs are summed apart by their separation in the chain: under 6, under 24, and beyond."""
_F = np.float32

(
    _KEPT, _SURE_KEPT, _CONTACT_MET, _VIOLATION, _NEIGHBOURS_EXPECTED, _LOG_ODDS, _CONTACTS_EXPECTED,
    _QUANTILE, _OFF_CENTRE, _ALL_LOG_ODDS, _PAIRS, _NEAR_MASS, _SURE_MASS, _CONTACT_MASS, _NEIGHBOURS, _CONTACTS, _SUMS,
) = range(17)  # fmt: skip


@dataclass(frozen=True, eq=False)
class DistanceTable:
    """One chain's predictions for its (L, K) pairs, laid out for judging models."""

    curves: Ints
    """(L, K, DISTANCE_BINS, 3) int8, for a model's distance in the middle of each bin: the share of lDDT's thresholds
    that it is expected to meet; its log-odds against other pairs as far apart in the chain; and its quantile."""
    chances: Floats
    """(L, K, 3): of lying within lDDT's radius, of a contact, and of pairing in a sheet."""
    certainty: Floats
    """(L, 14): how much is predicted about each residue's distances. The last is its likeliest long-range contact."""


@dataclass(frozen=True, eq=False)
class DistanceEvidence:
    """For the n residues of one chain of a model."""

    residues: Floats
    """(n, 36)."""
    pairs: Floats
    """(L * K + 1, PAIR_TERMS), by `PairPriors.cells`. The last row serves the pairs that are not kept."""
    links: Floats
    """(2, beads, beads): the contacts between the chain's beads, and those of them that the sequence predicts."""


@cached_per_chain
def distance_table(pairs: PairPriors) -> DistanceTable:
    distances = pairs.distances
    separation = np.abs(pairs.partners - np.arange(len(pairs))[:, None])
    # Far along the chain, separation says little and there are few pairs to average.
    groups = np.eye(25, dtype=np.float32)[separation.clip(max=24)].reshape(-1, 25)
    usual = groups.T @ distances.reshape(-1, DISTANCE_BINS) / (groups.sum(axis=0)[:, None] + 1e-6)
    log_odds = np.log(distances + 1e-3) - np.log(usual + 1e-3)[separation.clip(max=24)]
    gap, near = np.abs(_CENTRES[:, None] - _CENTRES), _CENTRES < LDDT_RADIUS
    met = np.mean([np.clip((limit - gap) / 0.75 + 0.5, 0, 1) for limit in LDDT_THRESHOLDS], axis=0) * near[:, None]
    kept = distances @ met.astype(np.float32)
    quantile = distances @ (np.sign(_CENTRES - _CENTRES[:, None]) / 2).astype(np.float32)
    curves = np.empty((*distances.shape, 3), np.int8)
    for column, curve in enumerate((kept, log_odds.clip(-3, 5), quantile)):
        curves[..., column] = np.rint(curve / _UNITS[column])
    within = distances @ np.column_stack([near, _CENTRES < CONTACT]).astype(np.float32)
    chances = np.dstack([within, pairs.pairing])
    return DistanceTable(curves, chances, _certainty(chances, np.vecdot(kept, distances), separation))


def _certainty(chances: Floats, self_agreement: Floats, separation: Ints) -> Floats:
    classes = np.eye(4, dtype=np.float32)[np.digitize(separation, (2, *_CLASS_EDGES)), 1:]
    near, contact = chances[..., 0], chances[..., 1]
    sums = np.stack([near, near**3, contact**2, self_agreement], axis=1) @ classes
    overall = sums[:, 3].sum(axis=1) / (sums[:, 0].sum(axis=1) + 0.5)
    strongest = (contact * (separation >= _CLASS_EDGES[0])).max(axis=1)
    return np.column_stack([np.sqrt(sums[:, :3]).reshape(-1, 9), sums[:, 3] / (sums[:, 0] + 0.5), overall, strongest])


def distance_evidence(ca: Floats, position: Ints, pairs: PairPriors, ordered: Floats, bead: Ints) -> DistanceEvidence:
    """For the residues of one chain of a model, at these positions within the chain and in these beads, ascending.

    ordered: each position's chance of being ordered. A pair counts by that of the partner, and as in lDDT, it is
    missed if the model lacks the partner.
    """
    table, row_at = distance_table(pairs), np.full(len(pairs), -1, np.int32)
    row_at[position] = np.arange(len(ca))
    sums = np.zeros((len(ca), 3, _SUMS), np.float32)
    terms = np.zeros((pairs.partners.size + 1, PAIR_TERMS), np.float32)
    links = np.zeros((2, bead[-1] + 1, bead[-1] + 1), np.float32)
    _sum_predicted(ca, position, row_at, pairs.partners, table.curves, table.chances, ordered, bead, sums, terms, links)
    _sum_modelled(ca, position, *close_pairs(ca, LDDT_RADIUS + 0.5), ordered, bead, sums, links)
    s = np.ascontiguousarray(sums.transpose(2, 1, 0))
    whole = s.sum(axis=1, keepdims=True)
    rows = [
        whole[_KEPT] / (whole[_NEAR_MASS] + 0.5),
        s[_KEPT] / (s[_NEAR_MASS] + 0.5),
        s[_SURE_KEPT] / (s[_SURE_MASS] + 0.3),
        s[_CONTACT_MET, 1:] / (s[_CONTACT_MASS, 1:] + 0.1),
        np.sqrt(s[_CONTACT_MET, 1:]),
        s[_VIOLATION] / (s[_SURE_MASS] + 0.5),
        s[_NEIGHBOURS_EXPECTED, 1:] / (s[_NEIGHBOURS, 1:] + 1),
        s[_LOG_ODDS] / (s[_NEIGHBOURS] + 2),
        s[_CONTACTS_EXPECTED, 1:] / (s[_CONTACTS, 1:] + 0.5),
        *(s[_QUANTILE : _ALL_LOG_ODDS + 1] / (s[_PAIRS] + 1)),
        np.log((whole[_NEIGHBOURS] + 3) / (whole[_NEAR_MASS] + 3)),
        whole[_LOG_ODDS] / 30,
        np.sqrt(s[_NEIGHBOURS, 1:]),
        np.sqrt(s[_CONTACTS, 1:]),
    ]
    return DistanceEvidence(np.concatenate(rows).T, terms, links + links.transpose(0, 2, 1))


@kernel
def ramp(x: np.float32) -> np.float32:
    """From 0 to 1. Soft edges keep every sum continuous in the coordinates."""
    return _F(0) if x < _F(0) else _F(1) if x > _F(1) else x


@kernel
def _sum_predicted(
    ca: Floats, position: Ints, row_at: Ints, partners: Ints, curves: Ints, chances: Floats, ordered: Floats,
    bead: Ints, sums: Floats, terms: Floats, links: Floats,
) -> None:  # fmt: skip
    """Over the pairs that have a prediction."""
    for a in range(len(ca)):
        i = np.uint32(position[a])
        for k in range(partners.shape[1]):
            j = np.uint32(partners[i, k])
            separation = abs(np.int32(j) - np.int32(i))
            if separation < 2:
                continue
            s = sums[a, np.uint32(separation >= _CLASS_EDGES[0]) + np.uint32(separation >= _CLASS_EDGES[1])]
            weight, near, contact = ordered[j], chances[i, k, 0], chances[i, k, 1]
            sure = weight * near * near
            s[_NEAR_MASS] += weight * near
            s[_SURE_MASS] += sure * near
            s[_CONTACT_MASS] += weight * contact * contact
            if row_at[j] < 0:
                continue
            b = np.uint32(row_at[j])
            dx, dy, dz = ca[a, 0] - ca[b, 0], ca[a, 1] - ca[b, 1], ca[a, 2] - ca[b, 2]
            x = np.sqrt(dx * dx + dy * dy + dz * dz)
            place = _PLACE[np.uint32((x if x < _F(_FARTHEST) else _F(_FARTHEST)) * _F(_STEPS_AN_ANGSTROM) + _F(0.5))]
            low = np.uint32(place)
            high, up = np.uint32(low + 1), place - _F(low)
            down = _F(1) - up
            kept = (down * _F(curves[i, k, low, 0]) + up * _F(curves[i, k, high, 0])) * _UNITS[0]
            log_odds = (down * _F(curves[i, k, low, 1]) + up * _F(curves[i, k, high, 1])) * _UNITS[1]
            quantile = (down * _F(curves[i, k, low, 2]) + up * _F(curves[i, k, high, 2])) * _UNITS[2]
            neighbour = weight * ramp(_F(LDDT_RADIUS + 0.5) - x)
            met = contact * contact * ramp((_F(CONTACT + 3) - x) / _F(3))
            s[_KEPT] += weight * kept
            s[_SURE_KEPT] += sure * kept
            s[_CONTACT_MET] += weight * met
            s[_VIOLATION] += sure * near * ramp((x - _F(LDDT_RADIUS)) / _F(10))
            s[_NEIGHBOURS_EXPECTED] += neighbour * near
            s[_LOG_ODDS] += neighbour * log_odds
            s[_CONTACTS_EXPECTED] += weight * contact * ramp(_F(CONTACT) - x)
            s[_QUANTILE] += weight * quantile
            s[_OFF_CENTRE] += weight * abs(quantile)
            s[_ALL_LOG_ODDS] += weight * log_odds
            s[_PAIRS] += weight
            links[1, bead[a], bead[b]] += met
            term = terms[i * partners.shape[1] + k]
            term[0], term[1], term[2] = near, _F(2) * contact, _F(2) * np.sqrt(chances[i, k, 2])
            term[3], term[4], term[5] = _F(2) * kept, log_odds / _F(2), _F(3) * quantile


@kernel
def _sum_modelled(
    ca: Floats, position: Ints, first: Ints, second: Ints, ordered: Floats, bead: Ints, sums: Floats, links: Floats
) -> None:
    """Over the pairs that lie near in the model."""
    for pair in range(len(first)):
        a, b = np.uint32(first[pair]), np.uint32(second[pair])
        separation = position[b] - position[a]
        dx, dy, dz = ca[a, 0] - ca[b, 0], ca[a, 1] - ca[b, 1], ca[a, 2] - ca[b, 2]
        x = np.sqrt(dx * dx + dy * dy + dz * dz)
        links[0, bead[a], bead[b]] += ramp((_F(CONTACT + 1) - x) / _F(3))
        if separation >= 2:
            kind = np.uint32(separation >= _CLASS_EDGES[0]) + np.uint32(separation >= _CLASS_EDGES[1])
            neighbour, touching = ramp(_F(LDDT_RADIUS + 0.5) - x), ramp(_F(CONTACT) - x)
            for own, other in ((a, b), (b, a)):
                sums[own, kind, _NEIGHBOURS] += neighbour * ordered[position[other]]
                sums[own, kind, _CONTACTS] += touching * ordered[position[other]]
