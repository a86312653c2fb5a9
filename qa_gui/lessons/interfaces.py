"""When to believe an interface: by eye, by its contacts, by the predictor's figures and by all of them together."""

import numpy as np

from qa_gui.arrays import Ints
from qa_gui.evaluation import pearson
from qa_gui.lessons.activity import Activity, Buttons, Choices, Options, Scene, SceneContent, rank_by, require
from qa_gui.lessons.diagrams import TruthScatter
from qa_gui.pipeline import Assessment
from qa_gui.progress import Progress
from qa_gui.scores.interfaces import BELIEVABLE, DOUBTFUL
from qa_gui.structure import ACCEPTABLE_DOCKQ
from qa_gui.wording import join_words

_NAMES = ("Model A", "Model B")
_CONFIDENCES = ("iptm", "iptm_ptm", "plddt", "quality")
"""What a pool's models say of themselves, the most telling first."""


class Interfaces(Activity):
    of_complex = True

    @classmethod
    def usable_models(cls, pool: Assessment) -> Ints:
        require(len(pool.target.sequences) > 1, "models of a complex of two or more protein chains")
        touching = np.flatnonzero(pool.values["p_correct"] > 0)
        require(len(touching) > 2, "three or more models whose chains touch")
        return touching

    def __init__(self, pool: Assessment, progress: Progress) -> None:
        super().__init__(pool, progress)
        values = pool.values
        known = [name for name in values if values[name].dtype.kind == "f" and np.isfinite(values[name]).all()]
        self._has_truth = "weakest_dockq" in known
        self._judge = "weakest_dockq" if self._has_truth else "p_correct"
        self._is_wrong = values[self._judge] < (ACCEPTABLE_DOCKQ if self._has_truth else DOUBTFUL)
        self._confidence = next(name for name in _CONFIDENCES if name in known)
        self._scores = list(dict.fromkeys(["plddt" if "plddt" in known else "quality", self._confidence, "p_correct"]))
        look, vote = Options("look", _NAMES), Buttons({"I believe this one": lambda now: {"guess": now["look"]}})
        score = Options("score", tuple(pool.column(name).title for name in self._scores))
        self.initial_choices = {"look": 0, "guess": -1, "score": 0}
        self.scenes = {
            "guess": Scene("structure", (look, vote), {"look": 0, "guess": -1}, "chain"),
            "reveal": Scene("structure", (look,), {"look": 0}, "chain", native=True),
            "contacts": Scene("structure / interfaces", (look,), {"look": 0}, "chain"),
            "scores": Scene("table structure / dots", (score,), {"score": 0}, "chain"),
            "fooled": Scene("table structure / reasons", colouring="chain", native=True),
        }
        by_merit = np.argsort(values[self._judge], kind="stable")
        poor = by_merit[: np.clip(self._is_wrong.sum(), 1, len(pool) - 1)]
        self._boaster = int(poor[values[self._confidence][poor].argmax()])
        plain = poor[poor != self._boaster] if len(poor) > 1 else poor
        self._models = [int(plain[values[self._scores[0]][plain].argmax()]), int(by_merit[-1])]
        self._pair = pool.take(self._models).renamed(_NAMES)
        aliases = dict(zip(self._models, _NAMES, strict=True))
        self._aliased = pool.renamed([aliases.get(index, entry.name) for index, entry in enumerate(pool.entries)])
        """The inspector counts each contact in the whole pool."""

    def content(self, scene: str, choices: Choices, selected: int | None, progress: Progress) -> SceneContent:
        values, look, score = self._values(choices), choices["look"], self._scores[choices["score"]]
        truth = (self._judge,) * self._has_truth
        if scene == "guess":
            return SceneContent(self._pair.with_pool(native=None), look, values, tried=choices["guess"] >= 0)
        if scene in ("reveal", "contacts"):
            return SceneContent(self._aliased, self._models[look], values, tried=look == 1)
        if scene == "scores":
            pool, title = rank_by(self.pool, score), self.pool.column(score).title
            judge = "True DockQ" if self._has_truth else "P(correct)"
            scores = pool.values[score] * (100 if pool.column(score).percent else 1)
            caption = f"Correlation: {self._correlation(score)}"
            dots = TruthScatter(caption, title, scores, pool.values[self._judge], self._is_wrong, judge, "wrong pose")
            tried = score == self._scores[-1]
            return SceneContent(pool, int(pool.order[0]), values, (dots,), (score, *truth), tried=tried)
        return SceneContent(self.pool, self._boaster, values, columns=("p_correct", self._confidence))

    def _correlation(self, name: str) -> str:
        return f"{pearson(self.pool.values[name], self.pool.values[self._judge]):.2f}"

    def _values(self, choices: Choices) -> dict[str, str]:
        pool, guess, rows = self.pool, choices["guess"], self._pair.tables["interfaces"]
        fold, confidence, judge = map(pool.column, (self._scores[0], self._confidence, self._judge))
        measure = "a true DockQ" if self._has_truth else "a P(correct)"
        judged = [name for name in self._scores if name != self._judge]
        values = {
            "about_pool": self.about_pool,
            "your_guess": _NAMES[guess] if guess >= 0 else "neither",
            "judge": (
                "The thin line is the *native*, the complex found by experiment."
                if self._has_truth
                else "This pool has no native, so P(correct), the estimated chance of being right, stands in for it."
            ),
            "fold_score": fold.title,
            "confidence": confidence.title,
            "judge_score": "the true DockQ" if self._has_truth else "P(correct)",
            "correlations": join_words([f"{self._correlation(name)} for {pool.column(name).title}" for name in judged]),
            "boast": confidence.text(pool.values[confidence.name][self._boaster]),
            "boaster_truth": f"{measure} of {pool.values[judge.name][self._boaster]:.2f}",
            "boaster_chance": f"{pool.values['p_correct'][self._boaster]:.0%}",
            "best_chance": f"{pool.values['p_correct'].max():.0%}",
            "believable": f"{BELIEVABLE:.0%}",
        }
        for place, (letter, index) in enumerate(zip("ab", self._models, strict=True)):
            own = (rows["model"] == place) & (rows["kind"] == "protein")
            values[f"{letter}_fold"] = fold.text(pool.values[fold.name][index])
            values[f"{letter}_truth"] = f"{measure} of {pool.values[judge.name][index]:.2f}"
            values[f"{letter}_area"] = f"{np.nansum(rows['buried_area'][own]):,.0f}"
            values[f"{letter}_bonds"] = f"{np.nansum(rows['hydrogen_bonds'][own]):.0f}"
        return values
