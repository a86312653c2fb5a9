import numpy as np
import pytest

from qa_gui import api
from qa_gui.pipeline.headline import verdict
from qa_gui.scores.evidence.saxs import guinier_radius
from qa_gui.scores.evidence.scattering import _partial_curves, scattering_of
from qa_gui.structure.atoms import Structure
from tests.experiment_files import write_curve
from tests.small_pools import FIXTURES, NATIVE, demo


def test_the_partial_curves_add_up_to_the_debye_sum():
    rng, q = np.random.default_rng(0), np.linspace(0, 0.4, 9)
    xyz, factors = rng.normal(0, 8, (200, 3)).astype(np.float32), rng.random((3, 200))
    distances, total = np.linalg.norm(xyz[:, None] - xyz, axis=2), factors.sum(axis=0)
    exact = [total @ np.sinc(each * distances / np.pi) @ total * np.exp(-0.46 * each**2) for each in q]
    np.testing.assert_allclose(_partial_curves(xyz, factors, q).sum(axis=0), exact, 0.02)


def test_a_protein_has_its_electrons_even_as_a_trace():
    model = api.read_model(NATIVE)
    electrons = (30, 38, 46, 52, 54, 54, 54, 62, 62, 60, 59, 68, 71, 67, 70, 72, 78, 85, 86, 98)
    formulas = dict(zip("GASPVTCLINDQKEMHFRYW", electrons, strict=True))
    whole = Structure.of_model(model)
    for structure in (whole, whole.take(whole.atoms["name"] == b"CA")):
        forward = scattering_of(structure, model.types, np.zeros(1)).partial[0, 0]
        assert np.sqrt(forward) == pytest.approx(sum(map(formulas.get, model.sequence)))


def test_a_curve_in_either_unit_gives_the_same_fit_and_the_radius_of_its_model(tmp_path):
    pool = demo()
    model = pool.entries[0].model
    in_angstroms, in_nanometres = (
        api.revise(pool, saxs=write_curve(tmp_path / "c.dat", model, unit)) for unit in (1, 10)
    )
    np.testing.assert_allclose(in_nanometres.values["saxs_chi2"], in_angstroms.values["saxs_chi2"], 1e-6)
    assert any("1/nm" in note for note in in_nanometres.notes)
    radius = np.sqrt(model.xyz[model.present].var(axis=0).sum())
    assert in_angstroms.values["saxs_rg"][0] == pytest.approx(radius, 0.01)
    assert guinier_radius(in_angstroms.shared["curve"]) == pytest.approx(radius, 0.04)


def test_a_curve_favours_its_own_model_and_is_kept_in_the_project(tmp_path):
    pool = demo()
    radii = [entry.model.ca.var(axis=0).sum() for entry in pool.entries]
    widest = int(np.argmax(radii))
    after = api.revise(pool, saxs=write_curve(tmp_path / "c.dat", pool.entries[widest].model))
    assert after.values["saxs_chi2"][widest] < 1 < after.values["saxs_chi2"][pool.order[0]] / 10
    assert after.values["evidence_effect"][widest] > 0
    assert "SAXS χ²" in verdict(after)
    saved = api.save(after, tmp_path / "work")
    (tmp_path / "c.dat").unlink()
    assert np.isfinite(api.revise(api.load(saved).groups[0], NATIVE).values["saxs_chi2"]).sum() == len(pool) + 1


def test_the_curve_of_something_else_moves_nothing_and_says_why(tmp_path):
    pool = demo()
    after = api.revise(pool, saxs=write_curve(tmp_path / "c.dat", api.read_model(FIXTURES / "4zhl.pdb"), unit=0.7))
    (problem,) = [each for each in after.problems if each.code == "saxs_misfit"]
    assert "radius of gyration" in problem.cause
    np.testing.assert_allclose(after.values["quality"], pool.values["quality"], atol=1e-6)
