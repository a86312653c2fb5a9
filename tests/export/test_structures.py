"""The exports in 3D, read back by the programs that they are for."""

import html
import os
import re
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import gemmi
import ihm.dictionary
import modelcif.reader
import numpy as np
import pytest

from qa_gui.export.formats import export
from qa_gui.io.writing import chain_letters
from qa_gui.pipeline.run import assess
from qa_gui.project.marks import Mark
from tests.small_pools import FIXTURES, MODELS, OFFLINE, demo, write_dimers

HOSTILE = "</script><img src=x onerror=\"document.title='run'\">'; print('RUN' * 2); \"\npython end\nquit\\"
DICTIONARY = Path("/usr/share/libcifpp/mmcif_ma.dic")
QUICK = OFFLINE.replace(scores=("consensus",))


@pytest.fixture(scope="module")
def dimers(tmp_path_factory):
    return assess([write_dimers(tmp_path_factory.mktemp("dimers"))], QUICK)


@pytest.fixture
def hostile(tmp_path):
    """Models and marks, of which the first model's name and note are HOSTILE."""
    assessment = demo().renamed([HOSTILE, *demo().values["model"][1:]])
    return assessment, {HOSTILE: Mark(True, HOSTILE * 30)}


def atoms_of(path):
    found = gemmi.read_structure(str(path))[0].all()
    return {(a.chain.name, str(a.residue.seqid), a.residue.name, a.atom.name): a.atom.clone() for a in found}


@pytest.mark.parametrize(("kind", "suffix"), [("pdb", "pdb"), ("modelcif", "cif")])
def test_the_users_atoms_ligands_and_numbering_are_kept_with_quality_as_b(dimers, tmp_path, kind, suffix):
    export(kind, dimers, tmp_path / f"out.{suffix}", [1])
    before, after = atoms_of(dimers.entries[1].origin.path), atoms_of(tmp_path / f"out.{suffix}")
    assert before.keys() == after.keys()
    assert max(after[key].pos.dist(atom.pos) for key, atom in before.items()) < 1e-3
    model = dimers.entries[1].model
    labels = [(model.chain_names[chain], str(number)) for chain, number in zip(model.chain, model.number, strict=True)]
    quality = dict(zip(labels, dimers.residue_values("consensus", 1) * 100, strict=True))
    for key, atom in after.items():
        assert atom.b_iso == pytest.approx(before[key].b_iso if key[2] == "SO4" else quality[key[:2]], abs=0.011)


@pytest.mark.parametrize("name", ["4zhl.pdb", "1a8o.pdb", "1a7g_dimer.pdb"])
def test_the_modelcif_package_reads_our_metrics(tmp_path, name):
    structure = gemmi.read_structure(str(FIXTURES / name))
    del structure[0][0][20:24]
    structure.write_pdb(str(tmp_path / "gap.pdb"))
    assessment = assess([tmp_path / "gap.pdb", FIXTURES / name], QUICK)
    index = assessment.index("gap.pdb")
    export("modelcif", assessment, tmp_path / "out.cif", [index])
    with (tmp_path / "out.cif").open() as file:
        (system,) = modelcif.reader.read(file)
    whole, *local = system.model_groups[0][0].qa_metrics
    assert (whole.mode, whole.value) == ("global", pytest.approx(assessment.values["consensus"][index], abs=1e-4))
    model = assessment.entries[index].model
    expected = {
        (model.chain_names[c], int(p - assessment.target.starts[c] + 1))
        for c, p in zip(model.chain, model.position, strict=True)
    }
    assert {(metric.residue.asym.strand_id, metric.residue.seq_id) for metric in local} == expected
    values = sorted(assessment.residue_values("consensus", index))
    np.testing.assert_allclose(sorted(metric.value for metric in local), values, atol=1e-4)


@pytest.fixture(scope="module", params=["as it is", "no chain ids", "TER within a chain", "CA only"])
def modelcif_file(request, tmp_path_factory):
    """Of a homodimer of 164 residues with sulfate ions."""
    lines = (FIXTURES / "1a7g_dimer.pdb").read_text().splitlines(keepends=True)
    middle = next(at for at, line in enumerate(lines) if line[21:26] == "A 328")
    lines = {
        "no chain ids": [line[:21] + " " + line[22:] if line[:4] in ("ATOM", "HETA") else line for line in lines],
        "TER within a chain": [*lines[:middle], "TER\n", *lines[middle:]],
        "CA only": [line for line in lines if line[12:16] == " CA " or line.startswith("HETATM")],
    }.get(request.param, lines)
    folder = tmp_path_factory.mktemp("modelcif")
    (folder / "in.pdb").write_text("".join(lines))
    export("modelcif", assess([folder / "in.pdb"], QUICK.replace(scores=("quality_single",))), folder / "out.cif")
    return folder / "out.cif"


def test_modelcif_has_its_protocol_a_metric_for_each_residue_and_no_designed_ligand(modelcif_file):
    with modelcif_file.open() as file:
        (system,) = modelcif.reader.read(file)
    _, *local = system.model_groups[0][0].qa_metrics
    assert len({(metric.residue.asym.id, metric.residue.seq_id) for metric in local}) == len(local) == 164
    assert len(system.protocols[0].steps) == 1 and [len(entity.sequence) for entity in system.entities] == [82, 1]
    origins = gemmi.cif.read(str(modelcif_file))[0].get_mmcif_category("_ma_target_entity")["origin"]
    assert origins[1] == "reference database"


