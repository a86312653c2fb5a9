"""What is measured on each model by itself."""

from collections.abc import Callable
from functools import partial

import numpy as np

from qa_gui.pipeline.columns import HMM_SCORE
from qa_gui.pipeline.complexes import measure_energies
from qa_gui.pipeline.estimates import measure_single
from qa_gui.pipeline.plan import Plan
from qa_gui.pipeline.table import Measurement
from qa_gui.scores import SCORES, Subject
from qa_gui.structure import CHECKS, count_problems

Measure = Callable[[Subject], Measurement]


def planned_measures(plan: Plan, chains: int) -> list[Measure]:
    measures: list[Measure] = [partial(_score, name) for name in SCORES if name in plan]
    if "quality_single" in plan:
        measures.append(measure_single)
    if any(check.name in plan for check in CHECKS):
        measures.append(_geometry)
    if "interface" in plan and chains > 1:
        measures.append(measure_energies)
    return [_structure, *measures] if measures else []


def _structure(subject: Subject) -> Measurement:
    return Measurement(local={"secondary": subject.secondary.states, "accessibility": subject.accessibility})


def _geometry(subject: Subject) -> Measurement:
    return Measurement(count_problems(subject.model))


def _score(name: str, subject: Subject) -> Measurement:
    score = SCORES[name]
    if (value := subject.once(score.compute)) is None:
        return Measurement({score.name: np.nan})
    if score.name == HMM_SCORE and value.states is not None:
        return Measurement({score.name: value.total}, {"hmm": value.residues, "hmm_state": value.states})
    return Measurement({score.name: value.total}, {score.name: value.residues})
