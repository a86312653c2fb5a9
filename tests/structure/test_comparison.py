import re
import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pytest
from biotite import structure
from scipy.spatial.transform import Rotation

from qa_gui.io.writing import pdb_text
from qa_gui.structure.comparison import compare, lddt
from qa_gui.structure.gdt import GDT_THRESHOLDS
from qa_gui.structure.superposition import fit_onto, superpose
from tests.structure.shapes import degenerate, demo, shifted, turned


@pytest.mark.skipif(not shutil.which("TMscore"), reason="needs TMscore")
def test_scores_agree_with_tmscore(tmp_path):
    _, native, models = demo()
    (tmp_path / "native.pdb").write_text(pdb_text(native))
    differences = []
    for model in [*models, models[0].take(np.arange(10, 50))]:
        (tmp_path / "model.pdb").write_text(pdb_text(replace(model, number=native.number[model.position])))
        output = subprocess.check_output(["TMscore", "model.pdb", "native.pdb"], cwd=tmp_path, text=True)
        labels = "GDT-TS-score", "GDT-HA-score", "TM-score", "RMSD of  the common residues"
        expected = [float(re.search(rf"^{label} *= *([\d.]+)", output, re.MULTILINE)[1]) for label in labels]
        found = compare(model, native)
        differences.append(np.abs(np.subtract([found.gdt_ts, found.gdt_ha, found.tm_score, found.rmsd], expected)))
    assert np.mean(differences, axis=0).max() < 0.005
    assert np.max(differences) < 0.03


def test_lddt_agrees_with_biotite():
    _, native, models = demo()
    model = next(model for model in models if len(model) == len(native))
    atoms = structure.AtomArray(len(native))
    atoms.coord, atoms.res_id = native.ca, native.position
    found = lddt(model, native)
    assert found.total == pytest.approx(structure.lddt(atoms, model.ca), abs=1e-3)
    np.testing.assert_allclose(found.residues, structure.lddt(atoms, model.ca, aggregation="residue"), atol=0.01)


def test_missing_residues_count_against_a_model_but_extra_ones_do_not():
    _, native, _ = demo()
    half = native.take(np.arange(len(native) // 2))
    partial, longer = compare(half, native), compare(native, half)
    assert partial.gdt_ts == pytest.approx(0.5, abs=0.01)
    assert partial.lddt_ca < 0.5
    assert longer.gdt_ts == longer.lddt_ca == 1
    assert np.isnan(longer.residue_lddt[len(half) :]).all()
    assert np.isnan(longer.residue_error[len(half) :]).all()


def test_nothing_in_common_scores_zero():
    _, native, _ = demo()
    found = compare(native.take(np.arange(20)), native.take(np.arange(20, 40)))
    assert found.gdt_ts == found.tm_score == found.lddt_ca == 0
    assert np.isnan(found.rmsd)


def test_the_thresholds_build_up_the_totals():
    _, native, models = demo()
    found = compare(models[3], native)
    within = (found.gdt_errors <= np.array(GDT_THRESHOLDS)).sum(axis=0) / len(native)
    np.testing.assert_allclose(within, found.gdt_shares)
    assert found.gdt_ts == pytest.approx(within[1:].mean())
    assert found.lddt_ca == pytest.approx(found.lddt_shares.mean())


def test_orientation_changes_nothing():
    _, native, models = demo()
    for model in models[:4]:
        before, after = compare(model, native), compare(turned(model, 1), turned(native, 2))
        assert (after.gdt_ts, after.tm_score, after.rmsd) == pytest.approx(
            (before.gdt_ts, before.tm_score, before.rmsd), abs=1e-4
        )


def test_degenerate_models_match_themselves():
    for model in degenerate():
        found = compare(turned(model), model)
        assert (found.gdt_ha, found.rmsd) == pytest.approx((1, 0), abs=1e-3)


def test_weighted_fit_equals_scipys_and_never_mirrors():
    rng = np.random.default_rng(0)
    mobile, weights = rng.normal(size=(20, 3)), rng.random(20)
    fixed = mobile * [1, 1, -1]
    centred = [points - np.average(points, axis=0, weights=weights) for points in (fixed, mobile)]
    expected = Rotation.align_vectors(*centred, weights)[0].as_matrix()
    np.testing.assert_allclose(superpose(mobile, fixed, weights).rotation, expected, atol=1e-8)


def test_the_display_fit_ignores_a_misplaced_end():
    _, native, _ = demo()
    model = turned(shifted(native, [25, 0, 0], slice(50, None)))
    np.testing.assert_allclose(fit_onto(model, native).apply(model.ca)[:50], native.ca[:50], atol=0.01)
