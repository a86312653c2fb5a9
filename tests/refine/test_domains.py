import numpy as np

from qa_gui.io.parsing import read_model
from qa_gui.modelling.torsions import set_torsions
from qa_gui.refine.aligned_pool import AlignedPool
from qa_gui.refine.domains import displaced_domains
from tests.small_pools import FIXTURES


def against(model, better):
    rows = np.tile(np.arange(len(model)), (2, 1))
    quality = np.ones(rows.shape) * [[0.6], [0.8]]
    return AlignedPool(np.arange(2), [model, better], rows, np.stack([model.ca, better.ca]), quality, np.full(2, 0.5))


def test_a_part_swung_about_a_hinge_is_a_displaced_domain_and_an_unfolded_part_is_not():
    native = read_model(FIXTURES / "4zhl.pdb").take(np.arange(247))
    (domain,) = displaced_domains(against(set_torsions(native, np.array([170]), 1.0, 0.5), native))
    assert 165 < domain.start < 180 and domain.stop > 235
    assert displaced_domains(against(set_torsions(native, np.arange(170, 246), -2.1, 2.3), native)) == []
