import numpy as np
import pytest
from scipy import stats

from qa_gui.scores.papers.integrated import integrated_scores
from qa_gui.scores.papers.sampling import Sampling, draw_weights, z_scores


def integrated(scores):
    return integrated_scores(Sampling(z_scores(scores), draw_weights(7)).features())


@pytest.mark.parametrize("models", [2, 5, 40, 1000])
def test_when_all_seven_scores_agree_so_does_the_integrated_rbf(models):
    assert (np.diff(integrated(np.arange(models)[:, None] * np.ones(7))) > 0).all()


@pytest.mark.parametrize("models", [5, 40, 1000])
def test_a_model_that_is_first_on_every_score_comes_first(models):
    for seed in range(4):
        scores = np.random.default_rng(seed).normal(size=(models, 7))
        scores[3] = scores.max(axis=0) + 0.01
        assert integrated(scores).argmax() == 3


def test_it_ranks_better_than_any_of_seven_noisy_scores():
    rng = np.random.default_rng(0)
    truth = rng.normal(size=300)
    scores = truth[:, None] + rng.normal(size=(300, 7))
    best_input = max(stats.spearmanr(column, truth)[0] for column in scores.T)
    assert stats.spearmanr(integrated(scores), truth)[0] > best_input + 0.1
