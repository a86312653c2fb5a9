from dataclasses import replace

import numpy as np
import pytest

from qa_gui.modelling import grafting
from qa_gui.modelling.surroundings import find_surroundings
from qa_gui.modelling.torsions import set_torsions
from qa_gui.structure.atoms import Structure
from qa_gui.structure.checks import count_problems
from qa_gui.structure.residues import CA, SLOTS
from qa_gui.structure.superposition import Transform, rmsd


def graft(host, start, stop, piece):
    return grafting.graft(host, find_surroundings(host, Structure.of_model(host)), slice(start, stop), piece)


def shifted(model, start, stop, distance):
    """Residues with their anchors, moved outwards from the centre."""
    piece = model.take(np.arange(start - 1, stop + 1))
    outwards = piece.ca.mean(axis=0) - model.ca.mean(axis=0)
    return Transform(np.eye(3), distance * outwards / np.linalg.norm(outwards)).move(piece)


def test_a_misplaced_piece_is_joined_and_the_far_side_stays(native, assert_sound):
    hybrid = graft(native, 36, 47, shifted(native, 36, 47, 2.0))
    assert_sound(hybrid)
    assert rmsd(hybrid.ca[39:44], native.ca[39:44]) > 1
    far = np.linalg.norm(native.ca[:, None] - native.ca[36:47], axis=-1).min(axis=1) > 14
    assert far.sum() > 20
    assert np.array_equal(hybrid.xyz[far], native.xyz[far])


def test_a_twisted_end_is_restored(native):
    twisted = set_torsions(native, np.array([75]), -1.0, -0.8)
    hybrid = graft(twisted, 74, len(native), native.take(np.arange(73, len(native))))
    assert rmsd(twisted.ca, native.ca) > 2 > 0.3 > rmsd(hybrid.ca, native.ca)


def test_a_graft_that_cannot_be_closed_is_refused(native):
    xyz = native.xyz.copy()
    xyz[42:] += 30 * native.present[42:, :, None]
    assert graft(replace(native, xyz=xyz), 40, 44, native.take(np.arange(39, 45))) is None


def test_trying_a_graft_across_a_break_leaves_the_host_broken(native):
    xyz = native.xyz.copy()
    xyz[42:] += 30 * native.present[42:, :, None]
    host = replace(native, xyz=xyz)
    graft(host, 40, 44, native.take(np.arange(39, 45)))
    assert np.flatnonzero(~host.linked).tolist() == [0, 42]


def test_a_piece_laid_through_the_core_is_refused_or_freed(native):
    hybrid = graft(native, 36, 47, shifted(native, 36, 47, -6.0))
    assert hybrid is None or count_problems(hybrid)["clashes"] <= count_problems(native)["clashes"] + 8


@pytest.mark.parametrize("slots", [[CA], [0, 1, 2, 3]])
def test_the_hybrid_has_the_atoms_of_its_host(native, slots):
    present = native.present & np.isin(np.arange(SLOTS), slots)
    host = replace(native, present=present, xyz=native.xyz * present[..., None])
    hybrid = graft(host, 36, 47, shifted(native, 36, 47, 1.0))
    assert np.array_equal(hybrid.present, present)
    assert hybrid.linked[1:].all()
