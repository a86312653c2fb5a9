"""The contacts between CA atoms that the Cheng score, RBF1 and RBF2 count."""

from dataclasses import dataclass

import numpy as np

from qa_gui.arrays import Floats, Ints
from qa_gui.scores.subject import Subject
from qa_gui.structure import Model, close_pairs, length

REACH = 12.0
"""Å."""
OTHER_CHAIN = 1 << 20


@dataclass(frozen=True, eq=False)
class Contacts:
    """n pairs of residues within REACH."""

    rows: Ints
    """(2, n), sorted by the first, which is the lower."""
    lengths: Floats
    separations: Ints
    """Along the chain; OTHER_CHAIN or more between chains."""


def find_contacts(model: Model) -> Contacts:
    ca = model.ca
    rows = np.array(close_pairs(ca, REACH), np.intp)
    first, second = (model.position + OTHER_CHAIN * model.chain.astype(np.intp)).take(rows)
    return Contacts(rows, length(ca.take(rows[0], axis=0) - ca.take(rows[1], axis=0)), second - first)


def subject_contacts(subject: Subject) -> Contacts:
    """For `Subject.once`."""
    return find_contacts(subject.model)
