from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from scipy.stats import multivariate_normal

from qa_gui.scores.energies import fitness
from qa_gui.scores.papers.hmm import emission
from qa_gui.scores.papers.hmm.em import starting_hmm
from qa_gui.scores.papers.hmm.local import along_chain
from qa_gui.scores.papers.hmm.model import STATE_LETTERS, shipped_hmm
from qa_gui.scores.papers.hmm.score import HMM_Z
from qa_gui.scores.papers.hmm.states import describe_states
from qa_gui.scores.subject import Context, Subject
from qa_gui.sequence.predict import predict_priors
from qa_gui.sequence.profiles import COMPOSITION
from qa_gui.structure.alphabet import MEANS, PRECISIONS, WEIGHTS
from qa_gui.structure.angles import angle_triplets, step_angles
from qa_gui.structure.residues import AMINO_ACIDS
from qa_gui.structure.target import Target
from tests.small_pools import score_of

SCORES = ["hmm_z", "hmm_viterbi", "fitness", "ss_match"]


def merit(score, model, context):
    return score_of(score, Subject(model, context)).total * (1 if score != "fitness" else -1)


def crumpled(model, rows):
    xyz = model.xyz.copy()
    xyz[rows] += np.random.default_rng(0).uniform(-0.6, 0.6, (len(xyz[rows]), 1, 3)).astype(np.float32)
    return replace(model, xyz=xyz)


def test_the_scores_of_a_peptide_are_equations_4_to_6_written_out(protein):
    peptide = replace(protein.take(np.arange(12, 17)), position=np.arange(5, dtype=np.int32))
    target, hmm = Target((peptide.sequence,)), starting_hmm(3)
    priors = predict_priors(target, None)
    subject = Subject(peptide, Context(target, {"priors": priors, "hmm": hmm}))
    emissions = np.ones((5, 3))
    for t, triplet in enumerate(angle_triplets(peptide)):
        if np.isfinite(triplet).all():
            offsets = (triplet - MEANS + np.pi) % (2 * np.pi) - np.pi
            gaussians = [multivariate_normal(cov=np.linalg.inv(precision)) for precision in PRECISIONS]
            densities = np.array([g.pdf(x) for g, x in zip(gaussians, offsets, strict=True)]) + emission.LEAST_DENSITY
            emissions[t] = hmm.shapes @ densities / (WEIGHTS @ densities) ** emission.SHAPE_BACKGROUND
        frequencies = np.append(priors.profile[t] * (1 - priors.indel[t]), priors.indel[t])
        suits = fitness.environment_odds()[:, fitness.subject_environments(subject)[t]] ** emission.ENVIRONMENT_WEIGHT
        emissions[t] *= hmm.symbols @ (frequencies / emission.SYMBOL_BACKGROUND)
        emissions[t] *= hmm.residues @ (priors.profile[t] / COMPOSITION * suits)
    chances = [
        hmm.initial[path[0]] * hmm.transitions[path[:-1], path[1:]].prod() * emissions[range(5), path].prod()
        for path in product(range(3), repeat=5)
    ]
    assert score_of("hmm_z", subject).total == pytest.approx(np.log(sum(chances)), abs=1e-3)
    assert score_of("hmm_viterbi", subject).total == pytest.approx(np.log(max(chances)), abs=1e-3)


def test_helices_and_strands_get_their_own_letters(protein, context):
    subject = Subject(protein, context)
    letters = np.array(list(STATE_LETTERS))[HMM_Z.compute(subject).local["hmm_state"]]
    assert np.isin(letters[subject.secondary.states == 0], list("HIJK")).mean() > 0.7
    assert np.isin(letters[subject.secondary.states == 1], list("BCDEF")).mean() > 0.7


def test_the_local_score_falls_where_the_backbone_is_crumpled(protein, context):
    before, after = (score_of("hmm_z", Subject(m, context)) for m in (protein, crumpled(protein, slice(14, 22))))
    fall = before.residues - after.residues
    assert after.total < before.total
    assert 13 <= fall.argmax() <= 23
    assert fall.max() > 5 * np.median(np.abs(fall))


@pytest.mark.parametrize("score", SCORES)
def test_the_native_beats_its_trace_run_backwards(score, protein, context):
    backwards = replace(protein, xyz=protein.xyz[::-1].copy(), present=protein.present[::-1] & (np.arange(14) == 1))
    assert merit(score, protein, context) > merit(score, backwards, context)


@pytest.mark.parametrize("score", SCORES)
def test_cutting_out_a_bad_segment_does_not_gain(score, protein, context):
    for rows in (slice(0, 6), slice(14, 22), slice(40, 50), slice(70, None)):
        model, kept = crumpled(protein, rows), np.ones(len(protein), bool)
        kept[rows] = False
        assert merit(score, model.take(kept), context) < merit(score, model, context)


@pytest.mark.parametrize("score", SCORES)
@pytest.mark.parametrize("rows", [[5], [5, 6, 7], [0, 9, 10, 11, 12, 40]])
def test_every_residue_of_a_tiny_or_broken_model_has_a_value(score, rows, protein, context):
    value = score_of(score, Subject(protein.take(np.array(rows)), context))
    assert value.residues.shape == (len(rows),)
    assert np.isfinite([value.total, *value.residues]).all()


def test_local_scores_do_not_leak_from_one_chain_into_the_next(protein):
    first = np.arange(len(protein)) < 40
    smoothed = along_chain(replace(protein, chain=(~first).astype(np.int16)), first.astype(float))
    assert smoothed[20] == pytest.approx(1)
    assert not smoothed[~first].any()


def test_ss_match_is_the_share_of_the_target_that_agrees(protein, context):
    states = Subject(protein, context).secondary.states
    predicted = np.eye(3)[np.where(np.arange(len(protein)) < 30, states, (states + 1) % 3)]
    subject = Subject(protein, Context(context.target, {"priors": replace(context.priors, secondary=predicted)}))
    assert score_of("ss_match", subject).total == pytest.approx(30 / len(protein))


def test_fitness_buries_leucine_exposes_lysine_and_keeps_proline_out_of_strands():
    odds = dict(zip(AMINO_ACIDS, fitness.environment_odds().reshape(20, 3, 3), strict=True))
    assert (odds["L"][:, 0] > odds["L"][:, 2]).all()
    assert (odds["K"][:, 0] < odds["K"][:, 2]).all()
    assert odds["P"][1].max() < 1 < odds["P"][2].min()


@pytest.mark.parametrize("kind", ["sequence", "esm", "alignment"])
def test_the_states_are_described_with_their_shapes_and_residues(kind):
    states = {state.letter: state for state in describe_states(shipped_hmm(kind))}
    assert sum(state.share for state in states.values()) == pytest.approx(1)
    assert states["H"].angles == pytest.approx([89, 50, 89], abs=3)
    assert "V" in states["E"].favoured
    assert states["O"].favoured[0] == "G"
    for state in states.values():
        assert np.degrees(step_angles(*np.diff(state.trace, axis=0))) == pytest.approx(state.angles, abs=0.01)
