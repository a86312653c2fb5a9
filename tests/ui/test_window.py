import shutil
import sys
import threading

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QTimer, QUrl
from PySide6.QtGui import QDropEvent, QTextDocument
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialogButtonBox, QLabel, QPushButton, QTabBar

from qa_gui.io import scan
from qa_gui.pipeline.members import with_models
from qa_gui.pipeline.settings import Settings
from qa_gui.scores import priors
from qa_gui.scores.steps import Output, Step
from qa_gui.sequence.download import EsmUnavailable
from qa_gui.ui import theme
from qa_gui.ui.application import show_unexpected_error
from qa_gui.ui.dialogs import ErrorDialog
from qa_gui.ui.preferences import recall_settings
from qa_gui.ui.widgets import Listing
from tests.small_pools import FIXTURES, NATIVE

UNCACHED = Settings(priors="builtin", jobs=1, cache=False)


@pytest.fixture
def half_scored(new_user, pool, register):
    """A user whose pool is held up after three models, and the event that lets it go on."""
    gate, count = threading.Event(), iter(range(1000))

    def held(subject):
        if next(count) == 3:
            gate.wait()
        return Output()

    register(Step("held", "model", held))
    user = new_user()
    user.workbench.open([pool], UNCACHED)
    user.qtbot.waitUntil(lambda: is_listed(user) and user.assessment.scored.any(), timeout=240_000)
    yield user, gate
    gate.set()


def is_listed(user):
    """The table is drawn a moment after the first pool arrives."""
    return user.assessment is not None and user.window.pane("table").cells.ranking is user.assessment


def drop(window, path):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(path)])
    keys = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier
    window.dropEvent(QDropEvent(QPointF(9, 9), Qt.DropAction.CopyAction, data, *keys))


def write_note(user, text):
    user.shows("notes").note.setPlainText(text)


def test_the_empty_window_offers_the_demo(new_user):
    user = new_user()
    user.clicks(user.window.welcome.demo)
    assert len(user.column("model")) == 40
    assert user.assessment.native is not None
    assert "generated" in user.window.heading.facts.text()
    assert user.window.status.priors.text() == "Priors: builtin"
    assert {name for name, dock in user.window.docks.docks.items() if dock.in_front} == {
        "table",
        "structure",
        "ranks",
        "residues",
    }


def test_a_dropped_folder_opens_and_is_remembered(new_user, pool):
    user = new_user()
    drop(user.window, pool)
    assert len(user.waits().assessment) == 10
    user.chooses("Close Pool")
    (link,) = (button for button in user.window.welcome.findChildren(QPushButton) if button.text() == pool.name)
    assert len(user.clicks(link).assessment) == 10


def test_rows_appear_while_scoring_and_cancel_keeps_them(half_scored):
    user, gate = half_scored
    assert user.window.status.bar.isVisible()
    assert len(user.column("model")) == 10
    assert sum(map(bool, user.column("hmm_z"))) == 3
    assert user.column("rank") == ["1", "2", "3", *[""] * 7]
    user.clicks(user.window.status.cancel)
    gate.set()
    user.waits()
    assert user.assessment.scored.sum() == 3
    assert user.window.heading.verdict.text().startswith("Stopped after 3 of 10")
    user.clicks_cell(0, "#star").clicks(user.window.heading.resume)
    assert user.assessment.finished
    assert len(user.workbench.pool.marks) == 1


@pytest.fixture
def gate(pool, monkeypatch):
    """The pool counts as large, and its reading is held up before its last model until this is set."""
    gate, real = threading.Event(), scan.parse_chunk

    def slow(chunk):
        assert chunk.name != max(pool.iterdir()).name or gate.wait(30)
        return real(chunk)

    monkeypatch.setattr(scan, "parse_chunk", slow)
    monkeypatch.setattr(scan, "_FIRST_BYTES", 4.5 * (pool / "model_01.pdb").stat().st_size)
    yield gate
    gate.set()


def preview(user, pool, **settings):
    user.workbench.open([pool], UNCACHED.replace(**settings))
    user.qtbot.waitUntil(lambda: is_listed(user) and user.assessment.stage == "reading")


