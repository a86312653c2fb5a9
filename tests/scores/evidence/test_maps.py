import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from qa_gui import api
from qa_gui.pipeline.revise import groups_with_settings
from tests.experiment_files import atoms_of, write_links, write_map
from tests.small_pools import FIXTURES, MODELS, NATIVE, demo

TURN = Rotation.from_rotvec([1, 2, -0.5])


def misplacement(assessment, index, expected):
    pose = assessment.values["map_pose"][index]
    return np.abs(atoms_of(assessment, index) @ pose[:, :3].T + pose[:, 3] - expected).max()


def test_a_model_that_lies_elsewhere_is_fitted_into_its_map_and_comes_first(tmp_path):
    pool = demo()
    chosen = pool.order[3]
    atoms = TURN.apply(atoms_of(pool, chosen)) + 200
    after = api.revise(pool, map=write_map(tmp_path / "m.mrc", atoms, noise=0.03), resolution=6)
    assert misplacement(after, chosen, atoms) < 0.7
    assert after.values["map_cc"][chosen] > 0.97
    assert after.order[0] == chosen
    saved = api.save(after, tmp_path / "work")
    (tmp_path / "m.mrc").unlink()
    assert 0.3 < api.revise(api.load(saved).groups[0], NATIVE).values["map_cc"][-1] < 0.97


def test_a_model_finds_its_own_part_of_a_larger_map(tmp_path):
    pool, other = api.rank(NATIVE, scores="dfire"), api.read_model(FIXTURES / "4zhl.pdb")
    atoms, rest = TURN.apply(atoms_of(pool, 0)), other.xyz[other.present]
    rest = rest - rest.mean(axis=0) + atoms.mean(axis=0) + [36, 0, 0]
    after = api.revise(pool, map=write_map(tmp_path / "m.mrc", np.concatenate([atoms, rest])), resolution=6)
    assert misplacement(after, 0, atoms) < 1


def test_residues_that_the_map_lacks_have_a_low_correlation(tmp_path):
    pool = api.rank(NATIVE, scores="dfire")
    model = pool.entries[0].model
    kept = model.take(np.arange(len(model) - 12))
    after = api.revise(pool, map=write_map(tmp_path / "m.mrc", kept.xyz[kept.present], 4, 1), resolution=4)
    local = after.local["map_cc"][0]
    assert np.median(local[:-12]) > 0.9 and np.median(local[-10:]) < 0.5


def test_a_map_of_noise_moves_nothing_and_one_without_its_resolution_is_refused(tmp_path):
    pool = demo()
    noise = write_map(tmp_path / "m.mrc", atoms_of(pool, -1), noise=100)
    after = api.revise(pool, map=noise, resolution=6)
    assert "map_misfit" in [problem.code for problem in after.problems]
    assert after.order.tolist() == pool.order.tolist()
    with pytest.raises(api.InputError, match="needs its resolution"):
        api.revise(pool, map=noise)


def test_a_group_that_the_restraints_do_not_fit_still_takes_the_map(tmp_path):
    groups = api.load(MODELS[:2], FIXTURES / "4zhl.pdb", scores="dfire").groups
    links = write_links(tmp_path / "links.csv", [("A", 5, "A", 30)])
    evidence = {"restraints": links, "map": write_map(tmp_path / "m.mrc", atoms_of(groups[0], 0)), "resolution": 6}
    first, other = groups_with_settings(groups, evidence)
    assert "restraints_met" in first.values and "restraints_met" not in other.values
    assert "map_cc" in other.values and "unused_restraints" in [problem.code for problem in other.problems]
