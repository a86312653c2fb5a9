import gc
import json
import shutil
import zipfile

import gemmi
import numpy as np
import pytest

from qa_gui import api
from qa_gui.cli.main import main
from qa_gui.dev.bench.pools import write_designs
from qa_gui.io.entry import Entry
from qa_gui.io.jobs import job_names, job_of_file
from qa_gui.pipeline import runner, screening
from qa_gui.pipeline.run import assess_groups
from qa_gui.pipeline.settings import Settings
from qa_gui.pipeline.stored import pieces
from qa_gui.scores import priors
from tests.small_pools import FIXTURES, MODELS, assert_same_scores, copy_models, read_csv

OFFLINE = {"priors": "builtin", "cache": False, "jobs": 1}
QUICK = OFFLINE | {"scores": "interface"}
JOBS = [f"design_{number}" for number in range(1, 11)]


@pytest.fixture(scope="module")
def designs(tmp_path_factory):
    """Every third binds the far side of the target."""
    return write_designs(tmp_path_factory.mktemp("screen") / "designs", len(JOBS), with_pae=True)


@pytest.fixture(scope="module")
def screen(designs):
    return api.load(designs, **OFFLINE)


def files_of(designs, job):
    (model,) = designs.glob(f"{job}_unrelaxed*")
    (scores,) = designs.glob(f"{job}_scores*")
    return model, json.loads(scores.read_text())


def rows_of(project):
    table = api.table(project)
    return {job: {name: values[at] for name, values in table.items()} for at, job in enumerate(table["job"])}


def assert_same_table(found, expected, skip=()):
    found, expected = api.table(found), api.table(expected)
    assert list(found) == list(expected)
    for name in expected.keys() - set(skip):
        np.testing.assert_array_equal(found[name], expected[name], name)


def touched_by_binder(path):
    target, binder = gemmi.read_structure(str(path))[0]
    theirs = np.array([atom.pos.tolist() for residue in binder for atom in residue])
    return {
        residue.seqid.num
        for residue in target
        if any(np.linalg.norm(theirs - atom.pos.tolist(), axis=1).min() < 5 for atom in residue)
    }


def test_a_row_has_its_jobs_name_and_the_figures_that_its_own_files_give(designs, screen):
    rows = rows_of(screen)
    assert sorted(rows) == sorted(JOBS)
    assert [row["interface"] for row in rows.values()] == sorted((r["interface"] for r in rows.values()), reverse=True)
    for job in JOBS[:3]:
        row, (path, scores) = rows[job], files_of(designs, job)
        target, binder = gemmi.read_structure(str(path))[0]
        pae, size = np.array(scores["pae"]), len(target)
        assert row["iptm"] == scores["iptm"]
        assert row["interface_pae"] == pytest.approx((pae[:size, size:].mean() + pae[size:, :size].mean()) / 2, 1e-4)
        assert row["binder_plddt"] == pytest.approx(np.mean([each["CA"][0].b_iso for each in binder]) / 100, 1e-4)
        assert row["binder"] == gemmi.one_letter_code([residue.name for residue in binder])
        spans = [[int(end) for end in part.split("-")] for part in row["bound_residues"].removeprefix("A:").split(",")]
        assert {number for span in spans for number in range(span[0], span[-1] + 1)} == touched_by_binder(path)
        alone = api.rank(path, **OFFLINE)
        assert_same_scores(screen.groups.named(job), alone, tolerance=1e-5)
        assert row["binder_quality"] == pytest.approx(alone.values["chain_B"][0])
        assert row["buried_area"] == api.table(alone, "interfaces")["buried_area"][0]


def test_designs_are_grouped_by_site_and_counted_on_each_residue(designs, screen):
    assert {job: row["site"] for job, row in rows_of(screen).items()} == {
        job: 1 + (number % 3 == 0) for number, job in enumerate(JOBS, 1)
    }
    ((sequence, shares),) = api.bound_residues(screen).items()
    sites = [touched_by_binder(files_of(designs, job)[0]) for job in JOBS]
    np.testing.assert_allclose(shares, [np.mean([n in site for site in sites]) for n in range(1, len(sequence) + 1)])
    assert set(np.flatnonzero(api.bound_residues(screen, "design_3")[sequence]) + 1) == sites[2]


