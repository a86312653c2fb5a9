"""Made-up ligands and nucleic acids on the fixtures' proteins."""

import json
from dataclasses import dataclass, replace
from functools import cache

import gemmi
import numpy as np
from biotite.structure import info
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from qa_gui import api
from tests.small_pools import FIXTURES

_NUCLEOTIDE = {
    "P": (8.9, 95, 2.1),
    "C4'": (7.6, 72, 1.9),
    "O3'": (8.8, 66, -0.4),
    "C1'": (5.9, 67, 0.5),
    "N1": (1.45, 90, 0),
}
"""Å from the axis, degrees around it and Å along it: a sketch of B-DNA."""


@dataclass(frozen=True)
class Partner:
    chain: str
    atoms: list
    """(residue name, number, atom name, element) of each."""
    xyz: np.ndarray

    def moved(self, shift):
        return replace(self, xyz=self.xyz + shift)

    def turned(self, seed):
        centre = self.xyz.mean(axis=0)
        return replace(self, xyz=Rotation.random(rng=seed).apply(self.xyz - centre) + centre)

    def at(self, point):
        return self.moved(point - self.xyz.mean(axis=0))

    def take(self, order):
        return replace(self, atoms=[self.atoms[at] for at in order], xyz=self.xyz[order])

    def anonymous(self, seed):
        """As a predictor writes what it was given as SMILES."""
        mixed = self.take(np.random.default_rng(seed).permutation(len(self.atoms)))
        return replace(mixed, atoms=[("LIG", 1, f"{e}{at}", e) for at, (*_, e) in enumerate(mixed.atoms)])

    def __add__(self, other):
        return replace(self, atoms=self.atoms + other.atoms, xyz=np.concatenate([self.xyz, other.xyz]))


@cache
def component(code):
    """The heavy atoms of an entry in the Chemical Component Dictionary."""
    atoms = info.residue(code)
    return atoms[atoms.element != "H"]


def ligand(code, chain="L", number=1):
    atoms = component(code)
    records = [(code, number, name, element) for name, element in zip(atoms.atom_name, atoms.element, strict=True)]
    return Partner(chain, records, atoms.coord.astype(float))


def bonded_to(partner, atom, anchor, away, distance=1.45):
    """With its atom of this name at a bond's length from `anchor`, and the rest of it further along `away`."""
    end, away = partner.xyz[[record[2] for record in partner.atoms].index(atom)], away / np.linalg.norm(away)
    rotation = Rotation.align_vectors([away], [partner.xyz.mean(axis=0) - end])[0]
    return replace(partner, xyz=rotation.apply(partner.xyz - end) + anchor + distance * away)


def sugar(number=1, chain="L"):
    """NAG as it is in a glycan, without the oxygen that it loses."""
    whole = ligand("NAG", chain, number)
    return whole.take([at for at, record in enumerate(whole.atoms) if record[2] != "O1"])


def glycan(chain="L"):
    first = sugar(1, chain)
    oxygen = first.xyz[[record[2] for record in first.atoms].index("O4")]
    return first + bonded_to(sugar(2, chain), "C1", oxygen, oxygen - first.xyz.mean(axis=0))


def duplex(sequence="ACGGTCATTC", second_from=21):
    """Both strands under one id, as docking programs have them."""
    atoms, xyz, count = [], [], len(sequence)
    complement = sequence[::-1].translate(str.maketrans("ACGT", "TGCA"))
    for sign, bases, start in ((1, sequence, 1), (-1, complement, second_from)):
        for at, base in enumerate(bases):
            level = at if sign > 0 else count - 1 - at
            for name, (radius, angle, height) in _NUCLEOTIDE.items():
                turn = np.radians(sign * angle - 36 * level)
                atoms.append((f"D{base}", start + at, "N3" if name == "N1" and base in "CT" else name, name[0]))
                xyz.append([radius * np.cos(turn), radius * np.sin(turn), sign * height - 3.38 * level])
    return Partner("D", atoms, np.array(xyz))


def strands(both, ids="DE"):
    halves = np.split(np.arange(len(both.atoms)), 2)
    return [replace(both.take(half), chain=chain) for half, chain in zip(halves, ids, strict=True)]


