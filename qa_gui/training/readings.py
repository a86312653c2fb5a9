"""ESM-2's readings of training sequences, kept in the work folder because they take most of a fit's time."""

import hashlib
from functools import cache

import numpy as np

from qa_gui.sequence.download import esm_weights
from qa_gui.sequence.esm import LanguageModel, load_language_model
from qa_gui.sequence.esm_features import EsmFeatures, esm_features
from qa_gui.progress import silent
from qa_gui.storage.resources import load_parameters, read_arrays, write_arrays
from qa_gui.structure.residues import encode
from qa_gui.training.data import NativeChain, Workspace


@cache
def language_model() -> LanguageModel:
    return load_language_model(esm_weights(None, silent))


def sequence_key(sequence: str) -> str:
    return hashlib.sha256(sequence.encode()).hexdigest()[:24]


def whole_chains(workspace: Workspace) -> list[NativeChain]:
    """The natives that ESM-2 reads: nearly unbroken, so that their sequence is a real one, and short enough."""
    return [
        chain
        for chain in workspace.natives()
        if chain.breaks <= 1 and not chain.cut_out and 40 <= chain.residues <= 300
    ]


def cached_reading(workspace: Workspace, sequence: str) -> EsmFeatures:
    path = workspace.work / "esm" / f"{sequence_key(sequence)}.npz"
    upper = np.triu_indices(len(sequence))
    if not path.exists():
        fresh = esm_features(language_model(), encode(sequence), load_parameters("esm_mixture")["mixture"])
        arrays = {**vars(fresh), "attention": fresh.attention[upper]}
        write_arrays(path, {name: value.astype(np.float16) for name, value in arrays.items()}, compress=False)
    stored = read_arrays(path)
    place = np.zeros((len(sequence), len(sequence)), np.int32)
    place[upper] = place.T[upper] = np.arange(len(upper[0]))
    attention = stored["attention"].astype(np.float32)[place]
    return EsmFeatures(
        stored["embedding"].astype(np.float32), stored["log_probabilities"].astype(np.float32), attention
    )
