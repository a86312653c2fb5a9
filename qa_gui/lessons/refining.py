"""Refining a model: finding its weak part, what Refine changes, and how far that can go."""

import numpy as np
from scipy.ndimage import uniform_filter1d

from qa_gui.arrays import Floats, Ints
from qa_gui.lessons.activity import Activity, Choices, Options, Scene, SceneContent, require
from qa_gui.lessons.diagrams import BarChart
from qa_gui.matching import describe_region
from qa_gui.pipeline import Assessment
from qa_gui.progress import Progress
from qa_gui.refine import Refinement, refine

_STAGES = ("Before", "After")
_STARTS = ("The best", "A fair one", "The worst")
_WHOSE = ("This model", "The best model")
_FAIR = _STARTS.index("A fair one")
_STRETCH = 9
"""Residues."""


class Refining(Activity):
    @classmethod
    def usable_models(cls, pool: Assessment) -> Ints:
        whole = np.flatnonzero([e.model.has_backbone and len(e.model) > 3 * _STRETCH for e in pool.entries])
        require(len(whole) >= len(_STARTS), f"three or more models with a backbone of over {3 * _STRETCH} residues")
        return whole

    def __init__(self, pool: Assessment, progress: Progress) -> None:
        super().__init__(pool, progress)
        has_truth = "lddt_ca" in pool.values
        self._measure, self._title = ("lddt_ca", "true lDDT") if has_truth else ("quality", "estimated Quality")
        whose, stage, start = Options("whose", _WHOSE), Options("stage", _STAGES), Options("start", _STARTS)
        self.initial_choices = {"whose": 0, "stage": 0, "start": _FAIR}
        self.scenes = {
            "weak": Scene("structure / residues", colouring="quality"),
            "others": Scene("structure / residues", (whose,), {"whose": 0}, "quality"),
            "refine": Scene("structure / bars", (stage,), {"stage": 0}, self._measure, native=True),
            "faults": Scene("structure / geometry", (stage,), {"stage": 0}, "quality"),
            "limits": Scene("structure / bars", (start,), {"start": _FAIR}, self._measure, native=True),
        }
        self._starts = pool.order[[0, len(pool) // 3, -1]].tolist()
        self._faultiest = int(_faults(pool).argmax())
        self._refinements: dict[int, Refinement] = {}
        fair = self._starts[_FAIR]
        middle = uniform_filter1d(pool.residue_values("quality", fair), _STRETCH)[_STRETCH:-_STRETCH].argmin()
        self._weak = pool.entries[fair].model.position[_STRETCH + middle - _STRETCH // 2 :][:_STRETCH]

    def content(self, scene: str, choices: Choices, selected: int | None, progress: Progress) -> SceneContent:
        start = choices["start"] if scene == "limits" else _FAIR
        index = self._faultiest if scene == "faults" else self._starts[start]
        if index not in self._refinements:
            self._refinements[index] = refine(self.pool, index, progress=progress)
        refinement = self._refinements[index]
        pair = refinement.assessment.take([refinement.repair.parent, refinement.index]).renamed(_STAGES)
        values, stage = self._values(refinement, pair), 1 if scene == "limits" else choices["stage"]
        if scene in ("weak", "others"):
            shows_best = scene == "others" and choices["whose"] == 1
            model = self._starts[0 if shows_best else _FAIR]
            return SceneContent(
                self.pool, model, values, picked=self._weak.tolist(), tried=scene == "weak" or shows_best
            )
        heights = np.append(pair.values[self._measure], self.pool.values[self._measure].max())
        heights[stage + 1 : -1] = np.nan
        bars = BarChart(f"The {self._title}", (*_STAGES, "The pool's highest"), heights, 1, np.arange(3) == stage)
        tried = start == len(_STARTS) - 1 if scene == "limits" else stage == 1
        return SceneContent(pair, stage, values, (bars,), tried=tried)

    def _values(self, refinement: Refinement, pair: Assessment) -> dict[str, str]:
        pool = self.pool
        best, fair = (np.nan_to_num(pool.local["quality"][self._starts[at], self._weak]).mean() for at in (0, _FAIR))
        faults = _faults(pair)
        return {
            "about_pool": self.about_pool,
            "caveat": "Real pools usually gain much less, since their models share their mistakes."
            * bool(self.about_pool),
            "stretch": describe_region(self._weak, pool.numbering),
            "stretch_quality": f"{fair:.2f}",
            "best_stretch_quality": f"{best:.2f}",
            "mean_quality": f"{pool.residue_values('quality', self._starts[_FAIR]).mean():.2f}",
            "measure": self._title,
            "before": f"{pair.values[self._measure][0]:.2f}",
            "after": f"{pair.values[self._measure][1]:.2f}",
            "highest": f"{pool.values[self._measure].max():.2f}",
            "shift": f"{np.nanmean(refinement.shifts):.1f}",
            "faults_before": f"{faults[0]:.0f}",
            "faults_after": f"{faults[1]:.0f}",
        }


def _faults(pool: Assessment) -> Floats:
    return np.nansum([pool.values[name] for name in ("clashes", "chain_breaks", "rama_outliers")], axis=0)
