"""The sweeps against a plain enumeration of all atom pairs, in double precision and with real trigonometry."""

from dataclasses import replace

import numpy as np
import pytest

from qa_gui.io.parsing import read_model
from qa_gui.scores.energies import pair_kernels
from qa_gui.scores.energies.atom_frames import atom_frames
from qa_gui.scores.energies.atom_pairs import DISTANCE_SHAPE, TYPE_PAIRS, AtomPairs, empty_angle_table
from qa_gui.scores.energies.pair_kernels import ANGLE_REACH
from qa_gui.scores.energies.pair_potentials import ANGLE_UNIT, DISTANCE_UNIT, model_energies
from qa_gui.scores.energies.partial import per_residue
from qa_gui.storage.resources import load_parameters
from qa_gui.structure.residues import AMINO_ACIDS, ATOM_NAMES, ATOM_TYPE, ATOM_TYPES, N
from tests.small_pools import FIXTURES


@pytest.fixture(scope="module")
def model():
    return read_model(FIXTURES / "1a7g.pdb")


class Enumeration:
    """Every pair of atoms in different residues, with the residue of the higher type or else the later one second."""

    def __init__(self, model):
        rows, slots = np.nonzero(model.present)
        key = model.types[rows].astype(int) * len(model) + rows
        a, b = np.nonzero(key[:, None] < key)
        table_row = np.full((ATOM_TYPES, ATOM_TYPES), -1)
        table_row[TYPE_PAIRS] = np.arange(len(TYPE_PAIRS[0]))
        types, xyz = ATOM_TYPE[model.types[rows], slots], model.xyz[rows, slots].astype(float)
        axes, defined = atom_frames(model, rows, slots)
        self.rows, self.table_rows = np.array([rows[a], rows[b]]), table_row[types[a], types[b]]
        self.steps, self.axes, self.defined = xyz[b] - xyz[a], (axes[a], axes[b]), defined[a] & defined[b]
        self.distances = np.linalg.norm(self.steps, axis=1)
        self.distance_cells = self.table_rows, np.minimum(self.distances * 2, 40).astype(int)

    def angle_cells(self):
        kept = self.defined & (self.distances < ANGLE_REACH) & (np.abs(self.rows[0] - self.rows[1]) >= 7)
        line = self.steps[kept] / self.distances[kept, None]
        bins, across = [], []
        for axes, direction in zip(self.axes, (line, -line), strict=True):
            z, x, y = np.einsum("nij,nj->in", axes[kept], direction)
            bins += [(z + 1) * 6, np.degrees(np.arctan2(y, x)) % 360 / 30]
            across.append(axes[kept, 0] - z[:, None] * direction)
        chi = np.arctan2((np.cross(*across) * line).sum(axis=1), (across[0] * across[1]).sum(axis=1))
        bins = np.array([*bins, np.degrees(chi) % 360 / 30]).astype(int)
        shells = np.maximum(self.distances[kept] - pair_kernels.FIRST_SHELL, 0).astype(int)
        return self.rows[:, kept], (self.table_rows[kept], shells, np.arange(5)[:, None], bins)


@pytest.fixture(scope="module")
def enumeration(model):
    return Enumeration(model)


def shared(rows, energies, count):
    return (np.bincount(rows[0], energies, count) + np.bincount(rows[1], energies, count)) / 2


@pytest.mark.parametrize("name", ["dfire", "rapdf", "rw"])
def test_distance_energies_match_enumeration(model, enumeration, name):
    energies = load_parameters("atom_pairs")[name][enumeration.distance_cells] * DISTANCE_UNIT
    found = per_residue([getattr(model_energies(model), name)], len(model))
    np.testing.assert_allclose(found, shared(enumeration.rows, energies, len(model)), atol=0.3)


def test_angle_energies_match_enumeration(model, enumeration):
    rows, cells = enumeration.angle_cells()
    energies = load_parameters("atom_pairs")["angles"][cells].sum(axis=0) * ANGLE_UNIT
    found = per_residue([model_energies(model).angles], len(model))
    np.testing.assert_allclose(found, shared(rows, energies, len(model)), atol=1)


def test_counting_fills_the_cells_that_enumeration_does(model, enumeration):
    distances, (table, angles) = np.zeros(DISTANCE_SHAPE, np.int64), empty_angle_table(np.int8)
    AtomPairs(model).distances(distances, counting=True)
    AtomPairs(model).angles(table, counting=True)
    counted = distances[:, :-1].sum(), angles.sum()
    np.subtract.at(distances, enumeration.distance_cells, 1)
    np.subtract.at(angles, enumeration.angle_cells()[1], 1)
    assert np.abs(distances[:, :-1]).sum() < 2e-4 * counted[0]
    assert np.abs(angles).sum() < 2e-4 * counted[1]


@pytest.mark.parametrize(
    ("letter", "atom", "first", "second", "inner"),
    [
        ("I", "CD1", "CG1", "CB", False),
        ("K", "CD", "CG", "CE", True),
        ("W", "CE3", "CD2", "CZ3", True),
        ("A", "CB", "CA", "N", False),
        ("A", "O", "C", "CA", False),
    ],
)
def test_an_atom_frame_follows_its_bonds(model, letter, atom, first, second, inner):
    kind = AMINO_ACIDS.index(letter)
    row, slot = np.flatnonzero(model.types == kind)[0], ATOM_NAMES[kind].index
    one, other = model.xyz[row, [slot(first), slot(second)]] - model.xyz[row, slot(atom)]
    z = (one + other * inner) / np.linalg.norm(one + other * inner)
    y = np.cross(z, other) / np.linalg.norm(np.cross(z, other))
    axes, defined = atom_frames(model, np.array([row]), np.array([slot(atom)]))
    assert defined[0]
    np.testing.assert_allclose(axes[0], [z, np.cross(y, z), y], atol=1e-4)


def test_the_first_nitrogen_of_a_chain_has_no_frame(model):
    assert atom_frames(model, np.array([0, 1]), np.array([N, N]))[1].tolist() == [False, True]


def test_residues_of_different_chains_are_never_close_in_sequence(model):
    split = replace(model, chain=(np.arange(len(model)) >= 40).astype(np.int16), chain_names=("A", "B"))
    assert {39, 40} in map(set, model_energies(split).angles.rows.T.tolist())
    assert {39, 40} not in map(set, model_energies(model).angles.rows.T.tolist())
