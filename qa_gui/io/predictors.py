"""The folders that predictors write: which files are one model, and which hold its confidence."""

import posixpath
import re
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np

from qa_gui.errors import InputError
from qa_gui.io.entry import Origin, coordinate_digest
from qa_gui.io.files import explained, read_whole
from qa_gui.io.origins import fetched, open_origins
from qa_gui.io.pieces import Found
from qa_gui.io.recognition import COORDINATE_ENDING
from qa_gui.io.scan import Scan
from qa_gui.io.side_files import load_plddt, parse_figures, parse_ranking
from qa_gui.progress import Progress

STAGE = "Reading the predictor's figures"

_Parsed = TypeVar("_Parsed")


@dataclass(frozen=True)
class Layout:
    """How a predictor names its files. The templates take the groups of `stem`, and are tried in turn."""

    source: str
    stem: str
    """Matches a model's file name less its extension. Files with the same `job` and `tag` are one model, of which
    a `relaxed` one is preferred. One with no `tag` is a copy of the run's best, or next best, model."""
    figures: tuple[str, ...] = ()
    pae: tuple[str, ...] = ()
    plddt: tuple[str, ...] = ()
    distinctive: bool = True
    """Whether the name alone shows the predictor. If not, one of the other files must be there too."""


LAYOUTS = (
    Layout(
        "ColabFold",
        r"(?P<job>.+)_(?:(?P<relaxed>relaxed)|unrelaxed)_(?P<tag>rank_\d+_.+)",
        figures=("{job}_scores_{tag}.json", "{job}_unrelaxed_{tag}_scores.json"),
        pae=("{job}_scores_{tag}.json", "{job}_unrelaxed_{tag}_scores.json"),
    ),
    Layout(
        "AlphaFold 2",
        r"(?:(?P<relaxed>relaxed)|unrelaxed)_(?P<tag>model_\d.*)|ranked_(?P<rank>\d{1,6})",
        pae=("pae_{tag}.json",),
    ),
    Layout(
        "AlphaFold 3",
        r"(?P<job>fold_.+)_model_(?P<tag>\d+)",
        figures=("{job}_summary_confidences_{tag}.json",),
        pae=("{job}_full_data_{tag}.json",),
    ),
    Layout(
        "AlphaFold 3",
        r"(?P<job>.+_|)model",
        figures=("{job}summary_confidences.json",),
        pae=("{job}confidences.json",),
        distinctive=False,
    ),
    Layout(
        "AlphaFold DB",
        r"(?P<job>AF-.+)-model_(?P<tag>v\d+)",
        pae=("{job}-predicted_aligned_error_{tag}.json",),
    ),
    Layout(
        "Boltz",
        r"(?P<job>.+)_(?P<tag>model_\d+)",
        figures=("confidence_{job}_{tag}.json",),
        pae=("pae_{job}_{tag}.npz",),
        plddt=("plddt_{job}_{tag}.npz",),
        distinctive=False,
    ),
    Layout(
        "Chai-1",
        r"pred\.(?P<tag>(?:model_idx|rank)_\d+)",
        figures=("scores.{tag}.npz", "scores.{tag}.json"),
        pae=("pae.{tag}.npy", "pae.{tag}.npz"),
    ),
    *(
        Layout(
            "Protenix",
            job + r"_(?P<tag>sample_\d+)(?P<relaxed>_postprocessed)?",
            figures=("{job}_summary_confidence_{tag}.json",),
            pae=("{job}_full_data_{tag}.json",),
            distinctive=distinctive,
        )
        for job, distinctive in ((r"(?P<job>.+_seed_\d+)", True), (r"(?P<job>.+)", False))
    ),
)
_RANKING = "ranking_debug.json"
_SAMPLE_FOLDER = re.compile(r"seed-\d+_sample-\d+")


class _Output(NamedTuple):
    """A model file that a predictor wrote."""

    found: Found
    layout: Layout
    parts: dict[str, str]
    """The groups of its stem, '' for those that it lacks."""
    run: Origin
    """The run's folder."""


def read_predictors(scan: Scan, progress: Progress) -> tuple[list[Found], list[str]]:
    """The scan's models with each predicted model once, and with its figures. Also returns notes for the user."""
    ordinary: list[Found] = []
    outputs: list[_Output] = []
    for found in scan.models:
        if output := _recognise(found, scan.members):
            outputs.append(output)
        else:
            ordinary.append(found)
    notes: list[str] = []
    wanted = {_beside(each.found.origin, _RANKING) for each in outputs if each.layout.source == "AlphaFold 2"}
    rankings = _read([each for each in wanted if _exists(each, scan.members)], parse_ranking, notes, progress)
    chosen = _without_unpacked_twins([_best_version(versions) for versions in _versions(outputs, rankings)])
    files = [_side_file(output, output.layout.figures, scan.members) for output in chosen]
    figures = _read({file for file in files if file}, parse_figures, notes, progress)

    plddts = [_side_file(each, each.layout.plddt, scan.members) if _is_blank(each) else None for each in chosen]
    models: list[Found] = []
    with fetched(list(filter(None, plddts)), progress):
        for output, file, plddt in zip(chosen, files, plddts, strict=True):
            progress(STAGE, len(models), len(chosen))
            ranked = rankings.get(_beside(output.found.origin, _RANKING), {}).get(output.parts["tag"], {})
            entry = replace(
                output.found.entry,
                source=output.layout.source,
                figures=figures.get(file, {}) if file else ranked,
                pae_origin=_side_file(output, output.layout.pae, scan.members),
            )
            if plddt:
                try:
                    entry = replace(entry, model=replace(entry.model, b_column=load_plddt(entry, plddt)))
                except InputError as error:
                    notes.append(f"{error}.")
            models.append(output.found._replace(entry=entry))
    if copies := len(outputs) - len(chosen):
        notes.append(f"{copies} of the predictor's files repeat a model that is listed under another name.")
    return ordinary + models, notes


