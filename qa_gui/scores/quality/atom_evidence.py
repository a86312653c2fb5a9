"""The evidence in a model's other atoms: torsions, hydrogen bonds, burial, packing, energies and strain."""

from dataclasses import dataclass

import numpy as np

from qa_gui.arrays import Floats, Ints
from qa_gui.kernels import kernel
from qa_gui.scores.energies import (
    dfire_energy,
    goap_energy,
    opus_ca_energy,
    opus_psp_energy,
    pair_energies,
    rapdf_energy,
)
from qa_gui.scores.quality.distance_evidence import distance_table, ramp
from qa_gui.scores.subject import Subject
from qa_gui.structure import (
    AMINO_ACIDS,
    ATOM_NAMES,
    CA,
    CB,
    HAS_SLOT,
    PRO,
    SLOTS,
    C,
    Model,
    N,
    O,
    cross,
    dihedral,
    dot,
    length,
    ramachandran,
    residue_clashes,
)

ATOM_COLUMNS = {"backbone": slice(0, 14), "burial": slice(14, 17), "packing": slice(17, 34), "geometry": slice(34, 48)}
"""Where each kind of evidence lies among a residue's features."""
ATOM_FEATURES, ATOM_EDGE_FEATURES = 48, 10

_POLAR = np.array([[name[0] in "NO" for name in names] + [False] * (SLOTS - len(names)) for names in ATOM_NAMES])
_POLAR[PRO, N] = False
_DELTA = np.where(np.arange(20) == AMINO_ACIDS.index("I"), CB + 3, CB + 2)
"""The slot of the atom that ends chi 2."""
_HAS_CHI_2 = np.array([letter in "RNDQEHILKMFPWY" for letter in AMINO_ACIDS])
_PAIRS = np.array([(N, CA), (CA, C), (C, O), (CA, CB), (C, SLOTS + N), (N, C), (CA, SLOTS + N), (C, SLOTS + CA)])
_USUAL = np.array([1.459, 1.525, 1.232, 1.53, 1.33, 2.46, 2.43, 2.435], np.float32)
"""Å between those slots, the later being the next residue's: five bonds and three angles (Engh & Huber 1991)."""
_F = np.float32


@dataclass(frozen=True, eq=False)
class AtomEvidence:
    residues: Floats
    """(L, ATOM_FEATURES), NaN where unknown."""
    edges: Floats
    """(L, k, ATOM_EDGE_FEATURES)."""


def atom_evidence(subject: Subject, neighbours: Ints) -> AtomEvidence:
    """For a model with side chains. neighbours: (L, k) rows."""
    model = subject.model
    edges = np.zeros((*neighbours.shape, ATOM_EDGE_FEATURES), np.float32)
    packing = _packing(model, neighbours, edges)
    energies = subject.once(pair_energies)
    assert energies is not None
    for column, (rows, values) in enumerate((energies.dfire, energies.angles), start=ATOM_EDGE_FEATURES - 2):
        _spread_on_edges(np.ascontiguousarray(rows, np.intp), values.astype(np.float32), neighbours, column, edges)
    columns = [
        *_backbone(subject),
        *_burial(subject),
        *_energies(subject),
        *packing,
        *_rotamers(model),
        *_strain(model),
    ]
    return AtomEvidence(np.array(columns, np.float32).T, edges)


def _backbone(subject: Subject) -> list[Floats]:
    """Torsions, secondary structure against its prediction, and hydrogen bonds."""
    model, secondary, plot = subject.model, subject.secondary, ramachandran(subject.model)
    states, angles = secondary.states, plot.torsions[:, :2].T
    agreement = subject.context.priors.secondary[model.position, states]
    donated = secondary.energies[:, 0].clip(-3, 0)
    accepted = np.bincount(secondary.acceptors[:, 0].clip(min=0), donated, len(model)).clip(min=-4)
    torsions = [*np.cos(angles), *np.sin(angles), plot.log_density.clip(min=-8)]
    bonds = [donated, accepted, (secondary.partners >= 0).sum(axis=1), *_pairing(subject)]
    return [*torsions, states == 0, states == 1, agreement, np.log(agreement + 0.02), *bonds]


def _pairing(subject: Subject) -> tuple[Floats, Floats]:
    """The predicted chances of the model's strand pairs, and the chance that each residue should have another."""
    model, context, partners = subject.model, subject.context, subject.secondary.partners
    met, likeliest = np.zeros(partners.shape), []
    for number, (chain, pairs) in enumerate(zip(context.target.chain_slices, context.priors.pairs, strict=True)):
        rows, sides = np.nonzero((partners >= 0) & (model.chain[:, None] == number) & (model.chain[partners] == number))
        cells, table = pairs.cells(*model.position[[rows, partners[rows, sides]]] - chain.start), distance_table(pairs)
        met[rows, sides] = table.chances.reshape(-1, 3)[cells, 2] * (cells >= 0)
        likeliest.append(table.chances[..., 2].max(axis=1))
    return np.sqrt(met).sum(axis=1), np.concatenate(likeliest)[model.position] - met.max(axis=1)


def _burial(subject: Subject) -> list[Floats]:
    exposed, expected = subject.accessibility, subject.context.priors.accessibility[subject.model.position]
    excess = np.sqrt(exposed + 0.01) - np.sqrt(expected + 0.01)
    return [exposed, excess, np.abs(excess)]


def _energies(subject: Subject) -> list[Floats]:
    values = map(subject.once, (dfire_energy, goap_energy, rapdf_energy, opus_psp_energy, opus_ca_energy))
    dfire, goap, *rest = (np.full(len(subject.model), np.nan) if each is None else each.residues for each in values)
    return [dfire, goap - dfire, *rest]


