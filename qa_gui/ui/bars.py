"""The strips above and below the panes: what the pool is and what to make of it, and the work under way."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QProgressBar, QStatusBar, QWidget

from qa_gui.pipeline import Assessment, verdict
from qa_gui.ui.selection import Change
from qa_gui.ui.widgets import ElidedLabel, button, column, escape_ampersands, row, tooltip
from qa_gui.ui.workbench import STILL_READING, Workbench
from qa_gui.wording import format_count

_MESSAGE_MILLISECONDS = 8000


class Heading(QWidget):
    def __init__(self, workbench: Workbench, show_pane: Callable[[str], object], explain: Callable[[], object]) -> None:
        super().__init__()
        self._workbench = workbench
        self._shown: tuple[object, ...] = ()
        self.title = ElidedLabel("strong", stretches=False)
        self.facts, self.verdict = ElidedLabel("muted"), ElidedLabel()
        self.problems = button("", lambda: show_pane("files"), "See each file and the cause", flat=True)
        clear_region = partial(workbench.change_settings, "Rank whole models", region=None)
        self.region = button("", clear_region, "Rank whole models again", flat=True)
        self.resume = button("Score the pool", workbench.resume, flat=True)
        self.explain = button("How to read this", explain, "The results in plain words, and a glossary", flat=True)
        links = row(self.region, self.problems, self.resume, self.explain)
        layout = column(row(self.title, self.facts, links, spacing=10), self.verdict, spacing=0)
        layout.setContentsMargins(14, 0, 10, 6)
        self.setLayout(layout)
        workbench.selection.changed.connect(lambda _: self._refresh())
        workbench.state_changed.connect(self._refresh)

    def _refresh(self) -> None:
        workbench, assessment = self._workbench, self._workbench.selection.assessment
        state = assessment, workbench.scoring, workbench.pool.groups
        if assessment is None or state == self._shown:
            self._shown = state
            return
        self._shown = state
        self.title.setText(workbench.pool.title)
        self.facts.setText(" · ".join(self._facts(assessment)))
        stopped = not assessment.finished and not workbench.scoring
        done = f"{int(assessment.scored.sum()):,} of {format_count(len(assessment), 'model')}"
        unfinished = f"Stopped after {done}." if stopped else f"Scored {done}."
        if assessment.finished:
            self.verdict.setText(verdict(assessment))
        else:
            self.verdict.setText(
                f"{unfinished} The ranking is not final." if assessment.stage != "reading" else STILL_READING
            )
        self.resume.setVisible(stopped or bool(workbench.pool.groups.waiting and not workbench.scoring))
        self.resume.setText("Score the rest" if workbench.pool.groups.waiting else "Score the pool")
        problems = workbench.pool.with_screens_remarks(assessment).problems
        unread = sum(not problem.ranked for problem in problems)
        if unread:
            self.problems.setText(f"⚠ {format_count(unread, 'file')} not ranked")
        else:
            self.problems.setText(f"⚠ {format_count(len(problems), 'warning')}")
        self.problems.setVisible(bool(problems))
        region = assessment.settings.region or ""
        self.region.setText(escape_ampersands(f"Ranked by {region[:30]}{'…' if len(region) > 30 else ''}  ✕"))
        self.region.setVisible(bool(region))

    def _facts(self, assessment: Assessment) -> list[str]:
        chains, groups = len(assessment.target.sequences), self._workbench.pool.groups
        facts = []
        if groups.is_several and (place := groups.place_of(assessment)) is not None:
            facts.append(f"{format_count(len(groups) + groups.waiting, 'job')}, showing {groups.summaries[place].job}")
        models = format_count(len(assessment), "model")
        facts.append(f"the first {models}" if assessment.stage == "reading" else models)
        facts.append(format_count(len(assessment.target), "residue"))
        if chains > 1:
            facts.append(format_count(chains, "chain"))
        if assessment.native is not None:
            facts.append("native given")
        if self._workbench.pool.is_demo:
            facts.append("models generated from the native, not predicted")
            facts += ["pLDDT, PAE and ipTM simulated"] * (chains > 1)
        return facts


class StatusBar(QStatusBar):
    priors_clicked = Signal()

    def __init__(self, workbench: Workbench) -> None:
        super().__init__(sizeGripEnabled=False)
        self._workbench = workbench
        self.explanation = ElidedLabel("muted")
        self.explanation.setContentsMargins(12, 0, 0, 0)
        self.addWidget(self.explanation, 1)
        self.stage = ElidedLabel(stretches=False)
        self.bar = QProgressBar(textVisible=False)
        self.bar.setFixedWidth(200)
        self.cancel = button("Cancel", workbench.cancel, flat=True)
        self.priors = button("", self.priors_clicked.emit, flat=True)
        for widget in (self.stage, self.bar, self.cancel, self.priors):
            self.addPermanentWidget(widget)
        self.setMinimumHeight(self.cancel.sizeHint().height() + 4)
        workbench.message.connect(lambda text: self.showMessage(text, _MESSAGE_MILLISECONDS))
        workbench.state_changed.connect(self.refresh)
        workbench.selection.changed.connect(lambda changes: self.refresh() if changes & Change.SCORES else None)
        self.refresh()

    def refresh(self) -> None:
        job = self._workbench.job_status
        for widget in (self.stage, self.bar, self.cancel):
            widget.setVisible(job is not None)
        if job is not None:
            self.stage.setText(job.stage)
            self.bar.setRange(0, job.total if job.total > 1 else 0)
            self.bar.setValue(job.done)
        self._show_priors(self._workbench.selection.assessment)

    def _show_priors(self, assessment: Assessment | None) -> None:
        lines = ["What the sequence is expected to look like. Click to change the source."]
        if assessment is None or (assessment.priors is None and not assessment.finished):
            wanted = (assessment.settings if assessment else self._workbench.next_settings).priors
            source = "ESM-2" if wanted == "esm" else "builtin"
        else:
            fell_back = (
                assessment.settings.priors == "esm" and assessment.priors and assessment.priors.predictor != "esm"
            )
            source = assessment.priors_source + " (ESM-2 could not be had)" * bool(fell_back)
            lines += assessment.notes_of("predictor", "priors", "hmm")
        self.priors.setText(escape_ampersands(f"Priors: {source}"))
        self.priors.setToolTip(tooltip("\n".join(lines)))
