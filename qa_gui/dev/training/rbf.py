"""Fitting RBF1 and RBF2, for each source of priors."""

from collections.abc import Sequence

from qa_gui.dev.training.data import Workspace
from qa_gui.dev.training.paper_samples import Rows, Sample, fit_and_save
from qa_gui.dev.training.rbf_descent import Recipe, fit_network
from qa_gui.progress import Progress
from qa_gui.scores.papers import RbfNetwork

RECIPE = Recipe(between_pools=0.03, decay=1e-3, stiffness=1e-2)


def learn_rbf1(samples: Sequence[Sample]) -> RbfNetwork:
    return fit_network(Rows.of([(s.rbf[s.whole], s.gdt_ts[s.whole], s.pool.weight) for s in samples]), RECIPE)


def learn_rbf2(samples: Sequence[Sample]) -> RbfNetwork:
    """On the models that are better than their own pool's average."""
    better = [(sample, sample.whole & (sample.gdt_ts >= sample.gdt_ts.mean())) for sample in samples]
    return fit_network(Rows.of([(s.rbf[kept], s.gdt_ts[kept], s.pool.weight) for s, kept in better]), RECIPE)


def fit(workspace: Workspace, progress: Progress) -> None:
    fit_and_save(workspace, progress, rbf1=learn_rbf1, rbf2=learn_rbf2)
