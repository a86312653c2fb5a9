"""Selecting a screen's jobs: the first is shown in every pane, and the others' binders are laid on its target."""

from collections.abc import Sequence

from qa_gui.pipeline import Assessment, ScreenTable
from qa_gui.progress import Progress
from qa_gui.ui.selection import MOST_COMPARED, Change, Preview
from qa_gui.ui.theme import current_theme, series_colour
from qa_gui.ui.workbench import Workbench

_CHOOSING = "choosing jobs"


def chosen_jobs(workbench: Workbench) -> list[int]:
    """Their indices in the screen. Until the user chooses, the job that is shown."""
    screen = workbench.pool.groups
    shown = screen.place_of(workbench.selection.assessment)
    chosen = [screen.indices[name] for name in workbench.pool.chosen if name in screen.indices]
    return chosen or ([] if shown is None else [shown])


def choose_jobs(workbench: Workbench, jobs: Sequence[int]) -> None:
    """They are read from disk off the window's thread."""
    pool, selection = workbench.pool, workbench.selection
    screen, before, current = pool.groups, selection.assessment, selection.models[:1]

    def work(progress: Progress) -> tuple[Assessment, list[Preview], list[str]]:
        group = screen[jobs[0]]
        model = group.entries[current[0] if group is before and current else group.order[0]].model
        previews, apart = [], []
        sites = _distinct_sites(screen.table, jobs[:MOST_COMPARED])
        for job in jobs[1:MOST_COMPARED]:
            progress("", 0, 0)
            if binder := screen.binder_on(job, model, group.target):
                name = screen.summaries[job].job
                if site := sites.get(job):
                    previews.append(Preview(f"{name} (site {site})", binder, series_colour(site - 1)))
                else:
                    previews.append(Preview(name, binder))
            else:
                apart.append(screen.summaries[job].job)
        return group, previews, apart

    def done(found: tuple[Assessment, list[Preview], list[str]]) -> None:
        group, previews, apart = found
        workbench.show_group(group)
        if selection.assessment is not group:
            return
        if previews or selection.previews:
            selection.preview(previews)
        if apart:
            workbench.message.emit(f"Not drawn, as having no binder on the same target: {', '.join(apart)}.")
        elif len(jobs) > MOST_COMPARED:
            workbench.message.emit(f"The first {MOST_COMPARED} of the {len(jobs):,} selected jobs are drawn.")

    if jobs:
        pool.chosen = tuple(screen.summaries[job].job for job in jobs)
        workbench.jobs.start(_CHOOSING, work, done)
    selection.changed.emit(Change.JOBS)


def _distinct_sites(table: ScreenTable, jobs: Sequence[int]) -> dict[int, int]:
    """Each job's site, if all differ and have a colour of their own. The binders then take the plot's colours."""
    numbers = table.values["site"][list(jobs)].tolist() if "site" in table.values else []
    sites = {job: int(site) for job, site in zip(jobs, numbers, strict=False) if site <= len(current_theme().series)}
    return sites if len(set(sites.values())) == len(jobs) else {}
