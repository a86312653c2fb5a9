import numpy as np

from qa_gui.sequence.profiles import GAP, UNKNOWN, alignment_profile, pseudocount_profile
from qa_gui.structure.residues import decode, encode


def test_a_lone_residue_favours_itself_and_then_its_kin():
    profile = pseudocount_profile(np.arange(20))
    assert np.allclose(profile.sum(axis=1), 1)
    assert (profile.argmax(axis=1) == np.arange(20)).all()
    assert decode(np.argsort(-profile[encode("DIKY")])[:, 1]) == "EVRF"


def test_an_alignment_of_one_sequence_is_the_lone_sequence():
    types = encode("MKVLAAGIDEW")
    profile, indel = alignment_profile(types[None])
    assert np.allclose(profile, pseudocount_profile(types))
    assert not indel.any()


def test_copies_of_a_sequence_share_one_vote():
    first, second = encode("MKVLA"), encode("GDEWS")
    assert np.allclose(
        alignment_profile(np.array([first, second]))[0], alignment_profile(np.array([first] * 50 + [second]))[0]
    )


def test_gaps_count_by_their_sequence_weight_and_unknown_letters_are_not_gaps():
    # Henikoff weights: the first row has 1/2 + 1 + 1, and the second 1/2.
    _, indel = alignment_profile(np.array([[0, 1, 2], [3, GAP, UNKNOWN]]))
    assert np.allclose(indel, [0, 1 / 6, 0])
