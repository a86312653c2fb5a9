"""The lessons on what students meet first, on the demos and on a class's own pool. No claim rests on an estimate."""

import gzip
import json

import numpy as np
import pytest

from qa_gui.pipeline.demo import demo_models
from qa_gui.structure.comparison import lddt
from tests.small_pools import NATIVE, copy_models, write_two_domains


def between_chains(entry):
    with gzip.open(entry.pae_origin.path) as file:
        pae = np.array(json.load(file)["pae"])
    return (pae[:82, 82:].mean() + pae[82:, :82].mean()) / 2


def walks_through(student):
    """Every button of every step. Gives all that was there to read."""
    texts = []
    for step in range(len(student.window.lesson.script.steps)):
        if step:
            student.clicks(student.window.page.next)
        texts += [student.text, *(student.presses(title).text for title in student.controls.buttons)]
    assert not student.dialogs()
    return " ".join(texts)


def on_open_pool(user):
    return user.chooses("Use the Open Pool")


def test_the_demo_complex_owns_up_to_its_simulated_confidences(new_user):
    user = new_user().chooses("Open the Demo Complex")
    values = user.assessment.values
    assert "simulated" in user.window.heading.facts.text() and set(values["source"]) == {"Simulated"}
    assert not user.assessment.problems and all(entry.pae_origin for entry in user.assessment.entries)
    wrong = values["dockq"] < 0.23
    assert (wrong.sum(), (wrong & (values["iptm"] > 0.8)).sum()) == (5, 1)
    assert all(
        b"SIMULATED" in gzip.decompress(path.read_bytes()) for path in demo_models(of_complex=True).glob("*.pdb.gz")
    )


def test_reading_plddt_and_pae(takes_lesson):
    student = takes_lesson(6)
    pool = student.assessment
    plddt = pool.entries[student.selection.models[0]].model.b_column
    assert "simulated" in student.text
    assert (
        student.presses("70 to 90").selection.residues.tolist() == np.flatnonzero((plddt >= 70) & (plddt < 90)).tolist()
    )
    assert student.reads("# are over 90 and # under 70") == [np.sum(plddt >= 90), np.sum(plddt < 70)]

    heights = student.goes_on().presses("under 50").diagram("bars").heights
    assert heights[0] == pytest.approx(100 * pool.local["lddt_ca"][pool.local["plddt"] >= 0.9].mean(), abs=0.1)
    assert heights[0] > heights[1] > heights[2]

    within, between = student.goes_on().presses("The second part").reads("the mean is # Å, and between the two it is #")
    assert within < 5 < between == pytest.approx(between_chains(pool.entries[student.selection.models[0]]), abs=0.06)

    a, b = student.goes_on().presses("Model B").reads("mean pLDDT is # and #.")
    errors = student.reads("their parts is # Å and # Å")
    assert errors == pytest.approx([between_chains(entry) for entry in student.assessment.entries], abs=0.06)
    assert abs(a - b) <= 5 and errors[1] > 5 * errors[0]

    by_plddt, ours = student.goes_on().reads("number # of 12 by pLDDT, and number # by Interface")
    (name,) = student.selected
    assert [by_plddt, ours] == [1 + student.column("model").index(name), pool.values["rank"][pool.index(name)]]
    assert student.is_at_the_end()


def test_when_to_believe_an_interface(takes_lesson):
    student = takes_lesson(7)
    pair = student.assessment
    assert pair.native is None and not student.has_notice
    assert min(student.presses("I believe this one").reads("Their pLDDT is # and #,")) > 85

    a, b = (
        student.goes_on().presses("Model B").reads("Model A has a true DockQ of #, and Model B has a true DockQ of #")
    )
    assert [a, b] == pytest.approx(pair.values["dockq"], abs=0.006) and a < 0.23 < 0.8 < b

    area = student.goes_on().presses("Model B").reads("Model A buries # Å²")
    assert area == pytest.approx(pair.tables["interfaces"]["buried_area"][0], abs=0.6)

    said = student.goes_on().presses("P(correct)").reads("is # for pLDDT, # for ipTM and # for P(correct)")
    values = student.assessment.values
    found = [np.corrcoef(values[name], values["dockq"])[0, 1] for name in ("plddt", "iptm", "p_correct")]
    assert said == pytest.approx(found, abs=0.006) and said[0] + 0.3 < said[1]

    iptm, dockq = student.goes_on().reads("its ipTM is #, yet it has a true DockQ of #.")
    assert iptm > 0.8 and dockq < 0.23 and student.is_at_the_end()


def test_refining_a_model(takes_lesson):
    student = takes_lesson(8)
    first, last, quality = student.reads("stretch is A:#-#, at #.")
    picked, local = student.selection.residues, student.assessment.local["quality"]
    assert (picked + 1).tolist() == list(range(int(first), int(last) + 1))
    assert quality == pytest.approx(local[student.selection.models[0], picked].mean(), abs=0.006)
    student.goes_on().presses("The best model")
    assert student.selection.models == (student.assessment.order[0],)

    said = student.goes_on().presses("After").reads("the true lDDT went from # to #.")
    true = [lddt(entry.model, student.assessment.native).total for entry in student.assessment.entries]
    assert said == pytest.approx(true, abs=0.006)

    before, after = student.goes_on().presses("After").reads("went from # to #.")
    assert after < before
    _, after, highest = student.goes_on().presses("The worst").reads("from # to #, where the pool's highest is #.")
    assert after < highest and student.is_at_the_end()


@pytest.mark.parametrize("number", [6, 8])
def test_a_lesson_runs_on_a_pool_with_no_native_and_leaves_it_alone(new_user, takes_lesson, tmp_path, number):
    user = new_user().opens(write_two_domains(tmp_path, [0, 20, 90], pae=20))
    before = user.assessment
    student = takes_lesson(number, on_open_pool(user))
    assert student.assessment.target == before.target
    text = walks_through(student)
    assert "made for teaching" not in text and "nan" not in text and "true lDDT" not in text
    assert user.assessment is before


def test_the_lesson_on_interfaces_needs_no_native(new_user, takes_lesson):
    user = new_user().opens(demo_models(of_complex=True))
    text = walks_through(takes_lesson(7, on_open_pool(user)))
    assert "has no native" in text and "true DockQ" not in text


def test_a_pool_that_cannot_serve_is_refused_with_the_reason_until_it_can(new_user, takes_lesson, tmp_path):
    user = on_open_pool(new_user().opens(copy_models(tmp_path, sorted(demo_models().iterdir())[10:25])))
    student = takes_lesson(2, user)
    assert "it needs a native" in student.answers("OK")
    assert len(student.clicks(student.window.use_demo).assessment) == 40
    user.workbench.change_settings("Native", native=NATIVE, region="A:5-30")
    student = takes_lesson(2, user.waits())
    assert len(student.assessment) == 15 and not student.assessment.settings.region
