import re

import numpy as np
import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from shiboken6 import isValid

from qa_gui.ui.learn.presentation import is_presenting, set_presenting
from tests.ui.conftest import PATIENCE, User


@pytest.fixture
def takes_lesson(new_user, qtbot):
    """Chooses a lesson, by its number, from a user's Learn menu. Gives the student at the lesson's window."""
    students = []

    def take(number, user=None):
        window = (user or new_user()).window
        menu = window.learn_menu
        menu.aboutToShow.emit()
        menu.lessons[number - 1].trigger()
        students.append(Student(window.lesson_window, qtbot))
        return students[-1].waits()

    yield take
    for student in students:
        if isValid(student.window):
            student.window.close()
        qtbot.waitUntil(lambda student=student: student.workbench.jobs.idle, timeout=PATIENCE)
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    if is_presenting():
        set_presenting(False)


class Student(User):
    @property
    def controls(self):
        return self.window.page.controls

    @property
    def text(self):
        """All that can be read on the page, without Markdown's marks."""
        shown = [text.text() for text in self.window.page.texts.values() if text.isVisible()]
        return " ".join(" ".join(shown).replace("*", "").split())

    @property
    def has_notice(self):
        return self.window.page.texts["notice"].isVisible()

    def reads(self, sentence):
        """What stands in place of each # (a number) and each @ (a word) where the page has this sentence."""
        pattern = re.escape(sentence).replace(r"\#", r"(-?[\d,]*\.?\d+)").replace("@", r"([\w-]+)")
        found = re.search(pattern, self.text)
        assert found, f"{sentence!r} is not in {self.text!r}"
        placeholders = zip(re.findall("[#@]", sentence), found.groups(), strict=True)
        values = [float(text.replace(",", "")) if kind == "#" else text for kind, text in placeholders]
        return values[0] if len(values) == 1 else values

    def presses(self, title, times=1):
        for _ in range(times):
            self.clicks(self.controls.buttons[title])
        return self

    def slides(self, title, key=Qt.Key.Key_End):
        QTest.keyClick(self.controls.sliders[title], key)
        return self.waits()

    def goes_on(self):
        assert self.has_notice
        return self.clicks(self.window.page.next)

    def is_at_the_end(self):
        return self.has_notice and self.window.page.next.text() != "Next"

    def diagram(self, name):
        view = self.window.scene_layout.views[name]
        assert view.isVisible()
        return view.diagram

    def numbers(self, name):
        """A column of the table, top down."""
        return np.array(self.column(name), float)
