"""From a chunk of a file to entries. This is most of the work of reading, and any process can do it."""

import io
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np

from qa_gui.errors import InputError
from qa_gui.io.chains import Break, chain_starts, split_chains
from qa_gui.io.entry import EXPERIMENT, REFINEMENT, Entry, Origin, SharedArrays
from qa_gui.io.extraction import Extracted, extract_model
from qa_gui.io.files import file_errors, open_file
from qa_gui.io.provenance import read_provenance
from qa_gui.io.readers import HEAD_BYTES, OpenFile, ParsedModel
from qa_gui.io.recognition import find_format
from qa_gui.problems import Problem
from qa_gui.structure import HAS_SLOT, Model, join_extras, split_extras

_Parser = Callable[[bytes], list[ParsedModel]]
_LIKE_A_NATIVE = (
    "it looks like an experimental structure, so the other models are not judged by it. "
    "If it is the native, say so with --native or the Pool menu"
)


@dataclass(frozen=True)
class Chunk:
    """One model of a file, or the whole of a file that is not cut, with what the file as a whole shows."""

    content: bytes
    parse: _Parser
    root: int
    """Which of the user's paths led to it."""
    name: str
    origin: Origin
    source: str
    like_a_native: bool
    from_casp: bool
    casp_target: str
    index: int | None = None
    """Its place among the file's chunks; None if there is no other."""


class ScannedModel(NamedTuple):
    """A model as its file has it. Its name is relative to its root, and it is not yet placed."""

    root: int
    origin: Origin
    entry: Entry
    warning: str
    breaks: tuple[Break, ...]
    renamed: bool
    """See `Extracted`."""


class ScanProblem(NamedTuple):
    root: int
    problem: Problem


def parse_chunk(chunk: Chunk) -> list[ScannedModel | ScanProblem]:
    """Each of its models, or the reason why that one cannot be read."""
    try:
        models = _parse(chunk.parse, chunk.content)
    except InputError as error:
        return [ScanProblem(chunk.root, Problem("unreadable", _model_name(chunk, chunk.index), str(error)))]
    return [_scan_model(chunk, parsed, at if len(models) > 1 else chunk.index) for at, parsed in enumerate(models)]


def with_chains_parted(models: Sequence[ScannedModel]) -> list[ScannedModel]:
    """With a new chain at each break that the models, taken together, show to lie between two."""
    starts = chain_starts([each.entry.model for each in models], [each.breaks for each in models])
    parted, arrays = list(models), SharedArrays()
    for at, rows in enumerate(starts):
        if rows:
            entry = models[at].entry
            model = split_chains(entry.model, rows, entry.extras.chain_names.tolist() if entry.extras else ())
            entry = replace(entry, model=model, extras=entry.extras and split_extras(entry.structure, model))
            parted[at] = models[at]._replace(entry=arrays.share(entry), renamed=True)
    return parted


def read_each_entry(path: Path) -> Iterator[Entry]:
    """The models of one file, with type -1 for amino acids of unknown kind. Ready for `matching.place`."""
    try:
        with file_errors(), open_file(path) as file:
            parse, chunks = _split_file(file, Origin(str(path)))
            for parsed in (each for chunk in chunks for each in _parse(parse, chunk)):
                model, extras, _, breaks, _ = _extract(parsed)
                (rows,) = chain_starts([model], [breaks])
                model = split_chains(model, rows, extras.chain_names.tolist() if extras else ()) if rows else model
                yield Entry(path.name, model, extras=extras)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def read_model(path: Path) -> Model:
    """The first model of one file. Amino acids of unknown kind become alanine."""
    model = next(read_each_entry(path)).model
    return replace(model, types=np.maximum(model.types, 0))


def with_file_atoms(entries: Sequence[Entry], content: bytes) -> list[Entry]:
    """Placed entries that have only their models, with all else that the file they were read from holds.

    content: the whole file, unpacked. Each entry's `origin.block` says which of its models it is.
    Raises `InputError` if an entry's atoms are not there.
    """
    parse, split = _split_file(io.BytesIO(content), Origin(""))
    chunks, restored = list(split), []
    uncut = _parse(parse, chunks[0]) if len(chunks) == 1 else []
    for entry in entries:
        block = entry.origin.block if entry.origin else 0
        try:
            read, extras, *_ = _extract(uncut[block] if uncut else _parse(parse, chunks[block])[0])
            # A residue is known by its CA's coordinates, whatever has been done to the names and order of chains.
            row_at = {point.tobytes(): row for row, point in enumerate(read.ca)}
            rows = [row_at[point.tobytes()] for point in entry.model.ca]
        except LookupError as error:
            raise InputError(f"{entry.name} is not in the file that it is said to come from") from error
        model = replace(entry.model, file_index=read.file_index[rows])
        restored.append(replace(entry, model=model, extras=split_extras(join_extras(read, extras), model)))
    return restored


def _split_file(stream: IO[bytes], origin: Origin) -> tuple[_Parser, Iterator[bytes]]:
    file = OpenFile(origin.name, origin, stream.read(HEAD_BYTES), stream)
    reader = find_format(file.head)
    return reader.parse, reader.split(file)


def _parse(parse: _Parser, content: bytes) -> list[ParsedModel]:
    with _gemmi_errors():
        return parse(content)


def _model_name(chunk: Chunk, index: int | None) -> str:
    return chunk.name if index is None else f"{chunk.name}#{index + 1}"


def _scan_model(chunk: Chunk, parsed: ParsedModel, index: int | None) -> ScannedModel | ScanProblem:
    name = f"{chunk.name}/{parsed.name}" if parsed.name else _model_name(chunk, index)
    try:
        model, extras, warning, breaks, renamed = _extract(parsed)
    except InputError as error:
        return ScanProblem(chunk.root, Problem("unreadable", name, str(error)))
    origin = replace(chunk.origin, block=index) if index else chunk.origin
    source = chunk.source or parsed.source
    if chunk.like_a_native and not source:
        source, warning = EXPERIMENT, warning or _LIKE_A_NATIVE
    entry = Entry(
        name, model, origin, source=source, casp_target=chunk.casp_target, columns=parsed.columns, extras=extras
    )
    if source == REFINEMENT:
        parent, expected_gain = read_provenance(chunk.content)
        entry = replace(entry, parent=parent, expected_gain=expected_gain)
    if chunk.from_casp:  # Its format puts TER between the domains of one chain, which are often left far apart.
        breaks = tuple(each._replace(suggests_chain=False) for each in breaks)
    return ScannedModel(chunk.root, origin, entry, warning, breaks, renamed)


def _extract(parsed: ParsedModel) -> Extracted:
    with _gemmi_errors():
        extracted = extract_model(parsed.structure)
    if parsed.unterminated and _stops_inside_residue(extracted.model):
        return extracted._replace(warning="the file may be truncated: it stops before its last residue is complete")
    return extracted


def _stops_inside_residue(model: Model) -> bool:
    complete = (model.present == HAS_SLOT[model.types]).all(axis=1)
    return bool(complete[:-1].all() and not complete[-1])


@contextmanager
def _gemmi_errors() -> Iterator[None]:
    try:
        yield
    except (RuntimeError, ValueError, IndexError) as error:
        raise InputError(f"the coordinates cannot be read ({' '.join(str(error).split())[:160]})") from error
