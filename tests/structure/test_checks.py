from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from scipy.spatial.transform import Rotation

from qa_gui.structure.angles import backbone_torsions
from qa_gui.structure.atom_contacts import chain_contacts, residue_clashes
from qa_gui.structure.checks import CHECKS, check_geometry, count_problems
from qa_gui.structure.phi_psi import FAVOURED, background, ramachandran
from qa_gui.structure.residues import AMINO_ACIDS, CA, CB, GLY, C, N
from tests.structure.shapes import assemble, degenerate, fixture, only, shifted, turned


@pytest.fixture
def helix():
    """Twelve residues of a real helix, with nothing wrong."""
    model = fixture("1a7g").take(np.arange(12, 24))
    assert check_geometry(model) == []
    return model


def found(model, name):
    return [problem for problem in check_geometry(model) if problem.check.name == name]


def with_torsion(model, row, which, degrees):
    """Turns all that follows about phi (0) or omega (2)."""
    start, end = (model.xyz[row, N], model.xyz[row, CA]) if which == 0 else (model.xyz[row - 1, C], model.xyz[row, N])
    turn = np.radians(degrees) - backbone_torsions(model)[row, which]
    xyz = model.xyz.copy()
    xyz[row:] = (xyz[row:] - end) @ Rotation.from_rotvec(
        turn * (end - start) / np.linalg.norm(end - start)
    ).as_matrix().T + end
    xyz[row, N] = model.xyz[row, N]
    return replace(model, xyz=xyz * model.present[..., None])


@pytest.mark.parametrize("name", ["1a8o", "4zhl"])
def test_experimental_structures_are_nearly_clean(name):
    model = fixture(name)
    counts = count_problems(model)
    assert counts["wrong_chirality"] == counts["chain_breaks"] == 0
    assert sum(counts.values()) < 0.04 * len(model)
    regions = ramachandran(model).regions
    assert np.mean(regions[regions >= 0] == FAVOURED) > 0.9


def test_a_break_is_found_and_named_by_the_users_numbers(helix):
    (problem,) = found(shifted(helix, [9, 9, 9], slice(6, None)), "chain_breaks")
    assert problem.rows == (5, 6)
    assert f" {helix.number[5]} and " in problem.sentence


def test_missing_residues_are_a_break_only_if_they_cannot_span_the_gap(helix):
    gapped = helix.take(np.r_[0:5, 7:12])
    assert check_geometry(gapped) == []
    assert "2 missing" in found(shifted(gapped, [30, 0, 0], slice(5, None)), "chain_breaks")[0].sentence


@pytest.mark.parametrize(("omega", "name"), [(5, "cis_peptides"), (130, "twisted_peptides"), (-50, "twisted_peptides")])
def test_peptides_that_are_not_trans_are_found(helix, omega, name):
    model = with_torsion(helix, 6, 2, omega)
    assert [problem.rows for problem in found(model, name)] == [(5, 6)]
    assert count_problems(model)["cis_peptides"] + count_problems(model)["twisted_peptides"] == 1


def test_an_impossible_phi_is_an_outlier(helix):
    assert helix.types[6] != GLY
    assert [problem.rows for problem in found(with_torsion(helix, 6, 0, 130), "rama_outliers")] == [(6,)]


def test_the_background_peaks_at_the_alpha_helix():
    grid, (favoured, allowed) = background(0)
    peak = np.array(np.unravel_index(grid.argmax(), grid.shape)) * 360 / len(grid) - 180
    np.testing.assert_allclose(peak, [-63, -43], atol=5)
    assert grid.max() > favoured > allowed > grid.min()


def test_a_mirror_image_is_wrong_at_every_centre():
    model = fixture("1a7g")
    centres = np.sum(model.types != GLY) + sum(model.sequence.count(letter) for letter in "IT")
    assert count_problems(model)["wrong_chirality"] == 0
    assert count_problems(replace(model, xyz=-model.xyz))["wrong_chirality"] == centres


def test_a_stretched_bond_is_found(helix):
    row, xyz = 4, helix.xyz.copy()
    side = xyz[row, CB] - xyz[row, CA]
    xyz[row, CB:] += 0.2 * side * helix.present[row, CB:, None]
    (problem,) = found(replace(helix, xyz=xyz), "bad_bonds")
    assert problem.rows == (row,)
    assert problem.sentence.startswith("CA of")


def test_overlapping_chains_clash_in_every_residue(helix):
    _, doubled = assemble([helix, helix])
    assert (residue_clashes(doubled) > 2).all()
    assert not residue_clashes(helix).any()
    assert " B:" in found(doubled, "clashes")[0].sentence


def test_disulphides_clash_only_if_far_too_short():
    model = fixture("4zhl")
    cysteines = model.take(model.types == AMINO_ACIDS.index("C"))
    sulphurs = cysteines.xyz[:, CB + 1]
    nearest = np.sort(cdist(sulphurs, sulphurs), axis=1)[:, 1]
    assert np.sum((nearest > 1.9) & (nearest < 2.2)) >= 6
    np.testing.assert_array_equal(residue_clashes(cysteines) > 0, nearest < 1.7)


def test_contacts_between_chains_equal_brute_force():
    model = fixture("4zhl")
    rows, atoms = np.nonzero(model.present)[0], model.xyz[model.present]
    close = (cdist(atoms, atoms) < 5) & (model.chain[rows, None] < model.chain[rows])
    np.testing.assert_array_equal(chain_contacts(model, 5).rows, np.unique(rows[np.argwhere(close)], axis=0))


def test_a_trace_is_checked_for_what_it_has(helix):
    counts = count_problems(only(shifted(helix, [9, 9, 9], slice(6, None)), [CA]))
    known = {name: count for name, count in counts.items() if not np.isnan(count)}
    assert known == {"chain_breaks": 1, "clashes": 0, "bad_bonds": 0}


def test_counts_match_the_list_whatever_the_model():
    for model in [*degenerate(), fixture("1a7g_dimer")]:
        problems, counts = check_geometry(model), count_problems(model)
        assert not any("nan" in problem.sentence for problem in problems)
        for check in CHECKS:
            assert sum(problem.check is check for problem in problems) == np.nan_to_num(counts[check.name])


def test_orientation_changes_nothing():
    model = fixture("1a7g_dimer")
    assert count_problems(turned(model)) == count_problems(model)
