import shutil
from dataclasses import replace

import gemmi
import numpy as np
import pytest

from qa_gui import api
from qa_gui.errors import InputError
from qa_gui.io.entry import GRAFT, Entry
from qa_gui.io.parsing import read_model
from qa_gui.io.writing import pdb_text
from qa_gui.pipeline.explaining import explain_model, panel_of
from qa_gui.pipeline.members import with_entries, with_models, with_paths, without_models
from qa_gui.pipeline.revise import revised_groups, with_settings
from qa_gui.pipeline.run import assess, assess_groups
from qa_gui.project.project import Project, open_project, save_project
from qa_gui.refine.advising import advise
from qa_gui.scores import subject
from qa_gui.scores.quality.pool_evidence import ChainPanel
from qa_gui.scores.subject import Subject
from tests.small_pools import FIXTURES, MODELS, NATIVE, OFFLINE, assert_same_scores, copy_models, demo, write_dimers

QUICK = OFFLINE.replace(scores=("consensus",))


def reopened(pool, folder):
    return open_project(save_project(Project((pool,)), folder / "pool")).groups[0]


@pytest.fixture
def measured(monkeypatch):
    """The models that are measured from here on."""
    demo()
    models, real = [], subject.assign_secondary
    monkeypatch.setattr(subject, "assign_secondary", lambda model: models.append(model) or real(model))
    return models


def test_added_paths_score_as_if_they_had_been_there_and_only_they_are_measured(measured):
    first = without_models(demo(), [4, 5])
    assert_same_scores(with_paths(first, MODELS[3:]), demo(), tolerance=1e-6)
    assert len(measured) == 2


def test_an_added_model_can_be_removed_again(measured):
    widened = with_models(demo(), {"model_01.pdb.gz": read_model(NATIVE)})
    assert widened.entries[-1].name == "model_01.pdb.gz (2)"
    assert_same_scores(without_models(widened, [6]), demo(), tolerance=1e-6)
    assert len(measured) == 1


@pytest.fixture
def compared(monkeypatch):
    """One item for each model that is judged against the references from here on."""
    demo()
    calls, real = [], ChainPanel.evidence
    monkeypatch.setattr(ChainPanel, "evidence", lambda *given: calls.append(1) or real(*given))
    return calls


def with_graft(pool, model):
    return with_entries(pool, [Entry("graft", model, source=GRAFT)])


def test_a_graft_is_judged_by_the_pool_and_changes_no_other_models_quality(compared, tmp_path):
    saved = reopened(demo(), tmp_path)
    graft = read_model(NATIVE)
    widened = with_graft(saved, graft)
    assert len(compared) == 1
    assert widened.values["source"].tolist() == [""] * 6 + [GRAFT]
    for name in ("quality", "consensus"):
        np.testing.assert_array_equal(widened.values[name][:6], demo().values[name])
    entry = widened.entries[6]
    expected, _ = panel_of(demo()).judge(Subject(graft, demo().context), entry.plddt)
    assert widened.values["quality"][6] == pytest.approx(expected, abs=1e-5)
    assert np.isfinite(without_models(widened, range(6)).values["quality"]).all()


def test_a_graft_has_no_vote_on_consensus_alone_or_on_interfaces(tmp_path):
    for pool, name in (
        (assess(MODELS, OFFLINE.replace(scores=("consensus",))), "consensus"),
        (assess([write_dimers(tmp_path)], OFFLINE), "interface"),
    ):
        model = pool.entries[0].model
        graft = replace(model, xyz=model.xyz * np.float32(1.05))
        np.testing.assert_array_equal(with_graft(pool, graft).values[name][:-1], pool.values[name])


def test_a_region_of_a_reopened_project_needs_no_comparison(compared, tmp_path):
    saved = reopened(demo(), tmp_path)
    settings = OFFLINE.replace(region="10-40")
    ranked = with_settings(saved, settings)
    assert not compared
    assert_same_scores(ranked, assess(MODELS, settings), tolerance=1e-6)


@pytest.mark.parametrize("removed", range(len(MODELS)))
def test_a_pool_less_a_model_scores_as_if_it_had_never_been_there(removed):
    rest = MODELS[:removed] + MODELS[removed + 1 :]
    assert_same_scores(without_models(demo(), [removed]), assess(rest, OFFLINE), tolerance=1e-6)


