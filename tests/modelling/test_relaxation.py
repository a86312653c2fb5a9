from dataclasses import replace

import numpy as np

from qa_gui.modelling.relaxation import FIXED, Forces, relax
from qa_gui.modelling.torsions import set_torsions
from qa_gui.structure.phi_psi import FAVOURED, ramachandran
from qa_gui.structure.superposition import rmsd


def shaken(model):
    noise = np.random.default_rng(0).normal(0, 0.2, model.xyz.shape) * model.present[..., None]
    return replace(model, xyz=(model.xyz + noise).astype(np.float32))


def test_a_shaken_structure_regains_its_geometry_where_it_is(native, assert_sound):
    relaxed = relax(shaken(native), linked=native.linked)
    assert_sound(relaxed)
    assert rmsd(relaxed.ca, native.ca) < 0.5


def test_fixed_residues_do_not_move(native):
    model = shaken(native)
    relaxed = relax(model, hold=np.where(np.arange(len(model)) < 40, FIXED, 0.3))
    assert np.array_equal(relaxed.xyz[:40], model.xyz[:40])
    assert not np.array_equal(relaxed.xyz[40:], model.xyz[40:])


def test_disulphides_get_their_length_and_are_not_pushed_apart(protease):
    def bridges(model):
        sulphur = model.xyz[np.array(list(model.sequence)) == "C", 5]
        return np.sum(np.abs(np.linalg.norm(sulphur[:, None] - sulphur, axis=-1) - 2.04) < 0.12) // 2

    assert bridges(relax(protease)) == 5


def test_a_residue_is_drawn_into_a_favoured_region_only_if_that_is_asked_for(native):
    piece = native.take(np.arange(38, 45))
    bent = set_torsions(piece, np.array([3]), *np.radians([-150.0, -110.0]))
    free, drawn = (relax(bent, hold=0.01, steps=300, forces=Forces(favour=each, strictness=0.1)) for each in (0, 6))
    assert ramachandran(drawn).regions[3] == FAVOURED != ramachandran(free).regions[3]
