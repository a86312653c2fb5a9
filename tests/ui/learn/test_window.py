import shutil

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QMessageBox
from shiboken6 import isValid

from qa_gui.lessons import script
from qa_gui.ui import preferences


@pytest.fixture
def lessons(tmp_path, monkeypatch):
    """A teacher's copy of the lesson files."""
    shutil.copytree(script.lesson_folder(), tmp_path / "lessons")
    monkeypatch.setattr(script, "lesson_folder", lambda: tmp_path / "lessons")
    return script.lesson_files()


def edit(path, old, new):
    path.write_text(path.read_text(encoding="utf-8").replace(old, new), encoding="utf-8")


def remembered():
    store = preferences._store()
    return {key: store.value(key) for key in store.allKeys()}


def test_a_lesson_leaves_the_users_work_and_preferences_as_they_were(user, takes_lesson):
    user.clicks_cell(2).clicks_cell(2, "#star")

    def work():
        workbench = user.workbench
        return (
            user.assessment,
            user.selected,
            dict(workbench.pool.marks),
            user.window.docks.layout_state(),
            remembered(),
        )

    before = work()
    student = takes_lesson(2, user).presses("DFIRE").clicks_cell(5).goes_on()
    student.workbench.toggle_stars([0])
    assert student.window.close()
    assert work() == before


def test_a_lesson_has_its_own_keys_and_none_that_replace_the_pool(takes_lesson, qtbot):
    student = takes_lesson(2)
    student.window.activateWindow()
    qtbot.waitUntil(student.window.isActiveWindow)
    for key in (Qt.Key.Key_O, Qt.Key.Key_2):
        QTest.keyClick(student.window, key, Qt.KeyboardModifier.ControlModifier)
    assert not student.waits().dialogs()
    QTest.keyClick(student.window, Qt.Key.Key_Right, Qt.KeyboardModifier.AltModifier)
    qtbot.waitUntil(lambda: student.window.step == 1)
    QTest.keyClick(student.waits().window, Qt.Key.Key_W, Qt.KeyboardModifier.ControlModifier)
    qtbot.waitUntil(lambda: not isValid(student.window))


def test_back_restores_a_step_and_the_last_step_leads_to_the_next_lesson(takes_lesson):
    student = takes_lesson(2)
    page, first = student.window.page, (student.text, student.column("model"))
    student.presses("DFIRE").goes_on().clicks(page.back)
    assert (student.text, student.column("model")) == first
    for _ in student.window.lesson.script.steps:
        student.clicks(page.next)
    assert (page.lesson.text(), page.place.text()) == ("Sampling the weights", "Step 1 of 5")


def test_a_quickly_dragged_slider_ends_where_it_was_left(takes_lesson):
    student = takes_lesson(2)
    for _ in range(3):
        student.clicks(student.window.page.next)
    for slider in student.controls.sliders.values():
        for place in range(10, -1, -1):
            slider.setValue(place)
    assert student.waits().reads("You have #.") == 0


def test_a_teachers_edit_shows_without_a_restart_and_stays_text(takes_lesson, lessons):
    student = takes_lesson(2)
    edit(lessons[1], "With no native,", "Of {models} models, <b>many</b> are bad.")
    assert "Of 40 models, \\<b>many" in student.chooses("Read This Lesson Again").text


def test_a_mistake_in_a_file_is_reported_and_spoils_no_other_lesson(new_user, takes_lesson, lessons):
    edit(lessons[0], "{residues} residues.", "{residues residues.")
    edit(lessons[1], "{winners}", "{losers}")
    user = new_user()
    menu = user.window.learn_menu
    menu.aboutToShow.emit()
    assert "1-good-model.md (has a mistake)" in menu.lessons[0].text()
    menu.lessons[0].trigger()
    assert user.answers("OK") == f"{lessons[0]}, line 7: a brace has no partner. A live value is written as {{name}}."

    student = takes_lesson(2, user)
    (box,) = student.dialogs(QMessageBox)
    assert box.text().startswith(f"{lessons[1]}, line 12: there is no value named 'losers'.")
    box.accept()
    edit(lessons[1], "{losers}", "{winners}")
    assert "we rank models by scores" in student.clicks(student.window.again).text


def test_presentation_mode_enlarges_type_in_every_window_and_still_fits_a_projector(user, takes_lesson):
    student = takes_lesson(2, user)
    for _ in range(2):
        student.clicks(student.window.page.next)
    page, table = student.presses("Equal weights").window.page, student.window.pane("table").table
    widgets = (
        user.window.pane("table").table,
        table,
        page.texts["body"],
        student.window.scene_layout.views["dots"].caption,
    )

    def sizes():
        student.waits()
        return [widget.font().pointSizeF() for widget in widgets]

    usual = sizes()
    student.window.learn_menu.presenting.trigger()
    assert sizes() == pytest.approx([1.5 * size for size in usual], rel=0.02)
    assert [window.size().toTuple() for window in (user.window, student.window)] == [(1366, 768)] * 2
    assert page.scroll_area.verticalScrollBar().maximum() == table.horizontalScrollBar().maximum() == 0
    user.window.learn_menu.presenting.trigger()
    assert sizes() == usual
