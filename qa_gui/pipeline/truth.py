"""Comparing a pool with its native. No score reads the result."""

from dataclasses import replace

from qa_gui.matching import match_chains
from qa_gui.pipeline.result import Assessment
from qa_gui.pipeline.table import Measurement, Table
from qa_gui.pipeline.threads import for_each
from qa_gui.progress import Progress
from qa_gui.structure import Model, Target, compare, dockq

TRUE_NAMES = frozenset({"gdt_ts", "gdt_ha", "tm_score", "rmsd", "lddt_ca", "dockq", "error"})


def against_native(model: Model, native: Model, target: Target) -> Measurement:
    native = match_chains(native, model, target)
    found = compare(model, native)
    values = {name: getattr(found, name) for name in ("gdt_ts", "gdt_ha", "tm_score", "rmsd", "lddt_ca")}
    if len(target.sequences) > 1:
        values["dockq"] = dockq(model, native)
    return Measurement(values, {"lddt_ca": found.residue_lddt, "error": found.residue_error})


def with_native(assessment: Assessment, native: Model | None, progress: Progress) -> Assessment:
    """The same scores, compared with another native or with none."""
    table = Table(len(assessment), len(assessment.target))
    if native is not None:

        def work(index: int) -> None:
            model = assessment.entries[index].model
            table.put(index, model.position, against_native(model, native, assessment.target))

        for_each(assessment.settings.threads, progress, "Comparing with the native", len(assessment), work)
    return replace(
        assessment,
        native=native,
        values={name: array for name, array in assessment.values.items() if name not in TRUE_NAMES} | table.values,
        local={name: array for name, array in assessment.local.items() if name not in TRUE_NAMES} | table.local,
        measured=assessment.measured - TRUE_NAMES | {*table.values, *table.local},
    )
