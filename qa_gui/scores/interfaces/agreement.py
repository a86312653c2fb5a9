"""How far a model's interfaces agree with the pool's.

A contact is named by the two residues' places in their sequences, whichever copies of the chains make it. So identical
chains need no matching, and their names and order play no part.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from qa_gui.arrays import Floats, Ints
from qa_gui.structure import Model, Target, soft_contacts

_COPY_SCALE = 0.1
"""Models whose overlap of contacts falls short of 1 by much less than this are near-copies, and share one vote."""


@dataclass(frozen=True, eq=False)
class Contacts:
    """One model's n contacts between its C chains."""

    rows: Ints
    """(n, 2)."""
    weights: Floats
    """(n,), 0 to 1."""
    pairs: Ints
    """(n,): first chain * C + second chain."""
    names: Ints
    """(k,) ascending: the different contacts, once copies of a chain are taken as one."""
    named: Ints
    """(n,) indices into `names`."""
    totals: Floats
    """(k,): the weight under each name."""
    chains: int

    def by_interface(self, values: Floats | float = 1.0) -> Floats:
        """(C, C), symmetric: the weighted sum of (n,) values over each interface's contacts."""
        sums = np.bincount(self.pairs, self.weights * values, self.chains**2).reshape(self.chains, -1)
        return (sums + sums.T).astype(float)

    def mean_by_interface(self, values: Floats) -> Floats:
        """(C, C), 0 where chains do not touch."""
        return self.by_interface(values) / np.maximum(self.by_interface(), 1e-12)


class InterfaceReferences:
    """The contacts of a bounded sample of the pool."""

    def __init__(self, target: Target, models: Sequence[Model]) -> None:
        self._chains, self._length = len(target.sequences), len(target)
        first_copy = np.array([target.sequences.index(sequence) for sequence in target.sequences])
        self._place = np.arange(len(target)) + (target.starts[first_copy] - target.starts[:-1])[target.chain]
        self._chain = target.chain.astype(np.int64)
        own = [self.contacts(model) for model in models]
        # The last row, of zeros, serves every contact that no reference has.
        self._names = np.unique(np.concatenate([*(each.names for each in own), [self._length**2]]))
        self._weights = np.zeros((len(self._names), len(models)), np.float32)
        self._kind_weights = np.zeros((self._chains**2, len(models)), np.float32)
        for column, each in enumerate(own):
            self._weights[self._names.searchsorted(each.names), column] = each.totals
            self._kind_weights[:, column] = np.bincount(self._kinds(each.names), each.totals, self._chains**2)
        self._sizes = self._kind_weights.sum(axis=0)
        self._votes = 1 / np.sum([self._likeness(each, self._shared(each)) for each in own], axis=1)

    @property
    def breadth(self) -> float:
        """0 for a pool with one arrangement of the chains, where agreement says nothing; near 1 for many."""
        return max(0.0, float(1 - 1 / self._votes.sum()))

    def contacts(self, model: Model) -> Contacts:
        rows, weights = soft_contacts(model)
        places = np.sort(self._place[model.position[rows]], axis=1)
        names, named = np.unique(places[:, 0] * self._length + places[:, 1], return_inverse=True)
        pairs = model.chain[rows].astype(np.int64) @ np.array([self._chains, 1])
        return Contacts(rows, weights, pairs, names, named, np.bincount(named, weights).astype(float), self._chains)

    def agreement(self, contacts: Contacts) -> Floats:
        """(C, C), 0 to 1: each interface's mean F1 score of contacts with the references.

        The model and its near-copies get one vote together, whether or not they are among the references.
        """
        shared, kinds = self._shared(contacts), self._kinds(contacts.names)
        own_vote = max(0.0, 1 - float(self._likeness(contacts, shared) @ self._votes))
        precisions = shared / contacts.totals[:, None]
        recalls = {kind: shared[kinds == kind].sum(axis=0) / (self._kind_weights[kind] + 1e-9) for kind in set(kinds)}
        agreement = np.zeros(self._chains**2)
        for pair in np.unique(contacts.pairs):
            named, weights = contacts.named[contacts.pairs == pair], contacts.weights[contacts.pairs == pair]
            precision, recall = weights @ precisions[named] / weights.sum(), recalls[kinds[named[0]]]
            agreement[pair] = 2 * precision * recall / (precision + recall + 1e-9) @ self._votes + own_vote
        square = agreement.reshape(self._chains, -1) / (self._votes.sum() + own_vote)
        return square + square.T

    def _kinds(self, names: Ints) -> Ints:
        """Which two sequences each contact joins."""
        return self._chain[names // self._length] * self._chains + self._chain[names % self._length]

    def _shared(self, contacts: Contacts) -> Floats:
        """(k, references): how much of each contact each reference has."""
        rows = self._names.searchsorted(contacts.names)
        return np.minimum(
            self._weights[np.where(self._names[rows] == contacts.names, rows, -1)], contacts.totals[:, None]
        )

    def _likeness(self, contacts: Contacts, shared: Floats) -> Floats:
        overlap = (2 * shared.sum(axis=0) + 1e-9) / (contacts.totals.sum() + self._sizes + 1e-9)
        return np.exp(-(((1 - overlap) / _COPY_SCALE) ** 2))
