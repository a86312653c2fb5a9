"""A radial basis function network with Gaussian nodes (sampling paper, eqs. 10 to 12)."""

from dataclasses import dataclass, fields

import numpy as np

from qa_gui.arrays import Floats
from qa_gui.scores.subject import Subject
from qa_gui.storage.resources import load_parameters

FURTHEST_INPUT = 4.0
"""Standard deviations. Beyond the data that it was fitted on, a Gaussian network forgets which way is better."""
MISSING_CHARGE = 2.0
"""The GDT_TS charged for lacking the whole target. As in `partial.charged_sum`, it is twice what could be gained."""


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
        return cls(*(arrays[f"{name}.{field.name}"] for field in fields(cls)))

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
    squares = points @ (-2 * centres.T)
    squares += np.einsum("nd,nd->n", points, points)[:, None]
    squares += np.einsum("hd,hd->h", centres, centres)
    return squares


def estimate_gdt(subject: Subject, score: str, features: Floats) -> float:
    """The output of a score's network for the subject's source of priors, charged for the residues that are missing."""
    network = RbfNetwork.shipped(score, subject.context.priors.predictor)
    return float(network(features[None])[0]) - missing_charge(subject)


def missing_charge(subject: Subject) -> float:
    return MISSING_CHARGE * (1 - len(subject.model) / len(subject.context.target))
