"""What the sampling paper's learned scores are fitted on: each labelled pool's features, energies and GDT_TS."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import get_args

import numpy as np

from qa_gui.arrays import Bools, Floats, Ints
from qa_gui.dev.training.data import Workspace
from qa_gui.dev.training.pools import FOLDS, LabelledPool, cached_context, labelled_pools
from qa_gui.progress import Progress
from qa_gui.scores import Subject
from qa_gui.scores.papers import RbfNetwork, cheng_agreement, missing_charge, rbf_features
from qa_gui.sequence import Predictor
from qa_gui.storage import read_arrays, save_parameters, write_arrays

PREDICTORS: tuple[Predictor, ...] = get_args(Predictor)
FEWEST_MODELS = 3
LEAST_SPREAD = 0.02
"""The standard deviation of GDT_TS below which a pool's true order is mostly noise."""
LARGEST_CHARGE = 0.2
"""A model that is charged more for its missing residues is not fitted on: its features do not tell its GDT_TS."""


@dataclass(frozen=True, eq=False)
class Sample:
    """One pool of M models, seen with one source of priors."""

    pool: LabelledPool
    predictor: Predictor
    gdt_ts: Floats
    charge: Floats
    """(M,): for missing residues."""
    cheng: Floats
    rbf: Floats
    """(M, features) each."""

    @property
    def whole(self) -> Bools:
        return self.charge <= LARGEST_CHARGE


@dataclass(frozen=True, eq=False)
class Rows:
    """The n examples of a regression, from several pools."""

    inputs: Floats
    """(n, D)."""
    truth: Floats
    pool: Ints
    """(n,): numbered from 0, with no gaps."""
    weights: Floats
    """(n,): equal within a pool. They sum to 1."""

    @classmethod
    def of(cls, pools: Sequence[tuple[Floats, Floats, float]]) -> "Rows":
        """From each pool's inputs, truth and weight. Pools with no examples are passed over."""
        inputs, truth, weights = zip(*(pool for pool in pools if len(pool[1])), strict=True)
        sizes = np.array([len(values) for values in truth])
        pool = np.repeat(np.arange(len(sizes)), sizes)
        return cls(np.concatenate(inputs), np.concatenate(truth), pool, (weights / sizes / sum(weights))[pool])

    def moments(self) -> tuple[Floats, Floats]:
        """The inputs' weighted mean and standard deviation."""
        mean = self.weights @ self.inputs
        return mean, np.sqrt(self.weights @ np.square(self.inputs - mean)) + 1e-6


Learner = Callable[[Sequence[Sample]], RbfNetwork]


def cached_measures(
    workspace: Workspace, path: Path, pool: LabelledPool, predictor: Predictor, **measures: Callable[[Subject], object]
) -> dict[str, Floats]:
    """`gdt_ts` and each measure, for each of the pool's models. They are kept at this path within the work folder."""
    file = workspace.work / path
    if not file.exists():
        context, (models, gdt_ts) = cached_context(workspace, pool.sequence, predictor), pool.read()
        subjects = (Subject(entry.model, context) for entry in models.entries)
        rows = [[measure(subject) for measure in measures.values()] for subject in subjects]
        arrays = {name: np.array(column) for name, column in zip(measures, zip(*rows, strict=True), strict=True)}
        write_arrays(file, arrays | {"gdt_ts": gdt_ts}, compress=False)
    return read_arrays(file)


def load_sample(workspace: Workspace, pool: LabelledPool, predictor: Predictor) -> Sample:
    path = Path(f"paper_features_{predictor}", f"{pool.name}.npz")
    arrays = cached_measures(
        workspace, path, pool, predictor, charge=missing_charge, cheng=_cheng_features, rbf=rbf_features
    )
    return Sample(pool, predictor, **arrays)


def load_samples(workspace: Workspace, predictor: Predictor, progress: Progress) -> list[Sample]:
    pools = labelled_pools(workspace, progress)
    pools = [pool for pool in pools if pool.models >= FEWEST_MODELS and predictor in pool.predictors]
    samples = []
    for done, pool in enumerate(pools):
        progress(f"Measuring the labelled pools ({predictor})", done, len(pools))
        samples.append(load_sample(workspace, pool, predictor))
    return samples


def fit_and_save(workspace: Workspace, progress: Progress, **learners: Learner) -> None:
    """Fit each named score for each source of priors."""
    samples = {predictor: load_samples(workspace, predictor, progress) for predictor in PREDICTORS}
    for score, learn in learners.items():
        networks = [learn(samples[predictor]).arrays(predictor) for predictor in PREDICTORS]
        save_parameters(score, {name: array for arrays in networks for name, array in arrays.items()})


def held_out_networks(samples: Sequence[Sample], learn: Learner) -> list[RbfNetwork]:
    """For each fold, the network that is fitted without it."""
    return [learn([sample for sample in samples if sample.pool.fold != fold]) for fold in range(FOLDS)]


def _cheng_features(subject: Subject) -> Floats:
    return cheng_agreement(subject).features
