"""Refine, the selected model's weak segments, and the repairs on offer."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtWidgets import QStackedLayout, QWidget

from qa_gui.arrays import Ints
from qa_gui.errors import InputError
from qa_gui.export import safe_name
from qa_gui.pipeline import OUTDATED, Assessment, is_outdated
from qa_gui.progress import Progress
from qa_gui.refine import Action, Advice, Donor, Segment
from qa_gui.ui.commands import Commands
from qa_gui.ui.dialogs import ask, ask_for_folder
from qa_gui.ui.pane import Pane
from qa_gui.ui.refine.details import SegmentDetails
from qa_gui.ui.refine.outcome import OutcomeView
from qa_gui.ui.selection import Change, Preview
from qa_gui.ui.widgets import STRETCH, ElidedLabel, Listing, button, column, row
from qa_gui.ui.workbench import Workbench

# What computes is imported on the worker, since it brings much of scipy.
if TYPE_CHECKING:
    from qa_gui.refine import Refinement

_EXPORT_TIP = (
    "Write the segments, with inputs for Rosetta, MODELLER, PyMOL, ChimeraX and molecular replacement, to a new folder"
)
_REFINE_TIP = (
    "Add a copy of the model, drawn towards what the pool's best models and the sequence say, and with sound geometry. "
    "No file is changed, and Undo takes it back."
)
_TRIM_TIP = "Write search models for molecular replacement to a new folder: the trusted residues, and each domain's"
_COLUMNS = {
    "Segment": "A weak stretch of the model, the most urgent first.",
    "Quality": "Its mean expected lDDT-CA, from 0 to 1.",
    "Action": "What is most likely to help.",
}


class RefinePane(Pane):
    needs_final_scores = True

    def __init__(self, workbench: Workbench) -> None:
        super().__init__(workbench)
        self.advice: Advice | None = None
        self._refinement: Refinement | None = None
        self._automatic_pick: Ints | None = None
        """What this pane picked unasked. It takes that back, but never what the user picked."""
        self.summary = ElidedLabel("muted")
        self.refine_button = button("Refine", self.refine, _REFINE_TIP)
        self.refine_button.setProperty("role", "main")
        self.graft_all = button("Graft all", partial(self.follow, None))
        self.trim = button("Trim for MR…", self._export_trimmed, _TRIM_TIP, flat=True)
        self.export = button("Export advice…", self._export_advice, _EXPORT_TIP, flat=True)
        self.segments = Listing(_COLUMNS, self._choose_segment)
        self.segments.setToolTip("The most urgent first. Click a segment to find it in 3D.")
        self.segments.itemClicked.connect(lambda: self._choose_segment(self.segments.currentIndex().row()))
        self.details = SegmentDetails(self._preview, self.follow)
        self.outcome = OutcomeView(workbench, Commands(self, workbench).undo, self._keep, self._export_refinement)
        self._findings, self._advice_page = QWidget(), QWidget()
        findings = row(self.segments, self.details, spacing=14)
        findings.setStretch(0, 1)
        findings.setStretch(1, 2)
        self._findings.setLayout(findings)
        page = column(
            row(self.refine_button, self.graft_all, STRETCH, self.trim, self.export), self.summary, self._findings
        )
        page.setStretch(2, 1)
        self._advice_page.setLayout(page)
        self._advice_or_outcome = QStackedLayout()
        self._advice_or_outcome.addWidget(self._advice_page)
        self._advice_or_outcome.addWidget(self.outcome)
        self.arrange(self._advice_or_outcome, focus=self.segments)

    def notice(self, assessment: Assessment) -> str | None:
        return super().notice(assessment) or (OUTDATED if is_outdated(assessment) else None)

    def refresh(self, assessment: Assessment, changes: Change) -> None:
        index, made = self.selection.models[0], self._refinement
        if made is not None and made.assessment is assessment and index in (made.index, made.repair.parent):
            self.workbench.jobs.cancel(self)
            self.advice = None
            self.outcome.show_refinement(made)
            self._advice_or_outcome.setCurrentWidget(self.outcome)
            return
        # After Undo it is kept, for Redo to show again.
        if made is not None and not any(made.assessment in state.groups for state in self.workbench.pool.future):
            self._refinement = None
        self._advice_or_outcome.setCurrentWidget(self._advice_page)
        if self.advice is not None and self.advice.index == index and not changes & Change.SCORES:
            self.workbench.jobs.cancel(self)
            self._show(self.advice)
            return

        def work(progress: Progress) -> Advice | str:
            from qa_gui.refine import advise

            try:
                return advise(assessment, index, progress)
            except InputError as error:
                return str(error)

        self._show("Looking for weak segments and for donors…")
        self.compute(work, self._show)

    def set_in_front(self, in_front: bool) -> None:
        returning = in_front and not self._in_front
        if self._in_front and not in_front:
            self._clear_highlights()
        super().set_in_front(in_front)
        if returning:
            self._request_refresh(Change.MODELS)

    def _show(self, found: Advice | str) -> None:
        """The advice, or a sentence on why there is none."""
        self._clear_highlights()
        self.advice = advice = None if isinstance(found, str) else found
        segments = advice.segments if advice else ()
        self.summary.setText(found if isinstance(found, str) else found.verdict)
        self.export.setEnabled(advice is not None)
        self.trim.setEnabled(advice is not None)
        gain = f"{advice.expected_gain if advice else 0:+.3f}"
        self.graft_all.setToolTip(f"Add a model with every graft on offer, for an expected {gain} in lDDT-CA")
        self.graft_all.setVisible(advice is not None and len(advice.grafts) > 1)
        self.details.setVisible(bool(segments))
        self.segments.setVisible(bool(segments))
        if advice is None or not segments:
            return
        picked = self.selection.residues
        place = int(np.argmax([np.isin(self._positions(segment), picked).sum() for segment in segments]))
        self.segments.fill(map(_cells, segments), place)
        if self._in_front and not len(picked):
            self.selection.pick_residues(self._positions(segments[place]))
            self._automatic_pick = self.selection.residues
        self.details.show_segment(segments[place], advice.model)

    def _clear_highlights(self) -> None:
        if self._automatic_pick is self.selection.residues:
            self.selection.pick_residues([])
        self._preview(None)

    def _positions(self, segment: Segment) -> Ints:
        assert self.advice is not None
        return self.advice.model.position[segment.rows]

    def _choose_segment(self, place: int) -> None:
        if self.advice is not None:
            self.selection.pick_residues(self._positions(self.advice.segments[place]), zoom=True)
            self._automatic_pick = self.selection.residues
            self.details.show_segment(self.advice.segments[place], self.advice.model)

    def _preview(self, donor: Donor | None) -> None:
        previews = [Preview(f"donor {donor.name}", donor.piece)] if donor and self._in_front else []
        if previews or self.selection.previews:
            self.selection.preview(previews)

    def refine(self) -> None:
        """Add a refined copy of the current model."""
        models = self.selection.models

        def make(pool: Assessment, progress: Progress) -> "Refinement":
            from qa_gui.refine import refine

            return refine(pool, models[0], progress=progress)

        if models:
            self._add_model("Refine", make)

    def follow(self, segment: Segment | None) -> None:
        """Add a copy of the model with this segment's action carried out, or with every graft."""
        advice = self.advice
        assert advice is not None

        def make(pool: Assessment, progress: Progress) -> "Refinement":
            from qa_gui.refine import follow_advice

            return follow_advice(pool, advice, segment, progress)

        self._add_model((segment.action if segment else Action.GRAFT).name.title(), make)

    def _add_model(self, title: str, make: Callable[[Assessment, Progress], "Refinement"]) -> None:
        made: list[Refinement] = []

        def revision(before: Assessment, progress: Progress) -> Assessment:
            from qa_gui.refine import before_and_after

            made.append(make(before, progress))
            list(before_and_after(made[0]))  # so that the window's thread finds the geometry measured
            return made[0].assessment

        def done(after: Assessment) -> None:
            self._refinement = refinement = made[0]
            self._clear_highlights()
            self.selection.choose_models([refinement.index, refinement.repair.parent])
            self._request_refresh(Change.MODELS)
            if refinement.has_moved:
                self.selection.morph()

        self.workbench.revise(title, revision, done)

    def _keep(self) -> None:
        assert self._refinement is not None
        index, self._refinement = self._refinement.index, None
        self.selection.choose_models([index])
        self._request_refresh(Change.MODELS)

    def _export_advice(self) -> None:
        from qa_gui.export import export_advice

        assert self.advice is not None
        advice, pool = self.advice, self._shown
        self._export(advice.index, "advice", partial(export_advice, pool, advice, graft=advice.hybrid is not None))

    def _export_trimmed(self) -> None:
        from qa_gui.export import export_trimmed

        assert self.advice is not None
        self._export(self.advice.index, "trimmed", partial(export_trimmed, self._shown, self.advice))

    def _export_refinement(self) -> None:
        from qa_gui.export import export_refinement

        assert self._refinement is not None
        self._export(self._refinement.repair.parent, "refined", partial(export_refinement, self._refinement))

    @property
    def _shown(self) -> Assessment:
        assert self.selection.assessment is not None
        return self.selection.assessment

    def _export(self, index: int, kind: str, export: Callable[[Path], Sequence[Path]]) -> None:
        """Into a new folder that is named after a model, within the one that the user chooses."""
        name, message = f"{safe_name(self._shown, index)}_{kind}", self.workbench.message

        def write(folder: Path) -> None:
            self.workbench.run(
                "Exporting",
                lambda _: export(folder),
                lambda paths: message.emit(f"Saved {len(paths)} files in {folder}"),
            )

        def chosen(paths: list[Path]) -> None:
            folder = paths[0] / name
            if folder.exists():
                ask(self, f"{folder} exists already.", {"Replace its files": partial(write, folder)})
            else:
                write(folder)

        ask_for_folder(self, f"Choose where to make the folder {name}", chosen)


def _cells(segment: Segment) -> tuple[str, str, str]:
    action = segment.action.name.title()
    return segment.label, f"{segment.quality:.2f}", f"{action} (flexible)" if segment.flexible else action
