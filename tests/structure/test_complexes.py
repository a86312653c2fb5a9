import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from qa_gui.matching.chain_mapping import match_chains
from qa_gui.structure.comparison import compare
from qa_gui.structure.docking import interface_dockq, weakest_dockq
from qa_gui.structure.interfaces import assembly_mean, find_interfaces
from qa_gui.structure.ipsae import ipsae_between, pair_ipsae
from qa_gui.structure.superposition import Transform
from tests.structure.shapes import assemble, chains_of, fixture, jittered, only, shifted, turned


def dockq(model, native):
    return weakest_dockq(interface_dockq(model, native))


def ring(name, copies, height=0):
    chain = fixture(name)
    chain = shifted(chain, np.array([4 * copies + 4, 0, height]) - chain.ca.mean(axis=0))
    turns = Rotation.from_rotvec(np.outer(np.arange(copies), [0, 0, 2 * np.pi / copies])).as_matrix()
    return [Transform(turn, np.zeros(3)).move(chain) for turn in turns]


@pytest.mark.parametrize("copies", [2, 3, 5, 12])
def test_shuffled_copies_are_matched(copies):
    chains = ring("1a7g", copies) + ring("1a8o", copies, 22)
    target, native = assemble(chains)
    rng = np.random.default_rng(copies)
    order = np.r_[np.roll(np.arange(copies), 1), copies + rng.permutation(copies)]
    model = turned(jittered(assemble([chains[index] for index in order])[1], 0.3))
    matched = match_chains(model, native, target)
    assert compare(matched, native).rmsd < 0.6
    np.testing.assert_array_equal(matched.position, np.arange(len(target)))
    for name, chain in zip(matched.chain_names, chains_of(matched), strict=True):
        np.testing.assert_array_equal(chain.xyz, chains_of(model)[model.chain_names.index(name)].xyz)


@pytest.mark.parametrize("copies", [3, 6])
def test_copies_are_matched_when_one_is_absent_and_another_partial(copies):
    chains = ring("1a7g", copies)
    target, native = assemble(chains)
    _, model = assemble(chains[::-1])
    model = turned(model.take(model.position >= target.starts[1] + 30))
    assert compare(match_chains(model, native, target), native).rmsd < 0.01
    assert compare(model, match_chains(native, model, target)).rmsd < 0.01


@pytest.mark.parametrize(("name", "expected"), [("4zhl", 0.736), ("1a7g_dimer", 0.797)])
def test_dockq_equals_the_dockq_packages(name, expected):
    """The expected values are what DockQ 2.1.3 gives on the same coordinates."""
    native = fixture(name)
    assert dockq(turned(shifted(native, [1, 2, -1.5], native.chain == 1)), native) == pytest.approx(expected, abs=0.002)


def test_dockq_runs_from_one_to_zero():
    native = fixture("4zhl")
    assert dockq(turned(native), native) == pytest.approx(1)
    assert dockq(shifted(native, [200, 0, 0], native.chain == 1), native) < 0.01
    assert dockq(native.take(native.chain == 0), native) == 0
    assert interface_dockq(shifted(native, [3, 0, 0], native.chain == 1), native)[0].ligand_rmsd == pytest.approx(3)


def test_dockq_is_empty_without_an_interface_or_a_backbone():
    assert np.isnan(dockq(fixture("1a7g"), fixture("1a7g")))
    assert np.isnan(dockq(only(fixture("4zhl"), [1]), fixture("4zhl")))


def test_a_trace_has_much_the_same_interface():
    model = fixture("1a7g_dimer")
    (complete,), (trace,) = find_interfaces(model), find_interfaces(only(model, [1]))
    assert complete.chains == trace.chains == (0, 1)
    assert np.isin(complete.rows, trace.rows).mean() > 0.7
    assert find_interfaces(shifted(model, [99, 0, 0], model.chain == 1)) == []


@pytest.mark.parametrize("worst", [20, 60])
def test_ipsae_follows_version_4_of_its_definition(worst):
    model = fixture("1a7g_dimer")
    pae = np.random.default_rng(0).uniform(1, worst, (len(model), len(model))).astype(np.float32)

    def residue(row, floor):
        errors = [error for error in pae[row, model.chain != model.chain[row]] if error < 10]
        d0 = max(floor, 1.24 * (max(len(errors), 26) - 15) ** (1 / 3) - 1.8)
        return np.mean([1 / (1 + (error / d0) ** 2) for error in errors])

    protein, nucleic = (max(residue(row, floor) for row in range(len(model))) for floor in (1, 2))
    np.testing.assert_allclose(pair_ipsae(model, pae), [[0, protein], [protein, 0]], atol=1e-5)
    assert ipsae_between(model.chain, np.array([False, True]), pae)[1, 0] == pytest.approx(nucleic, abs=1e-5)
    assert not pair_ipsae(model, pae + 10).any()


def test_an_assembly_is_judged_by_the_interfaces_that_hold_it_together():
    row = [[0, 0.9, 0, 0], [0.9, 0, 0.6, 0.1], [0, 0.6, 0, 0.9], [0, 0.1, 0.9, 0]]
    halves = [[0, 0.9, 0, 0], [0.9, 0, 0, 0], [0, 0, 0, 0.9], [0, 0, 0.9, 0]]
    np.testing.assert_allclose(assembly_mean(np.array([row, halves, np.full((4, 4), np.nan)])), [0.8, 0.6, np.nan])
