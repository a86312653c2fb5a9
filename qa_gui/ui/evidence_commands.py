"""Giving a pool the user's experiments: files that are dropped or chosen, and residues that are picked."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtWidgets import QWidget

from qa_gui.errors import InputError
from qa_gui.io import split_evidence
from qa_gui.matching import describe_region, region_positions
from qa_gui.scores.evidence import EXPERIMENTS, RESOLUTIONS
from qa_gui.ui.dialogs import ask_for_files, ask_for_number
from qa_gui.ui.workbench import Workbench

Evidence = dict[str, Any]
"""Settings, by name."""

_KINDS = "Restraints, curves and maps (*.csv *.tsv *.txt *.dat *.mrc *.map *.ccp4 *.gz *.fasta *.fa);;All files (*)"
_USUAL_RESOLUTION = 8.0


class EvidenceCommands:
    def __init__(self, window: QWidget, workbench: Workbench, show_pane: Callable[[str], object]) -> None:
        self._window, self._workbench, self._show_pane = window, workbench, show_pane

    def choose_files(self) -> None:
        def refuse(others: list[Path], _: Evidence) -> None:
            self._workbench.failed.emit(
                InputError(f"{others[0].name} is not a list of restraints, a SAXS curve, or an MRC or CCP4 map.")
            )

        title = "Add restraints (with their FASTA), a SAXS curve or a map"
        ask_for_files(self._window, title, _KINDS, lambda paths: self.take_from(paths, refuse), several=True)

    def is_all(self, paths: list[Path]) -> bool:
        try:
            return not self._split(paths)[1]
        except (InputError, OSError):  # `take_from` reports it
            return True

    def take_from(self, paths: list[Path], with_models: Callable[[list[Path], Evidence], object]) -> None:
        """Evidence alone goes to the pool that is shown. Else `with_models` gets the other paths, and the evidence."""
        try:
            files, others = self._split(paths)
        except (InputError, OSError) as error:
            self._workbench.failed.emit(error)
            return

        def go_on(evidence: Evidence) -> None:
            if others:
                with_models(others, evidence)
            else:
                self._add(evidence)

        def with_resolution(resolution: float) -> None:
            go_on({**files, "resolution": resolution})

        if "map" in files:
            question = "What is the map's resolution, in Å?"
            ask_for_number(self._window, question, RESOLUTIONS, _USUAL_RESOLUTION, with_resolution)
        else:
            go_on(files)

    def add_picked_residues(self) -> None:
        assessment, picked = self._workbench.selection.assessment, self._workbench.selection.residues
        if assessment is None or not len(picked):
            self._workbench.message.emit("First pick the residues that are known to bind, in 3D or in a plot.")
            return
        if earlier := assessment.settings.binding:
            picked = np.union1d(picked, region_positions(earlier, assessment.numbering))
        self._add({"binding": describe_region(picked, assessment.numbering)})

    def _split(self, paths: list[Path]) -> tuple[dict[str, Path], list[Path]]:
        shown = self._workbench.selection.assessment
        return split_evidence(paths, has_restraints=bool(shown and shown.settings.restraints and len(paths) == 1))

    def _add(self, evidence: Evidence) -> None:
        workbench, shown = self._workbench, self._workbench.selection.assessment
        if shown is None:
            workbench.next_settings = workbench.next_settings.replace(**evidence)
            workbench.message.emit("That will be used for the next pool. Now open the models.")
        elif not shown.finished:
            workbench.resume(shown.settings.replace(**evidence))
        else:
            pane = next((kind for kind in EXPERIMENTS if kind in evidence), "restraints")
            workbench.change_settings("Add evidence", lambda _: self._show_pane(pane), **evidence)
