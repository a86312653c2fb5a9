"""Bad files are named with their cause, limits hold, and no input raises anything but `InputError`."""

import gzip
import io
import json
import os
import shutil
import subprocess
import sys
import tarfile
import zipfile
from contextlib import suppress
from dataclasses import replace

import gemmi
import numpy as np
import pytest

from qa_gui.errors import InputError
from qa_gui.io import limits
from qa_gui.io.confidences import load_pae
from qa_gui.io.writing import format_pdb, pdb_text, to_gemmi
from qa_gui.matching.pools import read_pools
from qa_gui.structure.extras import extras_from_arrays, extras_to_arrays


def cif_of(text):
    return gemmi.read_pdb_string(text).make_mmcif_document().as_string()


def with_x(text, field):
    at = text.index("  CA  ILE") + 19
    return text[:at] + field + text[at + 8 :]


FAULTS = {
    "empty.pdb": (lambda text: "", "empty"),
    "server_TS1": (lambda text: "PFRMAT TS\nEND\n", "no ATOM records"),
    "binary.pdb": (lambda text: bytes(range(256)) * 9, "binary"),
    "hole.pdb": (lambda text: text[:9000] + "\0" * 900 + text[9900:], "damaged"),
    "cut.pdb": (lambda text: text[: 79 * 100 + 41], "truncated"),
    "cut_b.pdb": (lambda text: text[: 79 * 100 + 63], "truncated"),
    "cut_early.pdb": (lambda text: text[: 79 * 100 + 2], "truncated"),
    "cut.cif": (lambda text: cif_of(text)[:-4020], "truncated"),
    "cut.pdb.gz": (lambda text: gzip.compress(text.encode())[:-300], "truncated"),
    "cut.zip": (lambda text: b"PK\3\4" + text.encode(), "damaged"),
    "cut.tgz": (lambda text: gzip.compress(text.encode()), "damaged"),
    "nan.pdb": (lambda text: with_x(text, "     nan"), "nan"),
    "stars.pdb": (lambda text: with_x(text, "********"), "not three numbers"),
    "shifted.pdb": (lambda text: text.replace("ILE A", "ILE  A"), "columns 31 to 54"),
    "nan.cif": (lambda text: cif_of(with_x(text, " 777.777")).replace("777.777", "nan"), "NaN"),
    "one_point.pdb": (lambda text: "\n".join(line[:30] + "   0.000" * 3 for line in text.splitlines()[:-2]), "overlap"),
    "water.pdb": (lambda text: "HETATM    1  O   HOH A   1       5.000   2.000   3.000\n", "no protein"),
    "ligand.cif": (lambda text: "data_x\n_chem_comp.id ATP\n", "no atom_site"),
}


@pytest.mark.parametrize("name", FAULTS)
def test_bad_file_is_listed_with_its_cause_and_the_rest_are_read(name, monomer, save, tmp_path):
    damage, cause = FAULTS[name]
    save("good.pdb", monomer)
    save(name, damage(pdb_text(monomer)))
    (pool,) = read_pools([tmp_path])
    (problem,) = pool.problems
    assert [entry.name for entry in pool.entries] == ["good.pdb"]
    assert (problem.name, problem.ranked) == (name, False)
    assert cause in problem.cause and "\n" not in problem.cause


def test_few_overlapping_atoms_are_left_out_and_reported(monomer, save):
    xyz = monomer.xyz.copy()
    xyz[10:13] = 0
    (pool,) = read_pools([save("m.pdb", replace(monomer, xyz=xyz))])
    np.testing.assert_array_equal(pool.entries[0].model.number, np.delete(monomer.number, [10, 11, 12]))
    assert pool.problems[0].ranked and "overlap" in pool.problems[0].cause and "301" in pool.problems[0].cause


