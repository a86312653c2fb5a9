"""Each model's chance of being the best of its pool."""

import numpy as np

from qa_gui.arrays import Floats

_STEPS = 300
_SMALLEST_SCALE = 0.002


def chances_of_best(expected: Floats, scales: Floats) -> Floats:
    """(M,), summing to 1, where each true value is its expected one plus an independent logistic error of its scale.

    Models with the same expected value are taken for copies, and share the chance of one.
    """
    values, first, copy_of, copies = np.unique(expected, return_index=True, return_inverse=True, return_counts=True)
    scales = np.maximum(scales[first], _SMALLEST_SCALE)
    # The best value falls between each two levels with a known chance. Within that step, each model's part of it is
    # its part of the growth in the log of the chance that all lie below.
    levels = np.linspace((values - 10 * scales).max(), (values + 16 * scales).max(), _STEPS)
    chances = np.zeros(len(values))
    log_below = -np.logaddexp(0, (values - levels[0]) / scales)
    for level in levels[1:]:
        before, log_below = log_below, -np.logaddexp(0, (values - level) / scales)
        growth = log_below - before
        chances += growth / growth.sum() * (np.exp(log_below.sum()) - np.exp(before.sum()))
    return (chances / chances.sum() / copies)[copy_of]