@pytest.mark.skipif(not DICTIONARY.exists(), reason="needs the ModelCIF dictionary, from the package libcifpp-data")
def test_modelcif_validates_against_the_dictionary(modelcif_file):
    with DICTIONARY.open() as file:
        dictionary = ihm.dictionary.read(file)
    with modelcif_file.open() as file:
        dictionary.validate(file)
    written = {name.strip("_.") for name in gemmi.cif.read(str(modelcif_file))[0].get_mmcif_category_names()}
    assert {name for name, category in dictionary.categories.items() if category.mandatory} <= written
    faults = []
    rules = gemmi.cif.Ddl(logger=faults.append, print_unknown_tags=True, use_context=False, use_linked_groups=False)
    rules.read_ddl(gemmi.cif.read(str(DICTIONARY)))
    faults.clear()  # those of the dictionary itself
    rules.validate_cif(gemmi.cif.read(str(modelcif_file)))
    # As in most of the PDB archive, the atoms of each component are left to the Chemical Component Dictionary.
    assert [fault for fault in faults if "_chem_comp_atom" not in fault] == []


def test_an_export_needs_no_input_file(tmp_path):
    pool = assess([write_dimers(tmp_path / "pool")], QUICK)
    expected = atoms_of(pool.entries[0].origin.path)
    shutil.rmtree(tmp_path / "pool")
    export("pdb", pool, tmp_path / "out.pdb", [0])
    assert atoms_of(tmp_path / "out.pdb").keys() == expected.keys()


@pytest.mark.skipif(not shutil.which("pymol"), reason="needs PyMOL")
def test_pymol_runs_the_script_and_names_stay_text(hostile, tmp_path):
    assessment, marks = hostile
    export("pymol", assessment, tmp_path / "show.pml", [3, 5, 0], marks)
    (tmp_path / "probe.py").write_text(
        "from pymol import cmd\n"
        "first, second, *_ = names = cmd.get_names()\n"
        "colours = set()\n"
        "cmd.iterate(first, 'colours.add(color)', space={'colours': colours})\n"
        "print('FOUND', len(names), len(colours), cmd.rms_cur(first + ' & n. CA', second + ' & n. CA'))\n"
    )
    # PyMOL's launcher takes the first Python on the path, which must not be that of our environment.
    environment = os.environ | {"PATH": os.defpath}
    command = [shutil.which("pymol"), "-ckq", "show.pml", "probe.py"]
    output = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True).stdout
    objects, colours, rmsd = map(float, re.search("FOUND (.*)", output)[1].split())
    assert (objects, colours > 5, rmsd < 3) == (3, True, True)
    assert "Error" not in output
    assert "RUNRUN" not in output


def test_the_chimerax_script_opens_the_files_beside_it_and_names_stay_in_comments(hostile, tmp_path):
    assessment, marks = hostile
    export("chimerax", assessment, tmp_path / "my; view.cxc", [3, 0], marks)
    lines = (tmp_path / "my; view.cxc").read_text().splitlines()
    assert {line.split()[0] for line in lines} == {"#", "open", "color", "hide", "view"}
    assert not any(";" in line for line in lines)
    assert [(tmp_path / line.split()[1]).is_file() for line in lines if line.startswith("open")] == [True, True]


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_chromium_draws_the_report_offline_and_names_stay_text(hostile, tmp_path):
    assessment, marks = hostile
    export("report", assessment, tmp_path / "report.html", [0, 3], marks)
    flags = "--headless --no-sandbox --disable-background-networking --disable-component-update --no-first-run"
    software_gl = "--use-angle=swiftshader --enable-unsafe-swiftshader --window-size=1200,700 --dump-dom"
    files = [f"--user-data-dir={tmp_path}/profile", f"--screenshot={tmp_path}/page.png", tmp_path / "report.html"]
    run = subprocess.run(["chromium", *flags.split(), *software_gl.split(), *files], capture_output=True, text=True)
    page = run.stdout.partition('<script id="data"')[0]
    assert page.partition('id="rows"')[2].count("<tr") == 6
    assert "<img" not in re.sub('title="[^"]*"', "", page)
    assert html.escape(HOSTILE, quote=False) in page

    from PySide6.QtGui import QImage

    view = QImage(str(tmp_path / "page.png")).copy(60, 220, 480, 360).convertToFormat(QImage.Format.Format_RGB32)
    pixels = np.frombuffer(view.constBits(), np.uint8).reshape(-1, 4)[:, :3]
    assert (np.ptp(pixels, axis=1) > 40).mean() > 0.02


def test_a_pool_that_no_score_can_rank_has_a_report(tmp_path):
    export("report", assess(MODELS[:1], QUICK), tmp_path / "report.html")
    assert '"rankedBy": "name"' in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_a_model_with_no_file_keeps_a_long_chain_name(tmp_path):
    entries = [replace(e, origin=None, model=replace(e.model, chain_names=("Heavy",))) for e in demo().entries]
    export("modelcif", demo().with_pool(entries=tuple(entries)), tmp_path / "model.cif")
    assert {chain for chain, *_ in atoms_of(tmp_path / "model.cif")} == {"Heavy"}


@pytest.mark.parametrize(
    ("names", "letters"),
    [(("H", "", "L"), "HAL"), (("B0", "A0"), "BA"), (("A0", "A"), "BA"), (("A", "A"), "AB"), (("",), "A")],
)
def test_a_missing_chain_or_a_long_name_renames_no_other_chain(names, letters):
    assert chain_letters(names) == tuple(letters)
