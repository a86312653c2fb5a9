"""What the HMM sees of a chain, and the three terms of its emission (HMM paper, eq. 4).

Each term is odds against a background that no state affects. With plain probabilities, EM moves every state's weight
to the commonest amino acids, and the score mostly counts helical residues, whose Gaussians are the narrowest.
"""

from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np

from qa_gui.arrays import Array, Bools, Floats, Ints
from qa_gui.scores.energies import ENVIRONMENTS, environment_odds, environments
from qa_gui.scores.papers.hmm.model import Hmm
from qa_gui.sequence import COMPOSITION, MEAN_INDEL
from qa_gui.structure import WEIGHTS, Model, angle_triplets, assign_secondary, log_densities, relative_accessibility

LEAST_DENSITY = 0.01
"""Per cubic radian. Added to every Gaussian, so that one impossible angle cannot outweigh the rest of a chain."""

SHAPE_BACKGROUND = 0.75
"""The power of the Gaussian mixture (eq. 1) that densities are divided by. Below 1, a rare shape still costs."""
ENVIRONMENT_WEIGHT = 2
"""The power of the environment odds. Both powers were chosen on the training pools."""

SYMBOL_BACKGROUND = np.append(COMPOSITION * (1 - MEAN_INDEL), MEAN_INDEL)


@dataclass(frozen=True, eq=False)
class Observations:
    """One or more training chains, L residues in all."""

    triplets: Floats
    """(L, 3) radians, NaN where a residue has none."""
    environments: Ints
    """(L,), as in `fitness.environments`."""
    linked: Bools
    """(L,): whether a residue is bonded to the one before it."""
    profile: Floats
    """(L, 20)."""
    indel: Floats
    """(L,)."""

    def __len__(self) -> int:
        return len(self.linked)

    def arrays(self) -> dict[str, Array]:
        return {field.name: getattr(self, field.name) for field in fields(self)}


def observe(model: Model, profile: Floats, indel: Floats | float = MEAN_INDEL) -> Observations:
    """A structure with the (L, 20) profile of its own residues."""
    surroundings = environments(assign_secondary(model).states, relative_accessibility(model))
    return Observations(angle_triplets(model), surroundings, model.linked, profile, np.full(len(model), indel))


def join(chains: Sequence[Observations]) -> Observations:
    names = chains[0].arrays()
    return Observations(**{name: np.concatenate([getattr(chain, name) for chain in chains]) for name in names})


def shape_evidence(triplets: Floats) -> Floats:
    """(L, 17): each Gaussian's odds. They are 1 where there is no triplet, which leaves the other terms to decide."""
    densities = np.exp(log_densities(triplets), dtype=np.float64) + LEAST_DENSITY
    densities[np.isnan(triplets[:, 0])] = 1
    return densities * (densities @ WEIGHTS)[:, None] ** -SHAPE_BACKGROUND


def symbol_evidence(profile: Floats, indel: Floats) -> Floats:
    """(L, 21): the paper's PSFM, as odds."""
    return np.column_stack([profile * (1 - indel[:, None]), indel]) / SYMBOL_BACKGROUND


def residue_evidence(profile: Floats, surroundings: Ints) -> Floats:
    """(L, 20): the paper's SEQ times env, as odds."""
    return profile / COMPOSITION * (environment_odds().T ** ENVIRONMENT_WEIGHT)[surroundings]


def sequence_terms(hmm: Hmm, profile: Floats, indel: Floats) -> Floats:
    """(L, 9, S): the product of the second and third terms, for every environment that a model could give a residue."""
    symbols = symbol_evidence(profile, indel) @ hmm.symbols.T
    choices = range(ENVIRONMENTS)
    residues = [residue_evidence(profile, np.full(len(profile), choice)) @ hmm.residues.T for choice in choices]
    return symbols[:, None] * np.stack(residues, axis=1)
