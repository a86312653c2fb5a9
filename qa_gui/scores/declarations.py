"""What a step says about its results. Tables, plots, colourings, exports and help are all made from this."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from qa_gui.arrays import Array
from qa_gui.structure import Target

Better = Literal["higher", "lower"] | None

GROUPS = (
    "Model", "Quality", "Your experiments", "Predictor", "Chains and interfaces", "Papers' scores", "Energies",
    "Sampled ranks", "Geometry", "Other scores", "Against the native", "Your columns",
)  # fmt: skip
MODEL, QUALITY, EXPERIMENTAL, PREDICTOR, COMPLEX, PAPERS, ENERGIES, SAMPLING, GEOMETRY, OTHER, NATIVE, USER = GROUPS

DECISIVE = 100
"""A column of this priority sets the ranks even where the user names other scores."""


@dataclass(frozen=True)
class Column:
    """One value for each model, or for each of its chains or interfaces."""

    name: str
    """As in ranking.csv."""
    title: str
    description: str
    """For tooltips and help."""
    better: Better = None
    group: str = OTHER
    """One of GROUPS."""
    digits: int | None = 3
    """Decimals to show. None marks a column of text."""
    priority: int = 0
    """Of the columns that a pool has, the highest sets the ranks. It also orders a group."""
    part_of: str = ""
    """The column that this one only details, such as an end of its interval. That one ranks in its place."""
    per: Literal["model", "chain", "interface"] = "model"
    """Values for chains are (models, chains), and those for interfaces (models, chains, chains). Each chain or
    interface is shown as a column, with its name in place of the `*` in the three texts."""
    preview: str = ""
    """The value of an earlier step that stands in for this one while the pool is being scored."""
    percent: bool = False
    """Whether people are shown it from 0 to 100. Files and arrays hold it from 0 to 1."""

    @property
    def explanation(self) -> str:
        """The description, and which way is better."""
        says_which = self.better is None or self.name == "rank"
        return self.description if says_which else f"{self.description} {str(self.better).capitalize()} is better."

    def text(self, value: float | str) -> str:
        """A value as it is shown."""
        if self.digits is None:
            return str(value)
        if value != value:
            return ""
        return f"{100 * float(value):.{self.digits - 2}f}" if self.percent else f"{value:.{self.digits}f}"


@dataclass(frozen=True)
class Track:
    """One value for each residue of each model."""

    name: str
    title: str
    description: str
    better: Better = None
    limits: tuple[float, float] | None = None
    """The ends of its scale, where it has fixed ones."""
    letters: str = ""
    """If it has letters, its values are int8 indices into them, -1 for none. Else they are float32, NaN for none."""
    exported: bool = True
    """Whether residues.csv holds it."""
    priority: int = 0
    """The highest are listed first."""

    @property
    def discrete(self) -> bool:
        return bool(self.letters)


@dataclass(frozen=True)
class Table:
    """Any number of rows for each model, which are written to `NAME.csv`. Steps that name one table share it."""

    name: str
    keys: tuple[str, ...]
    """The columns that tell a model's rows apart."""
    columns: tuple[Column, ...]
    """Those that this step gives. The highest priority is listed first."""


@dataclass(frozen=True)
class Shared:
    """An object that a step makes for later steps. Unless it can be stored, it is made again whenever it is missed."""

    name: str
    to_arrays: Callable[[Any, Target], Mapping[str, Array]] | None = None
    from_arrays: Callable[[Mapping[str, Array], Target], Any] | None = None


def in_table_order(columns: Iterable[Column]) -> tuple[Column, ...]:
    """By group, then by priority. A project from another release may have groups that this one lacks; they go last."""
    by_name = {column.name: column for column in columns}

    def place(column: Column) -> tuple[int, int]:
        return (*GROUPS, column.group).index(column.group), -by_name.get(column.part_of, column).priority

    return tuple(sorted(by_name.values(), key=place))
