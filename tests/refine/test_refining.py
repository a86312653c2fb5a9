from dataclasses import replace
from functools import cache
from itertools import pairwise

import gemmi
import numpy as np
import pytest
from scipy.spatial import cKDTree

from qa_gui import api
from qa_gui.io.entry import REFINEMENT
from qa_gui.io.writing import pdb_text
from qa_gui.modelling.torsions import set_torsions
from qa_gui.pipeline.members import with_models, without_models
from qa_gui.refine.refining import refined
from qa_gui.scores.steps import Output
from qa_gui.structure.comparison import compare, lddt
from qa_gui.structure.phi_psi import FAVOURED, ramachandran
from qa_gui.structure.residues import CA, HAS_SLOT, SLOTS
from tests.small_pools import FIXTURES, MODELS, NATIVE, demo, write_dimers

SETTINGS = {"priors": "builtin", "cache": False, "jobs": 1}
MIDDLING = "model_12.pdb.gz"


@cache
def refinement(name=MIDDLING):
    return api.refine(api.revise(demo(), native=NATIVE), name)


def assert_sound(path):
    """By gemmi's reading of the file, and textbook distances."""
    model = gemmi.read_structure(str(path))[0]
    sites = [residue for chain in model for residue in chain]
    atoms = [(place, atom) for place, residue in enumerate(sites) for atom in residue]
    for i, j in cKDTree([atom.pos.tolist() for _, atom in atoms]).query_pairs(2.2):
        (first, a), (second, b) = atoms[i], atoms[j]
        is_linked = abs(first - second) == 1 and {a.name, b.name} in ({"C", "N"}, {"O", "N"})
        assert (
            first == second or is_linked or a.name == b.name == "SG" or sites[first].name == sites[second].name == "SO4"
        )
    for chain in model:
        residues = [residue for residue in chain if residue.find_atom("CA", "*")]
        bonds = [a["C"][0].pos.dist(b["N"][0].pos) for a, b in pairwise(residues)]
        assert bonds == pytest.approx([1.33] * len(bonds), abs=0.12)


def sites_of(path):
    model = gemmi.read_structure(str(path))[0]
    return {
        (site.chain.name, str(site.residue.seqid), site.residue.name, site.atom.name): site.atom.pos.tolist()
        for site in model.all()
    }


@pytest.mark.parametrize("name", [None, MIDDLING])
def test_the_model_comes_nearer_to_the_native_and_is_sound(name, tmp_path):
    found = refinement(name)
    before, after = found.assessment.values["lddt_ca"][[found.repair.parent, found.index]]
    assert after - before > 0.005
    assert found.expected_gain > 0
    assert_sound(api.write_refinement(found, tmp_path))


def test_the_native_has_no_say():
    assert np.array_equal(api.refine(demo(), MIDDLING).after.model.xyz, refinement().after.model.xyz)


def test_it_gains_only_what_was_expected_and_changes_no_other_estimate(tmp_path):
    found = refinement(None)
    reopened = api.load(api.save(found.assessment, tmp_path / "work")).groups[0]
    for pool in (found.assessment, api.revise(reopened, seed=3)):
        quality, consensus = pool.values["quality"], pool.values["consensus"]
        assert quality[-1] == pytest.approx(quality[found.repair.parent] + 0.6 * found.expected_gain, abs=1e-4)
        assert consensus[-1] <= consensus[found.repair.parent] + 1e-6
        assert quality[:-1] == pytest.approx(demo().values["quality"], abs=1e-4)


def test_refining_again_and_again_does_not_talk_the_estimate_up():
    once = refinement(None)
    again = api.refine(once.assessment, once.after.name)
    assert again.expected_gain < once.expected_gain / 2


def test_its_file_says_what_it_was_made_from_and_has_no_vote_in_a_later_run(tmp_path):
    path = api.write_refinement(refinement(), tmp_path)
    remarks = " ".join(gemmi.read_structure(str(path)).raw_remarks)
    assert f"Made from {MIDDLING}" in remarks and "Guided by 'model_01.pdb.gz'" in remarks
    pool = api.rank(MODELS, path, **SETTINGS)
    (own,) = np.flatnonzero(pool.values["source"] == REFINEMENT)
    others = np.delete(pool.values["quality"], own)
    assert sorted(others) == pytest.approx(sorted(demo().values["quality"]), abs=1e-4)
    assert pool.values["quality"][own] == pytest.approx(refinement().assessment.values["quality"][-1], abs=0.002)


def test_a_trace_with_a_gap_gets_every_atom(tmp_path):
    model = demo().entries[0].model.take(np.r_[0:30, 34:72])
    present = model.present & (np.arange(SLOTS) == CA)
    pool = with_models(demo(), {"trace": replace(model, present=present, xyz=model.xyz * present[..., None])})
    found = api.refine(pool, "trace")
    assert found.after.model.number.tolist() == demo().entries[0].model.number.tolist()
    assert np.array_equal(found.after.model.present, HAS_SLOT[found.after.model.types])
    assert_sound(api.write_refinement(found, tmp_path))


def test_a_lone_model_is_not_spoilt():
    pool = api.revise(without_models(demo(), range(1, len(demo()))), native=NATIVE)
    before, after = api.refine(pool).assessment.values["lddt_ca"]
    assert after > before - 0.01


def test_a_complex_keeps_its_ligands_and_its_clashes_go(tmp_path):
    path = next(write_dimers(tmp_path / "pool").glob("*rank_001*.pdb"))
    structure = gemmi.read_structure(str(path))
    for residue in structure[0]["B"]:
        for atom in residue if residue.het_flag == "A" else ():
            atom.pos += gemmi.Position(0.9, 0.9, 0.9)
    structure.write_pdb(str(path))
    found = api.refine(api.rank(path.parent, **SETTINGS), path.name)
    assert len(found.faults[0].severe_clashes)
    assert_sound(written := api.write_refinement(found, tmp_path / "out"))
    before, after = sites_of(path), sites_of(written)
    ions = [site for site in before if site[2] == "SO4"]
    assert ions and [after[site] for site in ions] == [before[site] for site in ions]
    assert before.keys() <= after.keys()


