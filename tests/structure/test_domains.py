from dataclasses import replace

import numpy as np
import pytest

from qa_gui.io.parsing import read_model
from qa_gui.structure.domains import NO_DOMAIN, split_domains
from tests.small_pools import FIXTURES


@pytest.fixture(scope="module")
def domain():
    return read_model(FIXTURES / "1a7g.pdb")


def test_a_compact_chain_is_one_domain_and_so_is_a_peptide(domain):
    assert set(split_domains(domain)) - {NO_DOMAIN} == {0}
    assert split_domains(domain.take(np.arange(8))).tolist() == [0] * 8


def test_two_folds_in_one_chain_are_two_domains(domain):
    twice = domain.take(np.tile(np.arange(len(domain)), 2))
    second = np.arange(len(twice)) >= len(domain)
    found = split_domains(replace(twice, xyz=twice.xyz + np.float32(60) * second[:, None, None]))
    assert (found == second).mean() > 0.9


def test_the_pae_overrules_contacts_and_leaves_out_a_tail(domain):
    parts = np.repeat([0, 1, NO_DOMAIN], [35, 35, len(domain) - 70])
    pae = np.where((parts == parts[:, None]) & (parts != NO_DOMAIN), 2.0, 25.0)
    assert (split_domains(domain, pae) != parts).sum() <= 2
