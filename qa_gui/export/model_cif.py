"""ModelCIF: the user's own atoms, with our estimates as global and local QA metrics."""

from collections.abc import Iterator, Sequence
from itertools import count, product
from string import ascii_uppercase
from typing import Any

import gemmi
import numpy as np

from qa_gui.arrays import Ints
from qa_gui.export.coordinates import coloured_atoms
from qa_gui.export.request import Request
from qa_gui.export.selection import safe_name
from qa_gui.io import to_gemmi
from qa_gui.pipeline import version
from qa_gui.storage import write_text
from qa_gui.structure import RESIDUE_NAMES, Model, Target

_ESTIMATES = ("quality", "quality_single", "consensus")
_DICTIONARY_VERSION = "1.4.2"


def write_modelcif(request: Request) -> None:
    assessment, index = request.assessment, request.models[0]
    entry = assessment.entries[index]
    atoms = coloured_atoms(assessment, index, request.estimate)
    structure = to_gemmi(atoms)
    structure.name, structure[0].num = safe_name(assessment, index), 1
    structure.info["_entry.id"] = structure.name
    _label(structure, atoms.row, entry.model, assessment.target)
    groups = gemmi.MmcifOutputGroups(False)
    for group in (
        "block_name",
        "entry",
        "entity",
        "entity_poly",
        "entity_poly_seq",
        "conn",
        "chem_comp",
    ):
        setattr(groups, group, True)
    groups.atoms = groups.atom_type = groups.group_pdb = groups.auth_all = True
    document = structure.make_mmcif_document(groups)
    block = document.sole_block()

    def table(category: str, items: str, rows: Sequence[Sequence[Any]]) -> None:
        if rows:
            columns = [
                [value if value is False else str(value) for value in column] for column in zip(*rows, strict=True)
            ]
            block.set_mmcif_category(category, dict(zip(items.split(), columns, strict=True)))

    # CIF is ASCII, and a text field cannot hold a line that starts with a semicolon.
    name = entry.name.encode("unicode_escape").decode()
    table("_audit_conform", "dict_name dict_version", [("mmcif_ma.dic", _DICTIONARY_VERSION)])
    software = (1, "DecoyLens", "model quality assessment", version(), "program")
    table("_software", "pdbx_ordinal name classification version type", [software])
    table("_ma_software_group", "ordinal_id group_id software_id", [(1, 1, 1)])
    entities = structure.entities
    data = [(1, name, "model coordinates"), *((n, entity.name, "target") for n, entity in enumerate(entities, 2))]
    table("_ma_data", "id name content_type", data)
    targets = [(entity.name, n, _origin(entity)) for n, entity in enumerate(entities, 2)]
    table("_ma_target_entity", "entity_id data_id origin", targets)
    instances = [(asym, entity.name) for entity in entities for asym in entity.subchains]
    table("_struct_asym", "id entity_id", instances)
    table("_ma_target_entity_instance", "asym_id entity_id", instances)
    step = (1, 1, 1, "model selection", "Quality assessment of a model that another program made", 1)
    table("_ma_protocol_step", "ordinal_id protocol_id step_id method_type details software_group_id", [step])
    scheme = "asym_id entity_id seq_id mon_id pdb_seq_num pdb_mon_id pdb_strand_id pdb_ins_code"
    table("_pdbx_poly_seq_scheme", scheme, _author_numbering(structure))
    about_model = "ordinal_id model_id model_group_id model_name data_id model_type"
    table("_ma_model_list", about_model, [(1, 1, 1, name, 1, "Other")])

    residues = [residue for chain in structure[0] for residue in chain]
    scored = [(r, row) for r, row in zip(residues, atoms.row.tolist(), strict=True) if row >= 0 and r.label_seq]
    metrics: list[tuple[Any, ...]] = []
    whole: list[tuple[Any, ...]] = []
    local: list[tuple[Any, ...]] = []
    for estimate in _ESTIMATES:
        if estimate not in assessment.values or np.isnan(total := assessment.values[estimate][index]):
            continue
        for mode, about in (("global", assessment.column(estimate)), ("local", assessment.track(estimate))):
            metrics.append((len(metrics) + 1, estimate, about.description, "normalized score", mode, 1))
        whole.append((len(whole) + 1, 1, len(metrics) - 1, f"{total:.4f}"))
        values = assessment.residue_values(estimate, index)
        for residue, row in scored:
            place = residue.subchain, residue.label_seq, residue.name
            local.append((len(local) + 1, 1, *place, len(metrics), f"{values[row]:.4f}"))
    table("_ma_qa_metric", "id name description type mode software_group_id", metrics)
    table("_ma_qa_metric_global", "ordinal_id model_id metric_id metric_value", whole)
    keys = "label_asym_id label_seq_id label_comp_id"
    table("_ma_qa_metric_local", f"ordinal_id model_id {keys} metric_id metric_value", local)
    write_text(request.path, document.as_string())


