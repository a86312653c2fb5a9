"""Which copy of a chain in one structure is which in another.

The order that best keeps the reference's contacts between chains wins. Where there are too many to try, each
candidate comes from laying one chain on one of its copies and assigning the other chains by where they fall.
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import permutations, product

import numpy as np

from qa_gui.arrays import Floats, Ints
from qa_gui.io import natural_order
from qa_gui.structure import Model, Target, Transform, close_pairs, dot, length, superpose

_FEW_ORDERS = 24
"""Up to this many, every order is tried."""
_SAMPLED_RESIDUES = 16
_SEEDS_A_SEQUENCE = 36
_CONTACT = 12.0
"""Å between CA atoms."""
_CONTACT_SCALE, _PLACE_SCALE = 3.0, 15.0
"""Å: a contact's change of length, and a residue's distance from its partner, at which each counts half."""


def match_chains(model: Model, reference: Model, target: Target) -> Model:
    """The model with its identical chains in the places where they agree best with the reference's. Both are placed.

    Its chains keep their names, but its rows follow the new order.
    """
    copies = identical_chains(target)
    if len(copies) == len(target.sequences):
        return model
    return _reordered(model, _best_order(model, reference, target, copies), target)


def equivalent_matches(model: Model, reference: Model, target: Target) -> list[Model]:
    """As `match_chains`, and also in each order that an assembly's symmetry makes about as good."""
    copies = identical_chains(target)
    if len(copies) == len(target.sequences):
        return [model]
    mobile, fixed = target.spread(model, model.ca), target.spread(reference, reference.ca)
    samples = _sample_positions(mobile, fixed, target, copies)
    orders = [tuple(_best_order(model, reference, target, copies))]
    orders += _seeded_orders(mobile[samples], fixed[samples], copies)
    return [_reordered(model, np.array(order), target) for order in dict.fromkeys(orders)]


def in_order_of_names(model: Model, target: Target) -> Model:
    """The placed model with each set of identical chains in the order of their names."""
    order = np.arange(len(target.sequences))
    for chains in identical_chains(target):
        order[chains] = sorted(chains, key=lambda chain: natural_order(model.chain_names[chain]))
    return _reordered(model, order, target)


def _reordered(model: Model, order: Ints, target: Target) -> Model:
    position = np.argsort(_positions(order, target))[model.position].astype(np.int32)
    rows = np.argsort(position)
    names = tuple(model.chain_names[chain] for chain in order)
    return replace(model.take(rows), position=position[rows], chain=target.chain[position[rows]], chain_names=names)


def identical_chains(target: Target) -> list[Ints]:
    """For each of the target's different sequences, the (copies,) indices of its chains."""
    return [
        np.flatnonzero([each == sequence for each in target.sequences]) for sequence in dict.fromkeys(target.sequences)
    ]


def _best_order(model: Model, reference: Model, target: Target, copies: list[Ints]) -> Ints:
    """(chains,): the model's chain that goes with each of the reference's."""
    mobile, fixed = target.spread(model, model.ca), target.spread(reference, reference.ca)
    first, second = reference.position[np.array(close_pairs(reference.ca, _CONTACT))]
    across = target.chain[first] != target.chain[second]
    first, second = first[across], second[across]
    lengths = length(fixed[first] - fixed[second])

    def merit(order: tuple[int, ...]) -> float:
        ca = mobile[_positions(np.array(order), target)]
        kept = np.nansum(1 / (1 + ((length(ca[first] - ca[second]) - lengths) / _CONTACT_SCALE) ** 2), dtype=float)
        # The overall fit counts as one contact. It decides where no contact is kept.
        return float(kept + _closeness(_fit(ca, fixed).apply(ca), fixed) / len(ca))

    if math.prod(math.factorial(len(chains)) for chains in copies) <= _FEW_ORDERS:
        places = np.argsort(np.concatenate(copies))
        orders = [tuple(np.concatenate(parts)[places]) for parts in product(*map(permutations, copies))]
    else:
        samples = _sample_positions(mobile, fixed, target, copies)
        orders = list(dict.fromkeys(_seeded_orders(mobile[samples], fixed[samples], copies)))
    return np.array(max(orders, key=merit))


def _positions(order: Ints, target: Target) -> Ints:
    """(N,): the target's positions with its chains taken in this order."""
    return np.arange(len(target)) + (target.starts[order] - target.starts[:-1])[target.chain]


def _sample_positions(mobile: Floats, fixed: Floats, target: Target, copies: list[Ints]) -> Ints:
    """(chains, samples): the same residues of each copy, spread over those that both structures have."""
    samples = np.empty((len(target.sequences), _SAMPLED_RESIDUES), np.intp)
    for chains in copies:
        positions = target.starts[chains, None] + np.arange(len(target.sequences[chains[0]]))
        pairs = np.isfinite(mobile[positions, 0]).sum(axis=0) * np.isfinite(fixed[positions, 0]).sum(axis=0)
        usable = np.flatnonzero(pairs >= pairs.max() / 2)
        samples[chains] = positions[:, usable[np.linspace(0, len(usable) - 1, _SAMPLED_RESIDUES).astype(int)]]
    return samples


def _seeded_orders(mobile: Floats, fixed: Floats, copies: list[Ints]) -> Iterator[tuple[int, ...]]:
    """From (chains, samples, 3) points."""
    for chains in copies:
        anchors = chains[np.argsort(np.isnan(fixed[chains, :, 0]).sum(axis=1), kind="stable")]
        for anchor in anchors[: max(1, _SEEDS_A_SEQUENCE // len(chains))]:
            for chain in chains:
                order = _assign(_fit(mobile[chain], fixed[anchor]).apply(mobile), fixed, copies)
                yield tuple(order)
                yield tuple(_assign(_fit(mobile[order], fixed).apply(mobile), fixed, copies))


def _assign(mobile: Floats, fixed: Floats, copies: list[Ints]) -> Ints:
    from scipy.optimize import linear_sum_assignment  # Slow to import, and most targets never need it.

    order = np.arange(len(fixed))
    for chains in copies:
        closeness = _closeness(mobile[chains], fixed[chains, None])
        order[chains] = chains[linear_sum_assignment(closeness, maximize=True)[1]]
    return order


def _fit(mobile: Floats, fixed: Floats) -> Transform:
    shared = np.isfinite(mobile[..., 0] + fixed[..., 0])
    return superpose(mobile[shared], fixed[shared]) if shared.any() else Transform(np.eye(3), np.zeros(3))


def _closeness(a: Floats, b: Floats) -> Floats:
    """Summed over the last axis of points."""
    offsets = a - b
    return np.nansum(1 / (1 + dot(offsets, offsets) / _PLACE_SCALE**2), axis=-1)
