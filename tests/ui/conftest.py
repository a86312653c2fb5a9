import gc
import gzip
import threading

import pytest
from PySide6.QtCore import QEvent, QPoint, QPointF, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog, QFileDialog, QLineEdit, QMenu, QMessageBox, QTabBar
from shiboken6 import delete

from qa_gui.pipeline.settings import Settings
from qa_gui.storage.resources import resource_path
from qa_gui.ui import preferences
from qa_gui.ui.application import start_application
from qa_gui.ui.system import prepare_system
from qa_gui.ui.viewer import pane as viewer_pane
from qa_gui.ui.window import MainWindow

LEFT, NO_KEYS = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
PATIENCE = 240_000  # milliseconds: the first pool compiles the kernels


@pytest.fixture(scope="session")
def qapp(private_folders):
    prepare_system(needs_display=False)
    return start_application()


@pytest.fixture(scope="session")
def demo_text():
    """The PDB text of a demo model, by its number."""
    return lambda number: gzip.decompress(
        resource_path("demo", "models", f"model_{number:02}.pdb.gz").read_bytes()
    ).decode()


@pytest.fixture(scope="session")
def pool(tmp_path_factory, demo_text):
    """Ten of the demo's models, from its best to its wrong fold."""
    folder = tmp_path_factory.mktemp("pool")
    for number in (1, 2, 3, 4, 5, 6, 19, 20, 23, 31):
        (folder / f"model_{number:02}.pdb").write_text(demo_text(number))
    return folder


@pytest.fixture
def new_user(qtbot, monkeypatch):
    """Opens a window with a user at it. The 3D view is painted unless `webgl`. No thread may outlive the test."""
    users, threads = [], set(threading.enumerate())
    preferences._store().clear()
    gc.disable()  # as in the application

    def new(*, webgl=False, **options):
        if not webgl:
            monkeypatch.setattr(viewer_pane, "why_no_webgl", lambda: "There is no WebGL in this test.")
        window = MainWindow(Settings(priors="builtin", jobs=2), **options)
        window.resize(1366, 768)
        window.show()
        users.append(User(window, qtbot))
        return users[-1]

    yield new
    for user in users:
        user.workbench.jobs.close()
        qtbot.waitUntil(lambda user=user: user.workbench.jobs.idle, timeout=PATIENCE)
        delete(user.window)
    users.clear()
    gc.collect(1)
    gc.enable()
    qtbot.waitUntil(lambda: set(threading.enumerate()) <= threads, timeout=PATIENCE)


@pytest.fixture
def user(new_user, pool):
    """At a window that shows `pool`, scored."""
    return new_user().opens(pool)


