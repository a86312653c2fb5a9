"""The selected model's weak segments, and the repairs on offer."""

from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtWidgets import QStackedLayout, QWidget

from qa_gui.arrays import Ints
from qa_gui.errors import InputError
from qa_gui.export import safe_name
from qa_gui.pipeline import OUTDATED, Assessment, is_outdated
from qa_gui.progress import Progress
from qa_gui.refine import Advice, Donor, Segment
from qa_gui.ui.dialogs import ask, ask_for_folder
from qa_gui.ui.pane import Pane
from qa_gui.ui.refine.details import SegmentDetails
from qa_gui.ui.refine.outcome import GraftOutcome, OutcomeView
from qa_gui.ui.selection import Change, Preview
from qa_gui.ui.widgets import ElidedLabel, Listing, button, column, row
from qa_gui.ui.workbench import Workbench
from qa_gui.wording import format_count

_EXPORT_TIP = (
    "Write the segments, with inputs for Rosetta, MODELLER, PyMOL, ChimeraX and molecular replacement, to a new folder"
)


class RefinePane(Pane):
    needs_final_scores = True

    def __init__(self, workbench: Workbench) -> None:
        super().__init__(workbench)
        self.advice: Advice | None = None
        self._grafted: GraftOutcome | None = None
        self._automatic_pick: Ints | None = None
        """What this pane picked unasked. It takes that back, but never what the user picked."""
        self.summary = ElidedLabel("muted")
        self.graft_all = button("Graft all", partial(self.graft, None), "Add a model with every graft on offer")
        self.export = button("Export advice…", self._ask_where, _EXPORT_TIP, flat=True)
        self.segments = Listing(("Segment", "Quality", "Action"), self._choose_segment)
        self.segments.setToolTip("The most urgent first. Click a segment to find it in 3D.")
        self.segments.itemClicked.connect(lambda: self._choose_segment(self.segments.currentIndex().row()))
        self.details = SegmentDetails(self._preview, self.graft)
        self.outcome = OutcomeView(workbench, self._undo, self._keep_hybrid)
        self._findings, self._advice_page = QWidget(), QWidget()
        findings = row(self.segments, self.details, spacing=14)
        findings.setStretch(0, 1)
        findings.setStretch(1, 2)
        self._findings.setLayout(findings)
        page = column(row(self.summary, self.graft_all, self.export), self._findings)
        page.setStretch(1, 1)
        self._advice_page.setLayout(page)
        self._advice_or_outcome = QStackedLayout()
        self._advice_or_outcome.addWidget(self._advice_page)
        self._advice_or_outcome.addWidget(self.outcome)
        self.arrange(self._advice_or_outcome, focus=self.segments)

    def notice(self, assessment: Assessment) -> str | None:
        return super().notice(assessment) or (OUTDATED if is_outdated(assessment) else None)

    def refresh(self, assessment: Assessment, changes: Change) -> None:
        index, grafted = self.selection.models[0], self._grafted
        if grafted is not None and grafted.assessment is assessment and index in grafted.models:
            self.workbench.jobs.cancel(self)
            self.outcome.show_graft(grafted)
            self._advice_or_outcome.setCurrentWidget(self.outcome)
            return
        self._grafted = None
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
        self.summary.setText(found if isinstance(found, str) else _summary(found))
        self.export.setEnabled(advice is not None)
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

    def graft(self, segment: Segment | None) -> None:
        """Add a model with this segment's graft, or with them all."""
        advice = self.advice
        assert advice is not None

        def revision(before: Assessment, progress: Progress) -> Assessment:
            from qa_gui.refine import with_hybrid

            return with_hybrid(before, advice, segment, progress)

        def done(after: Assessment) -> None:
            self._grafted = GraftOutcome(
                after, advice, (segment.graft,) if segment and segment.graft else advice.grafts
            )
            self.selection.choose_models(self._grafted.models)
            self.selection.pick_residues(np.concatenate(self._grafted.positions))
            self._automatic_pick = self.selection.residues

        self.workbench.revise("Graft", revision, done)

    def _undo(self) -> None:
        assert self._grafted is not None
        parent = self._grafted.advice.index
        self.workbench.undo()
        self.selection.choose_models([parent])

    def _keep_hybrid(self) -> None:
        assert self._grafted is not None
        hybrid, self._grafted = self._grafted.models[0], None
        self.selection.choose_models([hybrid])
        self._request_refresh(Change.MODELS)

    def _ask_where(self) -> None:
        assessment, advice = self.selection.assessment, self.advice
        assert assessment is not None
        assert advice is not None

        def write(folder: Path) -> None:
            def work(progress: Progress) -> list[Path]:
                from qa_gui.export import export_advice

                return export_advice(assessment, advice, folder, graft=advice.hybrid is not None)

            message = self.workbench.message
            self.workbench.run("Exporting", work, lambda paths: message.emit(f"Saved {len(paths)} files in {folder}"))

        def chosen(paths: list[Path]) -> None:
            folder = paths[0] / f"{safe_name(assessment, advice.index)}_advice"
            if folder.exists():
                ask(self, f"{folder} exists already.", {"Replace its files": partial(write, folder)})
            else:
                write(folder)

        ask_for_folder(self, "Choose where to make the folder of advice", chosen)


def _summary(advice: Advice) -> str:
    if not advice.segments:
        return "No segment of this model stands out as weak."
    offer = (
        f"{format_count(len(advice.grafts), 'graft')} on offer, for an expected {advice.expected_gain:+.3f} in lDDT-CA"
    )
    found = f"{format_count(len(advice.segments), 'weak segment')}, the most urgent first"
    return f"{found} · {offer if advice.grafts else 'no graft is expected to help'}"


def _cells(segment: Segment) -> tuple[str, str, str]:
    action = segment.action.name.title()
    return segment.label, f"{segment.quality:.2f}", f"{action} (flexible)" if segment.flexible else action
