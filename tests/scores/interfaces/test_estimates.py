import json
from dataclasses import replace

import numpy as np
import pytest

from qa_gui import api
from qa_gui.pipeline.explaining import explain_interface, explain_model
from qa_gui.pipeline.groups import summarise
from qa_gui.pipeline.headline import verdict
from qa_gui.scores.interfaces.estimates import BELIEVABLE, LEVELS, Estimates, estimate_interfaces, weakest_links
from qa_gui.scores.interfaces.evidence import EVIDENCE, TouchingPairs, predictor_evidence
from qa_gui.scores.interfaces.sites import estimate_sites, site_evidence
from qa_gui.sequence.priors import EMBEDDING_WIDTH
from qa_gui.storage.resources import load_parameters
from qa_gui.structure.comparison import lddt
from qa_gui.structure.interfaces import find_interfaces
from tests.scores.interfaces.complexes import (
    FIRST,
    NATIVE,
    SECOND,
    docked_at_random,
    misdocked,
    predicted,
    scored,
)
from tests.small_pools import write_dimers
from tests.structure.shapes import assemble, chains_of, degenerate, fixture, jittered, only, shifted, turned

ATOMS = {"whole": range(14), "backbone": range(4), "trace": [1]}
APART = shifted(NATIVE, 90, NATIVE.chain == 1)


def mixed_pool():
    return [NATIVE, jittered(NATIVE, 0.5, 1), *map(misdocked, range(5))]


def with_third_chain(place=docked_at_random):
    """The dimer stands for an antibody's two chains, and the third for an antigen that is not where it belongs."""
    return assemble([FIRST, SECOND, place(fixture("1a8o"), NATIVE, 1)])


@pytest.mark.parametrize("slots", ATOMS.values(), ids=ATOMS)
def test_the_real_interface_is_believed_and_each_lone_wrong_pose_is_doubted(slots):
    real, *wrong = (scored(only(model, slots)).values for model in (NATIVE, *map(misdocked, range(5))))
    assert real["p_correct"][0] > 0.7
    assert max(each["p_correct"][0] for each in wrong) < 0.5
    assert real["interface_low"][0] <= real["interface"][0] <= real["interface_high"][0]


def test_a_peptide_in_its_site_beats_one_elsewhere():
    protease, peptide = sorted(chains_of(fixture("4zhl")), key=len, reverse=True)
    target, native = assemble([protease, peptide])
    wrong = [assemble([protease, docked_at_random(peptide, protease, seed)])[1] for seed in range(3)]
    values = scored(native, *wrong, target=target).values["interface"]
    assert values[0] > values[1:].max() + 0.2


@pytest.mark.parametrize("slots", ATOMS.values(), ids=ATOMS)
@pytest.mark.parametrize("offset", [0, 6])
def test_overlapping_chains_come_last_whatever_the_predictor_says(slots, offset):
    through = shifted(SECOND, FIRST.ca.mean(axis=0) - SECOND.ca.mean(axis=0) + [offset, 0, 0])
    boaster = predicted(only(assemble([FIRST, through])[1], slots), 98, iptm=0.95)
    found = scored(boaster, *(only(model, slots) for model in (APART, misdocked(0), NATIVE)))
    assert found.order.tolist() == [3, 2, 1, 0]
    assert found.values["p_correct"][0] == found.values["interface_single"][0] == 0
    assert api.table(found, "interfaces")["clashes"][-1] > 20


def test_chains_that_are_apart_or_absent_have_no_chance():
    found = scored(NATIVE, APART, NATIVE.take(NATIVE.chain == 0))
    assert found.values["interface"][1:].max() < 0.01
    assert found.values["p_correct"][1:].tolist() == found.values["interface_A_B"][1:].tolist() == [0, 0]
    assert api.table(found, "interfaces")["model"].tolist() == ["model_0"]
    assert len(api.table(scored(APART), "interfaces")["model"]) == 0


def test_degenerate_chains_get_finite_estimates():
    for chain in degenerate():
        target, model = assemble([chain, shifted(chain, 2)])
        found = scored(model, target=target)
        assert np.isfinite([found.values["interface"][0], *found.local["p_interface"][0]]).all()


def test_a_misplaced_third_chain_makes_the_model_wrong_and_leaves_the_good_interface_right():
    target, model = with_third_chain()
    found = scored(model, target=target)
    assert found.values["interface_A_B"][0] > 0.5
    assert found.values["p_correct"][0] < 0.35
    assert "weakest interface is probably wrong" in verdict(found)
    assert scored(with_third_chain(lambda chain, *_: shifted(chain, 200))[1], target=target).values["p_correct"] == 0