def test_the_target_is_predicted_once_and_finished_jobs_leave_memory(designs, monkeypatch):
    predicted, real, reports, sizes = [], priors.predict_priors, [], []
    monkeypatch.setattr(priors, "predict_priors", lambda target, *rest: predicted.append(target) or real(target, *rest))
    monkeypatch.setattr(runner, "_KNOWN_CHAINS", 3)
    monkeypatch.setattr(screening, "_SHOW_SECONDS", 0)
    monkeypatch.setattr(screening, "_SHOWING_SHARE", np.inf)
    settings = Settings(**OFFLINE, scores="ss_match")
    jobs = assess_groups(
        [designs],
        settings,
        lambda stage, done, total: reports.append(done / total),
        on_jobs=lambda so_far: sizes.append((len(so_far), so_far.waiting)),
    )
    assert len(predicted) == len(set(predicted)) == len(JOBS) + 1
    assert sizes == [(done, len(JOBS) - done) for done in range(1, len(JOBS) + 1)]
    assert reports == sorted(reports)
    gc.collect()
    assert [job.opened is not None for job in jobs.jobs] == [True] + [False] * (len(JOBS) - 1)
    assert jobs[4] is jobs[4] and jobs.place_of(jobs[4]) == 4


def test_a_saved_screen_reopens_whole_and_holds_the_targets_predictions_once(designs, tmp_path, monkeypatch):
    monkeypatch.setattr(pieces, "_LARGE_BYTES", 20_000)
    before = api.load(shutil.copytree(designs, tmp_path / "copy"), **OFFLINE)
    marks = {before.groups.named("design_7").entries[0].name: api.Mark(True, "order it")}
    saved = api.save(api.Project(before.groups, marks), tmp_path / "work")
    shutil.rmtree(tmp_path / "copy")
    after = api.load(api.save(api.load(saved), saved))
    assert after.marks == marks
    assert_same_table(after, before)
    for found, expected in zip(after.groups, before.groups, strict=True):
        assert_same_scores(found, expected, tolerance=0)
    again = api.revise(after.groups.named("design_7"), b_column="ignore", scores="ipsae")
    assert again.values["ipsae"][0] == rows_of(before)["design_7"]["ipsae"] > 0
    with zipfile.ZipFile(saved) as archive:
        first, second = (set(job["pieces"]) for job in json.loads(archive.read("groups.json"))["jobs"][1:3])
    assert first & second and first != second


def test_a_stopped_screen_resumes_and_only_new_or_changed_jobs_are_scored(designs, tmp_path, monkeypatch):
    monkeypatch.setenv("DECOYLENS_CACHE", str(tmp_path / "cache"))
    folder, scored, real = shutil.copytree(designs, tmp_path / "copy"), [], runner.Runner.update

    def update(self, group):
        if len(scored) == limit:
            raise api.Cancelled
        scored.append(group.pool.job)
        return real(self, group)

    monkeypatch.setattr(runner.Runner, "update", update)
    limit, settings = 4, QUICK | {"cache": True}
    with pytest.raises(api.Cancelled):
        api.load(folder, **settings)
    finished, limit = scored[:limit], None
    resumed = api.load(folder, **settings)
    assert set(scored) == set(JOBS) and [scored.count(job) for job in finished] == [1] * 4
    scored.clear()
    next(folder.glob("design_5_scores*")).write_text('{"iptm": 0.01}')
    assert rows_of(api.load(folder, **settings))["design_5"]["iptm"] == 0.01
    assert scored == ["design_5"]
    assert_same_table(resumed, api.load(designs, **QUICK))


def test_worker_processes_give_the_table_of_one_thread(designs, monkeypatch):
    monkeypatch.setattr(screening, "SECONDS_A_RESIDUE", 1)
    real = screening.LocalExecutor.expect

    def expect(self, seconds):
        real(self, seconds)
        for process in self._processes:
            process.chore.result()

    monkeypatch.setattr(screening.LocalExecutor, "expect", expect)
    assert_same_table(api.load(designs, **QUICK | {"jobs": 2}), api.load(designs, **QUICK))


@pytest.mark.parametrize("place", [0, 5])
def test_a_job_that_fails_is_named_and_stops_no_other(designs, screen, monkeypatch, place):
    doomed, real = screen.groups[place], priors.predict_priors

    def predict(target, *rest):
        if target.sequences[0] == rows_of(screen)[doomed.pool.job]["binder"]:
            raise api.InputError("too long")
        return real(target, *rest)

    monkeypatch.setattr(priors, "predict_priors", predict)
    jobs = api.load(designs, **OFFLINE, scores="ss_match").groups
    assert len(jobs) == len(JOBS) - 1
    assert [(each.name, each.cause) for each in jobs[0].problems] == [(doomed.entries[0].name, "too long")]


def test_the_users_table_may_name_jobs_and_be_added_later(designs, tmp_path):
    (tmp_path / "lab.csv").write_text("name,kd,site,remark\ndesign_2,40,7,weak\ndesign_9,3.5,8,\n")
    saved = api.save(api.load(designs, **QUICK), tmp_path / "work")
    for project in (
        api.load(designs, **QUICK, columns=tmp_path / "lab.csv"),
        api.load(saved, columns=tmp_path / "lab.csv"),
    ):
        rows = rows_of(project)
        assert [rows["design_2"][name] for name in ("kd", "user_site", "remark", "site")] == [40, 7, "weak", 1]
        assert rows["design_9"]["kd"] == 3.5 and np.isnan(rows["design_1"]["kd"])


