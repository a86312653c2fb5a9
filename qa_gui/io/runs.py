"""Predictors' runs among the scanned models: which files are one model, and which hold its confidence."""

import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import TypeVar

import numpy as np

from qa_gui.errors import InputError
from qa_gui.io.confidence_files import PAE_KEYS, Figures, Summary, content_errors, parse_ranking
from qa_gui.io.confidences import name_pairs, with_plddt
from qa_gui.io.entry import Entry, Origin
from qa_gui.io.files import file_errors, read_whole, unpacked_name
from qa_gui.io.origins import open_origins, unpack_tar_members
from qa_gui.io.parsing import ScannedModel
from qa_gui.io.readers import RunReader, run_readers
from qa_gui.io.recognition import model_stem
from qa_gui.io.scan import Scan
from qa_gui.io.side_files import SideFiles, unused_file_notes
from qa_gui.progress import Progress

_STAGE = "Reading the predictor's figures"
_IPTM_WEIGHT = 0.8
"""AlphaFold-Multimer ranks by 0.8 ipTM + 0.2 pTM."""

_Parsed = TypeVar("_Parsed")
_Rankings = Mapping[Origin | None, dict[str, Figures]]


@dataclass(frozen=True)
class _Prediction:
    """A model file that a predictor wrote."""

    scanned: ScannedModel
    reader: RunReader
    parts: dict[str, str]
    """The groups of its stem, '' for those that it lacks."""
    run: Origin
    """The run's folder."""
    files: SideFiles

    @property
    def has_blank_b(self) -> bool:
        values = self.scanned.entry.model.b_column
        return not values.max() > values.min()

    def side_files(self, templates: Iterable[str]) -> list[Origin]:
        """Those that exist. What a predictor writes about its final model does not hold for an earlier recycle."""
        names = () if self.parts["recycle"] else (template.format(**self.parts) for template in templates)
        return self.files.find(self.scanned.origin, names)

    def side_file(self, templates: Iterable[str]) -> Origin | None:
        return next(iter(self.side_files(templates)), None)


def attach_confidences(scan: Scan, progress: Progress) -> tuple[list[ScannedModel], list[str]]:
    """The scan's models with each predicted model once, and with its figures. Also returns notes for the user."""
    models: list[ScannedModel] = []
    predictions: list[_Prediction] = []
    side_files = SideFiles(scan.members)
    for scanned in scan.models:
        if prediction := _recognise(scanned, side_files):
            predictions.append(prediction)
        else:
            models.append(scanned)
    notes: list[str] = []
    ranking_files = (file for each in predictions for file in each.side_files(each.reader.rankings))
    rankings = _parse_files(dict.fromkeys(ranking_files, parse_ranking), notes, progress)
    versions = _versions(predictions, rankings)
    chosen = _without_unpacked_twins(list(map(_best_version, versions)))
    files = [each.side_file(each.reader.figures) for each in chosen]
    parsers = {file: each.reader.parse_summary for file, each in zip(files, chosen, strict=True)}
    summaries = _parse_files(parsers, notes, progress)
    plddts = [each.side_file(each.reader.plddt) if each.has_blank_b else None for each in chosen]

    with unpack_tar_members(list(filter(None, plddts)), progress):
        for done, (each, file, plddt) in enumerate(zip(chosen, files, plddts, strict=True)):
            progress(_STAGE, done, len(chosen))
            entry = _with_figures(each, file, summaries.get(file), rankings, notes)
            if plddt:
                try:
                    entry = with_plddt(entry, plddt)
                except InputError as error:
                    notes.append(f"{error}.")
            models.append(each.scanned._replace(entry=entry))
    if copies := len(predictions) - len(chosen):
        notes.append(f"{copies} of the predictor's files repeat a model that is listed under another name.")
    empty = {file for file, summary in summaries.items() if not (summary.figures or summary.pairs or _has_pae(summary))}
    used = {file for each in chain(*versions) for file in each.side_files(each.reader.side_files)} - empty
    return models, notes + unused_file_notes(_unused(scan.confidence_files, used))


def side_files_of(paths: Iterable[Path]) -> list[Path]:
    """The files beside these model files that reading them may open."""
    side_files, found = SideFiles(), []
    for path in paths:
        for reader, parts in _matching_readers(model_stem(path.name)):
            found += side_files.find(Origin(str(path)), (template.format(**parts) for template in reader.side_files))
    return [Path(file.path) for file in found]


def _matching_readers(stem: str) -> list[tuple[RunReader, dict[str, str]]]:
    """Each with the groups of the stem."""
    matches = ((reader, re.fullmatch(reader.stem, stem)) for reader in run_readers())
    lacking = dict.fromkeys(("job", "tag", "rank", "relaxed", "recycle"), "") | {"stem": stem}
    return [(reader, lacking | match.groupdict("")) for reader, match in matches if match]


