import threading

import numpy as np
import pytest
from PySide6.QtCore import Qt

from qa_gui import api
from qa_gui.dev.bench.pools import write_designs
from qa_gui.pipeline import screening
from qa_gui.pipeline.settings import Settings
from tests.small_pools import FIXTURES, read_csv
from tests.ui.conftest import NO_KEYS, PATIENCE

CONTROL = Qt.KeyboardModifier.ControlModifier
QUICK = Settings(priors="builtin", scores="interface", cache=False, jobs=1)


@pytest.fixture(scope="module")
def designs(tmp_path_factory):
    """Every third binds the far side of the target."""
    return write_designs(tmp_path_factory.mktemp("screen") / "designs", 10)


@pytest.fixture(scope="module")
def saved(designs):
    return api.save(api.load(designs, **QUICK.as_dict()), designs.parent / "screen")


@pytest.fixture
def user(new_user, saved):
    return new_user().opens(saved)


def jobs(user, name="job"):
    return user.column(name, "screen")


def clicks_job(user, job, keys=NO_KEYS, name="job"):
    return user.clicks_cell(jobs(user).index(job), name, keys, "screen")


def test_the_table_fills_can_be_used_meanwhile_and_a_stopped_screen_goes_on(new_user, designs, monkeypatch):
    gate, real, count = threading.Event(), screening._ScoreJob.__call__, []

    def held_after_three(self, task):
        count.append(1)
        assert len(count) <= 3 or gate.wait(120)
        return real(self, task)

    monkeypatch.setattr(screening._ScoreJob, "__call__", held_after_three)
    monkeypatch.setattr(screening, "_SHOW_SECONDS", 0)
    monkeypatch.setattr(screening, "_SHOWING_SHARE", np.inf)
    user = new_user()
    user.workbench.open([designs], QUICK)
    pane = user.window.pane("screen")
    user.qtbot.waitUntil(lambda: pane.cells.rowCount() == 4, timeout=PATIENCE)
    assert pane.isVisible() and pane.verdict.text().startswith("Scored 4 of 10 jobs")
    other = next(job for job in jobs(user) if job != user.assessment.pool.job)
    pane.choose([user.workbench.pool.groups.index_of(other)])
    user.qtbot.waitUntil(lambda: user.assessment.pool.job == other, timeout=PATIENCE)
    user.workbench.cancel()
    gate.set()
    clicks_job(user.waits(), other, name="#star")
    assert len(jobs(user)) == 4
    user.clicks(user.window.heading.resume)
    assert len(jobs(user)) == 10 and not user.window.heading.resume.isVisible()
    assert [job for job, star in zip(jobs(user), jobs(user, "#star"), strict=True) if star == "★"] == [other]
    assert user.assessment.pool.job == other


def test_it_opens_on_the_best_job_and_is_sorted_filtered_and_clicked_through(user, saved):
    table, pane = api.table(api.load(saved)), user.window.pane("screen")
    assert jobs(user) == table["job"].tolist() and user.assessment.pool.job == table["job"][0]
    assert "not a measured affinity" in pane.verdict.text()
    user.clicks_header("iptm", "screen")
    assert list(map(float, jobs(user, "iptm"))) == sorted(table["iptm"], reverse=True)
    pane.filter.setText("site=2")
    assert sorted(jobs(user)) == ["design_3", "design_6", "design_9"]
    clicks_job(user, "design_6")
    assert user.assessment.pool.job == "design_6" and pane.filter.text() == "site=2"
    user.clicks(pane.models)
    assert user.window.docks.docks["table"].in_front and user.column("model")[0].startswith("design_6_unrelaxed")


