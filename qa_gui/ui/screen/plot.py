"""Any two of a screen's columns, with a dot for each job."""

from collections.abc import Sequence

import numpy as np

from qa_gui.pipeline import Assessment, ScreenTable
from qa_gui.ui.colouring import rgb
from qa_gui.ui.pane import Pane
from qa_gui.ui.panes import ModelDots
from qa_gui.ui.plots import Figure, Plot
from qa_gui.ui.screen.choosing import choose_jobs, chosen_jobs
from qa_gui.ui.selection import MOST_COMPARED, Change
from qa_gui.ui.theme import current_theme, series_colour
from qa_gui.ui.widgets import Choice, label, row
from qa_gui.ui.workbench import Workbench

_USUAL_X = ("ipsae", "iptm", "binder_quality", "plddt", "residues")
_COLOURED_SITES = 5


class JobDots(ModelDots):
    def __init__(self, figure: Figure, plot: Plot, workbench: Workbench) -> None:
        super().__init__(figure, plot, workbench.selection)
        self._workbench = workbench

    @property
    def ranking(self) -> ScreenTable | None:
        return self._workbench.pool.groups.table if self._workbench.pool.groups else None

    @property
    def selected(self) -> Sequence[int]:
        return chosen_jobs(self._workbench)[:MOST_COMPARED]

    def ring_colour(self, place: int) -> str:
        """The other colours stand for sites."""
        return current_theme().text

    def name_of(self, index: int) -> str:
        return self._workbench.pool.groups.summaries[index].job

    def select(self, index: int, *, adding: bool) -> None:
        chosen = chosen_jobs(self._workbench) if adding else []
        choose_jobs(self._workbench, [job for job in chosen if job != index] if index in chosen else [*chosen, index])


class ScreenPlotPane(Pane):
    watches = Change.JOBS
    needs_model = False

    def __init__(self, workbench: Workbench) -> None:
        super().__init__(workbench)
        self._axes: dict[str, str] = {}
        """The columns that the user has picked."""
        self.figure = Figure(workbench, "screen")
        self.plot = self.figure.add_plot()
        self.dots = JobDots(self.figure, self.plot, workbench)
        self.up = Choice("The column that runs upwards", lambda name: self._pick("up", name))
        self.across = Choice("The column that runs across", lambda name: self._pick("across", name))
        tools = row(self.up, label("against", "muted"), self.across, self.figure.legend, self.figure.save_button())
        self.arrange(tools, self.figure)

    def notice(self, assessment: Assessment) -> str | None:
        return None if self.workbench.pool.groups else "The jobs appear here as they are scored."

    def refresh(self, assessment: Assessment, changes: Change) -> None:
        self._draw()

    def _pick(self, axis: str, name: str) -> None:
        self._axes[axis] = name
        self._draw()

    def _draw(self) -> None:
        table, theme = self.workbench.pool.groups.table, current_theme()
        titles = {each.name: each.title for each in table.columns if each.digits is not None and table.has(each.name)}
        across = next(name for name in (self._axes.get("across", ""), *_USUAL_X) if name in titles)
        up = next(name for name in (self._axes.get("up"), table.ranked_by, "score", "rank") if name in titles)
        self.across.offer(titles.items(), across)
        self.up.offer(titles.items(), up)
        self.plot.name_axes(titles[across], titles[up])
        for side, name in (("bottom", across), ("left", up)):
            self.plot.getAxis(side).integer_ticks = table.column(name).digits == 0

        sites = np.nan_to_num(table.values.get("site", np.zeros(len(table))))
        colours, swatches = np.tile(rgb(theme.muted if sites.any() else theme.accent), (len(table), 1)), []
        for site in range(1, int(min(sites.max(), _COLOURED_SITES)) + 1):
            colours[sites == site] = rgb(series_colour(site - 1))
            swatches.append((f"Site {site}" if site == 1 else str(site), series_colour(site - 1)))
        if swatches and ((sites == 0) | (sites > _COLOURED_SITES)).any():
            swatches.append(("other", theme.muted))
        if (listed := self.workbench.pool.listed) is not None:
            colours[[name not in listed for name in table.values["job"].tolist()]] = rgb(theme.line)
            swatches.append(("not listed", theme.line))
        self.figure.legend.show_swatches(swatches)
        self.dots.draw(np.column_stack([table.values[across], table.values[up]]), colours)
