"""Restoring bonds, angles, planes and chirality, and relieving clashes, while keeping a model's shape."""

from dataclasses import dataclass, field, replace

import numpy as np
from scipy.spatial import cKDTree

from qa_gui.arrays import Bools, Floats, Ints
from qa_gui.modelling.minimiser import EnergyTerms, minimise
from qa_gui.modelling.stereochemistry import RADII, distances_to_favoured, mirroring, stereochemistry, torsion_cells
from qa_gui.structure import AMINO_ACIDS, CA, CB, PRO, C, Model, N, O, dihedral, residue_classes

FIXED = -1.0
"""The `hold` of a residue that must not move at all."""

_BOND, _ANGLE, _PLANE, _PEPTIDE, _BACKBONE_TORSION, _CHI = 100.0, 60.0, 60.0, 70.0, 12.0, 8.0
_HYDROGEN_BOND, _REPULSION, _BOUND = 3.0, 5.0, 20.0
_CYS, _ALA = AMINO_ACIDS.index("C"), AMINO_ACIDS.index("A")
_SG, _PROLINE_CD = 5, 6
_PEPTIDE_DISTANCES = ((C, N, 1.33, _BOND), (CA, N, 2.43, _ANGLE), (O, N, 2.25, _ANGLE), (C, CA, 2.435, _ANGLE))
"""A slot, a slot of the next residue, Å (Engh and Huber 1991) and the stiffness."""

Distances = tuple[Ints, Floats]
Torsions = tuple[Ints, Floats]


@dataclass(frozen=True, eq=False)
class Forces:
    """What acts on a model of L residues besides its own geometry. By default, nothing."""

    well_pairs: Ints = field(default_factory=lambda: np.zeros((0, 2), int))
    """(W, 2) rows."""
    wells: Floats = field(default_factory=lambda: np.zeros((0, 3), np.float32))
    """(W, cells) float32: the energy at every WELL_STEP of the distance between their CA atoms."""
    bound_pairs: Ints = field(default_factory=lambda: np.zeros((0, 2), int))
    """(B, 2) rows."""
    bounds: Floats = field(default_factory=lambda: np.zeros(0))
    """(B,), Å: the greatest distance between their CA atoms."""
    obstacles: Floats = field(default_factory=lambda: np.zeros((0, 4)))
    """(n, 4): the place and radius of atoms that are not the model's, and do not move."""
    torsions: Floats | None = None
    """(L, 2): the phi and psi to aim at; NaN for those that a residue has."""
    strictness: Floats | float = 1.0
    """(L,) or one for all: it multiplies the stiffness of phi, psi and the peptide before the residue."""
    favour: float = 0.0
    """The energy of each radian by which phi and psi lie outside the favoured regions."""
    rigidity: float = 1.0
    """It multiplies the stiffness of bonds and angles, which would otherwise take up the strain of a pull."""
    core: float = 0.0
    """The stiffness of a hard core in every atom."""
    side_chain_hold: float = 0.0
    """How stiffly the atoms beyond CB are tied to where they are."""
    ghost_side_chains: bool = False
    """Whether the atoms beyond CB pass through others, so that the backbone can travel."""