def test_binders_are_laid_on_one_target_which_holds_still(user):
    viewer = user.window.pane("structure")
    target = viewer.scene.shapes[0].model.ca[:72]
    clicks_job(user, "design_4")
    np.testing.assert_allclose(viewer.scene.shapes[0].model.ca[:72], target, atol=0.02)
    clicks_job(clicks_job(user, "design_5", CONTROL), "design_6", CONTROL)
    assert [shape.name for shape in viewer.scene.shapes[1:]] == ["design_5", "design_6"]
    current, same, far = viewer.scene.shapes
    np.testing.assert_allclose(same.model.ca, current.model.ca[72:], atol=0.02)
    assert np.linalg.norm(far.model.ca.mean(axis=0) - same.model.ca.mean(axis=0)) > 20
    user.clicks(user.window.pane("screen").sites)
    sites = dict(zip(jobs(user), jobs(user, "site"), strict=True))
    assert [sites[job] for job in user.workbench.pool.chosen] == ["1", "2"] and len(viewer.scene.shapes) == 2


def test_the_target_is_coloured_by_the_listed_jobs(user, saved):
    pane = user.window.pane("screen")
    user.clicks(pane.bound)
    pane.filter.setText("site=2")
    (overlay,) = user.waits().selection.overlays.values()
    (shares,) = api.bound_residues(api.load(saved), jobs(user)).values()
    np.testing.assert_array_equal(overlay.colouring.values, [*shares, *[np.nan] * 24])
    colours = user.window.pane("structure").scene.colours[0][:72]
    assert len({tuple(each) for each in colours[shares == 0]} | {tuple(each) for each in colours[shares == 1]}) == 2
    assert not user.clicks(pane.bound).selection.overlays


def test_any_two_columns_are_plotted_and_a_dot_opens_its_job(user):
    pane, table = user.window.pane("screen_plot"), user.workbench.pool.groups.table
    user.picks(pane.across, "binder_plddt").picks(pane.up, "iptm")
    np.testing.assert_array_equal(pane.dots.points.T, [table.values["binder_plddt"], table.values["iptm"]])
    user.clicks_plot(pane.plot, *pane.dots.points[7])
    assert user.assessment.pool.job == table.values["job"][7]
    (span,) = user.window.pane("screen").table.selected_spans()
    assert jobs(user)[span.start] == table.values["job"][7]


def test_starred_jobs_are_exported_and_a_change_to_one_is_saved_with_the_rest(user, tmp_path):
    pane = user.window.pane("screen")
    clicks_job(clicks_job(user, "design_2", name="#star"), "design_8", name="#star")
    pane.exports.aboutToShow.emit()
    next(action for action in pane.exports.actions() if action.text() == "The 2 starred jobs…").trigger()
    user.names_file(tmp_path)
    assert {row["job"] for row in read_csv(tmp_path / "hits.csv")} == {"design_2", "design_8"}
    (tmp_path / "lab.csv").write_text("job,kd\ndesign_2,40\n")
    user.workbench.change_settings("Add your own scores", columns=tmp_path / "lab.csv")
    before = jobs(user.waits()), jobs(user, "kd"), jobs(user, "#star")
    assert before[1][before[0].index("design_2")] == "40.000"
    user.workbench.save(tmp_path / "work")
    user.waits().opens(tmp_path / "work.decoylens")
    assert (jobs(user), jobs(user, "kd"), jobs(user, "#star")) == before and not user.workbench.pool.unsaved


def test_a_file_that_is_no_jobs_is_named_whichever_job_is_shown(new_user, pool, tmp_path):
    (tmp_path / "empty.pdb").touch()
    user = new_user().opens(pool / "model_01.pdb", FIXTURES / "1a8o.pdb", tmp_path / "empty.pdb")
    for job in jobs(user):
        assert clicks_job(user, job).window.heading.problems.text() == "⚠ 1 file not ranked"
    assert user.shows("files").problems.topLevelItem(0).text(0) == "empty.pdb"


def test_unrelated_proteins_get_the_table_too_and_keep_their_marks(new_user, pool):
    user = new_user().opens(pool / "model_01.pdb", pool / "model_19.pdb", FIXTURES / "1a8o.pdb")
    assert dict(zip(jobs(user), jobs(user, "models"), strict=True)) == {"model": "2", "1a8o": "1"}
    assert not user.window.pane("screen").sites.isVisible()
    clicks_job(user.chooses("Star Selected Models"), "1a8o")
    assert len(user.assessment.target) == 70
    clicks_job(user, "model").shows("table")
    assert user.column("#star")[0] == "★"
