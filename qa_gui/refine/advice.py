"""The advice on one model. Rows are those of that model."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from qa_gui.arrays import Floats, Ints
from qa_gui.modelling import runs
from qa_gui.structure import Model, Transform


class Action(StrEnum):
    REBUILD = "rebuild the loop"
    REPACK = "repack side chains"
    TRIM = "trim the terminus"
    MOVE = "move the domain"
    GRAFT = "take the segment from another model"
    REFINE = "refine the whole model"
    LEAVE = "leave it as it is"


@dataclass(frozen=True, eq=False)
class Donor:
    """Another model's version of a segment."""

    index: int
    """In the assessment."""
    name: str
    start: int
    stop: int
    """The rows that it would replace: the segment, and as much on either side as makes the best joints."""
    piece: Model
    """The donor's residues for those rows and the one adjoining on each side, laid over the advised model."""
    quality: float
    """The segment's expected lDDT-CA in the donor."""


@dataclass(frozen=True, eq=False)
class Graft:
    """A hybrid that has been built, checked and rescored."""

    donor: Donor
    model: Model
    expected_gain: float
    """In the whole model's lDDT-CA."""


@dataclass(frozen=True, eq=False)
class DisplacedDomain:
    """A part that a better model folds alike, but puts elsewhere."""

    rows: Ints
    distance: float
    """Å: the median distance of its CA atoms from that place."""
    guide: int
    """The better model, in the assessment."""
    transform: Transform
    """Takes it there."""


@dataclass(frozen=True, eq=False)
class Segment:
    """Consecutive residues of one chain that are weak, flexible, misplaced or clashing."""

    start: int
    stop: int
    label: str
    """As in "A:10-17", in the numbering of the model's own file."""
    quality: float
    """Mean expected lDDT-CA."""
    flexible: bool
    """Whether it probably has no one right shape, as against a wrong one."""
    reasons: tuple[str, ...]
    """Sentences. The first says whether it is wrong or flexible."""
    action: Action
    donors: tuple[Donor, ...]
    """The best first."""
    graft: Graft | None
    """From the first donor, and only where a gain is expected."""
    domain: DisplacedDomain | None = None
    """What is to be moved."""

    @property
    def rows(self) -> Ints:
        return np.arange(self.start, self.stop)


@dataclass(frozen=True, eq=False)
class Advice:
    index: int
    """The model's, in the assessment."""
    model: Model
    quality: Floats
    """(L,): expected lDDT-CA."""
    segments: tuple[Segment, ...]
    """The most urgent first."""
    hybrid: Model | None
    """The model with every offered graft; None if there is none."""
    expected_gain: float = 0.0
    """Of the hybrid, in lDDT-CA."""
    verdict: str = ""
    """A sentence on the model as a whole."""

    @property
    def grafts(self) -> tuple[Graft, ...]:
        return tuple(segment.graft for segment in self.segments if segment.graft)


def span_label(model: Model, start: int, stop: int) -> str:
    """As in "A:10-17", in the numbering of the model's own file."""
    first_chain, last_chain = (model.chain_names[model.chain[row]].strip() for row in (start, stop - 1))
    first, last = (f"{model.number[row]}{model.insertion[row]}" for row in (start, stop - 1))
    if first_chain:
        first = f"{first_chain}:{first}"
    if stop == start + 1:
        return first
    return f"{first}-{last}" if last_chain == first_chain else f"{first}-{last_chain}:{last}"


def rows_label(model: Model, rows: Ints) -> str:
    """As in "A:10-17,A:40-52", for ascending rows."""
    spans = runs(np.isin(np.arange(len(model)), rows))
    return ",".join(span_label(model, start, stop) for start, stop in spans)
