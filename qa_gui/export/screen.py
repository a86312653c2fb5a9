"""A screen's table, and its hits as a table, sequences and structures."""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np

from qa_gui.export.cells import encode, write_csv
from qa_gui.export.coordinates import coloured_atoms
from qa_gui.export.selection import refuse_input
from qa_gui.export.tables import column_cells
from qa_gui.io import format_pdb, to_gemmi
from qa_gui.pipeline import ESTIMATE_NAMES, Screen, placed_on, version
from qa_gui.progress import Progress, silent
from qa_gui.project import Mark
from qa_gui.storage import atomic_file, replacing_files, write_text
from qa_gui.structure import Model, Target, fit_onto

HITS = 20
"""How many of the best jobs are hits, unless the user says."""
SCREEN_TABLE, HITS_TABLE = "groups.csv", "hits.csv"


def export_screen(screen: Screen, path: Path, marks: Mapping[str, Mark], jobs: Sequence[int] | None = None) -> None:
    """groups.csv. jobs: indices, in the order wanted; by default all, best first."""
    refuse_input(screen[0], path)
    table = screen.table
    rows = table.order if jobs is None else np.array(jobs, int)
    cells = {column.name: column_cells(column, table.values[column.name][rows]) for column in table.columns}
    own = [marks.get(name, Mark()) for name in table.values["best"][rows].tolist()]
    if any(mark != Mark() for mark in own):
        cells |= {"starred": [int(mark.starred) for mark in own], "note": [mark.note for mark in own]}
    write_csv(path, list(cells), zip(*cells.values(), strict=True))


def best_and_starred_jobs(screen: Screen, marks: Mapping[str, Mark], top: int | None = None) -> list[int]:
    """Best first. A job's star is that of its best model."""
    starred = [marks.get(summary.best, Mark()).starred for summary in screen.summaries]
    return [job for place, job in enumerate(screen.table.order.tolist()) if place < (top or HITS) or starred[job]]


def export_hits(
    screen: Screen, folder: Path, jobs: Sequence[int], marks: Mapping[str, Mark], progress: Progress = silent
) -> None:
    """Replace any hits that the folder has, as a whole."""

    def earlier() -> Iterable[str]:
        models = folder.glob("hit_models/rank[0-9]*.pdb") if (folder / HITS_TABLE).is_file() else ()
        return (path.relative_to(folder).as_posix() for path in models)

    with replacing_files(folder, earlier, HITS_TABLE) as draft:
        for name in (*write_hits(screen, draft, jobs, marks, progress), *earlier()):
            refuse_input(screen[0], folder / name)


def write_hits(
    screen: Screen, folder: Path, jobs: Sequence[int], marks: Mapping[str, Mark], progress: Progress
) -> list[str]:
    """Returns the files' paths within the folder. Each model lies with its target on that of the first."""
    values, names = screen.table.values, [HITS_TABLE, "hits.fasta"]
    export_screen(screen, folder / HITS_TABLE, marks, jobs)
    with atomic_file(folder / names[1]) as file:
        for job in jobs:
            sequence = (values["binder"][job] if "binder" in values else "") or values["sequence"][job]
            file.write(encode(f">{'_'.join(values['job'][job].split())} rank={values['rank'][job]:.0f}\n{sequence}\n"))
    references: dict[frozenset[str], tuple[Model, Target]] = {}
    for done, job in enumerate(jobs):
        progress("Writing the hits", done, len(jobs))
        group, chains = screen[job], screen.table.bindings[job].target
        best = int(group.order[0])
        track = next((name for name in ESTIMATE_NAMES if name in group.local), None)
        atoms = coloured_atoms(group, best, track) if track else group.entries[best].structure
        if chains:
            model, target = group.entries[best].model, group.target
            first, theirs = references.setdefault(frozenset(target.sequences[at] for at in chains), (model, target))
            atoms = atoms.moved(fit_onto(placed_on(model, target, theirs, chains), first))
        remarks = [f"DecoyLens {version()}." + f" The B column of amino acids is {track} x 100." * bool(track)]
        words = re.sub("[^A-Za-z0-9]+", "_", values["job"][job])[:80].strip("_")
        names.append(f"hit_models/rank{values['rank'][job]:.0f}_{words}".rstrip("_") + ".pdb")
        write_text(folder / names[-1], format_pdb(to_gemmi(atoms), remarks))
    return names
