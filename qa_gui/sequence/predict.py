"""Predicting a target's priors, from ESM-2 or from the built-in networks."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Literal

import numpy as np

from qa_gui.arrays import Floats, Ints
from qa_gui.errors import InputError
from qa_gui.nn import Network
from qa_gui.progress import Progress, silent
from qa_gui.sequence.esm import EsmFeatures, LanguageModel
from qa_gui.sequence.network_inputs import pair_inputs, residue_inputs
from qa_gui.sequence.priors import DISTANCE_BINS, EMBEDDING_WIDTH, PairPriors, Priors
from qa_gui.sequence.profiles import MEAN_INDEL, pseudocount_profile
from qa_gui.storage import load_parameters
from qa_gui.structure import Target, encode

LONGEST_WINDOW = 640
LONGEST_CHAIN = 5000
"""Residues. A chain's predicted distances take 108 bytes a pair."""

Predictor = Literal["esm", "builtin"]
Embedder = Callable[[Ints], EsmFeatures]
"""Gives ESM-2's features for at most LONGEST_WINDOW residues."""

_Prediction = dict[str, Floats]
"""For one chain: the fields of `PairPriors`, and those of `Priors` in `_RESIDUE_FIELDS`."""
_RESIDUE_FIELDS = ("profile", "secondary", "shape", "embedding", "accessibility")


def predict_priors(target: Target, weights: Path | None, progress: Progress = silent, threads: int = 1) -> Priors:
    """weights: the folder that holds ESM-2, or None for the built-in predictors."""
    if (longest := max(map(len, target.sequences))) > LONGEST_CHAIN:
        raise InputError(
            f"A chain has {longest:,} residues, and the limit is {LONGEST_CHAIN:,}. Score its domains apart."
        )
    if weights is None:
        return priors_from(target, None, progress, threads)
    model, mixture = LanguageModel(weights, threads), load_parameters("esm_mixture")["mixture"]
    return priors_from(target, lambda types: model.features(types, mixture, progress), progress, threads)


def priors_from(target: Target, embed: Embedder | None, progress: Progress = silent, threads: int = 1) -> Priors:
    """The same, given a source of ESM-2's features."""
    predict = partial(_predict_window, embed=embed, progress=progress, threads=threads)
    chains = {sequence: _predict_chain(encode(sequence), predict) for sequence in set(target.sequences)}
    pairs = {sequence: PairPriors(chain["distances"], chain["pairing"]) for sequence, chain in chains.items()}
    return Priors(
        **{name: np.concatenate([chains[each][name] for each in target.sequences]) for name in _RESIDUE_FIELDS},
        indel=np.full(len(target), MEAN_INDEL, np.float32),
        profile_kind="esm" if embed else "sequence",
        pairs=tuple(pairs[sequence] for sequence in target.sequences),
        predictor="esm" if embed else "builtin",
        overrides={},
    )


def _predict_chain(types: Ints, predict: Callable[[Ints], _Prediction]) -> _Prediction:
    """A long chain is predicted in overlapping windows, each trusted most at its middle."""
    length = len(types)
    if length <= LONGEST_WINDOW:
        return predict(types)
    residues = np.zeros((length, 41 + EMBEDDING_WIDTH), np.float32)
    distances, pairing = np.zeros((length, length, DISTANCE_BINS), np.float32), np.zeros((length, length), np.float32)
    # Residues that share no window are taken to be far apart.
    distances[..., -1] = 1e-6
    trust = np.minimum(np.arange(1, LONGEST_WINDOW + 1), np.arange(LONGEST_WINDOW, 0, -1)).astype(np.float32)
    count = 1 + int(np.ceil((length - LONGEST_WINDOW) / (0.6 * LONGEST_WINDOW)))
    for start in np.linspace(0, length - LONGEST_WINDOW, count).astype(int):
        span = slice(start, start + LONGEST_WINDOW)
        window = predict(types[span])
        residues[span] += np.column_stack([window[name] for name in _RESIDUE_FIELDS]) * trust[:, None]
        distances[span, span] += window.pop("distances") * np.outer(trust, trust)[..., None]
        pairing[span, span] += window["pairing"] * np.outer(trust, trust)
    residues /= residues[:, :20].sum(axis=1, keepdims=True)
    totals = distances.sum(axis=2)
    distances /= totals[..., None]
    columns = [*np.split(residues[:, :-1], [20, 23, 40], axis=1), residues[:, -1]]
    return dict(zip(_RESIDUE_FIELDS, columns, strict=True)) | {"distances": distances, "pairing": pairing / totals}


def _predict_window(types: Ints, embed: Embedder | None, progress: Progress, threads: int) -> _Prediction:
    esm = embed(types) if embed else None
    progress("Predicting structure from the sequence", 0, 1)
    profile = np.exp(esm.log_probabilities) if esm else pseudocount_profile(types)
    embedding = _main_axes(types, esm) if esm else np.zeros((len(types), EMBEDDING_WIDTH), np.float32)
    residues, pairs = residue_inputs(types, esm), pair_inputs(np.arange(len(types)), esm.attention if esm else None)
    del esm  # The network's run is the peak of a long chain's memory.
    network = Network("priors_esm" if embed else "priors_builtin", threads)
    chances = network.run(residues=residues, pairs=pairs)
    return {name: values.copy() for name, values in chances.items()} | {"profile": profile, "embedding": embedding}


def _main_axes(types: Ints, esm: EsmFeatures) -> Floats:
    parameters = load_parameters("esm_axes")
    return (esm.embedding - parameters["means"][types]) @ parameters["axes"]
