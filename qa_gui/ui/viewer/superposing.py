"""Putting the selected structures into one frame. It runs off the window's thread."""

from dataclasses import replace

import numpy as np

from qa_gui.arrays import Bools, Ints
from qa_gui.io import Entry, format_pdb, pdb_text, to_gemmi
from qa_gui.matching import match_chains
from qa_gui.pipeline import Assessment
from qa_gui.structure import (
    UNMOVED,
    Model,
    Transform,
    assign_secondary,
    close_pairs,
    firm_residues,
    fit_onto,
    fit_part,
    shared_rows,
    with_backbone,
)
from qa_gui.ui.viewer.composing import Cast
from qa_gui.ui.viewer.scene import DrawnModel, Partners, Role

_LARGEST_NUMBER = 9999
_MORPH_FRAMES = 7
_LONGEST_BOND = 1.95
"""Å."""
_LOW_PLDDT, _LOW_QUALITY = 0.7, 0.5


def superpose_models(assessment: Assessment, cast: Cast, anchor: Model | None = None) -> tuple[DrawnModel, ...]:
    """The first model is fitted on `anchor`, so that the camera can hold still, and the rest are fitted on it."""
    target, first = assessment.target, assessment.entries[cast.models[0]].model
    move = UNMOVED if anchor is None else fit_onto(match_chains(first, anchor, target), anchor)
    current = move.move(first)

    def fitted(name: str, role: Role, model: Model, secondary: Ints | None = None) -> DrawnModel:
        if role == "current":
            return _shape(name, role, model, move, model.position, secondary)
        matched = match_chains(model, current, target)
        positions = np.empty_like(model.position)
        positions[np.argsort(model.file_index)] = matched.position[np.argsort(matched.file_index)]
        return _shape(name, role, model, fit_part(matched, current, cast.fit), positions, secondary)

    shapes = []
    for place, index in enumerate(cast.models):
        entry = assessment.entries[index]
        shape = fitted(entry.name, "other" if place else "current", entry.model, _secondary(assessment, index))
        shown = _firm(assessment, index, shape.secondary) if cast.firm_only else shape.shown
        shapes.append(replace(shape, index=index, partners=_partners(entry, shape.move), shown=shown))
    for preview in cast.previews:
        shape = _shape(preview.name, "other", preview.model, move, np.full(len(preview.model), -1))
        shapes.append(replace(shape, colour=preview.colour))
    if cast.native and assessment.native is not None:
        shape = fitted("native", "native", assessment.native)
        shapes.append(replace(shape, shown=~np.isin(shape.matched, first.position[~shapes[0].shown])))
    return tuple(shapes)


def morph_frames(start: DrawnModel, end: DrawnModel) -> list[DrawnModel]:
    """`end` at even steps along the way from `start`. A residue that `start` lacks stays where it is."""
    model, other = with_backbone(end.model), with_backbone(start.model)
    rows, other_rows = shared_rows(model, other)
    offsets = np.zeros_like(model.xyz)
    # An atom that only one of them has goes with its CA.
    own = np.where(
        other.present[other_rows, :, None],
        other.xyz[other_rows] - model.xyz[rows],
        (other.ca[other_rows] - model.ca[rows])[:, None],
    )
    offsets[rows] = own * model.present[rows, :, None]
    frames = (replace(model, xyz=model.xyz + share * offsets) for share in np.linspace(1, 0, _MORPH_FRAMES).tolist())
    return [replace(end, model=frame, pdb=_pdb(frame)) for frame in frames]


def _firm(assessment: Assessment, index: int, secondary: Ints) -> Bools:
    """By the predictor's confidence where it gives one, and else by ours. A model with nothing firm stays whole."""
    entry, track = assessment.entries[index], assessment.main_track
    doubted = np.zeros(len(entry.model), bool)
    if (plddt := entry.plddt) is not None:
        doubted = plddt < _LOW_PLDDT
    elif track and assessment.track(track).limits:
        doubted = assessment.residue_values(track, index) < _LOW_QUALITY
    firm = firm_residues(entry.model, secondary, doubted)
    return firm if firm.any() else ~firm


def _partners(entry: Entry, move: Transform) -> Partners | None:
    whole = entry.structure
    kept = whole.is_partner & np.isin(whole.atoms["altloc"], (b"", b"A"))
    if not kept.any():
        return None
    structure = whole.take(kept).moved(move)
    residues = structure.residues.copy()
    residues["number"], residues["insertion"] = _counted(len(residues)), b""
    text = format_pdb(to_gemmi(replace(structure, residues=residues)))
    bonds = np.column_stack(close_pairs(structure.xyz, _LONGEST_BOND))
    return Partners(structure, np.unique(whole.atoms["residue"][kept]), bonds, text)


def _secondary(assessment: Assessment, index: int) -> Ints | None:
    known = "secondary" in assessment.local and assessment.scored[index]
    return assessment.residue_values("secondary", index).astype(int) if known else None


def _shape(
    name: str, role: Role, model: Model, move: Transform, matched: Ints, secondary: Ints | None = None
) -> DrawnModel:
    moved = move.move(model)
    secondary = assign_secondary(moved).states if secondary is None else secondary
    return DrawnModel(name, role, moved, move, secondary, _pdb(moved), matched, np.ones(len(model), bool))


def _pdb(model: Model) -> str:
    return pdb_text(replace(with_backbone(model), number=_counted(len(model)), insertion=np.full(len(model), "")))


def _counted(count: int) -> Ints:
    """The page finds residues by their order, and the cartoon needs them numbered without gaps."""
    return (np.arange(count) % _LARGEST_NUMBER + 1).astype(np.int32)
