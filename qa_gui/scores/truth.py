"""Comparing each model with the native. No other step may need these."""

from qa_gui.io import Entry
from qa_gui.matching import match_chains
from qa_gui.scores.declarations import NATIVE, Column, Shared, Track
from qa_gui.scores.options import Option
from qa_gui.scores.steps import Condition, Output, Step
from qa_gui.scores.subject import PoolSubject, Subject
from qa_gui.structure import compare, dockq

NATIVE_FILE = Option("native", "file", "an experimental structure to compare with; no score sees it", title="Native")

_HAS_NATIVE = Condition(lambda pool, options: pool.native is not None, "a native")


def _share_native(subject: PoolSubject) -> Output:
    assert subject.pool.native is not None
    return Output(shared={"native": subject.pool.native}, digest=Entry("", subject.pool.native).digest)


def _compare(subject: Subject) -> Output:
    model, target = subject.model, subject.context.target
    native = match_chains(subject.shared["native"], model, target)
    found = compare(model, native)
    values = {name: getattr(found, name) for name in ("gdt_ts", "gdt_ha", "tm_score", "rmsd", "lddt_ca")}
    if len(target.sequences) > 1:
        values["dockq"] = dockq(model, native)
    return Output(values, {"lddt_ca": found.residue_lddt, "error": found.residue_error})


def _column(name: str, title: str, description: str) -> Column:
    return Column(name, title, description, "higher", NATIVE)


SHARE_NATIVE = Step(
    "native", "pool", _share_native, (Shared("native"),), options=(NATIVE_FILE,), version=1, only_if=_HAS_NATIVE
)
TRUTH = Step(
    "truth",
    "model",
    _compare,
    gives=(
        _column(
            "gdt_ts",
            "GDT_TS",
            "The share of the native's CA atoms that can be fitted within 1, 2, 4 and 8 Å, averaged.",
        ),
        _column("gdt_ha", "GDT_HA", "As GDT_TS, within 0.5, 1, 2 and 4 Å."),
        _column("tm_score", "TM-score", "Likeness to the native, 0 to 1; above 0.5 is the same fold."),
        Column("rmsd", "RMSD", "The CA atoms' deviation from the native after the best fit, in Å.", "lower", NATIVE, 2),
        _column("lddt_ca", "lDDT-CA", "The share of the native's CA distances under 15 Å that the model keeps."),
        _column("dockq", "DockQ", "Likeness to the native's interfaces: 0.23 is acceptable, 0.49 medium and 0.8 high."),
        Track(
            "lddt_ca",
            "True lDDT-CA",
            "The share of the residue's native distances that are kept.",
            "higher",
            (0, 1),
            priority=20,
        ),
        Track(
            "error",
            "True error",
            "The distance from the native's CA after superposition, in Å.",
            "lower",
            (0, 8),
            exported=False,
            priority=20,
        ),
    ),
    needs=("native",),
    version=1,
    stage="Comparing with the native",
    only_if=_HAS_NATIVE,
    always=True,
)
