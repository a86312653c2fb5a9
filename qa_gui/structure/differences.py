"""How two models of one target differ: along the chain, in their distances, and about a hinge."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from qa_gui.arrays import Bools, Floats, Ints
from qa_gui.structure.domains import NO_DOMAIN, split_domains
from qa_gui.structure.gdt import GDT_THRESHOLDS, best_fits
from qa_gui.structure.model import Model
from qa_gui.structure.superposition import Transform, fit_part, rmsd, shared_rows, superpose
from qa_gui.structure.vectors import length

CORE_DISTANCE = 3.0
"""Å: after a fit on the common core, the residues that lie this close are that core."""
_RIGID = 2.0
"""Å: how far a residue of a rigid part may lie from its place."""
_SMALLEST_PART, _SHORTEST_STRETCH, _WINDOW = 20, 5, 9
"""Residues."""
_RIGID_SHARE = 0.5
_LEAST_MOVE = 2.5
"""Å, as the RMSD of the moving part."""
_FRAGMENTS = 8


@dataclass(frozen=True, eq=False)
class Hinge:
    """The turn that takes one rigid part of the reference to where the model has it, while the largest holds still."""

    moving: Ints
    """Positions, without those of any loose tail."""
    pivots: Ints
    """Those of them at which the chain leaves for the part that holds still. A part of whole chains has none."""
    angle: float
    """Degrees."""
    travel: float
    """Å: how far the part's centre moves."""
    axis: Floats
    """(2, 3): the ends of the stretch of the axis that lies beside the part, in the reference's frame."""


@dataclass(frozen=True, eq=False)
class Difference:
    """Over the CA atoms of the n residues that both have."""

    positions: Ints
    """(n,)."""
    ca: Floats
    reference_ca: Floats
    """(n, 3), after the fit."""
    fitted: Bools
    """(n,): the residues that were fitted."""
    rmsd: float
    """Å, after a least-squares fit of them all, whatever else was fitted."""
    hinge: Hinge | None

    @property
    def deviation(self) -> Floats:
        """(n,), Å."""
        return length(self.ca - self.reference_ca)

    @property
    def fitted_rmsd(self) -> float:
        return rmsd(self.ca[self.fitted], self.reference_ca[self.fitted]) if self.fitted.any() else np.nan

    def distance_changes(self, positions: Ints | None = None) -> Floats:
        """(k, k), Å: how much farther apart each two residues are than in the reference. No fit changes this.

        positions: k of the target's, by default the shared ones. Those that are not shared give NaN.
        """
        positions = self.positions if positions is None else positions
        known = np.isin(positions, self.positions)
        rows = np.searchsorted(self.positions, positions[known])
        changes = np.full((len(positions), len(positions)), np.nan, np.float32)
        own, other = self.ca[rows], self.reference_ca[rows]
        changes[np.ix_(known, known)] = length(own[:, None] - own) - length(other[:, None] - other)
        return changes


def find_difference(model: Model, reference: Model, fit: Sequence[int] = (), domains: Ints | None = None) -> Difference:
    """Both are placed, with their chains matched. They are fitted on the positions `fit`, or on their common core.

    domains: the reference's, as `split_domains` gives them, to save finding them again.
    """
    rows, reference_rows = shared_rows(model, reference)
    positions, fixed = model.position[rows], reference.ca[reference_rows]
    if not len(rows):
        return Difference(positions, fixed, fixed, np.zeros(0, bool), np.nan, None)
    mobile, fitted = fit_part(model, reference, fit).apply(model.ca[rows]), np.isin(positions, fit)
    if fitted.sum() < 3:
        fitted = length(mobile - fixed) < CORE_DISTANCE
    domains = (split_domains(reference) if domains is None else domains)[reference_rows]
    hinge = _find_hinge(mobile, fixed, positions, model.chain[rows], domains)
    return Difference(positions, mobile, fixed, fitted, rmsd(superpose(mobile, fixed).apply(mobile), fixed), hinge)


