"""Predicting a target's priors, from ESM-2 or from the built-in networks."""

import math
from collections.abc import Callable
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Literal

import numpy as np

from qa_gui.arrays import Array, Floats, Ints
from qa_gui.errors import InputError
from qa_gui.nn import Network
from qa_gui.progress import Progress, part, silent
from qa_gui.sequence.esm import EsmFeatures, LanguageModel
from qa_gui.sequence.network_inputs import padded_rows, pair_inputs, residue_inputs
from qa_gui.sequence.priors import EMBEDDING_WIDTH, PairPriors, Priors
from qa_gui.sequence.profiles import MEAN_INDEL, pseudocount_profile
from qa_gui.storage import load_parameters
from qa_gui.structure import Target, encode

LONGEST_WINDOW = 640
"""Residues. A longer chain is read in overlapping windows, so that time follows its length and memory is bounded."""
_LEAST_OVERLAP = 160
LONGEST_CHAIN = 5000
"""Residues."""
_SHORT_CHAIN = 260
"""Residues. For a shorter one, such as a designed binder, reading ESM-2's weights is a good part of the work."""

Predictor = Literal["esm", "builtin"]
Embedder = Callable[[Ints], EsmFeatures]
"""Gives ESM-2's features for at most LONGEST_WINDOW residues."""

_Prediction = dict[str, Array]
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
    model = LanguageModel(weights, threads, keep=longest <= _SHORT_CHAIN)
    mixture = load_parameters("esm_mixture")["mixture"]
    count = sum(map(_count_windows, map(len, set(target.sequences))))
    reports = (part(progress, window / count, (window + 1) / count) for window in range(count))
    return priors_from(target, lambda types: model.features(types, mixture, next(reports)), progress, threads)


def priors_from(target: Target, embed: Embedder | None, progress: Progress = silent, threads: int = 1) -> Priors:
    """The same, given a source of ESM-2's features."""
    predict = partial(_predict_window, embed=embed, progress=progress, threads=threads)
    chains = {sequence: _predict_chain(encode(sequence), predict) for sequence in set(target.sequences)}
    pairs = {sequence: PairPriors(chain["partners"], chain["levels"]) for sequence, chain in chains.items()}
    return Priors(
        **{name: np.concatenate([chains[each][name] for each in target.sequences]) for name in _RESIDUE_FIELDS},
        indel=np.full(len(target), MEAN_INDEL, np.float32),
        profile_kind="esm" if embed else "sequence",
        pairs=tuple(pairs[sequence] for sequence in target.sequences),
        predictor="esm" if embed else "builtin",
        overrides={},
    )


def _count_windows(length: int) -> int:
    return 1 + math.ceil(max(length - LONGEST_WINDOW, 0) / (LONGEST_WINDOW - _LEAST_OVERLAP))


def _predict_chain(types: Ints, predict: Callable[[Ints], _Prediction]) -> _Prediction:
    """Each residue of a long chain is predicted in the window whose middle is nearest to it."""
    size = min(len(types), LONGEST_WINDOW)
    starts = np.linspace(0, len(types) - size, _count_windows(len(types))).astype(int)
    cuts = [0, *((starts[1:] + starts[:-1] + size) // 2), len(types)]
    parts = []
    for start, (first, end) in zip(starts.tolist(), pairwise(cuts), strict=True):
        window = predict(types[start : start + size])
        window["partners"] += start
        parts.append({name: values[first - start : end - start] for name, values in window.items()})
    return {name: np.concatenate([each[name] for each in parts]) for name in parts[0]}


def _predict_window(types: Ints, embed: Embedder | None, progress: Progress, threads: int) -> _Prediction:
    esm = embed(types) if embed else None
    progress("Predicting structure from the sequence", 0, 1)
    profile = np.exp(esm.log_probabilities) if esm else pseudocount_profile(types)
    embedding = _main_axes(types, esm) if esm else np.zeros((len(types), EMBEDDING_WIDTH), np.float32)
    residues, rows = residue_inputs(types, esm), padded_rows(len(types))
    inputs = pair_inputs(rows, esm.attention.take(rows, axis=0).take(rows, axis=1) if esm else None)
    del esm  # The network's run is the peak of a long chain's memory.
    chances = Network("priors_esm" if embed else "priors_builtin", threads).run(
        residues=residues, rows=rows, pairs=inputs
    )
    pairs = PairPriors.from_maps(*(chances.pop(name)[: len(types), : len(types)] for name in ("distances", "pairing")))
    return (
        {name: values.copy() for name, values in chances.items()}
        | vars(pairs)
        | {"profile": profile, "embedding": embedding}
    )


def _main_axes(types: Ints, esm: EsmFeatures) -> Floats:
    parameters = load_parameters("esm_axes")
    return (esm.embedding - parameters["means"][types]) @ parameters["axes"]
