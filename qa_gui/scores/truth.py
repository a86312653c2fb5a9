"""Comparing each model with the native. No other step may need these."""

from dataclasses import replace
from typing import Any

import numpy as np

from qa_gui.arrays import Ints
from qa_gui.io import Entry
from qa_gui.matching import match_chains, with_whole_copies
from qa_gui.scores.declarations import NATIVE, Column, Shared, Table, Track
from qa_gui.scores.options import Option
from qa_gui.scores.steps import Condition, Output, Step
from qa_gui.scores.subject import Context, PoolSubject, Subject
from qa_gui.structure import InterfaceDockQ, Model, Target, compare, find_interfaces, interface_dockq, weakest_dockq

NATIVE_FILE = Option("native", "file", "an experimental structure to compare with; no score sees it", title="Native")

_GRADES = "0.23 is acceptable, 0.49 medium and 0.8 high."
_HAS_NATIVE = Condition(lambda pool, options: pool.native is not None, "a native")


def _share_native(subject: PoolSubject) -> Output:
    pool, native = subject.pool, subject.pool.native
    assert native is not None
    chains = len(np.unique(native.chain))
    notes: tuple[str, ...] = ()
    if chains < len(pool.target.sequences):
        notes = (
            f"The native has only {chains} of the {len(pool.target.sequences)} chains. GDT_TS and the like "
            "are of the compared chains alone, and say nothing of the rest or of where they bind.",
        )
    return Output(shared={"native": native}, notes=notes, digest=Entry("", native).digest)


def _whole_copies(context: Context) -> tuple[Target, Ints]:
    """The chains of a crystal's homodimer seldom end at the same residues, and may be matched either way even so."""
    return with_whole_copies(context.target)


def on_whole_copies(subject: Subject) -> tuple[Target, Model, Model]:
    """A target whose copies of a chain are all whole, with the model and the native placed on it."""
    target, position = subject.context.once(_whole_copies)
    model, native = (replace(m, position=position[m.position]) for m in (subject.model, subject.shared["native"]))
    return target, model, native


def _compare(subject: Subject) -> Output:
    target, model, native = on_whole_copies(subject)
    native = match_chains(native, model, target)
    found = compare(model, native)
    values = {name: getattr(found, name) for name in ("gdt_ts", "gdt_ha", "tm_score", "rmsd", "lddt_ca")}
    tracks = {"lddt_ca": found.residue_lddt, "error": found.residue_error}
    if len(target.sequences) == 1:
        return Output(values, tracks)
    interfaces = interface_dockq(model, native)
    values["dockq"] = np.mean([each.dockq for each in interfaces]) if interfaces else np.nan
    values["weakest_dockq"] = weakest_dockq(interfaces)
    if len(np.unique(native.chain)) < len(target.sequences):
        compared = np.intersect1d(native.chain, model.chain)
        values["compared_chains"] = " ".join(sorted(model.chain_names[chain] for chain in compared))
        values["compared_share"] = len(native) / len(subject.context.target)
    return Output(values, tracks, tables={"interfaces": _interface_rows(model, native, interfaces)})


def _interface_rows(model: Model, native: Model, interfaces: list[InterfaceDockQ]) -> dict[str, list[Any]]:
    """The native's interfaces, and with 0 those that only the model has. Chains that the native lacks have none."""
    known = set(native.chain.tolist()) if model.has_backbone and native.has_backbone else set()
    scores = {each.chains: 0.0 for each in find_interfaces(model) if known.issuperset(each.chains)}
    scores |= {each.chains: each.dockq for each in interfaces}
    names = [
        name if (model.chain == chain).any() else f"native {native.chain_names[chain]}"
        for chain, name in enumerate(model.chain_names)
    ]
    pairs = [sorted(names[chain] for chain in chains) for chains in scores]
    return {"chain1": [pair[0] for pair in pairs], "chain2": [pair[1] for pair in pairs], "dockq": [*scores.values()]}


def _column(name: str, title: str, description: str) -> Column:
    return Column(name, title, description, "higher", NATIVE)


INTERFACE_DOCKQ = replace(_column("dockq", "DockQ", f"Likeness to the native's interface: {_GRADES}"), priority=-1)

SHARE_NATIVE = Step(
    "native", "pool", _share_native, (Shared("native"),), options=(NATIVE_FILE,), version=2, only_if=_HAS_NATIVE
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
        _column("dockq", "DockQ", f"Likeness to the native's interfaces, averaged: {_GRADES}"),
        _column(
            "weakest_dockq",
            "Weakest DockQ",
            "The DockQ of the worst interface needed to join all chains. Below 0.23, a partner is misplaced.",
        ),
        Column(
            "compared_chains",
            "Compared chains",
            "Where the native lacks whole chains: the model's chains that the comparisons are about.",
            None,
            NATIVE,
            None,
            priority=1,
        ),
        Column(
            "compared_share",
            "Compared share",
            "Where the native lacks whole chains: the share of the target's residues that it has.",
            None,
            NATIVE,
            2,
            priority=1,
        ),
        Table(
            "interfaces",
            ("chain1", "chain2"),
            (
                Column("chain1", "Chain 1", "A chain, as the model's file names it.", digits=None, priority=200),
                Column("chain2", "Chain 2", "The chain that it touches.", digits=None, priority=199),
                INTERFACE_DOCKQ,
            ),
        ),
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
    version=2,
    stage="Comparing with the native",
    only_if=_HAS_NATIVE,
    always=True,
)
