"""How close a model is to the native. Both are placed, and residues are matched on their position in the target."""

from dataclasses import dataclass

import numpy as np

from qa_gui.arrays import Floats
from qa_gui.structure.gdt import best_fits
from qa_gui.structure.model import Model
from qa_gui.structure.neighbours import close_pairs
from qa_gui.structure.superposition import Transform, rmsd, shared_rows, superpose
from qa_gui.structure.vectors import length

LDDT_THRESHOLDS = (0.5, 1.0, 2.0, 4.0)
"""Å."""
LDDT_RADIUS = 15.0
"""Å: only distances shorter than this in the native count."""


@dataclass(frozen=True, eq=False)
class Lddt:
    """lDDT-CA (Mariani et al. 2013). A distance to a residue that the model lacks counts as not kept."""

    shares: Floats
    """(4,): the share of the native's distances kept within each of LDDT_THRESHOLDS."""
    residue_shares: Floats
    """(L, 4) float32: the same for each of the model's residues; NaN where the native has none."""

    @property
    def total(self) -> float:
        return float(self.shares.mean())

    @property
    def residues(self) -> Floats:
        """(L,)."""
        return self.residue_shares.mean(axis=1)


@dataclass(frozen=True, eq=False)
class Comparison:
    """Scores are over the native's residues. Arrays follow the model's rows, with NaN where the native has none."""

    gdt_ts: float
    gdt_ha: float
    tm_score: float
    rmsd: float
    """Å, over the shared CA atoms after their least-squares fit; NaN if there are none."""
    lddt_ca: float
    residue_lddt: Floats
    """(L,)."""
    residue_error: Floats
    """(L,), Å: each CA's distance from the native's, in the fit with the best TM-score."""
    gdt_shares: Floats
    """(5,): the share of residues that one fit can bring within each of `gdt.GDT_THRESHOLDS`."""
    gdt_errors: Floats
    """(L, 5), Å: each CA's distance from the native's in each of those five fits."""
    lddt_shares: Floats
    """(4,): the share of distances kept within each of LDDT_THRESHOLDS."""


def compare(model: Model, native: Model) -> Comparison:
    """All the measures. For a complex, first match the native's chains to the model's with `match_chains`."""
    rows, native_rows = shared_rows(model, native)
    scores: Floats = np.zeros(6)
    errors, deviation = np.full((len(model), 6), np.nan, np.float32), np.nan
    if len(rows):
        mobile, fixed = model.ca[rows], native.ca[native_rows]
        fits = best_fits(mobile, fixed, len(native))
        errors[rows] = length(np.stack([Transform.of_matrix(fit).apply(mobile) for fit in fits.matrices]) - fixed).T
        scores, deviation = fits.scores, rmsd(superpose(mobile, fixed).apply(mobile), fixed)
    local = lddt(model, native)
    return Comparison(
        gdt_ts=float(scores[1:5].mean()),
        gdt_ha=float(scores[:4].mean()),
        tm_score=float(scores[5]),
        rmsd=deviation,
        lddt_ca=local.total,
        residue_lddt=local.residues,
        residue_error=errors[:, 5],
        gdt_shares=scores[:5],
        gdt_errors=errors[:, :5],
        lddt_shares=local.shares,
    )


def lddt(model: Model, native: Model) -> Lddt:
    """lDDT-CA alone, which needs no superposition."""
    rows, native_rows = shared_rows(model, native)
    fixed = native.ca
    mobile = np.full_like(fixed, np.nan)
    mobile[native_rows] = model.ca[rows]
    first, second = close_pairs(fixed, LDDT_RADIUS)
    true, modelled = (length(ca.take(first, axis=0) - ca.take(second, axis=0)) for ca in (fixed, mobile))
    change = np.abs(modelled - true)
    # Each distance is graded by the number of thresholds that it misses; an absent one, being NaN, misses all.
    grades = len(LDDT_THRESHOLDS) + 1
    missed = np.sum([~(change < threshold) for threshold in LDDT_THRESHOLDS], axis=0, dtype=np.int32)
    cells = np.concatenate([first * grades + missed, second * grades + missed])
    kept = np.bincount(cells, minlength=grades * len(native)).reshape(-1, grades).cumsum(axis=1)
    residue_shares = np.full((len(model), grades - 1), np.nan, np.float32)
    residue_shares[rows] = (kept[:, :-1] / np.maximum(kept[:, -1:], 1))[native_rows]
    return Lddt(kept[:, :-1].sum(axis=0) / max(len(cells), 1), residue_shares)
