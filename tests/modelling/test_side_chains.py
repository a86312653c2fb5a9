from dataclasses import replace

import numpy as np

from qa_gui.modelling.side_chains import pack_side_chains
from qa_gui.structure.angles import dihedral
from qa_gui.structure.residues import CB, HAS_SLOT, SLOTS


def test_packing_a_bare_backbone_recovers_most_first_chi_angles(protease):
    backbone = protease.present & (np.arange(SLOTS) < CB)
    packed = pack_side_chains(replace(protease, present=backbone, xyz=protease.xyz * backbone[..., None]))
    assert np.array_equal(packed.present, HAS_SLOT[protease.types])
    rows = protease.present[:, CB + 1]
    true, built = (dihedral(*model.xyz[rows][:, [0, 1, 4, 5]].swapaxes(0, 1)) for model in (protease, packed))
    assert np.mean(np.cos(true - built) > np.cos(np.radians(40))) > 0.7


def test_residues_that_are_not_chosen_stay(native):
    chosen = np.arange(len(native)) < 20
    assert np.array_equal(pack_side_chains(native, chosen).xyz[20:], native.xyz[20:])
