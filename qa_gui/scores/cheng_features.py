"""How a model agrees with what its sequence predicts, in the terms of ModelEvaluator (Wang, Tegge & Cheng 2009)."""

from dataclasses import dataclass

import numpy as np

from qa_gui.arrays import Floats, Ints
from qa_gui.scores.subject import Context, Subject
from qa_gui.sequence.priors import PairPriors
from qa_gui.structure.neighbours import close_pairs
from qa_gui.structure.vectors import dot

EXPOSED = 0.25
"""Relative accessibility."""
CONTACT_DISTANCES = (8.0, 12.0)
"""Å between CA atoms."""
SEPARATION = 6
"""Residues closer than this along the chain are not a contact."""

_LIKENESS = ("cosine", "correlation")
_CONTACT_FEATURES = (
    "probability",
    "fulfilment",
    *(f"{vector}_{likeness}" for vector in ("number", "order") for likeness in _LIKENESS),
)
FEATURES = (
    "secondary",
    "exposure",
    *(f"composition_{likeness}" for likeness in (*_LIKENESS, "kernel", "product")),
    *(f"contact{distance:.0f}_{name}" for distance in CONTACT_DISTANCES for name in _CONTACT_FEATURES),
    "pairing",
)


@dataclass(frozen=True, eq=False)
class Agreement:
    features: Floats
    """In the order of FEATURES."""
    residues: Floats
    """(L,), 0 to 1: the mean of a residue's agreement in secondary structure, in exposure and in contacts."""


@dataclass(frozen=True, eq=False)
class _Predicted:
    """The chances of contact within each chain, at each of CONTACT_DISTANCES, and of strand pairing."""

    chances: Floats
    """(3, cells): the chains' square maps, flattened and laid end to end. Identical chains share one."""
    row_start: Ints
    """(N,): positions i and j of one chain meet in the cell row_start[i] + j."""
    sums: Floats
    """(2, 3, N): each position's expected number of contacts, their summed separation, and its squared chances."""


def _chain_maps(pairs: PairPriors) -> tuple[Floats, Floats]:
    places = np.arange(len(pairs.pairing), dtype=np.float32)
    separation = np.abs(places[:, None] - places)
    maps = [pairs.closer_than(distance) * (separation >= SEPARATION) for distance in CONTACT_DISTANCES]
    sums = [[(chances * factor).sum(axis=1) for factor in (1, separation, chances)] for chances in maps]
    return np.reshape([*maps, pairs.pairing], (3, -1)), np.array(sums)


def _predicted(context: Context) -> _Predicted:
    chains = context.priors.pairs
    maps = {pairs: _chain_maps(pairs) for pairs in dict.fromkeys(chains)}
    first_cell = dict(zip(maps, np.cumsum([0, *(pairs.pairing.size for pairs in maps)]), strict=False))
    rows = [
        first_cell[pairs] - start + len(pairs.pairing) * np.arange(len(pairs.pairing))
        for pairs, start in zip(chains, context.target.starts, strict=False)
    ]
    return _Predicted(
        np.concatenate([chances for chances, _ in maps.values()], axis=1),
        np.concatenate(rows),
        np.concatenate([maps[pairs][1] for pairs in chains], axis=2),
    )


def _likeness(a: Floats, b: Floats) -> tuple[float, float]:
    """The cosine and the correlation; 0 where a vector has no length or no spread."""
    a, b = a.astype(float), b.astype(float)
    ab, aa, bb, sum_a, sum_b, count = float(a @ b), float(a @ a), float(b @ b), float(a.sum()), float(b.sum()), len(a)
    spread = max((aa - sum_a**2 / count) * (bb - sum_b**2 / count), 0)
    return ab / (aa * bb + 1e-9) ** 0.5, (ab - sum_a * sum_b / count) / (spread + 1e-9) ** 0.5


def _composition(states: Ints, exposed: Floats) -> Floats:
    """The shares of helix, strand, coil, exposed and buried."""
    count = exposed.sum()
    return np.array([*np.bincount(states, minlength=3), count, len(states) - count]) / len(states)


def cheng_agreement(subject: Subject) -> Agreement:
    """Over the residues that the model has. Contacts between chains are not predicted, and do not count."""
    model, priors, predicted = subject.model, subject.context.priors, subject.context.once(_predicted)
    position, count = model.position, len(model)

    states, expected_states = subject.secondary.states, priors.secondary[position].argmax(axis=1)
    exposed, expected_exposed = subject.accessibility > EXPOSED, priors.accessibility[position] > EXPOSED
    same_state, same_exposure = states == expected_states, exposed == expected_exposed
    own, expected = _composition(states, exposed), _composition(expected_states, expected_exposed)
    features = [same_state.mean(), same_exposure.mean(), *_likeness(own, expected)]
    features += [np.exp(-np.square(own - expected).sum()), own @ expected]

    ca = model.ca
    rows = np.array(close_pairs(ca, CONTACT_DISTANCES[-1]), np.intp)
    (first, second), chains = position.take(rows), model.chain.take(rows)
    counted = (second - first >= SEPARATION) & (chains[0] == chains[1])
    rows, first, second = rows.compress(counted, axis=1), first[counted], second[counted]
    offsets = ca.take(rows[0], axis=0) - ca.take(rows[1], axis=0)
    squares, cells = dot(offsets, offsets), predicted.row_start.take(first) + second
    for distance, chances, sums in zip(CONTACT_DISTANCES, predicted.chances, predicted.sums, strict=False):
        touching = squares < distance**2
        ends = rows.compress(touching, axis=1).ravel()
        number, order, met = (
            np.bincount(ends, weights, count)
            for weights in (None, np.tile((second - first)[touching], 2), np.tile(chances.take(cells[touching]), 2))
        )
        expected_number, expected_order, certainty = sums.take(position, axis=1)
        # If the chances are right, the native's contacts are expected to collect the sum of their squares.
        features += [met.sum() / (len(ends) + 1), met.sum() / (certainty.sum() + 1)]
        features += [*_likeness(number, expected_number), *_likeness(order, expected_order)]

    residues = (same_state + (met + 0.5) / (np.maximum(certainty, met) + 1) + same_exposure) / 3
    return Agreement(np.array([*features, _pairing(subject, predicted)]), residues.astype(np.float32))


def _pairing(subject: Subject, predicted: _Predicted) -> float:
    """The mean chance of the model's bridges. One more bridge, of even chance, gives a model with no sheet a value."""
    model, partners = subject.model, subject.secondary.partners
    rows, slots = np.nonzero((partners >= 0) & (model.chain[partners] == model.chain[:, None]))
    cells = predicted.row_start[model.position[rows]] + model.position[partners[rows, slots]]
    return float(predicted.chances[-1].take(cells).sum() + 1) / (len(cells) + 2)
