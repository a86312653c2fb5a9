"""Training an HMM for one target on its homologues (HMM paper, section 2.4)."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from qa_gui.progress import Progress, silent
from qa_gui.scores.declarations import Shared
from qa_gui.scores.options import Option
from qa_gui.scores.papers.hmm.em import train
from qa_gui.scores.papers.hmm.emission import join
from qa_gui.scores.papers.hmm.library import Library, open_library
from qa_gui.scores.papers.hmm.model import Hmm, default_counts
from qa_gui.scores.steps import Condition, Output, Step
from qa_gui.scores.subject import TargetSubject
from qa_gui.sequence import Priors
from qa_gui.structure import Target

LARGEST_EVALUE = 0.001
TRAINING_CHAINS = 200
"""Both are the paper's."""
_LEAST_DEFAULT_CHAINS = 10
"""Even a large family may never visit a state, and then only default chains can describe it."""
HOMOLOGUE_WEIGHT = 200
"""In default chains. Most targets have few homologues, which at the paper's equal weights change almost nothing."""
_STEPS = 5


@dataclass(frozen=True)
class Hit:
    name: str
    identity: float
    """The share of identical residues among those aligned, 0 to 1."""
    evalue: float
    index: int
    """In the library."""


@dataclass(frozen=True, eq=False)
class TargetTraining:
    hmm: Hmm | None
    """None if no template is a homologue. The shipped HMM then serves."""
    hits: tuple[Hit, ...]
    """The templates trained on, most significant first."""
    problems: tuple[str, ...]
    """The files of a folder that could not be read, each with its cause."""
    summary: str
    """One line for the user."""


def train_for_target(
    target: Target, priors: Priors, templates: Path, *, max_identity: float = 1.0, progress: Progress = silent
) -> TargetTraining:
    """templates: a library, or a folder of structures. Homologues more identical than `max_identity` are left out."""
    library, problems = open_library(templates, progress)
    found = search(library, target, progress)
    hits = tuple(hit for hit in found if hit.identity <= max_identity)[:TRAINING_CHAINS]
    source = f"from {templates.name}"
    if close := sum(hit.identity > max_identity for hit in found):
        source += f" ({close} above {max_identity:.0%} identity left out)"
    if not hits:
        return TargetTraining(None, hits, problems, f"The shipped HMM was used: no homologue came {source}")
    defaults = max(TRAINING_CHAINS - len(hits), _LEAST_DEFAULT_CHAINS)
    fixed = default_counts(priors.profile_kind) * (defaults / HOMOLOGUE_WEIGHT)
    hmm = train(fixed.most_likely(), join([library.chain(hit.index) for hit in hits]), fixed, _STEPS, progress).hmm
    homologues = f"{len(hits)} homologue{'s' * (len(hits) > 1)}"
    return TargetTraining(
        hmm, hits, problems, f"The HMM was trained on {defaults} default chains and {homologues} {source}"
    )


def search(library: Library, target: Target, progress: Progress = silent) -> list[Hit]:
    """The library's significant matches to any chain of the target, by phmmer's algorithm, most significant first."""
    from pyhmmer import easel, plan7

    amino = easel.Alphabet.amino()

    def digital(name: int, sequence: str) -> easel.DigitalSequence:
        return easel.TextSequence(name=str(name), sequence=sequence).digitize(amino)

    database: Any = easel.DigitalSequenceBlock(amino, [digital(*row) for row in enumerate(library.sequences)])
    queries = sorted(set(target.sequences))
    hits: dict[int, Hit] = {}
    for done, query in enumerate(queries):
        progress("Searching the templates", done, len(queries))
        for match in plan7.Pipeline(amino, E=LARGEST_EVALUE).search_seq(digital(done, query), database).reported:
            index, alignment = int(match.name), match.best_domain.alignment
            columns = zip(alignment.hmm_sequence.upper(), alignment.target_sequence.upper(), strict=True)
            same = [ours == theirs for ours, theirs in columns if ours.isalpha() and theirs.isalpha()]
            hit = Hit(library.names[index], sum(same) / len(same), match.evalue, index)
            # A template is as close to the target as it is to the closest of its chains.
            hits[index] = max(hit, hits.get(index, hit), key=lambda either: either.identity)
    return sorted(hits.values(), key=lambda hit: (hit.evalue, library.sequences[hit.index]))


def _train(subject: TargetSubject) -> Output:
    templates, identity = subject.options["templates"], subject.options["template_identity"]
    priors = subject.shared["priors"]
    training = train_for_target(subject.target, priors, templates, max_identity=identity, progress=subject.progress)
    skipped = [f"A template was skipped. {problem}" for problem in training.problems]
    return Output(shared={"hmm": training.hmm}, notes=(training.summary, *skipped))


STEP = Step(
    "hmm",
    "target",
    _train,
    gives=(
        Shared("hmm", lambda hmm, _: hmm.arrays() if hmm else {}, lambda arrays, _: Hmm(**arrays) if arrays else None),
    ),
    needs=("priors",),
    options=(
        Option(
            "templates",
            "file",
            "a template library, or a folder of structures; trains the HMM for each target",
            title="Templates",
            metavar="PATH",
            lasting=True,
        ),
        Option(
            "template_identity",
            "share",
            "leave out templates more identical to the target than this, as 0.7 or 70",
            default=1.0,
            title="Templates' identity up to",
            flag="--max-template-identity",
            lasting=True,
        ),
    ),
    version=1,
    only_if=Condition(lambda pool, options: options["templates"] is not None, "templates"),
)