def test_a_large_pool_shows_its_first_models_while_the_rest_are_read(new_user, pool, gate):
    preview(user := new_user(), pool)
    assert user.column("model") == [f"model_0{number}.pdb" for number in range(1, len(user.assessment) + 1)]
    assert user.window.heading.facts.text().startswith(f"the first {len(user.assessment)} models")
    user.workbench.selection.choose_models([1])
    user.workbench.toggle_stars([1])
    assert not user.workbench.pool.marks
    gate.set()
    assert len(user.waits().column("model")) == 10
    assert [user.assessment.entries[index].name for index in user.workbench.selection.models] == ["model_02.pdb"]


@pytest.mark.parametrize("fails", [False, True])
def test_the_earlier_pool_returns_if_a_large_one_is_cancelled_or_fails_to_open(new_user, pool, gate, fails):
    user = new_user().opens(pool / "model_01.pdb")
    earlier = user.clicks_cell(0, "#star").assessment
    preview(user, pool, native=FIXTURES / "1a8o.pdb" if fails else None)
    if not fails:
        user.workbench.cancel()
    gate.set()
    user.waits()
    assert not fails or "native" in user.answers("OK")
    assert (user.assessment, tuple(user.workbench.pool.groups), user.workbench.pool.title) == (
        earlier,
        (earlier,),
        "model_01.pdb",
    )
    assert user.workbench.pool.unsaved and list(user.workbench.pool.marks) == ["model_01.pdb"]


def test_a_region_that_does_not_fit_leaves_the_earlier_pool(new_user, pool):
    user = new_user().opens(pool / "model_01.pdb")
    earlier = user.assessment
    user.workbench.open([pool], UNCACHED.replace(region="Z:1-9"))
    assert "Z" in user.waits().answers("OK")
    assert user.assessment is earlier


def test_resuming_a_large_pool_keeps_its_rows_and_the_selection(half_scored, pool, monkeypatch):
    user, gate = half_scored
    monkeypatch.setattr(scan, "_FIRST_BYTES", 1)
    user.workbench.cancel()
    gate.set()
    user.waits().workbench.selection.choose_models([8])
    assert user.clicks(user.window.heading.resume).assessment.finished
    assert user.workbench.selection.models == (8,)


def test_another_pool_opened_mid_scoring_gets_no_late_rows(half_scored, pool):
    user, gate = half_scored
    user.opens(pool / "model_01.pdb")
    gate.set()
    assert user.waits().column("model") == ["model_01.pdb"]


def test_closing_mid_scoring_does_not_wait(half_scored):
    user, _ = half_scored
    assert user.window.close()
    assert not user.waits().assessment.finished


def test_a_bad_file_is_listed_and_a_bad_pool_leaves_the_open_one(user, pool, tmp_path):
    (tmp_path / "empty.pdb").write_text("")
    user.opens(tmp_path / "empty.pdb")
    assert "empty.pdb" in user.answers("OK")
    assert len(user.assessment) == 10
    user.opens(pool / "model_01.pdb", tmp_path / "empty.pdb").clicks(user.window.heading.problems)
    assert user.window.pane("files").problems.topLevelItem(0).text(0).endswith("empty.pdb")


def test_unsaved_notes_are_asked_about_and_reopen_after_the_models_have_moved(new_user, pool, tmp_path):
    user = new_user().opens(shutil.copytree(pool, tmp_path / "models"))
    ranking = user.column("model")
    write_note(user.clicks_cell(2), "worth a look")
    assert not user.window.close()
    user.answers("Cancel")
    user.chooses("Open the Demo").answers("Cancel")
    assert user.window.isVisible() and user.workbench.pool.unsaved
    user.window.close()
    user.answers("Save")
    user.names_file(tmp_path / "work")
    assert not user.window.isVisible()

    shutil.rmtree(tmp_path / "models")
    later = new_user().opens(tmp_path / "work.decoylens")
    assert later.column("model") == ranking
    assert later.column("#note")[2] == "worth a look"
    assert later.window.close()


def test_a_failed_save_keeps_the_window_and_the_notes(user, tmp_path):
    (tmp_path / "file").write_text("")
    write_note(user, "precious")
    user.workbench.pool.project_path = tmp_path / "file" / "work.decoylens"
    user.window.close()
    user.answers("Save")
    user.answers("OK")
    assert user.window.isVisible() and user.workbench.pool.unsaved