def relax(
    model: Model,
    *,
    hold: Floats | float = 0.3,
    towards: Floats | None = None,
    linked: Bools | None = None,
    steps: int = 100,
    forces: Forces | None = None,
) -> Model:
    """A model with sound local geometry, near to this one. Every residue needs N, CA and C.

    hold: (L,) or one for all; how stiffly a CA is tied, from 0 (free) to about 3, or FIXED.
    towards: (L, 3), the points that the CA atoms are tied to; by default where they are.
    linked: (L,), whether to bond a residue to the row before it; by default where it already is bonded.
    For the first row of a chain, that is the chain's last, which makes a ring.
    Torsions and hydrogen bonds are kept as they are, but phi and psi are drawn out of forbidden regions.
    """
    linked = model.linked if linked is None else linked
    forces = forces or Forces()
    holds = np.broadcast_to(hold, len(model))
    xyz = model.xyz[model.present].astype(np.float64)
    atom = np.where(model.present, model.present.cumsum().reshape(model.present.shape) - 1, -1)
    rows, slots = np.nonzero(model.present)
    types = model.types[rows]

    stiffness = np.where((slots == CA) | (holds[rows] < 0), holds[rows], forces.side_chain_hold * (slots > CB))
    radii = RADII[types, slots]
    # A bare CB stands for the side chain that will need the room.
    radii[(slots == CB) & (types != _ALA) & ~model.present[rows, CB + 1]] += 0.25
    if forces.ghost_side_chains:
        radii[slots > CB] = 0
    separation = stereochemistry().separation
    depths = np.column_stack([np.where(linked[rows], separation[types, slots, N] + 1, 9), separation[types, slots, C]])
    first, second = atom[forces.bound_pairs.T, CA]
    bounds = _distance_terms(first, second, 0, forces.bounds, _BOUND)
    fixed = np.append(stiffness < 0, True)
    bonded, limits = _covalent(model, atom, linked)
    distances = _concatenate(
        (bonded, limits * (1, 1, forces.rigidity)),
        _hydrogen_bonds(model, atom),
        _disulphides(model, atom),
        bounds,
        fixed=fixed,
    )
    torsions = _concatenate(
        _side_chain_torsions(model, atom, xyz), _backbone_torsions(model, atom, xyz, linked, forces), fixed=fixed
    )
    points = xyz if towards is None else np.where((slots == CA)[:, None], towards[rows], xyz)
    tethers = np.column_stack([points, stiffness])

    has_both_angles = linked & np.append(linked[1:] & (np.diff(model.chain) == 0), False)
    inner = np.flatnonzero(has_both_angles & (holds >= 0) & (model.handedness == 1) & (forces.favour > 0))
    backbone = np.column_stack([atom[previous_rows(model)[inner], C], atom[inner, :O], atom[inner + 1, N]])
    obstacles = forces.obstacles
    terms = EnergyTerms(
        *distances,
        *torsions,
        tethers=np.concatenate([tethers, np.full(obstacles.shape, FIXED)]),
        radii=np.append(radii, obstacles[:, 3]),
        starts=np.append(atom[:, N], len(xyz) + np.arange(len(obstacles) + 1)),
        previous=previous_rows(model),
        depths=depths,
        well_pairs=np.ascontiguousarray(atom[forces.well_pairs, CA]),
        wells=forces.wells,
        plot_quads=np.stack([backbone[:, :4], backbone[:, 1:]], axis=1),
        plot_classes=residue_classes(model)[inner].astype(np.int64),
        plots=forces.favour * distances_to_favoured(),
        core=forces.core,
    )
    relaxed = np.zeros_like(model.xyz)
    relaxed[model.present] = minimise(np.concatenate([xyz, obstacles[:, :3]]), terms, steps, _REPULSION)[: len(xyz)]
    return replace(model, xyz=relaxed)


def previous_rows(model: Model) -> Ints:
    """(L,): the row before each in its chain. Before the chain's first comes its last."""
    rows = np.arange(len(model))
    is_first = np.searchsorted(model.chain, model.chain) == rows
    return np.where(is_first, np.searchsorted(model.chain, model.chain, "right"), rows) - 1


def disulphide_rows(model: Model) -> Ints:
    """(n, 2): the cysteines whose sulphurs are near enough to be bonded. Each is in one pair at most."""
    rows = np.flatnonzero((model.types == _CYS) & model.present[:, _SG])
    if len(rows) < 2:
        return np.zeros((0, 2), int)
    distances, nearest = (each[:, 1] for each in cKDTree(model.xyz[rows, _SG]).query(model.xyz[rows, _SG], 2))
    own = np.arange(len(rows))
    return np.column_stack([rows, rows[nearest]])[(distances < 2.6) & (own < nearest) & (nearest[nearest] == own)]


def _concatenate(*groups: tuple[Ints, Floats], fixed: Bools | None = None) -> tuple[Ints, Floats]:
    """One list of terms, without those that name an absent atom or only `fixed` ones."""
    atoms, values = (np.concatenate(parts) for parts in zip(*groups, strict=True))
    whole = (atoms >= 0).all(axis=1)
    if fixed is not None:
        whole &= ~fixed[atoms].all(axis=1)
    return np.ascontiguousarray(atoms[whole]), np.ascontiguousarray(values[whole])


def _distance_terms(
    i: Ints, j: Ints, low: Floats | float, high: Floats | float, stiffness: Floats | float
) -> Distances:
    limits = np.empty((len(i), 3))
    limits[:, 0], limits[:, 1], limits[:, 2] = low, high, stiffness
    return np.column_stack([i, j]), limits


def _torsion_terms(quads: Ints, angles: Floats | float, stiffness: Floats | float) -> Torsions:
    values = np.empty((len(quads), 3))
    values[:, 0], values[:, 1], values[:, 2] = np.cos(angles), np.sin(angles), stiffness
    return quads, values


