"""Putting a piece of another model in place of a model's own residues."""

from dataclasses import replace

import numpy as np

from qa_gui.arrays import Bools, Floats
from qa_gui.modelling.closure import close_chain
from qa_gui.modelling.placement import squared_distances
from qa_gui.modelling.relaxation import FIXED, relax
from qa_gui.modelling.side_chains import pack_side_chains
from qa_gui.structure import CA, HAS_SLOT, LONGEST_CA_STEP, C, Model, N, find_clashes, residue_clashes, with_backbone

_SURROUNDINGS = 16.0
"""Å between CA atoms, beyond which a residue cannot touch the graft."""
_STEM = 2
"""Residues on either side that give way to close the chain."""
_GRAFT_HOLD, _STEM_HOLD, _NEIGHBOUR_HOLD = 0.4, 0.5, 1.0
_SOUND_STEP, _SOUND_PEPTIDE = 4.1, 1.5
"""Å: the longest CA-CA step and C-N bond that a graft may leave."""
_CLASH_ALLOWANCE = 1.5
"""Å of summed overlap that a graft may add."""


def follows_previous(model: Model) -> Bools:
    """(L + 1,): whether a row is next in sequence to the row before it, bonded or not. False at both ends."""
    return np.concatenate([[False], (np.diff(model.position) == 1) & (np.diff(model.chain) == 0), [False]])


def graft(host: Model, start: int, stop: int, piece: Model) -> Model | None:
    """The host with the piece in rows start to stop, the chain closed and clashes relieved; None if that fails.

    piece: those residues with their backbone, laid over the host, and the adjoining residue on each side that has one.
    The result has the host's numbering, B column and level of detail. Residues away from the graft do not move.
    """
    full, joined = with_backbone(host), follows_previous(host)
    xyz, present = full.xyz.copy(), full.present.copy()
    before, after = xyz[start - 1] if joined[start] else None, xyz[stop] if joined[stop] else None
    xyz[start:stop] = close_chain(piece.xyz, before, after)
    present[start:stop] = piece.present[int(joined[start]) :][: stop - start]
    if not host.has_side_chains:
        present[start:stop] = full.present[start:stop]
    linked = host.linked.copy()
    linked[start : stop + 1] = joined[:-1][start : stop + 1]

    rows = np.flatnonzero(squared_distances(xyz[:, CA], xyz[start:stop, CA]).min(axis=1) < _SURROUNDINGS**2)
    rows = np.union1d(rows, np.arange(max(start - _STEM - 1, 0), min(stop + _STEM + 1, len(host))))
    site = replace(full, xyz=xyz, present=present).take(rows)
    grafted, stems = (rows >= start) & (rows < stop), (rows >= start - _STEM) & (rows < stop + _STEM)
    hold = np.select([grafted, stems], [_GRAFT_HOLD, _STEM_HOLD], FIXED)
    site = _relax_site(site, hold, linked[rows] & follows_previous(site)[:-1], side_chains=host.has_side_chains)

    xyz[rows], present[rows] = site.xyz, site.present
    kept = host.present.copy()
    if host.has_side_chains:
        kept[rows[grafted]] = site.present[grafted]
    hybrid = replace(host, xyz=xyz * kept[..., None], present=kept)
    clashing = residue_clashes(hybrid).sum() - residue_clashes(host).sum() > 2 * _CLASH_ALLOWANCE
    return None if clashing or _breaks_chain(host, hybrid, linked) else hybrid


def _relax_site(site: Model, hold: Floats, linked: Bools, *, side_chains: bool) -> Model:
    """Relax the free residues, letting whatever they run into give way too."""
    free = hold != FIXED
    if side_chains:
        incomplete = (site.present != HAS_SLOT[site.types]).any(axis=1)
        site = pack_side_chains(site, (free & incomplete) | _clashing_with(site, free))
    hold = np.where(_clashing_with(site, free) & ~free, _NEIGHBOUR_HOLD, hold)
    return relax(site, hold=hold, linked=linked, steps=150)


def _clashing_with(site: Model, free: Bools) -> Bools:
    pairs = find_clashes(site).rows
    return np.isin(np.arange(len(site)), pairs[free[pairs].any(axis=1)])


def _breaks_chain(host: Model, hybrid: Model, linked: Bools) -> bool:
    """Whether any bond that ought to be there is too long, and longer than it was."""
    for own, next_one, sound in ((CA, CA, _SOUND_STEP), (C, N, _SOUND_PEPTIDE)):
        known = linked[1:] & hybrid.present[:-1, own] & hybrid.present[1:, next_one]
        old, new = (np.linalg.norm(m.xyz[:-1, own] - m.xyz[1:, next_one], axis=1)[known] for m in (host, hybrid))
        if not (new <= np.clip(old + 1e-3, sound, LONGEST_CA_STEP)).all():
            return True
    return False
