"""Comparing models with a native that is an assembly, lacks chains, or lies among them."""

from dataclasses import replace

import numpy as np
import pytest

from qa_gui import api
from qa_gui.io.writing import pdb_text
from qa_gui.pipeline.headline import verdict
from qa_gui.structure.docking import InterfaceDockQ, weakest_dockq
from tests.small_pools import FIXTURES, MODELS, NATIVE, OFFLINE, demo, write_dimers
from tests.structure.shapes import assemble, chains_of, fixture, jittered, shifted

QUICK = {"scores": "dfire", "cache": False, "jobs": 1}


@pytest.fixture
def save(tmp_path):
    def write(name, content):
        (tmp_path / name).write_text(content if isinstance(content, str) else pdb_text(content))
        return tmp_path / name

    return write


def as_models(chains):
    texts = [pdb_text(replace(chain, chain=chain.chain * 0, chain_names=("A",))) for chain in chains]
    return "".join(f"MODEL {at:8}\n" + text.replace("END\n", "ENDMDL\n") for at, text in enumerate(texts, 1))


def test_an_assembly_file_is_one_native(tmp_path, save):
    pool = write_dimers(tmp_path / "pool")
    native = save("native.pdb1", as_models(chains_of(fixture("1a7g_dimer"))))
    found, expected = (api.rank(pool, native=path, **QUICK) for path in (native, FIXTURES / "1a7g_dimer.pdb"))
    for name in ("gdt_ts", "dockq", "weakest_dockq"):
        np.testing.assert_allclose(found.values[name], expected.values[name], atol=1e-3)
    assert found.values["dockq"][2] < 0.02 and "compared_chains" not in found.values


def test_a_native_with_fewer_chains_says_what_was_compared(tmp_path, save):
    """Its further models lie on the first, as in an NMR ensemble, and so are no further chains."""
    native = save("nmr.pdb", as_models([fixture("1a7g"), jittered(fixture("1a7g"), 0.5)]))
    found = api.rank(write_dimers(tmp_path / "pool"), native=native, **QUICK)
    table = api.table(found)
    assert set(table["compared_chains"]) <= {"A", "B"} and (table["compared_share"] == 0.5).all()
    assert np.isnan(table["weakest_dockq"]).all() and any("only 1 of the 2 chains" in note for note in found.notes)


def test_each_interface_has_its_dockq_and_a_misplaced_partner_is_the_weakest(save):
    receptor, peptide = chains_of(fixture("4zhl"))
    third = fixture("1a8o")
    away = receptor.ca.mean(axis=0) - peptide.ca.mean(axis=0)
    third = shifted(third, receptor.ca.mean(axis=0) - third.ca.mean(axis=0) + 30 * away / np.linalg.norm(away))
    on_peptide = shifted(third, peptide.ca.mean(axis=0) - third.ca.mean(axis=0) - 14 * away / np.linalg.norm(away))
    poses = {"native": third, "right": third, "unbound": shifted(third, [200, 0, 0]), "wrong": on_peptide}
    native, *models = (save(f"{n}.pdb", assemble([receptor, peptide, pose])[1]) for n, pose in poses.items())
    found = api.rank(models, native=native, **QUICK)
    rows = api.table(found, "interfaces")
    scores = dict(zip(zip(rows["model"], rows["chain1"], rows["chain2"], strict=True), rows["dockq"], strict=True))
    assert scores["unbound.pdb", "A", "B"] == pytest.approx(1) and scores["unbound.pdb", "A", "C"] < 0.01
    assert scores["wrong.pdb", "B", "C"] == 0 and ("right.pdb", "B", "C") not in scores
    assert found.values["dockq"][:2] == pytest.approx([1, 0.5], abs=0.01)
    assert found.values["weakest_dockq"][:2] == pytest.approx([1, 0], abs=0.01)
    assert "wrong" in verdict(found.take([1])) and "wrong" not in verdict(found.take([0]))


def test_the_weakest_link_passes_over_an_interface_that_is_not_needed():
    def interfaces(*rows):
        return [InterfaceDockQ(chains, 3 * dockq, np.inf, np.inf) for chains, dockq in rows]

    assert weakest_dockq(interfaces(((0, 1), 0.3), ((0, 2), 0.05), ((1, 2), 0.2))) == pytest.approx(0.2)
    assert weakest_dockq(interfaces(((0, 1), 0.3), ((2, 3), 0.25), ((1, 2), 0.1))) == pytest.approx(0.1)
    assert np.isnan(weakest_dockq([]))


def test_copies_that_end_at_other_residues_are_matched_either_way_round(save):
    first = fixture("1a7g")
    second = shifted(first, [22, 0, 0])
    native = save("native.pdb", assemble([first, second.take(np.arange(78))])[1])
    swapped = save("model.pdb", assemble([second, first.take(np.arange(78))])[1])
    lopsided = api.rank(swapped, native=native, **QUICK)
    assert lopsided.values["dockq"][0] > 0.95


def test_an_experimental_structure_among_the_models_has_a_row_and_no_vote():
    found, expected = api.rank([*MODELS, NATIVE], **OFFLINE.as_dict()), demo()
    assert found.values["source"][found.index("native.pdb")] == "Experiment"
    rows = [found.index(entry.name) for entry in expected.entries]
    for name in ("quality", "consensus"):
        np.testing.assert_allclose(found.values[name][rows], expected.values[name], atol=1e-4)


def test_a_homodimers_chains_are_in_the_order_of_their_names(save):
    first, second = chains_of(fixture("1a7g_dimer"))
    for chains in ([first, jittered(second, 0.3)], [jittered(second, 0.3), first]):
        assert api.rank(save("dimer.pdb", assemble(chains)[1]), **QUICK).numbering.chain_names == ("A", "B")
