"""Geometry so far from any real protein's that the model cannot be trusted, however right its fold looks."""

from collections.abc import Mapping

import numpy as np

from qa_gui.scores.geometry import problem_counts
from qa_gui.scores.subject import Subject

_LIMITS = {"wrong_chirality": (0.1, 0.4), "clashes": (0.55, 1.1)}
"""Faults a residue: where a score starts to fall, which one real model in 2,000 passes, and where it stops."""
_FLOOR = 0.25
_WORDS = {"wrong_chirality": "mirrored centres", "clashes": "clashes"}


def soundness(subject: Subject) -> float:
    """The factor, from _FLOOR to 1, by which impossible geometry lowers a model's totals. For `Subject.once`."""
    return min(_factors(subject.once(problem_counts), len(subject.model)).values())


def impossible_geometry(counts: Mapping[str, float], residues: int) -> str:
    """The faults that lower a model's totals, such as "412 clashes", from `count_problems`. Empty if there are none."""
    grave = [name for name, factor in _factors(counts, residues).items() if factor < 1]
    return " and ".join(f"{counts[name]:,.0f} {_WORDS[name]}" for name in grave)


def _factors(counts: Mapping[str, float], residues: int) -> dict[str, float]:
    rates = {name: np.nan_to_num(counts[name]) / residues for name in _LIMITS}
    return {name: float(np.interp(rates[name], limits, (1, _FLOOR))) for name, limits in _LIMITS.items()}