def test_file_cut_between_two_lines_is_ranked_with_a_warning(monomer, save):
    (pool,) = read_pools([save("m.pdb", pdb_text(monomer)[: 79 * 101])])
    assert pool.problems[0].ranked and "truncated" in pool.problems[0].cause


def test_zip_member_that_runs_past_the_end_is_a_problem(monomer, save, tmp_path):
    save("good.pdb", monomer)
    with zipfile.ZipFile(tmp_path / "short.zip", "w") as archive:
        archive.writestr("m.pdb", "ATOM")
        archive.infolist()[0].compress_size = archive.infolist()[0].file_size = 9000
    (problem,) = read_pools([tmp_path])[0].problems
    assert problem.name == "short.zip/m.pdb" and "truncated" in problem.cause


def test_pipe_and_broken_link_are_problems_and_do_not_hang(monomer, save, tmp_path):
    save("good.pdb", monomer)
    os.mkfifo(tmp_path / "pipe.pdb")
    (tmp_path / "link.pdb").symlink_to(tmp_path / "gone")
    assert [problem.name for problem in read_pools([tmp_path])[0].problems] == ["link.pdb", "pipe.pdb"]


def test_paths_with_no_model_say_so(tmp_path):
    with pytest.raises(InputError, match="no PDB, mmCIF or CASP model"):
        read_pools([tmp_path])
    with pytest.raises(InputError, match="gone: there is no such file"):
        read_pools([tmp_path / "gone"])


@pytest.mark.parametrize(
    ("limit", "value"), [("ATOMS", 500), ("RESIDUES", 50), ("MODELS", 2), ("FILES", 2), ("MODEL_LINES", 500)]
)
def test_past_a_limit_reading_is_refused(limit, value, monomer, save, tmp_path, monkeypatch):
    for name in "abc":
        save(f"{name}.pdb", monomer)
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(InputError, match=f"limit of {value}"):
        read_pools([tmp_path])


def test_long_file_of_too_many_models_is_refused_before_they_are_parsed(monomer, save, monkeypatch):
    monkeypatch.setattr(limits, "MODELS", 2000)
    seen, path = [], save("all.pdb", pdb_text(monomer.take(np.arange(3))) * 2001)
    with pytest.raises(InputError, match="more models than the limit"):
        read_pools([path], mapper=lambda work, pieces: (seen.append(piece) or work(piece) for piece in pieces))
    assert 0 < len(seen) <= 200


@pytest.mark.skipif(sys.platform != "linux", reason="the memory cap is set with RLIMIT_AS")
def test_huge_files_and_bombs_are_refused_under_a_memory_cap(monomer, save, tmp_path):
    text = pdb_text(monomer).encode()
    save("good.pdb", text)
    save("bomb.pdb.gz", gzip.compress(b"REMARK" + b" " * 10**6) * 4000)
    save("lines.pdb", b"REMARK" + b"\n" * 20 * 10**6)
    for name, start, size in [
        ("vast.pdb", text, 20 * 10**9),
        ("long.pdb", text, 10**10),
        ("long.cif", b"data_x\n" + text, 10**10),
    ]:
        os.truncate(save(name, start), size)
    with zipfile.ZipFile(tmp_path / "bomb.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.pdb", b" " * 40 * 10**6)
    for name, kind in [("bomb.tgz", tarfile.REGTYPE), ("long_name.tgz", tarfile.GNUTYPE_LONGNAME)]:
        header = tarfile.TarInfo("a.log")
        header.size, header.type = 4 * 10**9, kind
        save(name, gzip.compress(header.tobuf()) + gzip.compress(bytes(10**6)) * 4000)
    script = (
        "import json, pathlib, resource, sys\n"
        "from qa_gui.matching.pools import read_pools\n"
        "resource.setrlimit(resource.RLIMIT_AS, (10**9, 10**9))\n"
        "(pool,) = read_pools([pathlib.Path(sys.argv[1])])\n"
        "print(json.dumps({problem.name: problem.cause for problem in pool.problems}))"
    )
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1", "PYTHONPATH": os.pathsep.join(sys.path)}
    causes = json.loads(subprocess.check_output([sys.executable, "-c", script, tmp_path], env=environment))
    assert len(causes) == 8 and all("limit" in cause for cause in causes.values()), causes