def test_disulphides_and_insertion_codes_are_kept(tmp_path):
    model, rng = api.read_model(FIXTURES / "4zhl.pdb"), np.random.default_rng(0)
    for number in range(3):
        shaken = model.xyz + rng.normal(0, 0.3, (len(model), 1, 3)) * (model.types != model.types[0])[:, None, None]
        is_cysteine = np.array(list(model.sequence)) == "C"
        xyz = np.where(is_cysteine[:, None, None], model.xyz, shaken).astype(np.float32)
        (tmp_path / f"{number}.pdb").write_text(pdb_text(replace(model, xyz=xyz)))
    written = api.write_refinement(api.refine(api.rank(tmp_path, **SETTINGS)), tmp_path / "out")
    before, after = sites_of(tmp_path / "0.pdb"), sites_of(written)
    assert list(dict.fromkeys(site[:3] for site in after)) == list(dict.fromkeys(site[:3] for site in before))
    sulphurs = [site for site in before if site[3] == "SG"]
    bridges = [cKDTree([sites[site] for site in sulphurs]).query_pairs(2.3) for sites in (before, after)]
    assert bridges[0] == bridges[1] and len(bridges[0]) >= 5


def test_a_nucleic_acid_stays_and_the_protein_gives_way(tmp_path):
    model = demo().entries[0].model
    outermost = np.linalg.norm(model.xyz - model.ca.mean(axis=0), axis=-1) * model.present
    tip = model.xyz[np.unravel_index(outermost.argmax(), outermost.shape)]
    outwards = (tip - model.ca.mean(axis=0)) / outermost.max()
    lines = [line for line in pdb_text(model).splitlines() if not line.startswith("END")]
    for place, name in enumerate(["P", "O5'", "C5'", "C4'", "C3'", "C1'"]):
        x, y, z = tip + outwards * 1.5 * (1 + place)
        lines.append(
            f"ATOM  {900 + place:5}  {name:3}  DA N   1    {x:8.3f}{y:8.3f}{z:8.3f}  1.00  0.00           {name[0]}"
        )
    (path := tmp_path / "bound.pdb").write_text("\n".join(lines))
    written = api.write_refinement(api.refine(api.rank(path, **SETTINGS)), tmp_path / "out")
    before, after = sites_of(path), sites_of(written)
    assert all(after[site] == before[site] for site in before if site[2] == "DA")
    assert_sound(written)


def test_an_experimental_structure_keeps_its_backbone(tmp_path):
    (path := tmp_path / "crystal.pdb").write_text("EXPDTA    X-RAY DIFFRACTION\n" + (FIXTURES / "1a7g.pdb").read_text())
    pool = api.rank(path, **SETTINGS)
    advice, found = api.advise(pool), api.refine(pool)
    assert advice.segments == () and "experimental" in advice.verdict and "experimental" in found.summary
    assert found.shifts.mean() < 0.1


def test_an_upper_bound_draws_in_an_unsure_end(tmp_path):
    free = refinement(None).after.model
    other = int(np.abs(np.linalg.norm(free.ca[:60] - free.ca[71], axis=1) - 20).argmin())
    found = api.refine(demo(), bounds=[(other, 71, 14.0), (2, 5000, 4.0)])
    assert np.linalg.norm(found.after.model.ca[other] - found.after.model.ca[71]) < 15
    assert "meets 1 of 1 restraint" in found.summary
    assert_sound(api.write_refinement(found, tmp_path))


def test_it_can_be_cancelled():
    def progress(stage, done, total):
        if stage == "Packing and relaxing":
            raise api.Cancelled

    with pytest.raises(api.Cancelled):
        api.refine(demo(), progress=progress)


def test_a_top_model_with_a_turned_over_end_starts_from_another_and_says_so():
    bent = set_torsions(demo().entries[-1].model, np.arange(50, 62), 1.0, 0.7)
    pool = with_models(demo(), {"bent": bent})
    assert "started from" not in api.refine(pool, "bent").summary
    as_top = pool.with_output("chosen", api.Output({"rank": np.arange(len(pool), 0, -1)}))
    repair = refined(as_top, pool.index("bent"))
    assert "backbone started from model_" in repair.summary
    assert lddt(repair.model, api.read_model(NATIVE)).total > 0.8


def test_angles_stay_near_their_textbook_values_and_in_favoured_regions():
    model = refinement(MODELS[0].name).after.model
    bonds = np.diff(model.xyz[:, :3].reshape(-1, 3), axis=0)
    bonds /= np.linalg.norm(bonds, axis=1, keepdims=True)
    angles = np.degrees(np.arccos(-(bonds[1:] * bonds[:-1]).sum(axis=1)))
    assert np.std(angles - np.resize([111.2, 116.2, 121.7], len(angles))) < 3
    assert np.mean(ramachandran(model).regions[1:-1] == FAVOURED) > 0.75


def test_a_model_moves_no_further_than_the_native_is_expected_to_lie():
    pool = demo()
    index = pool.index(MIDDLING)

    def kept(quality):
        values = {"quality": np.where(np.arange(len(pool)) == index, quality, pool.values["quality"])}
        model = refined(pool.with_output("trusted", Output(values)), index).model
        return compare(model, pool.entries[index].model).gdt_ts

    assert kept(0.1) < 0.95 <= kept(0.95)
