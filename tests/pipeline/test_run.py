import subprocess
import sys
import threading
import time

import gemmi
import numpy as np
import pytest

from qa_gui.errors import Cancelled, InputError
from qa_gui.pipeline.run import assess, assess_groups
from qa_gui.scores import priors
from qa_gui.scores.declarations import ENERGIES
from qa_gui.scores.registry import known_columns, shipped_steps
from qa_gui.scores.steps import Output, Step
from qa_gui.sequence.download import EsmUnavailable
from tests.small_pools import FIXTURES, MODELS, NATIVE, OFFLINE, assert_same_scores, copy_models, demo, write_dimers

QUICK = OFFLINE.replace(scores=("dfire",))


def as_step(compute):
    return Step("watching", "model", compute, always=True)


def test_every_registered_score_has_a_column_and_a_good_model_comes_first():
    assessment = demo()
    assert {name for name, column in known_columns().items() if column.priority > 5} - {
        "region",
        "interface",
        "interface_single",
    } <= set(assessment.values)
    assert assessment.entries[assessment.order[0]].name in ("model_19.pdb.gz", "model_23.pdb.gz")
    assert (np.diff(assessment.values[assessment.ranked_by][assessment.order]) <= 0).all()
    assert all(assessment.local[track.name].shape == (6, 72) for track in assessment.tracks)


def test_a_models_histogram_has_its_peak_at_r_top():
    counts = np.bincount(demo().sampled_ranks(2))
    assert (counts.argmax(), counts.max() / 1000) == (demo().values["r_top"][2], demo().values["f_top"][2])


def test_the_types_import_without_the_heavy_libraries():
    code = "import sys, qa_gui.project.project, qa_gui.export.formats; print({'numba', 'scipy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=FIXTURES.parents[1], text=True) == "set()\n"


def test_only_the_named_scores_are_computed_and_the_named_one_ranks(monkeypatch):
    monkeypatch.setattr(priors, "predict_priors", None)
    energies = [name for name, column in known_columns().items() if column.group == ENERGIES]
    assessment = assess(MODELS, OFFLINE.replace(scores=energies))
    assert {column.name for column in assessment.columns} == {"rank", "model", "coverage", *energies}
    assert assessment.order[0] == np.argmin(demo().values[assessment.ranked_by])
    assert assessment.priors is None


@pytest.mark.parametrize(
    "name", [step.columns[0].name for step in shipped_steps().values() if step.columns and not step.always]
)
def test_a_step_declares_all_that_it_needs(name, tmp_path):
    pool = write_dimers(tmp_path)
    alone = assess([pool], OFFLINE.replace(scores=(name,)))
    assert not alone.problems
    assert_same_scores(assess([pool], OFFLINE), alone, skip=["rank"], tolerance=1e-6)


def test_a_mistyped_score_gets_a_suggestion():
    with pytest.raises(InputError, match="Did you mean dfire"):
        assess(MODELS, OFFLINE.replace(scores=("dfier",)))


def test_builtin_priors_serve_when_esm_cannot_be_had_and_the_user_is_told(monkeypatch):
    def unavailable(folder, progress):
        raise EsmUnavailable("There is no network")

    monkeypatch.setattr(priors, "esm_weights", unavailable)
    assessment = assess(MODELS[:1], OFFLINE.replace(priors="esm"))
    assert assessment.priors_source == "builtin"
    assert "There is no network" in assessment.notes[0]


def test_a_model_that_fails_is_listed_and_the_rest_are_scored(register):
    unlucky = demo().entries[1].model.xyz

    def fragile(subject):
        if np.array_equal(subject.model.xyz, unlucky):
            raise ZeroDivisionError("odd")
        return Output()

    register(as_step(fragile))
    assessment = assess(MODELS, QUICK)
    assert [(p.name, p.ranked, "ZeroDivisionError" in p.cause) for p in assessment.problems] == [
        ("model_06.pdb.gz", False, True)
    ]
    np.testing.assert_allclose(assessment.values["dfire"], np.delete(demo().values["dfire"], 1))


def test_rows_appear_as_they_finish_and_cancel_stops_the_threads(register):
    first_shown, measured, snapshots = threading.Event(), [], []

    def held_back(subject):
        measured.append(subject)
        if len(measured) == 2:
            first_shown.wait(30)
        return Output()

    def show(snapshot):
        snapshots.append(snapshot)
        if snapshot.scored.any():
            raise Cancelled

    register(as_step(held_back))
    with pytest.raises(Cancelled):
        assess(MODELS, QUICK, on_rows=show)
    first_shown.set()
    while any(thread.name.startswith("decoylens") for thread in threading.enumerate()):
        time.sleep(0.01)
    assert [snapshot.scored.sum() for snapshot in snapshots] == [0, 1]
    assert np.isfinite(snapshots[1].values["dfire"]).tolist() == [True] + [False] * 5
    assert snapshots[1].values["model"][snapshots[1].order[0]] == "model_01.pdb.gz"
    assert len(measured) <= 3


def test_a_ca_trace_has_empty_all_atom_energies_and_is_still_ranked(tmp_path):
    structure = gemmi.read_structure(str(NATIVE))
    gemmi.Selection("/*/*/*/CA").remove_not_selected(structure)
    structure.write_pdb(str(tmp_path / "trace.pdb"))
    assessment = assess([tmp_path], OFFLINE)
    assert np.isnan(assessment.values["dfire"][0])
    assert np.isfinite(assessment.values[assessment.ranked_by][0])


def test_different_sequences_are_grouped_or_else_named(tmp_path):
    copy_models(tmp_path, [*MODELS[:3], FIXTURES / "1a8o.pdb"])
    (tmp_path / "again.pdb").write_bytes((FIXTURES / "1a8o.pdb").read_bytes())
    overview = assess_groups([tmp_path], QUICK).summaries
    assert [(row.models, row.residues) for row in overview] == [(3, 72), (2, 70)]
    assert overview[0].score == pytest.approx(demo().values["dfire"][:3].min())
    assert {problem.name for problem in assess([tmp_path], QUICK).problems} == {"1a8o.pdb", "again.pdb"}


def test_a_users_column_never_replaces_one_of_ours(tmp_path):
    (tmp_path / "mine.csv").write_text("model,dfire,remark\nmodel_01.pdb.gz,7,keep\nmodel_06.pdb.gz,8,drop\n")
    assessment = assess(MODELS[:2], QUICK.replace(columns=tmp_path / "mine.csv"))
    assert assessment.values["user_dfire"].tolist() == [7, 8]
    assert assessment.values["remark"].tolist() == ["keep", "drop"]
    np.testing.assert_allclose(assessment.values["dfire"], demo().values["dfire"][:2])


def test_a_complex_is_ranked_by_its_interface_and_compared_by_dockq(tmp_path):
    settings = OFFLINE.replace(native=FIXTURES / "1a7g_dimer.pdb", region="A/B")
    assessment = assess([write_dimers(tmp_path)], settings)
    values = assessment.values
    assert assessment.order.tolist() == [0, 1, 2]
    assert (values["region"] == values["interface_A_B"]).all()
    assert values["p_correct"][2] == values["ipsae"][2] == 0 < values["ipsae"][1] < values["ipsae"][0]
    assert values["dockq"][0] == pytest.approx(1, abs=1e-3)
