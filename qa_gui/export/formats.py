"""Every export, behind one call. The window and the command line write the same files."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

from qa_gui.errors import InputError
from qa_gui.export.request import Request
from qa_gui.export.selection import best_and_starred, refuse_input
from qa_gui.export.tables import write_table
from qa_gui.export.view import View
from qa_gui.pipeline import Assessment
from qa_gui.progress import Progress, silent
from qa_gui.project import Mark


@dataclass(frozen=True)
class Format:
    name: str
    title: str
    suffix: str
    module: str
    """The one in this package that has `write_<name>(request)`. It is imported when first used."""
    in_3d: bool = False
    """It holds coordinates, and so a few models rather than the whole pool."""
    one_model: bool = False
    needs_estimate: bool = True


FORMATS = {
    kind.name: kind
    for kind in (
        Format("ranking", "Ranking (CSV)", ".csv", "tables", needs_estimate=False),
        Format("residues", "Residue scores (CSV)", ".csv", "tables", needs_estimate=False),
        Format("geometry", "Faults of geometry (CSV)", ".csv", "tables", needs_estimate=False),
        Format("pdb", "PDB with local quality", ".pdb", "coordinates", in_3d=True, one_model=True),
        Format("modelcif", "ModelCIF with local quality", ".cif", "model_cif", in_3d=True, one_model=True),
        Format("casp", "CASP QA", ".txt", "casp_qa"),
        Format("casp3", "Five best for CASP (QMODE 3)", ".txt", "casp_qa", needs_estimate=False),
        Format("pymol", "PyMOL script", ".pml", "viewer_scripts", in_3d=True),
        Format("chimerax", "ChimeraX script", ".cxc", "viewer_scripts", in_3d=True),
        Format("report", "HTML report", ".html", "report", in_3d=True),
    )
}


def formats_of(assessment: Assessment) -> dict[str, Format]:
    """FORMATS, with the assessment's own tables after the others."""
    own = [Format(name, f"{name.capitalize()} (CSV)", ".csv", "tables") for name in assessment.tables]
    return {kind.name: kind for kind in sorted([*FORMATS.values(), *own], key=lambda kind: kind.module != "tables")}


def export(
    name: str,
    assessment: Assessment,
    path: Path,
    models: Sequence[int] | None = None,
    marks: Mapping[str, Mark] | None = None,
    progress: Progress = silent,
    view: View | None = None,
) -> None:
    """Write one of FORMATS, or of the assessment's tables, atomically, and never over an input.

    models: indices, in the order wanted. By default a table has all, and a file in 3D the best and the starred.
    view: the window's, for a script to keep.
    """
    kind, marks = FORMATS.get(name), marks or {}
    if kind is None and name not in assessment.tables:
        raise InputError(f"There is no export named {name!r}. There are {', '.join(formats_of(assessment))}.")
    refuse_input(assessment, path)
    if models is None or len(models) == 0:
        models = best_and_starred(assessment, marks) if kind and kind.in_3d else assessment.order.tolist()
    request = Request(assessment, path, list(map(int, models)), marks, progress, view)
    if kind is None:
        write_table(request, name)
    else:
        getattr(import_module(f"qa_gui.export.{kind.module}"), f"write_{name}")(request)
