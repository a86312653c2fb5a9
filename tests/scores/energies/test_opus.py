from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from qa_gui.io.parsing import read_model
from qa_gui.scores.energies.opus_psp import block_pairs, opus_psp_terms
from qa_gui.scores.energies.rigid_blocks import find_blocks
from qa_gui.scores.energies.trace_terms import TERMS, describe_trace
from qa_gui.structure.residues import AMINO_ACIDS, ATOM_NAMES, CB
from tests.small_pools import FIXTURES


@pytest.fixture(scope="module")
def model():
    return read_model(FIXTURES / "1a7g.pdb")


def test_the_blocks_hold_every_atom_once(model):
    assert sorted(find_blocks(model).xyz.tolist()) == sorted(model.xyz[model.present].tolist())


def test_block_contacts_match_all_distances(model):
    blocks = find_blocks(model)
    close = (cdist(blocks.xyz, blocks.xyz) < 5).astype(int)
    contacts = np.add.reduceat(np.add.reduceat(close, blocks.starts[:-1]), blocks.starts[:-1], axis=1)
    main_chain = np.isin(blocks.kinds, (1, 7))
    counted = np.outer(blocks.oriented, blocks.oriented) & ~np.outer(main_chain, main_chain)
    expected = contacts[counted & (blocks.rows[:, None] + 2 <= blocks.rows)]
    found = block_pairs(model).contacts
    assert found[found > 0].tolist() == expected[expected > 0].tolist()


@pytest.mark.parametrize(("x", "expected"), [(0.0, 49.69), (0.5, 29.66), (0.8, 0.8**-12 - 2 * 0.8**-6), (0.9, 0.0)])
def test_repulsion_of_two_carbons_has_the_published_form(model, x, expected):
    pair = model.take(np.flatnonzero(model.types == AMINO_ACIDS.index("A"))[[0, -1]])
    xyz = pair.xyz + np.float32([[[100, 0, 0]], [[-100, 0, 0]]])
    xyz[:, CB] = [[0, 0, 0], [0, x * 3.8, 0]]
    assert block_pairs(replace(pair, xyz=xyz)).repulsion.sum() == pytest.approx(0.1 * expected, rel=1e-4)


def test_naming_symmetric_atoms_the_other_way_round_changes_nothing(model):
    xyz = model.xyz.copy()
    for letter, twins in {"D": ["OD"], "E": ["OE"], "F": ["CD", "CE"], "Y": ["CD", "CE"]}.items():
        kind = AMINO_ACIDS.index(letter)
        for twin in twins:
            slots = [ATOM_NAMES[kind].index(twin + branch) for branch in "12"]
            xyz[np.ix_(model.types == kind, slots)] = model.xyz[np.ix_(model.types == kind, slots[::-1])]
    before, after = (opus_psp_terms(one)[0].energies.sum() for one in (model, replace(model, xyz=xyz)))
    assert after == pytest.approx(before, rel=0.01)


def test_three_body_groups_are_the_triangles_of_the_contact_map(model):
    trace = describe_trace(model)
    contacts = set(map(tuple, trace.contacts.T.tolist()))
    expected = [rows for rows in combinations(range(len(model)), 3) if contacts.issuperset(combinations(rows, 2))]
    assert len(expected) > 10
    assert list(map(tuple, TERMS["three_body"].cells(trace)[0].T.tolist())) == expected