@cache
def protein(name="1a7g"):
    """Kept, since gemmi's lists of atoms do not keep their structure alive."""
    structure = gemmi.read_structure(str(FIXTURES / f"{name}.pdb"))
    structure.remove_ligands_and_waters()
    structure.remove_empty_chains()
    return structure


@cache
def protein_xyz(name="1a7g"):
    return np.array([each.atom.pos.tolist() for each in protein(name)[0].all()])


def docked(partner, seed, name="1a7g"):
    """Turned at random, and slid in until it touches."""
    fixed, direction = protein_xyz(name), Rotation.random(rng=seed + 100).apply([1, 0, 0])
    tree, partner = KDTree(fixed), partner.turned(seed)
    poses = (partner.at(fixed.mean(axis=0) + distance * direction) for distance in np.arange(60, 0, -0.1))
    return next(pose for pose in poses if tree.query(pose.xyz)[0].min() < 3.3)


def write_model(path, *partners, name="1a7g", plddt=None, turn=None):
    """plddt: of the partners, whose protein then has one too. turn: a seed by which the whole is moved."""
    structure = protein(name).clone()
    for at, each in enumerate(structure[0].all()):
        each.atom.b_iso = 0 if plddt is None else 95 - abs(at - 300) / 100
    for partner in partners:
        chain = gemmi.Chain(partner.chain)
        for at, ((code, number, atom_name, element), xyz) in enumerate(zip(partner.atoms, partner.xyz, strict=True)):
            if not len(chain) or chain[-1].seqid.num != number:
                residue = gemmi.Residue()
                residue.name, residue.seqid = code, gemmi.SeqId(number, " ")
                residue.het_flag = "A" if code in ("DA", "DC", "DG", "DT") else "H"
                chain.add_residue(residue)
            atom = gemmi.Atom()
            atom.name, atom.element, atom.pos = atom_name, gemmi.Element(element), gemmi.Position(*xyz)
            atom.b_iso, atom.occ = 0 if plddt is None else plddt + (-1) ** at / 2, 1
            chain[-1].add_atom(atom)
        structure[0].add_chain(chain)
    if turn is not None:
        rotation = gemmi.Mat33(Rotation.random(rng=turn).as_matrix().tolist())
        structure[0].transform_pos_and_adp(gemmi.Transform(rotation, gemmi.Vec3(11, -7, 3)))
    path.parent.mkdir(parents=True, exist_ok=True)
    structure.write_pdb(str(path), gemmi.PdbWriteOptions(minimal=True))
    return path


def write_job(folder):
    """As Boltz writes a protein of 82 residues, DNA and ATP: two sound models, and one with the ATP far away."""
    dna, atp = strands(docked(duplex(), 0)), docked(ligand("ATP"), 5)
    for number, pose in enumerate([atp, atp.moved([0.1, 0.1, 0]), atp.moved([90, 0, 0])]):
        write_model(folder / f"job_model_{number}.pdb", *dna, pose, plddt=80)
        errors = np.full((82 + 20 + 31,) * 2, 1.0)
        errors[:82, 82:102], errors[82:102, :82], errors[:82, 102:], errors[102:, :82] = 2, 4, 6, 8
        np.savez(folder / f"pae_job_model_{number}.npz", pae=errors)
        pairs = {str(one): {str(other): 0.9 - (one + other) / 10 for other in range(4)} for one in range(4)}
        figures = {"ptm": 0.8, "iptm": 0.7, "pair_chains_iptm": pairs}
        (folder / f"confidence_job_model_{number}.json").write_text(json.dumps(figures))
    return folder


def rank(*paths, **settings):
    return api.rank(*paths, **{"priors": "builtin", "cache": False, "jobs": 1, "scores": ["pose"]} | settings)


def rows_of(assessment, model=None):
    """The rows of interfaces.csv for one model, or the best, by their two names."""
    table = api.table(assessment, "interfaces")
    rows = [{name: values[at].item() for name, values in table.items()} for at in range(len(table["model"]))]
    return {(row["chain1"], row["chain2"]): row for row in rows if row["model"] == (model or rows[0]["model"])}
