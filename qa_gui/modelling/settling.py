"""Making a model physically sound, while it follows any pull on its CA distances."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from qa_gui.arrays import Bools, Floats, Ints
from qa_gui.modelling.faults import Faults, find_faults, obstructed_rows
from qa_gui.modelling.relaxation import FIXED, Forces, disulphide_rows, relax
from qa_gui.modelling.side_chains import pack_side_chains
from qa_gui.modelling.surroundings import Surroundings
from qa_gui.progress import Progress, silent
from qa_gui.structure import CB, HAS_SLOT, Model, find_clashes, length, nearest_favoured, with_backbone

_TRAVEL_STEPS, _SETTLING_STEPS, _MENDING_STEPS = 400, 400, 200
_MENDING_ROUNDS = 9
_TRAVEL_HOLD, _HOLD, _LINING_HOLD, _STILL_HOLD = 0.1, 1.0, 30.0, 30.0
"""Of a CA: while it follows a pull, afterwards, if it lines a ligand, and if nothing pulls."""
_SIDE_CHAIN_HOLD, _CORE = 0.3, 40.0
_TRAVEL_RIGIDITY, _RIGIDITY = 3.0, 5.0
_TRAVEL_FAVOUR, _FAVOUR = 12.0, 6.0
_REPACKED_OVERLAP = 0.4
"""Å beyond the least that counts as a clash. Relaxation removes less, and keeps the rotamer."""
_NEW_PLACE = 1.0
"""Å that a CA has moved."""
_OBSTRUCTED = 2.4
"""Å from a ligand's atom."""
_LONGEST_PULL = 4.0
"""Å by which one relaxation tries to shorten a bounded distance. More would pull the residue out of its fold."""


def settle(
    model: Model,
    surroundings: Surroundings,
    pulls: Sequence[Forces] = (),
    free: Bools | None = None,
    progress: Progress = silent,
) -> Model:
    """The model with all its heavy atoms, and without the faults that relaxing and repacking can remove.

    pulls: the backbone follows each in turn, and the last acts to the end. With none, it stays where it is.
    free: (L,), the residues that may move; by default all. Those that they run into give way too.
    """
    start, is_local = model.ca, free is not None
    free = ~surroundings.pinned & (True if free is None else free)
    lacking = HAS_SLOT[model.types] & ~model.present & surroundings.pinned[:, None]
    model = with_backbone(model)
    model = _repacked(model, surroundings, free & (model.present != HAS_SLOT[model.types]).any(axis=1))
    stages = len(pulls) + 2
    for done, pull in enumerate(pulls):
        progress("Moving the backbone", done, stages)
        favour = _TRAVEL_FAVOUR * float(np.mean(pull.strictness))
        forces = replace(pull, ghost_side_chains=True, rigidity=_TRAVEL_RIGIDITY, favour=favour)
        model = _relaxed(model, surroundings, forces, np.where(free, _TRAVEL_HOLD, FIXED), _TRAVEL_STEPS)

    progress("Packing and relaxing", len(pulls), stages)
    forces = replace(pulls[-1] if pulls else Forces(), core=_CORE, strictness=1.0, side_chain_hold=_SIDE_CHAIN_HOLD)
    forces = replace(forces, rigidity=_RIGIDITY, favour=_FAVOUR)
    # Where the backbone is much as it was, the side chains' own rotamers are more often right than new ones.
    is_new = is_local | (length(model.ca - start) > _NEW_PLACE)
    model = _repacked(model, surroundings, free & is_new & _crowded(model, surroundings))
    free = _with_neighbours(free, find_clashes(model).rows) & ~surroundings.pinned
    hold = np.where(free, _HOLD if pulls else _STILL_HOLD, FIXED)
    model = _relaxed(model, surroundings, forces, hold, _SETTLING_STEPS)
    progress("Mending the geometry", len(pulls) + 1, stages)
    model = _mended(model, surroundings, forces, hold)
    return replace(model, xyz=model.xyz * ~lacking[..., None], present=model.present & ~lacking)


