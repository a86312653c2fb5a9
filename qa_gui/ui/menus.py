"""The menu bar, and with it every keyboard shortcut."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QApplication, QMenu

from qa_gui.pipeline import is_outdated, updated
from qa_gui.ui.commands import Commands
from qa_gui.ui.dialogs import show_message, show_table
from qa_gui.ui.learn import LearnMenu
from qa_gui.ui.pane_window import PaneWindow
from qa_gui.ui.preferences import recent_pools
from qa_gui.ui.theme import appearance_menu
from qa_gui.ui.widgets import escape_ampersands
from qa_gui.wording import pool_title

_Key = QKeySequence.StandardKey
_GESTURES = (
    ("Ctrl or Shift with a click", "Compare several models"),
    ("Drag, in 3D", "Turn the model"),
    ("Drag, in Residues or PAE", "Pick a region"),
    ("Wheel", "Zoom"),
    ("Right-drag, in a plot", "Move"),
    ("Double click, in a plot", "See all of it"),
    ("Left and Right, in Residues", "Move the picked residue; Shift extends"),
)


class Menus:
    def __init__(self, window: PaneWindow, commands: Commands, learn_menu: LearnMenu) -> None:
        self._window, self._workbench, self._docks = window, window.workbench, window.docks
        self._commands, self._learn_menu = commands, learn_menu
        self._conditions: list[tuple[QAction, Callable[[], object]]] = []
        self._titles: dict[QAction, str] = {}
        bar = window.menuBar()
        self._file_menu(bar.addMenu("&File"))
        self._pool_menu(bar.addMenu("&Pool"))
        self._view_menu(bar.addMenu("&View"))
        bar.addMenu(learn_menu)
        help_menu = bar.addMenu("&Help")
        self._add(help_menu, "&Manual", partial(commands.show_manual, "start.md"), "Shift+F1")
        self._add(help_menu, "&Glossary", partial(commands.show_manual, "glossary.md"))
        self._add(help_menu, "&Panes and Columns", partial(commands.show_manual, "columns.md"))
        self._add(help_menu, "Mouse and &Keys", self._show_keys, "F1")
        self._add(help_menu, "&About DecoyLens", self._show_about)
        self._workbench.state_changed.connect(self._enable)
        self._enable()

    def _add(
        self,
        menu: QMenu,
        title: str,
        run: Callable[[], object],
        keys: str | QKeySequence.StandardKey = "",
        when: Callable[[], object] | None = None,
    ) -> QAction:
        """`when` says whether it is enabled, and is asked again whenever the workbench's state changes."""
        action = menu.addAction(title)
        action.setShortcut(QKeySequence(keys))
        action.triggered.connect(lambda: run())
        self._titles[action] = title.replace("&", "").rstrip("…")
        if when is not None:
            self._conditions.append((action, when))
        return action

    def _has_pool(self) -> bool:
        return self._workbench.selection.assessment is not None

    def _is_scored(self) -> bool:
        return bool(self._workbench.pool.groups) and not self._workbench.scoring

    def _file_menu(self, menu: QMenu) -> None:
        commands = self._commands
        self._add(menu, "Open &Folder…", commands.open_folder, "Ctrl+Shift+O")
        self._add(menu, "&Open Files or Project…", commands.open_files, _Key.Open)
        self.recent = menu.addMenu("Open &Recent")
        self.recent.aboutToShow.connect(self._list_recent)
        self._add(menu, "Open the &Demo", commands.open_demo)
        self._add(menu, "Open the Demo Comple&x", commands.open_demo_complex)
        menu.addSeparator()
        self._add(menu, "&Save Project", commands.save, _Key.Save, self._is_scored)
        self._add(menu, "Save Project &As…", commands.save_as, "Ctrl+Shift+S", self._is_scored)
        self.exports = menu.addMenu("&Export")
        self.exports.aboutToShow.connect(self._list_exports)
        self._conditions.append((self.exports.menuAction(), self._is_scored))
        menu.addSeparator()
        self._add(menu, "Se&ttings…", commands.show_settings, "Ctrl+,")
        menu.addSeparator()
        self._add(menu, "&Close Pool", commands.close_pool, "Ctrl+W", self._has_pool)
        self._add(menu, "&Quit", QApplication.closeAllWindows, "Ctrl+Q")

    def _pool_menu(self, menu: QMenu) -> None:
        commands, workbench, selection = self._commands, self._workbench, self._workbench.selection
        self._undo = self._add(
            menu, "&Undo", commands.undo, _Key.Undo, lambda: workbench.pool.history and self._is_scored()
        )
        self._redo = self._add(
            menu, "Re&do", commands.redo, _Key.Redo, lambda: workbench.pool.future and self._is_scored()
        )
        self._add(
            menu,
            "Score A&gain",
            lambda: workbench.revise("Score again", updated),
            when=lambda: self._is_scored() and selection.assessment and is_outdated(selection.assessment),
        )
        menu.addSeparator()
        self._add(menu, "R&efine the Selected Model", self._refine, "Ctrl+R", self._is_scored)
        menu.addSeparator()
        self._add(menu, "Add a &Run's Folder…", commands.add_folder, when=self._is_scored)
        self._add(menu, "Add &Files…", commands.add_files, when=self._is_scored)
        self._add(menu, "Add Your Own &Scores…", commands.choose_columns, when=self._is_scored)
        self._add(menu, "Add Restraints, S&AXS or a Map…", commands.evidence.choose_files, when=self._is_scored)
        self._add(menu, "Mark Picked Residues as &Binding", commands.evidence.add_picked_residues, when=self._is_scored)
        self._add(menu, "&Compare with a Native…", commands.choose_native, when=self._is_scored)
        self._add(menu, "Re&move Selected Models", commands.remove_selected, when=self._is_scored)
        menu.addSeparator()
        self._add(
            menu, "S&tar Selected Models", lambda: workbench.toggle_stars(selection.models), "Ctrl+D", self._has_pool
        )
        self._add(menu, "Write a &Note", partial(self._docks.show_pane, "notes"), "Ctrl+E", self._has_pool)
        menu.addSeparator()
        self._add(menu, "Ne&xt Model", lambda: self._window.pane("table").step(1), "Ctrl+]", self._has_pool)
        self._add(menu, "&Previous Model", lambda: self._window.pane("table").step(-1), "Ctrl+[", self._has_pool)
        self._add(menu, "F&ilter", self._focus_filter, _Key.Find, self._has_pool)
        self._add(menu, "C&lear Picked Residues", lambda: selection.pick_residues([]), "Esc", self._has_pool)
        self._add(menu, "Cancel the &Work in Hand", workbench.cancel, "Ctrl+.", lambda: workbench.job_status)

    def _view_menu(self, menu: QMenu) -> None:
        docks = self._docks
        for place, dock in enumerate(docks.docks.values(), 1):
            dock.show_action.setShortcut(f"Ctrl+{place}" if place < 10 else "")
            menu.addAction(dock.show_action)
            self._conditions.append((dock.show_action, lambda dock=dock: dock.applies and self._has_pool()))  # type: ignore[misc]
        menu.addSeparator()
        movable = self._add(menu, "&Rearrange Panes", lambda: docks.set_movable(movable.isChecked()))
        movable.setCheckable(True)
        movable.setStatusTip("Show title bars, by which panes are dragged, floated and closed")
        self._add(menu, "Reset &Layout", docks.reset_layout, when=self._has_pool)
        menu.addMenu(appearance_menu(menu))

    def _enable(self) -> None:
        for action, when in self._conditions:
            action.setEnabled(bool(when()))
        pool = self._workbench.pool
        for action, word, states in ((self._undo, "&Undo", pool.history), (self._redo, "Re&do", pool.future)):
            action.setText(f"{word} {escape_ampersands(states[-1].title)}" if states else word)

    def _list_recent(self) -> None:
        self.recent.clear()
        for paths in recent_pools():
            action = self.recent.addAction(
                escape_ampersands(pool_title(paths)), partial(self._commands.open_paths, paths)
            )
            action.setStatusTip(str(paths[0]))
        if self.recent.isEmpty():
            self.recent.addAction("None yet").setEnabled(False)

    def _list_exports(self) -> None:
        from qa_gui.export import FORMATS, formats_of

        assessment = self._workbench.selection.assessment
        self.exports.clear()
        for name, kind in (formats_of(assessment) if assessment else FORMATS).items():
            self.exports.addAction(f"{escape_ampersands(kind.title)}…", partial(self._commands.export, name))
        self.exports.addSeparator()
        self.exports.addAction("Picture of the 3D View…", self._save_view)

    def _save_view(self) -> None:
        self._docks.show_pane("structure")
        self._window.pane("structure").ask_for_picture()

    def _refine(self) -> None:
        self._docks.show_pane("refine")
        self._window.pane("refine").refine()

    def _focus_filter(self) -> None:
        name = "screen" if self._docks.docks["screen"].in_front else "table"
        self._docks.show_pane(name)
        self._window.pane(name).filter.setFocus()

    def _show_keys(self) -> None:
        titles = self._titles | {self._learn_menu.presenting: "Presentation Mode"}
        titles |= {dock.show_action: f"Go to {dock.kind.title}" for dock in self._docks.docks.values()}
        native = QKeySequence.SequenceFormat.NativeText
        keys = [(action.shortcut().toString(native), title) for action, title in titles.items()]
        keys.append((f"{QKeySequence(_Key.Copy).toString(native)}, in the table", "Copy the selected rows"))
        show_table(self._window, "Mouse and keys", ("Do this", "To"), [*_GESTURES, *(key for key in keys if key[0])])

    def _show_about(self) -> None:
        from qa_gui.pipeline import version

        show_message(self._window, f"DecoyLens {version()}\n\nMIT licence. The 3D view is 3Dmol.js (BSD licence).")
