import subprocess
import sys

import numpy as np
import pytest

from qa_gui import api
from tests.small_pools import FIXTURES, MODELS, NATIVE, copy_models, demo, read_csv


def test_a_pool_is_ranked_revised_exported_and_saved_with_plain_strings(tmp_path):
    pool = api.rank(str(copy_models(tmp_path / "pool", MODELS[:3])), scores="consensus, dfire", cache=False)
    pool = api.revise(pool, str(MODELS[3]), native=str(NATIVE))
    table = api.table(pool)
    assert table["rank"].tolist() == [1, 2, 3, 4]
    assert table["model"][table["gdt_ts"].argmax()] == "model_19.pdb.gz"
    api.export(pool, "pdb", str(tmp_path / "best.pdb"), "model_19.pdb.gz")
    assert (tmp_path / "best.pdb").read_text().count(" CA ") == 72
    (reopened,) = api.load(api.save(pool, str(tmp_path / "work"))).groups
    assert (api.table(reopened)["dfire"] == table["dfire"]).all()


def test_a_wrong_choice_names_the_right_ones():
    with pytest.raises(api.InputError, match="esm, builtin"):
        api.rank(MODELS[0], priors="ESM2")


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *(("template_identity", share) for share in (70, -0.1, float("nan"), "0.7")),
        ("jobs", 0),
        ("jobs", 1.5),
        ("seed", -1),
    ],
)
def test_a_number_out_of_its_range_is_refused(name, value):
    with pytest.raises(api.InputError, match=name):
        api.Settings(**{name: value})


def test_a_project_saved_with_numbers_out_of_range_opens_with_their_defaults(tmp_path):
    pool = api.rank(MODELS[0], scores="dfire", cache=False)
    vars(pool.settings).update(template_identity=70, jobs=0, seed=-1)
    (reopened,) = api.load(api.save(pool, tmp_path / "work")).groups
    assert reopened.settings == api.Settings(scores="dfire", cache=False)


def test_paths_may_come_in_lists_and_a_result_prints_as_one_line(tmp_path):
    pool = api.rank(copy_models(tmp_path, MODELS[:2]).glob("*.gz"), MODELS[2:4], scores="dfire", cache=False)
    assert repr(pool) == "<Assessment of 4 models of 72 residues, 0 problems>"
    with pytest.raises(api.InputError, match="saved project"):
        api.rank(api.save(pool, tmp_path / "work"))


def test_a_poor_model_is_advised_on_and_grafted():
    pool = demo()
    advice = next(filter(lambda advice: advice.grafts, (api.advise(pool, e.name) for e in pool.entries)))
    grafted = api.graft(pool, advice)
    assert grafted.entries[-1].name == f"{pool.entries[advice.index].name} + grafts"
    assert np.nanmean(grafted.local["quality"][-1]) > np.nanmean(pool.local["quality"][advice.index])
    with pytest.raises(api.InputError, match="another pool"):
        api.graft(api.rank(MODELS, scores="dfire", cache=False), advice)


def test_geometry_and_clusters_agree_with_the_table():
    pool = demo()
    for entry, clashes in zip(pool.entries, pool.values["clashes"], strict=True):
        assert sum(problem.check.name == "clashes" for problem in api.geometry(pool, entry.name)) == clashes
    found = api.clusters(pool)
    assert found.xy.shape == (len(pool), 2)
    assert found.clusters[found.representatives].tolist() == list(range(len(found.sizes)))


def test_settings_given_as_numpy_numbers_can_be_saved(tmp_path):
    pool = api.rank(MODELS[0], scores="dfire", cache=False, seed=np.int64(3), template_identity=np.float32(0.5))
    assert api.load(api.save(pool, tmp_path / "work")).groups[0].settings == pool.settings


def test_the_names_in_a_table_choose_the_models_to_export(tmp_path):
    names = api.table(demo())["model"][:2]
    api.export(demo(), "ranking", tmp_path / "top.csv", names)
    assert [row["model"] for row in read_csv(tmp_path / "top.csv")] == names.tolist()


def test_a_file_that_is_named_again_is_read_again(tmp_path):
    table = tmp_path / "mine.csv"
    table.write_text(f"model,energy\n{MODELS[0].name},1\n")
    pool = api.rank(MODELS[:2], scores="dfire", columns=table, native=MODELS[1], cache=False)
    table.write_text(f"model,energy\n{MODELS[0].name},2\n")
    revised = api.revise(pool, columns=table, native=MODELS[1])
    assert (revised.values["energy"].tolist(), revised.problems) == ([2], pool.problems)


