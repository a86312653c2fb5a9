"""Each lesson is taken step by step. What its text says is checked against the panes, and against separate sums."""

import numpy as np
import pytest
from biotite import structure as biotite
from PySide6.QtCore import Qt
from scipy.spatial.distance import pdist
from scipy.stats import pearsonr, rankdata, zscore

from qa_gui.scores.papers.sampling import SAMPLED_SCORES
from qa_gui.structure.dssp import COIL, HELIX, STRAND

WRONG, RIGHT = 0.35, 0.5


def about(value, digits=2):
    return pytest.approx(value, abs=0.7 * 10**-digits)


def seven_scores(pool):
    """By title: z-scores, in which higher is better."""
    columns = [pool.column(name) for name in SAMPLED_SCORES]
    return {c.title: zscore(pool.values[c.name]) * (1 if c.better == "higher" else -1) for c in columns}


def with_truth(scores, pool):
    return pearsonr(scores, pool.values["gdt_ts"]).statistic


def drawn(student):
    return student.window.pane("structure").scene


def test_what_makes_a_model_good(takes_lesson):
    student = takes_lesson(1)
    assert not student.has_notice
    assert [shape.role for shape in drawn(student).shapes] == ["current"]
    assert not student.window.pane("structure").native.isVisible()
    regular = [100 * np.mean(drawn(student.presses(f"Model {m}")).shapes[0].secondary != COIL) for m in "BA"][::-1]
    student.presses("I trust this one")
    assert student.reads("You chose Model @.") == "A"
    assert student.reads("make up #% of Model A and #% of Model B") == about(regular, 0)
    assert abs(regular[0] - regular[1]) < 15

    student.goes_on().presses("Model B")
    assert student.reads("Model B is the better one, and you chose Model @.") == "A"
    b, a = student.reads("# for B and # for A")
    assert [a, b] == about(student.assessment.values["gdt_ts"])
    assert a < WRONG < RIGHT < b
    model, native = (shape.model.ca for shape in drawn(student).shapes)

    student.goes_on()
    shares = []
    for limit in (1, 2, 4, 8):
        assert not student.has_notice
        within, every = student.presses(f"{limit} Å").reads(f"Within {limit} Å lie # of the # residues")
        red, _, blue = drawn(student).colours[0].T
        assert (within, every) == (np.sum(blue > red), len(model))
        shares.append(within / every)
        assert student.diagram("bars").heights[: len(shares)] == pytest.approx(shares)
    assert student.reads("The mean of #, #, #, # is #.") == about([*shares, np.mean(shares)])
    assert np.mean(shares) == about(b)

    student.goes_on()
    changes = np.abs(pdist(model) - pdist(native))[pdist(native) < 15]
    for limit in (0.5, 1, 2, 4):
        kept = student.presses(f"{limit} Å").reads(f"Within {limit} Å, the model keeps #%")
        assert kept == about(100 * np.mean(changes < limit), 0)
    lddt = np.mean([changes < limit for limit in (0.5, 1, 2, 4)])
    assert student.reads("the model's lDDT, #.") == about(lddt)
    assert student.diagram("bars").heights[-1] == about(lddt)

    student.goes_on()
    agreement = pearsonr(student.numbers("gdt_ts"), student.numbers("lddt_ca")).statistic
    assert student.reads("their correlation is #") == about(agreement)
    assert agreement > 0.9
    assert student.is_at_the_end()


def test_why_one_score_is_not_enough(takes_lesson):
    student = takes_lesson(2)
    pool = student.assessment
    scores = seven_scores(pool)
    alone = {title: with_truth(z, pool) for title, z in scores.items()}
    winners = {student.presses(title).column("model")[0] for title in scores}
    assert student.reads("choose # different winners") == len(winners) > 1
    low, weakest, high, strongest = student.reads("run from # (@) to # (@).")
    assert [low, high] == about([alone[weakest], alone[strongest]])
    assert [low, high] == about([min(alone.values()), max(alone.values())])

    student.goes_on()
    gdt_ts, fooled, rank = student.reads("GDT_TS is only #. Yet @ ranks it number #")
    (impostor,) = student.selected
    assert gdt_ts == about(pool.values["gdt_ts"][pool.index(impostor)])
    assert gdt_ts < WRONG
    assert rank == 1 + student.column("model").index(impostor) <= len(pool) / 4
    wary, rank = student.presses(next(title for title in scores if title != fooled)).reads(
        "Notice. @ is not fooled, and ranks it number #."
    )
    assert rank == 1 + student.presses(wary).column("model").index(impostor) > len(pool) / 2
    assert student.reads("Its rank is now #.") == rank

    student.goes_on()
    assert len(student.controls.sliders) == 7
    blend = scores[fooled] + scores[wary]
    assert student.slides(wary).column("model") == pool.values["model"][np.argsort(-blend)].tolist()
    assert student.reads("was # and is now #.") == about([alone[fooled], with_truth(blend, pool)])
    equal = with_truth(sum(scores.values()), pool)
    assert student.presses("Equal weights").reads("is now #. Equal weights give #,") == about([equal, equal])
    assert student.reads("beats # of the seven") == sum(r < equal for r in alone.values()) >= 4

    student.goes_on().presses("Fit to the native")
    fitted = student.reads("The fit reaches #,")
    assert fitted == about(pearsonr(student.numbers("blend"), student.numbers("gdt_ts")).statistic)
    assert fitted >= max(equal, *alone.values())
    assert student.is_at_the_end()


