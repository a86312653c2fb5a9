"""Predictors' runs among the scanned models: which files are one model, and which hold its confidence."""

import re
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

import numpy as np

from qa_gui.errors import InputError
from qa_gui.io.confidences import Figures, content_errors, load_plddt
from qa_gui.io.entry import Origin
from qa_gui.io.files import file_errors, read_whole
from qa_gui.io.origins import open_origins, unpack_tar_members
from qa_gui.io.parsing import ScannedModel
from qa_gui.io.readers import RunReader, run_readers
from qa_gui.io.recognition import model_stem
from qa_gui.io.scan import Scan
from qa_gui.progress import Progress

_STAGE = "Reading the predictor's figures"

_Parsed = TypeVar("_Parsed")


@dataclass(frozen=True)
class _Prediction:
    """A model file that a predictor wrote."""

    scanned: ScannedModel
    reader: RunReader
    parts: dict[str, str]
    """The groups of its stem, '' for those that it lacks."""
    run: Origin
    """The run's folder."""
    members: Collection[Origin]
    """Every file inside an archive."""

    @property
    def has_blank_b(self) -> bool:
        values = self.scanned.entry.model.b_column
        return not values.max() > values.min()

    @property
    def ranking_file(self) -> Origin | None:
        return self.side_file(self.reader.ranking[:1]) if self.reader.ranking else None

    def side_file(self, templates: tuple[str, ...]) -> Origin | None:
        """The first that exists."""
        files = (self.scanned.origin.beside(template.format(**self.parts)) for template in templates)
        return next((file for file in files if file.exists(self.members)), None)


def attach_confidences(scan: Scan, progress: Progress) -> tuple[list[ScannedModel], list[str]]:
    """The scan's models with each predicted model once, and with its figures. Also returns notes for the user."""
    models: list[ScannedModel] = []
    predictions: list[_Prediction] = []
    for scanned in scan.models:
        if prediction := _recognise(scanned, scan.members):
            predictions.append(prediction)
        else:
            models.append(scanned)
    notes: list[str] = []
    parsers = {each.ranking_file: each.reader.ranking[1] for each in predictions if each.reader.ranking}
    rankings = _parse_files(parsers, notes, progress)
    chosen = _without_unpacked_twins([_best_version(versions) for versions in _versions(predictions, rankings)])
    files = [each.side_file(each.reader.figures) for each in chosen]
    figures = _parse_files(
        {f: each.reader.parse_figures for f, each in zip(files, chosen, strict=True)}, notes, progress
    )
    plddts = [each.side_file(each.reader.plddt) if each.has_blank_b else None for each in chosen]

    with unpack_tar_members(list(filter(None, plddts)), progress):
        for done, (each, file, plddt) in enumerate(zip(chosen, files, plddts, strict=True)):
            progress(_STAGE, done, len(chosen))
            own = figures.get(file, {}) if file else rankings.get(each.ranking_file, {}).get(each.parts["tag"], {})
            pae = each.side_file(each.reader.pae)
            entry = replace(each.scanned.entry, source=each.reader.source, figures=own, pae_origin=pae)
            if plddt:
                try:
                    entry = replace(entry, model=replace(entry.model, b_column=load_plddt(entry, plddt)))
                except InputError as error:
                    notes.append(f"{error}.")
            models.append(each.scanned._replace(entry=entry))
    if copies := len(predictions) - len(chosen):
        notes.append(f"{copies} of the predictor's files repeat a model that is listed under another name.")
    return models, notes


def side_files_of(path: Path) -> list[Path]:
    """The files beside a model file that reading it may open."""
    files = [
        Origin(str(path)).beside(template.format(**parts))
        for reader, parts in _matching_readers(model_stem(path.name))
        for template in (*reader.figures, *reader.pae, *reader.plddt, *(reader.ranking[:1] if reader.ranking else ()))
    ]
    return [Path(file.path) for file in files if file.exists()]


def _matching_readers(stem: str) -> list[tuple[RunReader, dict[str, str]]]:
    """Each with the groups of the stem."""
    matches = ((reader, re.fullmatch(reader.stem, stem)) for reader in run_readers())
    lacking = dict.fromkeys(("job", "tag", "rank", "relaxed"), "")
    return [(reader, lacking | match.groupdict("")) for reader, match in matches if match]


