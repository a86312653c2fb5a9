"""Putting the selected structures into one frame. It runs off the window's thread."""

from dataclasses import replace

import numpy as np

from qa_gui.arrays import Ints
from qa_gui.io import Entry, format_pdb, pdb_text, to_gemmi
from qa_gui.matching import match_chains
from qa_gui.pipeline import Assessment
from qa_gui.structure import Model, Transform, assign_secondary, fit_onto, shared_rows, with_backbone
from qa_gui.ui.selection import Preview
from qa_gui.ui.viewer.scene import DrawnModel, Role

_LARGEST_NUMBER = 9999
_MORPH_FRAMES = 7


def superpose_models(
    assessment: Assessment, models: tuple[int, ...], previews: tuple[Preview, ...], native: bool, fit_on: Model | None
) -> tuple[DrawnModel, ...]:
    """The first model is fitted on `fit_on`, so that the camera can hold still, and the rest are fitted on it."""
    entry = assessment.entries[models[0]]

    def fit(model: Model, reference: Model) -> Transform:
        return fit_onto(match_chains(model, reference, assessment.target), reference)

    move = _principal_axes_frame(entry.model) if fit_on is None else fit(entry.model, fit_on)
    current = move.move(entry.model)

    def fitted(model: Model) -> Model:
        return fit(model, current).move(model)

    first = _shape(entry.name, "current", current, _secondary(assessment, models[0]))
    shapes = [replace(first, ligands=_ligands(entry, move))]
    for index in models[1:]:
        other = assessment.entries[index]
        shapes.append(_shape(other.name, "other", fitted(other.model), _secondary(assessment, index)))
    shapes += [_shape(preview.name, "other", move.move(preview.model)) for preview in previews]
    if native and assessment.native is not None:
        shapes.append(_shape("native", "native", fitted(assessment.native)))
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
    return [replace(end, model=frame, pdb=_shape("", end.role, frame, end.secondary).pdb) for frame in frames]


def _principal_axes_frame(model: Model) -> Transform:
    """Turns a model so that it is widest across the screen and thinnest into it."""
    centre = model.ca.mean(axis=0)
    axes = np.linalg.eigh((model.ca - centre).T @ (model.ca - centre))[1].T[::-1]
    rotation = np.stack([axes[0], axes[1], np.cross(axes[0], axes[1])])
    return Transform(rotation, -rotation @ centre)


def _ligands(entry: Entry, move: Transform) -> str:
    """Everything in the entry's file but the scored residues, water and hydrogens."""
    structure = entry.structure
    ligands = structure.take(structure.is_partner)
    return format_pdb(to_gemmi(ligands.moved(move))) if len(ligands.atoms) else ""


def _secondary(assessment: Assessment, index: int) -> Ints | None:
    known = "secondary" in assessment.local and assessment.scored[index]
    return assessment.local["secondary"][index, assessment.entries[index].model.position] if known else None


def _shape(name: str, role: Role, model: Model, secondary: Ints | None = None) -> DrawnModel:
    if secondary is None:
        secondary = assign_secondary(model).states
    # The page finds residues by their order, and the cartoon needs them numbered without gaps.
    number = (np.arange(len(model)) % _LARGEST_NUMBER + 1).astype(np.int32)
    drawn = replace(with_backbone(model), number=number, insertion=np.full(len(model), ""))
    return DrawnModel(name, role, model, secondary, pdb_text(drawn))
