"""Keys go to the panes that can be seen."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from tests.small_pools import FIXTURES


@pytest.fixture
def typist(user, qtbot):
    user.window.activateWindow()
    qtbot.waitUntil(user.window.isActiveWindow)
    return user


def press(user, key, keys=Qt.KeyboardModifier.NoModifier):
    QTest.keyClick(user.window.focusWidget(), key, keys)
    return user.waits()


def test_a_covered_table_selects_no_rows_of_the_pool_that_it_last_listed(typist, pool):
    typist.clicks_cell(0).shows("heat_map")
    chosen = typist.opens(pool / "model_01.pdb", pool / "model_02.pdb").selected
    assert press(typist, Qt.Key.Key_A, Qt.KeyboardModifier.ControlModifier).selected == chosen


def test_a_covered_note_is_not_written_onto_another_model(typist):
    first = typist.chooses("Write a Note").selected[0]
    press(typist, Qt.Key.Key_X).shows("ranks")
    press(typist.chooses("Next Model"), Qt.Key.Key_Y)
    assert {name: mark.note for name, mark in typist.workbench.pool.marks.items()} == {first: "x"}


def test_opening_a_folder_has_the_keys_in_an_empty_window(new_user, qtbot):
    window = new_user().window
    window.activateWindow()
    qtbot.waitUntil(window.isActiveWindow)
    assert window.focusWidget() is window.welcome.open_folder


def test_the_table_has_the_keys_when_a_pool_opens(typist, pool):
    for _ in range(2):
        assert press(typist, Qt.Key.Key_Down).selected == typist.column("model")[1:2]
        typist.chooses("Close Pool").opens(pool)


def test_a_closed_pane_opens_ready_for_typing(typist):
    typist.shows("notes")
    typist.window.docks.docks["notes"].close()
    press(typist.waits().chooses("Write a Note"), Qt.Key.Key_X)
    assert typist.workbench.mark_of(typist.selection.models[0]).note == "x"


def test_the_keys_return_to_a_pane_with_its_tab(typist):
    names = typist.column("model")
    typist.clicks_cell(0).shows("heat_map")
    typist.shows("table")
    assert press(typist, Qt.Key.Key_Down).selected == [names[1]]


def test_the_filter_command_reaches_a_covered_table(typist):
    typist.shows("heat_map")
    press(typist.chooses("Filter"), Qt.Key.Key_3)
    assert sorted(typist.column("model")) == ["model_03.pdb", "model_23.pdb", "model_31.pdb"]


def test_tab_passes_over_covered_panes(typist):
    for name in ("notes", "ranks", "geometry", "residues", "heat_map"):
        typist.shows(name)
    covered = [dock.pane for dock in typist.window.docks.docks.values() if not dock.in_front]
    for _ in range(40):
        reached = press(typist, Qt.Key.Key_Tab).window.focusWidget()
        assert not any(pane.isAncestorOf(reached) for pane in covered)


def test_the_keys_pass_to_the_tab_that_comes_in_front(typist, pool):
    typist.opens(pool / "model_01.pdb", pool / "model_02.pdb", FIXTURES / "1a8o.pdb")
    assert press(typist, Qt.Key.Key_Up).selected == ["1a8o.pdb"]


def test_the_table_has_the_keys_after_the_layout_is_reset(typist):
    typist.shows("notes")
    typist.window.docks.docks["notes"].setFloating(True)
    typist.waits().chooses("Write a Note")
    typist.window.activateWindow()
    typist.waits().clicks_cell(0).chooses("Reset Layout")
    assert press(typist, Qt.Key.Key_Down).selected == typist.column("model")[1:2]


def test_going_to_a_pane_takes_the_keys_from_one_window_to_another(typist):
    note, table = typist.shows("notes").note, typist.window.pane("table")
    typist.window.docks.docks["notes"].setFloating(True)
    for command, field in (("Filter", table.filter), ("Write a Note", note), ("Filter", table.filter)):
        typist.waits().chooses(command)
        assert QApplication.focusWidget() is field


@pytest.mark.parametrize("name", ["refine", "geometry", "residues"])
def test_a_pane_that_shows_only_a_notice_picks_no_residues(typist, name):
    typist.clicks_cell(8).shows(name)
    typist.clicks_cell(8, keys=Qt.KeyboardModifier.ControlModifier).selection.pick_residues([])
    typist.window.docks.show_pane(name)
    for key in (Qt.Key.Key_Down, Qt.Key.Key_Down, Qt.Key.Key_Right):
        assert not len(press(typist, key).selection.residues)


def test_a_note_behind_a_notice_takes_no_text(typist):
    note = typist.clicks_cell(8).shows("notes").note
    typist.clicks_cell(8, keys=Qt.KeyboardModifier.ControlModifier).chooses("Write a Note")
    press(typist, Qt.Key.Key_X)
    assert not note.toPlainText()
