"""Why one score is not enough: the seven scores alone, then blended by hand."""

import numpy as np
from scipy.optimize import nnls

from qa_gui.arrays import Floats
from qa_gui.evaluation import pearson
from qa_gui.lessons.activity import (
    Activity,
    Buttons,
    Choices,
    Options,
    Scene,
    SceneContent,
    Slider,
    lesson_column,
    rank_by,
    ranks_of,
    truth_scatter,
)
from qa_gui.pipeline import Assessment
from qa_gui.progress import Progress

_NOTCHES = 20
"""On a slider, from a weight of 0 to one of 1."""
_BLEND = lesson_column("blend", "Blend", "The weighted sum of the seven z-scores.")


class Weights(Activity):
    def __init__(self, pool: Assessment, progress: Progress) -> None:
        super().__init__(pool, progress)
        assert pool.sampling is not None
        self._z, self._names = pool.sampling.z, pool.sampling.names
        self._titles = tuple(pool.column(name).title for name in self._names)
        self._alone = np.array([pearson(z, self.gdt_ts) for z in self._z.T])
        self._ranks = np.column_stack([ranks_of(z) for z in self._z.T])
        wrong = self.wrong_folds()
        self._impostor = int(wrong[self._ranks[wrong].min(axis=1).argmin()])
        self._fooled, self._wary = int(self._ranks[self._impostor].argmin()), int(self._ranks[self._impostor].argmax())
        fitted = nnls(self._z, self.gdt_ts - self.gdt_ts.mean())[0]
        self._fitted = self._set(fitted / fitted.max())
        self._equal = self._set(np.full(len(self._names), 0.5))
        only_fooled = self._set(np.eye(len(self._names))[self._fooled])
        labels = tuple(f"{notch / _NOTCHES:.2f}" for notch in range(_NOTCHES + 1))
        sliders = tuple(Slider(name, title, labels) for name, title in zip(self._names, self._titles, strict=True))
        equal = Buttons({"Equal weights": lambda _: self._equal})
        fit = Buttons({**equal.actions, "Fit to the native": lambda _: self._fitted})
        choice, layout = (Options("score", self._titles),), "table structure / dots"
        self.initial_choices = {"score": 0, **self._equal}
        self.scenes = {
            "alone": Scene(layout, choice, {"score": 0}),
            "fooled": Scene(layout, choice, {"score": self._fooled}, native=True),
            "blend": Scene(layout, (*sliders, equal), only_fooled),
            "fit": Scene(layout, (*sliders, fit), self._equal),
        }

    def content(self, scene: str, choices: Choices, selected: int | None, progress: Progress) -> SceneContent:
        if scene in ("alone", "fooled"):
            name, merit = self._names[choices["score"]], self._z[:, choices["score"]]
            pool = rank_by(self.pool, name)
        else:
            merit = self._blend(choices)
            pool = rank_by(self.pool, _BLEND, merit)
        dots = truth_scatter(pool, f"{pool.column(pool.ranked_by).title}: from worse to better", merit)
        tried = {
            "alone": choices["score"] != 0,
            "fooled": choices["score"] != self._fooled,
            "blend": sum(choices[name] > 0 for name in self._names) > 1,
            "fit": any(choices[name] != notch for name, notch in self._equal.items()),
        }
        model = self._impostor if scene == "fooled" else int(pool.order[0])
        return SceneContent(pool, model, self._values(merit), (dots,), (pool.ranked_by, "gdt_ts"), tried=tried[scene])

    def _set(self, weights: Floats) -> Choices:
        return {name: round(weight * _NOTCHES) for name, weight in zip(self._names, weights.tolist(), strict=True)}

    def _blend(self, choices: Choices) -> Floats:
        return self._z @ np.array([choices[name] for name in self._names]) / _NOTCHES

    def _values(self, merit: Floats) -> dict[str, str]:
        ranks, equal = self._ranks[self._impostor], pearson(self._blend(self._equal), self.gdt_ts)
        return {
            "models": str(len(self.pool)),
            "winners": str(len(set(self._ranks.argmin(axis=0).tolist()))),
            "strongest": self._titles[self._alone.argmax()],
            "strongest_r": f"{self._alone.max():.2f}",
            "weakest": self._titles[self._alone.argmin()],
            "weakest_r": f"{self._alone.min():.2f}",
            "impostor": self.pool.entries[self._impostor].name,
            "impostor_gdt": f"{self.gdt_ts[self._impostor]:.2f}",
            "impostor_rank": f"{ranks_of(merit)[self._impostor]:.0f}",
            "fooled": self._titles[self._fooled],
            "fooled_rank": f"{ranks.min():.0f}",
            "fooled_r": f"{self._alone[self._fooled]:.2f}",
            "wary": self._titles[self._wary],
            "wary_rank": f"{ranks.max():.0f}",
            "your_r": f"{pearson(merit, self.gdt_ts):.2f}",
            "equal_r": f"{equal:.2f}",
            "equal_beats": str(np.count_nonzero(self._alone < equal)),
            "fitted_r": f"{pearson(self._blend(self._fitted), self.gdt_ts):.2f}",
        }