def test_sampling(takes_lesson):
    student = takes_lesson(3)
    pool, histogram = student.assessment, student.window.pane("ranks")
    scores = seven_scores(pool)
    z, name = np.array(list(scores.values())), student.reads("We follow @.")
    index, ranks = pool.index(name), []
    for draw in range(1, 7):
        ranks.append(rankdata(-student.diagram("bars").heights @ z)[index])
        assert student.reads("Draw # ranks the model number #.") == [draw, ranks[-1]]
        assert student.column("model").index(name) + 1 == ranks[-1]
        student.presses("Draw one", draw < 6)
    assert student.reads("as good as # and as bad as #.") == [min(ranks), max(ranks)]
    assert min(ranks) < max(ranks)

    student.goes_on()
    assert not student.has_notice
    assert student.presses("Draw 100", 4).reads("Draws so far: #.") == 400
    counts = np.bincount(rankdata(-student.assessment.sampling.weights @ z, axis=1)[:, index].astype(int))
    assert student.reads("peak is at rank #,") == counts.argmax()
    assert student.reads("a share of # of the draws") == about(counts.max() / 400)
    assert histogram.r_top.toPlainText() == f"most often {counts.argmax()} (r_top)"
    assert max(histogram.bars.opts["height"]) == pytest.approx(counts.max() / 400)

    student.goes_on()
    assert student.reads("After # draws") == 1000
    f_top = student.numbers("f_top")
    top, bottom, middle = student.reads("is # for the first three models and # for the last three, but # between")
    assert [top, bottom, middle] == about([f_top[:3].mean(), f_top[-3:].mean(), f_top[3:-3].mean()])
    assert min(top, bottom) > middle

    student.goes_on()
    networks = []
    for row in (0, len(pool) - 1):
        networks.append(network := student.clicks_cell(row).diagram("network"))
        assert student.reads(f"{student.column('model')[row]} scores #.") == about(network.output)
        assert student.numbers("integrated_rbf")[row] == about(network.output, 3)
    first, last = networks
    assert student.reads("Each of the # nodes") == len(first.responses)
    assert first.output - last.output == about((first.responses - last.responses) @ first.weights, 3)
    assert first.responses.argmax() != last.responses.argmax()
    pool = student.assessment
    ends = pool.values["integrated_rbf"][np.argsort(pool.values["rank_median"], kind="stable")[[0, -1]]]
    assert student.reads("rank scores #, and the one with the worst scores #.") == about(ends)
    assert ends[0] > ends[1]

    student.goes_on()
    truth, together = student.numbers("gdt_ts"), with_truth(pool.values["integrated_rbf"], pool)
    assert student.reads("a GDT_TS of #, where the pool's best has #.") == about([truth[0], truth.max()])
    beaten = sum(with_truth(z, pool) < together for z in scores.values())
    assert student.reads("the truth is #, which beats # of") == about([together, beaten])
    assert truth[0] > RIGHT
    assert beaten >= 4
    assert student.is_at_the_end()


