"""Scoring a hybrid as the pool's own models were scored."""

from functools import cached_property

from qa_gui.arrays import Floats
from qa_gui.pipeline import Assessment, panel_of
from qa_gui.scores import Subject
from qa_gui.structure import Model


class Rescoring:
    """For hybrids of one model of a pool that has the score `quality`."""

    def __init__(self, assessment: Assessment, index: int, ordered: Floats) -> None:
        self._assessment, self._entry, self._shares = assessment, assessment.entries[index], ordered / ordered.sum()

    def gain(self, hybrid: Model) -> float:
        """The rise in mean expected lDDT-CA. The predictor's confidence is taken to be as it was."""
        return self._score(hybrid) - self._before

    @cached_property
    def _before(self) -> float:
        return self._score(self._entry.model)

    def _score(self, model: Model) -> float:
        panel, entry = panel_of(self._assessment), self._entry
        subject = Subject(model, self._assessment.context)
        return float(panel.judge(subject, entry.plddt, entry.b_kind == "error")[1] @ self._shares)
