"""Sampling paths for a stretch of backbone: torsions drawn from the Ramachandran plot, then closed on the anchors."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from qa_gui.arrays import Floats
from qa_gui.modelling.placement import place_atom, rotations
from qa_gui.modelling.stereochemistry import mirroring
from qa_gui.structure import (
    CELLS,
    CLASSES,
    SLOTS,
    Model,
    O,
    backbone_torsions,
    background,
    cross,
    dihedral,
    dot,
    frames,
    interpolate,
    length,
    residue_classes,
    unit,
    with_backbone,
)

_BONDS = ((1.329, np.radians(116.2)), (1.458, np.radians(121.7)), (1.525, np.radians(111.2)))
"""Å and the angle by which N, CA and C are each placed (Engh and Huber 1991)."""
_SWEEPS = 15
_CLOSED = 1.0
"""Å RMS between the last residue's atoms and its anchor's."""


def sample_loops(piece: Model, anchors: tuple[bool, bool], count: int, rng: Generator) -> tuple[Floats, Floats]:
    """Up to `count` paths for n residues: (k, n, 3, 3) N, CA and C, and (k,) mean log densities of phi and psi.

    anchors: whether the piece's first and last residue stay where they are. One of them must.
    The paths range from the piece's own with a residue or two redrawn, to wholly new ones.
    """
    grids, classes = np.array([background(each)[0] for each in range(len(CLASSES))]), residue_classes(piece)
    mirror = mirroring(piece)[:, None]
    chances = np.exp(grids.reshape(len(grids), -1).astype(float))
    cells = np.column_stack([rng.choice(CELLS**2, count, p=chances[each] / chances[each].sum()) for each in classes])
    drawn = (np.stack(np.divmod(cells, CELLS), axis=-1) * 2 * np.pi / CELLS - np.pi) * mirror
    own = backbone_torsions(piece)[:, :2]
    is_kept = rng.random((count, len(piece), 1)) > np.geomspace(1 / len(piece), 2, count)[:, None, None]
    atoms = _build(np.where(is_kept & ~np.isnan(own), own, drawn))

    end = slice(0, 3) if anchors[0] else slice(-3, None)
    fixed = piece.xyz[:, :O].reshape(-1, 3)
    atoms = (atoms - atoms[:, end][:, 1:2]) @ _frames(atoms[:, end]).swapaxes(1, 2) @ _frames(fixed[end]) + fixed[end][
        1
    ]
    if all(anchors):
        _close(atoms, fixed[-3:])
        atoms = atoms[np.sqrt((length(atoms[:, -3:] - fixed[-3:]) ** 2).mean(axis=1)) < _CLOSED]

    torsions = dihedral(atoms[:, :-3], atoms[:, 1:-2], atoms[:, 2:-1], atoms[:, 3:])
    angles = np.stack([torsions[:, 2:-1:3], torsions[:, 3::3]], axis=-1) * mirror[1:-1]
    densities = interpolate(grids, np.tile(classes[1:-1], len(atoms)), angles.reshape(-1, 2))
    inner = len(piece) - 2
    return atoms.reshape(-1, len(piece), 3, 3), densities.reshape(len(atoms), inner).sum(axis=1) / max(inner, 1)


def with_path(piece: Model, path: Floats) -> Model:
    """The piece with the (n, 3, 3) atoms of a path, O and CB, and no side chains."""
    xyz = np.zeros_like(piece.xyz)
    xyz[:, :O] = path
    return with_backbone(replace(piece, xyz=xyz, present=np.tile(np.arange(SLOTS) < O, (len(piece), 1))))


def _frames(residue: Floats) -> Floats:
    return frames(residue[..., 2, :] - residue[..., 1, :], residue[..., 0, :] - residue[..., 1, :])


def _build(torsions: Floats) -> Floats:
    """(k, 3 n, 3) backbone atoms with trans peptides, from (k, n, 2) phi and psi."""
    count, residues, _ = torsions.shape
    atoms = np.zeros((count, 3 * residues, 3))
    atoms[:, 0, :2], atoms[:, 2, 0] = (
        _BONDS[1][0] * np.array([np.cos(_BONDS[2][1]), np.sin(_BONDS[2][1])]),
        _BONDS[2][0],
    )
    for atom in range(3, 3 * residues):
        row, slot = divmod(atom, 3)
        torsion = (torsions[:, row - 1, 1], np.pi, torsions[:, row, 0])[slot]
        atoms[:, atom] = place_atom(atoms[:, atom - 3], atoms[:, atom - 2], atoms[:, atom - 1], *_BONDS[slot], torsion)
    return atoms


def _close(atoms: Floats, goal: Floats) -> None:
    """Cyclic coordinate descent (Canutescu and Dunbrack 2003), in place. Small turns share out the change."""
    bonds = [atom for atom in range(1, atoms.shape[1] - 2) if atom % 3 != 2]
    for sweep in range(_SWEEPS):
        for atom in bonds:
            pivot = atoms[:, atom + 1 : atom + 2].copy()
            axis = unit(pivot - atoms[:, atom : atom + 1])
            arms, aims = atoms[:, -3:] - pivot, goal - pivot
            arms -= dot(arms, axis)[..., None] * axis
            turn = np.arctan2(dot(cross(arms, aims), axis).sum(axis=1), dot(arms, aims).sum(axis=1))
            most = 0.05 * (1 + sweep)
            atoms[:, atom + 2 :] = (atoms[:, atom + 2 :] - pivot) @ rotations(
                axis[:, 0], turn.clip(-most, most)
            ) + pivot
