"""What the other poses of a pool say about a model's interfaces.

Agreement as such earns nothing, since a predictor's seeds agree whether or not they are right. An interface gains if a
more convincing model has it too, and loses if a convincing model lacks it. So neither copies of a model, nor their
number, change any estimate.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from qa_gui.arrays import Floats, Ints
from qa_gui.io import Entry
from qa_gui.scores.agreement import distinct_voters
from qa_gui.structure import Model, Target, soft_contacts

_MOST_LEADERS = 32
_COPY_SHARE = 0.9
"""A model with more than this share of its contacts in a better one is the same pose."""
_LEAST_CHANCE = 0.02
"""Of being right, for a pose to be worth comparing with."""
_SAME_SITE = 0.5
"""The share of an interface's contacts that a model must have, to be no rival to it."""


@dataclass(frozen=True, eq=False)
class _Contacts:
    """One model's n contacts. Identical chains need no matching, as a contact is named by places in sequences."""

    names: Ints
    weights: Floats
    chains: Ints
    """(2, n)."""


class LeadingPoses:
    """The pool's most convincing models, one for each different pose."""

    def __init__(self, target: Target, entries: Sequence[Entry], correct: Floats, weakest: Floats) -> None:
        """correct: (M, C, C), each interface's chance of being right by itself. weakest: (M,), each model's."""
        first_copy = np.array([target.sequences.index(sequence) for sequence in target.sequences])
        self._places = np.arange(len(target)) + (target.starts[first_copy] - target.starts[:-1])[target.chain]
        self._leaders: list[tuple[_Contacts, Floats, float]] = []
        self._tabulate()
        voters = distinct_voters(entries)
        for index in voters[np.argsort(-weakest[voters], kind="stable")]:
            if weakest[index] < _LEAST_CHANCE or len(self._leaders) == _MOST_LEADERS:
                break
            contacts = self._contacts(entries[index].model)
            if self._shared(contacts)[1].sum(axis=0).max(initial=0) <= _COPY_SHARE * contacts.weights.sum():
                self._leaders.append((contacts, np.nan_to_num(correct[index, *contacts.chains]), weakest[index]))
                self._tabulate()

    def evidence(self, model: Model, correct: Floats) -> Floats:
        """(C, C, OF_POOL), for a model whose interfaces have these (C, C) chances on their own evidence."""
        contacts, evidence = self._contacts(model), np.zeros((*correct.shape, 2), np.float32)
        rows, shared = self._shared(contacts)
        for one, other in np.argwhere(np.triu(~np.isnan(correct))):
            own = (contacts.chains[0] == one) & (contacts.chains[1] == other)
            totals = shared[own].sum(axis=0) + 1e-9
            alike = (totals / (contacts.weights[own].sum() + 1e-9) / _SAME_SITE).clip(max=1)
            theirs = (shared[own] * self._correct[rows[own]]).sum(axis=0) / totals
            support, rivals = alike * (theirs - correct[one, other]), (1 - alike) * self._threats
            evidence[one, other] = evidence[other, one] = support.max(initial=0), -rivals.max(initial=0)
        return evidence

    def sites(self) -> Floats:
        """(N,), 0 to 1: for each position, the best chance that any leading pose gives it of being in contact."""
        chances, best = (self._weights * self._correct).max(axis=1, initial=0)[:-1], np.zeros(len(self._places))
        for places in np.divmod(self._names[:-1], len(self._places)):
            np.maximum.at(best, places, chances)
        return best[self._places]

    def _contacts(self, model: Model) -> _Contacts:
        rows, weights = soft_contacts(model)
        places = np.sort(self._places[model.position[rows]], axis=1)
        return _Contacts(places @ [len(self._places), 1], weights, model.chain[rows].T)

    def _tabulate(self) -> None:
        """(names, leaders) tables. The last row, of zeros, serves every contact that no leader has."""
        names = [contacts.names for contacts, _, _ in self._leaders]
        self._names = np.unique(np.concatenate([*names, [len(self._places) ** 2]]))
        self._weights, self._correct = np.zeros((2, len(self._names), len(self._leaders)))
        # Even a doubtful rival shows that the predictor was unsure. A hopeless one shows nothing.
        self._threats = np.sqrt([weakest for _, _, weakest in self._leaders]) - np.sqrt(_LEAST_CHANCE)
        for column, (contacts, correct, _) in enumerate(self._leaders):
            rows = self._names.searchsorted(contacts.names)
            np.maximum.at(self._weights[:, column], rows, contacts.weights)
            np.maximum.at(self._correct[:, column], rows, correct)

    def _shared(self, contacts: _Contacts) -> tuple[Ints, Floats]:
        """Each contact's (n,) row in the tables, and (n, leaders) how much of it each leader has."""
        rows = self._names.searchsorted(contacts.names)
        rows[self._names[rows] != contacts.names] = -1
        return rows, np.minimum(self._weights[rows], contacts.weights[:, None])
