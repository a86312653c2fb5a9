"""The integrated RBF: one score from the distribution of a model's sampled ranks (sampling paper, figure 1)."""

from collections.abc import Mapping

import numpy as np

from qa_gui.arrays import Floats
from qa_gui.scores.papers.rbf_network import RbfNetwork
from qa_gui.scores.papers.sampling import QUANTILES


def network_inputs(features: Mapping[str, Floats]) -> Floats:
    """(models, 7), 0 to 1, from `Sampling.features`: the six ranks as shares of the pool, then f_top.

    A rank stands at the middle of its share, so that a lone model is neither the pool's best nor its worst.
    """
    ranks = np.column_stack([features[name] for name in (*QUANTILES, "r_top")])
    return np.column_stack([(ranks - 0.5) / len(ranks), features["f_top"]])


def integrated_scores(features: Mapping[str, Floats]) -> Floats:
    """(models,): where each model is expected to stand in its pool, from 0 for the worst to 1 for the best."""
    return RbfNetwork.shipped("integrated_rbf", "network")(network_inputs(features))
