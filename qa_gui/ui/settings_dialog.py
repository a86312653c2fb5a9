"""The settings: those that last, and those of one target. Each option with a title gets a field."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import (
    QCheckBox,
    QDialog,
    QDialogButtonBox,
    QDoubleSpinBox,
    QFormLayout,
    QLineEdit,
    QSpinBox,
    QTabWidget,
    QWidget,
)
from shiboken6 import isValid

from qa_gui.pipeline import Settings, all_options
from qa_gui.progress import Progress
from qa_gui.scores import Option, find_weights
from qa_gui.ui.dialogs import ask_for_files, ask_for_folder, ask_where_to_save
from qa_gui.ui.preferences import lasting_settings, remember_settings
from qa_gui.ui.widgets import Choice, button, column, label, row, tooltip
from qa_gui.ui.workbench import Workbench
from qa_gui.wording import format_count


@dataclass(frozen=True)
class Field:
    widget: Any
    value: Callable[[], Any]


class SettingsDialog(QDialog):
    def __init__(self, parent: QWidget, workbench: Workbench) -> None:
        super().__init__(parent)
        self.setWindowTitle("Settings")
        self._workbench = workbench
        shown = workbench.selection.assessment
        self._before = workbench.next_settings if shown is None else shown.settings
        self.fields: dict[str, Field] = {}

        of_target = "For the next pool that you open" if shown is None else "For this pool"
        general: dict[str, list[Option]] = {"For every pool": [], of_target: []}
        experiments: dict[str, list[Option]] = {}
        for option in (each for each in all_options().values() if each.title):
            if option.experiment:
                experiments.setdefault(option.experiment, []).append(option)
            else:
                general["For every pool" if option.lasting else of_target].append(option)
        self.pages = QTabWidget()
        self.pages.addTab(self._page(general), "General")
        self.pages.addTab(self._page(experiments), "Your experiments")
        self.fault = label(role="warning", wrap=True)
        self.buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel)
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        self.setLayout(column(self.pages, self.fault, self.buttons, margin=16))
        self.setMinimumWidth(52 * self.fontMetrics().height())

    def accept(self) -> None:
        chosen = self._chosen()
        changes = chosen.differences(self._before)
        if missing := [value for value in changes.values() if isinstance(value, Path) and not value.exists()]:
            self.fault.setText(f"{missing[0]} does not exist.")
            return
        workbench, shown = self._workbench, self._workbench.selection.assessment
        lasting = {name: value for name, value in changes.items() if name in lasting_settings()}
        remember_settings(chosen, list(lasting))
        workbench.next_settings = workbench.next_settings.replace(**(changes if shown is None else lasting))
        if shown is not None and changes:
            if shown.finished:
                workbench.change_settings("Change settings", **changes)
            else:
                workbench.resume(chosen)
        super().accept()

    def _page(self, sections: Mapping[str, list[Option]]) -> QWidget:
        page = QWidget()
        form = QFormLayout(page, horizontalSpacing=14, verticalSpacing=7)
        for place, (heading, options) in enumerate(sections.items()):
            form.addRow(label("\n" * bool(place) + heading, "strong"))
            for option in options:
                field = self.fields[option.name] = _make_field(option, getattr(self._before, option.name))
                field.widget.setToolTip(tooltip(_hint(option)))
                form.addRow(option.title, row(field.widget, *self._buttons(option, field.widget)))
        return page

    def _chosen(self) -> Settings:
        return self._before.replace(**{name: field.value() for name, field in self.fields.items()})

    def _buttons(self, option: Option, field: QLineEdit) -> list[QWidget]:
        def take(paths: list[Path]) -> None:
            field.setText(str(paths[0]))

        buttons: list[QWidget] = []
        if option.name == "templates":
            tip = "Turn a folder of structures into a library, which searches faster"
            buttons.append(button("Index…", self._index_templates, tip))
        if option.kind == "folder":
            buttons.append(button("Browse…", lambda: ask_for_folder(self, "Choose a folder", take)))
        if option.kind == "file":
            buttons.append(button("Browse…", lambda: ask_for_files(self, "Choose a file", "", take)))
        return buttons

    def _index_templates(self) -> None:
        workbench, settings = self._workbench, self._chosen()

        def build(folder: Path, library: Path) -> None:
            def work(progress: Progress) -> tuple[str, ...]:
                from qa_gui.scores.papers.hmm import build_library

                weights, _ = find_weights(settings.priors, settings.esm_folder, progress)
                return build_library(folder, library, weights, progress)[1]

            def done(skipped: tuple[str, ...]) -> None:
                remark = f" Skipped {format_count(len(skipped), 'file')}, such as {skipped[0]}" if skipped else ""
                workbench.message.emit(f"Saved {library}.{remark}")
                if isValid(self):
                    self.fault.setText(remark.strip())
                    self.fields["templates"].widget.setText(str(library))

            workbench.run("Indexing templates", work, done)

        def ask_for_library(folders: list[Path]) -> None:
            kinds = {".npz": "Template library"}
            ask_where_to_save(self, "Save the library", folders[0].name, kinds, lambda path: build(folders[0], path))

        ask_for_folder(self, "Choose a folder of experimental structures", ask_for_library)


def _hint(option: Option) -> str:
    return option.description[0].upper() + option.description[1:]


def _make_field(option: Option, value: Any) -> Field:
    hint = _hint(option)
    widget: Any
    match option.kind:
        case "choice":
            widget = Choice(hint, lambda _: None)
            widget.offer(option.choices.items(), value)
            return Field(widget, widget.currentData)
        case "switch":
            widget = QCheckBox()
            widget.setChecked(value)
            return Field(widget, widget.isChecked)
        case "share":
            widget = QSpinBox(minimum=1, maximum=100, suffix=" %", value=round(100 * value))
            return Field(widget, lambda: widget.value() / 100)
        case "count" | "number":
            # Where there is no default, the step below the least value stands for none.
            unset = option.least - 1 if option.kind == "count" else 0
            widget = (QSpinBox if option.kind == "count" else QDoubleSpinBox)()
            widget.setRange(unset + (option.default is not None), 10**6)
            widget.setValue(unset if value is None else value)
            widget.setSpecialValueText(hint * (option.default is None))
            return Field(widget, lambda: None if widget.value() == unset else widget.value())
    widget = QLineEdit(str(value or ""), placeholderText=hint, clearButtonEnabled=True)
    # File managers copy a path with quotes around it.
    return Field(widget, lambda: widget.text().strip().strip('"') or None)
