"""Fitting the integrated RBF on many sub-pools of the labelled pools.

It has to meet the Cheng score, RBF1 and RBF2 as they behave on new targets, so they come from fits without the
pool's fold.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from qa_gui.arrays import Floats
from qa_gui.dev.training.cheng import learn_cheng
from qa_gui.dev.training.data import Workspace
from qa_gui.dev.training.paper_samples import (
    LEAST_SPREAD,
    PREDICTORS,
    Rows,
    Sample,
    cached_measures,
    held_out_networks,
    load_samples,
)
from qa_gui.dev.training.rbf import learn_rbf1, learn_rbf2
from qa_gui.dev.training.rbf_descent import Recipe, fit_network
from qa_gui.evaluation import mean_ranks
from qa_gui.progress import Progress
from qa_gui.scores import Step, Subject, shipped_steps
from qa_gui.scores.papers import SAMPLED_SCORES, RbfNetwork, Sampling, draw_weights, network_inputs, z_scores
from qa_gui.storage import save_parameters

FEWEST_MODELS = 5
MODELS_A_DRAW = 8
"""A pool gives one sub-pool for each so many of its models."""
ROWS_A_DRAW = 16
_ENDS = np.array([*[0] * 6, np.nan]), np.array([*[1] * 6, np.nan])
"""A better rank never lowers the score. f_top is high at both ends of a pool."""
RECIPE = Recipe(between_pools=1.0, decay=1e-2, stiffness=1e-2, ends=_ENDS)

_LEARNED = {"cheng": (learn_cheng, "cheng"), "rbf1": (learn_rbf1, "rbf"), "rbf2": (learn_rbf2, "rbf")}
"""How each is fitted, and the field of `Sample` that holds its features."""


@dataclass(frozen=True, eq=False)
class SevenScores:
    sample: Sample
    merits: Floats
    """(models, 7), in the order of SAMPLED_SCORES. Higher is better, and NaN is none."""


def is_telling(gdt_ts: Floats) -> bool:
    return len(gdt_ts) >= FEWEST_MODELS and gdt_ts.std() >= LEAST_SPREAD


def pool_energies(workspace: Workspace, sample: Sample) -> dict[str, Floats]:
    """The four potentials, negated. They read no priors, so both sources share them."""
    measures = {name: partial(_merit, shipped_steps()[name]) for name in SAMPLED_SCORES if name not in _LEARNED}
    path = Path("paper_energies", f"{sample.pool.name}.npz")
    return cached_measures(workspace, path, sample.pool, sample.predictor, **measures)


def _merit(step: Step, subject: Subject) -> float:
    return -step.compute(subject).values[step.name]


def held_out_scores(workspace: Workspace, samples: Sequence[Sample], progress: Progress) -> Iterator[SevenScores]:
    """For the samples, all with one source of priors, that tell something about ranking."""
    networks = {name: held_out_networks(samples, learn) for name, (learn, _) in _LEARNED.items()}
    for done, sample in enumerate(samples):
        progress("Scoring the labelled pools", done, len(samples))
        if is_telling(sample.gdt_ts):
            merits = pool_energies(workspace, sample)
            for name, (_, features) in _LEARNED.items():
                merits[name] = networks[name][sample.pool.fold](getattr(sample, features)) - sample.charge
            yield SevenScores(sample, np.column_stack([merits[name] for name in SAMPLED_SCORES]))


def sampled_inputs(merits: Floats, seed: int = 0) -> Floats:
    return network_inputs(Sampling(z_scores(merits), draw_weights(len(SAMPLED_SCORES), seed)).features())


def sub_pools(pool: SevenScores, rng: np.random.Generator) -> Iterator[tuple[Floats, Floats, float]]:
    """Inputs, truth and weight of pools of many sizes, some rich in good models and some in poor ones."""
    gdt_ts = pool.sample.gdt_ts
    draws = -(-len(gdt_ts) // MODELS_A_DRAW)
    for draw in range(draws):
        size = rng.integers(FEWEST_MODELS, len(gdt_ts) + 1) if draw else len(gdt_ts)
        chances = np.exp(rng.uniform(-3, 3) * mean_ranks(gdt_ts) / len(gdt_ts))
        chosen = rng.choice(len(gdt_ts), size, replace=False, p=chances / chances.sum())
        if is_telling(truth := gdt_ts[chosen]):
            inputs = sampled_inputs(pool.merits[chosen], int(rng.integers(1 << 30)))
            standing, kept = (mean_ranks(truth) - 0.5) / size, rng.permutation(size)[:ROWS_A_DRAW]
            yield inputs[kept], standing[kept], pool.sample.pool.weight / draws


def learn_integrated(pools: Sequence[SevenScores]) -> RbfNetwork:
    rng = np.random.default_rng(0)
    return fit_network(Rows.of([drawn for pool in pools for drawn in sub_pools(pool, rng)]), RECIPE)


def fit(workspace: Workspace, progress: Progress) -> None:
    samples = [load_samples(workspace, predictor, progress) for predictor in PREDICTORS]
    pools = [pool for each in samples for pool in held_out_scores(workspace, each, progress)]
    save_parameters("integrated_rbf", learn_integrated(pools).arrays("network"))
