"""Which of a native's ligands and strands is which of a model's, and how alike they lie.

Each function takes the native once for every way in which its identical chains may be matched, and keeps the best.
"""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from qa_gui.arrays import Bools, Floats, Ints
from qa_gui.structure import (
    ATOM_CONTACT,
    INTERFACE_REACH,
    AtomMatches,
    InterfaceDockQ,
    Molecules,
    PartnerInterface,
    Role,
    docking_rmsds,
    match_atoms,
    near_partners,
    rmsd,
    shared_rows,
    superpose,
)

_BACKBONE = np.array("N CA C O P OP1 OP2 O2' O3' O4' O5' C1' C2' C3' C4' C5'".split(), "S8")  # noqa: SIM905
"""As DockQ 2 has it."""
_LEAST_SHARE = 0.75
"""Of a ligand's atoms, or of a strand's bases, that another must have to be the same molecule."""
_UNLIKE = 1e6
"""Å: stands for the RMSD of two molecules that do not match."""

_Pair = tuple[int, int]


def ligand_rmsds(model: Molecules, natives: Sequence[Molecules]) -> dict[int, float]:
    """Å, for each of the model's ligands that the native has: after a fit on the backbone within 10 Å of it there."""
    own, theirs = (np.flatnonzero(each.roles >= Role.LIGAND).tolist() for each in (model, natives[0]))
    matches = {(a, b): found for a in own for b in theirs if (found := _same_ligand(model, a, natives[0], b))}
    if not matches:
        return {}
    return min((_place_ligands(model, native, matches) for native in natives), key=_most_and_closest)


def strand_dockqs(
    model: Molecules, natives: Sequence[Molecules], interfaces: Sequence[PartnerInterface]
) -> dict[_Pair, tuple[float, bool]]:
    """For pairs of the model's chains and strands that touch in either: DockQ, and whether they do in the native."""
    if not (model.model.has_backbone and all(Role.STRAND in each.roles for each in (model, natives[0]))):
        return {}
    found = (_dockqs(model, native, interfaces) for native in natives)
    return max(found, key=lambda dockqs: sum(dockq for dockq, _ in dockqs.values()))


def _most_and_closest(rmsds: dict[int, float]) -> tuple[int, float]:
    return -len(rmsds), sum(rmsds.values())


def _same_ligand(model: Molecules, own: int, native: Molecules, theirs: int) -> AtomMatches | None:
    """Crystals lack some atoms, and predictors have their own names. So one must be most of the other, or so named."""
    atoms, native_atoms = model.atoms_of(own), native.atoms_of(theirs)
    fewer, more = sorted((len(atoms), len(native_atoms)))
    same_name = model.compound(own).partition("-")[0] == native.compound(theirs).partition("-")[0]
    if fewer < _LEAST_SHARE * more and not same_name:
        return None
    one, other = model.structure, native.structure
    return match_atoms(
        one.xyz[atoms], one.atoms["element"][atoms], other.xyz[native_atoms], other.atoms["element"][native_atoms]
    )


def _place_ligands(model: Molecules, native: Molecules, matches: dict[_Pair, AtomMatches]) -> dict[int, float]:
    counterpart = _counterparts(model, native, _match_residues(model, native))
    fixed, residue = native.structure.xyz, native.structure.atoms["residue"]
    near = near_partners(native, INTERFACE_REACH)
    rmsds = np.full((len(model.roles), len(native.roles)), _UNLIKE)
    for theirs in {pair[1] for pair in matches}:
        around = near.take((native.of_atoms[near.atoms[:, 1]] == theirs) & (counterpart[near.atoms[:, 0]] >= 0))
        pocket = np.isin(residue, residue[around.atoms[:, 0]]) & _is_backbone(native) & (counterpart >= 0)
        # One that touches none of the compared chains belongs to another copy in the crystal.
        if not (pocket.any() and (around.distances < ATOM_CONTACT).any()):
            continue
        fit = superpose(model.structure.xyz[counterpart[pocket]], fixed[pocket])
        for own in (pair[0] for pair in matches if pair[1] == theirs):
            moved = fit.apply(model.structure.xyz[model.atoms_of(own)])
            rmsds[own, theirs] = matches[own, theirs].rmsd(moved, fixed[native.atoms_of(theirs)])
    return {own: float(rmsds[own, theirs]) for own, theirs in _cheapest(rmsds)}


