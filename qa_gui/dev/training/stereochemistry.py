"""Counts ideal residue geometry, a rotamer library and the allowed backbone torsions from natives."""

import numpy as np
from scipy.ndimage import gaussian_filter
from scipy.sparse.csgraph import shortest_path

from qa_gui.arrays import Array, Floats, Ints
from qa_gui.dev.training.data import Workspace
from qa_gui.modelling import CELLS, backbone_cells, place_atom
from qa_gui.progress import Progress
from qa_gui.storage import save_parameters
from qa_gui.structure import AMINO_ACIDS, CA, CB, HAS_SLOT, SLOTS, C, N, dihedral

_CHAINS = 700
_CHI_WELLS = {
    "R": (3, 3, 3, 3), "N": (3, 6), "D": (3, 6), "C": (3,), "Q": (3, 3, 4), "E": (3, 3, 6), "H": (3, 6), "I": (3, 3),
    "L": (3, 3), "K": (3, 3, 3, 3), "M": (3, 3, 3), "F": (3, 12), "P": (2, 1), "S": (3,), "T": (3,), "W": (3, 9),
    "Y": (3, 12), "V": (3,),
}  # fmt: skip
"""Into how many equal ranges each chi angle is cut."""
_SYMMETRIC = "DEFY"
"""Turning the last chi of these by 180° only exchanges names."""
_RAREST_ROTAMER = 0.004
_ALLOWED_SHARE = 0.985


def fit(workspace: Workspace, progress: Progress) -> None:
    natives = sorted((chain for chain in workspace.natives() if not chain.held_out), key=lambda c: c.resolution)
    parts = []
    for done, chain in enumerate(natives[:_CHAINS]):
        progress("Measuring residues", done, _CHAINS)
        model = chain.read()
        inner = model.linked & np.roll(model.linked, -1)
        whole = inner & (model.present == HAS_SLOT[model.types]).all(axis=1)
        parts.append((model.types[whole], model.xyz[whole], backbone_cells(model)[whole]))
    types, xyz, cells = (np.concatenate(part) for part in zip(*parts, strict=True))
    tables = [_tables(kind, xyz[types == kind], cells[types == kind]) for kind in range(len(AMINO_ACIDS))]
    arrays = {
        name: (np.concatenate if name.startswith("rotamer") else np.stack)([table[name] for table in tables])
        for name in tables[0]
    }
    arrays["first_rotamer"] = np.cumsum([0, *(len(table["rotamers"]) for table in tables)])
    save_parameters("stereochemistry", arrays)


def _tables(kind: int, xyz: Floats, cells: Ints) -> dict[str, Array]:
    """Everything about one residue type, from its (n, 14, 3) examples."""
    letter, atoms = AMINO_ACIDS[kind], int(HAS_SLOT[kind].sum())
    distances = np.median(np.linalg.norm(xyz[:2000, :, None] - xyz[:2000, None], axis=-1), axis=0)
    bonded = (distances < 1.9) & HAS_SLOT[kind] & HAS_SLOT[kind, :, None]
    quads, branches = _placing_torsions(bonded, atoms)
    measured = np.zeros((len(xyz), SLOTS))
    for slot in range(CB, atoms):
        measured[:, slot] = dihedral(*xyz[:, quads[slot]].swapaxes(0, 1))
    wells = _CHI_WELLS.get(letter, ())
    chis = [slot for slot in range(CB, atoms) if slot not in branches][: len(wells)]
    if letter in _SYMMETRIC:
        measured[:, chis[-1]] %= np.pi

    label = np.zeros(len(xyz), int)
    for slot, count in zip(chis, wells, strict=True):
        label = label * count + (measured[:, slot] % (2 * np.pi) * count // (2 * np.pi)).astype(int)
    members = [label == value for value in np.flatnonzero(np.bincount(label) >= _RAREST_ROTAMER * len(label))]
    torsions = _circular_mean(measured)
    torsions[chis] = np.nan
    rotamers = [
        _build(distances, quads[:atoms], np.where(np.isnan(torsions), _circular_mean(measured[rows]), torsions))
        for rows in members
    ]
    coarse = np.array([_density(cells[rows] // 3, CELLS // 3, 0.5).ravel() + 8 * rows.mean() for rows in members])
    return {
        "separation": np.minimum(shortest_path(bonded, unweighted=True), 99).astype(np.int8),
        "distances": distances.astype(np.float32),
        "quads": quads,
        "torsions": torsions.astype(np.float32),
        "rotamers": np.array(rotamers, np.float32),
        "rotamer_cost": -np.log(coarse / coarse.sum(axis=0)).astype(np.float16),
        "allowed": _nearest_allowed(cells).astype(np.float16),
    }


def _placing_torsions(bonded: Array, atoms: int) -> tuple[Ints, set[int]]:
    """(14, 4) slots, and the atoms that are placed against a sibling, whose torsion therefore never changes."""
    parent = {CA: N, C: CA}
    quads, branches = np.zeros((SLOTS, 4), np.int8), set()
    for slot in range(CB, atoms):
        up = int(np.flatnonzero(bonded[slot, :slot])[-1])
        siblings = [other for other, its in parent.items() if its == up]
        quads[slot] = siblings[0] if siblings else parent[parent[up]], parent[up], up, slot
        parent[slot] = up
        if siblings:
            branches.add(slot)
    return quads, branches


def _build(distances: Floats, quads: Ints, torsions: Floats) -> Floats:
    """(14, 3): a residue with ideal bonds and angles, in the frame of CA, C and N. O is not built."""

    def angle(a: int, b: int, c: int) -> float:
        near, far = distances[a, b], distances[b, c]
        return float(np.arccos((near**2 + far**2 - distances[a, c] ** 2) / (2 * near * far)))

    xyz = np.zeros((SLOTS, 3))
    xyz[C, 0] = distances[CA, C]
    xyz[N, :2] = distances[CA, N] * np.array([np.cos(angle(N, CA, C)), np.sin(angle(N, CA, C))])
    for a, b, c, slot in quads[CB:]:
        xyz[slot] = place_atom(xyz[a], xyz[b], xyz[c], distances[c, slot], angle(b, c, slot), torsions[slot])
    return xyz


def _circular_mean(angles: Floats) -> Floats:
    return np.angle(np.exp(1j * angles).mean(axis=0))


def _density(cells: Ints, size: int, smoothing: float) -> Floats:
    counts = np.bincount(cells @ [size, 1], minlength=size * size).reshape(size, size)
    return gaussian_filter(counts.astype(float), smoothing, mode="wrap")


def _nearest_allowed(cells: Ints) -> Floats:
    density = _density(cells, CELLS, 0.7).ravel()
    order = np.argsort(-density)
    allowed = order[density[order].cumsum() < _ALLOWED_SHARE * density.sum()]
    centres = (np.indices((CELLS, CELLS)).reshape(2, -1).T + 0.5) * 2 * np.pi / CELLS - np.pi
    # Favouring dense cells aims inside a basin rather than at its rim.
    closeness = np.cos(centres[:, None] - centres[allowed]).sum(axis=-1) + 0.05 * np.log(density[allowed])
    nearest = centres[allowed[closeness.argmax(axis=1)]]
    nearest[allowed] = np.nan
    return nearest.reshape(CELLS, CELLS, 2)
