"""Laying a predictor's figures on the right chains, and its tokens on the right atoms."""

import json
from dataclasses import replace

import gemmi
import numpy as np
import pytest

from qa_gui import api
from qa_gui.errors import InputError
from qa_gui.io.confidences import load_pae, load_whole_pae, protein_iptms
from qa_gui.io.writing import pdb_text
from qa_gui.matching.chain_mapping import match_chains
from qa_gui.matching.pools import read_pools
from tests.io.test_predictors import packed

MATRIX = [[0.9, 0.2, 0.6], [0.3, 0.9, 0.8], [0.5, 0.7, 0.9]]
"""For the peptide P, the ligand L and the receptor U, in the file's order."""


def atom_lines(residue, chain, names, number=1, record="HETATM"):
    return "".join(
        f"{record:6} 9000  {name:3} {residue:>3} {chain}{number:4}    {90 + at:8.3f}{9 * number + 90:8.3f}"
        f"{ord(chain):8.3f}  1.00 90.00           {name[0]}\n"
        for at, name in enumerate(names.split())
    )


@pytest.fixture
def with_partner(complex_model):
    """The text of a peptide of 10 residues, then these lines, then a receptor of 247."""
    peptide, receptor = (pdb_text(complex_model.take(complex_model.chain == chain)) for chain in (1, 0))
    return lambda lines: peptide.removesuffix("END\n") + lines + receptor


@pytest.mark.parametrize(
    ("model", "file", "content"),
    [
        ("j_model.pdb", "j_summary_confidences.json", {"chain_pair_iptm": MATRIX}),
        ("pred.model_idx_0.pdb", "scores.model_idx_0.npz", packed(per_chain_pair_iptm=[MATRIX])),
        ("pred.rank_0.pdb", "scores.rank_0.json", {"per_chain_pair_iptm": [MATRIX], "iptm": [0.9]}),
        (
            "j_model_0.pdb",
            "confidence_j_model_0.json",
            {"pair_chains_iptm": {row: dict(enumerate(MATRIX[row])) for row in (2, 0, 1)}},
        ),
        (
            "j_seed_1_sample_1_model.pdb",
            "j_seed_1_sample_1_confidences_aggregated.json",
            {"chain_pair_iptm": {"(L, U)": 0.8, "(P, L)": 0.3, "(U, P)": 0.6}},
        ),
        (
            "j_unrelaxed_rank_001_model_1.pdb",
            "j_scores_rank_001_model_1.json",
            {"pairwise_iptm": {"P-L": 0.3, "P-U": 0.6, "L-U": 0.8}},
        ),
    ],
)
def test_each_pair_of_chains_has_its_iptm(model, file, content, with_partner, save, tmp_path):
    save(model, with_partner(atom_lines("LIG", "L", "C1 C2 C3")))
    save(file, content if isinstance(content, bytes) else json.dumps(content))
    (pool,) = read_pools([tmp_path])
    (entry,) = pool.entries
    assert entry.pair_iptm == {"P": {"L": 0.3, "U": 0.6}, "L": {"P": 0.3, "U": 0.8}, "U": {"P": 0.6, "L": 0.8}}
    np.testing.assert_array_equal(protein_iptms(entry), [[np.nan, 0.6], [0.6, np.nan]])
    assert not pool.notes


def test_iptm_follows_identical_chains_as_they_are_matched(monomer, save, tmp_path):
    copies = [
        replace(monomer, xyz=monomer.xyz + np.float32(x), chain_names=(name,))
        for name, x in zip("XYZ", (0, 15, 45), strict=True)
    ]
    save("j_model.pdb", "".join(pdb_text(copy).removesuffix("END\n") for copy in copies))
    save("j_summary_confidences.json", json.dumps({"chain_pair_iptm": MATRIX}))
    (pool,) = read_pools([tmp_path])
    (entry,) = pool.entries
    reference = replace(entry.model, xyz=np.concatenate([copies[at].xyz for at in (1, 2, 0)]))
    matched = replace(entry, model=match_chains(entry.model, reference, pool.target))
    assert matched.model.chain_names == ("Y", "Z", "X")
    np.testing.assert_array_equal(protein_iptms(matched)[np.triu_indices(3, 1)], [0.8, 0.3, 0.6])


def test_matrix_of_other_chains_is_named_and_the_overall_figure_stands(complex_model, save, tmp_path):
    save("j_model.pdb", complex_model)
    save("j_summary_confidences.json", json.dumps({"chain_pair_iptm": MATRIX, "iptm": 0.4}))
    (pool,) = read_pools([tmp_path])
    assert "its 3 chains are not the model's" in pool.notes[0]
    assert protein_iptms(pool.entries[0])[0, 1] == 0.4


