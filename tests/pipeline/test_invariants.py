"""No score depends on how a pool happens to be written."""

import gemmi
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from qa_gui.lessons.activity import with_only_tracks
from qa_gui.pipeline.run import assess
from tests.small_pools import MODELS, NATIVE, OFFLINE, assert_same_scores, demo, write_dimers

# Ranks jump by a whole step when two nearly equal scores swap, and so does a count at its threshold.
STEPPED = ("rank_best", "rank_q1", "rank_median", "rank_q3", "rank_worst", "r_top")


def moved(structure, rng):
    rotation = gemmi.Mat33(Rotation.random(random_state=rng).as_matrix().tolist())
    structure[0].transform_pos_and_adp(gemmi.Transform(rotation, gemmi.Vec3(*rng.uniform(-200, 200, 3))))


def renumbered(structure, rng):
    offset = int(rng.integers(-40, 900))
    for chain, name in zip(structure[0], rng.permutation(list("KQXb")), strict=False):
        chain.name = name
        for residue in chain:
            residue.seqid.num += offset


def with_hydrogens(structure, rng):
    for residue in (residue for chain in structure[0] for residue in chain if residue.find_atom("CA", "*")):
        hydrogen = residue["CA"][0].clone()
        hydrogen.name, hydrogen.element = "HA", gemmi.Element("H")
        hydrogen.pos += gemmi.Position(*rng.normal(0, 0.6, 3))
        residue.add_atom(hydrogen)


def chains_reversed(structure, rng):
    chains = [chain.clone() for chain in structure[0]]
    del structure[0][:]
    for chain in chains[:: rng.choice([-1, -1, 1])]:
        structure[0].add_chain(chain)


def rewritten(paths, folder, changes, seed):
    """Assesses the changed files under names in another order, half of them as mmCIF. Returns that order too."""
    rng = np.random.default_rng(seed)
    order = rng.permutation(len(paths))
    folder.mkdir(exist_ok=True)
    for place, path in zip(order, paths, strict=True):
        structure = gemmi.read_structure(str(path))
        for change in changes:
            change(structure, rng)
        structure.setup_entities()
        text = structure.make_mmcif_document().as_string() if place % 2 else structure.make_pdb_string()
        (folder / f"{place} ü.{'cif' if place % 2 else 'PDB'}").write_text(text)
    return assess([folder], OFFLINE), order


@pytest.mark.parametrize("seed", range(2))
def test_names_order_numbering_hydrogens_and_format_change_nothing(tmp_path, seed):
    found, order = rewritten(MODELS, tmp_path, [renumbered, with_hydrogens], seed)
    assert_same_scores(found, demo(), order, tolerance=1e-6)


@pytest.mark.parametrize("seed", range(2))
def test_rotation_and_translation_change_only_the_rounding(tmp_path, seed):
    found, order = rewritten(MODELS, tmp_path, [moved], seed)
    assert_same_scores(found, demo(), order, skip=STEPPED, tolerance=0.015)


def test_renaming_and_reordering_identical_chains_changes_no_total(tmp_path):
    paths = sorted(write_dimers(tmp_path / "made").glob("*.pdb"))
    expected, order = rewritten(paths, tmp_path / "plain", [], 0)
    found, _ = rewritten(paths, tmp_path / "changed", [chains_reversed, renumbered], 0)
    of_one_chain = [column.name for column in expected.columns if column.name.startswith(("chain_", "interface_"))]
    assert_same_scores(found, with_only_tracks(expected, {}), skip=(*STEPPED, "f_top", *of_one_chain), tolerance=0.01)
    assert (found.values["rank"][order] == expected.values["rank"][order]).all()


def test_threads_and_a_native_change_nothing():
    found = assess(MODELS, OFFLINE.replace(jobs=3, native=NATIVE))
    assert_same_scores(found, demo(), tolerance=1e-6)
    assert found.values["gdt_ts"].max() > 0.9
