from itertools import product

import numpy as np
import pytest

from qa_gui.scores.papers.hmm.model import Hmm
from qa_gui.scores.papers.hmm.paths import best_path, forward, posteriors


@pytest.fixture(params=range(4))
def tiny(request):
    """An HMM of 3 states, 6 residues with a chain break, and the likelihood of each of the 729 paths."""
    rng = np.random.default_rng(request.param)
    hmm = Hmm(rng.dirichlet(np.ones(3)), *(rng.dirichlet(np.ones(width), 3) for width in (3, 17, 21, 20)))
    emissions, linked = rng.lognormal(size=(6, 3)), np.array([False, True, True, True, True, True])
    linked[request.param + 2] = False
    paths = np.array(list(product(range(3), repeat=6)))
    chances = np.ones(len(paths))
    for t in range(6):
        step = hmm.transitions[paths[:, t - 1], paths[:, t]] if linked[t] else hmm.initial[paths[:, t]]
        chances *= step * emissions[t, paths[:, t]]
    return (hmm, emissions, linked), paths, chances


def test_the_forward_likelihood_is_the_sum_over_all_paths(tiny):
    case, _, chances = tiny
    assert forward(*case)[0].prod() == pytest.approx(chances.sum(), rel=1e-12)


def test_the_best_path_is_the_likeliest_of_all(tiny):
    case, paths, chances = tiny
    states, factors = best_path(*case)
    assert list(states) == list(paths[chances.argmax()])
    assert factors.prod() == pytest.approx(chances.max(), rel=1e-12)


def test_posteriors_are_averages_over_all_paths(tiny):
    case, paths, chances = tiny
    _, states, transitions = posteriors(*case)
    visits = np.eye(3)[paths]
    assert np.allclose(states, np.average(visits, axis=0, weights=chances))
    steps = np.einsum("pti,ptj,t->pij", visits[:, :-1], visits[:, 1:], case[2][1:])
    assert np.allclose(transitions, np.average(steps, axis=0, weights=chances))


def test_a_long_chain_neither_overflows_nor_underflows(tiny):
    (hmm, emissions, _), _, _ = tiny
    long, linked = np.tile(emissions, (1000, 1)), np.arange(6000) > 0
    for scale in (1e-9, 1e9):
        assert np.allclose(forward(hmm, long * scale, linked)[0], forward(hmm, long, linked)[0] * scale, atol=0)
        assert (best_path(hmm, long * scale, linked)[0] == best_path(hmm, long, linked)[0]).all()
