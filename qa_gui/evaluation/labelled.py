"""Finding pools whose truth is known, and giving each its scores, its truth and its peers' scores."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from qa_gui.arrays import Floats
from qa_gui.errors import InputError
from qa_gui.evaluation.benchmark_pool import PEER
from qa_gui.evaluation.tables import model_table, ranking_table, residue_table
from qa_gui.io import is_hidden, natural_order
from qa_gui.matching import read_native
from qa_gui.pipeline import Assessment, Settings, assess, compared_with, updated
from qa_gui.progress import Progress
from qa_gui.scores import NATIVE, USER, Column, Output, known_columns, known_tracks

LAYOUT = "A labelled pool is a folder with models/ and either native.pdb (or .cif) or truth.tsv."
_NATIVES = tuple(f"native.{kind}{packing}" for kind in ("pdb", "cif") for packing in ("", ".gz"))
_TABLES = ("truth.tsv", "truth_residues.tsv", "peers.tsv", "peers_residues.tsv")


@dataclass(frozen=True)
class LabelledFolder:
    folder: Path
    group: str
    """The name of the folder of pools that it was found in, or '' if it was named by itself."""

    @property
    def native(self) -> Path | None:
        return next((self.folder / name for name in _NATIVES if (self.folder / name).is_file()), None)

    @property
    def is_labelled(self) -> bool:
        return (self.folder / "models").is_dir() and bool(self.native or (self.folder / "truth.tsv").is_file())

    def results_in(self, ranked: Path, *, alone: bool) -> Path:
        """Where `decoylens rank` wrote this pool: RANKED/SET/POOL, RANKED/POOL or, for a lone pool, RANKED itself."""
        places = [ranked / self.folder.parent.name / self.folder.name, ranked / self.folder.name, *[ranked] * alone]
        return next((place for place in places if (place / "ranking.csv").is_file()), places[0])


def find_labelled(paths: Sequence[Path]) -> tuple[list[LabelledFolder], list[Path]]:
    """The pools that the paths are or hold, and the sub-folders that are not labelled pools."""
    found: dict[Path, LabelledFolder] = {}
    others = []
    for path in (path.resolve() for path in paths):
        if (itself := LabelledFolder(path, "")).is_labelled:
            found.setdefault(path, itself)
            continue
        folders = [folder for folder in path.glob("*") if folder.is_dir() and not is_hidden(folder.name)]
        inside = [LabelledFolder(folder, path.name) for folder in sorted(folders, key=lambda f: natural_order(f.name))]
        if not any(pool.is_labelled for pool in inside):
            raise InputError(f"{path} holds no labelled pool. {LAYOUT} For any other pool, give --native.")
        found |= {pool.folder: pool for pool in inside if pool.is_labelled}
        others += [pool.folder for pool in inside if not pool.is_labelled]
    labels: dict[tuple[str, str], Path] = {}
    for pool in found.values():
        if (twin := labels.setdefault((pool.group, pool.folder.name), pool.folder)) != pool.folder:
            raise InputError(f"{twin} and {pool.folder} would go by the same name. Evaluate them apart.")
    return list(found.values()), others


def scored_pool(paths: Sequence[Path], settings: Settings, ranked: Path | None, progress: Progress) -> Assessment:
    """The pool with its scores: computed, or taken from a folder that `decoylens rank` wrote."""
    if ranked is None:
        return assess(paths, settings, progress)
    if not (ranked / "ranking.csv").is_file():
        raise InputError(f"{ranked} holds no ranking.csv.")
    pool = assess(paths, settings.replace(scores=(), region=None, cache=False), progress)
    names = {name for name, column in known_columns().items() if column.better and column.group != NATIVE}
    values = ranking_table(pool, ranked / "ranking.csv", names)
    tracks = {name for name, track in known_tracks().items() if track.better} - {"lddt_ca", "error"}
    local = residue_table(pool, ranked / "residues.csv", tracks) if (ranked / "residues.csv").is_file() else {}
    settings = settings.replace(region=_ranked_region(ranked, settings.region))
    return replace(_with_arrays(pool, "ranked", values, local), settings=settings).ranked()


def _ranked_region(ranked: Path, given: str | None) -> str | None:
    """The region that the scores in a folder are about, as far as its record shows."""
    try:
        region = json.loads((ranked / "run.json").read_bytes())["settings"]["region"]
    except (OSError, ValueError, KeyError, TypeError):
        return given
    if given and given != region:
        about = f"the region {region}" if region else "whole models"
        raise InputError(f"The scores in {ranked} are about {about}, and not {given}. Leave out --region.")
    return region


def open_labelled(pool: LabelledFolder, settings: Settings, ranked: Path | None, progress: Progress) -> Assessment:
    """The truth is truth.tsv where there is one, and else comes from the native. No score sees either."""
    truth, residue_truth, peers, residue_peers = tables = [pool.folder / name for name in _TABLES]
    assessment = scored_pool([pool.folder / "models"], settings, ranked, progress)
    native = read_native(pool.native, assessment.target) if pool.native else None
    assessment = assessment.with_pool(native=native, inputs=assessment.pool.inputs | set(map(str, tables)))
    labelled = _with_truth(assessment, truth) if truth.is_file() else None
    assessment = labelled or compared_with(assessment, native, progress)
    if residue_truth.is_file():
        assessment = _with_arrays(
            assessment, "residue_truth", {}, residue_table(assessment, residue_truth, ["lddt_ca"])
        )
    return _with_peers(assessment, peers, residue_peers)


def against_native(assessment: Assessment, progress: Progress) -> Assessment:
    """Without a labelled pool's tables, which know nothing of a model that is made later."""
    return updated(assessment.without("table_of_truth", "residue_truth", "peers"), progress)


