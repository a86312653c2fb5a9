"""The selected model in the map: its correlation along the chain, and the map's surface in 3D."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QSlider

from qa_gui.pipeline import Assessment
from qa_gui.structure import Density
from qa_gui.ui.experiments.pane import ExperimentPane
from qa_gui.ui.overlay import Overlay, ResidueValues
from qa_gui.ui.panes import position_at
from qa_gui.ui.plots import Figure, line_pen
from qa_gui.ui.selection import Change
from qa_gui.ui.theme import current_theme
from qa_gui.ui.widgets import STRETCH, label, row, tooltip
from qa_gui.ui.workbench import Workbench

_IN_PLACE = 2.0
"""Å. A model that the fit moves by less lay in the map already."""


class MapPane(ExperimentPane):
    def __init__(self, workbench: Workbench) -> None:
        super().__init__(workbench, "density", "map", "resolution")
        self.figure = Figure(workbench, "map_correlation")
        self.figure.setToolTip(tooltip("The correlation with the map around each residue. Click one to see it in 3D."))
        self.plot = self.figure.add_plot("Residue", "Correlation")
        self.plot.vb.clicked.connect(lambda x, _: self._pick(x))
        self.level = QSlider(Qt.Orientation.Horizontal)
        self.level.setRange(20, 250)
        self.level.setValue(100)
        self.level.setTracking(False)
        self.level.setAccessibleName("The density at which the map's surface is drawn")
        self.level.setToolTip(self.level.accessibleName())
        self.level.valueChanged.connect(lambda _: self._show_map())
        self.coloured = QCheckBox("Colour by correlation")
        self.coloured.setChecked(True)
        self.coloured.toggled.connect(lambda _: self._show_map())
        controls = row(label("Surface level", "muted"), self.level, STRETCH, self.coloured)
        self.arrange(row(self.heading, self.remove, self.figure.save_button()), self.figure, controls)

    def refresh(self, assessment: Assessment, changes: Change) -> None:
        index, theme = self.selection.models[0], current_theme()
        ca, pose = assessment.entries[index].model.ca, assessment.values["map_pose"][index]
        is_moved = np.linalg.norm(ca @ pose[:, :3].T + pose[:, 3] - ca, axis=1).mean() > _IN_PLACE
        self.heading.setText(
            f"Correlation {assessment.values['map_cc'][index]:.2f} at {assessment.shared['density'].resolution:.3g} Å"
            + ", once fitted in as a rigid body" * bool(is_moved)
        )
        tracks, chains = assessment.local["map_cc"][list(self.selection.compared)], assessment.target.chain
        self.plot.clear()
        for place, track in reversed(list(enumerate(tracks))):
            joined = np.append((np.diff(chains) == 0) & np.isfinite(track[1:] + track[:-1]), False)
            pen = line_pen(theme.model_colour(place, current=theme.accent), 1.5)
            self.plot.addItem(pg.PlotCurveItem(np.nan_to_num(track), connect=joined, pen=pen))
        self.plot.getAxis("bottom").show_residues(assessment.numbering)
        self.plot.vb.set_extent((-0.5, len(chains) - 0.5), (min(0, float(np.nanmin(tracks))), 1.02))
        self._show_map()

    def _pick(self, place: float) -> None:
        assert self.selection.assessment is not None
        self.selection.pick_residues([position_at(place, len(self.selection.assessment.target))], zoom=True)

    def _show_map(self) -> None:
        """The map is moved onto the model, so that the view stays as it is."""
        assessment, index = self.selection.assessment, self.selection.models[0]
        assert assessment is not None
        found, pose = assessment.shared["density"], assessment.values["map_pose"][index]
        origin, steps = (found.origin - pose[:, 3]) @ pose[:, :3], found.spacing * pose[:, :3]
        density = Density(found.values, origin, steps, found.level * self.level.value() / 100)
        colouring = ResidueValues(assessment.track("map_cc"), assessment.local["map_cc"][index])
        model = assessment.entries[index].model
        self.show_in_3d(Overlay(model, density=density, colouring=colouring if self.coloured.isChecked() else None))
