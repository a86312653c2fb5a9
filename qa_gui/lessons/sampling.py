"""Sampling: weight sets drawn one at a time, the histogram that they make, and the network that reads it."""

from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np

from qa_gui.arrays import Floats
from qa_gui.evaluation import pearson
from qa_gui.lessons.activity import (
    Activity,
    Buttons,
    Choices,
    Scene,
    SceneContent,
    lesson_column,
    rank_by,
    truth_scatter,
)
from qa_gui.lessons.diagrams import BarChart, Diagram, NetworkDiagram
from qa_gui.pipeline import Assessment, compared_with
from qa_gui.progress import Progress
from qa_gui.scores.papers import QUANTILES, SAMPLES, RbfNetwork, network_inputs, sampled_output

_FEW, _MANY = 5, 300
"""The draws after which the ranks have begun to scatter, and to settle."""
_ENDS = 3
"""Models at each end of the pool."""
_LATEST = lesson_column("latest", "Latest blend", "The seven z-scores, summed with the weights that were drawn last.")
_COLUMNS = {
    "one": (_LATEST.name,),
    "hundreds": ("rank_median",),
    "peak": ("rank_median", "r_top", "f_top"),
    "network": ("integrated_rbf",),
    "result": ("integrated_rbf", "gdt_ts"),
}
"""For each scene. The first ranks the table."""


def _draw(count: int) -> Callable[[Choices], Choices]:
    """More than one draw stops at a round number."""
    return lambda choices: {"draws": min((choices["draws"] // count + 1) * count, SAMPLES)}


class RankSampling(Activity):
    def __init__(self, pool: Assessment, progress: Progress) -> None:
        super().__init__(pool, progress)
        assert pool.sampling is not None
        self._sampling = pool.sampling
        self._network = RbfNetwork.shipped("integrated_rbf", "network")
        one, again = {"Draw one": _draw(1)}, {"Start again": lambda _: {"draws": 1}}
        everything = {"draws": SAMPLES}
        self.initial_choices = {"draws": 1}
        self.scenes = {
            "one": Scene("table ranks / bars", (Buttons(one | again),), {"draws": 1}),
            "hundreds": Scene("table ranks / bars", (Buttons(one | {"Draw 100": _draw(100)} | again),)),
            "peak": Scene("table ranks / pool_ranks", start=everything),
            "network": Scene("table network / ranks", start=everything),
            "result": Scene("table structure / dots", start=everything),
        }
        middling = np.abs(pool.values["rank_median"] - len(pool) / 3) < len(pool) / 6
        self._disputed = int(np.where(middling, pool.values["f_top"], 1).argmin())

    def content(self, scene: str, choices: Choices, selected: int | None, progress: Progress) -> SceneContent:
        draws = choices["draws"]
        sampling = replace(self._sampling, weights=self._sampling.weights[:draws])
        pool = self.pool.with_output("fewer_draws", sampled_output(sampling))
        pool = rank_by(rank_by(pool, _LATEST, sampling.z @ sampling.weights[-1]), _COLUMNS[scene][0])
        if scene == "peak":  # Without the truth, f_top and r_top are plotted against the table's ranks.
            pool = compared_with(pool, None)
        default = int(pool.order[0]) if scene == "result" else self._disputed
        model = default if selected is None else selected
        diagrams: tuple[Diagram, ...] = ()
        if scene in ("one", "hundreds"):
            titles = tuple(self.pool.column(name).title for name in sampling.names)
            diagrams = (
                BarChart(f"The weights of draw {draws}", titles, sampling.weights[-1], 1, np.ones(len(titles), bool)),
            )
        elif scene == "network":
            diagrams = (self._through_network(pool.values, model),)
        elif scene == "result":
            diagrams = (truth_scatter(self.pool, "Integrated RBF", pool.values["integrated_rbf"]),)
        tried = draws >= {"one": _FEW, "hundreds": _MANY}.get(scene, 0)
        return SceneContent(pool, model, self._values(pool, model), diagrams, _COLUMNS[scene], tried=tried)

    def _through_network(self, features: Mapping[str, Floats], model: int) -> NetworkDiagram:
        network, inputs = self._network, network_inputs(features)[[model]]
        responses = replace(network, weights=np.eye(len(network.weights)), offset=np.zeros(()))(inputs)[0]
        columns = map(self.pool.column, (*QUANTILES, "r_top", "f_top"))
        labels = tuple(f"{column.title} {column.text(features[column.name][model])}" for column in columns)
        caption = f"The network reads {self.pool.entries[model].name}"
        return NetworkDiagram(caption, labels, responses, network.weights, float(network(inputs)[0]))

    def _values(self, pool: Assessment, model: int) -> dict[str, str]:
        assert pool.sampling is not None
        values, ranks = pool.values, pool.sampling.ranks_of(model)
        by_rank, scores = np.argsort(values["rank_median"], kind="stable"), values["integrated_rbf"]
        f_top = values["f_top"][by_rank]
        alone = np.array([pearson(z, self.gdt_ts) for z in self._sampling.z.T])
        own = {name: f"{values[name][model]:.0f}" for name in (*QUANTILES, "r_top")}
        return own | {
            "models": str(len(pool)),
            "draws": f"{len(ranks):,}",
            "model": pool.entries[model].name,
            "latest_rank": str(ranks[-1]),
            "f_top": f"{values['f_top'][model]:.2f}",
            "top_f_top": f"{f_top[:_ENDS].mean():.2f}",
            "middle_f_top": f"{f_top[_ENDS:-_ENDS].mean():.2f}",
            "bottom_f_top": f"{f_top[-_ENDS:].mean():.2f}",
            "nodes": str(len(self._network.weights)),
            "score": f"{scores[model]:.2f}",
            "first_score": f"{scores[by_rank[0]]:.2f}",
            "last_score": f"{scores[by_rank[-1]]:.2f}",
            "network_r": f"{pearson(scores, self.gdt_ts):.2f}",
            "network_beats": str(np.count_nonzero(alone < pearson(scores, self.gdt_ts))),
            "pick_gdt": f"{self.gdt_ts[scores.argmax()]:.2f}",
            "best_gdt": f"{self.gdt_ts.max():.2f}",
        }
