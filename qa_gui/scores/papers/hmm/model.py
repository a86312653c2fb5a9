"""The HMM's parameters."""

from dataclasses import dataclass, fields

from qa_gui.arrays import Floats
from qa_gui.sequence import ProfileKind
from qa_gui.storage import load_parameters
from qa_gui.structure import LETTERS

STATE_LETTERS = LETTERS
"""Each state is named after the letter of the structural alphabet that its training starts from."""


@dataclass(frozen=True, eq=False)
class Hmm:
    """S states. Every array is float64, and sums to 1 along its last axis."""

    initial: Floats
    """(S,): the state of the first residue of a chain, and of the first after each break."""
    transitions: Floats
    """(S, S), from row to column."""
    shapes: Floats
    """(S, 17): the paper's w, the weights of the fixed Gaussians."""
    symbols: Floats
    """(S, 21): the paper's f, the weights of the profile's 20 residues and its indel."""
    residues: Floats
    """(S, 20): the paper's s, the weights of the residues in the environment term."""

    def arrays(self) -> dict[str, Floats]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @property
    def free_parameters(self) -> int:
        return sum(array.size - array.size // array.shape[-1] for array in self.arrays().values())


@dataclass(frozen=True, eq=False)
class Counts:
    """The statistics of one EM step: the expected number of uses of each parameter, under the names of `Hmm`."""

    arrays: dict[str, Floats]

    def __add__(self, other: "Counts") -> "Counts":
        return Counts({name: array + other.arrays[name] for name, array in self.arrays.items()})

    def __mul__(self, factor: float) -> "Counts":
        return Counts({name: array * factor for name, array in self.arrays.items()})

    def most_likely(self) -> Hmm:
        """The maximisation step."""
        return Hmm(**{name: array / array.sum(axis=-1, keepdims=True) for name, array in self.arrays.items()})


def default_counts(kind: ProfileKind) -> Counts:
    """The statistics of one average chain of the default training set, for profiles of this kind."""
    parameters = load_parameters("hmm")
    return Counts({field.name: parameters[f"{kind}_{field.name}"] for field in fields(Hmm)})


def shipped_hmm(kind: ProfileKind) -> Hmm:
    return default_counts(kind).most_likely()
