"""The lessons' own pictures, as plain data."""

from dataclasses import dataclass

from qa_gui.arrays import Bools, Floats


@dataclass(frozen=True, eq=False)
class BarChart:
    caption: str
    names: tuple[str, ...]
    heights: Floats
    """(n,). NaN leaves a place empty."""
    top: float
    strong: Bools
    """(n,): the bars to draw the eye to."""
    form: str = ".2f"
    """How the height is written over a bar."""


@dataclass(frozen=True, eq=False)
class TruthScatter:
    """A dot for each model: a score against the truth."""

    caption: str
    title: str
    """The score's."""
    scores: Floats
    truth: Floats
    """(M,) each."""
    wrong_fold: Bools
    """(M,): the models with a wrong fold, or whatever `fault` they have."""
    measure: str = "True GDT_TS"
    fault: str = "wrong fold"


@dataclass(frozen=True, eq=False)
class NetworkDiagram:
    """One model's way through an RBF network of H nodes."""

    caption: str
    inputs: tuple[str, ...]
    """Each with its value."""
    responses: Floats
    """(H,), 0 to 1."""
    weights: Floats
    """(H,)."""
    output: float


@dataclass(frozen=True, eq=False)
class StateShape:
    """The four CA atoms that make one of the HMM's shapes."""

    caption: str
    atoms: Floats
    """(4, 3), Å."""
    angles: Floats
    """(3,) degrees: the first bend, the twist and the second bend."""


Diagram = BarChart | TruthScatter | NetworkDiagram | StateShape
