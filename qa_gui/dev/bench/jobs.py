"""Jobs of a few models, where start-up and reading the sequence are most of the cost."""

import shutil
from collections.abc import Iterator
from pathlib import Path

from qa_gui.dev.bench.peers import faster_row, peer_seconds
from qa_gui.dev.bench.rows import Row
from qa_gui.dev.bench.workload import BUILTIN, DECOYLENS, Workload
from qa_gui.sequence import cached_weights

_MODELS = 5
_RESIDUES = 300
_LONG = 3000


def job_rows(workload: Workload) -> Iterator[Row]:
    """Each job is timed from start to exit."""
    weights = cached_weights()
    priors: tuple[str | Path, ...] = ("--esm-folder", weights) if weights else BUILTIN
    predictor = "ESM-2" if weights else "builtin"
    pool = workload.pool(_MODELS, _RESIDUES)

    # The first job of all also converts ESM-2's weights. This one leaves the sequence's priors in the cache.
    command = (*DECOYLENS, "rank", "--out", workload.folder / "out", *priors)
    workload.run(*command, workload.pool(2, _RESIDUES))

    short = workload.rank(pool, *priors)
    each, why_not = peer_seconds("voronota-voromqa", [["-i", file] for file in sorted(pool.iterdir())])
    work = f"{_MODELS} models of {_RESIDUES} residues against VoroMQA, {predictor}"
    yield faster_row(work, short.cpu, each and each * _MODELS, why_not, 10)

    second = workload.run(*command, shutil.copytree(pool, workload.folder / "second job"))
    yield Row(f"{_MODELS} new models of a known sequence", second.wall, "s", f"{second.cpu:.2f} CPU s", at_most=1)

    residues = max(workload.scaled(_LONG), _RESIDUES)
    long = workload.rank(workload.pool(_MODELS, residues), *priors)
    work = f"{_MODELS} models of {residues:,} residues against {_RESIDUES}, {predictor}"
    yield Row(work, long.cpu / short.cpu, "times", f"{long.cpu:.1f} CPU s against {short.cpu:.1f}", at_most=12)
    yield Row(f"Memory, {_MODELS} models of {residues:,} residues", long.memory, "GB", at_most=1.5)
