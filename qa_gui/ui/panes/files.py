"""How the files were read: the B column, what was left out, and each file that could not be used."""

from collections import Counter

from qa_gui.pipeline import Assessment
from qa_gui.ui.pane import Pane
from qa_gui.ui.selection import Change
from qa_gui.ui.widgets import STRETCH, Choice, Listing, label, row
from qa_gui.ui.workbench import Workbench
from qa_gui.wording import format_count

_B_READINGS = (
    ("auto", "Decide for each file"),
    ("plddt", "pLDDT"),
    ("error", "An error in Å"),
    ("ignore", "Nothing useful"),
)
_B_KINDS = {"plddt": "read as pLDDT", "error": "read as an error in Å", "ignore": "ignored"}
_MOST_LISTED, _MOST_NOTES = 1000, 5
_COLUMNS = {
    "File": "A file or model that has a problem.",
    "Ranked": "Whether it is in the table all the same.",
    "Cause": "What is wrong with it.",
}


class FilesPane(Pane):
    needs_model = False

    def __init__(self, workbench: Workbench) -> None:
        super().__init__(workbench)
        self.b_column = Choice("What the B column holds", self._read_b_column_as, _B_READINGS)
        self.b_summary, self.b_model, self.notes = label(wrap=True), label(role="muted", wrap=True), label(wrap=True)
        self._heading = label(role="strong")
        self._heading.setContentsMargins(0, 10, 0, 0)
        self.problems = Listing(_COLUMNS)
        title = label("The B column holds", "strong")
        self.arrange(
            row(title, self.b_column, STRETCH), self.b_summary, self.b_model, self.notes, self._heading, self.problems
        )

    def refresh(self, assessment: Assessment, changes: Change) -> None:
        entries = [assessment.entries[index] for index in self.selection.models[:1]]
        self.b_model.setText("".join(f"Selected model: {entry.b_reading}" for entry in entries))
        if not changes & Change.SCORES:
            return
        assessment = self.workbench.pool.with_screens_remarks(assessment)
        self.b_column.offer(_B_READINGS, assessment.settings.b_column)
        self.b_column.setEnabled(assessment.finished)
        kinds = Counter(entry.b_kind for entry in assessment.entries).most_common()
        readings = ", ".join(f"{_B_KINDS[kind]} in {format_count(count, 'model')}" for kind, count in kinds)
        self.b_summary.setText(f"It is {readings}. A predictor's confidence counts towards Quality.")
        notes = [*assessment.notes[:_MOST_NOTES]]
        if len(assessment.notes) > _MOST_NOTES:
            notes.append(f"… and {len(assessment.notes) - _MOST_NOTES:,} more.")
        self.notes.setText("\n".join(notes))
        self.notes.setVisible(bool(notes))
        problems = sorted(assessment.problems, key=lambda problem: problem.ranked)
        heading = f"{format_count(len(problems), 'problem')} with the files"
        if len(problems) > _MOST_LISTED:
            heading += f"; the first {_MOST_LISTED:,} are listed"
        self._heading.setText(heading if problems else "Every model was read without a problem")
        self.problems.setHeaderHidden(not problems)
        self.problems.fill(
            (problem.name, "yes" if problem.ranked else "no", problem.cause) for problem in problems[:_MOST_LISTED]
        )

    def _read_b_column_as(self, kind: str) -> None:
        self.workbench.change_settings("Reread the B column", b_column=kind)
