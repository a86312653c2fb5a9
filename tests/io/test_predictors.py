"""Folders laid out as each predictor writes them."""

import bz2
import gzip
import io
import json
import lzma
import shutil
from dataclasses import replace

import numpy as np
import pytest

from qa_gui.errors import InputError
from qa_gui.io import files
from qa_gui.io.confidences import load_pae
from qa_gui.io.reading import input_files
from qa_gui.io.writing import pdb_text
from qa_gui.matching.pools import read_pools

PLDDT = np.linspace(70, 98, 82).round(2).astype(np.float32)
PAE = np.arange(82 * 82).reshape(82, 82) % 31
FIGURES = {"chain_ptm": [0.1], "ptm": 0.75, "iptm": 0.5, "ligand_iptm": 0.2}
PACKERS = {"gz": gzip.compress, "bz2": bz2.compress, "xz": lzma.compress, "zst": files.zstd.compress}
SCORES = json.dumps(FIGURES | {"pae": PAE.tolist()})


def packed(**arrays):
    file = io.BytesIO()
    np.savez(file, **arrays)
    return file.getvalue()


# Each model file has the number of the model that it holds. A fraction marks a processed version.
RUNS = {
    "ColabFold": {
        "j_relaxed_rank_001_ptm_model_2.pdb": 0.5,
        "j_unrelaxed_rank_001_ptm_model_2.pdb": 0,
        "j_unrelaxed_rank_002_ptm_model_1.pdb": 1,
        "j_scores_rank_001_ptm_model_2.json": SCORES,
        "j_predicted_aligned_error_v1.json": SCORES,
        "j_env/templates_101/1abc.cif": 7,
    },
    "ColabFold ": {
        "j_unrelaxed_alphafold2_ptm_model_1_seed_000.pdb": 0,
        "j_unrelaxed_alphafold2_ptm_model_1_seed_000.r0.pdb": 3,
        "j_scores_alphafold2_ptm_model_1_seed_000.json": SCORES,
        "j_unrelaxed_alphafold2_ptm_model_2_seed_000.r9.pdb": 4,
        "j_unrelaxed_alphafold2_ptm_model_2_seed_000.r10.pdb": 1,
    },
    "AlphaFold 2 ": {
        "ranked_0_unrelaxed_model_2_ptm_pred_0.pdb": 0,
        "ranked_1_unrelaxed_model_1_ptm_pred_0.pdb": 1,
        "ranking_iptm.json": json.dumps({"order": ["model_2_ptm_pred_0"], "iptm": {"model_2_ptm_pred_0": 0.5}}),
        "ranking_ptm.json": json.dumps({"order": ["model_2_ptm_pred_0"], "ptm": {"model_2_ptm_pred_0": 0.75}}),
        "pae_model_2_ptm_pred_0.json": SCORES,
    },
    "AlphaFold 3  ": {
        "ranked_0_af3_seed_7_sample_1_pred_1.cif": 0,
        "ranked_1_af3_seed_7_sample_0_pred_0.cif": 1,
        "confidences/ranked_0_af3_seed_7_sample_1_pred_1.json": json.dumps(FIGURES),
        "pae_af3_seed_7_sample_1_pred_1.json": SCORES,
    },
    "OpenFold3": {
        "seed_42/q_seed_42_sample_1_model.cif": 0,
        "seed_42/q_seed_42_sample_1_confidences_aggregated.json": json.dumps(FIGURES),
        "seed_42/q_seed_42_sample_1_confidences.json": json.dumps({"pde": [[0]], "pae": PAE.tolist()}, indent=4),
        "seed_42/q_seed_42_sample_2_model.cif": 1,
        "seed_42/timing.json": "{}",
    },
    "RoseTTAFold 3": {
        "seed-0_sample-0/q_seed-0_sample-0_model.cif": 0,
        "seed-0_sample-0/q_seed-0_sample-0_summary_confidences.json": json.dumps(FIGURES | {"overall_plddt": 0.8}),
        "seed-0_sample-0/q_seed-0_sample-0_confidences.json": SCORES,
        "seed-0_sample-1/q_seed-0_sample-1_model.cif": 1,
        "seed-0_sample-1/q_seed-0_sample-1_summary_confidences.json": '{"iptm": null, "ptm": 0.4, "overall_plddt": 1}',
        "q_model.cif": 0,
        "q_confidences.json": SCORES,
    },
    "AlphaFold 2": {
        "ranked_0.pdb": 0.5,
        "ranked_1.pdb": 1,
        "unrelaxed_model_1_pred_0.pdb": 1,
        "unrelaxed_model_2_pred_0.pdb": 0,
        "ranking_debug.json": json.dumps(
            {
                "order": ["model_2_pred_0", "model_1_pred_0"],
                "iptm+ptm": {"model_1_pred_0": 0.3, "model_2_pred_0": 0.55},
                "iptm": {"model_1_pred_0": 0.3, "model_2_pred_0": 0.5},
            }
        ),
        "pae_model_2_pred_0.json": json.dumps([{"predicted_aligned_error": PAE.tolist()}]),
        "confidence_model_2_pred_0.json": "{}",
    },
    "AlphaFold 3": {
        "seed-1_sample-0/model.cif": 0,
        "seed-1_sample-0/summary_confidences.json": json.dumps(FIGURES),
        "seed-1_sample-0/confidences.json": SCORES,
        "seed-1_sample-1/j_seed-1_sample-1_model.cif": 1,
        "seed-1_sample-1/j_seed-1_sample-1_summary_confidences.json": '{"ptm": 0.4}',
        "j_model.cif": 0,
        "j_summary_confidences.json": json.dumps(FIGURES),
    },
    "AlphaFold 3 ": {
        "fold_j_model_0.cif": 0,
        "fold_j_model_1.cif": 1,
        "fold_j_summary_confidences_0.json": json.dumps(FIGURES),
        "fold_j_full_data_0.json": SCORES,
        "templates/fold_j_template_hit_0_chains_a.cif": 7,
    },
    "Boltz": {
        "j_model_0.cif": 0,
        "j_model_1.cif": 1,
        "confidence_j_model_0.json": json.dumps(FIGURES),
        "confidence_j_model_1.json": '{"ptm": 0.4}',
        "pae_j_model_0.npz": packed(pae=PAE),
    },
    "Chai-1": {
        "pred.model_idx_0.cif": 0,
        "pred.model_idx_1.cif": 1,
        "scores.model_idx_0.npz": packed(ptm=[0.75], iptm=[0.5]),
        "pae.model_idx_0.npz": packed(pae=PAE[None]),
    },
    "Protenix": {
        "j_seed_4_sample_0_postprocessed.cif": 0.5,
        "j_seed_4_sample_1.cif": 1,
        "j_seed_4_sample_0.cif": 0,
        "j_seed_4_summary_confidence_sample_0.json": json.dumps(FIGURES),
        "j_seed_4_full_data_sample_0.json": json.dumps({"token_pair_pae": PAE.tolist()}),
    },
}