@pytest.mark.parametrize(
    ("files", "column"),
    [
        (
            {"ranking_debug.json": {"order": ["model_1", "model_2"], "iptm+ptm": {"model_1": 0.2, "model_2": 0.8}}},
            "iptm_ptm",
        ),
        (
            {
                "confidence_unrelaxed_model_1.json": {"iptm": 0.9, "protein_iptm": 0.2},
                "confidence_unrelaxed_model_2.json": {"iptm": 0.8, "protein_iptm": 0.8},
            },
            "protein_iptm",
        ),
    ],
)
def test_the_figure_that_is_about_the_proteins_decides(files, column, complex_model, save, tmp_path):
    for number in (1, 2):
        save(f"unrelaxed_model_{number}.pdb", complex_model, number)
    for name, content in files.items():
        save(name, json.dumps(content))
    values = api.rank(tmp_path, scores=["interface"]).values
    assert values[column].tolist() == [0.2, 0.8]
    assert values["interface"][1] > values["interface"][0] + 0.05


def test_pairs_and_the_whole_pae_are_kept_in_a_project(with_partner, save, tmp_path):
    save("run/j_model.pdb", with_partner(atom_lines("LIG", "L", "C1 C2 C3")))
    save("run/j_summary_confidences.json", json.dumps({"chain_pair_iptm": MATRIX}))
    save("run/j_confidences.json", json.dumps({"pae": np.eye(260).tolist()}))
    path = api.save(api.rank(tmp_path / "run", scores=["clashes"]), tmp_path / "saved")
    (tmp_path / "run/j_confidences.json").unlink()
    (entry,) = api.load(path).groups[0].entries
    assert entry.pair_iptm["U"]["L"] == 0.8
    np.testing.assert_array_equal(load_whole_pae(entry)[0], np.eye(260))


DNA = "".join(atom_lines("DA", "L", "P O3' C1' N9", number, "ATOM") for number in (1, 2))


@pytest.mark.parametrize(
    ("lines", "atoms", "centres"),
    [
        (atom_lines("LIG", "L", "C1 H1 C2"), "C1 C2", 0),
        (atom_lines("GLU", "L", "N CA C O CB"), "N CA C O CB", 0),
        (atom_lines("A", "L", "P C1' N9"), "P C1' N9", 0),
        (DNA, "C1' C1'", 2),
        (DNA + atom_lines("5CM", "L", "P C1' N1", 3), "C1' C1' P C1' N1", 3),
        (DNA + atom_lines("5CM", "L", "P C1' N1", 3), "C1' C1' C1'", 3),
        (atom_lines("LIG", "L", "C1 C2"), "", 0),
    ],
)
def test_tokens_are_counted_as_the_predictor_counts_them(lines, atoms, centres, with_partner, save, tmp_path):
    save("j_model_0.pdb", with_partner(lines))
    count = len(atoms.split())
    pae = np.add.outer(np.arange(257.0 + count), np.arange(257 + count) / 512)
    save("pae_j_model_0.npz", packed(pae=pae))
    (entry,) = read_pools([tmp_path])[0].entries
    errors, tokens = load_whole_pae(entry)
    np.testing.assert_array_equal(errors, pae)
    assert "".join(tokens.chain) == "P" * 10 + "L" * count + "U" * 247
    assert entry.structure.atoms["name"][tokens.atom].astype(str).tolist() == ["CA"] * 10 + atoms.split() + ["CA"] * 247
    assert tokens.is_centre.sum() == 257 + centres
    rows = np.r_[10 + count : 257 + count, :10]
    np.testing.assert_array_equal(load_pae(entry), pae[np.ix_(rows, rows)])


def test_residue_that_bears_a_ligand_may_have_a_token_for_each_atom(with_partner, save, tmp_path):
    structure = gemmi.read_pdb_string(with_partner(atom_lines("LIG", "L", "C1 C2")))
    link, (peptide, ligand, _) = gemmi.Connection(), structure[0]
    link.type = gemmi.ConnectionType.Covale
    link.partner1, link.partner2 = (gemmi.make_address(chain, chain[0], chain[0][0]) for chain in (peptide, ligand))
    structure.connections.append(link)
    structure.setup_entities()
    save("j_model.cif", structure.make_mmcif_document().as_string())
    save("j_confidences.json", json.dumps({"pae": np.ones((258 + len(peptide[0]),) * 2).tolist()}))
    _, tokens = load_whole_pae(read_pools([tmp_path])[0].entries[0])
    assert np.bincount(tokens.residue)[:2].tolist() == [len(peptide[0]), 1]


def test_tokens_that_name_their_chains_need_not_follow_the_file(with_partner, save, tmp_path):
    save("j_model.pdb", with_partner(""))
    pae = np.arange(257.0 * 257).reshape(257, 257)
    save("j_confidences.json", json.dumps({"pae": pae.tolist(), "token_chain_ids": ["U"] * 247 + ["P"] * 10}))
    np.testing.assert_array_equal(load_pae(read_pools([tmp_path])[0].entries[0]), pae)


@pytest.mark.parametrize(
    "text", ['{"pae": [[1, 2], [3', '{"pae": [[1, 2], [3]]}', '{"pae": []}', '{"pae": [[1, null], [1, 1]]}', "3"]
)
def test_matrix_that_is_not_whole_is_refused(text, monomer, save, tmp_path):
    save("j_model.pdb", monomer)
    save("j_confidences.json", text)
    with pytest.raises(InputError, match="damaged"):
        load_pae(read_pools([tmp_path])[0].entries[0])
