import shutil
import subprocess

import numpy as np
import pytest

from qa_gui.io.writing import pdb_text
from qa_gui.structure.accessibility import LARGEST_AREA, relative_accessibility
from qa_gui.structure.dssp import COIL, STRAND, assign_secondary
from tests.structure.shapes import chains_of, degenerate, fixture, jittered, only, turned

THREE_STATES = dict.fromkeys("HGI", "H") | dict.fromkeys("EB", "E")


@pytest.mark.skipif(not shutil.which("mkdssp"), reason="needs mkdssp")
@pytest.mark.parametrize("name", ["1a7g_dimer", "4zhl"])
def test_both_agree_with_mkdssp(name, tmp_path):
    model, path = fixture(name), tmp_path / "model.pdb"
    atoms = "".join(line for line in pdb_text(model).splitlines(keepends=True) if line.startswith("ATOM"))
    path.write_text(f"HEADER\nCRYST1    1.000    1.000    1.000  90.00  90.00  90.00 P 1           1\n{atoms}END\n")
    output = subprocess.run(["mkdssp", "--output-format", "dssp", path], capture_output=True, text=True, check=True)
    lines = [line for line in output.stdout.split("  #  RESIDUE")[1].splitlines()[1:] if line[13] != "!"]
    expected = {(line[11], line[5:11].strip()): line for line in lines}
    labels = zip(model.chain, model.number, model.insertion, strict=True)
    rows = [expected[model.chain_names[chain], f"{number}{insertion}"] for chain, number, insertion in labels]
    states = [THREE_STATES.get(row[16], "C") for row in rows]
    assert np.mean(np.array(states) == list(assign_secondary(model).letters)) > 0.99
    shares = np.array([int(row[34:38]) for row in rows]) / LARGEST_AREA[model.types]
    assert np.corrcoef(shares, relative_accessibility(model))[0, 1] > 0.99
    assert np.abs(shares - relative_accessibility(model)).mean() < 0.025


def test_bridge_partners_are_mutual_and_in_strands():
    found = assign_secondary(fixture("4zhl"))
    rows, sides = np.nonzero(found.partners >= 0)
    assert len(rows) > 50
    assert (found.states[rows] == STRAND).all()
    assert (found.partners[found.partners[rows, sides]] == rows[:, None]).any(axis=1).all()


@pytest.mark.parametrize("slots", [[0, 1, 2, 3], [1]])
def test_backbones_and_traces_are_judged_like_the_complete_structure(slots):
    model = fixture("4zhl")
    bare = only(model, slots)
    assert np.mean(assign_secondary(bare).states == assign_secondary(model).states) > 0.85
    estimate, complete = relative_accessibility(bare), relative_accessibility(model)
    assert np.corrcoef(estimate, complete)[0, 1] > 0.9
    assert estimate.mean() == pytest.approx(complete.mean(), abs=0.04)


@pytest.mark.parametrize("slots", [range(14), [1]])
def test_orientation_changes_nothing(slots):
    model = only(fixture("1a7g"), slots)
    np.testing.assert_array_equal(assign_secondary(turned(model)).states, assign_secondary(model).states)
    np.testing.assert_allclose(relative_accessibility(turned(model)), relative_accessibility(model), atol=1e-4)


def test_rounded_coordinates_barely_move_accessibility():
    model = fixture("1a7g")
    np.testing.assert_allclose(relative_accessibility(jittered(model, 3e-4)), relative_accessibility(model), atol=1e-3)


def test_a_partner_chain_buries_the_interface():
    dimer = fixture("1a7g_dimer")
    buried = relative_accessibility(chains_of(dimer)[0]) - relative_accessibility(dimer)[dimer.chain == 0]
    assert buried.min() > -1e-4
    assert buried.max() > 0.3


def test_degenerate_models_are_finite_coil():
    for model in degenerate():
        found = assign_secondary(model)
        assert (found.states == COIL).all()
        assert np.isfinite(found.energies).all()
        assert np.isfinite(relative_accessibility(model)).all()