def mutate(content, rng):
    content = bytearray(content)
    for _ in range(rng.integers(1, 5)):
        at, size = rng.integers(len(content) + 1), rng.geometric(0.1)
        words = [
            b"\n",
            b"TER\n",
            b"\nMODEL\n",
            b"\nEND\n",
            b"-",
            b"9" * 12,
            b"?",
            b".",
            b"'",
            b'"',
            b",",
            b"nan",
            b"\xff",
        ]
        match rng.integers(6):
            case 0:
                del content[at : at + size]
            case 1:
                content[at:at] = content[rng.integers(len(content) + 1) :][: size * 20]
            case 2:
                content[at : at + 1] = rng.bytes(1)
            case 3:
                word = words[rng.integers(len(words))]
                content[at : at + len(word)] = word
            case 4:
                content[at:at] = words[rng.integers(len(words))]
            case _:
                content = content[:at] if rng.random() < 0.3 else content
    return bytes(content)


@pytest.mark.parametrize(
    "name",
    [
        "x.pdb",
        "x.cif",
        "x.zip",
        "x.tar",
        "x.tar.gz",
        "table.csv",
        "score.sc",
        "confidence_j_model_0.json",
        "pae_j_model_0.npz",
        "ranking_debug.json",
    ],
)
def test_fuzzed_file_gives_sound_models_or_a_message(name, monomer, save, tmp_path):
    small = monomer.take(np.arange(14))
    text, pae = pdb_text(small), io.BytesIO()
    np.savez(pae, pae=np.ones((14, 14), np.float32))
    save("source/m.pdb", text)
    save("pool/j_model_0.pdb", text)
    save("pool/ranked_0.pdb", text)
    seeds = {
        "x.pdb": text.encode(),
        "x.cif": cif_of(text).encode(),
        "table.csv": b'model,energy,note\nj_model_0.pdb,-1.5,"a, b"\nranked_0,2,\n',
        "score.sc": b"SEQUENCE: \nSCORE: total rms description\nSCORE: -9.0 4.0 j_model_0\n",
        "confidence_j_model_0.json": b'{"ptm": 0.75, "iptm": 5e-1}',
        "pae_j_model_0.npz": pae.getvalue(),
        "ranking_debug.json": b'{"order": ["a"], "iptm": {"a": 0.5}, "iptm+ptm": {"a": 0.6}}',
    }
    if name not in seeds:
        packing = {"x.zip": "zip", "x.tar": "tar", "x.tar.gz": "gztar"}[name]
        seeds[name] = (
            tmp_path / shutil.make_archive(str(tmp_path / "seed"), packing, tmp_path / "source")
        ).read_bytes()
    rng = np.random.default_rng(0)
    for _ in range(60):
        path = save(f"pool/{name}", mutate(seeds[name], rng))
        try:
            pools = read_pools([tmp_path / "pool"], columns=[path] if name == "table.csv" else [])
        except InputError as error:
            assert str(error).startswith("table.csv: ")
            continue
        assert {"j_model_0.pdb", "ranked_0.pdb"} <= {entry.name for pool in pools for entry in pool.entries}
        for pool in pools:
            for entry in pool.entries:
                model = entry.model
                assert np.isfinite(model.xyz).all() and (np.diff(model.position) > 0).all()
                assert (model.types == pool.target.types[model.position]).all() and (model.types >= 0).all()
                (extras,) = extras_from_arrays(extras_to_arrays([entry.extras]), [model])
                assert format_pdb(to_gemmi(replace(entry, extras=extras).structure)).count("\n") > model.present.sum()
                with suppress(InputError):
                    load_pae(entry)
