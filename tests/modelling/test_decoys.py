import numpy as np
import pytest
from numpy.random import default_rng

from qa_gui.modelling.decoys.generator import damaged_model, homology_model, wrong_fold
from qa_gui.modelling.decoys.templates import Templates
from qa_gui.structure.comparison import compare
from qa_gui.structure.dssp import COIL, assign_secondary


@pytest.fixture(scope="module")
def templates(protease):
    return Templates([protease, protease.take(np.arange(100, 200))])


def test_more_damage_gives_worse_models_that_are_still_sound(native, templates, assert_sound):
    accuracy = []
    for damage in (0.0, 0.4, 1.0):
        decoys = [damaged_model(native, templates, default_rng(seed), damage) for seed in range(4)]
        for decoy in decoys:
            assert_sound(decoy)
            assert decoy.ca.var(axis=0).sum() < 1.3**2 * native.ca.var(axis=0).sum()
        accuracy.append(np.mean([compare(decoy, native).gdt_ts for decoy in decoys]))
    assert accuracy[0] > 0.95 > accuracy[1] > 0.65 > accuracy[2]


def test_a_wrong_fold_has_the_sequence_and_some_secondary_structure(native, templates):
    decoy = wrong_fold(native, templates, default_rng(0))
    assert decoy.sequence == native.sequence
    assert decoy.linked[1:].all()
    assert compare(decoy, native).gdt_ts < 0.35
    assert np.mean(assign_secondary(decoy).states != COIL) > 0.15


def test_threading_builds_the_loop_that_the_relative_lacks(native, templates, assert_sound):
    relative = native.take(np.r_[0:38, 45 : len(native)])
    model = homology_model(native, relative, templates, default_rng(0), 0.0)
    assert_sound(model)
    assert compare(model, native).gdt_ts > 0.85