def test_hits_are_superposed_on_the_target_and_replace_the_earlier_ones(designs, screen, tmp_path):
    order = api.table(screen)["job"].tolist()
    starred = api.Project(screen.groups, {rows_of(screen)[order[-1]]["best"]: api.Mark(True)})
    api.export_hits(starred, tmp_path, top=5)
    api.export_hits(starred, tmp_path, top=2)
    rows = read_csv(tmp_path / "hits.csv")
    assert [(row["job"], row["starred"]) for row in rows] == [(order[0], "0"), (order[1], "0"), (order[-1], "1")]
    assert (tmp_path / "hits.fasta").read_text() == "".join(
        f">{row['job']} rank={row['rank']}\n{row['binder']}\n" for row in rows
    )
    paths = [tmp_path / "hit_models" / f"rank{row['rank']}_{row['job']}.pdb" for row in rows]
    assert set(paths) == set((tmp_path / "hit_models").iterdir())
    first, *others = (model.ca[model.chain == 0] for model in map(api.read_model, paths))
    assert all(np.abs(other - first).max() < 0.02 for other in others)
    assert touched_by_binder(paths[2]) == touched_by_binder(files_of(designs, order[-1])[0])
    with pytest.raises(api.InputError, match="no job named"):
        api.export_hits(screen, tmp_path, ["design_0"])


def test_rank_and_batch_make_one_table_best_first(designs, tmp_path, capsys):
    folder = shutil.copytree(designs, tmp_path / "copy")
    (folder / "design_1_env").mkdir()
    tables = []
    for command in ("rank", "batch"):
        words = "--scores", "interface", "--no-cache", "--export", "hits", "--top", "3", "--jobs", "1"
        assert main([command, str(folder), "--out", str(tmp_path / command), *words]) == 0
        tables.append(rows := read_csv(tmp_path / command / "groups.csv"))
        lines = capsys.readouterr().out.splitlines()
        assert [line.split()[-1] for line in lines if "  design_" in line] == [row["job"] for row in rows]
        assert read_csv(tmp_path / command / "hits.csv") == rows[:3]
    assert sorted((float(row["score"]) for row in rows), reverse=True) == [float(row["score"]) for row in rows]
    ranked, batched = ({row["job"]: row | dict.fromkeys(["group", "best", "rank"]) for row in t} for t in tables)
    assert ranked == batched
    last = tables[0][-1]
    place = tmp_path / "rank" / ("" if last["group"] == "1" else f"groups/{last['group']}")
    assert read_csv(place / "ranking.csv")[0]["model"] == last["best"]
    opened = api.load(tmp_path / "batch")
    assert api.table(opened)["job"].tolist() == [row["job"] for row in rows]
    assert opened.groups.named("design_4").entries[0].name == rows_of(opened)["design_4"]["best"]


def test_jobs_that_share_no_target_have_no_binder_and_energies_rank_the_lowest_first(tmp_path):
    copy_models(tmp_path / "first", MODELS[:2])
    copy_models(tmp_path, [FIXTURES / "1a8o.pdb", FIXTURES / "4zhl.pdb"])
    table = api.table(api.load(tmp_path, **OFFLINE, scores="dfire"))
    assert set(table["job"]) == {"first/model", "1a8o", "4zhl"} and "site" not in table
    assert table["score"].tolist() == sorted(table["score"])


@pytest.mark.parametrize(
    ("name", "job"),
    [
        ("a_b_unrelaxed_rank_001_alphafold2_multimer_v3_model_1_seed_000.pdb", "a_b"),
        ("fold_bait_prey_model_3.cif", "bait_prey"),
        ("binder7_seed-1_sample-4_model.cif", "binder7"),
        ("binder7_seed_42_sample_0.cif", "binder7"),
        ("binder7_model_0.cif.gz", "binder7"),
        ("egfr_l90_s17_mpnn2.pdb", "egfr_l90_s17_mpnn2"),
    ],
)
def test_a_files_job_is_what_the_user_called_it(name, job):
    assert job_of_file(name)[0] == job


def test_jobs_are_named_by_their_files_before_their_folders_and_never_alike():
    jobs = [
        [("run/bait_model.cif", "/x/run//bait_"), ("run/seed-1_sample-0/model.cif", "/x/run//")],
        [("prey/ranked_0.pdb", "/x/prey//")],
        [("first/test_model_0.cif", "/x/first//test")],
        [("second/test_model_0.cif", "/x/second//test")],
        [("d7_mpnn_1.pdb", ""), ("d7_mpnn_2.pdb", "")],
    ]
    names = job_names([[Entry(name, None, job=job) for name, job in own] for own in jobs])
    assert names == ["bait", "prey", "first/test", "second/test", "d7_mpnn"]
