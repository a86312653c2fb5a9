"""The 14 inputs of RBF1 and RBF2 (sampling paper, eqs. 6 to 9)."""

import numpy as np

from qa_gui.arrays import Floats
from qa_gui.scores.papers.ca_contacts import REACH, Contacts, subject_contacts
from qa_gui.scores.subject import Subject
from qa_gui.storage import load_parameters
from qa_gui.structure import AMINO_ACIDS, Model

SOLUBILITY_CLASSES = {"nonpolar": "AVLIMFGWP", "neutral": "STCNQY", "charged": "KRHDE"}
CONTACT_DISTANCES = (6.0, REACH)
"""Å between CA atoms."""
SEPARATION = 3
"""Residues closer than this along the chain touch in any model, and are not counted."""

FEATURES = (
    *(f"secondary_{state}" for state in ("helix", "strand", "coil")),
    *(f"accessibility_{name}" for name in SOLUBILITY_CLASSES),
    *(
        f"{vector}{distance:.0f}_{likeness}"
        for vector in ("residues", "pairs")
        for likeness in ("distance", "cosine")
        for distance in CONTACT_DISTANCES
    ),
)

_CLASS_OF = np.array([[acid in acids for acids in SOLUBILITY_CLASSES.values()] for acid in AMINO_ACIDS]).argmax(axis=1)
_FIRST_TYPE, _SECOND_TYPE = np.triu_indices(len(AMINO_ACIDS))
_PAIR_OF = np.zeros((len(AMINO_ACIDS),) * 2, np.intp)
_PAIR_OF[_FIRST_TYPE, _SECOND_TYPE] = _PAIR_OF[_SECOND_TYPE, _FIRST_TYPE] = np.arange(len(_FIRST_TYPE))
_HOLDS = np.maximum(*np.eye(len(AMINO_ACIDS))[[_FIRST_TYPE, _SECOND_TYPE]])
"""(210, 20): whether a pair of types holds a type."""


def contact_vectors(model: Model, contacts: Contacts) -> dict[str, Floats]:
    """At each of CONTACT_DISTANCES: "residues" is AA_Num (eq. 8), (2, 20), and "pairs" is AA_Pair (eq. 9), (2, 210)."""
    first, second = model.types.astype(np.intp).take(contacts.rows)
    kinds, apart = _PAIR_OF.take(first * len(AMINO_ACIDS) + second), contacts.separations >= SEPARATION
    counts = np.array([np.bincount(kinds, apart & (contacts.lengths < d), len(_HOLDS)) for d in CONTACT_DISTANCES])
    pairs = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    return {"residues": pairs @ _HOLDS, "pairs": pairs}


def residue_terms(subject: Subject) -> tuple[Floats, Floats]:
    """(L,) each: the terms of eq. 6, the predicted chance of the model's state, and of eq. 7, the squared error."""
    priors, position = subject.context.priors, subject.model.position
    chances = priors.secondary[position, subject.secondary.states]
    return chances, np.square(priors.accessibility[position] - subject.accessibility)


def rbf_features(subject: Subject) -> Floats:
    """In the order of FEATURES, over the residues that the model has. For `subject.once`."""
    model, states = subject.model, subject.secondary.states
    chances, errors = subject.once(residue_terms)
    # Equation 6 has no value for a state that the model lacks. One more residue in each state gives it one:
    # the chance that the state is not expected anywhere.
    unexpected = 1 - subject.context.priors.secondary[model.position].max(axis=0)
    secondary = (np.bincount(states, chances, 3) + unexpected) / (np.bincount(states, minlength=3) + 1)
    classes = _CLASS_OF[model.types]
    accessibility = (np.bincount(classes, errors, 3) + errors.mean()) / (np.bincount(classes, minlength=3) + 1)
    features = [secondary, accessibility]
    for name, own in contact_vectors(model, subject.once(subject_contacts)).items():
        native = load_parameters("native_contacts")[name]
        product, own_square, native_square = np.vecdot(own, native), np.vecdot(own, own), np.vecdot(native, native)
        features += [np.linalg.norm(own - native, axis=1), product / np.sqrt(own_square * native_square + 1e-18)]
    return np.concatenate(features)
