"""Predicting a target's priors, from ESM-2 or from the built-in networks."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np

from qa_gui.arrays import Floats, Ints
from qa_gui.errors import InputError
from qa_gui.nn import Layers, sigmoid, softmax
from qa_gui.progress import Progress, silent
from qa_gui.sequence.esm import LONGEST_WINDOW, load_language_model
from qa_gui.sequence.esm_reading import EsmFeatures, esm_features
from qa_gui.sequence.heads import pair_inputs, pair_network, residue_inputs, residue_network
from qa_gui.sequence.priors import DISTANCE_BINS, PairPriors, Priors
from qa_gui.sequence.profiles import MEAN_INDEL, pseudocount_profile
from qa_gui.storage import load_parameters
from qa_gui.structure import Target, encode

LONGEST_CHAIN = 5000
"""Residues. A chain's predicted distances take 108 bytes a pair."""

Predictor = Literal["esm", "builtin"]
# Without a language model, the residue network has to gather the context itself, and the pair network has less to do.
RESIDUE_DILATIONS = {"esm": (1, 2), "builtin": (1, 1, 2, 3, 5)}
PAIR_DILATIONS = {"esm": (1, 2, 4, 1, 2), "builtin": (1, 2, 4)}

Reader = Callable[[Ints], EsmFeatures]


@dataclass(frozen=True)
class _Prediction:
    residues: Floats
    """(L, 41): profile, secondary structure, shape and accessibility."""
    pairs: Floats
    """(L, L, DISTANCE_BINS + 1): distance bins, then pairing."""


def predict_priors(target: Target, weights: Path | None, progress: Progress = silent) -> Priors:
    """weights: the folder that holds ESM-2, or None for the built-in predictors."""
    if (longest := max(map(len, target.sequences))) > LONGEST_CHAIN:
        raise InputError(
            f"A chain has {longest:,} residues, and the limit is {LONGEST_CHAIN:,}. Score its domains apart."
        )
    if weights is None:
        return priors_from(target, None, progress)
    model, mixture = load_language_model(weights), load_parameters("esm_mixture")["mixture"]
    return priors_from(target, lambda types: esm_features(model, types, mixture, progress), progress)


def priors_from(target: Target, reader: Reader | None, progress: Progress = silent) -> Priors:
    """The same, given a function that has ESM-2 read a stretch of sequence."""
    chains = {sequence: _predict_chain(encode(sequence), reader, progress) for sequence in set(target.sequences)}
    pairs = {sequence: PairPriors(chain.pairs[..., :-1], chain.pairs[..., -1]) for sequence, chain in chains.items()}
    residues = np.concatenate([chains[sequence].residues for sequence in target.sequences])
    profile, secondary, shape, accessibility = map(np.ascontiguousarray, np.split(residues, [20, 23, 40], axis=1))
    return Priors(
        profile=profile,
        indel=np.full(len(target), MEAN_INDEL, np.float32),
        profile_kind="esm" if reader else "sequence",
        secondary=secondary,
        accessibility=accessibility.ravel(),
        shape=shape,
        pairs=tuple(pairs[sequence] for sequence in target.sequences),
        predictor="esm" if reader else "builtin",
        overrides={},
    )


def _predict_chain(types: Ints, reader: Reader | None, progress: Progress) -> _Prediction:
    """A long chain is predicted in overlapping windows, each trusted most at its middle."""
    length = len(types)
    if length <= LONGEST_WINDOW:
        return _predict_window(types, reader, progress)
    residues = np.zeros((length, 41), np.float32)
    pairs = np.zeros((length, length, DISTANCE_BINS + 1), np.float32)
    # Residues that share no window are taken to be far apart.
    pairs[..., DISTANCE_BINS - 1] = 1e-6
    trust = np.minimum(np.arange(1, LONGEST_WINDOW + 1), np.arange(LONGEST_WINDOW, 0, -1)).astype(np.float32)
    count = 1 + int(np.ceil((length - LONGEST_WINDOW) / (0.6 * LONGEST_WINDOW)))
    for start in np.linspace(0, length - LONGEST_WINDOW, count).astype(int):
        span = slice(start, start + LONGEST_WINDOW)
        window = _predict_window(types[span], reader, progress)
        residues[span] += window.residues * trust[:, None]
        pairs[span, span] += window.pairs * np.outer(trust, trust)[..., None]
    residues /= residues[:, :20].sum(axis=1, keepdims=True)
    pairs /= pairs[..., :-1].sum(axis=2, keepdims=True)
    return _Prediction(residues, pairs)


def _predict_window(types: Ints, reader: Reader | None, progress: Progress) -> _Prediction:
    predictor = "esm" if reader else "builtin"
    esm = reader(types) if reader else None
    progress("Predicting structure from the sequence", 0, 1)
    layers = Layers(load_parameters(f"priors_{predictor}"))
    inputs = residue_inputs(types, esm)
    outputs = residue_network(layers, inputs, RESIDUE_DILATIONS[predictor])
    profile = np.exp(esm.log_probabilities) if esm else pseudocount_profile(types)
    residues = [profile, softmax(outputs.secondary), softmax(outputs.shape), sigmoid(outputs.accessibility)[:, None]]
    pairs = pair_inputs(np.arange(len(types)), esm.attention if esm else None)
    pairs = pair_network(layers, np.hstack([inputs, outputs.hidden]), pairs, PAIR_DILATIONS[predictor])
    pairs[..., :-1], pairs[..., -1] = softmax(pairs[..., :-1]), sigmoid(pairs[..., -1])
    return _Prediction(np.hstack(residues, dtype=np.float32), pairs)
