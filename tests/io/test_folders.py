"""Folders, archives, files of many models, and the names that their models get."""

import gzip
import io
import os
import shutil
import tarfile
import zipfile
from dataclasses import replace

import gemmi
import numpy as np
import pytest

from qa_gui.errors import Cancelled
from qa_gui.io import scan
from qa_gui.io.formats import pdb as pdb_format
from qa_gui.io.reading import input_files
from qa_gui.io.writing import pdb_text
from qa_gui.matching.pools import read_pools
from tests.small_pools import NATIVE


def names(paths, **options):
    (pool,) = read_pools(paths, **options)
    return [entry.name for entry in pool.entries]


def ensemble(model, count, opening="MODEL {:8d}\n", closing="ENDMDL\n"):
    texts = (pdb_text(replace(model, xyz=model.xyz + np.float32(index))) for index in range(count))
    return "".join(opening.format(index + 1) + text.replace("END\n", closing) for index, text in enumerate(texts))


@pytest.fixture
def folder(monomer, save, tmp_path):
    for shift, name in enumerate(["a/model.pdb", "b/model.pdb", "m10.ENT", "m2.txt", "server_TS1"]):
        save(f"pool/{name}", monomer, shift)
    save("pool/z.pdb.gz", gzip.compress(pdb_text(monomer).encode()))
    for name in ["run.log", "plot.png", "config.json", "README", ".hidden.pdb", "__MACOSX/a/model.pdb", "done.txt"]:
        save(f"pool/{name}", b"\x89\0 something else")
    return tmp_path / "pool"


@pytest.mark.parametrize("packing", [None, "zip", "tar", "gztar", "xztar"])
def test_folder_or_its_archive_gives_its_models_and_no_problems(packing, folder, tmp_path):
    path = tmp_path / shutil.make_archive(str(tmp_path / "packed"), packing, folder) if packing else folder
    (pool,) = read_pools([path])
    assert [each.name for each in pool.entries] == [
        "a/model.pdb",
        "b/model.pdb",
        "m2.txt",
        "m10.ENT",
        "server_TS1",
        "z.pdb.gz",
    ]
    assert [each.copy_of for each in pool.entries] == [""] * 5 + ["a/model.pdb"]
    assert not pool.problems and "done.txt" in pool.notes[0]
    assert all(len(entry.structure.row) == 82 for entry in pool.entries)


def test_several_paths_add_only_the_parents_that_tell_them_apart(monomer, save, tmp_path):
    first, second, third = (save(name, monomer) for name in ("x/run/m.pdb", "y/run/m.pdb", "z/other.pdb"))
    assert names([first, third]) == ["m.pdb", "other.pdb"]
    assert names([first.parent, second, third.parent]) == ["other.pdb", "x/run/m.pdb", "y/run/m.pdb"]


def test_file_reached_twice_is_read_once(monomer, save, tmp_path):
    path = save("pool/sub/m.pdb", monomer)
    (path.parent / "loop").symlink_to(tmp_path / "pool")
    assert names([path, tmp_path / "pool", path.parent, tmp_path / "pool"]) == ["sub/m.pdb"]
    assert input_files([path, tmp_path / "pool"]) == [path]


def test_name_that_is_not_utf8_can_be_written(monomer, save, tmp_path):
    save(os.fsdecode(b"caf\xe9.pdb"), monomer)
    assert names([tmp_path]) == ["caf?.pdb"]


@pytest.mark.parametrize(("opening", "closing"), [("MODEL {:8d}\n", "ENDMDL\n"), ("MODEL {}\n", ""), ("", "END\n")])
@pytest.mark.parametrize("packed", [False, True])
def test_each_model_of_a_long_file_is_a_row(opening, closing, packed, monomer, save, monkeypatch):
    monkeypatch.setattr(pdb_format, "_CHUNK", 1000)
    text = ensemble(monomer, 6, opening, closing).encode()
    (pool,) = read_pools([save("all.gz", gzip.compress(text)) if packed else save("all", text)])
    assert [entry.name.partition("#")[2] for entry in pool.entries] == list("123456")
    for index, entry in enumerate(pool.entries):
        np.testing.assert_allclose(entry.model.ca, monomer.ca + index, atol=1e-3)
        assert entry.structure.row.tolist() == list(range(82))


