from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from qa_gui.errors import InputError
from qa_gui.export.formats import FORMATS, export
from qa_gui.io.parsing import read_model
from qa_gui.io.writing import pdb_text
from qa_gui.pipeline.run import assess
from qa_gui.project.marks import Mark
from qa_gui.storage.atomic import write_text
from qa_gui.structure.checks import CHECKS
from tests.small_pools import FIXTURES, MODELS, OFFLINE, copy_models, demo, read_csv, write_dimers


def test_ranking_is_best_first_with_every_value_and_the_fixed_columns(tmp_path):
    export("ranking", demo(), tmp_path / "ranking.csv")
    rows = read_csv(tmp_path / "ranking.csv")
    assert [row["rank"] for row in rows] == list("123456")
    assert (rows[0]["iptm"], "starred" in rows[0]) == ("", False)
    for row in rows:
        for column in (column for column in demo().columns if column.digits is not None):
            expected = demo().values[column.name][demo().index(row["model"])]
            assert float(row[column.name] or "nan") == pytest.approx(expected, abs=1e-6, nan_ok=True)


def test_residues_keep_the_users_chains_numbers_and_insertion_codes(tmp_path):
    assessment = assess([FIXTURES / "4zhl.pdb"], OFFLINE.replace(scores=("hmm_z",)))
    export("residues", assessment, tmp_path / "residues.csv")
    rows = read_csv(tmp_path / "residues.csv")
    lines = [line for line in (FIXTURES / "4zhl.pdb").read_text().splitlines() if line[:4] + line[12:16] == "ATOM CA "]
    expected = list(dict.fromkeys((line[21], line[22:26].strip(), line[26].strip(), line[17:20]) for line in lines))
    assert [(row["chain"], row["number"], row["insertion"], row["residue"]) for row in rows] == expected
    np.testing.assert_allclose([float(row["hmm"]) for row in rows], assessment.local["hmm"][0], atol=1e-4)
    assert {row["hmm_state"] for row in rows} <= set(assessment.track("hmm_state").letters)


@pytest.mark.parametrize("text", ["=1+1", "+a", "-a", "@a", " =a", "\t=a", 'a,"b"\nc', "a;=b\r"])
def test_names_and_notes_stay_text_in_a_spreadsheet(tmp_path, text):
    assessment = demo().renamed([text, *demo().values["model"][1:]])
    for kind in ("ranking", "residues"):
        export(kind, assessment, tmp_path / f"{kind}.csv", [0], {text: Mark(True, text)})
    ranking, residues = read_csv(tmp_path / "ranking.csv")[0], read_csv(tmp_path / "residues.csv")[0]
    expected = text if text.startswith("a") else "'" + text
    assert ranking["model"] == ranking["note"] == residues["model"] == expected


def test_casp_qa_gives_a_score_and_an_error_for_each_position(tmp_path):
    export("casp", demo(), tmp_path / "qa.txt")
    header, _, body = (tmp_path / "qa.txt").read_text().partition("QMODE 2\n")
    assert [line.split()[0] for line in header.splitlines()] == ["PFRMAT", "TARGET", "AUTHOR", "METHOD", "MODEL"]
    *words, end = body.split()
    records = np.reshape(words, (6, 2 + 72))
    best = demo().order[0]
    assert (end, records[0, 0]) == ("END", demo().entries[best].name.removesuffix(".pdb.gz"))
    assert float(records[0, 1]) == pytest.approx(demo().values[demo().main_track][best], abs=1e-3)
    errors = records[0, 2:].astype(float)
    assert (np.diff(errors[np.argsort(demo().local[demo().main_track][best])]) <= 0).all()


def test_casp_qa_names_the_target_and_has_an_x_for_each_residue_that_a_model_lacks(tmp_path):
    model = read_model(MODELS[0])
    model = replace(model, number=np.arange(11, 83, dtype=np.int32))
    for name, rows in (
        ("a/first.pdb", np.r_[:30, 35:72]),
        ("b/first.pdb", np.r_[4:30, 35:72]),
        ("b/ot her", np.r_[:30]),
    ):
        write_text(tmp_path / "pool" / name, "PFRMAT TS\nTARGET T0865\nMODEL 1\n" + pdb_text(model.take(rows)))
    export("casp", assess([tmp_path / "pool"], OFFLINE.replace(scores=("consensus",))), tmp_path / "qa.txt")
    header, _, body = (tmp_path / "qa.txt").read_text().partition("QMODE 2\n")
    missing = {row[0]: (np.flatnonzero(row[2:] == "X") + 1).tolist() for row in np.reshape(body.split()[:-1], (3, -1))}
    assert "TARGET T0865" in header.splitlines()
    assert missing == {
        "a_first": [*range(1, 11), *range(41, 46)],
        "b_first": [*range(1, 15), *range(41, 46)],
        "ot_her": [*range(1, 11), *range(41, 83)],
    }


def test_qmode_3_names_the_five_best(tmp_path):
    export("casp3", demo(), tmp_path / "qa.txt")
    best = [name.removesuffix(".pdb.gz") for name in demo().values["model"][demo().order[:5]]]
    assert (tmp_path / "qa.txt").read_text().splitlines()[-3:] == ["QMODE 3", " ".join(best), "END"]


def test_the_table_of_geometry_has_a_row_for_each_fault_that_the_columns_count(tmp_path):
    export("geometry", demo(), tmp_path / "geometry.csv")
    found = Counter((row["model"], row["check"]) for row in read_csv(tmp_path / "geometry.csv"))
    counts = {(e.name, c.name): demo().values[c.name][at] for at, e in enumerate(demo().entries) for c in CHECKS}
    assert found and found == {key: count for key, count in counts.items() if count}


def test_casp_qa_of_a_complex_lists_the_interface_residues(tmp_path):
    pool = assess([write_dimers(tmp_path)], OFFLINE)
    chances = pool.local["p_interface"]
    export("casp", pool, tmp_path / "qa.txt")
    text = (tmp_path / "qa.txt").read_text()
    bound, _, apart = sorted(text.removesuffix("END\n").split("dimer_")[1:])
    assert {word[0] for word in bound.split()[3:]} == {"A", "B"}
    for word in bound.split()[3:]:
        position = 82 * (word[0] == "B") + int(word[1:4]) - 291
        assert float(word[5:]) == pytest.approx(chances[0, position], abs=1e-3)
    assert float(apart.split()[1]) <= 0.5 < float(bound.split()[1])
    assert apart.split()[2:] == ["0.000"]


@pytest.mark.parametrize("kind", FORMATS)
def test_no_export_overwrites_an_input_under_any_name(tmp_path, kind):
    pool = copy_models(tmp_path / "pool", MODELS[:2])
    (pool / "broken.pdb").write_text("")
    assessment = assess([pool], OFFLINE.replace(scores=("consensus",)))
    (tmp_path / "alias").symlink_to(pool)
    for name in (MODELS[0].name, "broken.pdb"):
        with pytest.raises(InputError, match="never overwritten"):
            export(kind, assessment, tmp_path / "alias" / name)
    assert (pool / MODELS[0].name).read_bytes() == MODELS[0].read_bytes()
