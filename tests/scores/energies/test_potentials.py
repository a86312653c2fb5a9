"""What every statistical potential promises."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from qa_gui.io.parsing import read_model
from qa_gui.scores.subject import Context, Subject
from qa_gui.structure.residues import CA, CB, SLOTS
from qa_gui.structure.target import Target
from tests.small_pools import FIXTURES, score_of

ALL_ATOM = ["dfire", "rapdf", "rw", "goap", "opus_psp"]
every_potential = pytest.mark.parametrize("name", [*ALL_ATOM, "opus_ca"])


@pytest.fixture(scope="module")
def native():
    return read_model(FIXTURES / "1a7g.pdb")


@pytest.fixture(scope="module")
def clashing(native):
    """Residues 30 to 35 pushed into the core."""
    xyz = native.xyz.copy()
    xyz[30:36] += native.ca.mean(axis=0) - native.ca[30:36].mean(axis=0)
    return moved(native, xyz)


def moved(model, xyz):
    return replace(model, xyz=(xyz * model.present[..., None]).astype(np.float32))


def only(model, atoms):
    return moved(replace(model, present=model.present & atoms), model.xyz)


def score(name, model, whole=None):
    return score_of(name, Subject(model, Context(Target(((whole or model).sequence,)))))


@every_potential
def test_a_native_beats_distorted_copies(native, clashing, name):
    shaken = moved(native, native.xyz + np.random.default_rng(0).normal(0, 0.7, (len(native), 1, 3)))
    for decoy in (shaken, clashing, moved(native, native.xyz * 0.6), moved(native, native.xyz * [-1, 1, 1] * 1.1)):
        assert score(name, native).total < score(name, decoy).total


@every_potential
def test_residues_add_up_to_the_total_and_show_a_clash(native, clashing, name):
    value = score(name, clashing)
    assert value.residues.sum() == pytest.approx(value.total, abs=0.05)
    assert value.residues[30:36].sum() > score(name, native).residues[30:36].sum()


@every_potential
def test_rigid_motion_changes_nothing(native, name):
    turned = moved(native, native.xyz @ Rotation.random(random_state=1).as_matrix() + [40, -70, 15])
    assert score(name, turned).total == pytest.approx(score(name, native).total, rel=5e-4)


@every_potential
def test_the_order_of_chains_changes_nothing(name):
    dimer = read_model(FIXTURES / "1a7g_dimer.pdb")
    dimer = moved(dimer, dimer.xyz + np.random.default_rng(0).normal(0, 0.1, dimer.xyz.shape))
    swapped = replace(dimer.take(np.argsort(-dimer.chain, kind="stable")), chain=dimer.chain, position=dimer.position)
    assert score(name, swapped).total == pytest.approx(score(name, dimer).total, rel=1e-4)


@every_potential
@pytest.mark.parametrize("count", [1, 3, 6, 20, 60])
def test_dropping_the_worst_residues_never_gains(native, clashing, name, count):
    for model in (native, clashing):
        value = score(name, model)
        partial = model.take(np.sort(np.argsort(value.residues)[:-count]))
        assert score(name, partial, model).total > value.total


@pytest.mark.parametrize("name", ALL_ATOM)
def test_dropping_clashing_side_chains_never_gains(clashing, name):
    atoms = np.ones_like(clashing.present)
    atoms[30:36, CB + 1 :] = False
    assert score(name, only(clashing, atoms)).total > score(name, clashing).total


@pytest.mark.parametrize("name", ["dfire", "rapdf", "rw", "goap"])
def test_backbone_only_models_rank_among_themselves_and_behind_whole_ones(native, clashing, name):
    good, bad = (score(name, only(model, np.arange(SLOTS) <= CB)).total for model in (native, clashing))
    assert score(name, native).total < good < bad


def test_a_ca_trace_has_only_opus_ca_which_is_that_of_the_whole_model(native):
    trace = only(native, np.arange(SLOTS) == CA)
    assert [score(name, trace) for name in ALL_ATOM] == [None] * len(ALL_ATOM)
    np.testing.assert_array_equal(score("opus_ca", trace).residues, score("opus_ca", native).residues)


def test_opus_psp_needs_side_chains(native):
    assert score("opus_psp", only(native, np.arange(SLOTS) <= CB)) is None


@every_potential
def test_degenerate_models_get_finite_scores(native, name):
    collapsed, scattered = moved(native, native.xyz * 0), moved(native, native.xyz * 100)
    for model in (collapsed, scattered, *(native.take(np.arange(count)) for count in (1, 2, 4))):
        value = score(name, model)
        assert np.isfinite(value.total)
        assert np.isfinite(value.residues).all()
        assert value.residues.shape == (len(model),)
    assert score(name, collapsed).total > score(name, native).total
