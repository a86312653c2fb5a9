"""Turning the paths that a user opens into a project. It runs off the window's thread."""

import time
from collections.abc import Callable
from importlib import import_module
from pathlib import Path

from qa_gui.pipeline import FEW_JOBS, Assessment, Screen, Settings, assess_groups
from qa_gui.progress import Progress
from qa_gui.project import Project, find_projects, open_paths
from qa_gui.ui.preferences import lasting_settings

_LISTING_SECONDS = 2e-6
"""For each model."""


def read_paths(
    paths: list[Path],
    settings: Settings,
    progress: Progress,
    on_rows: Callable[[Assessment], None],
    on_jobs: Callable[[Screen], None],
) -> Project:
    """A saved project keeps its own settings, but for those of its target that the user has just given."""

    def show(rows: Assessment) -> None:
        on_rows(_readied(rows))
        if not rows.scored.any():  # the kernels are loaded next, which would slow the window's listing
            time.sleep(len(rows) * _LISTING_SECONDS)

    def fill(so_far: Screen) -> None:
        _ = so_far.table
        on_jobs(so_far)

    import_module("qa_gui.ui.viewer.superposing")  # else it is imported while the window first draws a model
    if any(map(find_projects, paths)):
        given = settings.differences(Settings())
        project = open_paths(paths, {name: given[name] for name in given.keys() - set(lasting_settings())}, progress)
    else:
        project = Project(assess_groups(paths, settings, progress, show, fill))
    _readied(leading_group(project.groups))
    return project


def leading_group(groups: Screen) -> Assessment:
    """The one to show first: that of the best job, unless the screen is one pool with a few strays."""
    if len(groups) == 1:
        return groups[0]
    best, (first, second, *_) = int(groups.table.order[0]), groups.summaries
    return groups[0 if len(groups) <= FEW_JOBS and first.models > second.models else best]


def _readied(assessment: Assessment) -> Assessment:
    """Work out here what every pane asks for at once."""
    _ = assessment.order, assessment.numbering
    return assessment
