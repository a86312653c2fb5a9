"""How alike the models are that the scores rank first (HMM paper, table 5)."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from qa_gui.arrays import Floats
from qa_gui.evaluation.benchmark_pool import BenchmarkPool
from qa_gui.matching import match_chains
from qa_gui.pipeline import Assessment
from qa_gui.structure import compare


@dataclass(frozen=True, eq=False)
class Picks:
    """K structures: the native, if there is one, then each score's pick."""

    scores: tuple[str, ...]
    titles: tuple[str, ...]
    models: tuple[int | None, ...]
    """Indices in the assessment; None for the native."""
    names: tuple[str, ...]
    """Of the models; '' for the native."""
    gdt_ts: Floats
    """(K, K), symmetric. Each is over the residues of whichever structure comes first."""


def pairwise_picks(assessment: Assessment, pool: BenchmarkPool, scores: Sequence[str]) -> Picks:
    """`pool` is that of the assessment. A score that ranks no model is left out."""
    picks: dict[str, int | None] = {"native": None} if assessment.native else {}
    picks |= {score: pool.pick(score) for score in scores if pool.ranks_by(score)}

    @cache
    def likeness(reference: int | None, index: int | None) -> float:
        if reference == index or index is None:
            return 1.0
        if reference is None:
            return float(pool.gdt_ts[index])
        fixed, model = assessment.entries[reference].model, assessment.entries[index].model
        return compare(model, match_chains(fixed, model, assessment.target)).gdt_ts

    models = tuple(picks.values())
    gdt_ts = np.ones((len(picks), len(picks)))
    for first, second in zip(*np.triu_indices(len(picks), 1), strict=True):
        gdt_ts[first, second] = gdt_ts[second, first] = likeness(models[first], models[second])
    names = tuple("" if index is None else pool.models[index] for index in models)
    titles = tuple("Native" if index is None else pool.title(score) for score, index in picks.items())
    return Picks(tuple(picks), titles, models, names, gdt_ts)
