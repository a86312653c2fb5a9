import numpy as np
import pytest
from biotite import structure
from biotite.structure.io.pdb import PDBFile
from scipy.stats import multivariate_normal

from qa_gui.structure.alphabet import LETTERS, MEANS, PRECISIONS, log_densities, nearest_letters
from qa_gui.structure.angles import angle_triplets, backbone_torsions, dihedral
from qa_gui.structure.dssp import HELIX, assign_secondary
from tests.structure.shapes import FIXTURES, degenerate, fixture, only


def test_torsions_equal_biotites():
    phi, psi, omega = structure.dihedral_backbone(PDBFile.read(FIXTURES / "1a7g.pdb").get_structure(model=1))
    expected = np.column_stack([phi, psi, np.roll(omega, 1)])
    np.testing.assert_allclose(backbone_torsions(fixture("1a7g")), expected, atol=1e-3)


def test_a_triplet_belongs_to_the_third_of_its_four_residues():
    model = fixture("1a7g")
    a, b, c, d = model.ca[8:12]
    expected = np.pi - structure.angle(a, b, c), structure.dihedral(a, b, c, d), np.pi - structure.angle(b, c, d)
    np.testing.assert_allclose(angle_triplets(model)[10], expected, atol=1e-4)
    assert dihedral(a, b, c, d) == pytest.approx(expected[1], abs=1e-4)


def test_no_angle_spans_a_gap():
    model = fixture("1a7g").take(np.r_[0:10, 11:20])
    assert np.flatnonzero(np.isnan(angle_triplets(model)[:, 1])).tolist() == [0, 1, 9, 10, 11, 18]
    assert np.isnan(backbone_torsions(model)[9:11]).tolist() == [[False, True, False], [True, False, True]]


def test_a_trace_has_no_backbone_torsions():
    assert np.isnan(backbone_torsions(only(fixture("1a7g"), [1]))).all()


def test_degenerate_models_keep_their_shapes():
    for model in degenerate():
        assert angle_triplets(model).shape == backbone_torsions(model).shape == (len(model), 3)


def test_letter_densities_are_gaussians_whose_torsion_wraps():
    points = MEANS + 0.1
    expected = [
        multivariate_normal(m, np.linalg.inv(p)).logpdf(m + 0.1) for m, p in zip(MEANS, PRECISIONS, strict=True)
    ]
    np.testing.assert_allclose(np.diag(log_densities(points)), expected, atol=1e-3)
    np.testing.assert_allclose(np.diag(log_densities(points + np.array([0, 2 * np.pi, 0]))), expected, atol=1e-3)


def test_helices_take_helical_letters_and_ends_take_none():
    model = fixture("1a7g")
    letters = nearest_letters(angle_triplets(model))
    helical = np.isin(letters, [LETTERS.index(letter) for letter in "HIJK"])
    assert helical[assign_secondary(model).states == HELIX].mean() > 0.8
    assert letters[[0, 1, -1]].tolist() == [-1, -1, -1]
