"""The HMM: its 17 states one by one, and what twisting a segment does to the local score."""

from dataclasses import replace

import numpy as np

from qa_gui.arrays import Bools, Ints
from qa_gui.lessons.activity import (
    RIGHT_FOLD,
    Activity,
    Choices,
    Options,
    Scene,
    SceneContent,
    Slider,
    rank_by,
    require,
    truth_scatter,
    with_only_tracks,
)
from qa_gui.lessons.diagrams import BarChart, Diagram, StateShape
from qa_gui.modelling import runs, set_torsions
from qa_gui.pipeline import Assessment
from qa_gui.progress import Progress
from qa_gui.scores import Output, Subject, Track
from qa_gui.scores.papers.hmm import HMM_Z, STATE_LETTERS, State, describe_states, shipped_hmm
from qa_gui.structure import AMINO_ACIDS, GLY, HELIX, RESIDUE_NAMES, STRAND, backbone_torsions
from qa_gui.wording import join_words

_TWISTS = tuple(range(0, 121, 10))
"""Degrees, taken from the psi of each residue of the segment."""
_CLEAR_TWIST = 60
_SEGMENT = 5
"""Residues."""
_SCALE = (-3.5, 2.5)
"""Of the local score. It is fixed, so that the plot's axis stays still while the score moves."""
_IN_STATE = "in_state"
_PARTS = {"A helix": HELIX, "A strand": STRAND}
_ALPHABETICAL = tuple(sorted(STATE_LETTERS))


