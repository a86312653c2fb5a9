import numpy as np
import pytest

from qa_gui.errors import InputError
from qa_gui.io.parsing import read_model
from qa_gui.sequence.predict import LONGEST_CHAIN, predict_priors
from qa_gui.sequence.priors import DISTANCE_BINS, DISTANCE_EDGES, PARTNERS, PairPriors
from qa_gui.structure.accessibility import relative_accessibility
from qa_gui.structure.dssp import assign_secondary
from qa_gui.structure.target import Target
from tests.small_pools import FIXTURES

NATIVE = read_model(FIXTURES / "1a7g.pdb")


def test_builtin_priors_follow_an_experimental_structure():
    priors = predict_priors(Target((NATIVE.sequence,)), None)
    assert (priors.secondary.argmax(axis=1) == assign_secondary(NATIVE).states).mean() > 0.55
    assert np.corrcoef(priors.accessibility, relative_accessibility(NATIVE))[0, 1] > 0.4
    near = np.linalg.norm(NATIVE.ca[:, None] - NATIVE.ca, axis=-1) < 12
    apart = np.triu(np.ones_like(near), 12)
    chances = priors.pairs[0].closer_than(12)
    assert chances[near & apart].mean() > 1.2 * chances[~near & apart].mean()


def test_identical_chains_share_their_predictions():
    priors = predict_priors(Target((NATIVE.sequence, "G", NATIVE.sequence)), None)
    assert priors.pairs[0] is priors.pairs[2]
    np.testing.assert_array_equal(priors.secondary[: len(NATIVE)], priors.secondary[len(NATIVE) + 1 :])


def test_an_overlong_chain_is_refused():
    with pytest.raises(InputError, match="limit"):
        predict_priors(Target(("A" * (LONGEST_CHAIN + 1),)), None)


def test_a_residue_keeps_its_nearest_partners_and_says_nothing_of_the_others():
    apart = np.linalg.norm(NATIVE.ca[:, None] - NATIVE.ca, axis=-1)
    maps = np.eye(DISTANCE_BINS, dtype=np.float32)[np.digitize(apart, DISTANCE_EDGES)]
    pairs = PairPriors.from_maps(maps, apart * 0)
    first, second = np.triu_indices(len(NATIVE), 2)
    found = pairs.distances_of(first, second)
    known = ~np.isnan(found[:, 0])
    assert pairs.partners.shape == (len(NATIVE), PARTNERS)
    assert known[apart[first, second] < 15].all() and not known.all()
    np.testing.assert_array_equal(found[known], maps[first, second][known])
