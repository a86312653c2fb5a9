"""OPUS-Ca (after Wu, Lu, Chen, Li and Ma 2007): seven terms that need only the CA trace."""

from qa_gui.scores.energies.partial import Interactions, charged_energy
from qa_gui.scores.energies.trace_terms import TERMS, describe_trace
from qa_gui.scores.steps import ScoreValue, energy_step
from qa_gui.scores.subject import Subject
from qa_gui.storage import load_parameters
from qa_gui.structure import Model

WORST_RESIDUE = 5.0
"""See scores/partial.py."""


def opus_ca_terms(model: Model) -> list[Interactions]:
    """Unweighted, in the order of `TERMS`."""
    trace, tables = describe_trace(model), load_parameters("opus_ca")
    found = {name: term.cells(trace) for name, term in TERMS.items()}
    return [Interactions(rows, tables[name].take(cells)) for name, (rows, cells) in found.items()]


def opus_ca_energy(subject: Subject) -> ScoreValue:
    terms = zip(opus_ca_terms(subject.model), load_parameters("opus_weights")["opus_ca"], strict=True)
    return charged_energy(subject, [term.weighted(weight) for term, weight in terms], WORST_RESIDUE)


STEP = energy_step(
    "opus_ca",
    "OPUS-Ca",
    "Energy of the CA trace alone: which residues meet and how, hydrogen bonds, local shape and burial. "
    "It ignores side-chain detail, so it suits coarse models too.",
    opus_ca_energy,
    priority=27,
)