class User:
    """Works a window with the mouse and the keyboard."""

    def __init__(self, window, qtbot):
        self.window, self.qtbot = window, qtbot
        self.workbench, self.selection = window.workbench, window.selection

    @property
    def assessment(self):
        return self.selection.assessment

    @property
    def selected(self):
        return [self.assessment.entries[index].name for index in self.selection.models]

    def waits(self):
        for _ in range(2):
            QApplication.processEvents()
            self.qtbot.waitUntil(lambda: self.window.idle, timeout=PATIENCE)
        return self

    def opens(self, *paths):
        self.window.commands.open_paths(list(paths))
        return self.waits()

    def menu_item(self, title):
        """By its title without & or an ellipsis. That of Undo goes on to say what it undoes."""
        for action in _menu_items(self.window.menuBar()):
            text = action.text().replace("&", "").rstrip("…")
            if text == title or text.split()[:1] == [title] == ["Undo"]:
                return action
        raise AssertionError(f"There is no menu item named {title}.")

    def chooses(self, title):
        action = self.menu_item(title)
        assert action.isEnabled()
        action.trigger()
        return self.waits()

    def clicks(self, widget, point=None, keys=NO_KEYS):
        assert widget.isVisible()
        QTest.mouseClick(widget, LEFT, keys, point or QPoint(8, widget.height() // 2))
        return self.waits()

    def picks(self, choice, value):
        """An option of a drop-down list."""
        assert choice.findData(value) >= 0
        choice.setCurrentIndex(choice.findData(value))
        choice.activated.emit(choice.currentIndex())
        return self.waits()

    def shows(self, name):
        """Clicks a pane's tab, and gives the pane."""
        title = self.window.docks.docks[name].kind.title
        for bar in self.window.docks.findChildren(QTabBar):
            for place in range(bar.count()):
                if bar.isVisible() and bar.tabText(place) == title:
                    self.clicks(bar, bar.tabRect(place).center())
                    return self.window.pane(name)
        raise AssertionError(f"There is no tab named {title}.")

    def column(self, name, pane="table"):
        """The texts in a column of the table, top down."""
        cells = self.window.pane(pane).cells
        section = [column.name for column in cells.columns].index(name)
        return [cells.index(row, section).data() for row in range(cells.rowCount())]

    def clicks_cell(self, row, name="model", keys=NO_KEYS, pane="table"):
        pane = self.window.pane(pane)
        index = pane.cells.index(row, [column.name for column in pane.cells.columns].index(name))
        pane.table.scrollTo(index)
        return self.clicks(pane.table.viewport(), pane.table.visualRect(index).center(), keys)

    def clicks_header(self, name, pane="table"):
        pane = self.window.pane(pane)
        header, section = pane.table.horizontalHeader(), [column.name for column in pane.cells.columns].index(name)
        pane.table.scrollTo(pane.cells.index(0, section))
        middle = header.sectionViewportPosition(section) + header.sectionSize(section) // 2
        return self.clicks(header.viewport(), QPoint(middle, 8))

    def clicks_row(self, listing, row):
        return self.clicks(
            listing.viewport(), listing.visualItemRect(listing.topLevelItem(row)).topLeft() + QPoint(9, 5)
        )

    def points_at(self, plot, x, y, buttons=Qt.MouseButton.NoButton):
        QTest.qWait(12)  # pyqtgraph ignores moves that come faster
        self.moves(*_on_screen(plot, x, y), buttons)

    def moves(self, widget, point, buttons=Qt.MouseButton.NoButton):
        places = QPointF(point), QPointF(widget.mapToGlobal(point))
        QApplication.sendEvent(
            widget, QMouseEvent(QEvent.Type.MouseMove, *places, Qt.MouseButton.NoButton, buttons, NO_KEYS)
        )

    def clicks_plot(self, plot, x, y, keys=NO_KEYS):
        self.points_at(plot, x, y)
        return self.clicks(*_on_screen(plot, x, y), keys)

    def drags(self, plot, start, end):
        self.points_at(plot, *start)
        QTest.mousePress(_on_screen(plot, *start)[0], LEFT, NO_KEYS, _on_screen(plot, *start)[1])
        self.points_at(plot, *end, LEFT)
        QTest.mouseRelease(_on_screen(plot, *end)[0], LEFT, NO_KEYS, _on_screen(plot, *end)[1])
        return self.waits()

    def dialogs(self, kind=QDialog):
        return [dialog for dialog in self.window.findChildren(kind) if dialog.isVisible()]

    def names_file(self, path):
        """In the file dialog that is open."""
        (dialog,) = self.dialogs(QFileDialog)
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
        dialog.accept()
        return self.waits()

    def answers(self, text):
        """The message box that is open. Gives its text."""
        (box,) = self.dialogs(QMessageBox)
        question = box.text()
        self.clicks(next(button for button in box.buttons() if button.text().replace("&", "").startswith(text)))
        return question


def _menu_items(menu):
    # Older releases of PySide6 delete a menu along with the result of `QAction.menu`.
    submenus = {each.menuAction(): each for each in menu.window().findChildren(QMenu)}
    for action in menu.actions():
        if submenu := submenus.get(action):
            submenu.aboutToShow.emit()
            yield from _menu_items(submenu)
        else:
            yield action


def _on_screen(plot, x, y):
    figure = plot.getViewWidget()
    return figure.viewport(), figure.mapFromScene(plot.vb.mapViewToScene(QPointF(x, y)))
