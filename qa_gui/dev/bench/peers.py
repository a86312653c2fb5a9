"""DecoyLens beside the programs that do the same work, by CPU time on the same models."""

import shutil
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import fmean

import numpy as np
from threadpoolctl import threadpool_limits

from qa_gui.dev.bench.pools import write_for_peers
from qa_gui.dev.bench.processes import cost_of
from qa_gui.dev.bench.rows import Row
from qa_gui.dev.bench.workload import BUILTIN, MODELS, Workload
from qa_gui.errors import InputError
from qa_gui.io import read_model
from qa_gui.matching import read_pools
from qa_gui.scores.agreement import evenly
from qa_gui.sequence import cached_weights
from qa_gui.structure import Model, assign_secondary, best_fits, relative_accessibility

_PACKAGES = {"voronota-voromqa": "voronota", "TMscore": "tm-align", "mkdssp": "dssp"}
_SLOW_SAMPLE, _SAMPLE = 5, 30
"""The models that VoroMQA and the other peers are run on."""
_COMPLEXES, _CHAIN_OF_COMPLEX = 200, 300
_CONSENSUS_MODELS = 246
"""As in CASP10's T0644, on which Pcons takes 6.5 times as long as VoroMQA does on one model."""


def peer_rows(workload: Workload) -> Iterator[Row]:
    pool = workload.own_pool or workload.pool(workload.scaled(MODELS))
    models = [entry.model for entry in read_pools([pool])[0].entries]
    count, residues = len(models), fmean(map(len, models))
    sample = [_renumbered(models[index]) for index in evenly(np.arange(count), workload.scaled(_SAMPLE))]
    files = [write_for_peers(model, workload.folder / f"sample_{k}.pdb") for k, model in enumerate(sample)]
    few = evenly(np.arange(len(files)), workload.scaled(_SLOW_SAMPLE))

    weights = cached_weights()
    ours = workload.rank(pool, "--jobs", "1", *(("--esm-folder", weights) if weights else BUILTIN)).cpu
    work = f"Whole assessment of {count:,} models of {residues:.0f} residues, {'ESM-2' if weights else 'builtin'}"
    yield Row(work, 1000 * ours / count, "ms", f"a model; {ours:.1f} CPU s from start to exit")
    voromqa, why_not = peer_seconds("voronota-voromqa", [["-i", files[k]] for k in few])
    if voromqa:
        voromqa *= residues / fmean(len(sample[k]) for k in few)
    yield faster_row("Whole assessment against VoroMQA", ours / count, voromqa, why_not, 150)
    yield _consensus_row(workload, count, voromqa, why_not)

    theirs = peer_seconds("TMscore", [[file, files[0]] for file in files])
    ours = _own_seconds(partial(_gdt_and_tm_score, read_model(files[0])), files)
    yield faster_row("GDT_TS with TM-score against TMscore", ours, *theirs, 3)
    theirs = peer_seconds("mkdssp", [["--output-format", "dssp", file] for file in files])
    ours = _own_seconds(_secondary_and_accessibility, files)
    yield faster_row("Secondary structure and accessibility against mkdssp", ours, *theirs, 10)


def complex_rows(workload: Workload) -> Iterator[Row]:
    """Start-up and the priors are the time that a pool of two takes."""
    count = workload.scaled(_COMPLEXES) + 2
    pools = [workload.pool(models, _CHAIN_OF_COMPLEX, chains=2) for models in (count, 2)]
    whole, start_up = (workload.rank(pool, "--jobs", "1", *BUILTIN).cpu for pool in pools)
    theirs = peer_seconds("voronota-voromqa", [["--score-inter-chain", "-i", file] for file in pools[1].iterdir()])
    work = f"A complex of {2 * _CHAIN_OF_COMPLEX} residues against VoroMQA's inter-chain"
    yield faster_row(work, max(whole - start_up, 1e-3) / (count - 2), *theirs, 100)


def _consensus_row(workload: Workload, count: int, voromqa: float | None, why_not: str) -> Row:
    """Start-up is the time that a pool of two takes."""
    count = count if workload.own_pool else workload.scaled(_CONSENSUS_MODELS)
    pools = workload.own_pool or workload.pool(count), workload.pool(2)
    whole, start_up = (workload.rank(pool, "--jobs", "1", "--scores", "consensus").cpu for pool in pools)
    seconds = max(whole - start_up, 0) * _CONSENSUS_MODELS / count
    work = f"Consensus of {_CONSENSUS_MODELS} models, in runs of VoroMQA on one"
    detail = f"{seconds:.2f} s beyond start-up" + f", in proportion from {count:,}" * (count != _CONSENSUS_MODELS)
    return Row(work, seconds / voromqa if voromqa else None, "times", why_not or detail, at_most=0.65)


def _renumbered(model: Model) -> Model:
    """TMscore matches residues by number."""
    return replace(model, number=model.position + 1, insertion=np.zeros_like(model.insertion))


def _gdt_and_tm_score(native: Model, file: Path) -> None:
    """As in a pool, the native has been read already."""
    model = read_model(file)
    _, rows, native_rows = np.intersect1d(model.number, native.number, return_indices=True)
    if len(rows):
        best_fits(model.ca[rows], native.ca[native_rows], len(native))


def _secondary_and_accessibility(file: Path) -> None:
    model = read_model(file)
    assign_secondary(model)
    relative_accessibility(model)


def faster_row(work: str, ours: float, theirs: float | None, why_not: str, target: float) -> Row:
    if theirs is None:
        return Row(work, None, "times", why_not, at_least=target)
    return Row(work, theirs / ours, "times", f"{1000 * ours:,.1f} ms against {1000 * theirs:,.1f} ms", at_least=target)


def _own_seconds(work: Callable[[Path], None], files: Sequence[Path]) -> float:
    """The mean, once the kernels are loaded. Like a peer's, it includes reading the model."""
    work(files[0])
    with threadpool_limits(1):
        start = time.thread_time()
        for file in files:
            work(file)
        return (time.thread_time() - start) / len(files)


def peer_seconds(program: str, cases: Sequence[Sequence[str | Path]]) -> tuple[float | None, str]:
    """The mean over these lists of arguments; or None, and why."""
    if not shutil.which(program):
        return None, f"{program} is not installed (Debian's package {_PACKAGES[program]})"
    try:
        return fmean(cost_of([program, *arguments]).cpu for arguments in cases), ""
    except InputError as error:
        return None, str(error)