def test_the_weakest_link_is_the_worst_that_is_needed():
    values = np.full((2, 4, 4), np.nan)
    for (one, other), value in {(0, 1): 0.9, (0, 2): 0.1, (1, 2): 0.5, (2, 3): 0.7}.items():
        values[:, one, other] = values[:, other, one] = value
    values[1, 3] = values[1, :, 3] = np.nan
    first, second = weakest_links(values)
    assert {first[0], second[0]} == {1, 2}
    assert 3 in (first[1], second[1])


def test_a_region_joins_two_groups_by_their_best_link():
    target, model = with_third_chain()
    for region in ("A+B/C", "AB/C", "c/b,a"):
        found = scored(model, target=target, region=region)
        assert found.values["region"][0] == found.values["interface_*"][0, :2, 2].max() > 0
    assert "interface c/b,a is probably wrong" in verdict(found)


def test_order_orientation_and_swapped_copies_change_nothing():
    changed = [turned(assemble(chains_of(model)[::-1])[1], seed) for seed, model in enumerate(mixed_pool())]
    expected = scored(*mixed_pool()).values["interface"]
    np.testing.assert_allclose(scored(*changed[::-1]).values["interface"][::-1], expected, atol=2e-3)


@pytest.mark.parametrize("pose", [NATIVE, jittered(NATIVE, 0.5), misdocked(1)])
def test_a_score_does_not_depend_on_how_many_seeds_agree(pose):
    lone = scored(pose).values
    assert lone["interface"][0] == pytest.approx(lone["interface_single"][0], abs=1e-6)
    for count in (4, 40):
        seeds = [jittered(pose, 0.02, seed) for seed in range(count)]
        assert scored(pose, *seeds).values["interface"][0] == pytest.approx(lone["interface"][0], abs=0.03)


def test_a_job_with_a_right_model_scores_as_its_best_does_alone():
    good = [predicted(jittered(NATIVE, 0.3, seed), 88, iptm=0.8) for seed in range(5)]
    poor = [predicted(misdocked(seed), 70, iptm=0.3) for seed in range(5)]
    alone = np.array([summarise(scored(model)).score for model in (*good, *poor)])
    for right in (5, 3, 1):
        job = [*range(right), *range(5 + right, 10)]
        score = summarise(scored(*((*good, *poor)[index] for index in job))).score
        assert score >= alone[job].mean()
        assert score == pytest.approx(alone[job].max(), abs=0.05)


def test_a_flood_of_one_wrong_pose_moves_nothing():
    pool = mixed_pool()
    flooded = scored(*pool, *(jittered(pool[-1], 0.02, seed) for seed in range(60)))
    np.testing.assert_allclose(flooded.values["interface"][: len(pool)], scored(*pool).values["interface"], atol=0.01)


def test_a_convincing_model_supports_its_own_pose_and_sinks_another():
    convincing = predicted(NATIVE, 95, iptm=0.9)
    for model, least, most in ((jittered(NATIVE, 0.7), 1.1, np.inf), (predicted(misdocked(2), 90, iptm=0.7), 0, 0.5)):
        assert least < scored(model, convincing).values["p_correct"][0] / scored(model).values["p_correct"][0] < most


def test_a_bad_model_that_loses_its_figures_inherits_none_from_the_pool():
    good = [predicted(jittered(NATIVE, 0.1, seed), 93, iptm=0.9) for seed in range(3)]
    with_figures, without, bare = (
        scored(bad, *good).values["interface"][0]
        for bad in (predicted(misdocked(3), 60, iptm=0.2), predicted(misdocked(3), 60), misdocked(3))
    )
    assert max(without, bare) < min(with_figures + 0.03, 0.1)


def write_run(folder, figures):
    """The same coordinates as ColabFold writes them, once for each ipTM and PAE."""
    folder.mkdir()
    for number, (iptm, error) in enumerate(figures, 1):
        tail = f"rank_00{number}_alphafold2_multimer_v3_model_{number}_seed_000"
        model = predicted(jittered(NATIVE, 0.02, number), 80).model
        api.write_pdb(model, folder / f"dimer_unrelaxed_{tail}.pdb")
        scores = {"pae": np.full((len(model), len(model)), error).tolist(), "ptm": 0.5, "iptm": iptm}
        (folder / f"dimer_scores_{tail}.json").write_text(json.dumps(scores))
    return folder


