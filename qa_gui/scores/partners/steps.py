"""The steps that check a model's partners. None of them runs for a pool that has only protein."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from qa_gui.arrays import Array, Floats
from qa_gui.errors import InputError
from qa_gui.io import Entry, Tokens, load_whole_pae
from qa_gui.problems import Problem
from qa_gui.scores.agreement import sample_poses
from qa_gui.scores.declarations import COMPLEX, Column, Shared, Table
from qa_gui.scores.files import B_COLUMN
from qa_gui.scores.interfaces import INTERFACES_TABLE
from qa_gui.scores.partners.pose_score import ranking_factors
from qa_gui.scores.partners.rows import as_columns, survey_rows
from qa_gui.scores.partners.sites import KnownPoses
from qa_gui.scores.partners.survey import Survey
from qa_gui.scores.steps import Condition, Output, Step
from qa_gui.scores.subject import PoolSubject, Subject

HAS_PARTNERS = Condition(lambda pool, options: pool.has_partners, "a ligand or a nucleic acid, and these have none")


@dataclass(frozen=True, eq=False)
class _Sample:
    poses: KnownPoses
    digests: list[str]
    """Of the models that they come from."""
    voters: int
    """The number of models that those stand for."""

    def agreement(self, digest: str, pose: Array) -> tuple[float, float]:
        """For a pose of the model with this digest: how many models have it, and the share of the others."""
        is_among = digest in self.digests
        alike = sum(self.digests[model] != digest for model in self.poses.models_with(pose).tolist())
        share = alike / max(len(self.digests) - is_among, 1)
        return 1.0 + round(share * (self.voters - is_among)), share


def survey_of(subject: Subject) -> Survey:
    """For `Subject.once`."""
    assert subject.entry is not None
    return Survey(subject.entry, subject.context.target)


def _sample(subject: PoolSubject) -> Output:
    entries, voters = sample_poses(subject.entries)
    poses: list[list[Array]] = [[] for _ in entries]

    def note(index: int) -> None:
        survey = Survey(entries[index], subject.pool.target)
        poses[index] = [survey.pose(partner) for partner in survey.molecules.partners]

    subject.for_each(len(entries), note)
    sample = _Sample(KnownPoses(poses), [entry.digest for entry in entries], voters)
    return Output(shared={"partner_sample": sample}, digest=f"{voters} {''.join(sample.digests)}")


def _check(subject: Subject) -> Output:
    survey = subject.once(survey_of)
    if not survey.molecules.partners:
        return Output()
    pae, problems = _pae(survey.entry, is_reported=len(subject.context.target.sequences) > 1)
    rows = survey_rows(survey, pae, partial(subject.shared["partner_sample"].agreement, survey.entry.digest))
    scores = {row["partner"]: row["pose"] for row in rows if not (row["is_additive"] or np.isnan(row["pose"]))}
    values: dict[str, float | str] = {"pose": float(np.mean([*scores.values()]))} if scores else {}
    if survey.faults:
        values |= {"pose": 0.0, "impossible": "; ".join(fault.words for fault in survey.faults)}
    return Output(values, tables=as_columns(rows), problems=problems)


def _pae(entry: Entry, *, is_reported: bool) -> tuple[tuple[Floats, Tokens] | None, tuple[Problem, ...]]:
    """is_reported: whether the step of ipSAE says what is wrong with the file."""
    try:
        return load_whole_pae(entry), ()
    except InputError as error:
        problem = Problem("no_pae", entry.name, f"its partners have no PAE: {error}", ranked=True)
        return None, () if is_reported else (problem,)


def _weigh(subject: PoolSubject) -> Output:
    if "pose" not in subject.values:
        return Output()
    scores = subject.values["pose"]
    is_sunk = subject.values.get("impossible", np.full(len(scores), "")) != ""
    return Output({"partner_factor": ranking_factors(scores, is_sunk), "is_sunk": is_sunk})


_POSE = Column(
    "pose",
    "Pose",
    "Puts the poses of ligands and nucleic acids in order, by their fit, the predictor's confidence and agreement with "
    "the pool. It runs from 0 to 1, but is no chance of being right.",
    "higher",
    COMPLEX,
    2,
    priority=-1,
)
PARTNER = Column("partner", "Partner", "Which of the two is the ligand or strand.", digits=None, priority=197)
_TABLE = Table(
    INTERFACES_TABLE.name,
    INTERFACES_TABLE.keys,
    (
        *INTERFACES_TABLE.columns,
        PARTNER,
        Column("compound", "Compound", "The partner's residues, or its sequence.", digits=None, priority=196),
        Column("burial", "Burial", "The share of the partner's area that the other covers.", digits=2),
        Column("plddt", "pLDDT", "The predictor's mean confidence in the partner's atoms, 0 to 1.", "higher"),
        Column("pae", "PAE", "The predictor's mean expected error of the contacts, in Å.", "lower", digits=1),
        Column("pose_models", "Same pose", "The models that have this pose, this one included.", digits=0),
        _POSE,
        Column("fault", "Fault", "Why the pose is impossible: `apart` or `overlap`.", digits=None, priority=-1),
        Column("pocket", "Pocket", "The residues within 5 Å of the partner.", digits=None, priority=-2),
    ),
)

SAMPLE = Step(
    "partner_sample",
    "pool",
    _sample,
    (Shared("partner_sample"),),
    version=1,
    stage="Finding the partners' poses",
    only_if=HAS_PARTNERS,
)
CHECK = Step(
    "partners",
    "model",
    _check,
    gives=(
        _POSE,
        Column(
            "impossible",
            "Impossible",
            "A ligand or nucleic acid that is far from everything, or inside another molecule. It sinks its model.",
            None,
            COMPLEX,
            None,
            priority=-2,
        ),
        _TABLE,
    ),
    needs=("partner_sample",),
    options=(B_COLUMN,),
    version=1,
    only_if=HAS_PARTNERS,
    reads_pae=True,
)
WEIGH = Step("partner_factor", "pool", _weigh, needs=("partners",), version=1, only_if=HAS_PARTNERS, always=True)
