"""ESM-2's features of training sequences, kept in the work folder because they take most of a fit's time."""

import hashlib
import math
from functools import cache

import numpy as np

from qa_gui.arrays import Floats
from qa_gui.dev.training.data import NativeChain, Workspace
from qa_gui.sequence import Embedder, EsmFeatures, LanguageModel, Predictor, esm_weights
from qa_gui.storage import load_parameters, read_arrays, write_arrays
from qa_gui.structure import decode, encode

CHAINS_READ = 2200
"""Reading takes about a second a chain."""


@cache
def language_model() -> LanguageModel:
    import torch  # The stages that fit no network do without it.

    return LanguageModel(esm_weights(None), threads=torch.get_num_threads())


def sequence_key(sequence: str) -> str:
    return hashlib.sha256(sequence.encode()).hexdigest()[:24]


def whole_chains(workspace: Workspace) -> list[NativeChain]:
    """The natives that ESM-2 reads: nearly unbroken, so that their sequence is a real one, and short enough."""
    fit = [c for c in workspace.natives() if c.breaks <= 1 and not c.cut_out and 40 <= c.residues <= 300]
    return [fit[index] for index in np.random.default_rng(0).permutation(len(fit))[:CHAINS_READ]]


def embedder(workspace: Workspace, predictor: Predictor) -> Embedder | None:
    """The source of ESM-2's features, if this predictor uses them."""
    return (lambda types: cached_esm_features(workspace, decode(types))) if predictor == "esm" else None


def cached_esm_features(workspace: Workspace, sequence: str) -> EsmFeatures:
    path = workspace.work / "esm" / f"{sequence_key(sequence)}.npz"
    if not path.exists():
        fresh = language_model().features(encode(sequence), load_parameters("esm_mixture")["mixture"])
        arrays = {**vars(fresh), "attention": fresh.attention[np.triu_indices(len(sequence))]}
        write_arrays(path, {name: value.astype(np.float16) for name, value in arrays.items()}, compress=False)
    stored = read_arrays(path)
    embedding, log_probabilities = (stored[name].astype(np.float32) for name in ("embedding", "log_probabilities"))
    return EsmFeatures(embedding, log_probabilities, symmetric_from_upper(stored["attention"]))


def symmetric_from_upper(upper: Floats) -> Floats:
    """(L, L, ...) float32 from the rows of its upper triangle, diagonal included."""
    length = math.isqrt(2 * len(upper))
    place = np.zeros((length, length), np.int32)
    place[np.triu_indices(length)] = np.arange(len(upper))
    return upper.astype(np.float32).take(np.maximum(place, place.T), axis=0)
