"""Condensing an ESM-2 run into the inputs of our own heads."""

from dataclasses import dataclass

import numpy as np

from qa_gui.arrays import Floats, Ints
from qa_gui.progress import Progress, silent
from qa_gui.sequence.esm import HEADS, LanguageModel


@dataclass(frozen=True)
class EsmFeatures:
    embedding: Floats
    """(L, width)."""
    log_probabilities: Floats
    """(L, 20)."""
    attention: Floats
    """(L, L, channels), symmetric: a fitted linear mixture of all the attention maps' square roots."""


def esm_features(model: LanguageModel, types: Ints, mixture: Floats, progress: Progress = silent) -> EsmFeatures:
    """mixture: (layers * 20, channels). The maps are mixed layer by layer, so that they are never all in memory."""
    length = len(types)
    mixed = np.zeros((length * length, mixture.shape[1]), np.float32)
    waiting: list[Floats] = []

    def mix(layer: int, attention: Floats) -> None:
        progress("Reading the sequence with ESM-2", layer, model.layers)
        waiting.append(np.sqrt(attention).reshape(HEADS, -1))
        if len(waiting) == 3 or layer == model.layers - 1:
            rows = mixture[(layer + 1 - len(waiting)) * HEADS : (layer + 1) * HEADS]
            np.add(mixed, np.concatenate(waiting).T @ rows, out=mixed)
            waiting.clear()

    reading = model.read(types, mix)
    square = mixed.reshape(length, length, -1)
    return EsmFeatures(reading.embedding, reading.log_probabilities, square + square.transpose(1, 0, 2))
