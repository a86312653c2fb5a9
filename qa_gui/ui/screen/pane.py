"""A screen's table: one row a job, filling as they are scored."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtGui import QShortcut
from PySide6.QtWidgets import QCheckBox, QMenu, QPushButton

from qa_gui.arrays import Floats
from qa_gui.export import HITS, NO_VALUE, export_hits, export_screen, hex_colours
from qa_gui.pipeline import USERS_SHOWN, Assessment, Screen, ScreenTable, screen_verdict
from qa_gui.scores import USER, Column, Track
from qa_gui.ui.dialogs import ask_for_folder, ask_where_to_save
from qa_gui.ui.overlay import Overlay, ResidueValues
from qa_gui.ui.screen.choosing import choose_jobs, chosen_jobs
from qa_gui.ui.selection import MOST_COMPARED, Change
from qa_gui.ui.table import STAR, STAR_COLUMN, RankedPane
from qa_gui.ui.widgets import STRETCH, ElidedLabel, button, row, tooltip
from qa_gui.ui.workbench import Workbench
from qa_gui.wording import format_count

_OF_BINDERS = (
    "interface", "p_correct", "binder_quality", "binder_plddt", "iptm", "ipsae", "interface_pae", "buried_area", "site",
    "dockq", "bound_residues",
)  # fmt: skip
_OF_OTHERS = ("interface", "p_correct", "quality", "plddt", "iptm", "ipsae", "gdt_ts", "dockq", "residues")
_BOUND = Track("bound", "Bound by", "The share of the listed jobs whose binder comes within 5 Å of the residue.")
_BANDS = (
    (0, "none", "#b9d3ee"),
    (1e-5, "<10%", "#f6e58d"),
    (0.1, "10–30%", "#f7b24a"),
    (0.3, "30–60%", "#e8642c"),
    (0.6, ">60%", "#b3122d"),
    (np.inf, "binder", hex_colours(np.array([NO_VALUE]))[0]),
)


class ScreenPane(RankedPane):
    watches = Change.JOBS | Change.MARKS | Change.MODELS
    noun, marked_by = "job", "best"

    def __init__(self, workbench: Workbench) -> None:
        super().__init__(workbench, "p_correct>0.8")
        self._pool: object = None
        self.cells.wraps_titles = True
        self.table.setAccessibleName("Jobs")
        self.table.doubleClicked.connect(self._show_models)
        QShortcut(Qt.Key.Key_Return, self.table, self._show_models, context=Qt.ShortcutContext.WidgetShortcut)
        self.bound = QCheckBox("Colour the target by how often it is bound")
        self.bound.setToolTip(tooltip("In 3D, how many of the listed jobs bind each of the target's residues"))
        self.bound.toggled.connect(lambda: self._colour_target())
        tip = "Select the first listed job of each binding site, so that their binders are drawn on one target"
        self.sites = button("Compare sites", self._choose_sites, tip, flat=True)
        self.models = button(
            "Show its models", self._show_models, "List the selected job's models. Or double-click", flat=True
        )
        self.exports = QMenu(self)
        self.exports.aboutToShow.connect(self._list_exports)
        export = QPushButton("Export")
        export.setProperty("role", "menu")
        export.setMenu(self.exports)
        self.verdict = ElidedLabel("muted")
        tools = row(self.filter, self.starred, self.more, export)
        actions = row(self.bound, self.sites, STRETCH, self.models)
        self.arrange(tools, self.status, self.table, self.verdict, actions, focus=self.table)

    @property
    def screen_of_jobs(self) -> Screen:
        return self.workbench.pool.groups

    @property
    def ranking(self) -> ScreenTable | None:
        return self.screen_of_jobs.table if self.screen_of_jobs else None

    @property
    def chosen(self) -> Sequence[int]:
        return chosen_jobs(self.workbench)

    def choose(self, indices: list[int]) -> None:
        choose_jobs(self.workbench, indices)

    def usual_columns(self) -> set[str]:
        return set(self._usual_order())

    def in_order(self, columns: list[Column]) -> list[Column]:
        places = {name: place for place, name in enumerate([STAR, *self._usual_order()])}
        return sorted(columns, key=lambda column: places.get(column.name, len(places) - 1.5))

    def notice(self, assessment: Assessment) -> str | None:
        return None if self.screen_of_jobs else "The jobs appear here as they are scored."

    def refresh(self, assessment: Assessment, changes: Change) -> None:
        screen, is_new = self.screen_of_jobs, self._pool is not self.workbench.pool
        if is_new:
            self._pool = self.workbench.pool
            self.reset()
        if is_new or screen.table is not self.cells.ranking or changes & (Change.MARKS | Change.THEME):
            self.update_rows(measure=True)
        else:
            self._colour_target()
        self.show_selection(scroll=not screen.waiting)
        for widget in (self.bound, self.sites):
            widget.setVisible(screen.table.has("site"))
        done = f"Scored {len(screen):,} of {len(screen) + screen.waiting:,} jobs. The ranking is not final."
        self.verdict.setText(done if screen.waiting else screen_verdict(screen.table))

    def update_rows(self, *, measure: bool = False) -> None:
        super().update_rows(measure=measure)
        pool, rows = self.workbench.pool, self.cells.rows
        listed = frozenset(self.cells.values["job"][rows].tolist()) if len(rows) < len(pool.groups) else None
        self._colour_target()
        if listed != pool.listed:
            pool.listed = listed
            self.selection.changed.emit(Change.JOBS)

    def _usual_order(self) -> list[str]:
        table = self.screen_of_jobs.table
        *scores, last = _OF_BINDERS if table.has("site") else _OF_OTHERS
        own = [column.name for column in table.columns if column.group == USER][:USERS_SHOWN]
        names = ["rank", "job", *["score"] * (table.ranked_by not in scores), *scores[:2], *own, *scores[2:]]
        return list(filter(table.has, [*names, *["models"] * bool((table.values["models"] > 1).any()), last]))

    def _colour_target(self) -> None:
        assessment, screen, jobs = self.selection.assessment, self.screen_of_jobs, self.cells.rows.tolist()
        if not (self.bound.isChecked() and assessment and self.selection.models):
            self.show_in_3d(None)
            return
        model, sequences = assessment.entries[self.selection.models[0]].model, assessment.target.sequences

        def show(shares: dict[str, Floats]) -> None:
            values = np.concatenate([shares.get(each, np.full(len(each), np.nan)) for each in sequences])
            overlay = Overlay(model, colouring=ResidueValues(_BOUND, values, _BANDS))
            self.show_in_3d(overlay if self.bound.isChecked() else None)

        self.compute(lambda _: screen.bound_shares(jobs), show)

    def _choose_sites(self) -> None:
        sites = self.cells.values["site"][self.cells.rows]
        numbers, firsts = np.unique(sites, return_index=True)
        self.choose(self.cells.rows[firsts[np.isfinite(numbers)]][:MOST_COMPARED].tolist())

    def _show_models(self, index: QModelIndex | None = None) -> None:
        if index is None or self.cells.columns[index.column()] is not STAR_COLUMN:
            self.workbench.pane_wanted.emit("table")

    def _list_exports(self) -> None:
        listed, chosen = self.cells.rows.tolist(), set(self.chosen)
        starred = [job for job in self.screen_of_jobs.table.order.tolist() if self.cells.values[STAR][job]]
        hits = {"starred": starred, "selected": [job for job in listed if job in chosen], "listed": listed}
        self.exports.clear()
        self.exports.addAction("The listed rows (CSV)…", partial(self._ask_for_table, listed)).setEnabled(bool(listed))
        self.exports.addSeparator()
        self.exports.addAction("Hits, as CSV, FASTA and superposed structures:").setEnabled(False)
        if len(listed) > HITS:
            self.exports.addAction(f"The first {HITS} jobs…", partial(self._ask_for_hits, listed[:HITS]))
        for kind, jobs in hits.items():
            title = f"The {len(jobs):,} {kind} jobs…" if len(jobs) > 1 else f"The {kind} job{'s' * (not jobs)}…"
            self.exports.addAction(title, partial(self._ask_for_hits, jobs)).setEnabled(bool(jobs))

    def _ask_for_table(self, jobs: list[int]) -> None:
        workbench, screen = self.workbench, self.screen_of_jobs

        def write(path: Path) -> None:
            workbench.write_file(
                "Exporting", path, partial(export_screen, screen, path, dict(workbench.pool.marks), jobs)
            )

        ask_where_to_save(self, "Export the screen's table", f"{workbench.pool.title}_jobs", {".csv": "CSV"}, write)

    def _ask_for_hits(self, jobs: list[int]) -> None:
        workbench, screen = self.workbench, self.screen_of_jobs

        def write(folders: list[Path]) -> None:
            work = partial(export_hits, screen, folders[0], jobs, dict(workbench.pool.marks))
            saved = f"Saved {format_count(len(jobs), 'hit')} in {folders[0]}"
            workbench.run("Exporting", work, lambda _: workbench.message.emit(saved))

        ask_for_folder(self, "Choose a folder for the hits", write)
