"""The settings: those that last, and those of one target."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFormLayout, QLineEdit, QSpinBox, QWidget
from shiboken6 import isValid

from qa_gui.pipeline import Settings
from qa_gui.progress import Progress
from qa_gui.ui.dialogs import ask_for_files, ask_for_folder, ask_where_to_save
from qa_gui.ui.preferences import LASTING_SETTINGS, remember_settings
from qa_gui.ui.widgets import Choice, button, column, label, row, tooltip
from qa_gui.ui.workbench import Workbench
from qa_gui.wording import format_count

_PRIORS = (
    ("esm", "ESM-2: more accurate; downloads 600 MB once"),
    ("builtin", "Builtin: instant, and needs no network"),
)
_TARGET_FILES = (
    ("native", "Native", "An experimental structure to compare with; never used to score"),
    ("sequence", "Sequence", "FASTA; by default it is taken from the models"),
    ("profile", "Profile", "a3m, aligned FASTA or PSI-BLAST PSSM"),
    ("secondary", "Secondary structure", "PSIPRED ss2, SPINE-X or SPIDER"),
    ("accessibility", "Accessibility", "SPINE-X or SPIDER"),
    ("columns", "Your own scores", "CSV with a column of model names, or Rosetta's score.sc"),
)


class SettingsDialog(QDialog):
    def __init__(self, parent: QWidget, workbench: Workbench) -> None:
        super().__init__(parent)
        self.setWindowTitle("Settings")
        self._workbench = workbench
        shown = workbench.selection.assessment
        self._before = before = workbench.next_settings if shown is None else shown.settings
        self.paths: dict[str, QLineEdit] = {}
        self.priors = Choice("What predicts structure from the sequence", lambda _: None)
        self.priors.offer(_PRIORS, before.priors)
        self.identity = QSpinBox(
            minimum=1, maximum=100, suffix=" % identity", value=round(100 * before.template_identity)
        )
        self.identity.setToolTip(tooltip("Templates more identical to the target than this are left out."))
        self.threads = QSpinBox(minimum=0, maximum=1024, value=before.jobs or 0)
        self.threads.setSpecialValueText("One for each processor")
        self.region = QLineEdit(
            before.region or "", placeholderText="The whole model; or A:10-120, or the interface A/B"
        )
        index = button(
            "Index…", self._index_templates, "Turn a folder of structures into a library, which searches faster"
        )

        form = QFormLayout(horizontalSpacing=14, verticalSpacing=7)
        form.addRow(label("For every pool", "strong"))
        form.addRow("Priors", self.priors)
        form.addRow(
            "ESM-2 folder", row(*self._path_field("esm_folder", "Empty: downloaded when first needed", folder=True))
        )
        field, browse = self._path_field("templates", "A library or a folder; trains the HMM for each target")
        form.addRow("Templates", row(field, index, browse))
        form.addRow("Templates up to", self.identity)
        form.addRow("Threads", self.threads)
        form.addRow(label("\nFor the next pool that you open" if shown is None else "\nFor this pool", "strong"))
        for name, title, hint in _TARGET_FILES:
            form.addRow(title, row(*self._path_field(name, hint)))
        form.addRow("Rank by region", self.region)
        self.fault = label(role="warning", wrap=True)
        self.buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel)
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        self.setLayout(column(form, self.fault, self.buttons, margin=16))
        self.setMinimumWidth(52 * self.fontMetrics().height())

    def accept(self) -> None:
        chosen = self._chosen()
        changes = {name: value for name, value in vars(chosen).items() if value != getattr(self._before, name)}
        if missing := [value for value in changes.values() if isinstance(value, Path) and not value.exists()]:
            self.fault.setText(f"{missing[0]} does not exist.")
            return
        workbench, shown = self._workbench, self._workbench.selection.assessment
        lasting = {name: value for name, value in changes.items() if name in LASTING_SETTINGS}
        remember_settings(chosen, list(lasting))
        workbench.next_settings = replace(workbench.next_settings, **(changes if shown is None else lasting))
        if shown is not None and changes:
            if shown.finished:
                workbench.change_settings("Change settings", **changes)
            else:
                workbench.resume(chosen)
        super().accept()

    def _chosen(self) -> Settings:
        # File managers copy a path with quotes around it.
        paths: dict[str, Any] = {name: field.text().strip().strip('"') or None for name, field in self.paths.items()}
        return replace(
            self._before,
            priors=self.priors.currentData(),
            template_identity=self.identity.value() / 100,
            jobs=self.threads.value() or None,
            region=self.region.text().strip() or None,
            **paths,
        )

    def _path_field(self, name: str, hint: str, *, folder: bool = False) -> tuple[QWidget, QWidget]:
        field = self.paths[name] = QLineEdit(str(getattr(self._before, name) or ""), placeholderText=hint)
        field.setClearButtonEnabled(True)
        chosen: Callable[[list[Path]], object] = lambda paths: field.setText(str(paths[0]))  # noqa: E731
        if folder:
            return field, button("Browse…", lambda: ask_for_folder(self, "Choose a folder", chosen))
        return field, button("Browse…", lambda: ask_for_files(self, "Choose a file", "", chosen))

    def _index_templates(self) -> None:
        workbench, settings = self._workbench, self._chosen()

        def build(folder: Path, library: Path) -> None:
            def work(progress: Progress) -> tuple[str, ...]:
                from qa_gui.pipeline import find_predictor
                from qa_gui.scores.papers.hmm import build_library

                return build_library(folder, library, find_predictor(settings, progress).weights, progress)[1]

            def done(skipped: tuple[str, ...]) -> None:
                remark = f" Skipped {format_count(len(skipped), 'file')}, such as {skipped[0]}" if skipped else ""
                workbench.message.emit(f"Saved {library}.{remark}")
                if isValid(self):
                    self.fault.setText(remark.strip())
                    self.paths["templates"].setText(str(library))

            workbench.run("Indexing templates", work, done)

        def ask_for_library(folders: list[Path]) -> None:
            kinds = {".npz": "Template library"}
            ask_where_to_save(self, "Save the library", folders[0].name, kinds, lambda path: build(folders[0], path))

        ask_for_folder(self, "Choose a folder of experimental structures", ask_for_library)