def _origin(entity: gemmi.Entity) -> str:
    """A ligand is known by its code. The dictionary's only other origin is for a sequence with no accession."""
    return "designed" if entity.entity_type == gemmi.EntityType.Polymer else "reference database"


def _label(structure: gemmi.Structure, rows: Ints, model: Model, target: Target) -> None:
    """Give the structure the entities and label ids by which ModelCIF knows a residue. Author ids stay."""
    taken = {chain.name for chain in structure[0]}
    for chain in (chain for chain in structure[0] if not chain.name.strip()):
        chain.name = next(name for name in _letters() if name not in taken)
    entities: dict[tuple[Any, ...], gemmi.Entity] = {}
    for subchain, molecule in zip(_letters(), _molecules(structure, rows, model), strict=False):
        first = molecule[0][0]
        is_polymer = first.entity_type == gemmi.EntityType.Polymer
        sequence = _number_polymer(molecule, model, target) if is_polymer else []
        entity = entities.setdefault(
            (first.entity_type, *(sequence or [first.name])), gemmi.Entity(str(len(entities) + 1))
        )
        entity.entity_type, entity.full_sequence = first.entity_type, sequence
        entity.subchains = [*entity.subchains, subchain]
        for residue, _ in molecule:
            residue.subchain, residue.entity_id = subchain, entity.name
    for entity in entities.values():
        if entity.full_sequence:
            entity.polymer_type = structure[0].get_subchain(entity.subchains[0]).check_polymer_type()
        structure.entities.append(entity)


def _molecules(structure: gemmi.Structure, rows: Ints, model: Model) -> list[list[tuple[gemmi.Residue, int]]]:
    """The residues of each, with their rows in the model. Polymers come first, as in the PDB archive."""
    structure.add_entity_types(overwrite=True)
    molecules: dict[tuple[Any, ...], list[tuple[gemmi.Residue, int]]] = {}
    start = 0
    for chain in structure[0]:
        own, start = rows[start : start + len(chain)], start + len(chain)
        # One of the model's chains is one molecule across any TER, and what lies outside the target goes with it.
        polymer = int(model.chain[own[own >= 0][0]]) if (own >= 0).any() else chain.name
        for at, (residue, row) in enumerate(zip(chain, own.tolist(), strict=True)):
            if row >= 0:
                residue.entity_type, polymer = gemmi.EntityType.Polymer, int(model.chain[row])
            owners = {gemmi.EntityType.Polymer: polymer, gemmi.EntityType.Water: chain.name}
            key = residue.entity_type, owners.get(residue.entity_type, (start, at))
            molecules.setdefault(key, []).append((residue, row))
    return sorted(molecules.values(), key=lambda molecule: molecule[0][0].entity_type != gemmi.EntityType.Polymer)


def _letters() -> Iterator[str]:
    return ("".join(name) for length in count(1) for name in product(ascii_uppercase, repeat=length))


def _author_numbering(structure: gemmi.Structure) -> list[tuple[Any, ...]]:
    """The rows of pdbx_poly_seq_scheme."""
    return [
        (r.subchain, r.entity_id, r.label_seq, r.name, r.seqid.num, r.name, chain.name, r.seqid.icode.strip() or False)
        for chain in structure[0]
        for r in chain
        if r.label_seq
    ]


def _number_polymer(polymer: list[tuple[gemmi.Residue, int]], model: Model, target: Target) -> list[str]:
    """Set each label_seq, and give the entity's sequence: the target's if it can be, so that gaps show as gaps."""
    rows = np.array([row for _, row in polymer])
    places, names = np.arange(len(rows)), [""] * len(rows)
    if rows.min() >= 0 and np.ptp(model.chain[rows]) == 0 and (np.diff(rows) > 0).all():
        chain = model.chain[rows[0]]
        places = model.position[rows] - target.starts[chain]
        names = [RESIDUE_NAMES[kind] for kind in target.types[target.chain == chain]]
    for (residue, _), place in zip(polymer, places.tolist(), strict=True):
        residue.label_seq, names[place] = place + 1, residue.name
    return names
