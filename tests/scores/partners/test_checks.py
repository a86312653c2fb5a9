from dataclasses import replace

import numpy as np
import pytest
from biotite.structure import AtomArray, sasa

from qa_gui import api
from qa_gui.pipeline.explaining import explain_interface, explain_model
from qa_gui.pipeline.headline import verdict
from tests.partners import (
    Partner,
    bonded_to,
    docked,
    duplex,
    glycan,
    ligand,
    protein,
    protein_xyz,
    rank,
    rows_of,
    strands,
    sugar,
    write_job,
    write_model,
)
from tests.small_pools import demo

CENTRE, FAR = protein_xyz().mean(axis=0), np.array([90.0, 0, 0])
CHAIN = protein()[0][0].name


def ranked(assessment, column="model"):
    return api.table(assessment)[column].tolist()


def row_with(assessment, partner, model=None):
    return rows_of(assessment, model)[tuple(sorted([CHAIN, partner]))]


def test_a_pool_of_protein_alone_runs_no_step_for_partners(tmp_path):
    water = Partner("W", [("HOH", 1, "O", "O")], CENTRE[None])
    salt = [Partner("S", [("NA", number, "NA", "Na")], CENTRE[None] + number) for number in range(40)]
    write_model(tmp_path / "wet.pdb", water, sum(salt[1:], salt[0]))
    for assessment in (demo(), rank(tmp_path, scores=["dfire"])):
        assert not [name for name in assessment.results if "partner" in name]
        assert "interfaces" not in assessment.tables


def test_each_partner_has_a_name_of_its_own(tmp_path):
    partners = [
        docked(ligand("ATP", CHAIN, 501), 1),
        docked(ligand("ATP", CHAIN, 502), 5),
        docked(glycan("G"), 2),
        docked(duplex(), 0),
    ]
    rows = rows_of(rank(write_model(tmp_path / "all.pdb", *partners))).values()
    assert {row["partner"]: (row["kind"], row["compound"]) for row in rows} == {
        f"{CHAIN}:ATP_501": ("ligand", "ATP"),
        f"{CHAIN}:ATP_502": ("ligand", "ATP"),
        "G": ("ligand", "NAG-NAG"),
        "D:1-10": ("nucleic", "ACGGTCATTC"),
        "D:21-30": ("nucleic", "GAATGACCGT"),
    }


@pytest.mark.parametrize("second_from", [1, 11, 14])
def test_a_duplex_under_one_id_is_two_strands_however_it_is_numbered(tmp_path, second_from):
    assessment = rank(write_model(tmp_path / "dna.pdb", docked(duplex(second_from=second_from), 0)))
    (pairing,) = [row for row in rows_of(assessment).values() if CHAIN not in (row["chain1"], row["chain2"])]
    assert (pairing["compound"], pairing["clashes"]) == ("GAATGACCGT", 0)


def test_a_strand_that_lacks_some_residues_stays_one(tmp_path):
    first, second = strands(docked(duplex(), 0))
    gapped = first.take([at for at, record in enumerate(first.atoms) if record[1] not in (4, 5, 6)])
    assert ("D", "E") in rows_of(rank(write_model(tmp_path / "dna.pdb", gapped, second)))


def test_pocket_and_areas_agree_with_a_direct_calculation(tmp_path):
    atp = docked(ligand("ATP"), 5)
    row = row_with(rank(write_model(tmp_path / "atp.pdb", atp)), "L")
    own = list(protein()[0].all())
    near = np.linalg.norm(protein_xyz()[:, None] - atp.xyz, axis=2).min(axis=1) < 5
    pocket = dict.fromkeys(
        f"{CHAIN}:{each.residue.seqid.num}" for each, is_near in zip(own, near, strict=True) if is_near
    )
    assert (row["pocket"], row["contacts"]) == (",".join(pocket), len(pocket))

    atoms = AtomArray(len(own) + len(atp.xyz))
    atoms.coord = np.concatenate([protein_xyz(), atp.xyz])
    atoms.element = [each.atom.element.name for each in own] + [record[3] for record in atp.atoms]
    both, alone, free = (sasa(part, vdw_radii="Single").sum() for part in (atoms, atoms[: len(own)], atoms[len(own) :]))
    bound = sasa(atoms, vdw_radii="Single")[len(own) :].sum()
    assert row["buried_area"] == pytest.approx(alone + free - both, rel=0.08)
    assert row["burial"] == pytest.approx(1 - bound / free, abs=0.03)


