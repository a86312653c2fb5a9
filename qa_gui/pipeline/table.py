"""Gathering what is measured on each model into arrays over the pool."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from threading import Lock
from typing import Any

import numpy as np

from qa_gui.arrays import Array, Ints


@dataclass(frozen=True)
class Measurement:
    """What is known of one model of L residues."""

    values: dict[str, Any] = field(default_factory=dict)
    """Numbers, or small arrays."""
    local: dict[str, Array] = field(default_factory=dict)
    """(L, ...)."""


class Table:
    """Arrays of (models, ...) and (models, positions, ...) that several threads fill, each in rows of its own."""

    def __init__(self, models: int, positions: int) -> None:
        self._shape = models, positions
        self._lock = Lock()
        self.values: dict[str, Array] = {}
        self.local: dict[str, Array] = {}

    def put(self, index: int, position: Ints, measurement: Measurement) -> None:
        for name, value in measurement.values.items():
            self._array(self.values, name, (self._shape[0], *np.shape(value)), np.float64)[index] = value
        for name, track in measurement.local.items():
            kind = np.float32 if track.dtype.kind == "f" else np.int8
            self._array(self.local, name, (*self._shape, *track.shape[1:]), kind)[index, position] = track

    def put_first_rows(self, values: Mapping[str, Array], local: Mapping[str, Array]) -> None:
        """Start from the arrays of a pool that this one extends."""
        for arrays, earlier in ((self.values, values), (self.local, local)):
            for name, rows in earlier.items():
                self._array(arrays, name, (self._shape[0], *rows.shape[1:]), rows.dtype.type)[: len(rows)] = rows

    def _array(self, arrays: dict[str, Array], name: str, shape: tuple[int, ...], kind: type) -> Array:
        if name not in arrays:
            with self._lock:
                if name not in arrays:
                    arrays[name] = np.full(shape, -1 if kind is np.int8 else np.nan, kind)
        return arrays[name]
