"""The pools of one benchmark run, and our own command run on them."""

import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from qa_gui.dev.bench.pools import write_pool
from qa_gui.dev.bench.processes import Cost, cost_of
from qa_gui.pipeline import demo_models

RESIDUES = 150
MODELS = 1000
LARGEST = 50_000

DECOYLENS = (sys.executable, "-P", "-c", "import sys; from qa_gui.cli.main import main; sys.exit(main())")
BUILTIN = ("--priors", "builtin")


@dataclass(frozen=True)
class Workload:
    folder: Path
    """Temporary."""
    scale: float = 1
    """Of the number of models in each generated pool."""
    own_pool: Path | None = None
    """The user's, for the comparisons with peers."""
    _costs: dict[tuple[str | Path, ...], Cost] = field(default_factory=dict, init=False)

    def scaled(self, models: int) -> int:
        return max(round(models * self.scale), 2)

    def pool(self, models: int, residues: int = RESIDUES, chains: int = 1) -> Path:
        folder = self.folder / f"{models}x{chains}x{residues}"
        return folder if folder.exists() else write_pool(folder, models, residues, chains)

    def run(self, *command: str | Path, environment: Mapping[str, str] | None = None) -> Cost:
        """With a cache folder of its own, so that the user's is neither read nor filled."""
        return cost_of(command, {"DECOYLENS_CACHE": str(self.folder / "cache"), **(environment or {})})

    def rank(self, pool: Path, *options: str | Path) -> Cost:
        """`decoylens rank` from start to exit, with compiled kernels and no cached result. Each is run only once."""
        command = (*DECOYLENS, "rank", "--no-cache", "--out", self.folder / "out")
        if not self._costs:
            self.run(*command, demo_models(), *BUILTIN)
        if (pool, *options) not in self._costs:
            self._costs[pool, *options] = self.run(*command, pool, *options)
        return self._costs[pool, *options]
