"""What every export is given."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

from qa_gui.errors import InputError
from qa_gui.export.view import View, ViewedModel
from qa_gui.pipeline import ESTIMATE_NAMES, Assessment
from qa_gui.progress import Progress
from qa_gui.project import Mark


@dataclass(frozen=True)
class Request:
    assessment: Assessment
    path: Path
    models: list[int]
    marks: Mapping[str, Mark]
    progress: Progress
    view: View | None = None
    """How the window shows some of the models."""

    def viewed(self, index: int) -> ViewedModel | None:
        return self.view.models.get(index) if self.view else None

    def mark(self, index: int) -> Mark:
        return self.marks.get(self.assessment.entries[index].name, Mark())

    @property
    def estimate(self) -> str:
        """The name of the best estimate from 0 to 1 that the pool has both for models and for residues."""
        return best_estimate(self.assessment.values.keys() & self.assessment.local.keys(), self.path.name)


def best_estimate(scores: Collection[str], export: str) -> str:
    """The best of ESTIMATE_NAMES among these scores. Raises `InputError`, naming the export, if there is none."""
    for name in ESTIMATE_NAMES:
        if name in scores:
            return name
    raise InputError(f"{export} needs one of the scores quality, quality_single and consensus.")