@pytest.fixture
def write_run(monomer, save, tmp_path):
    def write(source):
        for name, content in RUNS[source].items():
            if isinstance(content, str | bytes):
                save(f"{source}/{name}", content)
            else:  # processing wipes the B column
                save(f"{source}/{name}", replace(monomer, b_column=PLDDT * (content % 1 == 0)), content)
        return tmp_path / source

    return write


@pytest.mark.parametrize("source", RUNS)
@pytest.mark.parametrize("packing", [None, "zip", *PACKERS])
def test_run_gives_each_model_once_with_its_confidence(source, packing, write_run, tmp_path):
    path = write_run(source)
    if packing in PACKERS:
        for file in list(path.rglob("*.*")):
            file.with_name(f"{file.name}.{packing}").write_bytes(PACKERS[packing](file.read_bytes()))
            file.unlink()
    elif packing:
        path = tmp_path / shutil.make_archive(str(tmp_path / "run"), packing, tmp_path, source)
    (pool,) = read_pools([path])
    best = pool.entries[0]
    assert len(pool.entries) == 2 and not pool.problems
    assert next(iter(RUNS[source])) in best.name and best.source == source.strip()
    assert best.figures == pytest.approx({"ptm": 0.75, "iptm": 0.5})
    np.testing.assert_allclose(best.plddt, PLDDT / 100, atol=1e-6)
    np.testing.assert_array_equal(load_pae(best), PAE)
    assert load_pae(pool.entries[1]) is None
    assert pool.entries[1].model.xyz[0, 0, 0] == pytest.approx(best.model.xyz[0, 0, 0] + 1, abs=0.51)
    assert all("repeat a model" in note for note in pool.notes)


def test_runs_of_different_predictors_make_one_pool(write_run):
    (pool,) = read_pools([write_run("Boltz"), write_run("Chai-1")])
    assert [entry.source for entry in pool.entries] == ["Boltz", "Boltz", "Chai-1", "Chai-1"]


def test_run_beside_its_own_zip_is_listed_once(write_run, tmp_path):
    shutil.make_archive(str(tmp_path / "result"), "zip", write_run("ColabFold"))
    assert len(read_pools([tmp_path])[0].entries) == 2


def test_lone_file_finds_its_side_files(write_run):
    path = write_run("Boltz") / "j_model_0.cif"
    assert read_pools([path])[0].entries[0].figures["ptm"] == 0.75
    assert {each.name for each in input_files([path])} == {path.name, "confidence_j_model_0.json", "pae_j_model_0.npz"}


