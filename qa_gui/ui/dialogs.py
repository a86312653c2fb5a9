"""Asking and telling. No dialog blocks: each calls back, so scoring and drawing go on behind it."""

import platform
import re
import traceback
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

from PySide6 import __version__ as qt_version
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QDialog, QFileDialog, QInputDialog, QMessageBox, QPlainTextEdit, QWidget

from qa_gui.errors import InputError
from qa_gui.ui.preferences import recall, remember
from qa_gui.ui.widgets import STRETCH, Listing, button, column, label, row


def open_dialog(dialog: QDialog) -> None:
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.open()


def ask_for_files(
    parent: QWidget, title: str, kinds: str, chosen: Callable[[list[Path]], object], *, several: bool = False
) -> None:
    """`kinds` is a list of Qt's name filters, such as "Tables (*.csv)"."""
    dialog = _file_dialog(parent, title, kinds, chosen)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFiles if several else QFileDialog.FileMode.ExistingFile)
    open_dialog(dialog)


def ask_for_folder(parent: QWidget, title: str, chosen: Callable[[list[Path]], object]) -> None:
    dialog = _file_dialog(parent, title, "", chosen)
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    open_dialog(dialog)


def ask_where_to_save(
    parent: QWidget, title: str, stem: str, kinds: Mapping[str, str], chosen: Callable[[Path], object]
) -> None:
    """`kinds` maps each suffix, dot included, to its title. The first is the default."""
    suffixes = {f"{kind} (*{suffix})": suffix for suffix, kind in kinds.items()}
    dialog = _file_dialog(parent, title, ";;".join(suffixes), lambda paths: chosen(paths[0]))
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(next(iter(kinds)))
    dialog.filterSelected.connect(lambda kind: dialog.setDefaultSuffix(suffixes[kind]))
    dialog.selectFile(re.sub(r"[^\w-]", "_", stem) + next(iter(kinds)))
    open_dialog(dialog)


def ask(parent: QWidget, question: str, answers: Mapping[str, Callable[[], object]]) -> None:
    """A button for each answer, the first as the default, and Cancel."""
    box = _message(parent, QMessageBox.Icon.Question, question)
    for place, (title, action) in enumerate(answers.items()):
        role = QMessageBox.ButtonRole.DestructiveRole if place else QMessageBox.ButtonRole.AcceptRole
        answer = box.addButton(title, role)
        answer.clicked.connect(lambda _=False, action=action: action())
        if not place:
            box.setDefaultButton(answer)
    box.addButton(QMessageBox.StandardButton.Cancel)
    open_dialog(box)


def ask_for_number(
    parent: QWidget, question: str, limits: tuple[float, float], usual: float, chosen: Callable[[float], object]
) -> None:
    dialog = QInputDialog(parent)
    dialog.setWindowTitle("DecoyLens")
    dialog.setLabelText(question)
    dialog.setDoubleRange(*limits)
    dialog.setDoubleDecimals(1)
    dialog.setDoubleValue(usual)
    dialog.accepted.connect(lambda: chosen(dialog.doubleValue()))
    open_dialog(dialog)


def show_message(parent: QWidget, text: str) -> None:
    open_dialog(_message(parent, QMessageBox.Icon.NoIcon, text))


def show_table(parent: QWidget, title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    dialog, table = QDialog(parent), Listing(dict.fromkeys(header, ""))
    dialog.setWindowTitle(title)
    table.fill(rows)
    dialog.setLayout(column(table, row(STRETCH, button("Close", dialog.accept)), margin=12))
    dialog.resize(36 * parent.fontMetrics().height(), round(0.8 * parent.height()))
    open_dialog(dialog)


def report_error(parent: QWidget, error: BaseException) -> None:
    """One sentence for a fault in the input or the disk; the details, to copy, for a fault of ours."""
    if isinstance(error, InputError | OSError):
        open_dialog(_message(parent, QMessageBox.Icon.Warning, str(error)))
    elif not any(dialog.isVisible() for dialog in parent.findChildren(ErrorDialog)):
        open_dialog(ErrorDialog(parent, error))


class ErrorDialog(QDialog):
    def __init__(self, parent: QWidget, error: BaseException) -> None:
        super().__init__(parent)
        self.setWindowTitle("Unexpected error")
        system = f"Python {platform.python_version()}, Qt {qt_version}, {platform.platform()}"
        self.details = QPlainTextEdit("".join([*traceback.format_exception(error), "\n", system]), readOnly=True)
        summary = "DecoyLens met an error that it did not expect. Your pool and notes are still here."
        advice = label("If you report it, please include these details.", "muted")
        copy = button("Copy details", lambda: QApplication.clipboard().setText(self.details.toPlainText()))
        buttons = row(copy, STRETCH, button("Close", self.accept))
        self.setLayout(column(label(summary, "strong", wrap=True), advice, self.details, buttons, margin=14))
        self.resize(680, 380)


def _message(parent: QWidget, icon: QMessageBox.Icon, text: str) -> QMessageBox:
    box = QMessageBox(icon, "DecoyLens", text, parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    return box


def _file_dialog(parent: QWidget, title: str, kinds: str, chosen: Callable[[list[Path]], object]) -> QFileDialog:
    dialog = QFileDialog(parent, title, recall("folder", ""), kinds)

    def accepted() -> None:
        paths = [Path(path) for path in dialog.selectedFiles()]
        remember("folder", str(paths[0].parent))
        chosen(paths)

    dialog.accepted.connect(accepted)
    return dialog
