import numpy as np

from qa_gui import api
from qa_gui.scores.evidence.likelihood import posterior, shifted
from tests.experiment_files import atoms_of, telling_links, write_links, write_map
from tests.small_pools import demo


def test_chances_follow_bayes_rule_and_the_best_fit_rises_only_to_the_leaders():
    estimates = np.array([0.8, 0.75, 0.7, 0.4])
    prior = (estimates / (1 - estimates)) ** 4
    prior /= prior.sum()
    likelihood = np.array([1, 5, 2, 0.1])
    shifts, chances = posterior(estimates, prior, np.log(likelihood))
    np.testing.assert_allclose(chances, prior * likelihood / (prior @ likelihood), atol=1e-3)
    assert shifted(estimates, shifts).argsort().tolist() == chances.argsort().tolist()

    shifts, chances = posterior(estimates, prior, np.array([0, 0, 0, 500.0]))
    after = shifted(estimates, shifts)
    assert chances[3] > 0.99 and 0.78 < after[3] < 0.85
    assert (np.diff(after[:3]) < 0).all()


def test_experiments_that_agree_share_their_effect(tmp_path):
    pool = demo()
    best, chosen = pool.order[[0, 3]]
    links = write_links(tmp_path / "links.csv", telling_links(pool, chosen, best, 16))
    values = api.revise(
        pool, restraints=links, map=write_map(tmp_path / "m.mrc", atoms_of(pool, chosen)), resolution=6
    ).values
    np.testing.assert_allclose(values["restraints_effect"] + values["map_effect"], values["evidence_effect"], atol=1e-9)
    assert 0.3 < values["map_effect"][chosen] / values["evidence_effect"][chosen] < 0.7
