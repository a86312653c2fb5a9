"""How a track's values become colours, the same in the 3D view, the plots and the heat map."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtGui import QColor

from qa_gui.arrays import Array, Floats, Ints
from qa_gui.export import NO_VALUE, scale_colours
from qa_gui.pipeline import Assessment
from qa_gui.scores import Track
from qa_gui.structure import RESIDUE_NAMES
from qa_gui.ui.overlay import ResidueValues
from qa_gui.ui.selection import BY_CHAIN, BY_ELEMENT, BY_MODEL, BY_RAINBOW

SECONDARY_CLASSES = ("Helix", "Strand", "Coil")
CLASS_COLOURS = (
    "#a866c9", "#2fa58a", "#b8bfc9", "#4e8fd6", "#e8a33d", "#d9667f", "#7fb241", "#8c6d4f", "#56c2d6", "#7a72d8",
    "#c9b93a", "#e5845a", "#33698f", "#e29ad0", "#4f7d4a", "#a5483f", "#93cfa8", "#6b7280",
)  # fmt: skip
ELEMENT_COLOURS = {"N": "#4060e0", "O": "#e03a30", "S": "#e0c030", "P": "#f08020"}
LIGAND_CARBON, NUCLEIC_COLOUR, DENSITY_COLOUR = "#3fae62", "#8fae8b", "#8fa6c4"

_CHAIN_COLOURS = CLASS_COLOURS[3:]
_PLDDT_CLASSES = ("under 50", "#ff7d45"), ("50–70", "#ffdb13"), ("70–90", "#65cbf3"), ("over 90", "#0053d6")
"""As in the AlphaFold Database."""
_RAINBOW = np.array([(50, 80, 220), (40, 190, 230), (70, 195, 90), (240, 215, 50), (245, 140, 40), (220, 45, 45)])
_SCHEMES = {
    BY_CHAIN: Track(BY_CHAIN, "Chain", "Each chain has its own colour."),
    BY_RAINBOW: Track(BY_RAINBOW, "Rainbow", "From blue at each chain's N terminus to red at its C terminus."),
    BY_ELEMENT: Track(BY_ELEMENT, "Element", "Every atom, by its element."),
    BY_MODEL: Track(BY_MODEL, "Model", "Each model has its own colour."),
}
_GROUPS = {
    "Confidence": ("quality", "plddt", "p_interface", "consensus", "quality_single"),
    "Structure": (BY_CHAIN, BY_RAINBOW, "domain", "secondary", BY_ELEMENT, BY_MODEL, "accessibility"),
    "Against the native": ("lddt_ca", "error"),
}
_SAMPLED_MODELS = 100


@dataclass(frozen=True, eq=False)
class Colouring:
    track: Track
    values: Array
    """(M, N)."""
    limits: tuple[float, float] = (0, 1)
    classes: tuple[tuple[str, str], ...] = ()
    """(name, colour) of each class of a discrete track, or of each band of values."""
    edges: tuple[float, ...] = ()
    """Between the bands."""
    factor: int = 1
    """Values are written this many times larger."""

    def colours(self, values: Array) -> Ints:
        """(..., 3) uint8."""
        if self.edges:
            values = np.where(np.isnan(values), -1, np.digitize(values + 1e-6, self.edges))
        if self.classes:
            return np.array([*(rgb(colour) for _, colour in self.classes), NO_VALUE], np.uint8)[values]
        if self.track.name == BY_RAINBOW:
            return scale_colours(values, _RAINBOW)
        low, high = self.limits
        fractions: Floats = (values - low) / (high - low)
        return scale_colours(1 - fractions if self.track.better == "lower" else fractions)

    def text(self, value: float) -> str:
        return f"{value:.2f}" if self.factor == 1 else f"{value * self.factor:.0f}"

    def describe(self, model: int, position: int) -> str:
        """As in "Quality 0.71"; empty where there is no value."""
        value = self.values[model, position]
        if self.track.name in _SCHEMES or np.isnan(value):
            return ""
        if self.track.discrete:
            return "" if value < 0 else f"{self.track.title} {self.classes[value][0]}"
        return f"{self.track.title} {self.text(value)}"


def colouring_options(assessment: Assessment, *, tracks_only: bool = False) -> list[tuple[str | None, str]]:
    """(name, title) of each, under headings that have no name."""
    titles = {track.name: track.title for track in (*assessment.tracks, *(() if tracks_only else _SCHEMES.values()))}
    options: list[tuple[str | None, str]] = []
    for heading, names in (*_GROUPS.items(), ("Other scores", tuple(titles))):
        if found := [(name, titles.pop(name)) for name in names if name in titles]:
            options += [(None, heading), *found]
    return options


def colouring_of(assessment: Assessment, name: str) -> Colouring:
    if name in _SCHEMES:
        return _scheme(assessment, _SCHEMES[name])
    track, values = assessment.track(name), assessment.local[name]
    if name == "plddt":
        return Colouring(track, values, classes=_PLDDT_CLASSES, edges=(0.5, 0.7, 0.9), factor=100)
    if track.discrete:
        names = SECONDARY_CLASSES if name == "secondary" else track.letters
        colours = _CHAIN_COLOURS if name == "domain" else CLASS_COLOURS  # grey is for what lies in no domain
        return Colouring(track, values, classes=tuple(zip(names, colours, strict=False)))
    scored = np.flatnonzero(assessment.scored)
    return Colouring(track, values, track.limits or _usual_range(values[scored[:: 1 + len(scored) // _SAMPLED_MODELS]]))


def colouring_of_values(assessment: Assessment, given: ResidueValues) -> Colouring:
    """The same for every model."""
    values = np.broadcast_to(given.values, (len(assessment), len(given.values)))
    if given.bands:
        edges, names, colours = zip(*given.bands, strict=True)
        return Colouring(given.track, values, classes=tuple(zip(names, colours, strict=True)), edges=edges[1:])
    return Colouring(given.track, values, given.track.limits or _usual_range(given.values))


def residue_name(assessment: Assessment, position: int) -> str:
    """As in "Leu A:52"."""
    return f"{RESIDUE_NAMES[assessment.target.types[position]].title()} {assessment.numbering.label(position)}"


def rgb(colour: str) -> tuple[int, int, int]:
    parsed = QColor(colour)
    return parsed.red(), parsed.green(), parsed.blue()


def _scheme(assessment: Assessment, track: Track) -> Colouring:
    target, classes = assessment.target, []
    values: Array = np.zeros(len(target), int)
    if track.name == BY_CHAIN:
        values, names = target.chain, assessment.numbering.chain_names
        classes = [(name, _CHAIN_COLOURS[place % len(_CHAIN_COLOURS)]) for place, name in enumerate(names)]
    elif track.name == BY_RAINBOW:
        values = np.concatenate([np.linspace(0, 1, len(sequence)) for sequence in target.sequences])
    elif track.name == BY_ELEMENT:
        classes = [("C", "#a9b0ba"), *ELEMENT_COLOURS.items()]
    return Colouring(track, np.broadcast_to(values, (len(assessment), len(target))), classes=tuple(classes))


def _usual_range(sample: Floats) -> tuple[float, float]:
    """One scale for the whole pool, so that colours compare between models, which a few outliers do not stretch."""
    sample = sample[np.isfinite(sample)]
    low, high = np.percentile(sample, [3, 97]).tolist() if len(sample) else (0.0, 1.0)
    return (low, high) if high > low else (low - 0.5, high + 0.5)
