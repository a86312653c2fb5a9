"""Fitting an RBF network's centres, widths and weights by gradient descent."""

from dataclasses import dataclass, replace

import numpy as np

from qa_gui.arrays import Floats
from qa_gui.dev.training.paper_samples import Rows
from qa_gui.scores.papers import RbfNetwork, squared_distances, standardised

NODES = 35
"""As in the paper."""
_SIDES = (-1) ** np.arange(NODES)
"""In a monotone network, the sign of each node's weight."""
_LEAST_RELEVANCE = 0.1
"""In a monotone network every input counts. Models that are equal in a few would otherwise tie."""


@dataclass(frozen=True)
class Recipe:
    between_pools: float
    """How much an error that a whole pool shares counts, against one within it. Only the second changes a ranking."""
    decay: float
    """The cost of the squared weights."""
    stiffness: float
    """The cost of the inputs' squared relevance, which keeps the network smooth."""
    ends: tuple[Floats, Floats] | None = None
    """The best and the worst value of each input, or NaN for one that has neither. See `_keep_monotone`."""
    cycles: int = 300
    rate: float = 0.02


def loss_and_gradient(
    parameters: dict[str, Floats], inputs: Floats, rows: Rows, recipe: Recipe
) -> tuple[float, dict[str, Floats]]:
    """The weighted squared error in GDT_TS, with its penalties. `inputs` are those of `rows`, standardised."""
    relevance, centres, weights = parameters["relevance"], parameters["centres"], parameters["weights"]
    points, precision = inputs * relevance, np.exp(-2 * parameters["log_widths"])
    squares = squared_distances(points, centres)
    nodes = np.exp(np.maximum(squares * (-0.5 * precision), -30))
    errors = nodes @ weights - rows.truth
    shared = (np.bincount(rows.pool, errors) / np.bincount(rows.pool))[rows.pool]
    slopes = (2 * rows.weights * (errors - (1 - recipe.between_pools) * shared)).astype(inputs.dtype)
    loss = slopes @ errors / 2 + recipe.decay * weights @ weights + recipe.stiffness * relevance @ relevance

    pulls, strength = nodes * slopes[:, None], weights * precision
    on_nodes, towards = slopes @ nodes, pulls.T @ inputs
    on_relevance = strength @ (towards * centres) - (pulls @ strength) @ (inputs * points)
    return float(loss), {
        "weights": on_nodes + 2 * recipe.decay * weights,
        "centres": strength[:, None] * (towards * relevance - on_nodes[:, None] * centres),
        "log_widths": strength * np.einsum("nh,nh->h", pulls, squares),
        "relevance": on_relevance + 2 * recipe.stiffness * relevance,
    }


def fit_network(rows: Rows, recipe: Recipe) -> RbfNetwork:
    """Each cycle takes one step down the gradient of all the examples, with Adam's step sizes."""
    mean, spread = rows.moments()
    inputs = standardised(rows.inputs, mean, spread).astype(np.float32)
    relevance = np.full(inputs.shape[1], inputs.shape[1] ** -0.5)
    start = {
        "relevance": relevance,
        "centres": inputs[np.random.default_rng(0).choice(len(inputs), NODES, p=rows.weights)] * relevance,
        "log_widths": np.zeros(NODES),
        "weights": np.full(NODES, 2 * rows.weights @ rows.truth / NODES),
    }
    offset, ends = np.zeros(()), None
    if recipe.ends is not None:
        offset, ends = rows.weights @ rows.truth, standardised(np.array(recipe.ends), mean, spread)
        start["weights"] *= _SIDES
        start["centres"] += np.nan_to_num(ends)[(1 - _SIDES) // 2] * relevance
        rows = replace(rows, truth=rows.truth - offset)
    parameters = {name: value.astype(np.float32) for name, value in start.items()}
    momenta, squares = ({name: np.zeros_like(value) for name, value in parameters.items()} for _ in range(2))
    for cycle in range(recipe.cycles):
        rate = recipe.rate * min(1, 2 * (1 - cycle / recipe.cycles))
        for name, gradient in loss_and_gradient(parameters, inputs, rows, recipe)[1].items():
            momenta[name] += 0.1 * (gradient - momenta[name])
            squares[name] += (gradient**2 - squares[name]) / min(cycle + 1, 50)
            parameters[name] -= rate * momenta[name] / (np.sqrt(squares[name]) + 1e-9)
        if ends is not None:
            _keep_monotone(parameters, *ends)
    widths = np.exp(parameters.pop("log_widths"))
    return RbfNetwork(mean, spread, widths=widths, offset=offset, **parameters)


def _keep_monotone(parameters: dict[str, Floats], best: Floats, worst: Floats) -> None:
    """Hold the nodes that add beyond the best end of each input, and those that subtract beyond the worst.

    A better input is then nearer to the first and further from the second, and so never lowers the output.
    """
    relevance, centres, weights = parameters["relevance"], parameters["centres"], parameters["weights"]
    np.maximum(relevance, _LEAST_RELEVANCE, out=relevance)
    weights[weights * _SIDES < 0] = 0
    limits = np.where(_SIDES[:, None] > 0, best, worst) * relevance
    inside = (centres - limits) * (best - worst) * _SIDES[:, None] < 0
    centres[inside] = limits[inside]