def test_names_and_notes_stay_text(new_user, demo_text, tmp_path):
    name = "<img src=x onerror=alert(1)> & 'a' \"b\".pdb" if sys.platform != "win32" else "&lt; & 'a'.pdb"
    note = "=1+1\n<script>alert(1)</script>"
    (tmp_path / name).write_text(demo_text(19))
    user = new_user().opens(tmp_path)
    write_note(user, note)
    user.shows("table")
    assert user.column("model") == [name]
    cells, page = user.window.pane("table").cells, QTextDocument()
    for section, text in ((2, name), (cells.columnCount() - 1, note)):
        page.setHtml(cells.index(0, section).data(Qt.ItemDataRole.ToolTipRole))
        assert page.toPlainText() == text
    labels = [label for label in user.window.findChildren(QLabel) if name in label.text()]
    assert labels and all(label.textFormat() == Qt.TextFormat.PlainText for label in labels)


@pytest.mark.qt_no_exception_capture
def test_an_unexpected_error_shows_details_to_copy_and_the_window_lives_on(user, monkeypatch):
    monkeypatch.setattr(sys, "excepthook", show_unexpected_error)
    QTimer.singleShot(0, lambda: 1 / 0)
    user.workbench.run("Failing", lambda _: [][0], pytest.fail)
    (dialog,) = user.waits().dialogs(ErrorDialog)
    copy, close = dialog.findChildren(QPushButton)
    user.clicks(copy)
    assert "Traceback" in QApplication.clipboard().text()
    assert user.clicks(close).clicks_cell(1).selected == [user.column("model")[1]]


def test_the_layout_and_the_appearance_are_remembered(user, new_user, pool):
    user.shows("heat_map")
    user.window.docks.docks["notes"].close()
    user.chooses("Dark")
    assert user.window.pane("residues").figure.backgroundBrush().color().name() == theme.DARK.base
    user.window.close()
    later = new_user().opens(pool)
    assert later.window.docks.docks["heat_map"].in_front
    assert later.window.docks.docks["notes"].isHidden()
    assert later.menu_item("Dark").isChecked()
    later.chooses("Light").chooses("Reset Layout")
    assert later.window.docks.docks["table"].in_front
    assert not later.window.docks.docks["notes"].isHidden()


def test_a_second_window_is_independent(user, new_user, pool):
    before = user.selected
    second = new_user(remembers=False).opens(pool)
    second.shows("geometry")
    second.clicks_cell(4, "#star")
    assert not user.window.docks.docks["geometry"].in_front
    assert (user.selected, user.workbench.pool.marks) == (before, {})


def test_settings_apply_to_the_pool_and_only_the_lasting_ones_are_remembered(user, pool):
    (dialog,) = user.chooses("Settings").dialogs()
    ok = dialog.buttons.button(QDialogButtonBox.StandardButton.Ok)
    dialog.fields["jobs"].widget.setValue(1)
    QTest.keyClicks(dialog.fields["native"].widget, str(pool / "absent.pdb"))
    user.clicks(ok)
    assert "absent.pdb" in dialog.fault.text()
    dialog.fields["native"].widget.setText(f'"{pool / "model_19.pdb"}"')
    user.clicks(ok)
    assert "gdt_ts" in user.assessment.values
    assert recall_settings(Settings(), frozenset()) == Settings(jobs=1)
    assert recall_settings(Settings(jobs=5), frozenset({"jobs"})).jobs == 5
    assert user.opens(pool).assessment.native is None


def test_the_download_shows_progress_and_can_be_cancelled_or_fail(new_user, pool, monkeypatch):
    cut = threading.Event()

    def download(folder, progress):
        while not cut.wait(0.01):
            progress("Downloading ESM-2 (120 of 595 MB)", 120, 595)
        raise EsmUnavailable("The connection was cut.")

    monkeypatch.setattr(priors, "esm_weights", download)
    user = new_user()
    user.workbench.open([pool / "model_01.pdb"], Settings(priors="esm", cache=False))
    user.qtbot.waitUntil(lambda: "120 of 595" in user.window.status.stage.text(), timeout=240_000)
    user.clicks(user.window.status.cancel)
    assert user.workbench.job_status is None
    cut.set()
    user.clicks(user.window.heading.resume)
    assert user.window.status.priors.text() == "Priors: builtin (ESM-2 could not be had)"
    assert "connection was cut" in user.window.status.priors.toolTip()


