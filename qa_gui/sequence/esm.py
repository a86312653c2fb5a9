"""The ESM-2 protein language model (Lin et al. 2023), run a layer at a time on the weights of its checkpoint."""

import hashlib
import itertools
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import safe_open
from safetensors.numpy import save

from qa_gui.arrays import Array, Floats, Ints
from qa_gui.nn import Network
from qa_gui.progress import Progress, silent
from qa_gui.sequence.download import WEIGHTS
from qa_gui.storage import atomic_file, cache_folder
from qa_gui.structure import AMINO_ACIDS

HEADS = 20
VOCABULARY = "esm.embeddings.word_embeddings.weight"

_LAYERS = "esm.encoder.layer."
_FIRST, _LAST = 0, 2
_TOKENS = np.array([4 + "LAGVSERTIDPKQNFYMHWC".index(letter) for letter in AMINO_ACIDS])
# In training, masked tokens were zeroed. They were 12% of all, and embeddings are scaled as if they still were.
_UNMASKED_SHARE = 1 - 0.15 * 0.8
_LARGEST_INTEGER = 63
"""Of a quantised weight. Processors without VNNI add pairs of products in 16 bits, which larger ones overflow."""


@dataclass(frozen=True)
class EsmFeatures:
    """What ESM-2 makes of one sequence of L residues."""

    embedding: Floats
    """(L, width)."""
    log_probabilities: Floats
    """(L, 20), in the order of AMINO_ACIDS."""
    attention: Floats
    """(L, L, channels), symmetric: a linear mixture of the square roots of the attention maps."""


class LanguageModel:
    """Any size of ESM-2, from a folder that holds the model.safetensors of its Hugging Face checkpoint.

    Weights are read as each layer needs them. That costs less than filling 0.6 GB of fresh memory, and spares it.
    With `int8`, the layers multiply in 8 bits, by weights that are converted once and kept in the cache folder.
    With `keep` too, those stay in memory from the second such model of the process on, as a screen makes hundreds.
    """

    def __init__(self, folder: Path, threads: int = 1, *, int8: bool = True, keep: bool = False) -> None:
        path = folder / WEIGHTS
        if int8:
            with suppress(OSError):  # Without room for the converted weights, the originals serve.
                path = _quantised_checkpoint(path)
        self._checkpoint, self._threads = _open(path), threads
        self._layer_name = "esm_layer" if path == folder / WEIGHTS else "esm_layer_int8"
        is_kept = keep and path != folder / WEIGHTS and next(_uses(path)) > 0
        self._read = _kept_reader(path) if is_kept else self._checkpoint.get_tensor
        self.layers = sum(name.endswith("self.query.weight") for name in self._checkpoint.offset_keys())

    def features(self, types: Ints, mixture: Floats | None = None, progress: Progress = silent) -> EsmFeatures:
        """mixture: (maps, channels), for the HEADS maps of each of the last layers.

        Each layer's maps are mixed at once, so they are never all in memory.
        """
        mixture = np.zeros((0, 0), np.float32) if mixture is None else mixture.astype(np.float32)
        tokens = self._checkpoint.get_tensor(VOCABULARY)[[_FIRST, *_TOKENS[types], _LAST]] * _UNMASKED_SHARE
        count, width = tokens.shape
        angles = np.outer(np.arange(count), 10000.0 ** -np.linspace(0, 1, width // HEADS // 2, endpoint=False))
        rotary = {"cos": np.cos(angles), "sin": np.sin(angles)}
        attention = np.zeros((mixture.shape[1], count * count), np.float32)
        layer, mixed = Network(self._layer_name, self._threads), np.empty_like(attention)
        for number in range(self.layers):
            progress("Reading the sequence with ESM-2", number, self.layers)
            tokens, maps = self._run(layer, f"{_LAYERS}{number}.", tokens=tokens, **rotary).values()
            if (first := len(mixture) - HEADS * (self.layers - number)) >= 0:
                roots = np.sqrt(maps, out=maps).reshape(HEADS, -1)
                attention += np.matmul(mixture[first : first + HEADS].T, roots, out=mixed)
        head = self._run(Network("esm_head"), "", tokens=tokens[1:-1], amino_acids=_TOKENS)
        square = attention.T.reshape(count, count, mixture.shape[1])[1:-1, 1:-1].copy()
        square += square.transpose(1, 0, 2)
        return EsmFeatures(**head, attention=square)

    def _run(self, network: Network, prefix: str, **given: Array) -> dict[str, Array]:
        """The inputs that are not given are weights."""
        weights = {name: self._read(prefix + name) for name in network.inputs if name not in given}
        return network.run(**given, **weights)


def quantised(weights: Mapping[str, Array]) -> dict[str, Array]:
    """With each (outputs, inputs) matrix as (inputs, outputs) integers, and the scale of each output as NAME.scale."""
    converted = dict(weights)
    for name, matrix in weights.items():
        if matrix.ndim == 2:
            converted[f"{name}.scale"] = scale = np.abs(matrix).max(axis=1) / _LARGEST_INTEGER
            converted[name] = np.rint(matrix.T / scale).astype(np.int8, order="C")
    return converted


def _quantised_checkpoint(original: Path) -> Path:
    status = original.stat()
    identity = repr((original.resolve(), status.st_size, status.st_mtime_ns, _LARGEST_INTEGER))
    path = cache_folder() / "esm" / f"int8_{hashlib.sha256(identity.encode()).hexdigest()[:16]}.safetensors"
    if not path.exists():
        with atomic_file(path) as file:
            checkpoint = _open(original)
            weights: dict[str, Array] = {}
            for name in checkpoint.offset_keys():
                weight = {name: checkpoint.get_tensor(name)}
                weights |= quantised(weight) if name.startswith(_LAYERS) else weight
            file.write(save(weights))
    return path


@lru_cache(maxsize=1)
def _uses(path: Path) -> Iterator[int]:
    return itertools.count()


@lru_cache(maxsize=1)
def _kept_reader(path: Path) -> Callable[[str], Array]:
    """The path of converted weights changes with their content."""
    return cache(_open(path).get_tensor)


def _open(path: Path) -> Any:
    return safe_open(path, "numpy", backend="pread")  # A mapped file would count as this process's memory.
