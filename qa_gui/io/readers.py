"""The two kinds of reader: of a format of models (in `formats/`), and of a predictor's run (in `predictors/`)."""

import pkgutil
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from typing import IO, Any, NamedTuple

import gemmi

from qa_gui.io.confidence_files import Summary, parse_summary
from qa_gui.io.entry import Origin

HEAD_BYTES = 2**16
"""How much of a file shows its format."""


class OpenFile(NamedTuple):
    name: str
    """As the user knows it."""
    origin: Origin
    head: bytes
    """The first HEAD_BYTES, unpacked."""
    rest: IO[bytes]


@dataclass(frozen=True)
class ParsedModel:
    structure: gemmi.Structure
    """Of one model."""
    source: str = ""
    """The program that made it, if its own text shows that."""
    columns: Mapping[str, float] = field(default_factory=dict)
    """Scores that are written with it."""
    unterminated: bool = False
    """Whether nothing follows its last atom, so that the file may have been cut off."""
    name: str = ""
    """What a file of several calls it, if anything."""


@dataclass(frozen=True)
class FormatReader:
    """Its functions raise `InputError` for a file that they cannot use."""

    recognises: Callable[[bytes], bool]
    """From the file's head."""
    split: Callable[[OpenFile], Iterator[bytes]]
    """Cuts a file into chunks of one model, or else of several. This runs in the main process, so it does little."""
    parse: Callable[[bytes], list[ParsedModel]]
    """Of one chunk, in any process."""
    endings: tuple[str, ...] = ()
    """Patterns for the extensions that promise models. It is the content that sets the format."""
    fallback: bool = False
    """Whether it gets the files that no other reader recognises."""


@dataclass(frozen=True)
class RunReader:
    """How a predictor names its files. The templates take `{stem}` and its groups, and are tried in turn."""

    source: str
    """The predictor's name."""
    stem: str
    """A pattern for a model's file name less its extension. Files with the same `job` and `tag` are one model, of which
    a `relaxed` one is preferred. One with no `tag` is a copy of the run's best model, or of that with its `rank`.
    One with a `recycle` number is an earlier state of the model."""
    figures: tuple[str, ...] = ()
    pae: tuple[str, ...] = ()
    plddt: tuple[str, ...] = ()
    """Read only if the B column is constant."""
    parse_summary: Callable[[bytes], Summary] = parse_summary
    """Of the file of figures."""
    rankings: tuple[str, ...] = ()
    """Files with figures for the whole run, by `tag`. All are read, and the first gives the order of `rank`."""
    repeats: tuple[str, ...] = ()
    """Files that say again what the B column or the others do, so that leaving them unread loses nothing."""
    imitators: Mapping[str, str] = field(default_factory=dict)
    """Other predictors that use these names, by a key that only their file of figures has."""
    tag_folder: str = ""
    """A pattern for the run's sub-folders whose names stand for the `tag`."""
    not_models: str = ""
    """A pattern within the paths of structures that the predictor used, and did not make."""
    distinctive: bool = True
    """Whether the stem alone shows the predictor. If not, one of the other files must be there too."""

    @property
    def side_files(self) -> tuple[str, ...]:
        return *self.figures, *self.pae, *self.plddt, *self.rankings, *self.repeats


@cache
def format_readers() -> list[FormatReader]:
    """With the fallback last."""
    return sorted(_readers_in("qa_gui.io.formats"), key=lambda reader: reader.fallback)


@cache
def run_readers() -> list[RunReader]:
    """With the distinctive ones first."""
    return sorted(_readers_in("qa_gui.io.predictors"), key=lambda reader: not reader.distinctive)


def _readers_in(package: str) -> list[Any]:
    names = sorted(module.name for module in pkgutil.iter_modules(import_module(package).__path__))
    return [reader for name in names for reader in import_module(f"{package}.{name}").READERS]
