import shutil

import gemmi
import pytest

from qa_gui import api
from qa_gui.cli.main import main
from tests.small_pools import FIXTURES, MODELS, NATIVE, copy_models, read_csv, write_dimers


def run(*words):
    return main([*map(str, words), "--priors", "builtin"])


def test_refine_writes_the_model_and_what_was_done_where_and_a_later_run_passes_them_over(tmp_path, capsys):
    pool = copy_models(tmp_path)
    assert run("refine", pool, "--model", "model_12", "--out", pool / "out") == 0
    whole, *stretches = read_csv(pool / "out" / "changes.csv")
    assert whole["change"] in capsys.readouterr().out
    assert float(whole["quality_after"]) > float(whole["quality_before"])
    assert whole["severe_clashes_after"] == whole["bad_peptides_after"] == "0"
    old, new = api.read_model(MODELS[2]), api.read_model(pool / "out" / "refined.pdb")
    moved = next(row for row in stretches if row["change"] == "moved")
    shifts = (((old.ca - new.ca) ** 2).sum(axis=1) ** 0.5)[int(moved["start"]) - 1 : int(moved["end"])]
    assert float(moved["shift"]) == pytest.approx(shifts.mean(), abs=0.01)
    assert len(api.rank(pool, priors="builtin")) == len(MODELS)


def test_a_long_chain_name_is_kept_in_mmcif(tmp_path):
    structure = gemmi.read_structure(str(MODELS[0]))
    structure[0][0].name = "Heavy"
    structure.make_mmcif_document().write_file(str(tmp_path / "model.cif"))
    assert run("refine", tmp_path / "model.cif", "--out", tmp_path / "out") == 0
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == ["changes.csv", "refined.cif"]
    pool = api.rank(tmp_path / "out" / "refined.cif", priors="builtin")
    assert (pool.entries[0].model.chain_names, pool.entries[0].source) == (("Heavy",), "DecoyLens refinement")


def test_an_input_is_never_overwritten(tmp_path, capsys):
    api.write_pdb(api.read_model(MODELS[0]), path := tmp_path / "refined.pdb")
    text = path.read_text()
    assert run("refine", path, "--out", tmp_path) == 1
    assert "one of the inputs" in capsys.readouterr().err
    assert path.read_text() == text


def test_evaluate_reports_the_true_gain(tmp_path, capsys):
    pool = copy_models(tmp_path / "pool")
    assert run("evaluate", pool, "--native", NATIVE, "--refine", "--out", tmp_path / "out") == 0
    (row,) = read_csv(tmp_path / "out" / "refinements.csv")
    found = api.refine(api.rank(pool, native=NATIVE, priors="builtin"))
    before, after = found.assessment.values["lddt_ca"][[found.repair.parent, found.index]]
    assert float(row["gain"]) == pytest.approx(after - before, abs=1e-3)
    assert f"{after - before:+.4f}" in capsys.readouterr().out


def test_evaluate_refines_labelled_chains_and_complexes_against_their_natives(tmp_path):
    chain, dimer = tmp_path / "set" / "chain", tmp_path / "set" / "dimer"
    copy_models(chain / "models", MODELS[2:4])
    shutil.copy(NATIVE, chain)
    (chain / "truth.tsv").write_text("model\tgdt_ts\nmodel_12\t0.1\nmodel_19\t0.2\n")
    name = next(write_dimers(dimer / "models").glob("*.pdb")).name
    shutil.copy(FIXTURES / "1a7g_dimer.pdb", dimer / "native.pdb")
    (dimer / "truth.tsv").write_text(f"model\tdockq\n{name}\t0.5\n")
    assert run("evaluate", tmp_path / "set", "--refine", "--scores", "quality", "--out", tmp_path / "out") == 0
    of_chain, of_dimer = read_csv(tmp_path / "out" / "refinements.csv")
    assert float(of_chain["gain"]) > 0 and abs(float(of_chain["gdt_ts_change"])) < 0.2
    assert abs(float(of_dimer["dockq_change"])) < 0.1 and of_dimer["interface_clashes_after"] == "0"
