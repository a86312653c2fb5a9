"""Comparing a model's partners with the native's. No other step may need these."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from qa_gui.arrays import Array
from qa_gui.errors import InputError
from qa_gui.matching import equivalent_matches, ligand_rmsds, read_native_partners, strand_dockqs
from qa_gui.scores.declarations import NATIVE, Column, Shared, Table
from qa_gui.scores.interfaces import INTERFACES_TABLE
from qa_gui.scores.partners.rows import Row, as_columns, row_keys
from qa_gui.scores.partners.steps import PARTNER, survey_of
from qa_gui.scores.steps import Condition, Output, Step
from qa_gui.scores.subject import Subject, TargetSubject
from qa_gui.scores.truth import INTERFACE_DOCKQ, NATIVE_FILE, on_whole_copies
from qa_gui.structure import Role, Structure, Target, find_molecules

_APPLIES = Condition(
    lambda pool, options: bool(pool.native is not None and options["native"] and pool.has_partners),
    "a native, and a ligand or a nucleic acid",
)


def _read(subject: TargetSubject) -> Output:
    try:
        return Output(shared={"native_partners": read_native_partners(subject.options["native"])})
    except InputError as error:
        return Output(notes=(f"The partners are not compared with the native's. {error}.",))


def _to_arrays(partners: Structure, target: Target) -> dict[str, Array]:
    return vars(partners)


def _from_arrays(arrays: Mapping[str, Array], target: Target) -> Structure:
    return Structure(**arrays)


def _compare(subject: Subject) -> Output:
    survey, partners = subject.once(survey_of), subject.shared.get("native_partners")
    if partners is None or not len(partners.atoms) or not survey.molecules.partners:
        return Output()
    target, model, native = on_whole_copies(subject)
    own = replace(survey.molecules, model=model)
    natives = [find_molecules(matched, partners) for matched in equivalent_matches(native, model, target)]
    rmsds, dockqs = ligand_rmsds(own, natives), strand_dockqs(own, natives, survey.interfaces)

    blank: Row = {"dockq": np.nan, "ligand_rmsd": np.nan}
    rows = [row_keys(own, pair) | blank | {"dockq": dockq} for pair, (dockq, _) in dockqs.items()]
    rows += [row_keys(own, pair) | blank | {"ligand_rmsd": rmsds[pair[1]]} for pair in survey.pairs if pair[1] in rmsds]
    values: dict[str, float] = {}
    if bound := [dockq for pair, (dockq, is_real) in dockqs.items() if is_real and own.roles[pair[0]] == Role.CHAIN]:
        values["nucleic_dockq"] = float(np.mean(bound))
    if proper := [rmsd for ligand, rmsd in rmsds.items() if own.roles[ligand] == Role.LIGAND]:
        values["ligand_rmsd"] = max(proper)
    return Output(values, tables=as_columns(rows))


_RMSD = Column(
    "ligand_rmsd",
    "Ligand RMSD",
    "From the native's ligand after a fit on its pocket, in Å, allowing for symmetry. Of several ligands, the worst. "
    "Under 2 is a right pose.",
    "lower",
    NATIVE,
    2,
    priority=-1,
)

READ = Step(
    "native_partners",
    "target",
    _read,
    (Shared("native_partners", _to_arrays, _from_arrays),),
    options=(NATIVE_FILE,),
    version=1,
    only_if=_APPLIES,
)
TRUTH = Step(
    "partner_truth",
    "model",
    _compare,
    gives=(
        _RMSD,
        Column(
            "nucleic_dockq",
            "Nucleic DockQ",
            "DockQ, averaged over the native's interfaces between a protein and a nucleic acid.",
            "higher",
            NATIVE,
            priority=-1,
        ),
        Table(
            INTERFACES_TABLE.name, INTERFACES_TABLE.keys, (*INTERFACES_TABLE.columns, PARTNER, INTERFACE_DOCKQ, _RMSD)
        ),
    ),
    needs=("native", "native_partners"),
    version=1,
    stage="Comparing with the native",
    only_if=_APPLIES,
    always=True,
)
