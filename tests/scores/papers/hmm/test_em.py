from dataclasses import replace

import numpy as np
import pytest

from qa_gui.io.parsing import read_model
from qa_gui.scores.papers.hmm.em import information_criteria, starting_hmm, train
from qa_gui.scores.papers.hmm.emission import Observations, join, observe
from qa_gui.scores.papers.hmm.model import default_counts, shipped_hmm
from qa_gui.sequence.profiles import COMPOSITION, MEAN_INDEL, pseudocount_profile
from qa_gui.structure.alphabet import LETTERS, MEANS


@pytest.fixture(scope="module")
def chains(fixtures):
    models = [read_model(fixtures / name) for name in ("1a7g.pdb", "1a8o.pdb", "4zhl.pdb")]
    return join([observe(model, pseudocount_profile(model.types)) for model in models])


@pytest.fixture(scope="module")
def two_shapes():
    """Runs of helix and strand that switch at one residue in ten, with nothing to learn from the sequence."""
    rng, length = np.random.default_rng(0), 3000
    strand = np.cumsum(rng.random(length) < 0.1) % 2 == 1
    triplets = MEANS[np.where(strand, LETTERS.index("E"), LETTERS.index("H"))] + rng.normal(0, 0.02, (length, 3))
    flat = np.tile(COMPOSITION, (length, 1)), np.full(length, MEAN_INDEL)
    return Observations(triplets, np.zeros(length, int), np.arange(length) > 0, *flat)


@pytest.mark.parametrize("states", [3, 17, 20])
def test_em_never_lowers_the_likelihood(chains, states):
    history = train(starting_hmm(states), chains, steps=40).log_likelihoods
    assert np.diff(history).min() > -1e-8
    assert history[-1] > history[0] + 0.5 * len(chains)


def test_default_chains_keep_training_monotone_and_hold_it_near_the_shipped_hmm(chains):
    shipped, moved = shipped_hmm("sequence"), []
    for defaults in (2, 200):
        training = train(shipped, chains, default_counts("sequence") * defaults, steps=10)
        assert np.diff(training.log_likelihoods).min() > -1e-8
        moved.append(np.abs(training.hmm.transitions - shipped.transitions).mean())
    assert 0 < 10 * moved[1] < moved[0]


def test_em_recovers_the_process_that_made_the_data(two_shapes):
    hmm = train(starting_hmm(2), two_shapes).hmm
    assert {LETTERS[gaussian] for gaussian in hmm.shapes.argmax(axis=1)} == {"H", "E"}
    assert np.diag(hmm.transitions) == pytest.approx([0.9, 0.9], abs=0.03)


def test_bic_finds_the_true_number_of_states(two_shapes):
    criteria = information_criteria(two_shapes, [1, 2, 4])
    assert min(criteria, key=criteria.get) == 2


def test_residues_without_angles_can_be_trained_on(chains):
    blind = replace(chains, triplets=np.full_like(chains.triplets, np.nan))
    assert np.isfinite(train(starting_hmm(), blind, steps=3).log_likelihoods).all()
