"""Why one score is not enough: the seven scores alone, then blended by hand."""

import numpy as np
from scipy.optimize import nnls

from qa_gui.arrays import Floats
from qa_gui.lessons.activity import (
    WRONG_FOLD,
    Activity,
    Buttons,
    Exhibit,
    Knobs,
    Options,
    Scene,
    Slider,
    correlation,
    own_column,
    ranked,
    ranks_of,
    truth_dots,
)
from qa_gui.pipeline import Assessment
from qa_gui.progress import Progress

_NOTCHES = 20
"""On a slider, from a weight of 0 to one of 1."""
_BLEND = own_column("blend", "Blend", "The weighted sum of the seven z-scores.")


class Weights(Activity):
    def __init__(self, pool: Assessment, progress: Progress) -> None:
        super().__init__(pool, progress)
        assert pool.sampling is not None
        self._z, self._names = pool.sampling.z, pool.sampling.names
        self._titles = tuple(pool.column(name).title for name in self._names)
        self._alone = np.array([correlation(z, self.gdt_ts) for z in self._z.T])
        self._ranks = np.column_stack([ranks_of(z) for z in self._z.T])
        wrong = np.flatnonzero(self.gdt_ts < WRONG_FOLD)
        self._impostor = int(wrong[self._ranks[wrong].min(axis=1).argmin()])
        self._fooled, self._wary = int(self._ranks[self._impostor].argmin()), int(self._ranks[self._impostor].argmax())
        fitted = nnls(self._z, self.gdt_ts - self.gdt_ts.mean())[0]
        self._fitted = self._set(fitted / fitted.max())
        self._equal = self._set(np.full(len(self._names), 0.5))
        only_fooled = self._set(np.eye(len(self._names))[self._fooled])
        marks = tuple(f"{notch / _NOTCHES:.2f}" for notch in range(_NOTCHES + 1))
        sliders = tuple(Slider(name, title, marks) for name, title in zip(self._names, self._titles, strict=True))
        equal = Buttons({"Equal weights": lambda _: self._equal})
        fit = Buttons({**equal.moves, "Fit to the native": lambda _: self._fitted})
        choice, layout = (Options("score", self._titles),), "table structure / dots"
        self.knobs = {"score": 0, **self._equal}
        self.scenes = {
            "alone": Scene(layout, choice, {"score": 0}),
            "fooled": Scene(layout, choice, {"score": self._fooled}, native=True),
            "blend": Scene(layout, (*sliders, equal), only_fooled),
            "fit": Scene(layout, (*sliders, fit), self._equal),
        }

    def exhibit(self, scene: str, knobs: Knobs, selected: int | None, progress: Progress) -> Exhibit:
        if scene in ("alone", "fooled"):
            name, merit = self._names[knobs["score"]], self._z[:, knobs["score"]]
            pool = ranked(self.pool, name)
        else:
            merit = self._blend(knobs)
            pool = ranked(self.pool, _BLEND, merit)
        dots = truth_dots(pool, f"{pool.column(pool.ranked_by).title}: from worse to better", merit)
        tried = {
            "alone": knobs["score"] != 0,
            "fooled": knobs["score"] != self._fooled,
            "blend": sum(knobs[name] > 0 for name in self._names) > 1,
            "fit": any(knobs[name] != notch for name, notch in self._equal.items()),
        }
        model = self._impostor if scene == "fooled" else int(pool.order[0])
        return Exhibit(pool, model, self._values(merit), (dots,), (pool.ranked_by, "gdt_ts"), tried=tried[scene])

    def _set(self, weights: Floats) -> Knobs:
        return {name: round(weight * _NOTCHES) for name, weight in zip(self._names, weights.tolist(), strict=True)}

    def _blend(self, knobs: Knobs) -> Floats:
        return self._z @ np.array([knobs[name] for name in self._names]) / _NOTCHES

    def _values(self, merit: Floats) -> dict[str, str]:
        ranks, equal = self._ranks[self._impostor], correlation(self._blend(self._equal), self.gdt_ts)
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
            "your_r": f"{correlation(merit, self.gdt_ts):.2f}",
            "equal_r": f"{equal:.2f}",
            "equal_beats": str(np.count_nonzero(self._alone < equal)),
            "fitted_r": f"{correlation(self._blend(self._fitted), self.gdt_ts):.2f}",
        }
