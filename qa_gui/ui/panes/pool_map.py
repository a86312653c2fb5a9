"""A map of the pool, with its clusters and their representatives."""

from functools import partial

import numpy as np
import pyqtgraph as pg

from qa_gui.arrays import Ints
from qa_gui.export import NO_VALUE, scale_colours
from qa_gui.pipeline import Assessment
from qa_gui.scores.agreement import PoolMap, map_pool
from qa_gui.ui.colouring import rgb
from qa_gui.ui.pane import Pane
from qa_gui.ui.panes.model_dots import ModelDots
from qa_gui.ui.plots import Figure, click_adds_to_selection
from qa_gui.ui.selection import MOST_COMPARED, Change
from qa_gui.ui.theme import current_theme, series_colour
from qa_gui.ui.widgets import Choice, ElidedLabel, Listing, button, column, row
from qa_gui.ui.workbench import Workbench

_HINT = "Like models lie close together. A number marks the heart of each cluster."
_HINT_OF_COMPLEX = "Each cluster is a binding mode. A number marks the heart of each."
_COLOURINGS = ("cluster", "By cluster"), ("rank", "By rank")
_COLUMNS = {
    "Cluster": "A group of like models, numbered by size.",
    "Models": "How many it holds.",
    "Best rank": "The rank of its best model.",
}


class PoolMapPane(Pane):
    needs_model = False
    needs_final_scores = True

    def __init__(self, workbench: Workbench) -> None:
        super().__init__(workbench)
        self.map: PoolMap | None = None
        self.figure = Figure(workbench, "pool map")
        self.plot = self.figure.add_plot()
        self.plot.vb.setAspectLocked()
        for side in ("bottom", "left"):
            self.plot.hideAxis(side)
        self.dots = ModelDots(self.figure, self.plot, self.selection)
        self.colour = Choice("Colour the models", lambda _: self._draw(), _COLOURINGS)
        self.clusters = Listing(_COLUMNS, self._choose_cluster)
        self.clusters.squeeze_first_column()
        self.clusters.setToolTip(
            "Click a cluster to select its representative. To list its models, filter the table by cluster=1"
        )
        self.compare = button(
            "Compare representatives", self._compare, "Superpose one model of each of the largest clusters"
        )
        self._hint = ElidedLabel("muted")
        beside = column(self.clusters, self.compare)
        self.arrange(
            row(self._hint, self.colour), row(self.figure, beside), row(self.figure.legend, self.figure.save_button())
        )

    def refresh(self, assessment: Assessment, changes: Change) -> None:
        if changes & Change.THEME:
            self.clusters.setFixedWidth(16 * self.fontMetrics().height())
        if changes & Change.SCORES:
            self.map = None
            self._hint.setText("Mapping the pool…")
            self.compute(
                partial(map_pool, assessment.target, [entry.model for entry in assessment.entries]), self._show
            )
        elif changes & Change.THEME:
            self._draw()
        else:
            self.dots.show_selected()

    def _show(self, pool_map: PoolMap) -> None:
        self.map = pool_map
        is_complex = self.selection.assessment and len(self.selection.assessment.target.sequences) > 1
        self._hint.setText(_HINT_OF_COMPLEX if is_complex else _HINT)
        self._draw()

    def _draw(self) -> None:
        pool_map, assessment = self.map, self.selection.assessment
        if pool_map is None or assessment is None:
            return
        ranks = assessment.values["rank"]
        hearts = pool_map.representatives[:MOST_COMPARED]
        names = [series_colour(cluster) for cluster in range(len(hearts))]
        if self.colour.currentData() == "cluster":
            colours: Ints = np.array([*map(rgb, names), NO_VALUE])[np.minimum(pool_map.clusters, len(hearts))]
            key = [(str(cluster), colour) for cluster, colour in enumerate(names, 1)]
            has_others = pool_map.sizes[: len(hearts)].sum() < len(ranks)
            self.figure.legend.show_swatches(key + [("the rest", pg.mkColor(NO_VALUE).name())] * int(has_others))
        else:
            colours = scale_colours((1 - (ranks - 1) / max(len(ranks) - 1, 1)).round(2))
            self.figure.legend.show_scale((f"rank {len(ranks):,}", "1"), scale_colours(np.linspace(0, 1, 9)))
        self.dots.draw(pool_map.xy, colours)
        self.plot.clear()
        for cluster, (x, y) in enumerate(pool_map.xy[hearts].tolist(), 1):
            self.plot.plot([x], [y], symbol="o", symbolSize=8, symbolBrush=None, symbolPen=current_theme().text)
            self.plot.add_text(str(cluster), x, y, (-0.1, 0.9))
        self.clusters.fill(
            (str(cluster + 1), f"{size:,}", f"{ranks[pool_map.clusters == cluster].min():,.0f}")
            for cluster, size in enumerate(pool_map.sizes)
        )

    def _choose_cluster(self, cluster: int) -> None:
        if self.map is not None:
            self.selection.click_model(int(self.map.representatives[cluster]), adding=click_adds_to_selection())

    def _compare(self) -> None:
        if self.map is not None:
            hearts = self.map.representatives[:MOST_COMPARED]
            self.selection.choose_models(hearts, series=range(len(hearts)))