def _with_truth(assessment: Assessment, path: Path) -> Assessment | None:
    """None for a complex with a native, whose table may hold only DockQ."""
    columns, notes = model_table(assessment, path)
    if (gdt_ts := {name.lower(): values for name, values in columns.items()}.get("gdt_ts")) is None:
        if assessment.native is not None and len(assessment.target.sequences) > 1:
            return None
        raise InputError(f"{path} has no column of numbers named gdt_ts.")
    if np.nanmin(gdt_ts) < 0 or np.nanmax(gdt_ts) > 100:
        raise InputError(f"{path}: GDT_TS runs from 0 to 1, or to 100.")
    if unknown := int(np.isnan(gdt_ts).sum()):
        notes.append(f"{path.name} gives no GDT_TS for {unknown} of the models, which are not judged.")
    gdt_ts = gdt_ts / 100 if np.nanmax(gdt_ts) > 1 else gdt_ts
    return assessment.with_output("table_of_truth", Output({"gdt_ts": gdt_ts}, notes=tuple(notes)))


def _with_peers(assessment: Assessment, totals: Path, residues: Path) -> Assessment:
    values, notes = model_table(assessment, totals) if totals.is_file() else ({}, [])
    local = residue_table(assessment, residues) if residues.is_file() else {}
    values = dict.fromkeys(local, np.full(len(assessment), np.nan)) | values
    known = known_columns()
    columns = [
        Column(
            PEER + name, PEER + name, "Another program's score.", known[name].better if name in known else None, USER
        )
        for name in values
    ]
    values, local = ({PEER + name: array for name, array in each.items()} for each in (values, local))
    return assessment.with_output("peers", Output(values, local, declared=tuple(columns), notes=tuple(notes)))


def _with_arrays(assessment: Assessment, step: str, values: dict[str, Floats], local: dict[str, Floats]) -> Assessment:
    """With arrays that a table gives for our own columns and tracks."""
    columns, tracks = [known_columns()[name] for name in values], [known_tracks()[name] for name in local]
    return assessment.with_output(step, Output(values, local, declared=(*columns, *tracks)))