def _recognise(scanned: ScannedModel, files: SideFiles) -> _Prediction | None:
    """By the reader whose other files are there, or else by one whose names are distinctive."""
    origin, name = scanned.origin, scanned.origin.name
    if (stem := model_stem(name)) == name or not scanned.entry.name.endswith(name):  # or it is one model of several
        return None
    options = [_Prediction(scanned, *match, origin.folder, files) for match in _matching_readers(stem)]
    confirmed = (each for each in options if each.side_file(each.reader.figures + each.reader.pae + each.reader.plddt))
    found = next(confirmed, None) or next((each for each in options if each.reader.distinctive), None)
    if found and found.reader.tag_folder and re.fullmatch(found.reader.tag_folder, found.run.name):
        return replace(found, parts=found.parts | {"tag": found.run.name}, run=found.run.folder)
    return found


def _versions(predictions: list[_Prediction], rankings: _Rankings) -> list[list[_Prediction]]:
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
            order = list(rankings.get(each.side_file(each.reader.rankings[:1]), ()))
            if original := originals.get((each.run, each.scanned.entry.digest)):
                job, tag = original.parts["job"], original.parts["tag"]
            elif rank and int(rank) < len(order):
                tag = order[int(rank)]
            each = replace(each, parts=each.parts | {"tag": tag}) if rank else each
        models.setdefault((each.run, each.reader.source, job, tag or rank), []).append(each)
    return list(models.values())


def _best_version(versions: list[_Prediction]) -> _Prediction:
    """A relaxed file before a ranked one, a raw one and the latest recycle. It keeps a pLDDT that relaxing wiped."""

    def preference(each: _Prediction) -> tuple[object, ...]:
        name, recycle = each.scanned.entry.name, float(each.parts["recycle"] or "inf")
        lacks = (not each.parts[part] for part in ("relaxed", "rank", "tag"))
        return -recycle, *lacks, not unpacked_name(name).lower().endswith(".pdb"), name

    best, *others = sorted(versions, key=preference)
    entry = best.scanned.entry
    for other in others if others and best.has_blank_b else ():
        donor, extras = other.scanned.entry, entry.extras
        if not other.has_blank_b and np.array_equal(donor.model.types, entry.model.types):
            if extras and donor.extras and np.array_equal(extras.atoms["name"], donor.extras.atoms["name"]):
                extras = replace(extras, b=donor.extras.b)
            kept = replace(entry, model=replace(entry.model, b_column=donor.model.b_column), extras=extras)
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


def _with_figures(
    prediction: _Prediction, file: Origin | None, summary: Summary | None, rankings: _Rankings, notes: list[str]
) -> Entry:
    """Its entry, with all that the run's rankings and its own file of figures say."""
    reader, entry = prediction.reader, prediction.scanned.entry
    figures: Figures = {}
    for ranking in prediction.side_files(reader.rankings):
        figures |= rankings.get(ranking, {}).get(prediction.parts["tag"], {})
    job = f"{prediction.run.path}/{prediction.run.member}/{prediction.parts['job']}"
    entry = replace(entry, source=reader.source, job=job, pae_origin=prediction.side_file(reader.pae))
    if file and summary:
        figures |= summary.figures
        source = next((source for key, source in reader.imitators.items() if key in summary.keys), reader.source)
        lacks_pae = file == entry.pae_origin and not _has_pae(summary)
        entry = replace(entry, source=source, pae_origin=None if lacks_pae else entry.pae_origin)
        try:
            entry = replace(entry, pair_iptm=name_pairs(entry, summary.pairs)) if summary.pairs else entry
        except InputError as error:
            notes.append(f"{file.name}: {error}.")
    if "iptm" in figures and (combined := figures.pop("iptm_ptm", None)):
        ptm = (combined - _IPTM_WEIGHT * figures["iptm"]) / (1 - _IPTM_WEIGHT)
        figures = {"ptm": ptm} | figures if 0 < ptm <= 1 else figures
    return replace(entry, figures=figures)


def _has_pae(summary: Summary) -> bool:
    return not summary.keys.isdisjoint(PAE_KEYS)


def _unused(names: Mapping[Origin, str], used: Iterable[Origin | None]) -> list[str]:
    """The names of the other files. One that lies both packed and unpacked is the same file."""
    unpacked = {file.beside(unpacked_name(file.name)) for file in used if file}
    return [name for file, name in names.items() if file.beside(unpacked_name(file.name)) not in unpacked]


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
