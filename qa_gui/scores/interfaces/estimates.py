"""From evidence to a distribution of DockQ, and from the interfaces to a whole model."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from qa_gui.arrays import Floats, Ints
from qa_gui.nn import run_network
from qa_gui.storage import load_parameters
from qa_gui.structure import ACCEPTABLE_DOCKQ, joining_links

LEVELS = np.array([0.02, 0.05, 0.12, ACCEPTABLE_DOCKQ, 0.36, 0.49, 0.6, 0.7, 0.8, 0.87, 0.93, 0.97])
"""The network `interface` gives the chance that DockQ reaches each of these."""
BELIEVABLE, DOUBTFUL = 0.8, 0.35
"""The chances of being right from which an interface is called so. Below both, it is called probably wrong."""
_EDGES = np.array([0, *LEVELS, 1])
_APART = 1e-4
"""The DockQ of chains that do not touch. It is above that of chains that overlap."""


@dataclass(frozen=True, eq=False)
class Estimates:
    """Arrays of one shape, for interfaces or for models."""

    expected: Floats
    low: Floats
    high: Floats
    """The ends of the 80% interval of DockQ."""
    correct: Floats
    """The chance of an acceptable DockQ."""

    def __getitem__(self, index: int) -> "Estimates":
        return Estimates(*(each[index] for each in vars(self).values()))

    def capped(self, plausibility: Floats) -> "Estimates":
        """Scaled by factors from 0 to 1, so that no figure exceeds its factor and the order of equals is kept."""
        return Estimates(*(each * plausibility for each in vars(self).values()))


def _reached(evidence: Floats) -> Floats:
    return run_network("interface", evidence=evidence)["reached"]


def estimate_interfaces(evidence: Floats, network: Callable[[Floats], Floats] = _reached) -> Estimates:
    """From (..., EVIDENCE). NaN where there is no interface."""
    touching = ~np.isnan(evidence[..., 0])
    figures = np.full((4, *touching.shape), np.nan)
    if touching.any():
        figures[:, touching] = _summarise(network(evidence[touching]))
    return Estimates(*figures)


def _summarise(reached: Floats) -> Floats:
    """(4, n) as in `Estimates`, from (n, LEVELS) chances. DockQ is taken to be even between two levels."""
    below = np.pad(1 - reached.astype(float), ((0, 0), (1, 1)), constant_values=((0, 0), (0, 1)))
    masses, widths = np.diff(below), np.diff(_EDGES)
    low, high = (((share - below[:, :-1]) / (masses + 1e-12)).clip(0, 1) @ widths for share in (0.1, 0.9))
    expected = (masses * (_EDGES[:-1] + widths / 2)).sum(axis=1)
    correct = reached[:, LEVELS.searchsorted(ACCEPTABLE_DOCKQ)]
    # Within the outermost levels, no difference in DockQ means anything.
    low, high = np.where(low < LEVELS[0], 0, low), np.where(high > LEVELS[-1], 1, high)
    return np.array([expected, np.minimum(low, expected), np.maximum(high, expected), correct])


def estimate_models(interfaces: Estimates, plausibility: Floats) -> Estimates:
    """(M,) from (M, C, C): each model's weakest link. Any two chains that overlap sink it, needed or not."""
    first, second = weakest_links(interfaces.expected)
    figures = np.array([each[np.arange(len(first)), first, second] for each in vars(interfaces).values()])
    figures[:, np.isnan(figures[0])] = np.array([[_APART], [0], [_APART], [0]])
    return Estimates(*figures).capped(np.nanmin(plausibility, axis=(1, 2), initial=1))


def weakest_links(values: Floats) -> Ints:
    """(2, M): the chains of the worst of the best (M, C, C) interfaces that join all chains. NaN is the worst."""
    links = joining_links(np.nan_to_num(values, nan=-1))
    models = np.arange(len(values))
    return links[:, models, values[models[:, None], *links].argmin(axis=1)]


def with_errors(expected: Floats, scale: float | None = None) -> tuple[Floats, Floats]:
    """What `chances_of_best` takes, for (M,) expected DockQ. Within a pool, errors are in proportion to the values."""
    scales = np.full(len(expected), load_parameters("interface")["error_scale"] if scale is None else scale)
    return np.log(expected + 0.02), scales
