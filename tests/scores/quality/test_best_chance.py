import numpy as np

from qa_gui.scores.quality.best_chance import chances_of_best


def test_chances_equal_those_of_a_simulation():
    expected, scales = np.array([0.8, 0.78, 0.7, 0.3]), np.array([0.01, 0.03, 0.06, 0.02])
    winners = np.random.default_rng(0).logistic(expected, scales, (200_000, 4)).argmax(axis=1)
    np.testing.assert_allclose(chances_of_best(expected, scales), np.bincount(winners, minlength=4) / 2e5, atol=0.005)


def test_copies_share_the_chance_of_one():
    alone = chances_of_best(np.array([0.8, 0.78]), np.full(2, 0.02))
    copied = chances_of_best(np.array([0.8, 0.78, 0.78]), np.full(3, 0.02))
    np.testing.assert_allclose(copied, [alone[0], alone[1] / 2, alone[1] / 2])
