"""Files of many models: Quiver, BinaryCIF and trajectories."""

import gzip
import sys
from dataclasses import replace

import numpy as np
import pytest
from biotite.structure import stack
from biotite.structure.io import load_structure, save_structure

from qa_gui.errors import InputError
from qa_gui.io import scan
from qa_gui.io.reading import input_files
from qa_gui.io.writing import pdb_text
from qa_gui.matching.pools import read_pools

WATER = "HETATM 9002  O   HOH W   1       5.000   2.000   3.000  1.00 21.00           O\n"


@pytest.fixture
def frames(complex_model, save):
    """Three, each moved 1 Å further."""
    atoms = load_structure(save("source/m.pdb", pdb_text(complex_model).replace("END\n", WATER)))
    frames = stack([atoms] * 3)
    frames.coord += np.arange(3)[:, None, None]
    return frames


def assert_frames(pool, name, model, tolerance):
    entries = [entry for entry in pool.entries if entry.name.startswith(name)]
    assert [entry.name for entry in entries] == [f"{name}#{number}" for number in (1, 2, 3)] and not pool.problems
    for shift, entry in enumerate(entries):
        np.testing.assert_allclose(entry.model.xyz[model.present], model.xyz[model.present] + shift, atol=tolerance)
        np.testing.assert_array_equal(entry.model.chain, model.chain)


def test_quiver_models_have_their_tags_and_scores(complex_model, save):
    texts = [pdb_text(replace(complex_model, xyz=complex_model.xyz + shift)).removesuffix("END\n") for shift in (0, 1)]
    text = f"QV_TAG d_1\nQV_SCORE d_1 ddg=-40|pae=6.5\n{texts[0]}QV_TAG empty\nQV_TAG d_2\n{texts[1]}"
    (pool,) = read_pools([save("all.qv", text)], columns=[save("table.tsv", "tag\tsc\nd_2\t0.7\n")])
    assert {entry.name: entry.columns for entry in pool.entries} == {
        "all.qv/d_1": {"ddg": -40, "pae": 6.5},
        "all.qv/d_2": {"sc": 0.7},
    }
    assert len(pool.target.sequences) == 2 and pool.problems[0].cause.startswith("empty: ")


@pytest.mark.parametrize("name", ["all.bcif", "all.bcif.gz"])
def test_binary_cif(name, frames, complex_model, save, tmp_path):
    save_structure(tmp_path / "all.bcif", frames)
    save("all.bcif.gz", gzip.compress((tmp_path / "all.bcif").read_bytes()))
    assert_frames(read_pools([tmp_path / name])[0], name, complex_model, 1e-3)


@pytest.mark.parametrize("name", ["run.xtc", "run.dcd"])
@pytest.mark.parametrize("topology", ["run.pdb", "start.gro", "start.cif"])
def test_trajectory_takes_the_topology_that_fits(name, topology, frames, complex_model, monomer, save, tmp_path):
    save("a_different_one.pdb", monomer)
    frames.res_id = np.cumsum(frames.atom_name == "N") + 300 * (frames.chain_id == "P")
    frames.ins_code[:] = ""
    save_structure(tmp_path / topology, frames[0])
    save_structure(tmp_path / name, frames)
    (pool,) = read_pools([tmp_path / name])
    assert_frames(pool, name, complex_model, 0.01)
    assert pool.entries[0].plddt is None and tmp_path / topology in input_files([tmp_path / name])


def test_molecules_that_cross_the_periodic_box_are_made_whole(frames, complex_model, tmp_path):
    save_structure(tmp_path / "run.pdb", frames[0])
    frames.box = np.tile(np.eye(3) * 90, (3, 1, 1))
    frames.coord = (frames.coord - complex_model.ca.mean(axis=0)) % 90
    save_structure(tmp_path / "run.xtc", frames)
    for entry in read_pools([tmp_path / "run.xtc"])[0].entries:
        np.testing.assert_allclose(
            entry.model.ca - entry.model.ca[0], complex_model.ca - complex_model.ca[0], atol=0.03
        )


def test_missing_topology_is_named(frames, monomer, save, tmp_path):
    save_structure(tmp_path / "run.dcd", frames)
    save("run.pdb", monomer)
    with pytest.raises(InputError, match=r"needs a topology.* 2,0\d\d atoms.*run\.pdb has 6\d\d"):
        read_pools([tmp_path / "run.dcd"])


@pytest.mark.parametrize("name", ["run.xtc", "run.dcd", "run.bcif"])
def test_missing_extra_is_named(name, frames, tmp_path, monkeypatch):
    save_structure(tmp_path / name, frames)
    for module in ("xtc", "dcd", "pdbx"):
        monkeypatch.setitem(sys.modules, f"biotite.structure.io.{module}", None)
    with pytest.raises(InputError, match="the extra 'ensembles'"):
        read_pools([tmp_path / name])


@pytest.mark.parametrize("name", ["run.xtc", "run.dcd", "run.bcif"])
@pytest.mark.parametrize("share", [0.001, 0.5])
def test_file_that_is_cut_off_does_not_stop_the_pool(name, share, frames, tmp_path):
    save_structure(tmp_path / "source" / name, frames)
    content = (tmp_path / "source" / name).read_bytes()
    (tmp_path / "source" / name).write_bytes(content[: int(len(content) * share)])
    (pool,) = read_pools([tmp_path / "source"])
    assert pool.entries[0].name == "m.pdb" and [each.name for each in pool.problems] == [name]


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_long_file_is_opened_for_its_models_once_and_its_progress_is_known(pack, monomer, save, monkeypatch):
    texts = (pdb_text(replace(monomer.take(np.arange(3)), xyz=monomer.xyz[:3] + shift)) for shift in range(400))
    path = save("all.pdb" if pack is bytes else "all.pdb.gz", pack("".join(texts).encode()))
    opened, totals, open_file = [], [], scan.open_file
    monkeypatch.setattr(scan, "open_file", lambda path: opened.append(path) or open_file(path))
    models = scan.scan_paths([path], lambda _, done, total: totals.append(total)).models
    assert len(models) == 400 and len(opened) == 1 and totals[250] == pytest.approx(400, abs=5)
