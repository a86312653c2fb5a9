"""How a model agrees with what its sequence predicts, in the terms of ModelEvaluator (Wang, Tegge & Cheng 2009)."""

from dataclasses import dataclass
from itertools import pairwise, starmap

import numpy as np

from qa_gui.arrays import Array, Bools, Floats, Ints
from qa_gui.scores.papers.ca_contacts import OTHER_CHAIN, REACH, subject_contacts
from qa_gui.scores.subject import Context, Subject
from qa_gui.sequence import DISTANCE_EDGES, PairPriors, cached_per_chain

EXPOSED = 0.25
"""Relative accessibility."""
CONTACT_DISTANCES = (8.0, REACH)
"""Å between CA atoms."""
SEPARATION = 6
"""Residues closer than this along the chain are not a contact."""

_LIKENESS = ("cosine", "correlation")
_CONTACT_FEATURES = (
    "probability",
    "fulfilment",
    "map_cosine",
    *(f"{vector}_{likeness}" for vector in ("number", "order") for likeness in _LIKENESS),
)
FEATURES = (
    "secondary",
    "exposure",
    "accessibility_correlation",
    *(f"composition_{likeness}" for likeness in (*_LIKENESS, "kernel", "product")),
    *(f"contact{distance:.0f}_{name}" for distance in CONTACT_DISTANCES for name in _CONTACT_FEATURES),
    "distance_fulfilment",
    "pairing_probability",
    "pairing_fulfilment",
)
"""A probability is the mean predicted chance of the model's pairs. A fulfilment is their summed chance, over the sum of
all the squared chances, which is what the native's pairs are expected to collect."""


@dataclass(frozen=True, eq=False)
class Agreement:
    features: Floats
    """In the order of FEATURES."""
    residues: Floats
    """(L,), 0 to 1: the mean of a residue's agreement in secondary structure, in exposure and in contacts."""


@dataclass(frozen=True, eq=False)
class _ChainPredictions:
    contacts: Floats
    """(L, K, 2): the chance of a contact with each partner, at each of CONTACT_DISTANCES."""
    pairing: Floats
    """(L, K)."""
    sums: Floats
    """(7, L): at each distance, a position's expected number of contacts, their summed separation, and its squared
    chances; then its squared chances of pairing."""


@cached_per_chain
def _chain_predictions(pairs: PairPriors) -> _ChainPredictions:
    separation = np.abs(pairs.partners - np.arange(len(pairs), dtype=np.float32)[:, None])
    maps = [pairs.within(distance) * (separation >= SEPARATION) for distance in CONTACT_DISTANCES]
    terms = [chances * factor for chances in maps for factor in (1, separation, chances)]
    return _ChainPredictions(np.dstack(maps), pairs.pairing, np.sum([*terms, np.square(pairs.pairing)], axis=2))


def _expected_sums(context: Context) -> Floats:
    return np.hstack([_chain_predictions(pairs).sums for pairs in context.priors.pairs])


def _look_up(context: Context, tables: list[Array], first: Ints, second: Ints) -> Array:
    """The cells of each chain's (L, K, ...) table, for pairs of positions within a chain. `first` is ascending."""
    starts, found = context.target.starts, []
    spans = starmap(slice, pairwise(np.searchsorted(first, starts).tolist()))
    for pairs, table, start, span in zip(context.priors.pairs, tables, starts, spans, strict=False):
        cells = pairs.cells(first[span] - start, second[span] - start)
        found.append(table.reshape(-1, *table.shape[2:]).take(cells, axis=0))
        found[-1][cells < 0] = 0
    return np.concatenate(found)


def _likeness(a: Floats | Ints, b: Floats) -> tuple[float, float]:
    """The cosine and the correlation; 0 where a vector has no length or no spread."""
    vectors = np.ones((3, len(a)))
    vectors[0], vectors[1] = a, b
    (aa, ab, sum_a), (_, bb, sum_b), (_, _, count) = (vectors @ vectors.T).tolist()
    spread = max((aa - sum_a**2 / count) * (bb - sum_b**2 / count), 0)
    return ab / (aa * bb + 1e-9) ** 0.5, (ab - sum_a * sum_b / count) / (spread + 1e-9) ** 0.5


