"""Opening whatever a user names: models are scored, and a project is taken as it is."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from qa_gui.errors import InputError
from qa_gui.pipeline import Settings, assess_groups, check_predictor, revised_groups
from qa_gui.progress import Progress, part, silent
from qa_gui.project.project import Project, find_projects, open_projects


def open_paths(paths: Sequence[Path], choices: Mapping[str, Any], progress: Progress = silent) -> Project:
    """choices: the fields of `Settings` that the user gave. Models named beside a project are added to it."""
    found = {path: find_projects(path) for path in paths}
    saved = [file for files in found.values() for file in files]
    if not saved:
        return Project(assess_groups(paths, Settings(**choices), progress))
    added = [path for path in paths if not found[path]]
    if added and len(saved) > 1:
        raise InputError(f"Models can be added to one project, and that names {len(saved):,}.")
    opening = 0.2 if added or choices else 1
    project = open_projects(saved, part(progress, 0, opening))
    groups = revised_groups(project.groups, choices, added or None, part(progress, opening, 1))
    predictors = [row.predictor for row in groups.summaries if row.predictor] if len(saved) > 1 else []
    for index, row in enumerate(groups.summaries if predictors else ()):
        try:
            if row.predictor != predictors[0]:
                check_predictor(groups[index], predictors[0])
        except InputError as error:
            raise InputError(f"{row.label} cannot be opened with the other pools: {error}") from error
    return replace(project, groups=groups)
