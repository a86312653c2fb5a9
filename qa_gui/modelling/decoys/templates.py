"""A set of known structures, as whole folds to thread on and as a source of backbone fragments."""

from collections.abc import Iterable

import numpy as np

from qa_gui.arrays import Floats, Ints
from qa_gui.structure import CA, CB, C, Model, N, O, assign_secondary

_SPANS = ((CA, CA), (N, C), (C, N), (O, O), (N, N), (C, C), (O, N))
"""The distances between two anchor residues that fix how they lie to one another."""
_FRAGMENT_RESIDUES = 20_000
"""Fragments come from the first so many residues, which bounds the cost of a search."""


class Templates:
    """Single chains with whole backbones. A hundred give varied loops; more give more wrong folds."""

    def __init__(self, models: Iterable[Model]) -> None:
        self.models = [whole_backbone(model) for model in models]
        self.lengths = np.array([len(model) for model in self.models])
        sources = self.models[: 1 + np.searchsorted(self.lengths.cumsum(), _FRAGMENT_RESIDUES)]
        self.xyz = np.concatenate([model.xyz[:, :CB] for model in sources])
        self.types = np.concatenate([model.types for model in sources])
        self.states = np.concatenate([assign_secondary(model).states for model in sources])
        self._piece = np.concatenate([~model.linked for model in sources]).cumsum()
        self._starts: dict[int, Ints] = {}
        self._spans: dict[int, tuple[Floats, Floats]] = {}

    def starts(self, length: int) -> Ints:
        """The first row of every unbroken fragment of this many residues."""
        if length not in self._starts:
            self._starts[length] = np.flatnonzero(self._piece[length - 1 :] == self._piece[: 1 - length])
        return self._starts[length]

    def bridging(self, length: int, before: Floats, after: Floats, count: int) -> Ints:
        """The first rows of the fragments whose end residues lie most nearly as the (4, 3) anchors do."""
        starts = self.starts(length)
        if length not in self._spans:
            spans = _spans(self.xyz[starts], self.xyz[starts + length - 1])
            self._spans[length] = spans, (spans**2).sum(axis=0)
        spans, norms = self._spans[length]
        misfit = norms - 2 * _spans(before, after) @ spans
        return starts[np.argpartition(misfit, min(count, len(starts) - 1))[:count]]


def whole_backbone(model: Model) -> Model:
    """The residues that have N, CA, C and O."""
    return model.take(np.flatnonzero(model.present[:, :CB].all(axis=1)))


def _spans(before: Floats, after: Floats) -> Floats:
    return np.stack([np.linalg.norm(before[..., a, :] - after[..., b, :], axis=-1) for a, b in _SPANS])
