"""Putting a piece of another model in place of a model's own residues."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from qa_gui.arrays import Bools
from qa_gui.modelling.closure import close_chain
from qa_gui.modelling.faults import find_faults
from qa_gui.modelling.relaxation import Forces, disulphide_rows
from qa_gui.modelling.settling import settle
from qa_gui.modelling.stretches import follows_previous
from qa_gui.modelling.surroundings import Surroundings
from qa_gui.structure import CA, LONGEST_CA_STEP, Model, length, residue_clashes, with_backbone

_STEM = 2
"""Residues on either side that give way to close the chain."""
_CLASH_ALLOWANCE = 1.5
"""Å of summed overlap that a graft may add."""

Pulls = Callable[[Model, Bools], Sequence[Forces]]
"""What `settle` is to follow, given a model and its (L,) free residues."""


def graft(
    host: Model, surroundings: Surroundings, rows: slice, piece: Model, pulls: Pulls | None = None
) -> Model | None:
    """The host with the piece in these rows, the chain closed and clashes relieved; None if that fails.

    piece: those residues with their backbone, laid over the host, and the adjoining residue on each side that has one.
    The result has the host's numbering, B column and level of detail. Residues away from the graft do not move.
    """
    start, stop = rows.start, rows.stop
    if surroundings.pinned[rows].any():
        return None
    full, joined = with_backbone(host), follows_previous(host)
    xyz, present = full.xyz.copy(), full.present.copy()
    before, after = xyz[start - 1] if joined[start] else None, xyz[stop] if joined[stop] else None
    present[rows] = piece.present[int(joined[start]) :][: stop - start]
    xyz[rows] = close_chain(piece.xyz, before, after) * present[rows, :, None]
    linked, free = surroundings.linked.copy(), np.zeros(len(host), bool)
    linked[start : stop + 1] |= joined[:-1][start : stop + 1]
    free[max(start - _STEM, 0) : stop + _STEM] = True
    hybrid = replace(full, xyz=xyz, present=present)
    hybrid = settle(hybrid, replace(surroundings, linked=linked), pulls(hybrid, free) if pulls else (), free)

    kept = np.where(free[:, None], hybrid.present, host.present) if host.has_side_chains else host.present
    hybrid = replace(host, xyz=hybrid.xyz * kept[..., None], present=kept)
    steps = length(np.diff(hybrid.xyz[:, CA], axis=0))[(linked & free)[1:] & joined[1:-1]]
    return hybrid if (steps < LONGEST_CA_STEP).all() and _is_as_sound(hybrid, host, surroundings) else None


def _is_as_sound(model: Model, original: Model, surroundings: Surroundings) -> bool:
    """Whether a changed model has all the disulphides, and no more grave faults and hardly more overlap."""
    now, before = find_faults(model, surroundings), find_faults(original, surroundings)
    return (
        len(now.severe_clashes) <= len(before.severe_clashes)
        and len(now.bad_peptides) <= len(before.bad_peptides)
        and len(disulphide_rows(model)) >= len(disulphide_rows(original))
        and residue_clashes(model).sum() - residue_clashes(original).sum() <= 2 * _CLASH_ALLOWANCE
    )
