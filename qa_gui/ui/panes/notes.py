"""The user's star and note on the current model."""

from PySide6.QtWidgets import QCheckBox, QPlainTextEdit

from qa_gui.pipeline import Assessment
from qa_gui.ui.pane import Pane
from qa_gui.ui.selection import Change
from qa_gui.ui.widgets import ElidedLabel, row
from qa_gui.ui.workbench import STILL_READING, Workbench

_HINT = "Write a note on this model. File > Save Project keeps it, and the CSV and the report include it."


class NotesPane(Pane):
    watches = Change.MODELS | Change.MARKS

    def __init__(self, workbench: Workbench) -> None:
        super().__init__(workbench)
        self._name = ElidedLabel("strong")
        self.star = QCheckBox("Starred")
        self.star.clicked.connect(lambda starred: workbench.mark(self.selection.models[:1], starred=starred))
        self.note = QPlainTextEdit(placeholderText=_HINT, tabChangesFocus=True)
        self.note.setAccessibleName("Note")
        self.note.textChanged.connect(lambda: workbench.mark(self.selection.models[:1], note=self.note.toPlainText()))
        self.arrange(row(self._name, self.star), self.note, focus=self.note)

    def notice(self, assessment: Assessment) -> str | None:
        return super().notice(assessment) if assessment.stage != "reading" else STILL_READING

    def refresh(self, assessment: Assessment, changes: Change) -> None:
        mark = self.workbench.mark_of(self.selection.models[0])
        self._name.show_name(assessment.entries[self.selection.models[0]].name, self.selection.short_names)
        self.star.setChecked(mark.starred)
        if mark.note != self.note.toPlainText() or changes & Change.MODELS:
            self.note.blockSignals(True)
            self.note.setPlainText(mark.note)
            self.note.blockSignals(False)