@pytest.mark.parametrize(("others", "margin"), [((0.15, 28), -0.01), ((0.9, 2), 0.01)], ids=["doubted", "sure"])
def test_deleting_a_json_never_lifts_a_model_above_its_like(tmp_path, others, margin):
    folder = write_run(tmp_path / "run", [others, others, (0.15, 28)])
    next(folder.glob("*scores_rank_003*")).unlink()
    found = api.rank(folder, scores=["interface"], cache=False, jobs=1).values["interface"]
    assert found[2] <= found[:2].max() - margin


def test_another_predictors_figures_are_not_charged_to_a_model_without_any():
    doubted = replace(predicted(NATIVE, 80, iptm=0.1), source="ColabFold")
    bare = replace(predicted(NATIVE, 80), source="Boltz")
    assert scored(bare, doubted).values["interface"][0] == pytest.approx(scored(bare).values["interface"][0])


@pytest.mark.parametrize("slots", ATOMS.values(), ids=ATOMS)
@pytest.mark.parametrize("given", [(), ("plddt",), ("iptm",), ("plddt", "iptm")], ids="+".join)
def test_right_and_wrong_poses_are_told_apart_whatever_is_missing(slots, given):
    def alone(model, **figures):
        return scored(predicted(only(model, slots), **{name: figures[name] for name in given})).values

    right, wrong = alone(NATIVE, plddt=93, iptm=0.85), alone(misdocked(1), plddt=60, iptm=0.2)
    assert right["p_correct"] > 0.7 and right["interface_high"] > 0.8
    assert wrong["p_correct"] < 0.5 and wrong["interface_low"] < 0.05


def test_the_interval_is_wider_with_less_to_go_on():
    def width(entry):
        values = scored(entry).values
        return values["interface_high"][0] - values["interface_low"][0]

    assert width(predicted(NATIVE, 95, iptm=0.9)) < width(predicted(NATIVE, 95)) < width(NATIVE)


@pytest.mark.parametrize("figures", [{}, {"iptm": 0.15}], ids=["docked", "doubted"])
def test_well_folded_chains_do_not_vouch_for_a_wrong_pose(figures):
    chances = [scored(predicted(misdocked(seed), 90, **figures)).values["p_correct"][0] for seed in range(5)]
    assert max(chances) < (0.25 if figures else BELIEVABLE) and np.mean(chances) < 0.45


def test_a_held_chains_share_is_taken_off_the_models_iptm():
    model = with_third_chain()[1]
    iptms = predictor_evidence(TouchingPairs(model), predicted(model, iptm=0.6), None, None)[..., 1]
    assert iptms[0, 1] == pytest.approx(0.6, abs=0.02)
    assert np.nanmax(iptms[2]) < 0.4
    assert predictor_evidence(TouchingPairs(NATIVE), predicted(NATIVE, iptm=0.6), None, None)[0, 1, 1] == 0.6


@pytest.mark.parametrize("figure", ["iptm", "iptm_ptm", "protein_iptm"])
def test_the_predictors_figure_orders_equal_models(figure):
    found = scored(*(predicted(NATIVE, 85, **{figure: value}) for value in (0.15, 0.85, 0.5)))
    assert found.order.tolist() == [1, 2, 0]
    assert np.ptp(found.values["interface_single"]) == 0


def test_the_proteins_own_iptm_counts_and_not_one_that_a_ligand_lifts():
    found = scored(predicted(NATIVE, iptm=0.9, protein_iptm=0.15), predicted(NATIVE, iptm=0.75, protein_iptm=0.7))
    assert found.order.tolist() == [1, 0]


def test_better_evidence_never_lowers_an_estimate_whatever_is_missing():
    rng, typical = np.random.default_rng(0), load_parameters("interface")["typical"]
    evidence = typical + rng.normal(0, 0.2, (300, len(EVIDENCE)))
    evidence[:, 4:-2][rng.random((300, len(EVIDENCE) - 6)) < 0.4] = np.nan
    before = estimate_interfaces(evidence)
    for step in np.eye(len(EVIDENCE)) * 0.1:
        after = estimate_interfaces(evidence + step)
        assert (after.expected >= before.expected - 1e-6).all() and (after.correct >= before.correct - 1e-6).all()


def test_the_figures_are_those_of_the_distribution():
    found = estimate_interfaces(np.zeros((1, len(EVIDENCE))), lambda _: 1 - LEVELS[None])
    assert np.hstack(list(vars(found).values())) == pytest.approx([0.5, 0.1, 0.9, 0.77])


