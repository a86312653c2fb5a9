"""What every export is given."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from qa_gui.assessment.marks import Mark
from qa_gui.assessment.result import Assessment
from qa_gui.errors import InputError
from qa_gui.progress import Progress


@dataclass(frozen=True)
class Request:
    assessment: Assessment
    path: Path
    models: list[int]
    marks: Mapping[str, Mark]
    progress: Progress

    def mark(self, index: int) -> Mark:
        return self.marks.get(self.assessment.entries[index].name, Mark())

    @property
    def estimate(self) -> str:
        """The name of the best estimate from 0 to 1 that the pool has both for models and for residues."""
        name = self.assessment.main_track
        if name is None or name not in self.assessment.values:
            raise InputError(f"{self.path.name} needs one of the scores quality, quality_single and consensus.")
        return name