def _recognise(scanned: ScannedModel, members: Collection[Origin]) -> _Prediction | None:
    """By the reader whose other files are there, or else by one whose names are distinctive."""
    origin, name = scanned.origin, scanned.origin.name
    if (stem := model_stem(name)) == name or not scanned.entry.name.endswith(name):  # or it is one model of several
        return None
    options = [_Prediction(scanned, *match, origin.folder, members) for match in _matching_readers(stem)]
    confirmed = (each for each in options if each.side_file(each.reader.figures + each.reader.pae + each.reader.plddt))
    found = next(confirmed, None) or next((each for each in options if each.reader.distinctive), None)
    if (
        found
        and not found.parts["tag"]
        and found.reader.tag_folder
        and re.fullmatch(found.reader.tag_folder, found.run.name)
    ):
        return replace(found, parts=found.parts | {"tag": found.run.name}, run=found.run.folder)
    return found


def _versions(
    predictions: list[_Prediction], rankings: Mapping[Origin | None, dict[str, Figures]]
) -> list[list[_Prediction]]:
    """The files of each model."""
    runs_with_copies = {each.run for each in predictions if not each.parts["tag"]}
    originals = {
        (each.run, each.scanned.entry.digest): each
        for each in predictions
        if each.parts["tag"] and each.run in runs_with_copies
    }
    models: dict[tuple[object, ...], list[_Prediction]] = {}
    for each in predictions:
        job, tag, rank = each.parts["job"], each.parts["tag"], each.parts["rank"]
        if not tag:
            order = list(rankings.get(each.ranking_file, ()))
            if original := originals.get((each.run, each.scanned.entry.digest)):
                job, tag = original.parts["job"], original.parts["tag"]
            elif rank and int(rank) < len(order):
                tag = order[int(rank)]
            each = replace(each, parts=each.parts | {"tag": tag}) if rank else each
        models.setdefault((each.run, each.reader.source, job, tag or rank), []).append(each)
    return list(models.values())


def _best_version(versions: list[_Prediction]) -> _Prediction:
    """A relaxed file before a ranked one before a raw one. It keeps the pLDDT that its processing may have wiped."""

    def preference(each: _Prediction) -> tuple[object, ...]:
        name = each.scanned.entry.name
        return *(not each.parts[part] for part in ("relaxed", "rank", "tag")), ".pdb" not in name[-7:].lower(), name

    best, *others = sorted(versions, key=preference)
    entry = best.scanned.entry
    for other in others if others and best.has_blank_b else ():
        donor = other.scanned.entry.model
        if not other.has_blank_b and np.array_equal(donor.types, entry.model.types):
            kept = replace(entry, model=replace(entry.model, b_column=donor.b_column))
            return replace(best, scanned=best.scanned._replace(entry=kept))
    return best


def _without_unpacked_twins(predictions: list[_Prediction]) -> list[_Prediction]:
    """Leave out an archive's models if they also lie unpacked."""
    archived = [each for each in predictions if each.scanned.origin.member]
    unpacked = [each for each in predictions if not each.scanned.origin.member]
    if not (archived and unpacked):
        return predictions

    def identity(each: _Prediction) -> tuple[str, str]:
        return each.scanned.origin.name, each.scanned.entry.digest

    known = set(map(identity, unpacked))
    return unpacked + [each for each in archived if identity(each) not in known]


def _parse_files(
    parsers: Mapping[Origin | None, Callable[[bytes], _Parsed]], notes: list[str], progress: Progress
) -> dict[Origin | None, _Parsed]:
    """What each file's parser makes of it. A damaged one gets a note, and its model is ranked without it."""
    parsed: dict[Origin | None, _Parsed] = {}
    with suppress(InputError), file_errors():  # a damaged archive is among the problems already
        for origin, opener in open_origins(list(filter(None, parsers))):
            progress(_STAGE, len(parsed), len(parsers))
            try:
                with content_errors(), opener() as file:
                    parsed[origin] = parsers[origin](read_whole(file))
            except InputError as error:
                notes.append(f"{origin.name}: {error}.")
    return parsed
