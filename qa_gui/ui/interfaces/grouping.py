"""Asking which chains to set against which, as an antibody's two against its antigen."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QListWidget, QListWidgetItem, QWidget

from qa_gui.pipeline import Assessment, name_interface, natural_groups
from qa_gui.ui.dialogs import open_dialog
from qa_gui.ui.widgets import column, label, row
from qa_gui.wording import format_count

_TICKED, _CLEAR = Qt.CheckState.Checked, Qt.CheckState.Unchecked


def ask_for_groups(parent: QWidget, assessment: Assessment, index: int, chosen: Callable[[str], object]) -> None:
    """`chosen` is called with the interface, as `--region` takes it."""
    dialog = GroupsDialog(parent, assessment, index)
    dialog.accepted.connect(lambda: chosen(name_interface(assessment, dialog.sides)))
    open_dialog(dialog)


class GroupsDialog(QDialog):
    def __init__(self, parent: QWidget, assessment: Assessment, index: int) -> None:
        super().__init__(parent)
        self.setWindowTitle("Group chains")
        names = assessment.numbering.chain_names
        self._chains = sorted(range(len(names)), key=names.__getitem__)
        self.lists = QListWidget(), QListWidget()
        self.lists[0].setAccessibleName("These chains")
        self.lists[1].setAccessibleName("Against these")
        for listing, other, side in zip(self.lists, self.lists[::-1], natural_groups(assessment, index), strict=True):
            for chain in self._chains:
                length = format_count(len(assessment.target.sequences[chain]), "residue")
                QListWidgetItem(f"{names[chain]}  ({length})", listing).setCheckState(
                    _TICKED if chain in side else _CLEAR
                )
            listing.setSpacing(2)
            listing.itemChanged.connect(lambda item, other=other: self._move(item, other))
        self.buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel)
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        hint = label("Tick the chains of each side, such as heavy and light against the antigen.", "muted", wrap=True)
        sides = (column(label(listing.accessibleName(), "strong"), listing) for listing in self.lists)
        self.setLayout(column(hint, row(*sides, spacing=12), self.buttons, margin=14, spacing=10))
        em = self.fontMetrics().height()
        self.resize(27 * em, (10 + min(len(names), 12) * 3 // 2) * em)

    @property
    def sides(self) -> tuple[list[int], list[int]]:
        first, second = (
            [chain for place, chain in enumerate(self._chains) if listing.item(place).checkState() == _TICKED]
            for listing in self.lists
        )
        return first, second

    def _move(self, item: QListWidgetItem, other: QListWidget) -> None:
        """A chain is on one side at most."""
        if item.checkState() == _TICKED:
            other.item(item.listWidget().row(item)).setCheckState(_CLEAR)
        self.buttons.button(QDialogButtonBox.StandardButton.Ok).setEnabled(all(self.sides))
