"""The inspector's controls, and the link between its parts, the selection and the 3D view."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QTabBar

from qa_gui.arrays import Ints
from qa_gui.matching import Pool
from qa_gui.pipeline import Assessment, Inspection, has_parts, inspect_model
from qa_gui.scores.partners import Recurrence, count_contacts
from qa_gui.ui.interfaces.contact_map import ContactMap
from qa_gui.ui.interfaces.grouping import ask_for_groups
from qa_gui.ui.interfaces.pairs import KINDS, PairList, bond_lines, listed_kinds
from qa_gui.ui.interfaces.verdict import SIGNS, VerdictText
from qa_gui.ui.overlay import Line, Overlay
from qa_gui.ui.pane import Pane
from qa_gui.ui.selection import Change
from qa_gui.ui.widgets import Choice, button, column, row
from qa_gui.ui.workbench import Workbench

_MAP_TAB = len(KINDS)
_ROOM_FOR_ALL = 78
"""Lines of text: in a pane this wide, the contact map lies beside the pairs and needs no tab."""


class InterfacesPane(Pane):
    watches = Change.MODELS | Change.PART
    needs_final_scores = True

    def __init__(self, workbench: Workbench) -> None:
        super().__init__(workbench)
        self.inspection: Inspection | None = None
        self.recurrence: Recurrence | None = None
        self._counted: Pool | None = None
        self._regions: list[str] = []
        """The interfaces that the user has chosen or grouped stay on offer, even in a model that lacks them."""
        self.part = Choice("The interface, partner or chain to inspect", self._choose)
        self.part.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.group = button("Group…", self._ask_for_groups, "Set some chains against others, as in H+L/A", flat=True)
        self.rank = button("Rank by this", self._rank, "Rank the pool by this interface or chain alone", flat=True)
        self.verdict, self.pairs = VerdictText(), PairList(self._show_pair)
        self.contact_map = ContactMap(workbench, self._show_pair)
        self.tabs = QTabBar(expanding=False)
        self.tabs.setStyleSheet("QTabBar::tab { padding: 5px 6px; }")
        for style in KINDS.values():
            self.tabs.setTabToolTip(self.tabs.addTab(style.many), style.description)
        self.tabs.addTab("Contact map")
        self.tabs.setTabToolTip(_MAP_TAB, "The contact map of the pool, beside that of this model")
        self.tabs.currentChanged.connect(lambda: self._fill_tab())
        controls = row(self.part, self.group, self.rank, spacing=0)
        controls.setStretch(0, 1)
        self._views = row(self.pairs, self.contact_map, spacing=12)
        self._columns = row(
            column(controls, self.verdict, spacing=2), column(self.tabs, self._views, spacing=0), spacing=14
        )
        self.arrange(self._columns, focus=self.pairs)

    def notice(self, assessment: Assessment) -> str | None:
        if assessment.finished and self.selection.models and not has_parts(assessment, self.selection.models[0]):
            return "This model has one chain, and no ligand or nucleic acid."
        return super().notice(assessment)

    def refresh(self, assessment: Assessment, changes: Change) -> None:
        if changes & Change.POOL:
            self._regions, self.inspection = [], None
            self.verdict.clear()
            self.pairs.clear()
            self.contact_map.clear()
        if self._counted is None or self._counted.entries is not assessment.entries:
            self._counted, self.recurrence = assessment.pool, None
            self.workbench.jobs.start(self.contact_map, partial(count_contacts, assessment.pool), self._show_recurrence)
        request = assessment, self.selection.models[0], self.selection.part, tuple(self._regions)
        frames = changes & Change.PART and not changes & Change.SCORES
        self.compute(lambda _: inspect_model(*request), partial(self._show, assessment, frames=bool(frames)))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        shows_all = self.width() >= _ROOM_FOR_ALL * self.fontMetrics().height()
        if shows_all and self.tabs.currentIndex() == _MAP_TAB:
            self.tabs.setCurrentIndex(0)
        self.tabs.setTabVisible(_MAP_TAB, not shows_all)
        self._show_views()

    def _show(self, assessment: Assessment, inspection: Inspection, *, frames: bool) -> None:
        self.inspection, part = inspection, inspection.part
        self.part.offer(
            [(each.key, f"{SIGNS[each.verdict.grade]} {each.title}") for each in inspection.parts], part.key
        )
        self.group.setVisible(len(assessment.target.sequences) > 2)
        self.rank.setVisible(part.kind != "partner")
        self.rank.setEnabled(part.key != assessment.settings.region)
        self.verdict.show_inspection(inspection)
        for place, (kind, style) in enumerate(KINDS.items()):
            self.tabs.setTabText(place, style.counted(len(inspection.pairs[kind])))
            if kind not in listed_kinds(inspection) and self.tabs.currentIndex() == place:
                self.tabs.setCurrentIndex(0)
            self.tabs.setTabVisible(place, kind in listed_kinds(inspection))
        self._fill_tab()
        self.show_in_3d(None)
        if frames:
            self._show_whole_part(inspection)

    def _show_recurrence(self, recurrence: Recurrence) -> None:
        self.recurrence = recurrence
        self._fill_tab()

    def _fill_tab(self) -> None:
        if self.inspection is not None:
            if self.tabs.currentIndex() != _MAP_TAB:
                self.pairs.show_pairs(self.inspection, [*KINDS][self.tabs.currentIndex()], self.recurrence)
            self.contact_map.show_contacts(self.inspection, self.recurrence)
        self._show_views()

    def _show_views(self) -> None:
        shows_all, on_map = not self.tabs.isTabVisible(_MAP_TAB), self.tabs.currentIndex() == _MAP_TAB
        self.pairs.setVisible(not on_map)
        self.contact_map.setVisible(on_map or shows_all)
        for layout, stretches in ((self._columns, (3, 8 if shows_all else 5)), (self._views, (1, 1))):
            for place, stretch in enumerate(stretches):
                layout.setStretch(place, stretch)

    def _choose(self, key: str) -> None:
        if "/" in key and key not in self._regions:
            self._regions.append(key)
        self.selection.inspect(key)

    def _ask_for_groups(self) -> None:
        if self.inspection is not None and self.selection.assessment is not None:
            ask_for_groups(self, self.selection.assessment, self.selection.models[0], self._choose)

    def _rank(self) -> None:
        if self.inspection is not None:
            self.workbench.change_settings(f"Rank by {self.inspection.part.key}", region=self.inspection.part.key)

    def _show_whole_part(self, inspection: Inspection) -> None:
        if inspection.part.kind == "chain":
            self.selection.pick_residues(inspection.positions(inspection.side_residues[0]), zoom=True)
            return
        bonds = [inspection.pairs[kind].residues.ravel() for kind in KINDS if kind != "contacts"]
        if inspection.part.kind == "partner":
            bonds.append(inspection.side_residues[1])
        self.selection.pick_residues(inspection.positions(inspection.pairs["contacts"].residues.ravel()), zoom=True)
        self._mark(inspection, np.concatenate(bonds), bond_lines(inspection), zoom=inspection.part.kind == "partner")

    def _show_pair(self, residues: Ints) -> None:
        if (inspection := self.inspection) is not None:
            self.contact_map.ring(residues)
            self.selection.pick_residues(inspection.positions(residues))
            self._mark(inspection, residues, bond_lines(inspection, residues), zoom=True)

    def _mark(self, inspection: Inspection, residues: Ints, lines: Sequence[Line], *, zoom: bool) -> None:
        survey = inspection.survey
        self.show_in_3d(Overlay(survey.entry.model, tuple(lines), survey.file_residues(residues)), zoom=zoom)