def _dockqs(
    model: Molecules, native: Molecules, interfaces: Sequence[PartnerInterface]
) -> dict[_Pair, tuple[float, bool]]:
    in_model = _match_residues(model, native)
    counterpart, residue = _counterparts(model, native, in_model), native.structure.atoms["residue"]
    mobile, usable = model.structure.xyz[counterpart], _is_backbone(native) & (counterpart >= 0)
    owner, own_owner = native.structure.residues["chain"], model.structure.residues["chain"][in_model]
    molecule = dict(np.column_stack([owner, own_owner])[in_model >= 0].tolist())
    modelled = {each.molecules: each.interactions.contacts.atoms for each in interfaces}
    found = {pair: (0.0, False) for pair in modelled if set(pair) <= set(molecule.values())}

    near = near_partners(native, INTERFACE_REACH)
    owners = native.of_atoms[near.atoms]
    for pair in np.unique(owners[near.distances < ATOM_CONTACT], axis=0).tolist():
        if not set(pair) <= molecule.keys():
            continue
        around = near.take((owners[:, 0] == pair[0]) & (owners[:, 1] == pair[1]))
        first, second = sorted(molecule[each] for each in pair)
        contacts = in_model[np.unique(residue[around.atoms[around.distances < ATOM_CONTACT]], axis=0)]
        made = model.structure.atoms["residue"][modelled.get((first, second), np.zeros((0, 2), int))]
        fnat = float(np.isin(_keys(contacts), _keys(made)).mean())
        sides = usable & (native.of_atoms == pair[0]), usable & (native.of_atoms == pair[1])
        excess = np.count_nonzero(owner == pair[0]) - np.count_nonzero(owner == pair[1])
        at_interface = usable & np.isin(residue, residue[around.atoms])
        rmsds = docking_rmsds(mobile, native.structure.xyz, at_interface, sides, int(excess))
        found[first, second] = InterfaceDockQ((first, second), fnat, *rmsds).dockq, True
    return found


def _keys(residues: Ints) -> Ints:
    return np.sort(residues, axis=1) @ np.array([1 << 32, 1], np.int64)


def _is_backbone(molecules: Molecules) -> Bools:
    return np.isin(molecules.structure.atoms["name"], _BACKBONE)


def _match_residues(model: Molecules, native: Molecules) -> Ints:
    """For each of the native's residues, the model's or -1. Like strands go by where a fit on the protein puts them."""
    rows, native_rows = shared_rows(model.model, native.model)
    in_model = np.full(len(native.structure.residues), -1)
    in_model[native_rows] = rows
    own, theirs = (np.flatnonzero(each.roles == Role.STRAND).tolist() for each in (model, native))
    if not (own and theirs and len(rows)):
        return in_model
    moved = superpose(model.model.ca[rows], native.model.ca[native_rows]).apply(_first_atoms(model))
    costs, aligned = np.full((len(model.roles), len(native.roles)), _UNLIKE), {}
    for one, other in ((one, other) for one in own for other in theirs):
        places, native_places, unlike = _align(model.compound(one), native.compound(other))
        if unlike <= 1 - _LEAST_SHARE:
            pair = aligned[one, other] = model.residues_of(one)[places], native.residues_of(other)[native_places]
            # The sequence decides, and the place only between equals.
            costs[one, other] = unlike * _UNLIKE + rmsd(moved[pair[0]], _first_atoms(native)[pair[1]])
    for chosen in _cheapest(costs):
        in_model[aligned[chosen][1]] = aligned[chosen][0]
    return in_model


def _first_atoms(molecules: Molecules) -> Floats:
    structure = molecules.structure
    return structure.xyz[np.flatnonzero(np.diff(structure.atoms["residue"], prepend=-1))]


@lru_cache(maxsize=256)
def _align(sequence: str, other: str) -> tuple[Ints, Ints, float]:
    """The places of the aligned bases in each, and the share of the shorter that is not matched."""
    from Bio.Align import PairwiseAligner  # slow to import and seldom needed

    aligner = PairwiseAligner(match_score=5, mismatch_score=-4, open_gap_score=-10, extend_gap_score=-0.5)
    aligner.end_gap_score = 0
    indices = aligner.align(sequence, other)[0].indices
    places, other_places = indices[:, (indices >= 0).all(axis=0)]
    same = np.count_nonzero(np.array(list(sequence))[places] == np.array(list(other))[other_places])
    return places, other_places, 1 - same / min(len(sequence), len(other))


def _counterparts(model: Molecules, native: Molecules, in_model: Ints) -> Ints:
    """For each of the native's atoms, the model's of the same name in the matched residue, or -1."""
    own, theirs = model.structure.atoms, native.structure.atoms
    names, codes = np.unique(np.concatenate([own["name"], theirs["name"]]).view(np.uint64), return_inverse=True)
    cells = np.concatenate([own["residue"], in_model[theirs["residue"]]]) * len(names) + codes
    own_cells, wanted = np.split(cells, [len(own)])
    order = own_cells.argsort()
    found = order[own_cells.searchsorted(wanted, sorter=order).clip(max=len(own) - 1)]
    return np.where(own_cells[found] == wanted, found, -1)


def _cheapest(costs: Floats) -> list[_Pair]:
    from scipy.optimize import linear_sum_assignment  # slow to import, and most pools have no partner

    return [(int(a), int(b)) for a, b in zip(*linear_sum_assignment(costs), strict=True) if costs[a, b] < _UNLIKE]
