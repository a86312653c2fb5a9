"""ipSAE (Dunbrack 2025): an ipTM from only the residue pairs that the predictor is sure of.

Unlike ipTM, it does not fall when a chain has tails or domains that take no part in the binding.
"""

import numpy as np

from qa_gui.arrays import Floats
from qa_gui.structure.gdt import tm_scale
from qa_gui.structure.model import Model

PAE_CUTOFF = 10.0
"""Å."""
_FEWEST_RESIDUES = 27
"""With fewer partners than this, d0 stays at about 1 Å."""


def pair_ipsae(model: Model, pae: Floats) -> Floats:
    """(chains, chains), symmetric, 0 to 1, from the (L, L) PAE in Å with the aligned residue as its row.

    `interfaces.assembly_mean` makes one figure of it.
    """
    count = len(model.chain_names)
    directed = np.zeros((count, count))
    for chain in np.unique(model.chain):
        errors = pae[:, model.chain == chain]
        sure = errors < PAE_CUTOFF
        partners = sure.sum(axis=1)
        scales = tm_scale(np.maximum(partners, _FEWEST_RESIDUES)).astype(np.float32)
        sums = np.sum(1 / (1 + (errors / scales[:, None]) ** 2), axis=1, where=sure)
        np.maximum.at(directed[chain], model.chain, sums / np.maximum(partners, 1))
    np.fill_diagonal(directed, 0)
    return np.maximum(directed, directed.T)
