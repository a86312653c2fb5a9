"""All that a window does to its pool, and the work under way."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from PySide6.QtCore import QObject, Signal

from qa_gui.pipeline import Assessment, Screen, Settings, demo_models, demo_settings
from qa_gui.progress import Pace, Progress
from qa_gui.project import Mark
from qa_gui.ui.jobs import Jobs
from qa_gui.ui.open_pool import OpenPool, PoolState
from qa_gui.ui.preferences import lasting_settings
from qa_gui.ui.selection import Change, Selection
from qa_gui.wording import format_count, pool_title

if TYPE_CHECKING:
    from qa_gui.project import Project

T = TypeVar("T")
Revision = Callable[[Assessment, Progress], Assessment]

STILL_READING = "The other files are still being read. Scores, stars and notes come after that."

_DRAWING_SECONDS = 0.25
"""Scoring waits for this long after a change, as the window needs the processors to draw."""
_POOL_JOB = "pool"
"""The key of the job that replaces the pool's result."""


@dataclass(frozen=True)
class JobStatus:
    stage: str
    """With how far it has come, and the time left."""
    done: int = 0
    total: int = 0


class _FileWritingKey:
    """The key of one job that writes a file."""


class Workbench(QObject):
    state_changed = Signal()
    """The job's status, the title, the groups, the history or what is unsaved."""
    opened = Signal(list)
    """The paths of a pool or project of the user's, once they have been read or saved."""
    pane_wanted = Signal(str)
    """The name of a pane to bring forward."""
    message = Signal(str)
    """A sentence for the status bar."""
    failed = Signal(Exception)

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self.next_settings = settings
        """For the next pool that is opened."""
        self.selection = Selection()
        self.jobs = Jobs(self.failed.emit)
        self.pool = OpenPool()
        self._about_to_replace = self._is_revision = False
        self._before_preview: tuple[Assessment | None, OpenPool] | None = None
        self._statuses: dict[object, JobStatus] = {}
        self.selection.changed.connect(self._make_way)

    @property
    def job_status(self) -> JobStatus | None:
        """The latest of the jobs that the user is waiting for."""
        return next(reversed(self._statuses.values()), None)

    @property
    def scoring(self) -> bool:
        return _POOL_JOB in self._statuses

    @property
    def writing(self) -> bool:
        return any(isinstance(key, _FileWritingKey) for key in self._statuses)

    def run(self, stage: str, work: Callable[[Progress], T], done: Callable[[T], object], key: object = None) -> None:
        """A job with a progress bar and Cancel. One with no key writes a file, and closing waits for it."""
        key, pace = key or _FileWritingKey(), Pace()

        def report(stage: str, done: int, total: int) -> None:
            self._statuses[key] = JobStatus(pace.describe(stage, done, total), done, total)
            self.state_changed.emit()

        def then_clear_status(receiver: Callable[[Any], object]) -> Callable[[Any], None]:
            def end(outcome: Any) -> None:
                del self._statuses[key]
                receiver(outcome)
                self._end_preview()
                self.state_changed.emit()

            return end

        self.jobs.start(key, work, then_clear_status(done), failed=then_clear_status(self.failed.emit), report=report)
        report(stage, 0, 0)

    def write_file(self, stage: str, path: Path, write: Callable[[], object]) -> None:
        """Run `write` as a job, and then say that the file is saved."""
        self.run(stage, lambda _: write(), lambda _: self.message.emit(f"Saved {path}"))

    def cancel(self) -> None:
        """Stop the job that is shown."""
        if self._statuses:
            self._stop(next(reversed(self._statuses)))
            self.message.emit("Cancelled.")

    def warm_up(self) -> None:
        """Compile the kernels while the user looks for a pool. Opening one takes over."""

        def work(progress: Progress) -> None:
            from qa_gui.pipeline import warm_up

            import_module("qa_gui.ui.opening")
            warm_up(progress=progress)

        if not self.scoring:
            self.jobs.start(_POOL_JOB, work, lambda _: None)

    def open(self, paths: Sequence[Path], settings: Settings | None = None) -> None:
        """Score models, or open a project. The present pool stays until the new one has been read."""
        self._open(list(paths), settings or self.next_settings, demo=False)

    def open_demo(self, *, of_complex: bool = False) -> None:
        settings = demo_settings(self.next_settings, of_complex=of_complex)
        self._open([demo_models(of_complex=of_complex)], settings, demo=True)

    def resume(self, settings: Settings | None = None) -> None:
        """Score again a pool whose scoring was cancelled, keeping the marks."""
        if (stopped := self.selection.assessment) is not None:
            self._open(
                list(stopped.pool.paths),
                settings or stopped.settings,
                demo=self.pool.is_demo,
                shown=stopped.stage != "reading",
            )

    def close_pool(self) -> None:
        self._stop(_POOL_JOB)
        self._clear("", demo=False)
        self.selection.show(None)
        self.state_changed.emit()

    def show_group(self, group: Assessment) -> None:
        """One of a screen's, which may still be filling."""
        if (
            group is not self.selection.assessment
            and group in self.pool.groups
            and not (self.scoring and self._is_revision)
        ):
            self.pool.history, self.pool.future = [], []
            self.selection.show(group)
            self.state_changed.emit()

    def revise(self, title: str, revision: Revision, then: Callable[[Assessment], object] | None = None) -> None:
        """Replace the finished result by `revision` of it, which runs off this thread. `undo` takes it back."""

        def work(groups: Screen, shown: int, progress: Progress) -> Screen:
            return groups.replaced(shown, revision(groups[shown], progress))

        self._revise_groups(title, work, then)

    def change_settings(
        self, title: str, then: Callable[[Assessment], object] | None = None, /, **changes: Any
    ) -> None:
        def work(groups: Screen, shown: int, progress: Progress) -> Screen:
            from qa_gui.pipeline import groups_with_settings

            return groups_with_settings(groups, changes, progress, shown)

        self._revise_groups(title, work, then)

    def undo(self) -> None:
        self._step(self.pool.history, self.pool.future)

    def redo(self) -> None:
        self._step(self.pool.future, self.pool.history)

    def mark_of(self, index: int) -> Mark:
        assert self.selection.assessment is not None
        return self.pool.marks.get(self.selection.assessment.entries[index].name, Mark())

    def mark(self, indices: Iterable[int], **changes: Any) -> None:
        """Set `starred` or `note` on these models."""
        assert self.selection.assessment is not None
        self.mark_named([self.selection.assessment.entries[index].name for index in indices], **changes)

    def mark_named(self, names: Iterable[str], **changes: Any) -> None:
        """The same for the models with these names, of any job."""
        if (
            self.selection.assessment and self.selection.assessment.stage == "reading"
        ):  # marks go by name, and these names may yet change
            self.message.emit(STILL_READING)
            return
        if self._about_to_replace and self.scoring:  # the pool being read would take these marks with it, unasked
            self._stop(_POOL_JOB)
            self.message.emit("Opening was cancelled, to keep what you have just marked.")
        for name in names:
            self.pool.mark(name, **changes)
        self.selection.changed.emit(Change.MARKS)
        self.state_changed.emit()

    def toggle_stars(self, indices: Sequence[int]) -> None:
        if indices:
            self.mark(indices, starred=not self.mark_of(indices[0]).starred)

    def save(self, path: Path, then: Callable[[], object] | None = None) -> None:
        pool, groups, marks = self.pool, self.pool.groups, dict(self.pool.marks)

        def work(progress: Progress) -> Path:
            from qa_gui.project import Project, save_project

            return save_project(Project(groups, marks), path, progress)

        def done(path: Path) -> None:
            pool.record_save(path, groups, marks)
            self.opened.emit([path])
            self.message.emit(f"Saved {path}")
            if then is not None:
                then()

        self.run("Saving", work, done)

    def _step(self, ahead: list[PoolState], behind: list[PoolState]) -> None:
        if ahead and not self.scoring and (shown := self.selection.assessment) is not None:
            state = ahead.pop()
            behind.append(PoolState(state.title, *self._screen_of(shown)))
            self._replace(state.groups, state.shown)

    def _screen_of(self, shown: Assessment) -> tuple[Screen, int]:
        """With its place there, before it is changed. A lesson shows pools of its own."""
        if (place := self.pool.groups.place_of(shown)) is None:
            return Screen([shown]), 0
        self.pool.hold(place)
        return self.pool.groups, place

    def _revise_groups(
        self,
        title: str,
        work: Callable[[Screen, int, Progress], Screen],
        then: Callable[[Assessment], object] | None = None,
    ) -> None:
        before = self.selection.assessment
        if before is None or not before.finished or self.scoring:
            self.message.emit(f"{title}: wait until the pool has been scored.")
            return
        groups, shown = self._screen_of(before)

        def done(revised: Screen) -> None:
            self.pool.record_revision(title, groups, shown)
            # With a new sequence, one group takes the place of all that were read from the same paths.
            is_regrouped = len(revised) < len(groups)
            place = [group.pool.paths for group in revised].index(before.pool.paths) if is_regrouped else shown
            self._replace(revised, place)
            after = revised[place]
            if then is not None:
                then(after)
            news = [note for note in after.notes if note not in before.notes]
            if (unread := len(after.problems) - len(before.problems)) > 0:
                news.append(f"See the Files pane for {format_count(unread, 'new problem')}.")
            if news:
                self.message.emit(" ".join(news))

        self._about_to_replace, self._is_revision = False, True
        self.run(title, lambda progress: work(groups, shown, progress), done, _POOL_JOB)

    def _open(self, paths: list[Path], settings: Settings, *, demo: bool, shown: bool = False) -> None:
        title, previewed = "Demo pool" if demo else pool_title(paths), False

        def show(assessment: Assessment, whole: "Project | None" = None) -> None:
            nonlocal shown, previewed
            if assessment.stage == "reading":
                previewed = not shown
                if previewed:
                    self._preview(assessment, title)
                return
            if shown and self.pool.chosen and whole is None:  # a stopped screen goes on, behind the user's choice
                return
            first, shown = not shown, True
            if first:
                self._clear(title, demo=demo)
            if whole is not None:
                self.pool.load(whole.groups, whole.marks)
            if whole is not None and assessment is self.selection.assessment:
                self.selection.changed.emit(Change.JOBS)
            else:
                self.selection.show(assessment, same_pool=previewed or not first)
            self.state_changed.emit()
            if first and not demo:
                lasting = {name: getattr(self.next_settings, name) for name in (*lasting_settings(), "cache", "seed")}
                self.next_settings = Settings(**lasting)
                self.opened.emit(paths)

        def fill(so_far: Screen) -> None:
            if not shown or len(so_far) == 1:
                show(so_far[0])
            self.pool.set_groups(so_far)
            self.selection.changed.emit(Change.JOBS)
            self.state_changed.emit()

        def work(progress: Progress) -> "Project":
            from qa_gui.ui.opening import read_paths

            return read_paths(paths, settings, progress, *(self.jobs.callback(_POOL_JOB, f) for f in (show, fill)))

        def done(project: "Project") -> None:
            from qa_gui.project import SUFFIX
            from qa_gui.ui.opening import leading_group

            chosen = project.groups.indices.get(self.pool.chosen[0]) if shown and self.pool.chosen else None
            show(leading_group(project.groups) if chosen is None else project.groups[chosen], project)
            self.pool.project_path = paths[0] if len(paths) == 1 and paths[0].suffix.lower() == SUFFIX else None

        self._about_to_replace, self._is_revision = not shown, False
        self.run("Reading", work, done, _POOL_JOB)

    def _preview(self, first_models: Assessment, title: str) -> None:
        """Show a large pool's first models. The present pool returns if the reading is cancelled or fails."""
        earlier = self._before_preview or (self.selection.assessment, self.pool)
        self._clear(title, demo=False)
        self._before_preview = earlier
        self.selection.show(first_models)
        self.state_changed.emit()

    def _end_preview(self) -> None:
        if self._before_preview and not self.scoring:
            (assessment, self.pool), self._before_preview = self._before_preview, None
            self.selection.show(assessment)

    def _make_way(self, changes: Change) -> None:
        if self.scoring and self.selection.models and changes & (Change.SCORES | Change.MODELS):
            self.jobs.pause(_POOL_JOB, _DRAWING_SECONDS)

    def _stop(self, key: object) -> None:
        self.jobs.cancel(key)
        self._statuses.pop(key, None)
        self._end_preview()
        self.state_changed.emit()

    def _clear(self, title: str, *, demo: bool) -> None:
        self.pool = OpenPool(title, demo)
        self._about_to_replace, self._before_preview = False, None

    def _replace(self, groups: Screen, shown: int) -> None:
        if self.selection.assessment in self.pool.groups:
            self.pool.set_groups(groups)
        self.selection.show(groups[shown], same_pool=True)
        self.state_changed.emit()
