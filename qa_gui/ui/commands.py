"""What the File and Pool menus do: opening, adding, saving and exporting, with the questions that each must ask."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QWidget

from qa_gui.pipeline import Assessment
from qa_gui.progress import Progress
from qa_gui.ui.dialogs import ask, ask_for_files, ask_for_folder, ask_where_to_save, open_dialog
from qa_gui.ui.evidence_commands import EvidenceCommands
from qa_gui.ui.open_pool import PoolState
from qa_gui.ui.settings_dialog import SettingsDialog
from qa_gui.ui.workbench import Workbench
from qa_gui.wording import format_count

_STRUCTURES = "*.pdb *.ent *.cif *.mmcif *.bcif *.qv *.xtc *.dcd *.gz *.bz2 *.xz *.zst"
_POOLS = f"All files (*);;Structures and archives ({_STRUCTURES} *.zip *.tar *.tgz);;Projects (*.decoylens)"


class Commands:
    def __init__(self, window: QWidget, workbench: Workbench, show_pane: Callable[[str], object] = str) -> None:
        """show_pane: brings forward the pane of evidence that has been added."""
        self._window, self._workbench = window, workbench
        self.evidence = EvidenceCommands(window, workbench, show_pane)

    def open_files(self) -> None:
        ask_for_files(self._window, "Open models or a project", _POOLS, self.open_paths, several=True)

    def open_folder(self) -> None:
        ask_for_folder(self._window, "Open a folder of models", self.open_paths)

    def open_paths(self, paths: list[Path]) -> None:
        def with_models(models: list[Path], evidence: dict[str, Any]) -> None:
            settings = self._workbench.next_settings.replace(**evidence)
            self.ask_to_save_before(partial(self._workbench.open, models, settings))

        self.evidence.take_from(paths, with_models)

    def open_demo(self) -> None:
        self.ask_to_save_before(self._workbench.open_demo)

    def open_demo_complex(self) -> None:
        self.ask_to_save_before(partial(self._workbench.open_demo, of_complex=True))

    def close_pool(self) -> None:
        self.ask_to_save_before(self._workbench.close_pool)

    def add_files(self) -> None:
        ask_for_files(self._window, "Add models to this pool", _POOLS, self.add_paths, several=True)

    def add_folder(self) -> None:
        ask_for_folder(self._window, "Add a run to this pool", self.add_paths)

    def add_paths(self, paths: list[Path]) -> None:
        self.evidence.take_from(paths, self._add_models)

    def _add_models(self, paths: list[Path], evidence: dict[str, Any]) -> None:
        def revision(before: Assessment, progress: Progress) -> Assessment:
            from qa_gui.pipeline import with_paths, with_settings

            before = with_settings(before, before.settings.replace(**evidence), progress, evidence)
            return with_paths(before, paths, progress)

        count = len(self._workbench.selection.assessment or ())
        message = self._workbench.message
        self._workbench.revise(
            "Add models", revision, lambda after: message.emit(f"Added {format_count(len(after) - count, 'model')}.")
        )

    def open_or_add(self, dropped: list[Path]) -> None:
        """Ask which, where there is a scored pool to add to."""
        pool = self._workbench.pool
        if not pool.groups or pool.is_demo or self._workbench.scoring or self.evidence.is_all(dropped):
            self.open_paths(dropped)
            return
        answers = {
            "Open as a new pool": partial(self.open_paths, dropped),
            "Add to this pool": partial(self.add_paths, dropped),
        }
        ask(self._window, "What should be done with the dropped files?", answers)

    def remove_selected(self) -> None:
        models = list(self._workbench.selection.models)

        def revision(before: Assessment, progress: Progress) -> Assessment:
            from qa_gui.pipeline import without_models

            return without_models(before, models, progress)

        done = f"Removed {format_count(len(models), 'model')} from the pool. No file was changed."
        self._workbench.revise("Remove models", revision, lambda _: self._workbench.message.emit(done))

    def undo(self) -> None:
        self._ask_about_marks(self._workbench.pool.history, self._workbench.undo, "Undo", "Redo")

    def redo(self) -> None:
        self._ask_about_marks(self._workbench.pool.future, self._workbench.redo, "Redo", "Undo")

    def show_settings(self) -> None:
        dialog = SettingsDialog(self._window, self._workbench)
        dialog.accepted.connect(self._workbench.state_changed)
        open_dialog(dialog)

    def show_manual(self, link: str) -> None:
        from qa_gui.ui.manual import Manual

        (self._window.findChild(Manual) or Manual(self._window)).open(link)

    def choose_native(self) -> None:
        self._choose_setting("Compare with a native", "native", f"Structures ({_STRUCTURES});;All files (*)")

    def choose_columns(self) -> None:
        self._choose_setting("Add your own scores", "columns", "Tables (*.csv *.tsv *.txt *.sc);;All files (*)")

    def save(self, then: Callable[[], object] | None = None) -> None:
        if self._workbench.pool.project_path is None:
            self.save_as(then)
        else:
            self._workbench.save(self._workbench.pool.project_path, then)

    def save_as(self, then: Callable[[], object] | None = None) -> None:
        from qa_gui.project import SUFFIX

        save = partial(self._workbench.save, then=then)
        ask_where_to_save(self._window, "Save the project", self._stem(), {SUFFIX: "DecoyLens project"}, save)

    def export(self, name: str) -> None:
        """Ask where to write one of `export.formats_of`."""
        from qa_gui.export import formats_of

        workbench = self._workbench
        assessment, models = workbench.selection.assessment, workbench.selection.models
        if assessment is None or ((kind := formats_of(assessment)[name]).one_model and not models):
            workbench.message.emit("Select a model first.")
            return
        stem = (
            f"{Path(assessment.entries[models[0]].name).stem}_quality" if kind.one_model else f"{self._stem()}_{name}"
        )
        ask_where_to_save(self._window, f"Export: {kind.title}", stem, {kind.suffix: kind.title}, self.exporter(name))

    def exporter(self, name: str) -> Callable[[Path], None]:
        """A function that exports the pool as it is now."""
        from qa_gui.export import export, formats_of

        workbench = self._workbench
        assessment, models = workbench.selection.assessment, workbench.selection.models
        marks = dict(workbench.pool.marks)
        assert assessment is not None
        chosen = models if name in ("pymol", "chimerax") else None
        view = workbench.selection.current_view() if chosen else None
        if formats_of(assessment)[name].one_model:
            chosen = models[:1]

        def write(path: Path) -> None:
            work = partial(export, name, assessment, path, chosen, marks, view=view)
            workbench.run("Exporting", work, lambda _: workbench.message.emit(f"Saved {path}"))

        return write

    def ask_to_save_before(self, action: Callable[[], object]) -> None:
        """Do something that ends the present pool, once the user has saved or given up its stars and notes."""
        if not self._workbench.pool.unsaved:
            action()
        elif self._workbench.pool.groups:
            question = f"Your stars, notes or changes in {self._workbench.pool.title} are not saved."
            ask(self._window, question, {"Save project…": partial(self.save, action), "Discard": action})
        else:
            question = "Your stars and notes are not saved, and can be saved only when the pool has been scored."
            ask(self._window, question, {"Finish scoring": self._finish_scoring, "Discard": action})

    def _ask_about_marks(self, states: list[PoolState], step: Callable[[], object], word: str, opposite: str) -> None:
        if not (lost := self._workbench.pool.marks_lost_in(states[-1]) if states else []):
            step()
            return
        models = lost[0] if len(lost) == 1 else f"{lost[0]} and {format_count(len(lost) - 1, 'more model')}"
        question = f"This takes {models} out of the pool, with your star or note. {opposite} brings it all back"
        ask(self._window, f"{question}{', until you make another change' * (word == 'Undo')}.", {word: step})

    def _finish_scoring(self) -> None:
        if not self._workbench.scoring:
            self._workbench.resume()

    def _choose_setting(self, title: str, name: str, kinds: str) -> None:
        ask_for_files(
            self._window, title, kinds, lambda paths: self._workbench.change_settings(title, **{name: paths[0]})
        )

    def _stem(self) -> str:
        path = self._workbench.pool.project_path
        return path.stem if path else self._workbench.pool.title
