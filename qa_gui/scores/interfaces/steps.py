"""The steps of `ipsae` and `interface`."""

import numpy as np

from qa_gui.errors import InputError
from qa_gui.io import load_pae
from qa_gui.problems import Problem
from qa_gui.scores.declarations import COMPLEX, PREDICTOR, Column
from qa_gui.scores.files import B_COLUMN
from qa_gui.scores.interfaces.interface import VALIDATION, interface_energies, score_interfaces
from qa_gui.scores.steps import SEVERAL_CHAINS, Output, Step
from qa_gui.scores.subject import PoolSubject, Subject
from qa_gui.structure import assembly_mean, pair_ipsae


def _ipsae(subject: Subject) -> Output:
    assert subject.entry is not None
    try:
        pae = load_pae(subject.entry)
    except InputError as error:
        return Output(problems=(Problem("no_pae", subject.entry.name, f"it has no ipSAE: {error}", ranked=True),))
    if pae is None:
        return Output()
    pairs = pair_ipsae(subject.model, pae)
    return Output({"pair_ipsae": pairs, "ipsae": assembly_mean(pairs[None])[0]})


def _energies(subject: Subject) -> Output:
    return Output({"pair_energies": interface_energies(subject)})


def _interface(subject: PoolSubject) -> Output:
    energies = subject.values["pair_energies"]
    ipsae = subject.values.get("pair_ipsae", np.full_like(energies, np.nan))
    scores = score_interfaces(subject.pool.target, subject.entries, energies, ipsae, subject.for_each)
    return Output({"interface": scores.totals, "interface_*": scores.pairs.astype(float)}, notes=(VALIDATION,))


IPSAE = Step(
    "ipsae",
    "model",
    _ipsae,
    (
        Column(
            "ipsae",
            "ipSAE",
            "Confidence in the interfaces, from the residue pairs with a low PAE.",
            "higher",
            PREDICTOR,
        ),
    ),
    version=2,
    only_if=SEVERAL_CHAINS,
    reads_pae=True,
)
PAIR_ENERGIES = Step("interface_energies", "model", _energies, needs=("secondary",), version=1, only_if=SEVERAL_CHAINS)
INTERFACE = Step(
    "interface",
    "pool",
    _interface,
    gives=(
        Column(
            "interface",
            "Interface",
            "The quality of a complex's interfaces, 0 to 1, from the predictor's figures, agreement across the pool "
            "and interface energy.",
            "higher",
            COMPLEX,
            priority=5,
        ),
        Column(
            "interface_*",
            "Interface *",
            "Interface, between the chains * alone; 0 where they do not touch.",
            "higher",
            COMPLEX,
            per="interface",
        ),
    ),
    needs=("interface_energies", "ipsae"),
    options=(B_COLUMN,),
    version=2,
    stage="Scoring the interfaces",
    only_if=SEVERAL_CHAINS,
)
