"""A close look at one part of a model: why it has its verdict, and the atoms that hold its two sides together."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property

import numpy as np

from qa_gui.arrays import Floats, Ints
from qa_gui.errors import InputError
from qa_gui.io import load_whole_pae
from qa_gui.matching import Numbering
from qa_gui.pipeline.assessment import Assessment
from qa_gui.pipeline.explaining import explain_interface
from qa_gui.pipeline.interface_verdicts import Verdict, chosen_rows
from qa_gui.pipeline.model_parts import Part, best_link, model_parts, name_interface
from qa_gui.pipeline.runner import is_outdated
from qa_gui.pipeline.tables import of_models
from qa_gui.scores.partners import Check, Recurrence, Survey
from qa_gui.structure import AtomPairs, Interactions, area_between, chain_interactions, find_interfaces, lost_areas

_KINDS = [field.name for field in fields(Interactions)]
_LEAST_EFFECT = 0.01
"""Of a reason on the expected DockQ, to be worth reading."""
_FIGURES = {"iptm": "ipTM {:.2f}", "ipsae": "ipSAE {:.2f}"}
_TRUTH = {"dockq": "DockQ {:.2f}", "ligand_rmsd": "ligand RMSD {:.1f} Å"}


@dataclass(frozen=True, eq=False)
class Pairs:
    """n pairs of atoms, with that of the first side first, in the order of their residues."""

    atoms: Ints
    residues: Ints
    """(n, 2) each, in `Inspection.survey.molecules`."""
    distances: Floats
    errors: Floats
    """(n,) each, Å. The PAE is the mean of both directions, or NaN."""

    def __len__(self) -> int:
        return len(self.atoms)

    def between(self, residues: Ints) -> Ints:
        """The places of those that join these (2,) residues."""
        return np.flatnonzero((self.residues == residues).all(axis=1))


@dataclass(frozen=True, eq=False)
class Inspection:
    survey: Survey
    numbering: Numbering
    """Of all residues of the survey. The proteins' is the pool's, and the partners' that of the model's file."""
    parts: list[Part]
    part: Part
    verdict: Verdict
    figures: list[str]
    """The predictor's, and any from the native."""
    buried_area: float
    pairs: dict[str, Pairs]
    """By the fields of `Interactions`."""

    @cached_property
    def side_residues(self) -> list[Ints]:
        return [np.flatnonzero(np.isin(self.numbering.chain, side)) for side in self.part.sides]

    def residue_name(self, residue: int) -> str:
        """As in "Leu A:52" and "DG B:7"."""
        molecules = self.survey.molecules
        name = molecules.structure.residues["name"][residue].decode("latin-1")
        return f"{name.title() if residue < len(molecules.model) else name} {self.numbering.label(residue).lstrip(':')}"

    def atom_name(self, atom: int) -> str:
        return self.survey.molecules.structure.atoms["name"][atom].decode("latin-1")

    def positions(self, residues: Ints) -> Ints:
        """On the target, of those that are a protein's."""
        model = self.survey.molecules.model
        return model.position[residues[residues < len(model)]]

    def shares(self, recurrence: Recurrence, residues: Ints) -> Floats:
        """Of the pool's models in which each of (n, 2) residues touch."""
        return recurrence.shares(*self.survey.sites.residues[residues].T)

    def pool_contacts(self, recurrence: Recurrence) -> tuple[Ints, Floats]:
        """The (n, 2) residues of the two sides that touch in any model, and in what share of them."""
        first, second = self.side_residues
        places, shares = recurrence.between(self.survey.sites.residues[first], self.survey.sites.residues[second])
        return np.column_stack([first[places[:, 0]], second[places[:, 1]]]), shares


def has_parts(assessment: Assessment, index: int) -> bool:
    extras = assessment.entries[index].extras
    return len(assessment.target.sequences) > 1 or (extras is not None and extras.has_partners)