def side_files_of(path: Path) -> list[Path]:
    """The files beside a model file that reading it may open."""
    stem = COORDINATE_ENDING.sub("", path.name)
    names = [_RANKING]
    for layout in LAYOUTS:
        if match := re.fullmatch(layout.stem, stem):
            parts = {"job": "", "tag": ""} | match.groupdict("")
            names += [template.format(**parts) for template in (*layout.figures, *layout.pae, *layout.plddt)]
    return [path.with_name(name) for name in names if _exists(Origin(str(path.with_name(name))), ())]


def _recognise(found: Found, members: Collection[Origin]) -> _Output | None:
    origin = found.origin
    name = posixpath.basename(origin.member) if origin.member else Path(origin.path).name
    stem = COORDINATE_ENDING.sub("", name)
    if stem == name or not found.entry.name.endswith(name):  # no extension, or one model of several
        return None
    for layout in LAYOUTS:
        if match := re.fullmatch(layout.stem, stem):
            parts = dict.fromkeys(("job", "tag", "rank", "relaxed"), "") | match.groupdict("")
            output = _Output(found, layout, parts, _folder(origin))
            if layout.distinctive or _side_file(output, layout.figures + layout.pae + layout.plddt, members):
                folder = Path(output.run.member or output.run.path).name
                if not parts["tag"] and _SAMPLE_FOLDER.fullmatch(folder):
                    return output._replace(parts=parts | {"tag": folder}, run=_folder(output.run))
                return output
    return None


def _versions(outputs: list[_Output], rankings: dict[Origin, dict[str, dict[str, float]]]) -> list[list[_Output]]:
    """The files of each model."""
    runs_with_copies = {output.run for output in outputs if not output.parts["tag"]}
    originals = {
        (output.run, coordinate_digest(output.found.entry.model)): output
        for output in outputs
        if output.parts["tag"] and output.run in runs_with_copies
    }
    models: dict[tuple[object, ...], list[_Output]] = {}
    for output in outputs:
        job, tag, rank = output.parts["job"], output.parts["tag"], output.parts["rank"]
        if not tag:
            order = list(rankings.get(_beside(output.found.origin, _RANKING), ()))
            if original := originals.get((output.run, coordinate_digest(output.found.entry.model))):
                job, tag = original.parts["job"], original.parts["tag"]
            elif rank and int(rank) < len(order):
                tag = order[int(rank)]
            output = output._replace(parts=output.parts | {"tag": tag}) if rank else output
        models.setdefault((output.run, output.layout.source, job, tag or rank), []).append(output)
    return list(models.values())


def _best_version(versions: list[_Output]) -> _Output:
    """A relaxed file before a ranked one before a raw one. It keeps the pLDDT that its processing may have wiped."""
    best, *others = sorted(
        versions,
        key=lambda each: (
            not each.parts["relaxed"],
            not each.parts["rank"],
            not each.parts["tag"],
            ".pdb" not in each.found.entry.name[-7:].lower(),
            each.found.entry.name,
        ),
    )
    entry = best.found.entry
    for other in others if _is_blank(best) else ():
        donor = other.found.entry.model
        if not _is_blank(other) and np.array_equal(donor.types, entry.model.types):
            kept = replace(entry, model=replace(entry.model, b_column=donor.b_column))
            return best._replace(found=best.found._replace(entry=kept))
    return best


def _without_unpacked_twins(outputs: list[_Output]) -> list[_Output]:
    """Leave out an archive's models if they also lie unpacked."""
    archived = [output for output in outputs if output.found.origin.member]
    unpacked = [output for output in outputs if not output.found.origin.member]
    if not (archived and unpacked):
        return outputs

    def identity(output: _Output) -> tuple[str, str]:
        return posixpath.basename(output.found.entry.name), coordinate_digest(output.found.entry.model)

    known = set(map(identity, unpacked))
    return unpacked + [output for output in archived if identity(output) not in known]


def _is_blank(output: _Output) -> bool:
    values = output.found.entry.model.b_column
    return not values.max() > values.min()


def _folder(origin: Origin) -> Origin:
    if origin.member:
        return Origin(origin.path, posixpath.dirname(origin.member))
    return Origin(str(Path(origin.path).parent))


def _beside(origin: Origin, name: str) -> Origin:
    if origin.member:
        return Origin(origin.path, posixpath.join(posixpath.dirname(origin.member), name))
    return Origin(str(Path(origin.path).parent / name))


def _exists(origin: Origin, members: Collection[Origin]) -> bool:
    with suppress(OSError):
        return origin in members if origin.member else Path(origin.path).is_file()
    return False


def _side_file(output: _Output, templates: tuple[str, ...], members: Collection[Origin]) -> Origin | None:
    candidates = (_beside(output.found.origin, template.format(**output.parts)) for template in templates)
    return next((origin for origin in candidates if _exists(origin, members)), None)


def _read(
    origins: Collection[Origin], parse: Callable[[bytes], _Parsed], notes: list[str], progress: Progress
) -> dict[Origin, _Parsed]:
    """Parse each file. One that is damaged gets a note, and its model is ranked without it."""
    parsed: dict[Origin, _Parsed] = {}
    with suppress(InputError), explained():  # a damaged archive is among the problems already
        for origin, opener in open_origins(origins):
            progress(STAGE, len(parsed), len(origins))
            try:
                with explained(), opener() as file:
                    parsed[origin] = parse(read_whole(file))
            except InputError as error:
                notes.append(f"{Path(origin.member or origin.path).name}: {error}.")
    return parsed
