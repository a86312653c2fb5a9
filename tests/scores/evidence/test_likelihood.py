import numpy as np

from qa_gui.scores.evidence.likelihood import posterior, shifted


def test_chances_follow_bayes_rule_and_the_best_fit_rises_only_to_the_leaders():
    estimates = np.array([0.8, 0.75, 0.7, 0.4])
    prior = (estimates / (1 - estimates)) ** 4
    prior /= prior.sum()
    likelihood = np.array([1, 5, 2, 0.1])
    shifts, chances = posterior(estimates, prior, np.log(likelihood))
    np.testing.assert_allclose(chances, prior * likelihood / (prior @ likelihood), atol=1e-3)
    assert shifted(estimates, shifts).argsort().tolist() == chances.argsort().tolist()

    shifts, chances = posterior(estimates, prior, np.array([0, 0, 0, 500.0]))
    after = shifted(estimates, shifts)
    assert chances[3] > 0.99 and 0.78 < after[3] < 0.85
    assert (np.diff(after[:3]) < 0).all()