def test_the_predictors_figures_are_those_of_each_partners_own_tokens(tmp_path):
    assessment = rank(write_job(tmp_path))
    atp, strand = (row_with(assessment, name, "job_model_0.pdb") for name in "LD")
    assert (atp["pae"], atp["iptm"], atp["plddt"]) == pytest.approx((7, 0.6, 0.8), abs=1e-3)
    assert (strand["pae"], strand["iptm"]) == pytest.approx((3, 0.8))
    assert np.isnan([atp["ipsae"], atp["interface"], atp["p_correct"]]).all() and 0 < strand["ipsae"] < 1
    (tmp_path / "pae_job_model_0.npz").unlink()
    (tmp_path / "confidence_job_model_0.json").unlink()
    assert row_with(rank(tmp_path), "L", "job_model_0.pdb")["pose"] < atp["pose"]


def test_a_partners_plddt_is_read_from_the_side_file_where_the_b_column_is_blank(tmp_path):
    write_model(tmp_path / "job_model_0.pdb", docked(ligand("ATP"), 5))
    (tmp_path / "confidence_job_model_0.json").write_text('{"ptm": 0.8, "iptm": 0.7}')
    np.savez(tmp_path / "plddt_job_model_0.npz", plddt=np.append(np.linspace(0.9, 0.95, 82), np.linspace(0.4, 0.6, 31)))
    assert row_with(rank(tmp_path), "L")["plddt"] == pytest.approx(0.5)


@pytest.mark.parametrize("make", [duplex, glycan], ids=["dna", "glycan"])
def test_impossible_partners_sink_their_models_and_say_why(tmp_path, make):
    sound = docked(make(), 0)
    for name, pose in {"a_far": sound.moved(FAR), "b_through": sound.at(CENTRE), "c_sound": sound}.items():
        write_model(tmp_path / f"{name}.pdb", pose)
    assessment = rank(tmp_path, scores=["quality"])
    quality, faults = assessment.values["quality"], assessment.values["impossible"]
    assert ranked(assessment)[0] == "c_sound.pdb" and "copy_of" not in assessment.values
    assert quality[:2] == pytest.approx(quality[2] / 10, rel=1e-3) and assessment.values["p_best"][2] > 0.99
    assert "Å from the protein" in faults[0] and f"runs through chain {CHAIN}" in faults[1] and not faults[2]
    assert "2 models are impossible" in verdict(assessment)
    explanation = explain_model(assessment, 1)
    assert explanation.reasons[0].label == "Impossible partner" and "runs through" in explanation.reasons[0].sentence
    assert explanation.baseline + sum(each.effect for each in explanation.reasons) == pytest.approx(
        quality[1], abs=2e-3
    )
    assert ranked(rank(tmp_path, scores=["dfire"]))[0] == "c_sound.pdb"
    assert verdict(rank(tmp_path / "a_far.pdb", scores=["quality"])).startswith("This model is impossible")


@pytest.mark.parametrize(("region", "column"), [(None, "interface"), ("A/B", "region"), ("A", "quality")])
def test_in_a_complex_it_is_the_column_that_sets_the_ranks_that_sinks(tmp_path, region, column):
    sound = docked(ligand("ATP"), 5, "1a7g_dimer")
    write_model(tmp_path / "far.pdb", sound.moved(FAR), name="1a7g_dimer")
    write_model(tmp_path / "sound.pdb", sound, name="1a7g_dimer")
    assessment = rank(tmp_path, scores=["quality"], region=region)
    assert assessment.ranked_by == column
    assert assessment.values[column][0] == pytest.approx(assessment.values[column][1] / 10, rel=1e-3)
    assert (assessment.values["quality"][0] == assessment.values["quality"][1]) == (column != "quality")
    explanation = explain_interface(assessment, 0)
    assert explanation.reasons[0].key == "partners" and "overlap" not in [each.key for each in explanation.reasons]
    assert explanation.value == pytest.approx(assessment.values["interface"][0])


