import numpy as np
import pytest

from qa_gui import api
from qa_gui.cli.main import main
from qa_gui.pipeline.explaining import explain_interface, explain_model
from qa_gui.pipeline.headline import verdict
from tests.experiment_files import telling_links, write_links
from tests.small_pools import MODELS, demo, read_csv, write_dimers


@pytest.fixture(scope="module")
def dimers(tmp_path_factory):
    """The native dimer, then with chain B 3 Å and 60 Å away."""
    return api.rank(write_dimers(tmp_path_factory.mktemp("dimers")), scores="quality", priors="builtin", jobs=1)


def label(pool, position):
    return pool.numbering.label(position).split(":")


def test_links_lift_the_model_that_meets_them_and_its_explanation_shows_their_part(tmp_path):
    pool = demo()
    best, chosen = pool.order[[0, 3]]
    after = api.revise(pool, restraints=write_links(tmp_path / "links.csv", telling_links(pool, chosen, best, 16)))
    assert after.order[0] == chosen == after.values["p_best"].argmax()
    assert after.values["restraints_met"][chosen] == 1
    assert after.values["p_best"].sum() == pytest.approx(1)
    assert "lifts it from rank 4: 100% of restraints met" in verdict(after)
    explanation = explain_model(after, best)
    (part,) = [reason.effect for reason in explanation.reasons if reason.key == "restraints"]
    assert part == pytest.approx(after.values["quality"][best] - pool.values["quality"][best]) and part < 0
    assert explanation.value == pytest.approx(after.values["quality"][best], abs=2e-3)
    assert (after.values["quality_low"] <= after.values["quality"]).all()
    np.testing.assert_array_equal(api.revise(after, restraints=None).values["quality"], pool.values["quality"])


def test_one_violation_does_not_sink_a_model_and_links_that_all_meet_change_nothing(tmp_path):
    pool = demo()
    best, worst = pool.order[[0, -1]]
    after = api.revise(pool, restraints=write_links(tmp_path / "one.csv", telling_links(pool, worst, best, 1)))
    assert after.values["restraints_met"][[best, worst]].tolist() == [0, 1]
    assert after.order[0] == best
    assert abs(after.values["evidence_effect"][best]) < 0.05
    after = api.revise(pool, restraints=write_links(tmp_path / "all.csv", [(*label(pool, 30), *label(pool, 31), 300)]))
    np.testing.assert_allclose(after.values["quality"], pool.values["quality"], atol=1e-6)


def test_two_models_that_meet_the_links_only_together_are_named(tmp_path):
    pool = api.rank(MODELS[0], MODELS[-1], scores="dfire")
    links = write_links(tmp_path / "links.csv", telling_links(pool, 0, 1, 3) + telling_links(pool, 1, 0, 2))
    sentence = "No one model meets all the restraints, but {} and {} together do".format(*pool.values["model"])
    assert sentence in verdict(api.revise(pool, restraints=links))


def test_copies_of_a_chain_take_their_best_pairing(dimers, tmp_path):
    model, length = dimers.entries[0].model, len(dimers.target.sequences[0])
    across = np.linalg.norm(model.ca[:length, None] - model.ca[length:], axis=2)
    within = np.linalg.norm(model.ca[:length, None] - model.ca[:length], axis=2)
    first, second = np.unravel_index((within - across).argmax(), across.shape)
    rows = [("A", label(dimers, one)[1], "A", label(dimers, other)[1], 12) for one, other in ((first, second), (9, 9))]
    after = api.revise(dimers, restraints=write_links(tmp_path / "links.csv", rows))
    table = after.tables["restraint_distances"]
    expected = min(across[first, second], across[second, first]), across[9, 9]
    np.testing.assert_allclose(table["distance"][:2], expected, 1e-5)
    assert (table["chain1"] != table["chain2"])[:2].all()
    assert table["distance"][4] == pytest.approx(within[first, second], abs=0.5)
    assert explain_interface(after, 1).value == pytest.approx(after.values["interface"][1])
    assert "restraints" in [reason.key for reason in explain_interface(after, 1, (0, 1)).reasons]


