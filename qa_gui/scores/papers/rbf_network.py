"""A radial basis function network with Gaussian nodes (sampling paper, eqs. 10 to 12)."""

from dataclasses import dataclass, fields

import numpy as np

from qa_gui.arrays import Floats
from qa_gui.scores.energies import missing_stretches
from qa_gui.scores.subject import Context, Subject
from qa_gui.storage import load_parameters

FURTHEST_INPUT = 4.0
"""Standard deviations. Beyond the data that it was fitted on, a Gaussian network forgets which way is better."""
MISSING_CHARGE = 2.0
"""The GDT_TS charged for lacking the whole target, which is twice what its residues are worth."""
CUT_RESIDUES = 3
"""Each missing stretch counts for this many residues more, since a cut also changes the residues around it."""


@dataclass(frozen=True, eq=False)
class RbfNetwork:
    """H nodes over D inputs. A support vector regression with a Gaussian kernel is one too: a node for each vector."""

    mean: Floats
    spread: Floats
    """(D,) each: they standardise the inputs."""
    relevance: Floats
    """(D,): how much each standardised input counts in a distance."""
    centres: Floats
    """(H, D)."""
    widths: Floats
    weights: Floats
    """(H,) each."""
    offset: Floats
    """(): added to the output."""

    @classmethod
    def shipped(cls, parameters: str, name: str) -> "RbfNetwork":
        """The network of that name in that set of parameters."""
        arrays = load_parameters(parameters)
        return cls(*(arrays[f"{name}.{field.name}"].astype(float) for field in fields(cls)))

    def arrays(self, name: str) -> dict[str, Floats]:
        """What `shipped` reads."""
        return {f"{name}.{key}": np.asarray(value, np.float32) for key, value in vars(self).items()}

    def __call__(self, inputs: Floats) -> Floats:
        """(n,) outputs for (n, D) inputs."""
        points = standardised(inputs, self.mean, self.spread) * self.relevance
        return np.exp(squared_distances(points, self.centres) / (-2 * self.widths**2)) @ self.weights + self.offset


def standardised(inputs: Floats, mean: Floats, spread: Floats) -> Floats:
    return np.clip((inputs - mean) / spread, -FURTHEST_INPUT, FURTHEST_INPUT)


def squared_distances(points: Floats, centres: Floats) -> Floats:
    """(n, H) from (n, D) and (H, D)."""
    squares = (-2 * points) @ centres.T
    squares += np.einsum("nd,nd->n", points, points)[:, None]
    squares += np.einsum("hd,hd->h", centres, centres)
    return squares


def estimate_gdt(subject: Subject, score: str, features: Floats) -> float:
    """The output of a score's network for the subject's source of priors, charged for the residues that are missing."""
    network = subject.context.once(_networks)[score]
    return float(network(features[None])[0]) - subject.once(missing_charge)


def _networks(context: Context) -> dict[str, RbfNetwork]:
    return {score: RbfNetwork.shipped(score, context.priors.predictor) for score in ("cheng", "rbf1", "rbf2")}


def missing_charge(subject: Subject) -> float:
    residues = len(subject.context.target)
    return MISSING_CHARGE * (residues - len(subject.model) + CUT_RESIDUES * missing_stretches(subject)) / residues