def test_closing_waits_for_a_file_that_is_being_written(user):
    gate, written = threading.Event(), []
    user.workbench.run("Exporting", lambda _: gate.wait(), written.append)
    assert not user.window.close()
    gate.set()
    assert not user.waits().window.isVisible()
    assert written == [True]


def test_a_mark_made_while_another_pool_is_read_is_not_lost(user, pool):
    user.window.commands.open_paths([pool / "model_01.pdb"])
    user.workbench.toggle_stars([0])
    assert len(user.waits().assessment) == 10
    assert user.workbench.pool.unsaved


def test_a_model_made_here_counts_as_unsaved_until_undone(user):
    user.workbench.revise("Graft", lambda pool, _: with_models(pool, {"hybrid": pool.entries[0].model}))
    assert user.waits().workbench.pool.unsaved
    assert not user.chooses("Undo").workbench.pool.unsaved


def test_a_folder_of_templates_is_indexed_from_the_settings_and_trains_the_hmm(user, tmp_path):
    (tmp_path / "templates").mkdir()
    shutil.copy(NATIVE, tmp_path / "templates")
    (dialog,) = user.chooses("Settings").dialogs()
    user.clicks(next(button for button in dialog.findChildren(QPushButton) if button.text() == "Index…"))
    user.names_file(tmp_path / "templates").names_file(tmp_path / "library")
    assert dialog.fields["templates"].widget.text() == str(tmp_path / "library.npz")
    user.clicks(dialog.buttons.button(QDialogButtonBox.StandardButton.Ok))
    assert user.assessment.shared["hmm"] is not None


def test_a_remembered_pane_that_the_next_pool_lacks_gives_way_to_the_table(user, new_user, pool):
    user.chooses("Compare with a Native").names_file(NATIVE).shows("evaluation")
    user.window.close()
    assert new_user().opens(pool).window.docks.docks["table"].in_front


def test_a_pool_can_be_opened_while_the_kernels_warm_up(new_user, pool):
    user = new_user()
    user.workbench.warm_up()
    assert user.workbench.job_status is None
    assert user.opens(pool).assessment.finished


def test_reset_layout_docks_floated_panes_again(user):
    docks = user.window.docks
    places = {name: dock.geometry() for name, dock in docks.docks.items() if dock.in_front}
    user.chooses("Rearrange Panes")
    for name in ("table", "ranks", "geometry"):
        docks.docks[name].setFloating(True)
    docks.addDockWidget(Qt.DockWidgetArea.LeftDockWidgetArea, docks.docks["structure"])
    user.waits().chooses("Rearrange Panes").chooses("Reset Layout")
    assert not any(dock.isFloating() for dock in docks.docks.values())
    assert {name for name, dock in docks.docks.items() if dock.in_front} == places.keys()
    for name, place in places.items():
        assert (docks.docks[name].geometry().center() - place.center()).manhattanLength() < 10


def test_no_stray_tab_bar_lies_over_the_panes(user):
    docks = user.window.docks
    for _ in range(2):
        user.shows("files")
        bars = [bar for bar in docks.findChildren(QTabBar) if bar.isVisible()]
        titles = [bar.tabText(place) for bar in bars for place in range(bar.count())]
        assert sorted(titles) == sorted(
            d.kind.title for d in docks.docks.values() if d.applies and d.kind.title != "3D"
        )
        user.chooses("Reset Layout")


def test_the_list_of_keys_has_those_of_the_table_and_the_learn_menu(new_user):
    (listing,) = new_user().chooses("Mouse and Keys").dialogs()[0].findChildren(Listing)
    keys = [listing.topLevelItem(row).text(0) for row in range(listing.topLevelItemCount())]
    assert "F5" in keys
    assert any(key.endswith("C, in the table") for key in keys)