def test_another_reading_of_the_b_column_is_as_if_it_had_been_given_at_first(tmp_path):
    for path in MODELS[:3]:
        model = read_model(path)
        (tmp_path / path.stem).write_text(pdb_text(model, np.linspace(20, 95, len(model))))
    before, settings = assess([tmp_path], OFFLINE.replace(b_column="ignore")), OFFLINE.replace(b_column="plddt")
    after = with_settings(before, settings)
    assert (after.local["quality"] != before.local["quality"]).any(axis=1).all()
    assert_same_scores(after, assess([tmp_path], settings), tolerance=1e-6)


def test_templates_change_only_the_hmm_and_score_as_if_given_at_first(compared, tmp_path):
    shutil.copy(NATIVE, tmp_path)
    settings = OFFLINE.replace(templates=tmp_path)
    trained = with_settings(demo(), settings)
    assert not compared
    assert (trained.values["hmm_z"] != demo().values["hmm_z"]).all()
    fresh = assess(MODELS, settings)
    assert_same_scores(trained, fresh, tolerance=1e-6)
    assert trained.notes == fresh.notes
    assert_same_scores(with_settings(trained, OFFLINE), demo(), tolerance=1e-6)


def test_an_added_folder_with_the_same_names_is_told_apart(tmp_path):
    widened = with_paths(demo(), [copy_models(tmp_path / "rerun", MODELS[:1])])
    assert (widened.entries[-1].name, widened.entries[-1].copy_of) == ("rerun/model_01.pdb.gz", "model_01.pdb.gz")


def test_a_native_comes_and_goes_without_scoring_again(measured):
    compared = with_settings(demo(), OFFLINE.replace(native=NATIVE))
    assert compared.values["gdt_ts"][compared.index("model_19.pdb.gz")] > 0.9
    assert with_settings(compared, OFFLINE).columns == demo().columns
    assert not measured


def test_a_native_that_lies_among_the_models_leaves_the_ranking(tmp_path):
    native = shutil.copy(NATIVE, copy_models(tmp_path, MODELS[:2]))
    settings = OFFLINE.replace(scores=("consensus",))
    compared = with_settings(assess([tmp_path], settings), settings.replace(native=native))
    assert len(compared) == 2
    assert [(problem.name, problem.ranked) for problem in compared.problems] == [("native.pdb", False)]


def test_a_region_ranks_by_those_residues_alone(tmp_path):
    for name, start in (("bad_start", 0), ("bad_end", 56)):
        structure = gemmi.read_structure(str(NATIVE))
        rng = np.random.default_rng(0)
        for residue in structure[0][0][start : start + 16]:
            shift = gemmi.Position(*rng.normal(0, 4, 3))
            for atom in residue:
                atom.pos += shift
        structure.write_pdb(str(tmp_path / f"{name}.pdb"))
    pool = assess([tmp_path, *MODELS[3::2]], OFFLINE)
    start, end = (pool.index(f"{name}.pdb") for name in ("bad_start", "bad_end"))
    by_start, by_end = (with_settings(pool, OFFLINE.replace(region=text)) for text in ("A:1-16", "A:57-72"))
    assert by_start.values["rank"][start] == by_end.values["rank"][end] == 4
    assert_same_scores(with_settings(by_end, OFFLINE), pool, tolerance=1e-6)


def test_the_b_column_can_be_read_another_way(tmp_path):
    structure = gemmi.read_structure(str(NATIVE))
    for atom in structure[0].all():
        atom.atom.b_iso = 80
    structure.write_pdb(str(tmp_path / "model.pdb"))
    ignored = assess([tmp_path], OFFLINE.replace(b_column="ignore"))
    read = with_settings(ignored, OFFLINE.replace(b_column="plddt"))
    assert "plddt" not in ignored.values
    assert read.values["plddt"][0] == pytest.approx(0.8)


def from_another_release(assessment):
    older = {name: replace(each, edition="older", key="older") for name, each in assessment.results.items()}
    return assessment.with_results(older)


def test_another_releases_scores_are_neither_explained_nor_advised_on_as_ours(measured):
    older = from_another_release(demo())
    for use in (explain_model, advise):
        with pytest.raises(InputError, match="another release"):
            use(older, 0)
    assert not measured
    assert [s.label for s in api.advise(older).segments] == [s.label for s in api.advise(demo()).segments]


def test_a_native_leaves_another_releases_scores_as_they_were(measured):
    compared = with_settings(from_another_release(demo()), OFFLINE.replace(native=NATIVE))
    assert not measured
    assert {"gdt_ts", "quality"} <= set(compared.values)


def test_measurements_of_another_release_are_not_mixed_with_ours(measured):
    without_models(from_another_release(demo()), [0])
    assert len(measured) == 5


