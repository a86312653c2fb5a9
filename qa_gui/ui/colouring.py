"""How a track's values become colours, the same in the 3D view, the plots and the heat map."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtGui import QColor

from qa_gui.arrays import Array, Floats, Ints
from qa_gui.export import NO_VALUE, scale_colours
from qa_gui.pipeline import Assessment
from qa_gui.scores import Track
from qa_gui.structure import RESIDUE_NAMES
from qa_gui.ui.selection import BY_CHAIN

SECONDARY_CLASSES = ("Helix", "Strand", "Coil")
CLASS_COLOURS = (
    "#a866c9", "#2fa58a", "#b8bfc9", "#4e8fd6", "#e8a33d", "#d9667f", "#7fb241", "#8c6d4f", "#56c2d6", "#7a72d8",
    "#c9b93a", "#e5845a", "#33698f", "#e29ad0", "#4f7d4a", "#a5483f", "#93cfa8", "#6b7280",
)  # fmt: skip
_CHAIN_COLOURS = CLASS_COLOURS[3:]
_SAMPLED_MODELS = 100


@dataclass(frozen=True, eq=False)
class Colouring:
    track: Track
    values: Array
    """(M, N)."""
    limits: tuple[float, float]
    classes: tuple[tuple[str, str], ...] = ()
    """(name, colour) of each class of a discrete track."""

    def colours(self, values: Array) -> Ints:
        """(..., 3) uint8."""
        if self.classes:
            return np.array([*(rgb(colour) for _, colour in self.classes), NO_VALUE], np.uint8)[values]
        low, high = self.limits
        fractions: Floats = (values - low) / (high - low)
        return scale_colours(1 - fractions if self.track.better == "lower" else fractions)

    def describe(self, model: int, position: int) -> str:
        """As in "Quality 0.71"; empty where there is no value."""
        value = self.values[model, position]
        if self.classes:
            return "" if value < 0 else f"{self.track.title} {self.classes[value][0]}"
        return "" if np.isnan(value) else f"{self.track.title} {value:.2f}"


def colouring_options(assessment: Assessment) -> list[tuple[str, str]]:
    """(name, title) of each."""
    return [*((track.name, track.title) for track in assessment.tracks), (BY_CHAIN, "Chain")]


def colouring_of(assessment: Assessment, name: str) -> Colouring:
    if name == BY_CHAIN:
        chains = assessment.numbering.chain_names
        classes = tuple((chain, _CHAIN_COLOURS[index % len(_CHAIN_COLOURS)]) for index, chain in enumerate(chains))
        values = np.broadcast_to(assessment.target.chain, (len(assessment), len(assessment.target)))
        return Colouring(Track(name, "Chain", "Each chain has its own colour.", None), values, (0, 1), classes)
    track, values = assessment.track(name), assessment.local[name]
    if track.discrete:
        names = SECONDARY_CLASSES if name == "secondary" else track.letters
        return Colouring(track, values, (0, 1), tuple(zip(names, CLASS_COLOURS, strict=False)))
    return Colouring(track, values, track.limits or _usual_range(assessment, name))


def residue_name(assessment: Assessment, position: int) -> str:
    """As in "Leu A:52"."""
    return f"{RESIDUE_NAMES[assessment.target.types[position]].title()} {assessment.numbering.label(position)}"


def rgb(colour: str) -> tuple[int, int, int]:
    parsed = QColor(colour)
    return parsed.red(), parsed.green(), parsed.blue()


def _usual_range(assessment: Assessment, name: str) -> tuple[float, float]:
    """One scale for the whole pool, so that colours compare between models, which a few outliers do not stretch."""
    scored = np.flatnonzero(assessment.scored)
    sample = assessment.local[name][scored[:: max(1, len(scored) // _SAMPLED_MODELS)]]
    sample = sample[np.isfinite(sample)]
    low, high = np.percentile(sample, [3, 97]).tolist() if len(sample) else (0.0, 1.0)
    return (low, high) if high > low else (low - 0.5, high + 0.5)
