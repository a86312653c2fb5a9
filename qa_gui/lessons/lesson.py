"""A lesson ready to be taken: a script, joined to the activity that it names."""

from dataclasses import dataclass
from pathlib import Path

from qa_gui.lessons.accuracy import Accuracy
from qa_gui.lessons.activity import Activity
from qa_gui.lessons.flood import Flood
from qa_gui.lessons.hmm import HiddenStates
from qa_gui.lessons.sampling import RankSampling
from qa_gui.lessons.script import Script, read_script
from qa_gui.lessons.weights import Weights
from qa_gui.pipeline import Settings, assess, demo_models, demo_settings
from qa_gui.progress import Progress, silent

ACTIVITIES: dict[str, type[Activity]] = {
    "accuracy": Accuracy,
    "weights": Weights,
    "sampling": RankSampling,
    "hmm": HiddenStates,
    "flood": Flood,
}


@dataclass(frozen=True, eq=False)
class Lesson:
    script: Script
    activity: Activity


def prepare_lesson(path: Path, settings: Settings, progress: Progress = silent) -> Lesson:
    """Every mistake in the file is found now, before step 1. Of the settings, only the jobs and the cache count."""
    script = read_script(path)
    script.require(None, "activity", script.activity, ACTIVITIES)
    demo = assess([demo_models()], demo_settings(settings), progress)
    activity = ACTIVITIES[script.activity](
        demo.renamed([entry.name.partition(".")[0] for entry in demo.entries]), progress
    )
    for step in script.steps:
        script.require(step.line, "scene", step.scene, activity.scenes)
    values = activity.content(script.steps[0].scene, activity.initial_choices, None, progress).values
    for line, name in script.placeholders:
        script.require(line, "value", name, sorted(values))
    return Lesson(script, activity)
