"""A seeded user who does anything, at any moment."""

import os
import random

from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractScrollArea,
    QApplication,
    QLineEdit,
    QMessageBox,
    QPlainTextEdit,
    QTabBar,
)

from qa_gui.errors import InputError
from qa_gui.pipeline.demo import demo_models
from qa_gui.ui.panes.catalogue import PANES
from qa_gui.ui.viewer.view import View3D
from qa_gui.ui.widgets import Choice, Listing
from tests.experiment_files import atoms_of, telling_links, write_curve, write_links, write_map
from tests.small_pools import FIXTURES, NATIVE, write_dimers, write_two_domains

ACTIONS, ACTIONS_IN_A_PANE = 2000, 25
SEED = int(os.environ.get("DECOYLENS_RANDOM_SEED", "0"))
LEFT, RIGHT, NO_KEYS = Qt.MouseButton.LeftButton, Qt.MouseButton.RightButton, Qt.KeyboardModifier.NoModifier
KEYS = [Qt.Key[f"Key_{name}"] for name in ("Up", "Down", "Left", "Right", "End", "Home", "Escape", "Tab", "A")]
MODIFIERS = [NO_KEYS, NO_KEYS, Qt.KeyboardModifier.ControlModifier, Qt.KeyboardModifier.ShiftModifier]
TEXTS = ["", "", "model", "rank<4", "dfire>", "x=y", "<b>&", "=1\n2"]
MENU_ITEMS = [
    "Undo", "Remove Selected Models", "Star Selected Models", "Write a Note", "Next Model", "Previous Model", "Filter",
    "Clear Picked Residues", "Cancel the Work in Hand", "Rearrange Panes", "Reset Layout", "Settings", "Save Project",
    "Dark", "Light", "Close Pool",
]  # fmt: skip


def face(widget):
    """What the pointer meets. Qt calls a plot itself unseen, since its viewport covers all of it."""
    return widget.viewport() if isinstance(widget, QAbstractScrollArea) else widget


class Monkey:
    def __init__(self, user, pools):
        self.user, self.window, self.pools, self.random = user, user.window, pools, random.Random(SEED)
        self.scope = self.window
        """The widget within which it acts."""

    def act(self):
        weights = {
            self.click: 26, self.drag: 8, self.hover: 8, self.wheel: 4, self.press_button: 10, self.choose: 10,
            self.switch_tab: 14, self.press_key: 6, self.type: 4, self.use_menu: 7, self.open: 2, self.revise: 1.5,
            self.resize: 1, self.compare: 3, self.user.waits: 6,
        }  # fmt: skip
        self.random.choices(list(weights), weights.values())[0]()
        self.answer_dialogs()
        if self.user.assessment is None and not self.user.workbench.scoring:
            self.open()

    def act_in_place(self):
        """Anything but a change of the tab or of the pool."""
        self.random.choice([self.click, self.drag, self.hover, self.wheel, self.press_button, self.choose])()
        self.answer_dialogs()

    def answer_dialogs(self):
        QApplication.processEvents()
        for dialog in self.user.dialogs():
            if isinstance(dialog, QMessageBox):
                self.random.choice(dialog.buttons()).click()
            else:
                dialog.reject()

    def seen(self, *kinds):
        widgets = [widget for kind in kinds for widget in self.scope.findChildren(kind)]
        widgets = [widget for widget in widgets if widget.isEnabled() and not face(widget).visibleRegion().isEmpty()]
        return self.random.sample(widgets, min(1, len(widgets)))

    def surfaces(self):
        for widget in self.seen(QAbstractScrollArea, View3D):
            yield face(widget), *(self.point(face(widget)) for _ in range(2))

    def point(self, widget):
        return QPoint(self.random.randint(1, max(1, widget.width())), self.random.randint(1, max(1, widget.height())))

    def click(self):
        for surface, point, _ in self.surfaces():
            self.user.moves(surface, point)
            QTest.mouseClick(surface, LEFT, self.random.choice(MODIFIERS), point)

    def drag(self):
        for surface, start, end in self.surfaces():
            button = self.random.choice([LEFT, LEFT, RIGHT])
            QTest.mousePress(surface, button, NO_KEYS, start)
            QTest.qWait(12)
            self.user.moves(surface, end, button)
            QTest.mouseRelease(surface, button, NO_KEYS, end)

    def hover(self):
        for surface, point, _ in self.surfaces():
            self.user.moves(surface, point)

    def wheel(self):
        for surface, point, _ in self.surfaces():
            turn = QPoint(0, self.random.choice([-600, 240, 1200]))
            state = Qt.MouseButton.NoButton, NO_KEYS, Qt.ScrollPhase.NoScrollPhase, False
            QApplication.sendEvent(
                surface, QWheelEvent(QPointF(point), surface.mapToGlobal(QPointF(point)), QPoint(), turn, *state)
            )

    def press_button(self):
        for button in self.seen(QAbstractButton):
            if not (hasattr(button, "menu") and button.menu()):
                button.click()

    def choose(self):
        for choice in self.seen(Choice):
            if choice.count():
                choice.setCurrentIndex(self.random.randrange(choice.count()))
                choice.activated.emit(choice.currentIndex())

    def switch_tab(self):
        for bar in self.seen(QTabBar):
            bar.setCurrentIndex(self.random.randrange(bar.count()))

    def press_key(self):
        QTest.keyClick(
            self.window.focusWidget() or self.window, self.random.choice(KEYS), self.random.choice(MODIFIERS)
        )

    def type(self):
        for field in self.seen(QLineEdit, QPlainTextEdit):
            (field.setText if isinstance(field, QLineEdit) else field.setPlainText)(self.random.choice(TEXTS))

    def use_menu(self):
        self.user.menu_item(self.random.choice(MENU_ITEMS)).trigger()

    def open(self):
        changes = self.random.choice([{}, {"native": NATIVE}, {"cache": False}, {"scores": ("dfire",)}])
        self.user.workbench.open(self.random.choice(self.pools), self.user.workbench.next_settings.replace(**changes))

    def revise(self):
        if self.random.random() < 0.5:
            self.window.commands.add_paths(self.random.choice(self.pools))
        else:
            self.user.workbench.change_settings("Native", native=self.random.choice([None, NATIVE]))

    def compare(self):
        if (assessment := self.user.assessment) is not None:
            self.user.selection.choose_models(self.random.choices(range(len(assessment)), k=self.random.randint(2, 6)))
            self.window.docks.show_pane("compare")

    def resize(self):
        self.window.resize(self.random.randint(700, 1700), self.random.randint(450, 1000))