def test_residues_of_the_real_interface_get_the_highest_chances():
    (interface,) = find_interfaces(NATIVE)
    bound = np.isin(np.arange(len(NATIVE)), interface.rows)
    right, wrong = scored(NATIVE, misdocked(0)).local["p_interface"]
    assert right[bound].mean() > 0.7 > 0.15 > right[~bound].mean()
    assert wrong[bound].mean() > 2 * wrong[~bound].mean()


def test_esm_says_most_about_the_site_where_the_pose_is_wrong():
    embeddings = (
        None,
        np.zeros((len(NATIVE), EMBEDDING_WIDTH)),
        np.random.default_rng(0).normal(size=(len(NATIVE), EMBEDDING_WIDTH)),
    )
    changes = []
    for correct in (0, 1):
        pairs = Estimates(*np.full((4, 2, 2), float(correct)))
        without, builtin, with_esm = (
            estimate_sites(site_evidence(NATIVE, each, np.zeros(len(NATIVE)), pairs, pairs[0][1]))[0]
            for each in embeddings
        )
        np.testing.assert_array_equal(without, builtin)
        changes.append(np.abs(with_esm - without).mean())
    assert changes[0] > max(changes[1], 0.01)


def test_quality_is_the_chains_and_only_residues_lose_by_a_wrong_pose():
    found = scored(misdocked(0), NATIVE, scores=("quality",))
    values, (wrong, right) = found.values, found.local["quality"]
    assert (found.ranked_by, found.order.tolist()) == ("interface", [1, 0])
    assert values["p_best"][1] > 0.9
    np.testing.assert_allclose(values["quality"], (values["chain_A"] + values["chain_B"]) / 2, atol=1e-3)
    assert values["quality"][0] == pytest.approx(values["quality"][1], abs=0.03)
    rows = find_interfaces(NATIVE)[0].rows
    assert wrong[rows].mean() < right[rows].mean() - 0.05
    true = lddt(misdocked(0), NATIVE).residues
    assert np.corrcoef(wrong - right, true)[0, 1] > 0.3
    assert explain_model(found, 0, int(rows[0])).value == pytest.approx(wrong[rows[0]])


def test_reasons_add_up_and_name_the_cause():
    through = assemble([FIRST, shifted(FIRST, 1)])[1]
    found = scored(predicted(NATIVE, 95, iptm=0.9), misdocked(0), APART, predicted(through, 99, iptm=0.99))
    effects = []
    for index in range(len(found)):
        explanation = explain_interface(found, index)
        effects.append({reason.key: reason.effect for reason in explanation.reasons})
        assert explanation.baseline + sum(effects[-1].values()) == pytest.approx(
            found.values["interface"][index], abs=1e-4
        )
        assert all(reason.sentence for reason in explanation.reasons)
    assert min(effects[0]["plddt"], effects[0]["placement"]) > 0 > max(effects[1]["fit"], effects[1]["rivals"])
    assert "plddt" not in effects[1] and list(effects[2]) == ["apart"] and effects[3]["overlap"] < 0
    assert explain_interface(found, 1, (0, 1)).value == found.values["interface_A_B"][1]


def test_the_headline_says_whether_to_believe():
    assert verdict(scored(predicted(NATIVE, 92), misdocked(0))).startswith(
        "You can believe the top model's interface ("
    )
    assert verdict(scored(misdocked(0), misdocked(1))).startswith("No model convinces: the top model's interface is")
    assert verdict(scored(APART)).startswith("This model is wrong, since a partner is out of contact")
    assert verdict(scored(misdocked(0))).startswith("This model's interface is probably wrong (")


def test_the_table_has_a_row_for_each_interface_with_the_predictors_figures(tmp_path):
    found = api.rank(write_dimers(tmp_path), scores=["interface"], cache=False, jobs=1)
    rows = api.table(found, "interfaces")
    assert set(rows) >= {"contacts", "buried_area", "hydrogen_bonds", "salt_bridges", "clashes"}
    rows = {name: column[rows["kind"] != "ligand"] for name, column in rows.items()}
    assert [rows[name].tolist() for name in ("chain1", "chain2", "kind")] == [
        [text] * 2 for text in ("A", "B", "protein")
    ]
    np.testing.assert_allclose(rows["iptm"], [0.9, 0.87])
    for name in ("interface", "p_correct", "ipsae"):
        np.testing.assert_allclose(rows[name], found.values[name][found.order[:2]])
    assert rows["buried_area"][0] > rows["buried_area"][1] > 0