class HiddenStates(Activity):
    def __init__(self, pool: Assessment, progress: Progress) -> None:
        super().__init__(pool, progress)
        assert pool.priors is not None
        self._states = {state.letter: state for state in describe_states(shipped_hmm(pool.priors.profile_kind))}
        self._best = best = int(self.gdt_ts.argmax())
        self._alone = pool.take([best])
        self._letters = np.array(list(STATE_LETTERS))[pool.local["hmm_state"][best]]
        self._helical, self._extended = (self._commonest(kind) for kind in (HELIX, STRAND))
        self._segments = [_middle_of_last(pool.local["secondary"][best] == kind) for kind in _PARTS.values()]
        letters, helix = (Options("state", _ALPHABETICAL),), {"state": _ALPHABETICAL.index(self._helical[0])}
        twist = Options("part", tuple(_PARTS)), Slider("twist", "Twist", tuple(f"{angle}°" for angle in _TWISTS))
        self.initial_choices = {**helix, "part": 0, "twist": 0}
        self.scenes = {
            "letters": Scene("structure / residues", colouring="hmm_state"),
            "shapes": Scene("structure trace", letters, helix, _IN_STATE),
            "residues": Scene("structure trace / bars", letters, helix, _IN_STATE),
            "transitions": Scene("structure trace / bars", letters, helix, _IN_STATE),
            "twist": Scene("structure / residues", twist, {"part": 0, "twist": 0}, "hmm"),
            "pool": Scene("table structure / dots", colouring="hmm", native=True),
        }
        wrong = self.wrong_folds()
        self._impostor = int(wrong[pool.values["hmm_z"][wrong].argmax()])

    def content(self, scene: str, choices: Choices, selected: int | None, progress: Progress) -> SceneContent:
        state, rows = self._states[_ALPHABETICAL[choices["state"]]], self._segments[choices["part"]]
        twisted = self._twisted(rows, _TWISTS[choices["twist"]] if scene == "twist" else 0)
        values = self._values(state, twisted, rows)
        if scene == "pool":
            dots = truth_scatter(self.pool, self.pool.column("hmm_z").title, self.pool.values["hmm_z"])
            return SceneContent(rank_by(self.pool, "hmm_z"), self._impostor, values, (dots,), ("hmm_z", "gdt_ts"))
        if scene == "twist":
            return SceneContent(
                twisted, 0, values, picked=rows.tolist(), tried=_TWISTS[choices["twist"]] >= _CLEAR_TWIST
            )
        if scene == "letters":
            return SceneContent(twisted, 0, values)
        track = Track(_IN_STATE, f"State {state.letter}", "The residues in this state.", None, letters=state.letter)
        members = np.where(self._letters == state.letter, 0, -1).astype(np.int8)
        pool = twisted.with_output(
            "state", Output(local={track.name: members[None]}, declared=(replace(track, priority=100),))
        )
        tried = state.residue_odds.argmax() == GLY if scene == "residues" else state.letter != self._helical[0]
        return SceneContent(pool, 0, values, _diagrams(scene, state), tried=bool(tried))

    def _commonest(self, kind: int) -> list[str]:
        """The three states that most of this kind of secondary structure is in."""
        letters, counts = np.unique(self._letters[self.pool.local["secondary"][self._best] == kind], return_counts=True)
        return letters[np.argsort(-counts, kind="stable")[:3]].tolist()

    def _twisted(self, rows: Ints, degrees: int) -> Assessment:
        """The best model alone, twisted and scored again by the HMM."""
        entry = self.pool.entries[self._best]
        model = entry.model
        if degrees:
            model = set_torsions(model, rows, np.nan, backbone_torsions(model)[rows, 1] - np.radians(degrees))
        subject = Subject(model, self.pool.context)
        output = HMM_Z.compute(subject)
        local = {**output.local, "secondary": subject.secondary.states}
        hmm, *others = map(self.pool.track, local)
        tracks = {track: local[track.name][None] for track in (replace(hmm, limits=_SCALE), *others)}
        pool = with_only_tracks(self._alone, tracks).with_pool(entries=(replace(entry, model=model),))
        return pool.with_output("twisted", Output({"hmm_z": np.array([output.values["hmm_z"]])}))

    def _values(self, state: State, twisted: Assessment, rows: Ints) -> dict[str, str]:
        helix, strand = self._states[self._helical[0]], self._states[self._extended[0]]
        onward = dict(zip(STATE_LETTERS, helix.transitions.tolist(), strict=True))
        scores, right = self.pool.values["hmm_z"], self.gdt_ts > RIGHT_FOLD
        return {
            "state": state.letter,
            "state_share": f"{state.share:.0%}",
            "helix_states": join_words(self._helical),
            "strand_states": join_words(self._extended),
            "helix_state": helix.letter,
            "strand_state": strand.letter,
            "helix_twist": f"{helix.angles[1]:.0f}°",
            "strand_twist": f"{strand.angles[1]:.0f}°",
            "glycine_odds": f"{state.residue_odds[GLY]:.1f}",
            "helix_goes_on": f"{sum(onward[letter] for letter in self._helical):.0%}",
            "helix_to_strand": f"{onward[strand.letter]:.0%}" if onward[strand.letter] >= 0.01 else "less than 1%",
            "segment": " to ".join(map(str, self.pool.numbering.number[rows[[0, -1]]])),
            "local_before": f"{self.pool.local['hmm'][self._best, rows].mean():.2f}",
            "local_now": f"{twisted.local['hmm'][0, rows].mean():.2f}",
            "total_before": f"{scores[self._best]:.0f}",
            "total_now": f"{twisted.values['hmm_z'][0]:.0f}",
            "impostor": self.pool.entries[self._impostor].name,
            "impostor_gdt": f"{self.gdt_ts[self._impostor]:.2f}",
            "impostor_beats": str(np.count_nonzero(scores[right] < scores[self._impostor])),
            "right_folds": str(np.count_nonzero(right)),
        }


def _middle_of_last(mask: Bools) -> Ints:
    """The last stretch that is long enough, because then least of the chain swings when it is twisted."""
    long_enough = [run for run in runs(mask) if run[1] - run[0] >= _SEGMENT]
    require(long_enough, f"a protein with both a helix and a strand of {_SEGMENT} residues or more")
    start, stop = long_enough[-1]
    return (start + stop - _SEGMENT) // 2 + np.arange(_SEGMENT)


def _diagrams(scene: str, state: State) -> tuple[Diagram, ...]:
    trace = StateShape(f"The shape of state {state.letter}. Drag to turn it.", state.trace, state.angles)
    if scene == "residues":
        odds, caption = state.residue_odds, f"State {state.letter}'s weight on each amino acid (1 is usual)"
        favoured = np.array([letter in state.favoured for letter in AMINO_ACIDS])
        names = tuple(name.title() for name in RESIDUE_NAMES[: len(odds)])
        return trace, BarChart(caption, names, odds, max(5, odds.max()), favoured, ".1f")
    if scene == "transitions":
        chances = state.transitions[np.argsort(list(STATE_LETTERS))]
        caption = f"The chance of each state coming after {state.letter}"
        return trace, BarChart(caption, _ALPHABETICAL, chances, max(0.6, chances.max()), chances >= 0.1, ".0%")
    return (trace,)
