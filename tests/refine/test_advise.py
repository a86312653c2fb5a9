from dataclasses import replace
from functools import cache

import gemmi
import numpy as np
import pytest

from qa_gui.errors import InputError
from qa_gui.evaluation.advice_accuracy import judge_advice
from qa_gui.io.parsing import read_model
from qa_gui.io.writing import pdb_text
from qa_gui.modelling.placement import rotations
from qa_gui.modelling.torsions import set_torsions
from qa_gui.pipeline.demo import demo_models
from qa_gui.pipeline.members import with_models, without_models
from qa_gui.pipeline.run import assess
from qa_gui.refine.advice import Action
from qa_gui.refine.advising import advise
from qa_gui.refine.aligned_pool import align_pool
from qa_gui.refine.following import follow_advice
from qa_gui.structure.superposition import Transform
from tests.small_pools import MODELS, NATIVE, OFFLINE, demo, write_dimers

MIDDLING = "model_01.pdb.gz"


@cache
def advice():
    return advise(demo(), demo().index(MIDDLING))


def advice_on(model):
    pool = with_models(demo(), {"new": model})
    return advise(pool, len(pool) - 1)


def test_grafts_bring_a_middling_model_nearer_to_the_native_without_a_break():
    outcome = judge_advice(advice(), read_model(NATIVE))
    assert outcome.gain > 0.01
    assert outcome.new_breaks == 0
    assert outcome.precision > 0.6


def test_a_graft_is_the_action_exactly_where_a_gain_is_expected():
    for segment in advice().segments:
        assert (segment.action == Action.GRAFT) == (segment.graft is not None)
        assert segment.reasons[0].startswith("Probably")
        assert MIDDLING not in [donor.name for donor in segment.donors]
    assert all(graft.expected_gain > 0 for graft in advice().grafts)


def test_the_hybrid_joins_the_pool_and_scores_higher():
    pool = follow_advice(demo(), advice()).assessment
    assert len(pool) == len(demo()) + 1
    assert pool.values[pool.main_track][-1] > pool.values[pool.main_track][advice().index]


def test_advice_is_the_same_for_a_moved_and_renumbered_model(tmp_path):
    move = Transform(rotations(np.array([1.0, 2, 3]), np.array(2.0)), np.array([30.0, -20, 5]))
    model = move.move(advice().model)
    (tmp_path / "moved.pdb").write_text(pdb_text(replace(model, number=model.number + 100, chain_names=("Q",))))
    pool = assess([tmp_path / "moved.pdb", *(path for path in MODELS if path.name != MIDDLING)], OFFLINE)
    moved = advise(pool, [entry.name.endswith("moved.pdb") for entry in pool.entries].index(True))
    assert [s.label for s in moved.segments] == [f"Q:{s.start + 101}-{s.stop + 100}" for s in advice().segments]
    assert [s.action for s in moved.segments] == [s.action for s in advice().segments]
    donors = [[(g.donor.name, g.donor.start, g.donor.stop) for g in each.grafts] for each in (moved, advice())]
    assert donors[0] == donors[1]
    # The file's rounding can send the graft's relaxation into a neighbouring minimum.
    assert moved.expected_gain == pytest.approx(advice().expected_gain, abs=0.01)


def test_an_unwound_helix_is_explained():
    unwound = advice_on(set_torsions(read_model(NATIVE), np.arange(54, 62), -2.1, 2.3))
    reasons = " ".join(reason for segment in unwound.segments for reason in segment.reasons)
    assert "where the sequence expects a helix" in reasons


def test_a_lone_model_gets_segments_but_no_graft():
    pool = without_models(demo(), [index for index in range(len(demo())) if index != 0])
    alone = advise(pool, 0)
    assert alone.segments and alone.hybrid is None
    with pytest.raises(InputError, match="No graft"):
        follow_advice(pool, alone)


def test_a_partial_trace_is_advised_on_without_gaining_atoms():
    model = advice().model.take(np.r_[3:30, 36:72])
    present = model.present & (np.arange(14) == 1)
    found = advice_on(replace(model, present=present, xyz=model.xyz * present[..., None]))
    assert found.segments
    assert all(segment.stop <= 27 or segment.start >= 27 for segment in found.segments)
    assert np.array_equal(found.hybrid.present, present)


def test_segments_of_a_complex_stay_within_their_chains(tmp_path):
    found = advise(assess([write_dimers(tmp_path)], OFFLINE), 2)
    assert {segment.label[0] for segment in found.segments} == {"A", "B"}
    assert all(len(set(found.model.chain[segment.rows])) == 1 for segment in found.segments)


def test_no_graft_runs_into_a_ligand(tmp_path):
    graft = advice().grafts[0]
    atoms = graft.model.xyz[graft.model.present]
    old = advice().model.xyz[advice().model.present]
    spot = atoms[np.linalg.norm(atoms[:, None] - old, axis=-1).min(axis=1).argmax()]
    structure = gemmi.read_pdb_string(pdb_text(advice().model))
    ion = gemmi.read_pdb_string(
        "HETATM    1 ZN    ZN A 200    {:8.3f}{:8.3f}{:8.3f}  1.00  0.00          ZN".format(*spot)
    )
    structure[0][0].add_residue(ion[0][0][0])
    structure.write_pdb(str(tmp_path / "bound.pdb"))
    pool = assess([tmp_path / "bound.pdb", *(path for path in MODELS if path.name != MIDDLING)], OFFLINE)
    bound = advise(pool, pool.index("bound.pdb"))
    hybrid = bound.hybrid or bound.model
    assert np.linalg.norm(old - spot, axis=1).min() > 2.4
    assert np.linalg.norm(hybrid.xyz[hybrid.present] - spot, axis=1).min() > 2.4


def test_a_pool_without_a_quality_estimate_is_refused():
    with pytest.raises(InputError, match="Advice needs"):
        advise(assess(MODELS[:2], OFFLINE.replace(scores=("dfire",))), 0)


def test_a_model_too_small_for_a_segment_gets_none():
    assert advice_on(advice().model.take(np.arange(3))).segments == ()


def test_another_binding_mode_does_not_count_as_a_misplaced_segment():
    pool = assess([demo_models(of_complex=True)], OFFLINE)
    aligned = align_pool(pool, int(pool.order[0]))
    model, is_second = aligned.models[0], aligned.model.chain == 1
    moved = replace(model, xyz=model.xyz + np.float32(30) * is_second[:, None, None])
    pair = replace(aligned, indices=aligned.indices[:2], models=[model, moved], origins=aligned.origins[:2])
    assert pair.distances(1).max() < 0.01
