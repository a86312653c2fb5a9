"""What a model's B column holds, judged from its values and coordinates.

Confidence is high in the core, low at the ends, and trails off downwards. Errors and crystallographic B-factors do
the opposite, and differ from each other in size. Whatever else programs leave there is not smooth along the chain.
"""

from typing import Literal

import numpy as np

from qa_gui.arrays import Floats
from qa_gui.structure.model import Model

BKind = Literal["plddt", "error", "ignore"]

_LEAST_PLDDT = 15.0
"""On the scale of 100. Even a poor model stays above this, where most crystal structures go below."""
_LEAST_B_FACTOR = 3.5
"""Å². The best residue of a crystal structure lies above this, and that of a fair model's errors below."""
_LEAST_MEDIAN_B, _LEAST_HIGHEST_B = 6.0, 17.0
"""Å². Even at the finest resolution, the crystal structures of the training pools lie above these."""
_FINE_MEDIAN_B, _LEAST_NOISE = 10.0, 0.1
"""Where their median is under the first, each atom's B is refined freely, and its log has second differences above the
second."""
_LEAST_SMOOTHNESS = 0.4
"""Rank correlation between neighbours in the chain. Estimates of error reach 0.75 to 0.95."""
_HALF_CONFIDENCE_ERROR, _STEEPNESS = 4.7, 1.3
"""Å, and an exponent: the curve of true lDDT-CA against stated error in the training pools."""
_LARGEST_ERROR = 15.0
"""Å."""
_FEWEST_LEVELS = 8
_NEIGHBOUR_DISTANCE = 12.0
"""Å."""
_MOST_NEIGHBOURS_SAMPLED = 300


def detect_kind(model: Model) -> BKind:
    """Whether the column is a pLDDT, an error in Å or nothing useful."""
    values = model.b_column
    ordered = np.sort(values)
    low, median, high = ordered[0], ordered[len(values) // 2], ordered[-1]
    if not 0 <= low < high < np.inf:
        return "ignore"
    if np.count_nonzero(np.diff(ordered)) < _FEWEST_LEVELS and low < high / 10:  # flags, or classes of burial
        return "ignore"
    scale = 100 if high <= 1 else 1
    percent = median * scale
    saturated = ordered[-len(values) // 5] * scale >= 100  # no predictor is ever quite certain
    may_be_plddt = high <= 100 and not saturated and (percent >= 45 or low * scale >= _LEAST_PLDDT)
    if may_be_plddt and percent >= 80:
        return "plddt"
    ranks = (np.searchsorted(ordered, values, "left") + np.searchsorted(ordered, values, "right")) / (2 * len(values))
    smooth = _correlation(ranks[1:], ranks[:-1]) >= _LEAST_SMOOTHNESS
    may_be_plddt = may_be_plddt and (smooth or (high > 1 and percent >= 50))
    may_be_error = smooth and 0 < median < 25 and _is_unlike_b_factors(values, low, median, high)
    if not (may_be_plddt or may_be_error):
        return "ignore"
    skew = (values.mean() - (ordered[(len(values) - 1) // 2] + median) / 2) / values.std()
    trend = _burial_trend(model, ranks) - skew
    # The higher the values, the clearer the opposite trend must be before they are taken for B-factors.
    if may_be_plddt and trend > -0.45 - max(percent - 50, 0) / 60:
        return "plddt"
    return "error" if may_be_error and trend < 0.2 else "ignore"


def b_as_plddt(values: Floats, kind: BKind) -> Floats | None:
    """(L,) float32: the column on the 0 to 1 scale of pLDDT; None if it is ignored or absent."""
    if kind == "ignore" or not np.isfinite(values).all():
        return None
    if kind == "error":
        return 1 / (1 + (np.abs(values) / _HALF_CONFIDENCE_ERROR) ** _STEEPNESS)
    return np.clip(values / 100 if values.max() > 1 else values, 0, 1)


def expected_error(lddt: Floats) -> Floats:
    """Å: the error that goes with an lDDT-CA of 0 to 1. The inverse of `b_as_plddt`, up to the reach of lDDT."""
    odds = 1 / np.clip(lddt, 1e-3, 1) - 1
    return np.minimum(_HALF_CONFIDENCE_ERROR * odds ** (1 / _STEEPNESS), _LARGEST_ERROR)


def describe_b_column(values: Floats, kind: BKind) -> str:
    """One sentence on how the column is read."""
    if not np.isfinite(values).all():
        return "The B column is empty or all zero."
    low, high = values.min(), values.max()
    found = f"is {low:.4g} throughout" if low == high else f"runs from {low:.4g} to {high:.4g}"
    reading = {
        "plddt": f"read as pLDDT, from 0 to {100 if high > 1 else 1}",
        "error": "read as an estimated error in Å",
        "ignore": "not used as a measure of confidence",
    }
    return f"The B column {found} and is {reading[kind]}."


def _is_unlike_b_factors(values: Floats, low: float, median: float, high: float) -> bool:
    """Whether values are too small for any crystal, or too smooth for one that is so well ordered."""
    if low < _LEAST_B_FACTOR or median < _LEAST_MEDIAN_B or high < _LEAST_HIGHEST_B:
        return True
    return bool(median < _FINE_MEDIAN_B and np.median(np.abs(np.diff(np.log(values), 2))) < _LEAST_NOISE)


def _burial_trend(model: Model, ranks: Floats) -> float:
    """Positive for (L,) ranks that are high in the core and low at the ends, as those of confidence are."""
    ca = model.ca - model.ca.mean(axis=0)
    sample = ca[:: len(ca) // _MOST_NEIGHBOURS_SAMPLED + 1]
    squares = (ca**2).sum(axis=1)[:, None] + (sample**2).sum(axis=1) - 2 * ca @ sample.T
    burial = np.exp(-np.minimum(squares / _NEIGHBOUR_DISTANCE**2, 20)).sum(axis=1)
    edge = np.ones(len(model) + 1, bool)
    edge[1:-1] = model.chain[1:] != model.chain[:-1]
    ends = np.convolve(edge[:-1] | edge[1:], np.ones(3), "same") > 0
    return float(_correlation(ranks, burial) + (0.5 - ranks[ends].mean()))


def _correlation(first: Floats, second: Floats) -> float:
    first, second = first - first.mean(), second - second.mean()
    return float(first @ second / np.sqrt((first @ first) * (second @ second) + 1e-12))
