"""ipSAE (Dunbrack 2025): an ipTM from only the residue pairs that the predictor is sure of.

Unlike ipTM, it does not fall when a chain has tails or domains that take no part in the binding.
"""

import numpy as np

from qa_gui.arrays import Bools, Floats, Ints
from qa_gui.structure.gdt import tm_scale
from qa_gui.structure.model import Model

PAE_CUTOFF = 10.0
"""Å."""
_LEAST_SCALE, _LEAST_NUCLEIC_SCALE = 1.0, 2.0
"""Å: the floor of d0 in version 4 of the author's script. Proteins reach it at 26 partners."""


def pair_ipsae(model: Model, pae: Floats) -> Floats:
    """`ipsae_between` a model's chains, from its (L, L) PAE. `interfaces.assembly_mean` makes one figure of it."""
    return ipsae_between(model.chain, np.zeros(len(model.chain_names), bool), pae)


def mean_pae(model: Model, pae: Floats) -> Floats:
    """(chains, chains), Å: the mean between two chains' residues, both ways round. Also called pae_interaction."""
    members = (model.chain == np.arange(len(model.chain_names))[:, None]).astype(np.float32)
    shares = members / np.maximum(members.sum(axis=1, keepdims=True), 1)
    means = shares @ pae @ shares.T
    return (means + means.T) / 2


def ipsae_between(chain: Ints, is_nucleic: Bools, pae: Floats) -> Floats:
    """(chains, chains), symmetric, 0 to 1.

    chain: (n,) for each amino acid and nucleotide, an index into the (chains,) `is_nucleic`.
    pae: (n, n), Å, with the aligned residue as its row.
    """
    directed = np.zeros((len(is_nucleic),) * 2)
    for scored in np.unique(chain):
        errors = pae[:, chain == scored]
        sure = errors < PAE_CUTOFF
        partners = sure.sum(axis=1)
        least = np.where(is_nucleic[chain] | is_nucleic[scored], _LEAST_NUCLEIC_SCALE, _LEAST_SCALE)
        scales = np.maximum(tm_scale(partners), least).astype(np.float32)
        sums = np.sum(1 / (1 + (errors / scales[:, None]) ** 2), axis=1, where=sure)
        np.maximum.at(directed[scored], chain, sums / np.maximum(partners, 1))
    np.fill_diagonal(directed, 0)
    return np.maximum(directed, directed.T)