def test_each_model_of_an_mmcif_file_is_a_row(monomer, save):
    text = gemmi.read_pdb_string(ensemble(monomer, 3)).make_mmcif_document().as_string()
    (pool,) = read_pools([save("all.cif", text)])
    assert [entry.name for entry in pool.entries] == ["all.cif#1", "all.cif#2", "all.cif#3"]
    assert pool.entries[2].structure.xyz[1, 0] == pytest.approx(monomer.ca[0, 0] + 2, abs=1e-3)


def test_bad_model_does_not_stop_the_rest_of_its_file(monomer, save):
    text = ensemble(monomer, 3).replace(f"{monomer.ca[5, 0] + 1:8.3f}{monomer.ca[5, 1] + 1:8.3f}", "     nan" * 2)
    (pool,) = read_pools([save("all.pdb", text)])
    assert [entry.name for entry in pool.entries] == ["all.pdb#1", "all.pdb#3"]
    assert [problem.name for problem in pool.problems] == ["all.pdb#2"]


def test_archive_writes_nothing_and_follows_no_link(monomer, tmp_path):
    content, path = pdb_text(monomer).encode(), tmp_path / "in" / "models.tar"
    path.parent.mkdir()
    with tarfile.open(path, "w") as archive:
        for name in ("../up.pdb", f"{tmp_path}/absolute.pdb"):
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
        link = tarfile.TarInfo("link.pdb")
        link.type, link.linkname = tarfile.SYMTYPE, "../up.pdb"
        archive.addfile(link)
    (pool,) = read_pools([path])
    assert len(pool.entries) == 2 and not any(entry.name.startswith(("/", ".")) for entry in pool.entries)
    assert [problem.name for problem in pool.problems] == ["link.pdb"]
    assert sorted(tmp_path.rglob("*")) == [path.parent, path]


def test_archive_in_a_folder_lends_its_name(monomer, tmp_path):
    with zipfile.ZipFile(tmp_path / "run.zip", "w") as archive:
        archive.writestr("sub\\m.pdb", pdb_text(monomer))
        archive.writestr("inner.zip", b"PK")
    (pool,) = read_pools([tmp_path])
    assert [entry.name for entry in pool.entries] == ["run.zip/sub/m.pdb"]
    assert "unpack the outer" in pool.problems[0].cause


def test_models_share_the_arrays_that_are_equal(folder):
    first, second = (entry.model for entry in read_pools([folder])[0].entries[:2])
    assert all(getattr(first, name) is getattr(second, name) for name in ("present", "types", "position", "number"))


def test_reading_reports_each_model_and_can_be_cancelled(monomer, save):
    seen = []

    def noting(work, pieces):
        return (seen.append(piece.index) or work(piece) for piece in pieces)

    def cancel_after_two(stage, done, total):
        assert 0 <= done <= total
        if len(seen) == 2:
            raise Cancelled

    with pytest.raises(Cancelled):
        read_pools([save("all.pdb", ensemble(monomer, 5))], progress=cancel_after_two, mapper=noting)
    assert seen == [0, 1]


def test_the_first_models_of_a_large_pool_come_once_and_leave_the_whole_as_it_is(monomer, save, monkeypatch):
    path, firsts = save("all.pdb", ensemble(monomer, 6)), []
    expected = names([path], on_first=firsts.append)
    assert not firsts
    monkeypatch.setattr(scan, "_FIRST_BYTES", 2.5 * len(pdb_text(monomer)))
    assert names([path], on_first=firsts.append) == expected
    assert [[entry.name for entry in pool.entries] for pool in firsts] == [expected[:2]]


def test_first_models_of_another_protein_do_not_stop_the_reading(monomer, save, tmp_path, monkeypatch):
    save("a.pdb", NATIVE.read_text())
    save("b.pdb", monomer)
    monkeypatch.setattr(scan, "_FIRST_BYTES", 1)
    assert names([tmp_path], sequence=[monomer.sequence], on_first=pytest.fail) == ["b.pdb"]
