"""The CASP QA format, QMODE 2: as up to CASP14 for one chain, and as from CASP15 for a complex."""

import re
import textwrap
from collections.abc import Iterator

import numpy as np

from qa_gui.arrays import Ints
from qa_gui.export.cells import encode
from qa_gui.export.request import Request
from qa_gui.io import chain_letters
from qa_gui.pipeline import version
from qa_gui.storage import atomic_file
from qa_gui.structure import Model, close_pairs, expected_error

_WIDTH = 100
_ERRORS_A_LINE = 15


def write_casp(request: Request) -> None:
    assessment = request.assessment
    named = re.match(r"[A-Z]\d{4}(s\d+)?(?=TS)", assessment.entries[request.models[0]].name.rpartition("/")[2])
    header = [
        "PFRMAT QA",
        f"TARGET {named[0] if named else 'T0000'}",
        "AUTHOR 0000-0000-0000",
        f"METHOD DecoyLens {version()}, {request.estimate}",
        "MODEL 1",
        "QMODE 2",
    ]
    records = _assembly_record if len(assessment.target.sequences) > 1 else _chain_record
    with atomic_file(request.path) as file:
        file.write(encode("\n".join(header) + "\n"))
        for done, index in enumerate(request.models):
            request.progress("Writing CASP QA", done, len(request.models))
            file.write(encode("\n".join(records(request, index)) + "\n"))
        file.write(b"END\n")


def _start(request: Request, index: int) -> str:
    """The name as one word, and the global score."""
    name = re.sub(r"\s", "_", request.assessment.entries[index].name)
    return f"{name} {_score(request.assessment.values[request.estimate][index])}"


def _chain_record(request: Request, index: int) -> Iterator[str]:
    """An expected CA error in Å for every position of the target; X where the model has no residue."""
    errors = expected_error(request.assessment.local[request.estimate][index])
    words = [f"{error:.2f}" if error == error else "X" for error in errors.tolist()]
    yield _start(request, index) + "".join(f" {word}" for word in words[: _ERRORS_A_LINE // 3])
    for start in range(_ERRORS_A_LINE // 3, len(words), _ERRORS_A_LINE):
        yield " ".join(words[start : start + _ERRORS_A_LINE])


def _assembly_record(request: Request, index: int) -> Iterator[str]:
    """The interface score, and a confidence for each residue that touches another chain."""
    assessment = request.assessment
    model = assessment.entries[index].model
    values = assessment.residue_values(request.estimate, index)
    interface = assessment.values["interface"][index] if "interface" in assessment.values else np.nan
    chains = chain_letters(model.chain_names)
    words = [
        f"{chains[model.chain[row]]}{model.number[row]}{model.insertion[row]}:{_score(values[row])}"
        for row in _interface_rows(model)
    ]
    text = " ".join([_start(request, index), _score(interface), *words])
    yield from textwrap.wrap(text, _WIDTH, break_long_words=False, break_on_hyphens=False)


def _interface_rows(model: Model) -> Ints:
    """CASP's interface residues: those whose CB lies within 8 Å of one in another chain."""
    first, second = close_pairs(model.cb, 8.0)
    between = model.chain[first] != model.chain[second]
    return np.union1d(first[between], second[between])


def _score(value: float) -> str:
    return f"{value:.3f}" if value == value else "X"
