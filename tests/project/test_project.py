import errno
import io
import json
import os
import shutil
import zipfile

import numpy as np
import pytest

from qa_gui.errors import InputError
from qa_gui.export.results import EXTRAS, write_results
from qa_gui.io.confidences import load_pae
from qa_gui.io.parsing import read_model
from qa_gui.pipeline.members import with_models
from qa_gui.pipeline.revise import with_settings
from qa_gui.pipeline.run import assess
from qa_gui.project.marks import Mark
from qa_gui.project.project import Project, open_project, save_project
from tests.small_pools import FIXTURES, MODELS, NATIVE, OFFLINE, assert_same_scores, copy_models, demo, write_dimers

MARKS = {"model_19.pdb.gz": Mark(True, '<script>"é"\n=1+1')}


@pytest.fixture
def saved(tmp_path):
    return save_project(Project((demo(),), MARKS), tmp_path / "work")


def edit_member(path, name, change):
    with zipfile.ZipFile(path) as archive:
        members = {member: archive.read(member) for member in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for member, content in (members | {name: change(members[name])}).items():
            archive.writestr(member, content)


def npy(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


def test_a_project_reopens_with_its_scores_and_marks_and_can_be_extended(saved):
    project = open_project(saved)
    (reopened,) = project.groups
    assert saved.name == "work.decoylens"
    assert project.marks == MARKS
    assert (reopened.columns, reopened.tracks, reopened.settings) == (demo().columns, demo().tracks, demo().settings)
    assert_same_scores(reopened, demo(), tolerance=0)
    added = {"native": read_model(NATIVE)}
    assert_same_scores(with_models(reopened, added), with_models(demo(), added), tolerance=1e-5)


def test_a_project_of_the_first_format_opens_exports_and_can_be_revised(tmp_path):
    project = open_project(FIXTURES / "format_1.decoylens")
    (pool,) = project.groups
    assert project.marks == {pool.entries[1].name: Mark(True, "Chain B is shifted")}
    assert (pool.target.sequences, len(pool.columns)) == (("NTVSVSTGYMTI",) * 2, 51)
    assert pool.values["quality"] == pytest.approx([0.345149, 0.319097], abs=1e-6)
    assert (load_pae(pool.entries[1]) == 4).all()
    assert len(pool.sampled_ranks(0)) == 1000
    write_results(project, tmp_path, extras=EXTRAS)
    assert "SO4" in (tmp_path / "pymol.pml").read_text()
    revised = with_settings(pool, pool.settings.replace(region="A/B", cache=False))
    assert revised.values["dockq"] == pytest.approx([1, 0.891], abs=0.01)


def test_the_users_sequence_profile_and_trained_hmm_are_kept_once_their_files_have_gone(tmp_path):
    (given := tmp_path / "given").mkdir()
    sequence = demo().target.sequences[0]
    (given / "target.fasta").write_text(f">target\n{sequence}GS\n")
    (given / "target.a3m").write_text(f">target\n{sequence}GS\n>relative\n{sequence.replace('L', 'I')}--\n")
    files = {"sequence": given / "target.fasta", "profile": given / "target.a3m"}
    settings = OFFLINE.replace(scores=("hmm_z",), templates=copy_models(given / "templates", [NATIVE]), **files)
    pool = assess(MODELS[:2], settings)
    path = save_project(Project((pool,)), tmp_path / "work")
    shutil.rmtree(given)
    (reopened,) = open_project(path).groups
    assert reopened.priors_source == "builtin, profile from target.a3m"
    assert "1 homologue" in reopened.notes[0]
    again = with_models(reopened, {"again": pool.entries[0].model})
    assert again.values["hmm_z"][2] == pytest.approx(pool.values["hmm_z"][0])
    assert again.values["coverage"][2] == 72 / 74


def test_ligands_and_pae_survive_the_models_moving_and_a_second_save(tmp_path):
    pool = assess([write_dimers(tmp_path / "pool")], OFFLINE.replace(scores=("interface",)))
    path = save_project(Project((pool,)), tmp_path / "dimers.decoylens")
    shutil.rmtree(tmp_path / "pool")
    opened = open_project(path.rename(tmp_path / "moved.decoylens"))
    path = save_project(opened, tmp_path / "moved.decoylens")
    for project in (opened, open_project(path)):
        entry = project.groups[0].entries[1]
        assert b"SO4" in entry.structure.residues["name"]
        assert (load_pae(entry) == 5).all()


def test_saving_after_the_files_have_gone_says_what_is_lost(tmp_path):
    pool = assess([write_dimers(tmp_path / "pool")], OFFLINE.replace(scores=("consensus",)))
    shutil.rmtree(tmp_path / "pool")
    (reopened,) = open_project(save_project(Project((pool,)), tmp_path / "late")).groups
    assert sum("PAE is lost" in problem.cause for problem in reopened.problems) == 3


def test_a_full_disk_leaves_the_old_project_whole(saved, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    before = saved.read_bytes()
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match="No space"):
        save_project(Project((demo(),)), saved)
    assert saved.read_bytes() == before
    assert list(saved.parent.iterdir()) == [saved]


def test_the_old_project_is_whole_at_every_step_of_a_save(saved):
    before, seen = saved.read_bytes(), []
    save_project(Project((demo(),)), saved, lambda *step: seen.append(saved.read_bytes() == before))
    assert set(seen) == {True}
    assert open_project(saved).marks == {}


def test_columns_and_fields_of_another_release_are_kept_or_passed_over(saved):
    def from_the_future(content):
        about = json.loads(content.replace(b'"dfire"', b'"novel"').replace(b'"Energies"', b'"Novelties"'))
        about["settings"]["novel"] = about["results"][0]["novel"] = about["results"][0]["columns"][0]["novel"] = 1
        return json.dumps(about)

    edit_member(saved, "1/assessment.json", from_the_future)
    (reopened,) = open_project(saved).groups
    assert reopened.column("novel").title == demo().column("dfire").title
    assert (reopened.values["novel"] == demo().values["dfire"]).all()


@pytest.mark.parametrize(
    ("member", "change", "message"),
    [
        ("project.json", lambda content: content.replace(b'"format": 2', b'"format": 3'), "Upgrade"),
        ("1/results/0/values/0.npy", lambda content: npy(np.array([print] * 6)), "damaged"),
        ("1/results/0/values/0.npy", lambda content: npy(np.zeros(5)), "damaged"),
        ("1/models/0/position.npy", lambda content: npy(np.arange(6 * 72)), "damaged"),
    ],
)
def test_a_later_format_a_pickle_or_arrays_that_do_not_fit_are_refused(saved, member, change, message):
    edit_member(saved, member, change)
    with pytest.raises(InputError, match=message):
        open_project(saved)


def test_a_truncated_project_is_refused(saved):
    saved.write_bytes(saved.read_bytes()[:5000])
    with pytest.raises(InputError, match="damaged"):
        open_project(saved)


def test_a_project_cannot_point_at_files_outside_itself(saved):
    def pointing(content):
        about = json.loads(content)
        about["entries"][0]["origin"] = {"path": str(MODELS[0])}
        return json.dumps(about)

    edit_member(saved, "1/pool.json", pointing)
    assert open_project(saved).groups[0].entries[0].origin.path == str(saved)


def test_a_project_of_format_1_is_saved_whole_in_todays_format(tmp_path):
    (old,) = open_project(FIXTURES / "format_1.decoylens").groups
    (new,) = open_project(save_project(Project((old,)), tmp_path / "new")).groups
    assert_same_scores(new, old, tolerance=0)
    assert (new.columns, new.notes, new.problems, new.ranked_by) == (
        old.columns,
        old.notes,
        old.problems,
        old.ranked_by,
    )
    assert b"SO4" in new.entries[1].structure.residues["name"]
    assert (load_pae(new.entries[1]) == 4).all()
    assert (new.sampled_ranks(0) == old.sampled_ranks(0)).all()
    assert (new.priors.profile == old.priors.profile).all()
