"""The CASP QA format. QMODE 2 is as up to CASP14 for one chain, and as from CASP15 for a complex."""

import re
import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator

import numpy as np

from qa_gui.arrays import Ints
from qa_gui.export.cells import encode
from qa_gui.export.request import Request
from qa_gui.io import chain_letters, model_stem, named_casp_target
from qa_gui.pipeline import Assessment, version
from qa_gui.storage import atomic_file
from qa_gui.structure import Model, close_pairs, expected_error

_WIDTH = 100
_ERRORS_A_LINE = 15
_CHOSEN = 5


def write_casp(request: Request) -> None:
    assessment = request.assessment
    names, target = _model_names(assessment), _target_name(assessment)
    places = _places(assessment, is_from_casp=bool(target))

    def records() -> Iterator[str]:
        for done, index in enumerate(request.models):
            request.progress("Writing CASP QA", done, len(request.models))
            if len(assessment.target.sequences) > 1:
                yield from _assembly_record(request, index, names[index])
            else:
                yield from _chain_record(request, index, names[index], places)

    _write(request, request.estimate, 2, records())


def write_casp3(request: Request) -> None:
    """QMODE 3, from CASP16: the five best models."""
    names = _model_names(request.assessment)
    _write(request, request.assessment.ranked_by, 3, [" ".join(names[index] for index in request.models[:_CHOSEN])])


def _write(request: Request, score: str, mode: int, lines: Iterable[str]) -> None:
    header = [
        "PFRMAT QA",
        f"TARGET {_target_name(request.assessment) or 'T0000'}",
        "AUTHOR 0000-0000-0000",
        f"METHOD DecoyLens {version()}, {score}",
        "MODEL 1",
        f"QMODE {mode}",
    ]
    with atomic_file(request.path) as file:
        for part in (header, lines, ["END"]):
            file.writelines(encode(line + "\n") for line in part)


def _target_name(assessment: Assessment) -> str:
    """The one that most files name; or ''."""
    named = Counter(entry.casp_target or named_casp_target(entry.name, b"") for entry in assessment.entries)
    return max(sorted(filter(None, named)), key=named.__getitem__, default="")


def _model_names(assessment: Assessment) -> list[str]:
    """One word each, without folder or extension, unless two models would then have the same."""

    def word(name: str) -> str:
        file, _, block = name.partition("#")
        return re.sub(r"[\s/]", "_", model_stem(file) + f"_{block}" * bool(block))

    names = [word(entry.name.rpartition("/")[2]) for entry in assessment.entries]
    for fuller in (word, lambda name: re.sub(r"\s", "_", name)):
        counts = Counter(names)
        names = [
            fuller(e.name) if counts[name] > 1 else name for name, e in zip(names, assessment.entries, strict=True)
        ]
    return names


def _places(assessment: Assessment, *, is_from_casp: bool) -> Ints:
    """(N,): where a chain's positions lie in the whole sequence, as far as the numbering shows what no model has."""
    numbers = assessment.numbering.number
    if assessment.settings.sequence or (np.diff(numbers) < 1).any():
        return np.arange(len(numbers))
    # CASP numbers every model from the start of the target's sequence.
    return numbers - (min(1, numbers[0]) if is_from_casp else numbers[0])


def _chain_record(request: Request, index: int, name: str, places: Ints) -> Iterator[str]:
    """An expected CA error in Å for every residue of the target; X where the model has none."""
    errors = np.full(places[-1] + 1, np.nan)
    errors[places] = expected_error(request.assessment.local[request.estimate][index])
    words = [f"{error:.2f}" if error == error else "X" for error in errors.tolist()]
    yield " ".join([name, _score(request.assessment.values[request.estimate][index]), *words[: _ERRORS_A_LINE // 3]])
    for first in range(_ERRORS_A_LINE // 3, len(words), _ERRORS_A_LINE):
        yield " ".join(words[first : first + _ERRORS_A_LINE])


def _assembly_record(request: Request, index: int, name: str) -> Iterator[str]:
    """Scores for the whole and the interface, and each interface residue's chance of being in the native's."""
    assessment = request.assessment
    model, fold = assessment.entries[index].model, assessment.values[request.estimate][index]
    interface = _score(assessment.values["interface"][index]) if "interface" in assessment.values else "X"
    if "p_interface" not in assessment.local:
        yield f"{name} {_score(fold)} {interface}"
        return
    # The estimate is of each chain by itself. If they are wrongly joined, only the largest can be superposed.
    largest = max(map(len, assessment.target.sequences)) / len(assessment.target)
    fold *= largest + (1 - largest) * assessment.values["p_correct"][index]
    chains, chances = chain_letters(model.chain_names), assessment.residue_values("p_interface", index)
    words = [
        f"{chains[model.chain[row]]}{model.number[row]}{model.insertion[row]}:{_score(chances[row])}"
        for row in _interface_rows(model)
    ]
    text = " ".join([name, _score(fold), interface, *words])
    yield from textwrap.wrap(text, _WIDTH, break_long_words=False, break_on_hyphens=False)


def _interface_rows(model: Model) -> Ints:
    """CASP's interface residues: those whose CB lies within 8 Å of one in another chain."""
    first, second = close_pairs(model.cb, 8.0)
    between = model.chain[first] != model.chain[second]
    return np.union1d(first[between], second[between])


def _score(value: float) -> str:
    return f"{value:.3f}" if value == value else "X"
