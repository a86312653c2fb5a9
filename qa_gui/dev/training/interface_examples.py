"""The evidence of every labelled complex: as its files have it, and with fewer or other atoms."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from qa_gui.arrays import Floats
from qa_gui.dev.training.complexes import LabelledComplex, labelled_complexes
from qa_gui.dev.training.data import Workspace
from qa_gui.matching import Pool
from qa_gui.modelling import FIXED, pack_side_chains, relax
from qa_gui.progress import Progress
from qa_gui.scores import Context, Subject, shipped_steps
from qa_gui.scores.interfaces import TouchingPairs, structure_evidence
from qa_gui.sequence import esm_weights, predict_priors
from qa_gui.storage import read_arrays, write_arrays
from qa_gui.structure import CA, CB, SLOTS, Model, find_interfaces, with_backbone

_EASY_SET, _EASY_WEIGHT = "oligomers", 0.3
"""Nearly all of its models are right."""


def repacked(model: Model) -> Model:
    """With new, relaxed side chains in its interfaces. They show neither bound docking nor a lack of relaxation."""
    model, touching = with_backbone(model), np.zeros(len(model), bool)
    for interface in find_interfaces(model):
        touching[interface.rows] = True
    return relax(pack_side_chains(model, touching), hold=np.where(touching, 0.3, FIXED), steps=20)


VIEWS: dict[str, Callable[[Model], Model]] = {
    "whole": lambda model: model,
    "repacked": repacked,
    "backbone": lambda model: replace(model, present=model.present & (np.arange(SLOTS) <= CB)),
    "trace": lambda model: replace(model, present=model.present & (np.arange(SLOTS) == CA)),
}


@dataclass(frozen=True, eq=False)
class ComplexExamples:
    """A pool of M models of C chains."""

    labelled: LabelledComplex
    pool: Pool
    """With its native, if it has one."""
    weakest: Floats
    """(M,): the true DockQ of the weakest link."""
    pairs: Floats
    """(M, C, C): that of each interface, NaN where it has no label."""
    evidence: dict[str, Floats]
    """(M, C, C, ...): the structure's for each of VIEWS, the predictor's `confidence`, and `plausibility`."""
    embedding: Floats
    """That of the target's `Priors`, by ESM-2."""

    @property
    def weight(self) -> float:
        """Of each model. A target counts for more with up to five models, and for less with relatives."""
        of_set = _EASY_WEIGHT if self.labelled.kind == _EASY_SET else 1
        return of_set * float(np.sqrt(min(len(self.pool), 5) / self.labelled.relatives)) / len(self.pool)


def complex_examples(workspace: Workspace, progress: Progress) -> list[ComplexExamples]:
    found: list[ComplexExamples] = []
    everything = labelled_complexes(workspace, progress)
    for labelled in everything:
        progress("Weighing the labelled complexes", len(found), len(everything))
        pool, name = labelled.read(), f"{labelled.kind}/{labelled.folder.name}.npz"
        evidence = _cached(workspace.work / "interface_evidence" / name, _evidence, pool)
        embedding = _cached(workspace.work / "interface_embeddings" / name, _embedding, pool)["embedding"]
        found.append(ComplexExamples(labelled, pool, *labelled.truth(pool), evidence, embedding))
    return found


def _cached(path: Path, compute: Callable[[Pool], dict[str, Floats]], pool: Pool) -> dict[str, Floats]:
    if not path.exists():
        write_arrays(path, compute(pool))
    return read_arrays(path)


def _embedding(pool: Pool) -> dict[str, Floats]:
    return {"embedding": predict_priors(pool.target, esm_weights(None)).embedding}


def _evidence(pool: Pool) -> dict[str, Floats]:
    rows = []
    for entry in pool.entries:
        subject = Subject(entry.model, Context(pool.target), entry)
        for step in ("ipsae", "interface_confidence"):
            subject.values.update(shipped_steps()[step].compute(subject).values)
        views = {name: structure_evidence(TouchingPairs(view(entry.model))) for name, view in VIEWS.items()}
        rest = {"confidence": subject.values["pair_confidence"], "plausibility": views["whole"].plausibility}
        rows.append({name: view.evidence for name, view in views.items()} | rest)
    return {name: np.array([row[name] for row in rows]) for name in rows[0]}