def repack(model: Model, surroundings: Surroundings, rows: Ints) -> Model:
    """With new side chains in these rows, and the place relaxed."""
    chosen = _rows_among(~surroundings.pinned, rows)
    return settle(_repacked(with_backbone(model), surroundings, chosen), surroundings, free=chosen)


def _mended(model: Model, surroundings: Surroundings, forces: Forces, hold: Floats) -> Model:
    """Relax around each fault that is left, ever more strictly, and at last with no pull there.

    Returns the version with the fewest.
    """
    strictness, best, fewest = np.ones(len(model)), model, np.inf
    torsions = np.full((len(model), 2), np.nan)
    for done in range(_MENDING_ROUNDS + 1):
        faults = find_faults(model, surroundings)
        severe, peptides, outliers = (_rows_among(hold != FIXED, rows) for rows in _worst_kinds(faults))
        if (count := 3 * severe.sum() + 3 * peptides.sum() + outliers.sum()) < fewest:
            best, fewest = model, count
        if not count or done == _MENDING_ROUNDS:
            break
        strictness[peptides | outliers] = np.minimum(2 * strictness[peptides | outliers], 16)
        torsions[outliers] = nearest_favoured(model, np.flatnonzero(outliers))
        model = _repacked(model, surroundings, severe)
        near = np.convolve(severe | peptides | outliers, np.ones(5))[2:-2] > 0
        struck = _with_neighbours(severe, faults.severe_clashes) & ~surroundings.pinned
        hold = np.where(hold == FIXED, np.where(struck, _HOLD, FIXED), np.where(near, hold / 5, hold))
        if done >= _MENDING_ROUNDS // 2:
            pulled = ~near[forces.well_pairs].any(axis=1)
            forces = replace(forces, well_pairs=forces.well_pairs[pulled], wells=forces.wells[pulled])
        stricter = replace(forces, torsions=torsions, strictness=strictness, core=_CORE * (2 + done))
        model = _relaxed(model, surroundings, stricter, hold, _MENDING_STEPS)
    return best


def _worst_kinds(faults: Faults) -> tuple[Ints, Ints, Ints]:
    return faults.severe_clashes, faults.bad_peptides, faults.rama_outliers


def _rows_among(chosen: Bools, rows: Ints) -> Bools:
    return chosen & np.isin(np.arange(len(chosen)), rows)


def _with_neighbours(chosen: Bools, pairs: Ints) -> Bools:
    return chosen | np.isin(np.arange(len(chosen)), pairs[chosen[pairs].any(axis=1)])


def _relaxed(model: Model, surroundings: Surroundings, forces: Forces, hold: Floats, steps: int) -> Model:
    hold = np.where(surroundings.lining & (hold != FIXED), np.maximum(hold, _LINING_HOLD), hold)
    now = length(np.diff(model.ca[forces.bound_pairs], axis=1)[:, 0])
    forces = replace(forces, obstacles=surroundings.obstacles, bounds=np.maximum(forces.bounds, now - _LONGEST_PULL))
    return relax(model, hold=hold, linked=surroundings.linked, steps=steps, forces=forces)


def _crowded(model: Model, surroundings: Surroundings) -> Bools:
    """(L,): the side chains that lie deep in something. Those that line a ligand keep their shape if they can."""
    clashes = find_clashes(model)
    rows = clashes.rows[(clashes.slots > CB) & (clashes.depths > _REPACKED_OVERLAP)[:, None]]
    crowded = _rows_among(~surroundings.lining, rows)
    crowded[obstructed_rows(model, surroundings, _OBSTRUCTED)] = True
    return crowded


def _repacked(model: Model, surroundings: Surroundings, chosen: Bools) -> Model:
    chosen = chosen & ~np.isin(np.arange(len(model)), disulphide_rows(model))
    return pack_side_chains(model, chosen, surroundings.obstacles) if chosen.any() else model
