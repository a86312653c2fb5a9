from dataclasses import replace

import numpy as np
import pytest

from qa_gui import api
from qa_gui.export.refinement import export_advice
from qa_gui.io.writing import pdb_text
from qa_gui.modelling.torsions import set_torsions
from qa_gui.pipeline.members import with_models
from qa_gui.refine.advice import Action, Segment
from qa_gui.refine.aligned_pool import align_pool
from qa_gui.refine.expected_lddt import ExpectedLddt
from qa_gui.refine.following import grafted
from qa_gui.structure.residues import CB
from qa_gui.structure.superposition import fit_onto, rmsd
from tests.small_pools import FIXTURES, MODELS, NATIVE, demo, read_csv

SETTINGS = {"priors": "builtin", "cache": False, "jobs": 1}


def follow(pool, name, start, stop, action):
    segment = Segment(start, stop, f"A:{start + 1}-{stop}", 0.5, False, (), action, (), None)
    return api.follow(pool, api.advise(pool, name), segment)


def test_trim_cuts_the_end_off_and_gains_nothing_by_it():
    found = follow(demo(), MODELS[0].name, 64, 72, Action.TRIM)
    assert np.array_equal(found.after.model.xyz, found.before.model.xyz[:64])
    assert found.assessment.values["quality"][-1] <= demo().values["quality"][0]


def test_repack_frees_a_side_chain_and_leaves_the_backbone():
    model = api.read_model(NATIVE)
    row, xyz = model.sequence.index("K", 10), model.xyz.copy()
    neighbours = np.argsort(np.linalg.norm(model.ca - model.ca[row], axis=1))
    xyz[row, CB + 4] = model.ca[next(other for other in neighbours if abs(other - row) > 2)] + 0.5
    found = follow(with_models(demo(), {"bent": replace(model, xyz=xyz)}), "bent", row, row + 1, Action.REPACK)
    assert len(found.faults[0].severe_clashes) > 0 == len(found.faults[1].severe_clashes)
    assert found.shifts.max() < 0.4


def test_rebuild_brings_back_a_swung_end_and_moves_nothing_far_from_it():
    native = api.read_model(NATIVE)
    swung = set_torsions(native, np.array([64, 65]), -2.1, 2.3)
    found = follow(api.revise(with_models(demo(), {"swung": swung}), native=NATIVE), "swung", 63, 72, Action.REBUILD)
    before, after = found.assessment.values["lddt_ca"][-2:]
    assert after > before
    assert np.median(found.shifts) == 0


def test_a_rebuilt_loop_is_closed():
    found = follow(demo(), MODELS[0].name, 30, 37, Action.REBUILD)
    assert found.after.model.linked[1:].all()
    assert found.shifts[30:37].max() > 0.5 and found.expected_gain > 0


def test_a_chain_that_is_folded_alike_but_lies_elsewhere_is_moved_back(tmp_path):
    right = api.read_model(FIXTURES / "1a7g_dimer.pdb")
    for number in range(3):
        shaken = right.xyz + np.random.default_rng(number).normal(0, 0.2, (len(right), 1, 3)).astype(np.float32)
        (tmp_path / f"right_{number}.pdb").write_text(pdb_text(replace(right, xyz=shaken)))
    away = right.ca[right.chain == 1].mean(axis=0) - right.ca.mean(axis=0)
    (tmp_path / "apart.pdb").write_text(pdb_text(replace(right, xyz=right.xyz + right.chain[:, None, None] * away)))
    pool = api.rank(tmp_path, **SETTINGS)
    advice = api.advise(pool, "apart.pdb")
    assert advice.segments[0].action == Action.MOVE
    found = api.follow(pool, advice, advice.segments[0])
    before, after = (rmsd(fit_onto(m, right).apply(m.ca), right.ca) for m in (advice.model, found.after.model))
    assert after < 1 < 3 < before


def test_advice_on_another_pool_is_refused():
    advice = api.advise(demo())
    with pytest.raises(api.InputError, match="another pool"):
        api.follow(api.rank(MODELS, **SETTINGS), advice, advice.segments[0])


def test_a_tail_that_the_predictor_has_no_place_for_is_flexible_and_no_loop(tmp_path):
    native = api.read_model(NATIVE)
    plddt = np.where(np.arange(len(native)) < 54, 92.0, 20.0)
    for number in range(3):
        model = set_torsions(native, np.arange(53, 71), -2.1 + 0.3 * number, 2.3)
        (tmp_path / f"ranked_{number}.pdb").write_text(pdb_text(model, plddt))
    pool = api.rank(tmp_path, b_column="plddt", **SETTINGS)
    advice = api.advise(pool)
    (tail,) = (segment for segment in advice.segments if segment.stop > 60)
    assert (tail.flexible, tail.action, tail.donors, tail.stop) == (True, Action.TRIM, (), 72)
    assert "wrong:" not in " ".join(tail.reasons[1:]) and "away" not in " ".join(tail.reasons)
    export_advice(pool, advice, out := tmp_path / "advice")
    assert all(int(line.split()[2]) <= tail.start for line in (out / "rosetta.loops").read_text().splitlines())
    assert api.read_model(out / "trimmed.pdb").number.max() <= tail.start
    assert read_csv(out / "trimmed_domains.csv")[0]["file"] == "trimmed.pdb"


def test_a_graft_on_the_runner_up_does_not_pass_a_best_model_that_is_expected_to_be_better():
    best, middling = (demo().index(name) for name in ("model_23.pdb.gz", "model_01.pdb.gz"))
    quality = demo().values["quality"].copy()
    quality[middling] = quality[best] - 0.001
    pool = demo().with_output("close", api.Output({"quality": quality}))
    aligned = align_pool(pool, middling)
    expected, repair = ExpectedLddt(aligned), grafted(api.advise(pool, "model_01.pdb.gz"))
    assert expected.total(aligned.model) < expected.total(repair.model) < expected.total(pool.entries[best].model)
    assert repair.judged(aligned, expected).as_entry(pool.entries[middling]).expected_gain < 0.001 / 0.6
