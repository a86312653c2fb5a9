"""The arithmetic of ESM-2 (Lin et al. 2023), of any size. Weights are inputs, under the names of its checkpoint."""

from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from qa_gui.arrays import Array
from qa_gui.dev.networks.export import save_network
from qa_gui.dev.networks.layers import Outputs
from qa_gui.sequence import HEADS, VOCABULARY, quantised

Weights = dict[str, Tensor]


class EsmLayer(nn.Module):
    """One layer over the (n, width) `tokens`. `cos` and `sin` are the (n, half a head's width) rotary embedding.

    It also gives its (HEADS, n, n) attention `maps`.
    """

    def forward(self, tokens: Tensor, cos: Tensor, sin: Tensor, **weights: Tensor) -> Outputs:
        x = _normalise(tokens, weights, "attention.LayerNorm")
        query, key, value = (
            _dense(x, weights, f"attention.self.{part}").unflatten(1, (HEADS, -1)).transpose(0, 1)
            for part in ("query", "key", "value")
        )
        query, key = _rotate(query, cos, sin) * query.shape[2] ** -0.5, _rotate(key, cos, sin)
        maps = (query @ key.transpose(1, 2)).softmax(dim=2)
        x = tokens + _dense((maps @ value).transpose(0, 1).flatten(1), weights, "attention.output.dense")
        hidden = _gelu(_dense(_normalise(x, weights, "LayerNorm"), weights, "intermediate.dense"))
        return {"next_tokens": x + _dense(hidden, weights, "output.dense"), "maps": maps}


class EsmHead(nn.Module):
    """From the last layer's `tokens`: their embedding, and the log-probabilities of the (20,) `amino_acids`' tokens."""

    def forward(self, tokens: Tensor, amino_acids: Tensor, **weights: Tensor) -> Outputs:
        embedding = _normalise(tokens, weights, "esm.encoder.emb_layer_norm_after")
        hidden = _normalise(_gelu(_dense(embedding, weights, "lm_head.dense")), weights, "lm_head.layer_norm")
        logits = functional.linear(hidden, weights[VOCABULARY], weights["lm_head.bias"])
        return {"embedding": embedding, "log_probabilities": logits.index_select(1, amino_acids).log_softmax(dim=1)}


def save_esm_graphs() -> None:
    """Write esm_layer, esm_layer_int8 and esm_head. The sizes here are only examples."""
    length, width, wider, vocabulary = 7, 6 * HEADS, 50, 33
    state = {"tokens": (length, width), "cos": (length, 3), "sin": (length, 3)}
    square = [f"attention.{part}" for part in ("self.query", "self.key", "self.value", "output.dense")]
    layer = dict.fromkeys(square, (width, width)) | dict.fromkeys(["attention.LayerNorm", "LayerNorm"], (width,))
    weights = _example_weights(layer | {"intermediate.dense": (wider, width), "output.dense": (width, wider)})
    inputs: dict[str, Array] = {name: np.ones(shape) for name, shape in state.items()}
    save_network("esm_layer", EsmLayer(), ["next_tokens", "maps"], **inputs, **weights)
    save_network("esm_layer_int8", EsmLayer(), ["next_tokens", "maps"], **inputs, **quantised(weights))

    norms = dict.fromkeys(["esm.encoder.emb_layer_norm_after", "lm_head.layer_norm"], (width,))
    weights = _example_weights(norms | {"lm_head.dense": (width, width)})
    weights |= {VOCABULARY: np.ones((vocabulary, width)), "lm_head.bias": np.ones(vocabulary)}
    inputs = {"tokens": inputs["tokens"], "amino_acids": np.arange(20)}
    save_network("esm_head", EsmHead(), ["embedding", "log_probabilities"], **inputs, **weights)


def _example_weights(layers: Mapping[str, tuple[int, ...]]) -> dict[str, Array]:
    weights = {f"{name}.weight": np.ones(shape) for name, shape in layers.items()}
    return weights | {f"{name}.bias": np.ones(shape[0]) for name, shape in layers.items()}


def _dense(x: Tensor, weights: Weights, name: str) -> Tensor:
    weight, bias = weights[f"{name}.weight"], weights[f"{name}.bias"]
    if weight.dtype != torch.int8:
        return functional.linear(x, weight, bias)
    # The product rounds all of its input on one scale, so each row is first brought to the same size.
    sizes = x.abs().amax(dim=1, keepdim=True)
    product = torch.onnx.ops.symbolic(
        "com.microsoft::DynamicQuantizeMatMul",
        [x / sizes, weight, weights[f"{name}.weight.scale"]],
        dtype=x.dtype,
        shape=[x.shape[0], weight.shape[1]],
        version=1,
    )
    return product * sizes + bias


def _normalise(x: Tensor, weights: Weights, name: str) -> Tensor:
    return functional.layer_norm(x, x.shape[-1:], weights[f"{name}.weight"], weights[f"{name}.bias"])


def _gelu(x: Tensor) -> Tensor:
    """The tanh form, within 0.0005 of ESM-2's own. The networks that use its features are fitted on this one."""
    return functional.gelu(x, approximate="tanh")


def _rotate(x: Tensor, cos: Tensor, sin: Tensor) -> Tensor:
    first, second = x.unflatten(2, (2, -1)).unbind(2)
    return torch.cat([first * cos - second * sin, second * cos + first * sin], dim=2)
