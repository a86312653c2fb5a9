"""Which of the target's residues an experiment is expected to see. Quality is about those."""

import numpy as np

from qa_gui.arrays import Floats, Ints
from qa_gui.nn import run_network
from qa_gui.scores.quality.distance_evidence import distance_table
from qa_gui.scores.subject import Context


def sequence_evidence(context: Context) -> Floats:
    """(N, features): all that is known about each position before any model is seen."""
    target, priors = context.target, context.priors
    chains = []
    for pairs in priors.pairs:
        length, certainty = len(pairs), distance_table(pairs).certainty
        to_end = np.minimum(np.arange(length), np.arange(length)[::-1])
        # A tail has no confident contact between itself and its end of the chain.
        strongest = certainty[:, -1]
        enclosed = np.minimum(np.maximum.accumulate(strongest), np.maximum.accumulate(strongest[::-1])[::-1])
        whole = np.broadcast_to([np.log(np.clip(length, 30, 700)), strongest.mean()], (length, 2))
        chains.append(np.column_stack([certainty, np.exp(-to_end[:, None] / [3, 15]), enclosed, whole]))
    from_esm = np.full(len(target), priors.predictor == "esm")
    shape = [priors.secondary, priors.accessibility, np.square(priors.shape).sum(axis=1)]
    parts = [np.concatenate(chains), np.eye(20)[target.types], *shape, from_esm, priors.embedding]
    return np.column_stack(parts).astype(np.float32)


def expected_order(context: Context) -> Floats:
    """(N,): each position's chance of being ordered. For `context.once`."""
    name = f"order_{context.priors.predictor}"
    chains = np.split(context.once(sequence_evidence), context.target.starts[1:-1])
    return np.concatenate([run_network(name, evidence=chain)["ordered"] for chain in chains]).clip(min=0.01)


def ordered_mean(context: Context, values: Floats, positions: slice | Ints | None = None) -> Floats:
    """The mean of (..., N) values over the ordered part of the target, or of these positions. NaN counts as 0."""
    chosen = slice(None) if positions is None else positions
    weights = context.once(expected_order)[chosen]
    part = values[..., chosen]
    # Unlike a matrix product, this gives equal rows the same last bit, by which copies of a model are known.
    return np.vecdot(np.where(np.isnan(part), 0, part), weights / weights.sum())