def _covalent(model: Model, atom: Ints, linked: Bools) -> Distances:
    """Bonds, and angles as the distance between their outer atoms."""
    tables = stereochemistry()
    rows, a, b = np.nonzero(np.triu(tables.separation <= 2, 1)[model.types])
    types = model.types[rows]
    ideal = tables.distances[types, a, b]
    groups = [_distance_terms(atom[rows, a], atom[rows, b], ideal, ideal, np.where(ideal < 2, _BOND, _ANGLE))]
    left, right, proline = atom[previous_rows(model)[linked]], atom[linked], model.types[linked] == PRO
    groups += [_distance_terms(left[:, a], right[:, b], d, d, k) for a, b, d, k in _PEPTIDE_DISTANCES]
    return _concatenate(*groups, _distance_terms(left[proline, C], right[proline, _PROLINE_CD], 2.5, 2.5, _ANGLE))


def _hydrogen_bonds(model: Model, atom: Ints) -> Distances:
    """Keeps and straightens the backbone's C=O...N contacts, and with them the helices and sheets."""
    xyz = model.xyz
    near = cKDTree(xyz[:, O]).sparse_distance_matrix(cKDTree(xyz[:, N]), 3.6, output_type="ndarray")
    i, j = near["i"], near["j"]
    straight = np.linalg.norm(xyz[i, C] - xyz[j, N], axis=1) > near["v"] + 0.75
    keep = straight & (np.abs(i - j) > 2) & (model.types[j] != PRO) & model.present[i, O]
    i, j = i[keep], j[keep]
    return _concatenate(
        _distance_terms(atom[i, O], atom[j, N], 2.8, 3.0, _HYDROGEN_BOND),
        _distance_terms(atom[i, C], atom[j, N], 3.9, 9.0, 1.0),
    )


def _disulphides(model: Model, atom: Ints) -> Distances:
    i, j = disulphide_rows(model).T
    # The lengths are short of the ideal 2.04 and 3.05 Å by what the repulsion of the same atoms adds.
    return _concatenate(
        _distance_terms(atom[i, _SG], atom[j, _SG], 1.97, 1.97, _BOND),
        _distance_terms(atom[i, CB], atom[j, _SG], 3.0, 3.0, _ANGLE),
        _distance_terms(atom[i, _SG], atom[j, CB], 3.0, 3.0, _ANGLE),
    )


def _side_chain_torsions(model: Model, atom: Ints, xyz: Floats) -> Torsions:
    tables = stereochemistry()
    rows, slots = np.nonzero(model.present[:, CB:])
    types, slots = model.types[rows], slots + CB
    quads, ideal = (
        atom[rows[:, None], tables.quads[types, slots]],
        tables.torsions[types, slots] * mirroring(model)[rows],
    )
    free = np.isnan(ideal)
    ideal[free] = dihedral(*xyz[quads[free].T])
    return _torsion_terms(quads, np.nan_to_num(ideal), np.where(free, _CHI, _PLANE))


def _backbone_torsions(model: Model, atom: Ints, xyz: Floats, linked: Bools, forces: Forces) -> Torsions:
    before, after = previous_rows(model)[linked], np.flatnonzero(linked)
    left, right = atom[before], atom[after]
    phi = np.column_stack([left[:, C], right[:, N], right[:, CA], right[:, C]])
    psi = np.column_stack([left[:, N], left[:, CA], left[:, C], right[:, N]])
    omega = np.column_stack([left[:, CA], left[:, C], right[:, N], right[:, CA]])
    carbonyl = np.column_stack([right[:, N], left[:, CA], left[:, C], left[:, O]])
    proline = model.types[after] == PRO
    imide = np.column_stack([left[:, C], right[:, CA], right[:, N], right[:, _PROLINE_CD]])[proline]

    mirror, strictness = mirroring(model)[:, None], np.broadcast_to(forces.strictness, len(model))
    angles: Floats = np.radians([-70.0, 140.0]) * mirror.astype(float)
    angles[after, 0], angles[before, 1] = (np.nan_to_num(dihedral(*xyz[quads.T])) for quads in (phi, psi))
    nearest = stereochemistry().allowed[model.types, *torsion_cells(angles * mirror).T] * mirror
    angles = np.where(np.isnan(nearest), angles, nearest)
    if forces.torsions is not None:
        angles = np.where(np.isnan(forces.torsions), angles, forces.torsions)
    # A cis peptide is so rare before other residues that only a flat one is believed.
    cis = np.cos(dihedral(*xyz[omega.T])) > np.where(proline, 0.0, 0.95)
    return _concatenate(
        _torsion_terms(phi, angles[after, 0], _BACKBONE_TORSION * strictness[after]),
        _torsion_terms(psi, angles[before, 1], _BACKBONE_TORSION * strictness[before]),
        _torsion_terms(omega, np.where(cis, 0.0, np.pi), _PEPTIDE * strictness[after]),
        _torsion_terms(np.concatenate([carbonyl, imide]), np.pi, _PLANE),
    )
