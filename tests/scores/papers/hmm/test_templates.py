import shutil
from dataclasses import replace

import numpy as np
import pytest

from qa_gui.cli.main import main
from qa_gui.errors import InputError
from qa_gui.io.writing import pdb_text
from qa_gui.scores.papers.hmm.library import build_library, open_library
from qa_gui.scores.papers.hmm.templates import train_for_target
from qa_gui.scores.subject import Context, Subject
from qa_gui.storage.resources import read_arrays, write_arrays
from qa_gui.structure.residues import CB
from tests.small_pools import score_of


@pytest.fixture(scope="module")
def folder(tmp_path_factory, fixtures, protein):
    """The target as a homodimer, a homologue with every third residue changed, two strangers and a bad file."""
    folder = tmp_path_factory.mktemp("templates")
    for name in ("1a7g_dimer.pdb", "1a8o.pdb", "4zhl.pdb"):
        shutil.copy(fixtures / name, folder)
    types = np.where(np.arange(len(protein)) % 3 == 1, (protein.types == 0) * 15, protein.types).astype(np.int8)
    (folder / "more").mkdir()
    homologue = replace(protein, types=types, present=protein.present & (np.arange(14) <= CB))
    (folder / "more" / "kin.pdb").write_text(pdb_text(homologue))
    (folder / "bad.pdb").write_bytes(b"\0\1\2")
    return folder


@pytest.fixture(scope="module")
def library(folder, tmp_path_factory):
    path = tmp_path_factory.mktemp("library") / "templates.npz"
    build_library(folder, path, None)
    return path


def test_the_command_indexes_each_sequence_once_and_names_a_bad_file(folder, tmp_path, capsys):
    assert main(["library", str(folder), "--out", str(tmp_path / "mine"), "--priors", "builtin"]) == 0
    printed = capsys.readouterr()
    assert "Indexed 4 chains" in printed.out
    assert "skipped bad.pdb" in printed.err
    names = set(open_library(tmp_path / "mine")[0].names)
    assert names == {"1a7g_dimer.pdb:A", "1a8o.pdb:A", "4zhl.pdb:U", "more/kin.pdb:A"}


def test_the_command_compares_numbers_of_states_by_bic(folder, tmp_path, capsys):
    assert (
        main(["library", str(folder), "--out", str(tmp_path / "mine"), "--priors", "builtin", "--bic", "2", "60"]) == 0
    )
    few, many = capsys.readouterr().out.splitlines()[-2:]
    assert few.split()[:2] == ["2", "states:"]
    assert few.endswith("(best)")
    assert float(few.split()[3]) < float(many.split()[3])


def test_only_homologues_are_trained_on_and_close_ones_can_be_left_out(library, context):
    hits = train_for_target(context.target, context.priors, library).hits
    assert [hit.name for hit in hits] == ["1a7g_dimer.pdb:A", "more/kin.pdb:A"]
    assert [hit.identity for hit in hits] == pytest.approx([1, 2 / 3], abs=0.02)
    distant = train_for_target(context.target, context.priors, library, max_identity=0.7)
    assert distant.hits == hits[1:]
    assert "199 default chains and 1 homologue" in distant.summary
    assert "1 above 70% identity left out" in distant.summary


def test_without_a_homologue_the_shipped_hmm_serves(library, context):
    training = train_for_target(context.target, context.priors, library, max_identity=0.3)
    assert training.hmm is None
    assert "no homologue" in training.summary


def test_training_raises_the_natives_score_alike_from_a_folder_or_its_library(folder, library, protein, context):
    trained = [train_for_target(context.target, context.priors, source) for source in (folder, library)]
    from_folder, from_library, shipped = (
        score_of("hmm_z", Subject(protein, Context(context.target, {"priors": context.priors, "hmm": hmm}))).total
        for hmm in (trained[0].hmm, trained[1].hmm, None)
    )
    assert from_folder == pytest.approx(from_library, abs=0.2)
    assert from_folder > shipped + 10
    assert trained[0].problems[0].startswith("bad.pdb: ")


def test_a_library_of_format_1_still_opens(tmp_path):
    arrays = {
        "triplets": np.ones((3, 3), np.float16),
        "environments": np.array([0, 4, 8], np.int8),
        "linked": np.array([False, True, False]),
        "profile": np.full((3, 20), 0.05, np.float16),
        "indel": np.zeros(3, np.float16),
    }
    np.savez(tmp_path / "old.npz", template_library=1, profile_kind="esm", names="a:A\0b:B", sequences="MK V", **arrays)
    library, _ = open_library(tmp_path / "old.npz")
    assert (library.names, library.sequences) == (("a:A", "b:B"), ("MK", "V"))
    assert list(library.chain(1).environments) == [8]


@pytest.mark.parametrize(
    ("change", "cause"), [({"template_library": 99}, "later release"), ({"sequences": "MKV"}, "damaged")]
)
def test_a_library_that_cannot_be_read_is_explained(library, tmp_path, change, cause):
    write_arrays(tmp_path / "changed.npz", read_arrays(library) | change)
    with pytest.raises(InputError, match=cause):
        open_library(tmp_path / "changed.npz")


def test_a_cut_library_and_an_empty_or_absent_folder_are_explained(library, tmp_path):
    with pytest.raises(InputError, match="holds no protein structure"):
        open_library(tmp_path)
    with pytest.raises(InputError, match="no such library"):
        open_library(tmp_path / "absent")
    (tmp_path / "cut.npz").write_bytes(library.read_bytes()[:3000])
    with pytest.raises(InputError, match="damaged"):
        open_library(tmp_path / "cut.npz")


def test_indexing_never_overwrites_a_file_that_is_not_a_library(folder):
    before = (folder / "1a8o.pdb").read_bytes()
    with pytest.raises(InputError, match="not overwritten"):
        build_library(folder, folder / "1a8o.pdb", None)
    assert (folder / "1a8o.pdb").read_bytes() == before
