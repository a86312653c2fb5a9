"""Choosing a pool's reference models, and each model's consensus with them."""

from dataclasses import dataclass

import numpy as np

from qa_gui.arrays import Floats, Ints
from qa_gui.scores.agreement.clusters import map_pool
from qa_gui.scores.agreement.consensus import (
    TYPICAL_REFERENCES,
    Agreement,
    References,
    chain_references,
    distinct_voters,
    evenly,
)
from qa_gui.scores.declarations import QUALITY, Column, Shared, Track
from qa_gui.scores.steps import Output, Step
from qa_gui.scores.subject import PoolSubject, Subject

BEST_REFERENCES = 16


@dataclass(frozen=True, eq=False)
class PoolReferences:
    indices: Ints
    """(R,): the models, as they stood in the pool when they were chosen."""
    chains: list[References]


def choose_references(distinct: Ints, singles: Floats | None) -> Ints:
    """An even sample of the `distinct` models, and the best of the rest by any (M,) single-model estimates."""
    typical = evenly(distinct, TYPICAL_REFERENCES)
    if singles is None:
        return typical
    rest = distinct[~np.isin(distinct, typical)]
    return np.concatenate([typical, rest[np.argsort(-singles[rest], kind="stable")[:BEST_REFERENCES]]])


def compare_with_references(subject: Subject) -> list[Agreement]:
    """One for each chain. For `Subject.once`."""
    target, references = subject.context.target, subject.shared["references"]
    ca = target.spread(subject.model, subject.model.ca)
    return [each.compare(ca[chain]) for chain, each in zip(target.chain_slices, references.chains, strict=True)]


def _choose(subject: PoolSubject) -> Output:
    chosen = choose_references(distinct_voters(subject.entries), subject.values.get("trust"))
    models = [subject.entries[index].model for index in chosen]
    references = PoolReferences(chosen, chain_references(subject.pool.target, models))
    return Output(shared={"references": references}, digest="".join(subject.entries[index].digest for index in chosen))


def _consensus(subject: Subject) -> Output:
    references, position = subject.shared["references"], subject.model.position
    if len(references.indices) < 2:
        return Output({"consensus": np.nan}, {"consensus": np.full(len(position), np.nan)})
    agreements = subject.once(compare_with_references)
    target, totals, residues = subject.context.target, [], []
    present = np.isin(np.arange(len(target)), position, kind="table")
    for chain, each, agreement in zip(target.chain_slices, references.chains, agreements, strict=True):
        total, local = each.consensus(agreement, present[chain])
        totals.append(total * len(local) / len(target))
        residues.append(local)
    return Output({"consensus": sum(totals)}, {"consensus": np.concatenate(residues)[position]})


def _clusters(subject: PoolSubject) -> Output:
    models = [entry.model for entry in subject.entries]
    clusters = map_pool(subject.pool.target, models).clusters if len(models) > 1 else np.zeros(1)
    return Output({"cluster": np.where(clusters >= 0, clusters + 1.0, np.nan)})


_COMPARING = "Comparing the models with one another"

REFERENCES = Step(
    "references", "pool", _choose, (Shared("references"),), uses=("single_residues",), version=2, stage=_COMPARING
)
CONSENSUS = Step(
    "consensus",
    "model",
    _consensus,
    gives=(
        Column(
            "consensus", "Consensus", "Agreement with the rest of the pool, 0 to 1.", "higher", QUALITY, priority=60
        ),
        Track("consensus", "Consensus", "Agreement with the pool around this residue.", "higher", (0, 1), priority=60),
    ),
    needs=("references",),
    version=2,
    stage=_COMPARING,
)
_CLUSTER = Column(
    "cluster",
    "Cluster",
    "Models with one number have one shape or, in a complex, one way of binding. Cluster 1 is the largest.",
    digits=0,
)
CLUSTERS = Step("cluster", "pool", _clusters, (_CLUSTER,), version=1, stage=_COMPARING)
