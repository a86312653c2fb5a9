"""One declaration gives an option its flag, its field in the window's settings and its part of the cache's key."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from numbers import Integral, Real
from pathlib import Path
from typing import Any, Literal

from qa_gui.errors import InputError


@dataclass(frozen=True, eq=False)
class Option:
    name: str
    """The keyword in the API."""
    kind: Literal["file", "folder", "text", "names", "choice", "count", "share", "number", "switch"]
    description: str
    default: Any = None
    title: str = ""
    """The label of its field in the window's settings. Without one, it has no field."""
    experiment: str = ""
    """The heading of its field, if that belongs on the page of the user's experiments."""
    flag: str = ""
    """On the command line, if not `--` and the name. That of a switch turns its default round."""
    metavar: str = ""
    choices: Mapping[str, str] = field(default_factory=dict)
    """Each value of a choice, with what it means."""
    least: int = 0
    """Of a count."""
    lasting: bool = False
    """Whether the window keeps it from one pool to the next. The others describe one target."""
    changes_results: bool = True
    check: Callable[[Any, Collection[str]], None] | None = None
    """Given a value and the names of the planned steps, raises `InputError` if the two cannot go together."""

    @property
    def is_path(self) -> bool:
        return self.kind in ("file", "folder")

    def clean(self, value: Any) -> Any:
        """The value in its plain form, which can be saved. Raises `InputError` if the option cannot have it."""
        if value is None and self.default is None:
            return None
        match self.kind:
            case "file" | "folder":
                return Path(value).expanduser().absolute()
            case "names":
                return tuple(value.replace(",", " ").split() if isinstance(value, str) else value)
            case "switch":
                return bool(value)
            case "text":
                return str(value)
            case "choice" if value in self.choices:
                return value
            case "count" if isinstance(value, Integral) and int(value) >= self.least:
                return int(value)
            case "share" if isinstance(value, Real) and 0 <= float(value) <= 1:
                return float(value)
            case "number" if isinstance(value, Real) and 0 < float(value) < float("inf"):
                return float(value)
        raise InputError(f"{self.name} is {self.allowed}, and cannot be {value!r}.")

    @property
    def allowed(self) -> str:
        """Its values, in words."""
        return {
            "choice": f"one of {', '.join(self.choices)}",
            "count": f"a whole number of {self.least} or more",
            "share": "a share from 0 to 1",
            "number": "a number above 0",
        }.get(self.kind, self.kind)


SEQUENCE = Option(
    "sequence",
    "file",
    "the target's FASTA; by default it is taken from the models",
    title="Sequence",
    metavar="FASTA",
)
