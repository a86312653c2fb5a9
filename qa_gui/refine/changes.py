"""What a repair changed: in the whole model, and stretch by stretch."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from qa_gui.arrays import Bools, Floats, Ints
from qa_gui.modelling import SEVERE_CLASH, runs
from qa_gui.refine.repair import Refinement
from qa_gui.structure import CB, Model, length, residue_frames, shared_rows, with_backbone

FAULT_TITLES = {
    "severe_clashes": f"Clashes under {SEVERE_CLASH} Å",
    "clashes": "All clashes",
    "bad_peptides": "Bad peptide bonds",
    "rama_outliers": "Ramachandran outliers",
}
"""By the fields of `Faults`."""
_TRUE = ("lddt_ca", "gdt_ts", "dockq")
_MOVED, _REPACKED = 0.5, 1.5
"""Å: a CA's shift, and that of a side chain's atom against its own backbone, that are worth listing."""


@dataclass(frozen=True, eq=False)
class LocalChange:
    kind: str
    model: Model
    """The one that has these rows: the old for a removal, and else the new."""
    start: int
    stop: int

    @property
    def positions(self) -> Ints:
        return self.model.position[self.start : self.stop]


def before_and_after(refinement: Refinement) -> Iterator[tuple[str, str, str, str]]:
    """For people: the title, the two values and the change. Both models are scored in the pool as it now is."""
    assessment, pair = refinement.assessment, [refinement.repair.parent, refinement.index]

    def scores(*names: str) -> Iterator[tuple[str, str, str, str]]:
        for name in dict.fromkeys(names):
            if name in assessment.values and np.isfinite(values := assessment.values[name][pair]).all():
                column = assessment.column(name)
                yield _figures(
                    f"True {column.title}" if name in _TRUE else column.title, values[0], values[1], column.digits or 0
                )

    yield from scores(assessment.ranked_by, *_TRUE)
    for name, title in FAULT_TITLES.items():
        before, after = (len(getattr(faults, name)) for faults in refinement.faults)
        yield _figures(title, before, after, 0)


def _figures(title: str, before: float, after: float, digits: int) -> tuple[str, str, str, str]:
    before, after = round(float(before), digits), round(float(after), digits)
    change = "" if after == before else f"{after - before:+.{digits}f}"
    return title, f"{before:.{digits}f}", f"{after:.{digits}f}", change


def local_changes(refinement: Refinement) -> list[LocalChange]:
    """In the order of the chain."""
    old, new = refinement.before.model, refinement.after.model
    old_rows, new_rows = shared_rows(old, new)
    completed, repacked = np.zeros((2, len(new)), bool)
    completed[new_rows] = (new.present[new_rows] & ~old.present[old_rows]).any(axis=1)
    turned = length(_in_own_frames(old)[old_rows] - _in_own_frames(new)[new_rows])
    repacked[new_rows] = ((turned > _REPACKED) & old.present[old_rows] & new.present[new_rows])[:, CB + 1 :].any(axis=1)
    kinds: list[tuple[str, Model, Bools]] = [
        ("removed", old, ~np.isin(old.position, new.position)),
        ("added", new, np.isnan(refinement.shifts)),
        ("moved", new, refinement.shifts > _MOVED),
        ("atoms added", new, completed),
        ("repacked", new, repacked),
    ]
    changes = [
        LocalChange(kind, model, *span)
        for kind, model, chosen in kinds
        for chain in np.unique(model.chain[chosen])
        for span in runs(chosen & (model.chain == chain))
    ]
    return sorted(changes, key=lambda change: change.positions[0])


def _in_own_frames(model: Model) -> Floats:
    xyz = with_backbone(model).xyz
    return (xyz - model.ca[:, None]) @ residue_frames(xyz).swapaxes(1, 2)
