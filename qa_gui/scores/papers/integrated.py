"""The integrated RBF: one score from the distribution of a model's sampled ranks (sampling paper, figure 1)."""

from collections.abc import Mapping

import numpy as np

from qa_gui.arrays import Array, Floats
from qa_gui.scores.declarations import PAPERS, SAMPLING, Better, Column, Shared
from qa_gui.scores.options import Option
from qa_gui.scores.papers.rbf_network import RbfNetwork
from qa_gui.scores.papers.sampling import QUANTILES, SAMPLED_SCORES, Sampling, draw_weights, z_scores
from qa_gui.scores.registry import known_columns
from qa_gui.scores.steps import Output, Step
from qa_gui.scores.subject import PoolSubject
from qa_gui.structure import Target


def network_inputs(features: Mapping[str, Floats]) -> Floats:
    """(models, 7), 0 to 1, from `Sampling.features`: the six ranks as shares of the pool, then f_top.

    A rank stands at the middle of its share, so that a lone model is neither the pool's best nor its worst.
    """
    ranks = np.column_stack([features[name] for name in (*QUANTILES, "r_top")])
    return np.column_stack([(ranks - 0.5) / len(ranks), features["f_top"]])


def integrated_scores(features: Mapping[str, Floats]) -> Floats:
    """(models,): where each model is expected to stand in its pool, from 0 for the worst to 1 for the best."""
    return RbfNetwork.shipped("integrated_rbf", "network")(network_inputs(features))


def sampled_output(sampling: Sampling) -> Output:
    """All the columns that come of one sampling."""
    features = sampling.features()
    return Output(features | {"integrated_rbf": integrated_scores(features)}, shared={"sampling": sampling})


def _sample(subject: PoolSubject) -> Output:
    columns = known_columns()
    merits = [subject.values[name] * (1 if columns[name].better == "higher" else -1) for name in SAMPLED_SCORES]
    weights = draw_weights(len(SAMPLED_SCORES), subject.options["seed"])
    return sampled_output(Sampling(z_scores(np.column_stack(merits)), weights, SAMPLED_SCORES))


def _to_arrays(sampling: Sampling, target: Target) -> dict[str, Array]:
    return {"z": sampling.z, "weights": sampling.weights, "names": np.array(sampling.names)}


def _from_arrays(arrays: Mapping[str, Array], target: Target) -> Sampling:
    return Sampling(arrays["z"], arrays["weights"], tuple(arrays["names"].tolist()))


def _detail(name: str, title: str, description: str, better: Better = "lower", digits: int = 0) -> Column:
    return Column(name, title, description, better, SAMPLING, digits, part_of="rank_median")


STEP = Step(
    "sampling",
    "pool",
    _sample,
    gives=(
        Column(
            "integrated_rbf",
            "Integrated RBF",
            "The sampling paper's final score: an RBF network on the distribution of the model's sampled ranks.",
            "higher",
            PAPERS,
            priority=70,
        ),
        _detail("rank_best", "Best rank", "The best of the model's ranks under 1,000 random weightings of the scores."),
        _detail("rank_q1", "Rank Q1", "A quarter of the sampled ranks are this good or better."),
        Column("rank_median", "Median rank", "The median of the sampled ranks.", "lower", SAMPLING, 0, priority=50),
        _detail("rank_q3", "Rank Q3", "Three quarters of the sampled ranks are this good or better."),
        _detail("rank_worst", "Worst rank", "The worst of the sampled ranks."),
        _detail(
            "f_top",
            "f_top",
            "The share of weightings that give the most frequent rank. It is high where the scores agree, on a good "
            "model or a bad one.",
            None,
            3,
        ),
        _detail("r_top", "r_top", "The most frequent of the sampled ranks."),
        Shared("sampling", _to_arrays, _from_arrays),
    ),
    needs=SAMPLED_SCORES,
    options=(Option("seed", "count", "the seed of the sampled weights", default=0),),
    version=1,
    stage="Sampling ranks",
)