def test_random_actions_raise_nothing_and_leak_no_thread(user, pool, demo_text, tmp_path):
    lines = demo_text(19).splitlines()
    (tmp_path / "odd").mkdir()
    (tmp_path / "odd" / "trace.pdb").write_text("\n".join(line for line in lines if line[12:16] == " CA "))
    (tmp_path / "odd" / "part.pdb").write_text("\n".join(lines[:300]))
    (tmp_path / "odd" / "empty.pdb").write_text("")
    others = [write_dimers(tmp_path / "dimers")], [tmp_path / "odd"], [tmp_path / "odd" / "trace.pdb"]
    others += ([write_two_domains(tmp_path / "domains", [0, 20, 90], pae=9)],)
    monkey, failures = Monkey(user, [[pool], [pool], [pool / "model_01.pdb", FIXTURES / "1a8o.pdb"], *others]), []
    user.workbench.failed.connect(failures.append)
    for _ in range(ACTIONS):
        monkey.act()
    user.waits()
    for failure in failures:
        if not isinstance(failure, InputError):
            raise failure


def test_every_pane_explains_its_columns_and_bears_random_actions(new_user, pool, tmp_path):
    user, visited = new_user().opens(*sorted(demo_models(of_complex=True).glob("*.pdb.gz"))[:3]), set()
    monkey, failures, first = Monkey(user, []), [], user.assessment
    user.workbench.failed.connect(failures.append)
    everything = {
        "native": demo_models(of_complex=True).with_name("native.pdb"),
        "restraints": write_links(tmp_path / "links.csv", telling_links(first, 0, 1, 3)),
        "saxs": write_curve(tmp_path / "curve.dat", first.entries[0].model),
        "map": write_map(tmp_path / "map.mrc", atoms_of(first, 0)),
        "resolution": 6,
    }
    for paths, changes in ((first.pool.paths, everything), ([pool / "model_01.pdb", FIXTURES / "1a8o.pdb"], {})):
        for name, dock in user.window.docks.docks.items():
            if name in visited:
                continue
            user.workbench.open(paths, first.settings.replace(**changes))
            if user.waits() and dock.applies:
                user.selection.choose_models(range(len(user.assessment)))
                user.window.docks.show_pane(name)
                monkey.scope = user.waits().window.pane(name)
                visited.add(name)
                for listing in monkey.scope.findChildren(Listing) if name != "evaluation" else ():
                    header = listing.headerItem()
                    assert all(header.toolTip(at) for at in range(header.columnCount()) if header.text(at)), name
                for _ in range(ACTIONS_IN_A_PANE):
                    monkey.act_in_place()
    user.waits()
    assert visited == {kind.name for kind in PANES}
    assert not [failure for failure in failures if not isinstance(failure, InputError)]
