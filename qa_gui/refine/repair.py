"""A changed model on its way into its pool, and the before and after once it is there."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from qa_gui.arrays import Floats
from qa_gui.io import GRAFT, REFINEMENT, Entry
from qa_gui.modelling import Faults, find_faults, find_surroundings, with_changed_model
from qa_gui.pipeline import GDT_PER_LDDT, Assessment, with_entries
from qa_gui.progress import Progress, silent
from qa_gui.refine.aligned_pool import AlignedPool
from qa_gui.refine.expected_lddt import ExpectedLddt
from qa_gui.structure import Model, ResidueKind, Structure, length, shared_rows, split_extras
from qa_gui.wording import format_count


@dataclass(frozen=True, eq=False)
class Repair:
    """A new version of one of a pool's models, in that model's frame."""

    parent: int
    """In the assessment."""
    title: str
    """What its name adds to the parent's, such as "refined" or "trim A:1-8"."""
    summary: str
    """What was done, in a sentence or two."""
    model: Model
    expected_gain: float = 0.0
    """In the whole model's lDDT-CA."""
    credit: float = 0.0
    """How much of that its estimates rise by."""
    residue_gains: Floats | None = None
    """(L,): the expected gain around each of its residues."""
    donors: tuple[str, ...] = ()
    """The names of the other models that went into it."""
    is_graft: bool = False

    def judged(self, pool: AlignedPool, expected_lddt: ExpectedLddt) -> "Repair":
        """With its expected gains. It has all the rows of the pool.

        The ranking may put the parent nearer to the best model than the distances do. To add the whole gain would then
        count that lead twice, so the new model passes the best only if the distances put it higher too.
        """
        original, total = pool.assessment.entries[self.parent].model, expected_lddt.total(self.model)
        gain = credit = total - expected_lddt.total(original)
        ranks, values = pool.assessment.values["rank"], pool.assessment.values[str(pool.assessment.main_track)]
        if best := int(ranks[pool.indices].argmin()):
            behind = float(values[pool.indices[best]] - values[self.parent]) / GDT_PER_LDDT
            lead = total - expected_lddt.total(pool.models[best].take(pool.rows[best][pool.rows[best] >= 0]))
            credit = min(gain, max(behind + lead, 0.0))
        residues = expected_lddt.residues(self.model) - expected_lddt.residues(original)
        return replace(self, expected_gain=gain, credit=credit, residue_gains=residues)

    def as_entry(self, parent: Entry) -> Entry:
        """With the rest of the parent's file, and what its predictor said of it."""
        structure, model = with_changed_model(parent.structure, parent.model, self.model)
        return replace(
            parent,
            name=f"{parent.name} + {self.title}",
            model=model,
            extras=split_extras(structure, model),
            origin=None,
            pae_origin=parent.pae_origin if np.array_equal(model.position, parent.model.position) else None,
            source=GRAFT if self.is_graft else REFINEMENT,
            columns={},
            from_tables=(),
            parent=parent.name,
            expected_gain=self.credit,
        )


@dataclass(frozen=True, eq=False)
class Refinement:
    """A pool whose last model is a repair of another."""

    assessment: Assessment
    repair: Repair

    @property
    def index(self) -> int:
        return len(self.assessment) - 1

    @property
    def before(self) -> Entry:
        return self.assessment.entries[self.repair.parent]

    @property
    def after(self) -> Entry:
        return self.assessment.entries[self.index]

    @property
    def expected_gain(self) -> float:
        """In lDDT-CA."""
        return self.repair.expected_gain

    @property
    def summary(self) -> str:
        """What was done, and what became of the file's other atoms."""
        before, after = self.before.structure, self.after.structure
        hydrogens = _hydrogens(before) - _hydrogens(after)
        waters = _waters(before) - _waters(after)
        sentences = [
            self.repair.summary,
            "Residues that moved have lost their hydrogens." if hydrogens and self.has_moved else "",
            f"{format_count(waters, 'water')} that lay in the way went." if waters else "",
        ]
        return " ".join(filter(None, sentences))

    @cached_property
    def shifts(self) -> Floats:
        """(L,), Å: how far each CA of the new model has moved; NaN for an added residue."""
        old, new = self.before.model, self.after.model
        shifts, (old_rows, new_rows) = np.full(len(new), np.nan), shared_rows(old, new)
        shifts[new_rows] = length(new.ca[new_rows] - old.ca[old_rows])
        return shifts

    @property
    def has_moved(self) -> bool:
        return bool(np.nanmax(self.shifts) > 0)

    @cached_property
    def faults(self) -> tuple[Faults, Faults]:
        """Before and after, each in its own model's rows."""
        before, after = (
            find_faults(e.model, find_surroundings(e.model, e.structure)) for e in (self.before, self.after)
        )
        return before, after


def with_repair(assessment: Assessment, repair: Repair, progress: Progress = silent) -> Refinement:
    return Refinement(with_entries(assessment, [repair.as_entry(assessment.entries[repair.parent])], progress), repair)


def _hydrogens(structure: Structure) -> int:
    return int(np.count_nonzero(~structure.is_heavy & (structure.atom_row >= 0)))


def _waters(structure: Structure) -> int:
    return int(np.count_nonzero(structure.residues["kind"] == ResidueKind.WATER))
