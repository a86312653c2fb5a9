"""What the estimates of a model's interfaces mean for its residues."""

from dataclasses import dataclass

import numpy as np

from qa_gui.arrays import Floats, Ints
from qa_gui.kernels import kernel
from qa_gui.scores.interfaces.estimates import Estimates
from qa_gui.sequence import EMBEDDING_WIDTH
from qa_gui.storage import load_parameters
from qa_gui.structure import LDDT_RADIUS, Model, close_pairs, find_interfaces, length

_NEAR = np.array([6.0, 8, 11, LDDT_RADIUS])
"""Å between CB atoms."""


@dataclass(frozen=True, eq=False)
class SiteEvidence:
    """For the L residues of a model."""

    features: Floats
    """(L, features): its place beside the partner, its burial, what the pool says of it, and its chemistry."""
    across: Floats
    """(L,): the share of its distances within lDDT's radius that go to another chain."""
    expected: Floats
    correct: Floats
    """(L,): the estimates of the interfaces that it is near, or else the model's."""

    def chances(self, weights: Floats) -> Floats:
        """(2, L): of being in the true interface, if the pose is wrong and if it is right. weights: (2, features)."""
        return 1 / (1 + np.exp(-weights @ self.features.T))

    def ways_to_lose(self, elsewhere: Floats) -> Floats:
        """(L, 4). elsewhere: (L,), its chance of being in the true interface if the pose is wrong."""
        wrong = 1 - self.correct
        rough = (self.correct - self.expected).clip(min=0)
        return np.column_stack([self.across * rough, self.across * wrong, elsewhere * wrong, elsewhere * rough])


def site_evidence(
    model: Model, embedding: Floats | None, pool_sites: Floats, interfaces: Estimates, whole: Estimates
) -> SiteEvidence:
    """embedding: that of the target's `Priors`, if any. pool_sites: (N,), from `LeadingPoses.sites`.

    interfaces: the model's (C, C) estimates. whole: its own.
    """
    one, other = close_pairs(model.ca, LDDT_RADIUS)
    first, second = np.concatenate([one, other]), np.concatenate([other, one])
    distances = np.tile(length(np.subtract(*model.cb.take([one, other], axis=0))), 2)
    across = model.chain[first] != model.chain[second]
    neighbours = np.bincount(first, minlength=len(model))
    closeness = ((11 - distances) / 2).clip(0, 1) * ~across
    burial = np.bincount(first, closeness, len(model)) / 20

    # A binding site is a patch of the surface, so the exposed residues around a residue speak for it too.
    exposure = 1 / (1 + np.exp(5 * (burial.clip(max=3) - 1)))
    axes = np.zeros((len(model), EMBEDDING_WIDTH)) if embedding is None else embedding[model.position]
    exposed = np.column_stack([np.eye(20)[model.types], axes]) * exposure[:, None]
    patch = _sums_around(np.column_stack([exposure, exposed]), first, second, closeness)
    chemistry = [exposed, patch[:, 1:] / (patch[:, :1] + 1), axes.any(axis=1)]

    first, second, distances = first[across], second[across], distances[across]
    nearest, touches = np.full(len(model), np.inf), np.zeros(len(model))
    np.minimum.at(nearest, first, distances)
    for interface in find_interfaces(model):
        touches[interface.rows] = 1
    crossing = np.bincount(first, minlength=len(model))
    chain_size = np.log(np.bincount(model.chain)[model.chain] / 200)
    near = ((_NEAR - nearest[:, None]) / 3).clip(0, 1)
    parts = [touches, near, burial, burial**2, pool_sites[model.position], chain_size, np.ones(len(model))]

    def of_residues(pairs: Floats, overall: Floats) -> Floats:
        values = np.nan_to_num(pairs, nan=float(overall))[model.chain[first], model.chain[second]]
        return (np.bincount(first, values, len(model)) + overall) / (crossing + 1)

    return SiteEvidence(
        np.column_stack([*parts, *chemistry]),
        crossing / np.maximum(neighbours, 1),
        of_residues(interfaces.expected, whole.expected),
        of_residues(interfaces.correct, whole.correct),
    )


@kernel
def _sums_around(values: Floats, first: Ints, second: Ints, weights: Floats) -> Floats:
    """Each row of the (L, n) values, with the weighted rows that are `second` to it."""
    sums = values.copy()
    for pair in range(len(first)):
        if weights[pair] > 0:
            for column in range(values.shape[1]):
                sums[first[pair], column] += weights[pair] * values[second[pair], column]
    return sums


def estimate_sites(evidence: SiteEvidence) -> tuple[Floats, Floats]:
    """Twice (L,): the chance of being in the true interface, and the share of lDDT-CA lost in distances across it."""
    parameters = load_parameters("interface")
    elsewhere, here = evidence.chances(parameters["site_weights"])
    lost = evidence.ways_to_lose(elsewhere) @ parameters["loss_weights"]
    return elsewhere + evidence.correct * (here - elsewhere), lost.clip(max=1)