def test_another_releases_project_can_be_changed_after_its_profile_has_moved(tmp_path):
    sequence, profile = read_model(NATIVE).sequence, tmp_path / "family.a3m"
    profile.write_text(f">target\n{sequence}\n>relative\nAAAAA{sequence[5:]}\n")
    settings = OFFLINE.replace(scores=("hmm_z",), profile=profile)
    older = reopened(from_another_release(assess(MODELS[:2], settings)), tmp_path)
    expected = assess(MODELS[:3], settings)
    profile.unlink()
    assert_same_scores(with_paths(older, MODELS[2:3]), expected)


def test_a_project_takes_only_the_new_files_of_its_own_folder(tmp_path):
    folder = copy_models(tmp_path / "models", MODELS[:3])
    saved = reopened(assess([folder], QUICK), tmp_path)
    widened = with_paths(saved, [copy_models(folder, MODELS[3:4])])
    assert [entry.name for entry in widened.entries] == [path.name for path in MODELS[:4]]


def test_a_native_among_a_projects_models_leaves_the_ranking_and_can_come_back(tmp_path):
    folder = copy_models(tmp_path / "models", MODELS[:3])
    shutil.copy(MODELS[0], folder / "twin.pdb.gz")
    settings = QUICK.replace(native=folder / MODELS[0].name)
    compared, fresh = with_settings(reopened(assess([folder], QUICK), tmp_path), settings), assess([folder], settings)
    assert [(entry.name, entry.copy_of) for entry in compared.entries] == [(e.name, "") for e in fresh.entries]
    assert compared.problems == fresh.problems
    assert [problem.ranked for problem in compared.problems] == [False, True]
    cleared = with_settings(compared, QUICK)
    assert ["earlier native" in problem.cause for problem in cleared.problems] == [True]
    whole = with_paths(cleared, [folder])
    assert (len(whole), whole.problems) == (4, ())


def test_added_models_get_the_users_columns(tmp_path):
    table = tmp_path / "mine.csv"
    table.write_text(f"model,energy\n{MODELS[0].name},1\n{MODELS[2].name},3\n")
    widened = with_paths(assess(MODELS[:2], QUICK.replace(columns=table)), MODELS[2:3])
    np.testing.assert_array_equal(widened.values["energy"], [1, np.nan, 3])
    assert not widened.notes
    (late,) = revised_groups([assess(MODELS[3:5], QUICK)], {"columns": table}, MODELS[2:3])
    np.testing.assert_array_equal(late.values["energy"], [np.nan, np.nan, 3])
    table.unlink()
    assert "none of your own scores" in with_paths(widened, MODELS[3:4]).notes[-1]


def test_another_group_takes_each_change_that_fits_it(tmp_path):
    for name in ("a", "b"):
        shutil.copy(FIXTURES / "1a8o.pdb", copy_models(tmp_path, MODELS[:3]) / f"{name}.pdb")
    changes = {"native": NATIVE, "region": "1-200"}
    _, other = revised_groups(assess_groups([tmp_path], QUICK), changes, None)
    assert (other.native, other.ranked_by) == (None, "region")


def test_a_graft_has_no_say_in_the_numbering_and_is_named_when_a_new_sequence_drops_it(tmp_path):
    model = read_model(MODELS[0])
    for name in "AB":
        (tmp_path / f"{name}.pdb").write_text(pdb_text(replace(model, chain_names=(name,))))
    pool = assess([tmp_path], QUICK.replace(region="A:5-20"))
    widened = with_graft(pool, pool.entries[1].model)
    assert widened.numbering.chain_names == ("A",)
    (fasta := tmp_path / "target.fasta").write_text(model.sequence)
    assert [p.name for p in with_settings(widened, pool.settings.replace(sequence=fasta)).problems] == ["graft"]


def test_without_a_table_only_the_scores_that_came_with_the_models_stay(tmp_path):
    pool = copy_models(tmp_path / "pool", MODELS[:2])
    (pool / "score.sc").write_text("SCORE: total_score description\nSCORE: -3 model_01\nSCORE: -2 model_06\n")
    (tmp_path / "mine.csv").write_text("model,mine\nmodel_01,1\nabsent,2\n")
    saved = api.save(
        assess([pool], OFFLINE.replace(scores=("dfire",), columns=tmp_path / "mine.csv")), tmp_path / "work"
    )
    (before,) = api.load(saved).groups
    after = api.revise(before, columns=None)
    assert before.values.keys() - after.values.keys() == {"mine"} and "total_score" in after.values
    assert before.notes and not any("mine.csv" in note for note in after.notes)
