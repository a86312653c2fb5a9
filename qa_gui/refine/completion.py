"""Giving a model the residues that it lacks: from the pool's other models, or else by sampling a loop."""

from dataclasses import replace

import numpy as np

from qa_gui.arrays import Bools, Ints
from qa_gui.modelling import close_chain, follows_previous, packing_cost, runs, sample_loops, with_path
from qa_gui.refine.aligned_pool import AlignedPool
from qa_gui.refine.donors import fit_by_surroundings
from qa_gui.structure import CA, LONGEST_CA_STEP, Model, Structure, Target, length, with_backbone

_LEAST_ORDER, _LEAST_QUALITY = 0.6, 0.5
_LONGEST_SAMPLED, _SAMPLES = 12, 200
_WIDEST_JOINT = 5.0
"""Å between a donor's anchor and the model's."""


def with_missing_residues(pool: AlignedPool) -> Model:
    """The model with those missing residues that ought to be ordered, and that its numbering has room for.

    They are roughly placed, and need relaxing.
    """
    host, entry = pool.model, pool.assessment.entries[pool.indices[0]]
    blank = _with_blank_rows(with_backbone(host), pool.assessment.target)
    if len(blank) == len(host):
        return host
    pool, is_own = replace(pool, model=blank), np.isin(blank.position, host.position)
    joined, xyz, present = follows_previous(blank), blank.xyz.copy(), blank.present.copy()
    for start, stop in _buildable_runs(pool, is_own, entry.structure):
        anchors = bool(joined[start] and is_own[start - 1]), bool(joined[stop] and is_own[stop])
        span = slice(start - anchors[0], stop + anchors[1])
        if piece := _from_donor(pool, span, anchors) or _sampled(blank, span, anchors):
            before, after = (
                blank.xyz[row] if is_anchor else None for row, is_anchor in zip((start - 1, stop), anchors, strict=True)
            )
            present[start:stop] = piece.present[int(anchors[0]) :][: stop - start]
            xyz[start:stop] = close_chain(piece.xyz, before, after) * present[start:stop, :, None]
    present[is_own], xyz[is_own] = host.present, host.xyz
    return replace(blank, xyz=xyz, present=present).take(present[:, CA])


def _with_blank_rows(model: Model, target: Target) -> Model:
    """With a row for every residue of its chains. The new ones have no atoms, and count on from their neighbour."""
    position = np.flatnonzero(np.isin(target.chain, model.chain)).astype(np.int32)
    before = (np.searchsorted(model.position, position, "right") - 1).clip(min=0)
    blank = model.take(np.where(model.chain[before] == target.chain[position], before, before + 1))
    is_own = blank.position == position
    return replace(
        blank,
        xyz=blank.xyz * is_own[:, None, None],
        present=blank.present & is_own[:, None],
        types=np.where(is_own, blank.types, target.types[position]),
        position=position,
        number=blank.number + position - blank.position,
        insertion=np.where(is_own, blank.insertion, ""),
        file_index=np.where(is_own, blank.file_index, np.int32(-1)),
    )


def _buildable_runs(pool: AlignedPool, is_own: Bools, structure: Structure) -> list[tuple[int, int]]:
    """Whole gaps, and as much of a missing end as some member has with confidence."""
    model, joined = pool.model, follows_previous(pool.model)
    is_sure = (pool.ordered > _LEAST_ORDER) & (pool.quality.max(axis=0) > _LEAST_QUALITY)
    found = []
    for chain in np.unique(model.chain):
        same_name = structure.chain_names[structure.residues["chain"]] == model.chain_names[chain]
        is_free = ~np.isin(model.number, structure.residues["number"][same_name])
        for start, stop in runs(~is_own & (model.chain == chain)):
            if not joined[start]:
                start = stop - _leading(is_sure[start:stop][::-1])
            elif not joined[stop]:
                stop = start + _leading(is_sure[start:stop])
            elif pool.ordered[start:stop].mean() < _LEAST_ORDER or model.number[stop - 1] >= model.number[stop]:
                continue
            if start < stop and is_free[start:stop].all():
                found.append((start, stop))
    return found


def _leading(flags: Bools) -> int:
    return int(np.append(flags, False).argmin())


def _from_donor(pool: AlignedPool, span: slice, anchors: tuple[bool, bool]) -> Model | None:
    ends = [end for end, is_anchor in zip((0, -1), anchors, strict=True) if is_anchor]
    is_whole = length(np.diff(pool.ca[:, span], axis=1)).max(axis=1) < LONGEST_CA_STEP
    best_first: Ints = np.argsort(-pool.quality[:, span].mean(axis=1), kind="stable")
    for member in best_first[is_whole[best_first]].tolist():
        move = fit_by_surroundings(pool, member, span.start + anchors[0], span.stop - anchors[1])
        piece = move.move(pool.models[member].take(pool.rows[member, span]))
        is_same = np.array_equal(piece.types, pool.model.types[span]) and (piece.handedness == 1).all()
        if is_same and length(piece.ca[ends] - pool.model.ca[span][ends]).max() < _WIDEST_JOINT:
            return piece
    return None


def _sampled(model: Model, span: slice, anchors: tuple[bool, bool]) -> Model | None:
    if not all(anchors) or span.stop - span.start - 2 > _LONGEST_SAMPLED:
        return None
    piece, others = model.take(np.arange(span.start, span.stop)), model.present[:, CA].copy()
    others[max(span.start - 1, 0) : span.stop + 1] = False
    paths, densities = sample_loops(piece, anchors, _SAMPLES, np.random.default_rng(0))
    if not len(paths):
        return None
    return with_path(piece, paths[np.argmin(packing_cost(paths[:, 1:-1, CA], model.ca[others]) - densities)])