def _find_hinge(mobile: Floats, fixed: Floats, positions: Ints, chain: Ints, domains: Ints) -> Hinge | None:
    """The largest rigid part holds still. What it leaves of each domain is a seed, and the largest to fit moves."""
    from scipy.ndimage import uniform_filter1d

    def rigid_fit(seed: Bools) -> Floats:
        """`mobile`, with as much of the seed as may be in its place."""
        fit = best_fits(mobile[seed], fixed[seed], int(seed.sum()), _FRAGMENTS).matrices[GDT_THRESHOLDS.index(_RIGID)]
        near = seed & (length(Transform.of_matrix(fit).apply(mobile) - fixed) < _RIGID)
        return superpose(mobile[near], fixed[near]).apply(mobile) if near.any() else mobile

    def largest_part(free: Bools) -> tuple[Floats, Bools]:
        seeds = [free & (domains == domain) for domain in np.unique(domains) if domain != NO_DOMAIN]
        fits = [rigid_fit(seed) for seed in (*seeds, free) if seed.sum() >= _SMALLEST_PART] or [mobile]
        parts = [(laid, free & (length(laid - fixed) < _RIGID)) for laid in fits]
        return max(parts, key=lambda part: part[1].sum())

    laid, core = largest_part(np.ones(len(fixed), bool))
    other, part = largest_part(~core)
    if min(core.sum(), part.sum()) < _SMALLEST_PART:
        return None
    follows = (length(other - fixed) < length(laid - fixed)).astype(float)
    opens_chain = np.diff(chain, prepend=-1) != 0
    pieces = np.split(follows, np.flatnonzero(opens_chain)[1:])
    follows = np.concatenate([uniform_filter1d(piece, _WINDOW) for piece in pieces]) > 0.5
    # A loop or a tail that fits neither part goes with the stretch before it, or else with the one after.
    stretch = np.cumsum(opens_chain | np.diff(follows, prepend=follows[0])) - 1
    is_firm = (np.bincount(stretch, np.where(follows, part, core)) >= _SHORTEST_STRETCH)[stretch]
    moving = np.zeros(len(fixed), bool)
    for rows in (np.flatnonzero(chain == each) for each in np.unique(chain)):
        if len(firm := rows[is_firm[rows]]):
            moving[rows] = follows[firm[np.maximum(np.searchsorted(firm, rows, "right") - 1, 0)]]
    part, core = part & moving, core & ~moving
    turning = positions[np.diff(moving, prepend=moving[0]) & ~opens_chain]
    numbers, counts = np.unique(domains[part & (domains != NO_DOMAIN)], return_counts=True)
    moving &= part | np.isin(domains, numbers[counts >= _SHORTEST_STRETCH])
    if min(core.sum(), part.sum()) < _SMALLEST_PART or part.sum() < _RIGID_SHARE * moving.sum():
        return None
    laid = superpose(mobile[core], fixed[core]).apply(mobile)
    if rmsd(laid[part], fixed[part]) < _LEAST_MOVE:
        return None
    pivots = np.unique(positions[moving][np.abs(positions[moving] - turning[:, None]).argmin(axis=1)])
    return Hinge(positions[moving], pivots, *_screw(superpose(fixed[part], laid[part]), fixed[part]))


def _screw(move: Transform, points: Floats) -> tuple[float, float, Floats]:
    """As in `Hinge`, for (n, 3) points. Any rigid move is a turn about one axis and a slide along it (Chasles)."""
    from scipy.spatial.transform import Rotation

    turn, centre = Rotation.from_matrix(move.rotation).as_rotvec(), points.mean(axis=0, dtype=float)
    angle, step = float(np.linalg.norm(turn)) + 1e-9, move.apply(centre) - centre
    direction = turn / angle
    across = step - (step @ direction) * direction
    nearest = centre + (across + np.cross(direction, across) / np.tan(angle / 2)) / 2
    reach = 1.3 * length(points - centre).max()
    return float(np.degrees(angle)), float(np.linalg.norm(step)), nearest + np.outer([-reach, reach], direction)
