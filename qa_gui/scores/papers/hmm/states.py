"""The HMM's states in terms that people can browse."""

from dataclasses import dataclass

import numpy as np

from qa_gui.arrays import Floats
from qa_gui.scores.papers.hmm.model import STATE_LETTERS, Hmm
from qa_gui.sequence import COMPOSITION
from qa_gui.structure import AMINO_ACIDS, MEANS

_CA_STEP = 3.8
_FAVOURED_ODDS = 1.5


@dataclass(frozen=True, eq=False)
class State:
    letter: str
    share: float
    """Of the residues of native structures."""
    angles: Floats
    """(3,) degrees: the mean (theta, tau, theta'). A bend is 0 on a straight line."""
    residue_odds: Floats
    """(20,): the weight that the state gives each amino acid, over its usual frequency."""
    transitions: Floats
    """(S,): the chance of each state coming next."""

    @property
    def favoured(self) -> str:
        """One-letter codes, the most favoured first."""
        order = np.argsort(-self.residue_odds)
        return "".join(AMINO_ACIDS[kind] for kind in order if self.residue_odds[kind] >= _FAVOURED_ODDS)

    @property
    def trace(self) -> Floats:
        """(4, 3) Å: four CA atoms with the mean angles. The state belongs to the third."""
        first, torsion, second = np.radians(self.angles)
        steps = [
            [np.cos(first), -np.sin(first), 0],
            [1, 0, 0],
            [np.cos(second), np.sin(second) * np.cos(torsion), np.sin(second) * np.sin(torsion)],
        ]
        return _CA_STEP * np.cumsum([[0, 0, 0], *steps], axis=0)


def describe_states(hmm: Hmm) -> tuple[State, ...]:
    """In the order of STATE_LETTERS."""
    shares = hmm.initial @ np.linalg.matrix_power(hmm.transitions, 1000)
    angles = np.degrees(np.angle(hmm.shapes @ np.exp(1j * MEANS)))
    weights = hmm.symbols[:, :20] + hmm.residues
    odds = weights / weights.sum(axis=1, keepdims=True) / COMPOSITION
    rows = zip(STATE_LETTERS, shares.tolist(), angles, odds, hmm.transitions, strict=True)
    return tuple(State(*row) for row in rows)
