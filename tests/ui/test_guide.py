"""The three jobs of docs/tutorials.md, by clicks, on pools made from the demo."""

import json

import numpy as np
import pytest
from PySide6.QtCore import Qt

from qa_gui.export.formats import FORMATS
from qa_gui.io.parsing import read_model
from qa_gui.io.writing import pdb_text
from qa_gui.matching.placement import place
from qa_gui.storage.resources import resource_path
from qa_gui.structure.comparison import compare
from qa_gui.structure.target import Target
from tests.small_pools import NATIVE, read_csv

CONTROL = Qt.KeyboardModifier.ControlModifier


def with_truth(number):
    """A demo model, and how it compares with the native."""
    native = read_model(NATIVE)
    model = place(read_model(resource_path("demo", "models", f"model_{number:02}.pdb.gz")), Target((native.sequence,)))
    return model, compare(model, native)


def write_prediction(path, number):
    """The model as a predictor would write it, with a pLDDT that is about right. Gives its true errors."""
    model, truth = with_truth(number)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(pdb_text(model, 30 + 65 * truth.residue_lddt))
    return truth.residue_error


def test_picking_the_best_of_many_models(new_user, tmp_path):
    user = new_user()
    user.clicks(user.window.welcome.open_folder).names_file(resource_path("demo", "models"))
    names = user.column("model")
    user.clicks_cell(0).clicks_cell(2, keys=Qt.KeyboardModifier.ShiftModifier)
    assert [shape.name for shape in user.window.pane("structure").scene.shapes] == names[:3]
    user.clicks_cell(0).clicks_cell(0, "#star")
    assert "Chain breaks" not in user.shows("geometry").summary.text()
    user.shows("notes").note.insertPlainText("the pick")
    user.chooses(FORMATS["ranking"].title).names_file(tmp_path / "ranking.csv")
    first = read_csv(tmp_path / "ranking.csv")[0]
    assert (first["model"], first["note"]) == (names[0], "the pick")
    assert with_truth(int(names[0][6:8]))[1].gdt_ts > 0.8


def test_deciding_whether_a_loop_of_a_colabfold_model_can_be_trusted(new_user, tmp_path):
    for rank, number in enumerate((23, 19, 26), 1):
        tag = f"rank_00{rank}_alphafold2_ptm_model_{rank}_seed_000"
        errors = write_prediction(tmp_path / f"job_unrelaxed_{tag}.pdb", number)
        pae = (1 + np.maximum.outer(errors, errors)).round(1)
        (tmp_path / f"job_scores_{tag}.json").write_text(json.dumps({"pae": pae.tolist(), "ptm": 0.8}))
    user = new_user().opens(tmp_path)
    user.clicks_cell(next(row for row, name in enumerate(user.column("model")) if "rank_001" in name))
    truth = np.convolve(with_truth(23)[1].residue_lddt, np.ones(5) / 5, "valid")[5:-5]
    residues, pae, readings = user.window.pane("residues"), user.shows("pae"), []
    for start in 5 + np.array([truth.argmin(), truth.argmax()]):
        user.drags(residues.upper, (start, 0.5), (start + 4, 0.5)).clicks(residues.zoom)
        assert user.window.pane("structure").scene.picked.tolist() == list(range(start, start + 5))
        means = [
            float(part.split()[-1])
            for part in residues.readout.text().split("|")[0].split(" · ")
            if part.startswith("mean")
        ]
        user.drags(pae.plot, (start, 3), (start + 4, 9))
        assert set(user.selection.residues) == {*range(start, start + 5), *range(3, 10)}
        error = float(pae.readout.text().split()[-2])
        assert error == pytest.approx(pae.shown.errors[3:10, start : start + 5].mean(), abs=0.051)
        readings.append([*means, -error])
    loop, core = np.array(readings)
    assert len(loop) == 3
    assert np.all(loop < core)


def test_comparing_four_predictors_on_one_protein(new_user, tmp_path):
    runs = {
        "ColabFold": ("job_unrelaxed_rank_001_alphafold2_ptm_model_1_seed_000.pdb", 23),
        "AlphaFold 2": ("unrelaxed_model_1_pred_0.pdb", 19),
        "Chai-1": ("pred.model_idx_0.pdb", 6),
        "Protenix": ("job_seed_1_sample_0.pdb", 26),
    }
    for source, (name, number) in runs.items():
        write_prediction(tmp_path / source / name, number)
    user = new_user().opens(tmp_path / "ColabFold")
    for source in list(runs)[1:]:
        user.chooses("Add a Run's Folder").names_file(tmp_path / source)
    assert sorted(user.column("source")) == sorted(runs)
    assert user.column("source")[-1] == "Chai-1"
    user.clicks_cell(0)
    for row in (1, 2, 3):
        user.clicks_cell(row, keys=CONTROL)
    assert len(user.window.pane("structure").scene.shapes) == 4
    assert len(user.window.pane("residues").upper.listDataItems()) == 4
    user.chooses(FORMATS["report"].title).names_file(tmp_path / "report.html")
    assert all(source in (tmp_path / "report.html").read_text(encoding="utf-8") for source in runs)
