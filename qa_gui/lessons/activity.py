"""What a lesson's activity offers the window: scenes, their controls, and what to show for each setting of those."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from qa_gui.arrays import Array, Floats, Ints
from qa_gui.errors import InputError
from qa_gui.evaluation import pearson
from qa_gui.lessons.diagrams import Diagram, TruthScatter
from qa_gui.pipeline import Assessment, demo_models
from qa_gui.progress import Progress
from qa_gui.scores import QUALITY, Column, Output, Track

Choices = Mapping[str, int]
"""Where each of an activity's controls stands, by its name."""

WRONG_FOLD, RIGHT_FOLD = 0.35, 0.5
"""The GDT_TS below which, and above which, the lessons call a fold wrong and right."""
_FEWEST_MODELS = 10


@dataclass(frozen=True)
class Slider:
    """Its choice is an index into `labels`."""

    name: str
    title: str
    labels: tuple[str, ...]


@dataclass(frozen=True)
class Options:
    """A button for each of `labels`, of which one is down. Its choice is that one's index, or -1 for none."""

    name: str
    labels: tuple[str, ...]


@dataclass(frozen=True)
class Buttons:
    actions: Mapping[str, Callable[[Choices], Choices]]
    """For each title, the choices that it changes."""


Control = Slider | Options | Buttons


@dataclass(frozen=True)
class Scene:
    layout: str
    """The names of the panes and the diagrams that are shown, from left to right. A slash ends the top row."""
    controls: tuple[Control, ...] = ()
    start: Choices = field(default_factory=dict)
    """The choices that are set on entering. The others stay as the student left them."""
    colouring: str = "error"
    """A track's name."""
    native: bool = False
    """Whether the native is drawn in 3D."""


@dataclass(frozen=True, eq=False)
class SceneContent:
    assessment: Assessment
    """For the panes."""
    model: int
    """The one to select."""
    values: Mapping[str, str]
    """What the text can quote. Every scene of an activity has the same names."""
    diagrams: tuple[Diagram, ...] = ()
    columns: tuple[str, ...] = ()
    """Those that the table shows, besides the rank and the name."""
    picked: Sequence[int] = ()
    """Positions."""
    tried: bool = True
    """False until the student has done enough to see what the step wants noticed."""


class Activity(ABC):
    """It is made, and asked for content, off the window's thread. It chooses its examples from the pool by rule."""

    scenes: Mapping[str, Scene]
    initial_choices: Choices
    """Where all the controls stand at first."""

    of_complex = False
    """Whether its demo is the complex, and not the single chain."""

    @classmethod
    def usable_models(cls, pool: Assessment) -> Ints:
        """Those of a user's own pool that it can work with. By default it needs one chain and its native."""
        require(len(pool.target.sequences) == 1, "models of a single chain")
        require("gdt_ts" in pool.values, "a native, which the Pool menu adds")
        whole = np.flatnonzero([len(e.model) == len(pool.target) and e.model.has_side_chains for e in pool.entries])
        require(len(whole) >= _FEWEST_MODELS, f"{_FEWEST_MODELS} or more models with every residue and its side chain")
        truth = pool.values["gdt_ts"][whole]
        require(truth.max() > RIGHT_FOLD, f"a whole model with the right fold (a GDT_TS over {RIGHT_FOLD})")
        return whole

    def __init__(self, pool: Assessment, progress: Progress) -> None:
        """pool: the demo with its native, or the `usable_models` of the user's."""
        self.pool = pool

    @property
    def gdt_ts(self) -> Floats:
        return self.pool.values["gdt_ts"]

    @property
    def about_pool(self) -> str:
        """A sentence that owns up to the demo's being made."""
        if demo_models(of_complex=self.of_complex) not in self.pool.pool.paths:
            return ""
        if self.of_complex:
            return "These models were made for teaching, and their confidences are simulated."
        return "These models were made for teaching, mostly by damaging the real structure."

    def wrong_folds(self) -> Ints:
        wrong = np.flatnonzero(self.gdt_ts < WRONG_FOLD)
        require(len(wrong) > 0, f"some whole models with a wrong fold (a GDT_TS under {WRONG_FOLD})")
        return wrong

    @abstractmethod
    def content(self, scene: str, choices: Choices, selected: int | None, progress: Progress) -> SceneContent:
        """selected: the model that the student has clicked in this step, if any."""


def require(holds: object, need: str) -> None:
    """Refuse a user's pool that lacks what an activity needs."""
    if not holds:
        raise InputError(f"This lesson cannot use your pool: it needs {need}.")


def rank_by(assessment: Assessment, by: str | Column, values: Floats | None = None) -> Assessment:
    """The pool ranked by one of its columns, or by a new one with these values."""
    if isinstance(by, Column):
        assert values is not None
        assessment = assessment.with_output(by.name, Output({by.name: values.astype(float)}, declared=(by,)))
    return assessment.ranked(by.name if isinstance(by, Column) else by)


def with_only_tracks(pool: Assessment, tracks: Mapping[Track, Array]) -> Assessment:
    """With these (M, N) tracks in place of its own."""
    results = {}
    for step, result in pool.results.items():
        columns = tuple(each for each in result.output.declared if isinstance(each, Column))
        results[step] = replace(result, output=replace(result.output, local={}, declared=columns))
    output = Output(local={track.name: array for track, array in tracks.items()}, declared=tuple(tracks))
    return pool.with_results(results).with_output("lesson_tracks", output)


def truth_scatter(pool: Assessment, title: str, merit: Floats) -> TruthScatter:
    """merit: (M,), higher is better."""
    truth = pool.values["gdt_ts"]
    caption = f"Correlation with the truth: {pearson(merit, truth):.2f}"
    return TruthScatter(caption, title, merit, truth, truth < WRONG_FOLD)


def lesson_column(name: str, title: str, description: str, digits: int = 2) -> Column:
    return Column(name, title, description, "higher", QUALITY, digits)


def ranks_of(merit: Floats) -> Floats:
    """(M,): 1 for the highest."""
    return 1.0 + np.argsort(np.argsort(-merit, kind="stable"))
