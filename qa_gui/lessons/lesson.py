"""A lesson ready to be taken: a script, joined to the activity that it names."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from qa_gui.lessons.accuracy import Accuracy
from qa_gui.lessons.activity import Activity
from qa_gui.lessons.confidence import Confidence
from qa_gui.lessons.flood import Flood
from qa_gui.lessons.hmm import HiddenStates
from qa_gui.lessons.interfaces import Interfaces
from qa_gui.lessons.refining import Refining
from qa_gui.lessons.sampling import RankSampling
from qa_gui.lessons.script import Script, read_script
from qa_gui.lessons.weights import Weights
from qa_gui.pipeline import (
    Assessment,
    Settings,
    assess,
    demo_models,
    demo_settings,
    is_outdated,
    revised_groups,
    updated,
    without_models,
)
from qa_gui.progress import Progress, silent

ACTIVITIES: dict[str, type[Activity]] = {
    "accuracy": Accuracy,
    "weights": Weights,
    "sampling": RankSampling,
    "hmm": HiddenStates,
    "flood": Flood,
    "confidence": Confidence,
    "interfaces": Interfaces,
    "refining": Refining,
}
_MOST_MODELS = 40


@dataclass(frozen=True, eq=False)
class Lesson:
    script: Script
    activity: Activity


def prepare_lesson(
    path: Path, settings: Settings, progress: Progress = silent, own: Assessment | None = None
) -> Lesson:
    """Every mistake in the file is found now, before step 1. Of the settings, only the jobs and the cache count.

    own: a scored pool to use in place of the demo. `InputError` says what it lacks, if it cannot serve.
    """
    script = read_script(path)
    script.require(None, "activity", script.activity, ACTIVITIES)
    kind = ACTIVITIES[script.activity]
    activity = kind(_demo(kind, settings, progress) if own is None else _sample(kind, own, progress), progress)
    for step in script.steps:
        script.require(step.line, "scene", step.scene, activity.scenes)
    values = activity.content(script.steps[0].scene, activity.initial_choices, None, progress).values
    for line, name in script.placeholders:
        script.require(line, "value", name, sorted(values))
    return Lesson(script, activity)


def _demo(kind: type[Activity], settings: Settings, progress: Progress) -> Assessment:
    of_complex = kind.of_complex
    demo = assess([demo_models(of_complex=of_complex)], demo_settings(settings, of_complex=of_complex), progress)
    return demo.renamed([entry.name.partition(".")[0] for entry in demo.entries])


def _sample(kind: type[Activity], pool: Assessment, progress: Progress) -> Assessment:
    """With every score and no region, and with no more models than the demo has, spread evenly over the ranks."""
    if is_outdated(pool):
        pool = updated(pool, progress)
    if pool.settings.region or pool.settings.scores:
        pool = revised_groups([pool], {"region": None, "scores": None}, None, progress)[0]
    usable = pool.order[np.isin(pool.order, kind.usable_models(pool))]
    kept = usable[np.linspace(0, len(usable) - 1, min(len(usable), _MOST_MODELS)).round().astype(int)]
    others = np.setdiff1d(pool.order, kept).tolist()
    return without_models(pool, others, progress) if others else pool
