"""Settings that suit one sequence of a folder but not another, which is then ranked without them."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from qa_gui.errors import InputError
from qa_gui.pipeline.result import Assessment
from qa_gui.problems import Problem

SEQUENCE_FILES = ("profile", "secondary", "accessibility")


def with_misfit(group: Assessment, setting: str, error: InputError) -> Assessment:
    """With a note that says so."""
    return replace(
        group, problems=(*group.problems, Problem("unused", group.label, f"{_opening(setting)} {error}", ranked=True))
    )


def going_without(group: Assessment, setting: str, error: InputError) -> Assessment:
    """For a group that is not yet scored."""
    unset: dict[str, Any] = {setting: None}
    return with_misfit(replace(group, settings=replace(group.settings, **unset)), setting, error)


def without_misfits(group: Assessment, settings: Iterable[str]) -> Assessment:
    """Without the notes on these settings, which are about to change."""
    openings = tuple(map(_opening, settings))
    return replace(group, problems=tuple(each for each in group.problems if not each.cause.startswith(openings)))


def _opening(setting: str) -> str:
    what = "secondary structure" if setting == "secondary" else setting
    return f"the {what} that you gave is not used for this group."
