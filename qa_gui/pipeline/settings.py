"""Everything that a user can choose about an assessment."""

import os
from collections.abc import Mapping
from contextlib import suppress
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from qa_gui.errors import InputError
from qa_gui.scores import SEQUENCE, Option, all_steps

_OWN_OPTIONS = (
    SEQUENCE,
    Option("scores", "names", "compute only these columns and what they need; `decoylens columns` lists them"),
    Option(
        "jobs",
        "count",
        "how many processors to use; by default all",
        title="Processors",
        least=1,
        lasting=True,
        changes_results=False,
    ),
    Option("cache", "switch", "neither read nor write cached results", True, flag="--no-cache", changes_results=False),
)


def all_options() -> dict[str, Option]:
    """Those of every step, and those that belong to none."""
    of_steps = [option for step in all_steps().values() for option in step.options]
    return {option.name: option for option in (*of_steps, *_OWN_OPTIONS)}


class Settings:
    """A value for each of `all_options`, as an attribute. It never changes."""

    def __init__(self, **values: Any) -> None:
        options = all_options()
        for name in values.keys() - options.keys():
            guess = "".join(f" Did you mean {match}?" for match in get_close_matches(name, options, 1))
            raise TypeError(f"There is no setting named {name!r}.{guess}")
        vars(self).update({name: each.clean(values.get(name, each.default)) for name, each in options.items()})

    def __getattr__(self, name: str) -> Any:
        """An option that was registered later has its default."""
        if name.startswith("_") or name not in (options := all_options()):
            raise AttributeError(name)
        return options[name].default

    def __setattr__(self, name: str, value: Any) -> None:
        raise AttributeError("Settings never change: use `replace`.")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Settings) and vars(self) == vars(other)

    def __hash__(self) -> int:
        return hash(tuple(vars(self).items()))

    def __repr__(self) -> str:
        return f"Settings({', '.join(f'{name}={value!r}' for name, value in self.differences(Settings()).items())})"

    def replace(self, **changes: Any) -> "Settings":
        return Settings(**self.as_dict() | changes)

    def as_dict(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in all_options()}

    def differences(self, other: "Settings") -> dict[str, Any]:
        """Those of its values that the other does not have."""
        return {name: value for name, value in self.as_dict().items() if value != getattr(other, name)}

    @property
    def files(self) -> list[Path]:
        """The files and folders that it names."""
        return [value for value in vars(self).values() if isinstance(value, Path)]

    @property
    def threads(self) -> int:
        available = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        return self.jobs or available or 1

    def to_json(self) -> dict[str, Any]:
        return {name: str(value) if isinstance(value, Path) else value for name, value in self.as_dict().items()}

    @classmethod
    def from_json(cls, values: Mapping[str, Any]) -> "Settings":
        """Settings that there is no option for, and values that it does not allow, are passed over."""
        allowed = {}
        for name, option in all_options().items():
            with suppress(KeyError, InputError):
                allowed[name] = option.clean(values[name])
        return cls(**allowed)
