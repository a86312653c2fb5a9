"""The ESM-2 protein language model (Lin et al. 2023), run in numpy."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from safetensors import safe_open

from qa_gui.arrays import Floats, Ints
from qa_gui.nn import gelu, layer_norm, softmax
from qa_gui.structure import AMINO_ACIDS

LONGEST_WINDOW = 1022
"""Residues: the longest sequence that ESM-2 was trained on."""
HEADS = 20

_FIRST, _LAST = 0, 2
_TOKENS = np.array([4 + "LAGVSERTIDPKQNFYMHWC".index(letter) for letter in AMINO_ACIDS])
# In training, masked tokens were zeroed. They were 12% of all, and embeddings are scaled as if they still were.
_UNMASKED_SHARE = 1 - 0.15 * 0.8


@dataclass(frozen=True)
class Reading:
    """What ESM-2 makes of one sequence of L residues."""

    embedding: Floats
    """(L, width)."""
    log_probabilities: Floats
    """(L, 20), in the order of AMINO_ACIDS."""


class LanguageModel:
    """Any size of ESM-2, from the weights of its Hugging Face checkpoint."""

    def __init__(self, weights: Mapping[str, Floats]) -> None:
        self._weights = weights
        self.layers = sum(name.endswith("self.query.weight") for name in weights)

    def read(self, types: Ints, on_attention: Callable[[int, Floats], None]) -> Reading:
        """Run once. `on_attention` gets each layer's number and (20, L, L) maps, which are not kept."""
        tokens = np.concatenate([[_FIRST], _TOKENS[types], [_LAST]])
        vocabulary = self._weights["esm.embeddings.word_embeddings.weight"]
        x = vocabulary[tokens] * _UNMASKED_SHARE
        turns = _rotary_turns(len(tokens), x.shape[1] // HEADS)
        for layer in range(self.layers):
            name = f"esm.encoder.layer.{layer}"
            attended, attention = self._attend(self._norm(x, f"{name}.attention.LayerNorm"), name, turns)
            on_attention(layer, attention[:, 1:-1, 1:-1])
            x += self._dense(attended, f"{name}.attention.output.dense")
            hidden = gelu(self._dense(self._norm(x, f"{name}.LayerNorm"), f"{name}.intermediate.dense"))
            x += self._dense(hidden, f"{name}.output.dense")
        embedding = self._norm(x, "esm.encoder.emb_layer_norm_after")[1:-1]
        hidden = self._norm(gelu(self._dense(embedding, "lm_head.dense")), "lm_head.layer_norm")
        logits = hidden @ vocabulary[_TOKENS].T + self._weights["lm_head.bias"][_TOKENS]
        return Reading(embedding, np.log(softmax(logits)))

    def _attend(self, x: Floats, layer: str, turns: tuple[Floats, Floats]) -> tuple[Floats, Floats]:
        query, key, value = (
            self._dense(x, f"{layer}.attention.self.{part}").reshape(len(x), HEADS, -1).transpose(1, 0, 2)
            for part in ("query", "key", "value")
        )
        query = _rotate(query * query.shape[-1] ** -0.5, turns)
        attention = softmax(query @ _rotate(key, turns).transpose(0, 2, 1))
        return (attention @ value).transpose(1, 0, 2).reshape(x.shape), attention

    def _dense(self, x: Floats, name: str) -> Floats:
        y = x @ self._weights[f"{name}.weight"].T
        y += self._weights[f"{name}.bias"]
        return y

    def _norm(self, x: Floats, name: str) -> Floats:
        return layer_norm(x) * self._weights[f"{name}.weight"] + self._weights[f"{name}.bias"]


class _Checkpoint(Mapping[str, Floats]):
    """Reads a tensor each time it is used. That is faster than filling 0.6 GB of fresh memory, and spares it."""

    def __init__(self, path: Path) -> None:
        self._file = safe_open(path, "numpy")

    def __getitem__(self, name: str) -> Floats:
        return self._file.get_tensor(name)

    def __iter__(self) -> Iterator[str]:
        return iter(self._file.keys())

    def __len__(self) -> int:
        return len(self._file.keys())


def load_language_model(folder: Path) -> LanguageModel:
    """From a folder that holds the checkpoint's model.safetensors."""
    return LanguageModel(_Checkpoint(folder / "model.safetensors"))


def _rotary_turns(length: int, width: int) -> tuple[Floats, Floats]:
    angles = np.outer(np.arange(length), 10000.0 ** (-np.arange(0, width, 2) / width))
    cos, sin = np.cos(angles).astype(np.float32), np.sin(angles).astype(np.float32)
    return np.hstack([cos, cos]), np.hstack([-sin, sin])


def _rotate(x: Floats, turns: tuple[Floats, Floats]) -> Floats:
    return x * turns[0] + np.roll(x, x.shape[-1] // 2, axis=-1) * turns[1]
