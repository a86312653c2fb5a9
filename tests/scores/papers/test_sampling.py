from collections import Counter

import numpy as np
import pytest
from scipy.stats import rankdata, zscore

from qa_gui.scores.papers.sampling import Sampling, draw_weights, z_scores


@pytest.fixture
def scores():
    values = np.random.default_rng(1).normal(size=(30, 7)) * np.arange(1, 8) + 100
    values[[4, 9]] = values[20]
    return values


def sampling_of(scores, seed=0):
    return Sampling(z_scores(scores), draw_weights(scores.shape[1], seed))


def test_z_scores_match_scipy_and_a_score_without_spread_gets_zero(scores):
    scores[:, 2] = 0.1
    z = z_scores(scores)
    np.testing.assert_allclose(np.delete(z, 2, 1), zscore(np.delete(scores, 2, 1)), atol=1e-9)
    assert not z[:, 2].any()


def test_a_missing_score_takes_the_mean_of_the_models_others(scores):
    scores[0, :3] = np.nan
    z = z_scores(scores)
    np.testing.assert_allclose(z[0, :3], z[0, 3:].mean())


def test_ranks_and_features_match_brute_force(scores):
    sampling = sampling_of(scores)
    expected = np.array([rankdata(-(zscore(scores) * row).sum(axis=1), "min") for row in sampling.weights])
    assert (sampling.ranks() == expected).mean() > 0.9999
    features = sampling.features()
    for model, ranks in enumerate(sampling.ranks().T):
        assert (sampling.ranks_of(model) == ranks).all()
        peak, count = Counter(sorted(ranks)).most_common(1)[0]
        assert (features["r_top"][model], features["f_top"][model]) == (peak, count / 1000)
        found = [features[f"rank_{name}"][model] for name in ("best", "q1", "median", "q3", "worst")]
        assert found == np.quantile(ranks, [0, 0.25, 0.5, 0.75, 1], method="nearest").tolist()


def test_the_order_of_models_changes_nothing_and_equal_models_share_ranks(scores):
    order = np.random.default_rng(2).permutation(len(scores))
    features, shuffled = sampling_of(scores).features(), sampling_of(scores[order]).features()
    for name, values in features.items():
        assert (shuffled[name] == values[order]).all()
        assert values[4] == values[9] == values[20]


def test_the_seed_sets_the_weights_and_fewer_samples_are_the_first_of_more():
    assert (draw_weights(7, 3, 10) == draw_weights(7, 3)[:10]).all()
    assert (draw_weights(7, 3) != draw_weights(7, 4)).all()


def test_a_pool_of_one_is_always_first():
    features = sampling_of(np.ones((1, 7))).features()
    assert {values[0] for values in features.values()} == {1}
