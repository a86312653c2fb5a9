import shutil

import pytest

from qa_gui.errors import InputError
from qa_gui.io.parsing import read_model
from qa_gui.pipeline.revise import groups_with_settings
from qa_gui.pipeline.run import assess, assess_groups
from qa_gui.project.opening import open_paths
from qa_gui.project.project import Project, save_project
from tests.small_pools import FIXTURES, MODELS, NATIVE, OFFLINE, assert_same_scores, copy_models

SETTINGS = OFFLINE.replace(scores=("hmm_z",))


@pytest.fixture
def two_proteins(tmp_path):
    """Two models of 72 residues, and one of another protein, numbered from 151."""
    shutil.copy(FIXTURES / "1a8o.pdb", copy_models(tmp_path / "pool", MODELS[:2]))
    return [tmp_path / "pool"]


def misfits(group):
    return [problem.cause.split()[1] for problem in group.problems if "not used for this group" in problem.cause]


def test_a_group_goes_without_what_does_not_fit_it_in_a_new_run_as_in_a_revision(two_proteins, tmp_path):
    sequence = read_model(NATIVE).sequence
    (tmp_path / "family.a3m").write_text(f">target\n{sequence}\n>relative\nAAAAA{sequence[5:]}\n")
    changes = {"profile": tmp_path / "family.a3m", "region": "10-20"}
    plain = assess_groups(two_proteins, SETTINGS)
    revised = groups_with_settings(plain, changes)
    for first, other in (revised, assess_groups(two_proteins, SETTINGS.replace(**changes))):
        assert first.priors.overrides and "region" in first.values and not misfits(first)
        assert sorted(misfits(other)) == ["profile", "region"]
        assert_same_scores(other, plain[1])
    assert misfits(groups_with_settings(revised, {"region": None})[1]) == ["profile"]


def test_a_native_that_only_the_models_set_apart_match_is_refused(two_proteins):
    with pytest.raises(InputError, match="not of the largest group"):
        assess(two_proteins, SETTINGS.replace(native=FIXTURES / "1a8o.pdb"))


def test_a_sequence_given_to_a_project_of_several_leaves_one_group(two_proteins, tmp_path):
    project = save_project(Project(tuple(assess_groups(two_proteins, SETTINGS))), tmp_path / "work")
    (tmp_path / "other.fasta").write_text(read_model(FIXTURES / "1a8o.pdb").sequence)
    (group,) = open_paths([project], {"sequence": tmp_path / "other.fasta"}).groups
    assert [entry.name for entry in group.entries] == ["1a8o.pdb"]
    groups = open_paths([project], {}).groups
    (group,) = groups_with_settings(groups, {"sequence": tmp_path / "other.fasta"}, chosen=1)
    assert len(group) == 1


def test_a_project_of_several_takes_a_native_that_fits_only_a_smaller_group(two_proteins, tmp_path):
    project = save_project(Project(tuple(assess_groups(two_proteins, SETTINGS))), tmp_path / "work")
    first, other = open_paths([project], {"native": shutil.copy(FIXTURES / "1a8o.pdb", tmp_path)}).groups
    assert first.native is None and other.values["gdt_ts"] == pytest.approx([1])
    with pytest.raises(InputError, match="not that of the models"):
        open_paths([project], {"native": FIXTURES / "4zhl.pdb"})