def test_the_median_model_of_the_demo_gains_by_grafting():
    found = api.advice_accuracy([api.revise(demo(), native=NATIVE)])
    assert found["top"]["models"] == found["median"]["models"] == 1
    assert found["median"]["gain"] > 0.02
    with pytest.raises(api.InputError, match="native"):
        api.advice_accuracy([demo()])


def test_decoys_of_each_kind_are_written_and_rank_as_wrong_as_they_were_meant(tmp_path):
    orders = {
        "near": {"kind": "damaged", "damage": 0},
        "threaded": {"kind": "homology", "damage": 0, "relative": MODELS[3]},
        "ruined": {"kind": "damaged", "damage": 1},
        "wrong": {"kind": "wrong_fold"},
    }
    for name, choices in orders.items():
        (decoy,) = api.decoys(str(NATIVE), [FIXTURES / "4zhl.pdb"], **choices)
        api.write_pdb(decoy, str(tmp_path / f"{name}.pdb"))
        assert api.read_model(str(tmp_path / f"{name}.pdb")).xyz == pytest.approx(decoy.xyz, abs=1e-3)
    table = api.table(api.rank(tmp_path, native=NATIVE, scores="dfire", cache=False))
    gdt_ts = dict(zip(table["model"], table["gdt_ts"], strict=True))
    assert gdt_ts["near.pdb"] > 0.95 > gdt_ts["threaded.pdb"] > 0.8 > gdt_ts["ruined.pdb"]
    assert gdt_ts["wrong.pdb"] < 0.35


def test_a_seed_fixes_the_decoys_which_differ_from_one_another():
    native, template = api.read_model(NATIVE), FIXTURES / "1a7g.pdb"
    first, second = api.decoys(native, template, 2, seed=1)
    assert np.array_equal(first.xyz, api.decoys(NATIVE, [api.read_model(template)], seed=1)[0].xyz)
    assert not np.array_equal(first.xyz, second.xyz)
    assert not np.array_equal(first.xyz, api.decoys(native, template, seed=2)[0].xyz)


@pytest.mark.parametrize(
    ("choices", "cause"),
    [
        ({"kind": "bent"}, "mixed, damaged, homology, wrong_fold"),
        ({"kind": "damaged", "damage": 40}, "from 0 to 1"),
        ({"damage": 0.4}, "applies only"),
        ({"kind": "homology"}, "needs a relative"),
        ({"kind": "wrong_fold", "relative": NATIVE}, "only mixed"),
        ({"count": 1.5}, "count"),
        ({"seed": -1}, "seed"),
        ({"templates": []}, "at least one template"),
        ({"templates": [NATIVE, api.read_model(NATIVE).take(np.arange(8))]}, "Template 2 has no unbroken stretch"),
        ({"native": FIXTURES / "1a7g_dimer.pdb"}, "single chain"),
        ({"native": "absent.pdb"}, "absent.pdb"),
    ],
)
def test_an_order_for_decoys_that_cannot_be_met_names_its_cause(choices, cause):
    with pytest.raises(api.InputError, match=cause):
        api.decoys(**{"native": NATIVE, "templates": [NATIVE]} | choices)


@pytest.mark.parametrize("profile", ["esm", "alignment", "sequence"])
def test_the_hmms_state_h_is_an_alpha_helix(profile):
    states = api.hmm_states(profile)
    assert (len(states), sum(state.share for state in states)) == (17, pytest.approx(1))
    (helix,) = (state for state in states if state.letter == "H")
    assert np.linalg.norm(helix.trace[3] - helix.trace[0]) == pytest.approx(5.2, abs=0.3)


def test_an_unknown_profile_names_the_known_ones():
    with pytest.raises(api.InputError, match="esm, alignment, sequence"):
        api.hmm_states("builtin")


def test_importing_the_api_loads_neither_plotting_nor_modelling():
    code = "import sys, qa_gui.api; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "qa_gui.api" in loaded
    assert {"PySide6", "matplotlib", "qa_gui.evaluation", "qa_gui.modelling.decoys"}.isdisjoint(loaded)
