"""Screens: many designs on one target."""

from collections.abc import Iterator
from pathlib import Path

from qa_gui.dev.bench.peers import faster_row, peer_seconds
from qa_gui.dev.bench.pools import write_designs
from qa_gui.dev.bench.rows import Row
from qa_gui.dev.bench.workload import BUILTIN, DECOYLENS, Workload
from qa_gui.pipeline import demo_models
from qa_gui.sequence import cached_weights

_DESIGNS, _TARGET, _BINDER = 378, 620, 100
"""As in a competition to design binders of EGFR."""
_MOST_DESIGNS = 10_000


def design_rows(workload: Workload) -> Iterator[Row]:
    """From start to exit, so each design bears its share of start-up and of the target."""
    count, weights = workload.scaled(_DESIGNS), cached_weights()
    priors: tuple[str | Path, ...] = ("--esm-folder", weights) if weights else BUILTIN
    designs = write_designs(workload.folder / "designs", count, _TARGET, _BINDER)
    workload.rank(workload.pool(2), *priors)  # The first job of all also converts ESM-2's weights.
    cost = workload.rank(designs, "--jobs", "1", *priors)
    theirs = peer_seconds("voronota-voromqa", [["-i", min(designs.glob("*.pdb"))]])
    work = f"A design of {_TARGET + _BINDER} residues against VoroMQA, {'ESM-2' if weights else 'builtin'}"
    yield faster_row(work, cost.cpu / count, *theirs, 20)
    yield Row(f"Memory, {count:,} designs", cost.memory, "GB", at_most=1.5)


def largest_screen_rows(workload: Workload) -> Iterator[Row]:
    """`batch`, on the smallest designs, whose files and rows weigh most against their scoring."""
    workload.rank(demo_models(), *BUILTIN)  # compiles the kernels
    counts, costs = (workload.scaled(_MOST_DESIGNS // 10), workload.scaled(_MOST_DESIGNS)), []
    for name, count in zip(("few", "many"), counts, strict=True):
        designs, out = write_designs(workload.folder / name, count), workload.folder / f"{name} results"
        command = (*DECOYLENS, "batch", designs, "--out", out, "--jobs", "1", "--no-cache", *BUILTIN)
        costs.append(workload.run(*command))
    (few, many), again = costs, workload.run(*command)
    work = f"Ten times the designs in a batch, {counts[0]:,} to {counts[1]:,}"
    yield Row(work, many.cpu / few.cpu, "times", f"{many.cpu:.1f} CPU s against {few.cpu:.1f}", at_most=11)
    detail = f"{many.memory:.2f} GB against {few.memory:.2f}"
    yield Row("Memory, with ten times the designs", many.memory / few.memory, "times", detail, at_most=1.5)
    yield Row(f"Resuming {counts[1]:,} finished designs", again.cpu, "s", f"{1000 * again.cpu / counts[1]:.1f} ms each")