def test_identical_files_of_an_ordinary_folder_keep_their_rows(monomer, save, tmp_path):
    for name in ("x_model_0.pdb", "x_model_1.pdb", "model.pdb"):
        save(name, monomer)
    assert [(entry.source, entry.copy_of) for entry in read_pools([tmp_path])[0].entries] == [
        ("", ""),
        ("", "model.pdb"),
        ("", "model.pdb"),
    ]


@pytest.mark.parametrize("modified_tokens", [1, 6])
def test_tokens_follow_the_file_through_ligands_and_reordered_chains(modified_tokens, complex_model, save, tmp_path):
    flat = replace(complex_model, b_column=np.ones(257, np.float32))
    peptide, receptor = (pdb_text(flat.take(flat.chain == chain)).removesuffix("END\n") for chain in (1, 0))
    ligand = "".join(
        f"HETATM 900{n}  C{n}  LIG L   1      9{n}.000   2.000   3.000  1.00  1.00           C\n" for n in range(3)
    )
    save("j_model_0.pdb", peptide.replace("SER P", "SEP P") + ligand + receptor)
    after = 10 + modified_tokens - 1
    tokens = [*range(after + 3, after + 250), 0, 1, 2, 3, 4 + (modified_tokens > 1), *range(after - 5, after)]
    values = np.linspace(0.7, 0.99, after + 250)
    save("pae_j_model_0.npz", packed(pae=np.add.outer(values, 2 * values)))
    save("plddt_j_model_0.npz", packed(plddt=values))
    (entry,) = read_pools([tmp_path])[0].entries
    np.testing.assert_allclose(entry.plddt, values[tokens], atol=1e-6)
    np.testing.assert_allclose(load_pae(entry), np.add.outer(values[tokens], 2 * values[tokens]), atol=1e-6)


def test_damaged_side_file_is_named_and_the_model_stays(write_run, save):
    folder = write_run("Boltz")
    save("Boltz/confidence_j_model_0.json", '{"ptm": 0.7')
    save("Boltz/pae_j_model_0.npz", packed(pae=PAE[:40, :40]))
    (pool,) = read_pools([folder])
    assert len(pool.entries) == 2 and not pool.entries[0].figures
    assert "confidence_j_model_0.json" in pool.notes[0]
    with pytest.raises(InputError, match="40 positions"):
        load_pae(pool.entries[0])


@pytest.mark.parametrize("packing", PACKERS)
def test_packed_file_that_is_cut_off_is_named(packing, monomer, save, tmp_path):
    save("j_model_0.pdb", monomer)
    save(f"confidence_j_model_0.json.{packing}", PACKERS[packing](SCORES.encode())[:-20])
    assert f"json.{packing}: the archive is truncated" in read_pools([tmp_path])[0].notes[0]


def test_run_in_a_tar_file_packed_with_zstd(write_run, save, tmp_path):
    tar = tmp_path / shutil.make_archive(str(tmp_path / "run"), "tar", write_run("Boltz"))
    (pool,) = read_pools([save("run.tar.zst", files.zstd.compress(tar.read_bytes()))])
    np.testing.assert_array_equal(load_pae(pool.entries[0]), PAE)


def test_every_kind_of_unused_confidence_file_is_named(write_run, save):
    folder = write_run("Boltz")
    unused = ["pde_j_model_0.npz", "elsewhere/summary_confidences.json.xz", "result_model_1.pkl", "scores_z.json"]
    for name in (*unused, *(f"confidence_renamed_{number}.json" for number in range(30)), "config.json"):
        save(f"Boltz/{name}", "{}")
    save("Boltz/confidence_j_model_1.json", '{"iptm": 85}')
    notes = " ".join(read_pools([folder])[0].notes)
    assert all(name in notes for name in (*unused, "confidence_j_model_1.json", "confidence_renamed_0", "24 more"))
    assert "config" not in notes and "pae_j" not in notes


def test_file_without_a_pae_is_not_called_damaged(write_run, save):
    folder = write_run("OpenFold3")
    save("OpenFold3/seed_42/q_seed_42_sample_2_confidences.npz", packed(pde=PAE))
    with pytest.raises(InputError, match=r"confidences\.npz: it holds no PAE$"):
        load_pae(read_pools([folder])[0].entries[1])


def test_pickled_array_is_refused(write_run, save):
    folder = write_run("Boltz")
    save("Boltz/pae_j_model_0.npz", packed(pae=np.array([{}], object)))
    with pytest.raises(InputError, match="damaged"):
        load_pae(read_pools([folder])[0].entries[0])
