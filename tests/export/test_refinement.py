import ast
import os
import shutil
import subprocess
from dataclasses import replace
from functools import cache

import gemmi
import numpy as np
import pytest

from qa_gui.errors import InputError
from qa_gui.export import refinement_inputs
from qa_gui.export.refinement import export_advice, export_trimmed
from qa_gui.io.parsing import read_model
from qa_gui.io.writing import pdb_text
from qa_gui.pipeline.run import assess
from qa_gui.refine.advice import Action, Advice, Segment
from qa_gui.refine.advising import advise
from tests.small_pools import FIXTURES, MODELS, OFFLINE, demo, read_csv, write_dimers


@cache
def protease_advice():
    """On a chain with insertion codes and negative numbers."""
    model = read_model(FIXTURES / "4zhl.pdb")
    model = replace(model, number=model.number - 20)
    inserted = int(np.flatnonzero(model.insertion != "")[0])
    spans = [(100, 110, Action.REBUILD), (inserted - 3, inserted + 1, Action.REBUILD), (0, 6, Action.TRIM)]
    quality = np.full(len(model), 0.9)
    for start, stop, _ in spans:
        quality[start:stop] = 0.3
    return Advice(0, model, quality, tuple(Segment(a, b, "", 0.3, False, (), c, (), None) for a, b, c in spans), None)


def test_the_table_and_the_hybrid_are_those_of_the_advice(tmp_path):
    advice = advise(demo(), demo().index("model_01.pdb.gz"))
    export_advice(demo(), advice, tmp_path, graft=True)
    rows = read_csv(tmp_path / "segments.csv")
    assert list(rows[0]) == ["chain", "start", "end", "quality", "reasons", "action", "donor", "expected_gain"]
    assert [f"{row['chain']}:{row['start']}-{row['end']}" for row in rows] == [s.label for s in advice.segments]
    assert [row["donor"] for row in rows if row["donor"]] == [graft.donor.name for graft in advice.grafts]
    assert read_model(tmp_path / "grafted.pdb").xyz == pytest.approx(advice.hybrid.xyz, abs=1e-3)


def test_with_no_graft_the_model_is_written_unchanged_with_its_ligands(tmp_path):
    pool = assess([write_dimers(tmp_path / "pool")], OFFLINE)
    export_advice(pool, replace(advise(pool, 0), segments=(), hybrid=None), tmp_path / "out", graft=True)
    atoms = [
        sorted((str(site), *site.atom.pos.tolist()) for site in gemmi.read_structure(path)[0].all())
        for path in (pool.entries[0].origin.path, str(tmp_path / "out" / "grafted.pdb"))
    ]
    assert atoms[0] == atoms[1]


def test_the_files_say_which_chain_of_the_table_each_renamed_one_is(tmp_path):
    advice = advise(demo(), 0)
    export_advice(demo(), replace(advice, model=replace(advice.model, chain_names=("Heavy",))), tmp_path)
    assert read_csv(tmp_path / "segments.csv")[0]["chain"] == "Heavy"
    for name in ("model.pdb", "trimmed.pdb"):
        assert gemmi.read_structure(str(tmp_path / name)).raw_remarks == ["REMARK  99 Chain 'Heavy' is H here."]
        assert read_model(tmp_path / name).chain_names == ("H",)


def test_an_input_is_never_overwritten(tmp_path):
    text = pdb_text(read_model(MODELS[0]))
    (tmp_path / "model.pdb").write_text(text)
    pool = assess([tmp_path / "model.pdb", MODELS[1]], OFFLINE)
    with pytest.raises(InputError, match="one of the inputs"):
        export_advice(pool, advise(pool, 0), tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == [text]


def test_rosetta_gets_loops_and_restraints_in_pose_numbering():
    advice = protease_advice()
    assert refinement_inputs.rosetta_loops(advice).splitlines()[-1] == "LOOP 101 110 0 0 0"
    lines = [line.split() for line in refinement_inputs.rosetta_restraints(advice).splitlines()]
    pairs = np.array([[int(line[2]), int(line[4])] for line in lines]) - 1
    assert len(pairs) > 1000 and advice.quality[pairs].min() == 0.9
    distances = np.linalg.norm(advice.model.ca[pairs[:, 0]] - advice.model.ca[pairs[:, 1]], axis=1)
    assert [float(line[6]) for line in lines] == pytest.approx(distances, abs=0.006)


def test_the_modeller_script_is_python_that_names_each_loop():
    tree = ast.parse(refinement_inputs.modeller_script(protease_advice()))
    calls = [node for node in ast.walk(tree) if getattr(getattr(node, "func", None), "attr", "") == "residue_range"]
    assert [argument.value for argument in calls[0].args] == ["15:U", "17A:U"]
    assert len(calls) == 2


@pytest.mark.skipif(not shutil.which("pymol"), reason="needs PyMOL")
@pytest.mark.parametrize("shift", [0, 9950, 20000])
def test_pymol_selects_exactly_the_segments(tmp_path, shift):
    advice = protease_advice()
    advice = replace(advice, model=replace(advice.model, number=advice.model.number + np.int32(shift)))
    (tmp_path / "model.pdb").write_text(pdb_text(advice.model))
    count = "print('found', [cmd.count_atoms(s + ' and name CA') for s in ('weak_1', 'weak_2', 'weak_3', 'weak')])\n"
    (tmp_path / "s.pml").write_text(refinement_inputs.pymol_selections(advice) + count)
    # PyMOL's launcher takes the first Python on the path, which must not be that of our environment.
    command, environment = [shutil.which("pymol"), "-ckq", "model.pdb", "s.pml"], os.environ | {"PATH": os.defpath}
    result = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert "found [10, 4, 6, 20]" in result.stdout


def test_the_trimmed_model_drops_weak_residues_and_its_b_factors_grow_with_the_error():
    advice = protease_advice()
    advice = replace(advice, quality=np.where(np.arange(len(advice.quality)) > 200, 0.7, advice.quality))
    text = refinement_inputs.trimmed_model(advice, refinement_inputs.trusted_rows(advice))
    residues = [residue for chain in gemmi.read_pdb_string(text)[0] for residue in chain]
    assert len(residues) == len(advice.model) - 20
    assert 10 < residues[0][0].b_iso < 40 < residues[-1][0].b_iso


def test_each_domain_gets_a_search_model_and_an_earlier_runs_go(tmp_path):
    pool = assess([write_dimers(tmp_path / "pool")], OFFLINE)
    advice = advise(pool, 0)
    export_trimmed(pool, replace(advice, segments=(), quality=np.full(len(advice.model), 0.9)), out := tmp_path / "out")
    assert [read_model(out / f"trimmed_domain_{number}.pdb").chain_names for number in (1, 2)] == [("A",), ("B",)]
    export_trimmed(pool, replace(advice, segments=(), quality=np.where(advice.model.chain, 0.2, 0.9)), out)
    assert [path.name for path in out.glob("trimmed_domain_*")] == ["trimmed_domain_1.pdb"]