def test_the_hmm(takes_lesson):
    student = takes_lesson(4)
    whole = student.assessment
    letters = np.array(list(whole.track("hmm_state").letters))[whole.local["hmm_state"][0]]
    secondary = whole.local["secondary"][0]
    helical, extended = student.reads("mainly with @, @ and @,"), student.reads("strands with @, @ and @.")
    assert np.isin(letters[secondary == HELIX], helical).mean() > 0.5
    assert np.isin(letters[secondary == STRAND], extended).mean() > 0.5
    assert len(set(letters[secondary == COIL])) > max(len(set(letters[secondary == k])) for k in (HELIX, STRAND))

    student.goes_on()
    assert len(student.controls.buttons) == 17
    states = student.reads("Go from state @ to state @,")
    traces = [student.presses(state).diagram("trace").atoms for state in states]
    twists = [student.reads(f"state {state} twists by #°") for state in states]
    assert twists == about([np.degrees(biotite.dihedral(*atoms)) for atoms in traces], 0)
    curled, stretched = (np.linalg.norm(atoms[3] - atoms[0]) for atoms in traces)
    assert curled < 6 < 9 < stretched
    red, green, _ = drawn(student).colours[0].T.astype(int)
    assert ((red - green > 30) == (letters == states[1])).all()

    student.goes_on()
    state = next(letter for letter in "QPON" if student.presses(letter).has_notice)
    bars = student.diagram("bars")
    assert bars.names[bars.heights.argmax()] == "Gly"
    assert student.reads(f"State {state} gives glycine # times") == about(bars.heights.max(), 1)

    student.goes_on()
    chances = dict(zip(student.diagram("bars").names, student.diagram("bars").heights, strict=True))
    *onward, share = student.presses(states[1]).reads(f"After {states[0]}, the chance of @, @ and @ together is #%")
    assert onward == helical
    assert share == about(100 * sum(chances[letter] for letter in helical), 0)
    assert share > 75
    assert f"strand state {states[1]} is less than 1%" in student.text
    assert chances[states[1]] < 0.01

    student.goes_on()
    for part, kind in (("A helix", HELIX), ("A strand", STRAND)):
        first, last = student.slides("Twist", Qt.Key.Key_Home).presses(part).reads("Twist residues # to #")
        rows = np.arange(int(first) - 1, int(last))
        assert (secondary[rows] == kind).all()
        assert student.selection.residues.tolist() == rows.tolist()
        before = whole.local["hmm"][0, rows].mean()
        for _ in range(student.controls.sliders["Twist"].maximum()):
            twisted = student.slides("Twist", Qt.Key.Key_Right).assessment
            if student.has_notice:
                now = twisted.local["hmm"][0, rows].mean()
                assert student.reads("is now #. Notice. It has fallen from #,") == about([now, before])
                assert now < before - 0.3
                totals = student.reads("has gone from # to #.")
                assert totals == about([whole.values["hmm_z"][0], twisted.values["hmm_z"][0]], 0)
                assert totals[1] < totals[0]
        assert (twisted.local["hmm_state"][0, rows] != whole.local["hmm_state"][0, rows]).any()

    student.goes_on()
    name, gdt_ts, beaten, right = student.reads("@ has the wrong fold (GDT_TS #), yet outscores # of the # models")
    row, truth = student.column("model").index(name), student.numbers("gdt_ts")
    assert gdt_ts == about(truth[row])
    assert gdt_ts < WRONG
    assert [beaten, right] == [np.sum(truth[row:] > RIGHT), np.sum(truth > RIGHT)]
    assert beaten > right / 2
    assert student.is_at_the_end()


def test_when_consensus_fails(takes_lesson):
    student = takes_lesson(5)
    truth = student.numbers("gdt_ts")
    wise = pearsonr(student.numbers("plain"), truth).statistic
    assert student.reads("the truth is #, and the winner has a GDT_TS of #.") == about([wise, truth[0]])
    assert min(wise, truth[0]) > 0.8

    student.goes_on()
    assert not student.has_notice
    flooded = student.slides("Models added").numbers("gdt_ts")
    added = len(flooded) - len(truth)
    assert student.reads("With # newcomers in a pool of #, the winner's GDT_TS is only #.") == about(
        [added, len(truth), flooded[0]]
    )
    assert flooded[0] < WRONG
    assert np.sum(flooded < WRONG) == np.sum(truth < WRONG) + added

    defended = student.goes_on().slides("Models added").numbers("gdt_ts")
    assert sorted(defended) == sorted(flooded)
    assert student.reads("a GDT_TS of #, against # for the plain") == about([defended[0], flooded[0]])
    assert defended[:10].min() > RIGHT

    varied = student.goes_on().slides("Models added").numbers("gdt_ts")
    by_consensus = pearsonr(student.numbers("consensus"), varied).statistic
    assert student.reads("So far, # are.") == np.sum(varied[:10] < WRONG) > 5
    assert student.reads("With # added,") == len(varied) - len(truth)
    assert student.reads("its correlation with the truth is #.") == about(by_consensus)
    assert by_consensus < 0.3

    judged = student.goes_on().slides("Models added").numbers("gdt_ts")
    by_quality = with_truth(student.assessment.values["quality"], student.assessment)
    assert student.reads("GDT_TS of #. Its correlation with the truth is #, against # for") == about(
        [judged[0], by_quality, by_consensus]
    )
    assert judged[0] > RIGHT
    assert by_quality > by_consensus + 0.3
    assert student.is_at_the_end()