def test_ions_and_additives_never_sink_a_model(tmp_path):
    loose = [ligand("ZN", "Z").at(CENTRE + FAR), ligand("GOL", "G").at(CENTRE), ligand("EPE", "H").at(CENTRE - FAR)]
    write_model(tmp_path / "bare.pdb")
    write_model(tmp_path / "soaked.pdb", *loose)
    assessment = rank(tmp_path, scores=["quality"])
    assert assessment.values["quality"][0] == assessment.values["quality"][1] and "impossible" not in assessment.values
    assert row_with(assessment, "G", "soaked.pdb")["clashes"] > 0


def test_a_covalent_link_is_no_clash_but_the_same_overlap_with_a_carbon_is(tmp_path):
    def outermost(residue, tip, base):
        sites = [
            (np.array(r[tip][0].pos.tolist()), np.array(r[base][0].pos.tolist())) for r in chain if r.name == residue
        ]
        atom, before = min(sites, key=lambda site: (np.linalg.norm(protein_xyz() - site[0], axis=1) < 7).sum())
        return bonded_to(sugar(), "C1", atom, atom - before)

    chain = protein()[0][0]
    write_model(tmp_path / "linked.pdb", outermost("LYS", "NZ", "CE"))
    write_model(tmp_path / "bumped.pdb", outermost("LEU", "CD1", "CG"))
    assessment = rank(tmp_path)
    linked, bumped = (row_with(assessment, "L", name) for name in ("linked.pdb", "bumped.pdb"))
    assert (linked["clashes"], linked["fault"]) == (0, "") and bumped["clashes"] > 0


@pytest.mark.parametrize("make", [duplex, glycan], ids=["dna", "glycan"])
def test_docked_poses_on_one_protein_are_ranked_by_their_fit_in_any_frame(tmp_path, make):
    for seed in range(4):
        write_model(tmp_path / f"pool/pose_{seed}.pdb", docked(make(), seed))
        write_model(tmp_path / f"turned/pose_{seed}.pdb", docked(make(), seed), turn=seed)
    assessment = rank(tmp_path / "pool", scores=["quality"])
    poses, quality = ranked(assessment, "pose"), ranked(assessment, "quality")
    assert poses == sorted(set(poses), reverse=True) and quality == sorted(set(quality), reverse=True)
    assert rank(tmp_path / "turned").values["pose"] == pytest.approx(assessment.values["pose"], abs=1e-3)
    assert quality[0] == pytest.approx(
        rank(write_model(tmp_path / "bare.pdb"), scores=["quality"]).values["quality"][0], abs=2e-3
    )


def test_models_agree_on_a_pose_whatever_its_names_and_frame_but_not_on_a_flipped_or_another_ligand(tmp_path):
    atp = docked(ligand("ATP"), 5)
    write_model(tmp_path / "same_1.pdb", atp)
    write_model(tmp_path / "same_2.pdb", replace(atp.anonymous(0), chain="X"), turn=1)
    write_model(tmp_path / "same_3.pdb", atp.anonymous(1).moved([0.2, 0.1, 0]), turn=2)
    write_model(tmp_path / "same_copy.pdb", atp)
    write_model(tmp_path / "flipped.pdb", replace(atp, xyz=2 * atp.xyz.mean(axis=0) - atp.xyz))
    write_model(tmp_path / "shorter.pdb", atp.take(np.arange(4, len(atp.xyz))))
    assessment = rank(tmp_path)
    table = api.table(assessment, "interfaces")
    assert {name[:4]: count for name, count in zip(table["model"], table["pose_models"], strict=True)} == {
        "same": 3, "flip": 1, "shor": 1,
    }  # fmt: skip
    assert [entry.copy_of for entry in assessment.entries if entry.copy_of] == ["same_1.pdb"]


def test_a_trace_is_judged_without_its_side_chains(tmp_path):
    for name, pose in {"sound": docked(ligand("ATP"), 5), "through": ligand("ATP").at(CENTRE)}.items():
        path = write_model(tmp_path / f"{name}.pdb", pose)
        lines = path.read_text().splitlines()
        path.write_text("\n".join(line for line in lines if not line.startswith("ATOM") or line[12:16] == " CA "))
    assert [bool(fault) for fault in rank(tmp_path).values["impossible"]] == [False, True]
