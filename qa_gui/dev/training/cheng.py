"""Fitting the Cheng score's support vector regression, for each source of priors."""

from collections.abc import Sequence

import numpy as np

from qa_gui.dev.training.data import Workspace
from qa_gui.dev.training.paper_samples import LEAST_SPREAD, Rows, Sample, fit_and_save
from qa_gui.progress import Progress
from qa_gui.scores.papers import RbfNetwork, squared_distances, standardised

MOST_MODELS = 60
"""Of one pool."""
COST = 2.0
EPSILON = 0.02
"""The error in GDT_TS that costs nothing."""
WIDTH = 8.0
"""The Gaussian kernel's, in standard deviations of the features."""
POOL_VARIANCE = 1.0


def learn_cheng(samples: Sequence[Sample]) -> RbfNetwork:
    """While fitting, models of one pool share an extra kernel term.

    It takes up what makes a whole target easy or hard, so that the Gaussian term learns what tells models apart.
    """
    from sklearn.svm import SVR

    rng = np.random.default_rng(0)
    varied = [sample for sample in samples if sample.gdt_ts.std() >= LEAST_SPREAD]
    chosen = [(sample, rng.permutation(np.flatnonzero(sample.whole))[:MOST_MODELS]) for sample in varied]
    rows = Rows.of([(s.cheng[kept], s.gdt_ts[kept], s.pool.weight) for s, kept in chosen])
    mean, spread = rows.moments()
    points = standardised(rows.inputs, mean, spread)
    kernel = np.exp(squared_distances(points, points) / (-2 * WIDTH**2))
    kernel[rows.pool[:, None] == rows.pool] += POOL_VARIANCE
    svr = SVR(kernel="precomputed", C=COST, epsilon=EPSILON).fit(kernel, rows.truth, rows.weights * len(points))
    centres, widths = points[svr.support_], np.full(len(svr.support_), WIDTH)
    return RbfNetwork(mean, spread, np.ones(len(mean)), centres, widths, svr.dual_coef_[0], svr.intercept_[0])


def fit(workspace: Workspace, progress: Progress) -> None:
    fit_and_save(workspace, progress, cheng=learn_cheng)
