"""The advice on one model. Rows are those of that model."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from qa_gui.arrays import Floats, Ints
from qa_gui.structure import Model


class Action(StrEnum):
    REBUILD = "rebuild the loop"
    REPACK = "repack side chains"
    TRIM = "trim the terminus"
    MOVE = "move the domain"
    GRAFT = "take the segment from another model"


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
class Segment:
    """Consecutive weak residues of one chain."""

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

    @property
    def grafts(self) -> tuple[Graft, ...]:
        return tuple(segment.graft for segment in self.segments if segment.graft)

    @property
    def expected_gain(self) -> float:
        """Of the hybrid, in lDDT-CA."""
        return sum(graft.expected_gain for graft in self.grafts)


def span_label(model: Model, start: int, stop: int) -> str:
    """As in "A:10-17", in the numbering of the model's own file."""
    first_chain, last_chain = (model.chain_names[model.chain[row]].strip() for row in (start, stop - 1))
    first, last = (f"{model.number[row]}{model.insertion[row]}" for row in (start, stop - 1))
    if first_chain:
        first = f"{first_chain}:{first}"
    return f"{first}-{last}" if last_chain == first_chain else f"{first}-{last_chain}:{last}"