def _composition(states: Ints, exposed: Bools) -> Floats:
    """The shares of helix, strand, coil, exposed and buried."""
    count = exposed.sum()
    return np.array([*np.bincount(states, minlength=3), count, len(states) - count]) / len(states)


def cheng_agreement(subject: Subject) -> Agreement:
    """Over the residues that the model has. Contacts between chains are not predicted, and do not count."""
    priors, position = subject.context.priors, subject.model.position
    states, expected_states = subject.secondary.states, priors.secondary[position].argmax(axis=1)
    accessibility, expected_accessibility = subject.accessibility, priors.accessibility[position]
    exposed, expected_exposed = accessibility > EXPOSED, expected_accessibility > EXPOSED
    same_state, same_exposure = states == expected_states, exposed == expected_exposed
    own, expected = _composition(states, exposed), _composition(expected_states, expected_exposed)
    features = [same_state.mean(), same_exposure.mean(), _likeness(accessibility, expected_accessibility)[1]]
    features += [*_likeness(own, expected), np.exp(-np.square(own - expected).sum()), own @ expected]
    contacts, local = _contact_features(subject)
    residues = (local + same_state + same_exposure) / 3
    return Agreement(np.array([*features, *contacts, *_pairing_features(subject)]), residues.astype(np.float32))


def _contact_features(subject: Subject) -> tuple[list[float], Floats]:
    """Also each residue's fulfilment at the last distance, 0 to 1."""
    model, context = subject.model, subject.context
    expected = context.once(_expected_sums)[:-1].reshape(len(CONTACT_DISTANCES), 3, -1)
    contacts = subject.once(subject_contacts)
    counted = (contacts.separations >= SEPARATION) & (contacts.separations < OTHER_CHAIN)
    rows, lengths = contacts.rows.compress(counted, axis=1), contacts.lengths[counted]
    first, second = model.position.astype(np.intp).take(rows)
    all_chances = _look_up(
        context, [_chain_predictions(pairs).contacts for pairs in context.priors.pairs], first, second
    ).T
    features: list[float] = []
    for distance, chances, sums in zip(CONTACT_DISTANCES, all_chances, expected, strict=True):
        touching = np.flatnonzero(lengths < distance)
        ends, twice = rows.take(touching, axis=1).ravel(), np.concatenate([touching, touching])
        weights = None, (second - first).take(twice), chances.take(twice)
        number, order, met = (np.bincount(ends, weight, len(model)) for weight in weights)
        expected_number, expected_order, squares = sums.take(model.position, axis=1)
        probability, fulfilment = met.sum() / (len(ends) + 2), met.sum() / (squares.sum() + 2)
        features += [probability, fulfilment, (probability * fulfilment) ** 0.5]
        features += [*_likeness(number, expected_number), *_likeness(order, expected_order)]
    levels = _look_up(context, [pairs.levels for pairs in context.priors.pairs], first, second)
    exact = np.square(levels[np.arange(len(first)), np.searchsorted(DISTANCE_EDGES, lengths)] / 255)
    return [*features, 2 * exact.sum() / (squares.sum() + 2)], (met + 0.5) / (np.maximum(squares, met) + 1)


def _pairing_features(subject: Subject) -> tuple[float, float]:
    """One more bridge, of even chance, gives a model with no sheet a value."""
    model, context, partners = subject.model, subject.context, subject.secondary.partners
    rows, slots = np.nonzero((partners >= 0) & (model.chain[partners] == model.chain[:, None]))
    tables = [_chain_predictions(pairs).pairing for pairs in context.priors.pairs]
    met = float(_look_up(context, tables, model.position[rows], model.position[partners[rows, slots]]).sum()) + 1
    return met / (len(rows) + 2), met / (context.once(_expected_sums)[-1, model.position].sum() + 1)
