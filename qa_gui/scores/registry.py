"""All the steps: those found in this package, and those that a user's program registers."""

import pkgutil
import re
from functools import cache
from graphlib import TopologicalSorter
from importlib import import_module
from threading import Lock
from typing import get_args

from qa_gui.errors import InputError
from qa_gui.scores.declarations import Column, Table, Track, in_table_order
from qa_gui.scores.steps import Scope, Step

_registered: dict[str, Step] = {}
_finding = Lock()


def shipped_steps() -> dict[str, Step]:
    """By name, each after those that it needs."""
    with _finding:
        return _find_steps()


@cache
def _find_steps() -> dict[str, Step]:
    package = import_module(str(__package__))
    modules = [import_module(found.name) for found in pkgutil.walk_packages(package.__path__, f"{package.__name__}.")]
    steps = {step.name: step for module in modules for step in vars(module).values() if isinstance(step, Step)}
    graph = TopologicalSorter({name: (*step.needs, *step.uses) for name, step in steps.items()})
    return {name: steps[name] for name in graph.static_order()}


def all_steps() -> dict[str, Step]:
    """By name, each after those that it needs."""
    return shipped_steps() | _registered


def register(step: Step) -> None:
    """Add a step to every assessment from now on, in place of any earlier one of that name that was registered."""
    others = {name: other for name, other in all_steps().items() if name != step.name}
    if step.scope not in get_args(Scope):
        raise InputError(f"A step's scope is one of {', '.join(get_args(Scope))}, and cannot be {step.scope!r}.")
    if step.name in shipped_steps():
        raise InputError(f"DecoyLens has a step named {step.name!r} already.")
    earlier = list(all_steps())[: [*all_steps(), step.name].index(step.name)]
    for name in (*step.needs, *step.uses):
        if name not in earlier:
            raise InputError(f"{step.name} needs {name!r}, which is not one of the steps: {', '.join(earlier)}.")
    taken: set[tuple[type, str]] = {
        (type(each), each.name) for other in others.values() for each in other.gives if not isinstance(each, Table)
    }
    taken |= {(Table, name) for name in ("ranking", "residues", "groups")}
    for each in step.gives:
        if (type(each), each.name) in taken or not re.fullmatch(r"[a-z][a-z0-9_*]*", each.name):
            raise InputError(f"{each.name!r} is another step's result, or is not in lower-case letters, digits and _.")
    _registered[step.name] = step


def unregister(name: str) -> None:
    """Undo `register`."""
    if users := [step.name for step in _registered.values() if name in (*step.needs, *step.uses)]:
        raise InputError(f"{users[0]} needs {name}, and so must be unregistered first.")
    _registered.pop(name, None)


def known_columns() -> dict[str, Column]:
    """Every column that does not depend on the pool, in the order of ranking.csv."""
    columns = [column for step in all_steps().values() for column in step.columns if column.per == "model"]
    return {column.name: column for column in in_table_order(columns)}


def known_tracks() -> dict[str, Track]:
    return {each.name: each for step in all_steps().values() for each in step.gives if isinstance(each, Track)}
