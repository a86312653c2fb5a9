import numpy as np
import pytest

from qa_gui.modelling.hinges import moved_domain
from qa_gui.modelling.surroundings import find_surroundings
from qa_gui.modelling.torsions import set_torsions
from qa_gui.structure.atoms import Structure
from qa_gui.structure.superposition import fit_onto, rmsd


def test_a_swung_part_goes_back_and_its_hinge_closes(protease):
    swung, rows = set_torsions(protease, np.array([232]), 1.0, 0.5), np.arange(233, len(protease))
    swung = fit_onto(swung.take(np.arange(232)), protease).move(swung)
    move = fit_onto(swung.take(rows), protease)
    moved = moved_domain(swung, find_surroundings(swung, Structure.of_model(swung)), rows, move)
    assert rmsd(moved.ca[rows[4:]], protease.ca[rows[4:]]) < 1 < 5 < rmsd(swung.ca[rows], protease.ca[rows])
    assert np.linalg.norm(moved.xyz[:-1, 2] - moved.xyz[1:, 0], axis=1) == pytest.approx(1.33, abs=0.12)
