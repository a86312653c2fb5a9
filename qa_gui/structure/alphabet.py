"""The 17 conformational letters of Zheng & Liu (2005): a Gaussian mixture over CA angle triplets."""

import numpy as np

from qa_gui.arrays import Floats, Ints

LETTERS = "IJHKFECDABGLMNOPQ"

# The published weight, mean (theta, tau, theta') and lower triangle of the inverse covariance, row by row.
_PUBLISHED = np.array(
    [
        [0.0819, 1.517, 0.833, 1.517, 275.430, -28.322, 84.345, 106.938, -46.140, 214.445],  # I
        [0.0727, 1.577, 1.045, 1.550, 314.298, -10.252, 46.021, 37.793, -69.977, 332.804],  # J
        [0.1617, 1.550, 0.878, 1.552, 706.634, -93.940, 245.505, 128.933, -171.758, 786.116],  # H
        [0.0594, 1.479, 0.699, 1.426, 73.820, -13.740, 21.548, 15.478, -25.281, 75.727],  # K
        [0.0491, 1.094, -2.722, 0.909, 24.130, 1.909, 10.921, -11.179, -8.787, 53.040],  # F
        [0.1158, 1.021, -2.977, 0.954, 34.340, 4.171, 15.243, -9.288, -22.456, 56.837],  # E
        [0.0749, 1.014, -1.878, 1.138, 28.008, 4.114, 6.183, 2.318, -5.128, 69.368],  # C
        [0.0544, 0.786, -2.303, 1.028, 56.205, 3.764, 4.168, -10.830, -2.148, 30.057],  # D
        [0.0433, 1.025, -2.003, 1.551, 30.524, 9.083, 8.692, 6.041, 5.674, 228.584],  # A
        [0.0387, 1.057, -2.940, 1.344, 26.872, 4.632, 4.865, 9.545, -4.959, 54.317],  # B
        [0.0556, 1.491, 2.087, 1.046, 163.926, 0.615, 3.777, 1.975, -3.748, 32.287],  # G
        [0.0533, 1.396, 0.754, 0.840, 43.653, 2.493, 1.425, -6.966, -2.864, 34.454],  # L
        [0.0371, 1.466, 1.643, 1.440, 72.892, 2.130, 4.842, 1.870, -7.864, 72.914],  # M
        [0.0315, 1.121, 0.142, 1.490, 25.283, 3.210, 3.113, 9.908, 0.872, 82.959],  # N
        [0.0214, 1.537, -1.891, 1.484, 170.760, -0.715, 3.726, -4.138, 3.069, 98.705],  # O
        [0.0318, 1.235, -2.982, 1.493, 47.969, 8.244, 7.340, -4.912, -6.570, 155.581],  # P
        [0.0173, 0.863, -0.372, 1.008, 28.408, 1.513, 1.214, 3.380, 0.059, 19.549],  # Q
    ]
)
WEIGHTS = _PUBLISHED[:, 0] / _PUBLISHED[:, 0].sum()
"""(17,): how common each letter is."""
MEANS = _PUBLISHED[:, 1:4]
"""(17, 3), radians."""
PRECISIONS = _PUBLISHED[:, 4:][:, [[0, 1, 3], [1, 2, 4], [3, 4, 5]]]
"""(17, 3, 3): inverse covariances."""

_LOG_PEAKS = (0.5 * np.log(np.linalg.det(PRECISIONS) / (2 * np.pi) ** 3)).astype(np.float32)
_WHITENING = np.linalg.cholesky(PRECISIONS / 2).transpose(0, 2, 1).astype(np.float32)
_CENTRES = MEANS[:, :, None].astype(np.float32)


def log_densities(triplets: Floats) -> Floats:
    """(L, 17) float32: the log density of each (L, 3) triplet under each letter, without its weight. NaN stays NaN."""
    offsets = np.ascontiguousarray(triplets.T, np.float32) - _CENTRES
    offsets[:, 1] -= 2 * np.pi * np.rint(offsets[:, 1] / (2 * np.pi))
    white = _WHITENING @ offsets
    return np.ascontiguousarray(_LOG_PEAKS - (white * white).sum(axis=1).T)


def nearest_letters(triplets: Floats) -> Ints:
    """(L,) int8: each triplet's most probable letter, as an index into LETTERS; -1 where there is no triplet."""
    letters = (log_densities(triplets) + np.log(WEIGHTS)).argmax(axis=1)
    return np.where(np.isnan(triplets[:, 1]), -1, letters).astype(np.int8)
