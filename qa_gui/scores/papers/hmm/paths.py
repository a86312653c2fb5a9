"""Sums and maxima over the HMM's state paths.

Throughout, `emissions` is (L, S) float64 and positive, and `linked` (L,) says whether a residue continues the path.
"""

import numpy as np

from qa_gui.arrays import Bools, Floats, Ints
from qa_gui.kernels import kernel
from qa_gui.scores.papers.hmm.model import Hmm


def forward(hmm: Hmm, emissions: Floats, linked: Bools) -> tuple[Floats, Floats]:
    """Each residue's (L,) likelihood given those before it, and its (L, S) state given those up to it.

    The product of the first is the likelihood summed over all paths (HMM paper, eq. 6).
    """
    likelihoods, filtered = np.empty(len(emissions)), np.zeros(emissions.shape)
    _forward(hmm.initial, hmm.transitions, emissions, linked, likelihoods, filtered)
    return likelihoods, filtered


def posteriors(hmm: Hmm, emissions: Floats, linked: Bools) -> tuple[Floats, Floats, Floats]:
    """The (L,) likelihoods of `forward`, the (L, S) states given everything, and (S, S) expected transition counts."""
    likelihoods, filtered = forward(hmm, emissions, linked)
    scaled = emissions / likelihoods[:, None]
    onward = np.ones(emissions.shape)
    _backward(hmm.transitions, scaled, linked, onward)
    arrivals = scaled * onward * linked[:, None]
    return likelihoods, filtered * onward, hmm.transitions * (filtered[:-1].T @ arrivals[1:])


def best_path(hmm: Hmm, emissions: Floats, linked: Bools) -> tuple[Ints, Floats]:
    """The (L,) states of the likeliest path, and the (L,) factors of its likelihood (HMM paper, eq. 5)."""
    best, origins = np.zeros(emissions.shape), np.zeros(emissions.shape, np.int64)
    states = np.zeros(len(emissions), np.int64)
    _viterbi(hmm.initial, hmm.transitions, emissions, linked, best, origins, states)
    steps = np.where(linked, hmm.transitions[np.roll(states, 1), states], hmm.initial[states])
    return states, steps * emissions[np.arange(len(states)), states]


@kernel
def _forward(
    initial: Floats, transitions: Floats, emissions: Floats, linked: Bools, likelihoods: Floats, filtered: Floats
) -> None:
    length, count = emissions.shape
    for t in range(length):
        if linked[t]:
            for before in range(count):
                chance = filtered[t - 1, before]
                for state in range(count):
                    filtered[t, state] += chance * transitions[before, state]
        total = 0.0
        for state in range(count):
            filtered[t, state] = (filtered[t, state] if linked[t] else initial[state]) * emissions[t, state]
            total += filtered[t, state]
        for state in range(count):
            filtered[t, state] /= total
        likelihoods[t] = total


@kernel
def _backward(transitions: Floats, scaled: Floats, linked: Bools, onward: Floats) -> None:
    length, count = scaled.shape
    for t in range(length - 1, 0, -1):
        if linked[t]:
            for before in range(count):
                total = 0.0
                for state in range(count):
                    total += transitions[before, state] * scaled[t, state] * onward[t, state]
                onward[t - 1, before] = total


@kernel
def _viterbi(
    initial: Floats, transitions: Floats, emissions: Floats, linked: Bools, best: Floats, origins: Ints, states: Ints
) -> None:
    length, count = emissions.shape
    # Each row is divided by the peak of the row before, which keeps it in range without logarithms.
    peak = 1.0
    for t in range(length):
        highest = 0.0
        for state in range(count):
            reach, origin = initial[state], states[t - 1]
            if linked[t]:
                reach = 0.0
                for before in range(count):
                    step = best[t - 1, before] * transitions[before, state]
                    if step > reach:
                        reach, origin = step, before
                reach /= peak
            origins[t, state] = origin
            best[t, state] = reach * emissions[t, state]
            if best[t, state] > highest:
                highest, states[t] = best[t, state], state
        peak = highest
    for t in range(length - 1, 0, -1):
        states[t - 1] = origins[t, states[t]]
