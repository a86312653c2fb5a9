"""A model's rows in the table of interfaces: one for each partner with each molecule that it touches."""

from collections.abc import Callable
from typing import Any

import numpy as np

from qa_gui.arrays import Array, Floats
from qa_gui.io import Tokens
from qa_gui.scores.partners.pose_score import POSE_PARTS, Binding, pose_confidence, pose_fit
from qa_gui.scores.partners.survey import Survey
from qa_gui.structure import Molecules, PartnerInterface, Role, exposed_areas, lost_areas

Row = dict[str, Any]
Agreement = Callable[[Array], tuple[float, float]]
"""For a pose: the number of models that have it, and the share of the other models."""

_COUNTS = ("contacts", "hydrogen_bonds", "salt_bridges", "clashes", "links")
_NO_CONTACT: Row = dict.fromkeys((*_COUNTS, "buried_area", "burial"), 0.0) | {"pae": np.nan, "pocket": ""}
_NOT_FITTED: Row = {"interface": np.nan, "p_correct": np.nan}


def survey_rows(survey: Survey, pae: tuple[Floats, Tokens] | None, agreement: Agreement) -> list[Row]:
    """One for each of `survey.pairs`. Beside the columns that are shown are those that verdicts are made of."""
    molecules, rows = survey.molecules, []
    ipsae = survey.ipsae(pae) if pae and Role.STRAND in molecules.roles else None
    faults = {(fault.other, fault.partner): fault.kind for fault in survey.faults}
    for partner in molecules.partners:
        interfaces = [each for each in survey.interfaces if each.molecules[1] == partner]
        whole_area = float(exposed_areas(molecules, molecules.atoms_of(partner)).sum()) if interfaces else 0
        measured = {each.molecules: _measure(survey, each, whole_area, pae) for each in interfaces}
        holding = [each.molecules for each in survey.holding(partner)]
        about = _about(survey, partner, [measured[pair][1] for pair in holding], agreement)
        for pair in (pair for pair in survey.pairs if pair[1] == partner):
            row = measured[pair][0] if pair in measured else _NO_CONTACT
            figures = {"iptm": survey.iptm(pair), "ipsae": np.nan if ipsae is None else ipsae[pair]}
            marks = {"fault": faults.get(pair, ""), "holds": float(pair in holding)}
            rows.append(row_keys(molecules, pair) | row | figures | about | marks)
    return rows


def row_keys(molecules: Molecules, pair: tuple[int, int]) -> Row:
    """pair: ascending."""
    first, second = sorted(molecules.names[each] for each in pair)
    kind = "nucleic" if molecules.roles[pair[1]] == Role.STRAND else "ligand"
    return {"chain1": first, "chain2": second, "kind": kind, "partner": molecules.names[pair[1]]}


def as_columns(rows: list[Row]) -> dict[str, dict[str, list[Any]]]:
    """What `Output.tables` takes."""
    return {"interfaces": {name: [row[name] for row in rows] for name in rows[0]}} if rows else {}


def _measure(
    survey: Survey, interface: PartnerInterface, whole_area: float, pae: tuple[Floats, Tokens] | None
) -> tuple[Row, Binding]:
    molecules, found = survey.molecules, interface.interactions
    other_lost, lost = lost_areas(molecules, interface.near)
    error = float(survey.pair_errors(pae, found.contacts).mean()) if pae else np.nan
    pocket = np.unique(molecules.structure.atoms["residue"][found.contacts.atoms[:, 0]])
    row: Row = {name: float(len(getattr(found, name))) for name in _COUNTS}
    if molecules.roles[interface.molecules[0]] == Role.CHAIN and not molecules.model.has_side_chains:
        row |= {"hydrogen_bonds": np.nan, "salt_bridges": np.nan}
    row |= {"buried_area": other_lost + lost, "burial": min(lost / max(whole_area, 1), 1), "pae": error}
    row["pocket"] = ",".join(map(molecules.residue_label, pocket.tolist()))
    return row, Binding(interface, lost, row["burial"], survey.iptm(interface.molecules), error)


def _about(survey: Survey, partner: int, bindings: list[Binding], agreement: Agreement) -> Row:
    """What all of a partner's rows have alike. One that only pairs with another strand has no pose of its own."""
    role, plddt = survey.molecules.roles[partner], survey.plddt(partner)
    models, parts = np.nan, dict.fromkeys(POSE_PARTS, np.nan)
    if bindings:
        models, parts["agreement"] = agreement(survey.pose(partner))
        parts["fit"] = pose_fit(bindings, is_strand=role == Role.STRAND)
        parts["confidence"] = pose_confidence(bindings, plddt)
    is_possible = all(fault.partner != partner for fault in survey.faults)
    score = sum(POSE_PARTS[name][0] * part for name, part in parts.items()) if is_possible else 0.0
    about = {"compound": survey.molecules.compound(partner), "plddt": plddt, "pose_models": models, "pose": score}
    return about | parts | _NOT_FITTED | {"is_additive": float(role == Role.ADDITIVE)}
