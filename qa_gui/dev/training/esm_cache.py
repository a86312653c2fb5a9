"""ESM-2's features of training sequences, kept in the work folder because they take most of a fit's time."""

import hashlib
import math
from functools import cache
from pathlib import Path

import numpy as np

from qa_gui.arrays import Floats, Ints
from qa_gui.dev.training.data import Workspace
from qa_gui.sequence import Embedder, EsmFeatures, LanguageModel, Predictor, esm_weights
from qa_gui.storage import load_parameters, read_arrays, write_arrays
from qa_gui.structure import decode, encode


@cache
def language_model() -> LanguageModel:
    import torch  # The stages that fit no network do without it.

    return LanguageModel(esm_weights(None), threads=torch.get_num_threads())


def sequence_key(sequence: str) -> str:
    return hashlib.sha256(sequence.encode()).hexdigest()[:24]


def embedder(workspace: Workspace, predictor: Predictor) -> Embedder | None:
    """The source of ESM-2's features, if this predictor uses them."""
    return (lambda types: cached_esm_features(workspace, decode(types))) if predictor == "esm" else None


def cached_esm_features(workspace: Workspace, sequence: str) -> EsmFeatures:
    stored = read_arrays(_reading(workspace, sequence))
    embedding, log_probabilities = (stored[name].astype(np.float32) for name in ("embedding", "log_probabilities"))
    return EsmFeatures(embedding, log_probabilities, _among(stored["attention"], np.arange(len(sequence))))


def cached_attention(workspace: Workspace, sequence: str, rows: Ints) -> Floats:
    """(n, n, channels), between the residues at these positions."""
    with np.load(_reading(workspace, sequence)) as file:
        return _among(file["attention"], rows)


def _reading(workspace: Workspace, sequence: str) -> Path:
    path = workspace.work / "esm" / f"{sequence_key(sequence)}.npz"
    if not path.exists():
        fresh = language_model().features(encode(sequence), load_parameters("esm_mixture")["mixture"])
        arrays = {**vars(fresh), "attention": fresh.attention[np.triu_indices(len(sequence))]}
        write_arrays(path, {name: value.astype(np.float16) for name, value in arrays.items()}, compress=False)
    return path


def _among(upper: Floats, rows: Ints) -> Floats:
    """Some rows and the same columns of a symmetric map, from its upper triangle, diagonal included."""
    import torch

    length = math.isqrt(2 * len(upper))
    first, second = np.minimum(rows[:, None], rows), np.maximum(rows[:, None], rows)
    halves = upper.take(first * (2 * length - first - 1) // 2 + second, axis=0)
    return torch.from_numpy(halves).float().numpy()  # Several times faster than numpy's conversion.
