"""When consensus fails: the pool is flooded with variants of one wrong fold."""

import numpy as np

from qa_gui.arrays import Floats
from qa_gui.evaluation import pearson
from qa_gui.lessons.activity import (
    Activity,
    Choices,
    Scene,
    SceneContent,
    Slider,
    lesson_column,
    rank_by,
    truth_scatter,
)
from qa_gui.modelling import Templates, damaged_model
from qa_gui.pipeline import Assessment, with_models, without_models
from qa_gui.progress import Progress
from qa_gui.scores.agreement import References

_COPIES, _VARIED = 0.03, 0.4
"""The damage done to the wrong fold to make each model of a flood."""
_SIZES = {_COPIES: range(0, 31, 5), _VARIED: range(0, 61, 10)}
"""How many of each can be added."""
_TOP = 10
_PLAIN = lesson_column("plain", "Plain consensus", "Mean likeness to the other models, with one vote for each.", 3)
_SCENES = {
    "vote": (_COPIES, _PLAIN.name),
    "flood": (_COPIES, _PLAIN.name),
    "copies": (_COPIES, "consensus"),
    "varied": (_VARIED, "consensus"),
    "evidence": (_VARIED, "quality"),
}
"""Each one's flood, and the score that ranks it."""


class Flood(Activity):
    def __init__(self, pool: Assessment, progress: Progress) -> None:
        super().__init__(pool, progress)
        sliders = {
            damage: (Slider("flood", "Models added", tuple(map(str, sizes))),) for damage, sizes in _SIZES.items()
        }
        self.initial_choices = {"flood": 0}
        self.scenes = {
            name: Scene(
                "table structure / dots", () if name == "vote" else sliders[damage], self.initial_choices, native=True
            )
            for name, (damage, _) in _SCENES.items()
        }
        wrong = self.wrong_folds()
        source = pool.entries[wrong[_likeness(pool)[np.ix_(wrong, wrong)].sum(axis=1).argmax()]].model
        templates, rng = Templates(entry.model for entry in pool.entries), np.random.default_rng(0)
        self._pools: dict[tuple[float, int], Assessment] = {}
        for damage, (*_, most) in _SIZES.items():
            variants = {}
            for number in range(most):
                progress("Making wrong models", number, most)
                variants[f"flood_{number + 1:02}"] = damaged_model(source, templates, rng, damage)
            self._pools[damage, most] = _with_plain(with_models(pool, variants, progress))

    def content(self, scene: str, choices: Choices, selected: int | None, progress: Progress) -> SceneContent:
        damage, score = _SCENES[scene]
        size, most = _SIZES[damage][choices["flood"]], _SIZES[damage][-1]
        if (damage, size) not in self._pools:
            full = self._pools[damage, most]
            fewer = without_models(full, range(len(self.pool) + size, len(full)), progress)
            self._pools[damage, size] = _with_plain(fewer)
        pool = rank_by(self._pools[damage, size], score)
        winner, dots = int(pool.order[0]), truth_scatter(pool, pool.column(score).title, pool.values[score])
        leading = int(dots.wrong_fold[pool.order[:_TOP]].sum())
        tried_when = {"vote": True, "flood": bool(dots.wrong_fold[winner]), "varied": 2 * leading > _TOP}
        tried = tried_when.get(scene, size == most)
        values = self._values(pool) | {"wrong_in_top_ten": str(leading)}
        return SceneContent(pool, winner, values, (dots,), (score, "gdt_ts"), tried=tried)

    def _values(self, pool: Assessment) -> dict[str, str]:
        truth = pool.values["gdt_ts"]
        values = {"models": str(len(self.pool)), "added": str(len(pool) - len(self.pool))}
        for name in (_PLAIN.name, "consensus", "quality"):
            values[f"{name}_pick"] = f"{truth[pool.values[name].argmax()]:.2f}"
            values[f"{name}_r"] = f"{pearson(pool.values[name], truth):.2f}"
        return values


def _with_plain(pool: Assessment) -> Assessment:
    return rank_by(pool, _PLAIN, _likeness(pool).sum(axis=1) / (len(pool) - 1))


def _likeness(pool: Assessment) -> Floats:
    """(M, M), 0 on the diagonal: each model's agreement with each other one, as the consensus score measures it."""
    mutual = References(np.array([entry.model.ca for entry in pool.entries])).mutual
    likeness = np.array([(agreement.local + agreement.fitted).mean(axis=1) / 2 for agreement in mutual])
    np.fill_diagonal(likeness, 0)
    return likeness