def inspect_model(
    assessment: Assessment, index: int, key: str | None = None, regions: Sequence[str] = ()
) -> Inspection:
    """For a model that `has_parts`: the one with this key, or else the first. regions: as in `model_parts`."""
    survey = Survey(assessment.entries[index], assessment.target)
    parts = model_parts(assessment, index, survey, regions)
    part = next((part for part in parts if part.key == key), parts[0])
    found, area = _of_partner(survey, part) if part.kind == "partner" else _of_chains(survey, part)
    try:
        pae = load_whole_pae(survey.entry)
    except InputError:  # the pool's problems say why
        pae = None

    def gather(kind: str) -> Pairs:
        pairs = AtomPairs.joined([getattr(each, kind) for each in found])
        is_swapped = np.isin(survey.molecules.of_atoms[pairs.atoms[:, :1]], part.sides[1])
        pairs = replace(pairs, atoms=np.where(is_swapped, pairs.atoms[:, ::-1], pairs.atoms))
        residues = survey.molecules.structure.atoms["residue"][pairs.atoms]
        order = np.lexsort(residues.T[::-1])
        errors = survey.pair_errors(pae, pairs) if pae else np.full(len(pairs), np.nan)
        return Pairs(pairs.atoms[order], residues[order], pairs.distances[order], errors[order])

    verdict = _with_reasons(assessment, index, part) if part.kind == "interface" else part.verdict
    figures, pairs = list(_figures(assessment, index, part)), {kind: gather(kind) for kind in _KINDS}
    return Inspection(survey, _numbering(assessment, survey), parts, part, verdict, figures, area, pairs)


def _of_chains(survey: Survey, part: Part) -> tuple[list[Interactions], float]:
    model = survey.entry.model
    across = [each for each in find_interfaces(model) if all(set(side) & set(each.chains) for side in part.sides)]
    return [chain_interactions(survey.molecules, each) for each in across], area_between(model, *part.sides)


def _of_partner(survey: Survey, part: Part) -> tuple[list[Interactions], float]:
    holding = [each for partner in part.sides[1] for each in survey.holding(partner)]
    near = AtomPairs.joined([each.near for each in holding])
    return [each.interactions for each in holding], sum(lost_areas(survey.molecules, near)) if holding else 0


def _with_reasons(assessment: Assessment, index: int, part: Part) -> Verdict:
    if part.verdict.grade == "unknown" or is_outdated(assessment):
        return part.verdict
    link, detail = best_link(assessment, index, part.sides), part.verdict.detail
    if (name := name_interface(assessment, (link[:1], link[1:]))) != part.key:
        detail += f" That is by its best link, {name}."
    reasons = explain_interface(assessment, index, link).reasons
    checks = [Check(each.effect > 0, each.sentence) for each in reasons if abs(each.effect) >= _LEAST_EFFECT]
    checks.sort(key=lambda check: check.passed != (part.verdict.grade == "good"))
    return replace(part.verdict, detail=detail, reasons=tuple(checks))


def _figures(assessment: Assessment, index: int, part: Part) -> Iterator[str]:
    """A partner's verdict gives its confidence already."""
    rows, forms = part.rows or {}, _TRUTH
    if part.kind == "interface" and "interfaces" in assessment.tables:
        names = assessment.entries[index].model.chain_names
        first, second = sorted(names[chain] for chain in best_link(assessment, index, part.sides))
        rows = of_models(assessment.tables["interfaces"], np.array([index]))
        rows, forms = chosen_rows(rows, (rows["chain1"] == first) & (rows["chain2"] == second)), _FIGURES | _TRUTH
    for name, form in forms.items():
        if name in rows and not np.isnan(rows[name]).all():
            yield form.format(np.nanmean(rows[name])) + " to the native" * (name in _TRUTH)


def _numbering(assessment: Assessment, survey: Survey) -> Numbering:
    pool, molecules = assessment.numbering, survey.molecules
    position, residues = molecules.model.position, molecules.structure.residues
    rest = residues[len(position) :]
    return Numbering(
        (*pool.chain_names, *molecules.file_chains[len(pool.chain_names) :]),
        residues["chain"],
        np.concatenate([pool.number[position], rest["number"]]),
        np.concatenate([pool.insertion[position], np.strings.decode(rest["insertion"], "latin-1")]),
    )