def test_binding_residues_come_from_the_table_or_an_option(dimers, tmp_path):
    model, length = dimers.entries[0].model, len(dimers.target.sequences[0])
    nearest = np.linalg.norm(model.ca[:length, None] - model.ca[length:], axis=2).min(axis=1).argmin()
    listed = write_links(tmp_path / "site.csv", [label(dimers, nearest)])
    for options in ({"restraints": listed}, {"binding": dimers.numbering.label(nearest)}):
        assert api.revise(dimers, **options).values["restraints_met"].tolist() == [1, 1, 0]
    with pytest.raises(api.InputError, match="two or more chains"):
        api.revise(demo(), binding=demo().numbering.label(5))


def test_proteins_are_matched_by_fasta_in_whose_sequence_the_numbers_count(tmp_path):
    pool = demo()
    (fasta := tmp_path / "db.fasta").write_text(
        f">sp|Q1|TAG_X\nMHHHHHHWWW{pool.target.sequences[0]}\n>Q2\n{'GS' * 30}\n"
    )
    rows = ["Protein1,Protein2,LinkPos1,LinkPos2", "Q1,sp|Q1|TAG_X,15,41", "Q1,Q2,15,3", "Q1,Q1,2,41"]
    (links := tmp_path / "xi.csv").write_text("\n".join(rows))
    after = api.revise(pool, restraints=links, proteins=fasta)
    assert after.shared["restraints"].pairs.tolist() == [[4, 30]]
    causes = " ".join(problem.cause for problem in after.problems if problem.code == "restraints_left_out")
    assert "No chain matches Q2 (1 restraint)" in causes and "no residue Q1:2 " in causes
    with pytest.raises(api.InputError, match=r"Nothing in xi\.csv fits these models\. No chain matches Q1"):
        api.revise(pool, restraints=links)
    named = api.revise(pool, restraints=links, protein_chains=f"q1={pool.numbering.chain_names[0]}")
    assert pool.numbering.number[named.shared["restraints"].pairs[0]].tolist() == [15, 41]


def test_the_command_writes_the_distances_and_the_project_does_without_the_file(tmp_path, capsys):
    pool = demo()
    links = write_links(tmp_path / "links.csv", telling_links(pool, 0, 5, 4))
    options = ["--priors", "builtin", "--scores", "dfire", "--restraints", str(links), "--export", "project"]
    assert main(["rank", *map(str, MODELS[:2]), *options, "--out", str(tmp_path / "out")]) == 0
    assert "restraints_met" in capsys.readouterr().out
    rows = read_csv(tmp_path / "out" / "restraint_distances.csv")
    assert len(rows) == 8
    assert all(float(row["met"]) == (float(row["distance"]) <= 13) for row in rows)
    links.unlink()
    saved = api.load(tmp_path / "out" / "project.decoylens").groups[0]
    grown = api.revise(saved, MODELS[-1], scores="quality")
    assert grown.values["restraints_met"][[0, 2]].tolist() == [1, 0]
    np.testing.assert_allclose(grown.values["quality"], grown.values["prior_quality"] + grown.values["evidence_effect"])


def test_refine_meets_a_link_within_reach_and_leaves_out_one_that_would_tear_the_model(tmp_path):
    pool = demo()
    model = pool.entries[pool.order[0]].model
    lengths = np.linalg.norm(model.ca - model.ca[20], axis=1)
    near, far = model.position[[np.abs(lengths - 15).argmin(), lengths.argmax()]]
    start = label(pool, model.position[20])
    rows = [(*start, *label(pool, near), 12.5), (*start, *label(pool, far), 5)]
    refined = api.refine(api.revise(pool, restraints=write_links(tmp_path / "links.csv", rows))).assessment
    assert refined.values["restraints_met"][[pool.order[0], -1]].tolist() == [0, 0.5]
