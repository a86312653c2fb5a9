from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from scipy.spatial.distance import cdist, cosine, euclidean

from qa_gui.matching.pools import read_pools
from qa_gui.scores.papers import cheng_features, rbf_inputs
from qa_gui.scores.papers.rbf_inputs import rbf_features
from qa_gui.scores.papers.rbf_network import RbfNetwork
from qa_gui.scores.subject import Context, Subject
from qa_gui.sequence.predict import predict_priors
from qa_gui.storage.resources import load_parameters
from qa_gui.structure.residues import CA, SLOTS
from tests.small_pools import FIXTURES, MODELS, NATIVE, score_of

NAMES = ("cheng", "rbf1", "rbf2")


def subjects(paths):
    [pool] = read_pools(paths)
    context = Context(pool.target, {"priors": predict_priors(pool.target, None)})
    return [Subject(entry.model, context) for entry in pool.entries]


@pytest.fixture(scope="module")
def pool():
    """Six decoys, then the native."""
    return subjects([*MODELS, NATIVE])


@pytest.fixture(scope="module")
def dimer():
    """With a gap."""
    [whole] = subjects([FIXTURES / "1a7g_dimer.pdb"])
    return Subject(whole.model.take(np.delete(np.arange(len(whole.model)), range(100, 110))), whole.context)


def total(name, subject, model=None):
    return score_of(name, subject if model is None else Subject(model, subject.context)).total


def test_the_14_features_follow_equations_6_to_9(dimer):
    model, priors = dimer.model, dimer.context.priors
    found = dict(zip(rbf_inputs.FEATURES, rbf_features(dimer), strict=True))
    assert len(found) == 14
    for state, name in enumerate(("helix", "strand", "coil")):
        chances = priors.secondary[model.position, state][dimer.secondary.states == state]
        assert found[f"secondary_{name}"] == pytest.approx(chances.mean(), abs=1 / len(chances))
    errors = (priors.accessibility[model.position] - dimer.accessibility) ** 2
    for name, letters in (("nonpolar", "AVLIMFGWP"), ("neutral", "STCNQY"), ("charged", "KRHDE")):
        expected = errors[[letter in letters for letter in model.sequence]].mean()
        assert found[f"accessibility_{name}"] == pytest.approx(expected, rel=0.03)
    distances = cdist(model.ca, model.ca)
    for row, limit in enumerate((6, 12)):
        counts = np.zeros((20, 20))
        for i, j in combinations(range(len(model)), 2):
            apart = model.chain[i] != model.chain[j] or model.position[j] - model.position[i] >= rbf_inputs.SEPARATION
            if apart and distances[i, j] < limit:
                counts[model.types[i], model.types[j]] += 1
        counts = (counts + counts.T - np.diag(counts.diagonal())) / counts.sum()
        for name, own in (("residues", counts.sum(axis=1)), ("pairs", counts[np.triu_indices(20)])):
            native = load_parameters("native_contacts")[name][row]
            assert found[f"{name}{limit}_distance"] == pytest.approx(euclidean(own, native))
            assert found[f"{name}{limit}_cosine"] == pytest.approx(1 - cosine(own, native))


def test_chengs_contact_features_match_dense_maps_of_each_chain(dimer):
    model, priors = dimer.model, dimer.context.priors
    found = dict(zip(cheng_features.FEATURES, cheng_features.cheng_agreement(dimer).features, strict=True))
    places = np.arange(len(dimer.context.target))
    separation = np.abs(places[:, None] - places)
    counted = (separation >= 6) & (dimer.context.target.chain[:, None] == dimer.context.target.chain)
    own = np.ix_(model.position, model.position)
    for limit in (8, 12):
        predicted = np.kron(np.eye(2), priors.pairs[0].closer_than(limit)) * counted
        contacts = (cdist(model.ca, model.ca) < limit) & counted[own]
        assert found[f"contact{limit}_probability"] == pytest.approx(predicted[own][contacts].mean(), rel=0.01)
        numbers = contacts.sum(axis=1), predicted.sum(axis=1)[model.position]
        assert found[f"contact{limit}_number_correlation"] == pytest.approx(np.corrcoef(*numbers)[0, 1], abs=1e-4)
        orders = (contacts * separation[own]).sum(axis=1), (predicted * separation).sum(axis=1)[model.position]
        assert found[f"contact{limit}_order_cosine"] == pytest.approx(1 - cosine(*orders), abs=1e-4)


@pytest.mark.parametrize("source", ["esm", "builtin"])
def test_the_shipped_networks_have_35_gaussian_nodes_summed_as_in_equation_12(source):
    network = RbfNetwork.shipped("rbf2", source)
    assert network.centres.shape == RbfNetwork.shipped("rbf1", source).centres.shape == (35, 14)
    distances = np.linalg.norm(0.5 * network.relevance - network.centres, axis=1)
    expected = network.weights @ np.exp(-(distances**2) / (2 * network.widths**2))
    assert network(network.mean[None] + 0.5 * network.spread)[0] == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("name", NAMES)
def test_the_native_beats_a_wrong_fold_with_all_its_atoms_or_as_a_trace(pool, name):
    wrong, native = pool[1], pool[-1]
    assert total(name, native) > total(name, wrong)
    kept = np.arange(SLOTS) == CA
    traces = [
        replace(s.model, xyz=s.model.xyz * kept[:, None], present=s.model.present & kept) for s in (native, wrong)
    ]
    assert total(name, native, traces[0]) > total(name, wrong, traces[1])


@pytest.mark.parametrize("name", NAMES)
def test_leaving_residues_out_never_gains(pool, name):
    for subject in pool:
        rows, whole = np.arange(len(subject.model)), score_of(name, subject)
        worst_first = np.argsort(whole.residues)
        for gone in (rows[:3], rows[-8:], rows[20:45], worst_first[:5], worst_first[:30], rows[1:]):
            assert total(name, subject, subject.model.take(np.delete(rows, gone))) < whole.total


@pytest.mark.parametrize("name", NAMES)
def test_turning_and_moving_a_model_changes_nothing(pool, name):
    model = pool[0].model
    turn = np.linalg.qr(np.random.default_rng(0).normal(size=(3, 3)))[0]
    xyz = ((model.xyz @ (turn * np.linalg.det(turn)) + 40) * model.present[..., None]).astype(np.float32)
    assert total(name, pool[0], replace(model, xyz=xyz)) == pytest.approx(total(name, pool[0]), abs=1e-3)