def _packing(model: Model, neighbours: Ints, edges: Floats) -> list[Floats]:
    """How tightly each side chain is packed, and its buried polar atoms that have no partner. It also fills `edges`."""
    present, polar = model.present, _POLAR[model.types] & model.present
    # Absent atoms lie far away, so that the loops over a residue's slots need no branch.
    atoms = np.full((len(model), 5, 16), 1e4, np.float32)
    atoms[:, :3, :SLOTS] = np.where(present[..., None], model.xyz, _F(1e4)).transpose(0, 2, 1)
    atoms[:, 3, :SLOTS], atoms[:, 4] = polar, np.arange(16) >= CB
    found = np.zeros((3, len(model), SLOTS), np.float32)
    _meet_atoms(atoms, model.position, neighbours, found, edges)
    touching, around, bonded = found
    side = present[:, CB:].sum(axis=1, dtype=np.float32)
    lone = polar * (1 - bonded.clip(max=1)) * np.clip(around / 12 - 0.6, 0, 1)
    means = [(each[:, CB:].sum(axis=1) + each[:, CA]) / (side + 1) for each in (touching, around)]
    return [*means, around[:, O], lone[:, N] + lone[:, O], lone[:, CB:].sum(axis=1), bonded[:, CB:].sum(axis=1)]


def _rotamers(model: Model) -> list[Floats]:
    xyz, present, rows, delta = model.xyz, model.present, np.arange(len(model)), _DELTA[model.types]
    points = np.stack([xyz[:, N], xyz[:, CA], xyz[:, CB], xyz[:, CB + 1], xyz[rows, delta]])
    known = [present[:, CB + 1], present[rows, delta] & _HAS_CHI_2[model.types]]
    chi = np.where(known, dihedral(points[:2], points[1:3], points[2:4], points[3:]), np.nan)
    return [*np.cos(chi), *np.sin(chi), *np.cos(3 * chi)]


def _strain(model: Model) -> list[Floats]:
    """A predictor distorts the parts that it cannot place."""
    xyz = np.where(model.present[..., None], model.xyz, np.nan)
    both = np.hstack([xyz, np.roll(np.where(model.linked[:, None, None], xyz, np.nan), -1, axis=0)])
    off = length(both[:, _PAIRS[:, 0]] - both[:, _PAIRS[:, 1]]) - _USUAL
    arms = xyz[:, [N, C, CB]] - xyz[:, CA, None]
    handedness = dot(arms[:, 0], cross(arms[:, 1], arms[:, 2]))
    omega = ramachandran(model).torsions[:, 2]
    lacking = (HAS_SLOT[model.types] & ~model.present).any(axis=1)
    sizes = [np.log(np.abs(off[:, 4]) + 0.03), np.abs(np.sin(omega)), np.cos(omega), np.sqrt(residue_clashes(model))]
    return [*np.tanh(off.T / 0.1), *sizes, handedness, lacking]


@kernel
def _meet_atoms(atoms: Floats, position: Ints, neighbours: Ints, found: Floats, edges: Floats) -> None:
    """atoms: (L, 5, 16): x, y, z, whether polar, whether in the side chain.

    found: (3, L, SLOTS): for each atom, the others that touch it, those around it, and its polar partners.
    """
    for i in range(len(atoms)):
        for k in range(neighbours.shape[1]):
            j, edge = np.uint32(neighbours[i, k]), edges[i, k]
            if j == i:
                continue
            other, free = atoms[j], _F(abs(position[j] - position[i]) > 1)
            for a in range(SLOTS):
                x, y, z = atoms[i, 0, a], atoms[i, 1, a], atoms[i, 2, a]
                if x == _F(1e4):
                    continue
                around = touching = side = bonded = side_bonded = overlap = _F(0)
                for b in range(16):
                    dx, dy, dz = other[0, b] - x, other[1, b] - y, other[2, b] - z
                    distance = np.sqrt(dx * dx + dy * dy + dz * dz)
                    touch, both = ramp(_F(5) - distance), atoms[i, 3, a] * other[3, b]
                    bond = both * ramp(_F(7.4) - _F(2) * distance)
                    around += ramp(_F(3.5) - _F(0.5) * distance)
                    touching += touch
                    side += touch * other[4, b]
                    bonded += bond
                    side_bonded += bond * other[4, b]
                    overlap += ramp(_F(3.5) - _F(0.9) * both - distance)
                bonded = side_bonded + (bonded - side_bonded) * (free if a < CB else _F(1))
                found[0, i, a] += touching * free
                found[1, i, a] += around
                found[2, i, a] += bonded
                own_side = np.uint32(a >= CB)
                edge[2 * own_side] += (touching - side) / _F(6)
                edge[2 * own_side + 1] += side / _F(6)
                edge[4 if a == N else 5 if a == O else 6] += bonded
                edge[7] += overlap * free
            edge[7] = np.sqrt(edge[7]) if edge[7] < _F(9) else _F(3)


@kernel
def _spread_on_edges(rows: Ints, energies: Floats, neighbours: Ints, column: int, edges: Floats) -> None:
    for pair in range(len(energies)):
        value = energies[pair] / (_F(6) + abs(energies[pair]) / _F(4))
        for own, other in ((rows[0, pair], rows[1, pair]), (rows[1, pair], rows[0, pair])):
            place = 0
            for k in range(neighbours.shape[1]):
                place += (k + 1) * (neighbours[own, k] == other)
            if 0 < place <= neighbours.shape[1]:
                edges[own, place - 1, column] = value
