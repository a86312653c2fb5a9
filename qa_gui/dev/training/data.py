"""The folder of reference data that parameters are fitted on. docs/developing.md gives its layout."""

import zlib
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from qa_gui.io import open_table, read_model
from qa_gui.structure import Model


@dataclass(frozen=True)
class NativeChain:
    path: Path
    resolution: float
    residues: int
    breaks: int
    cut_out: bool
    """A domain cut out of a longer chain, so that its burial is understated."""
    relative: str | None = None
    """For a homolog, the name of its native."""

    @property
    def held_out(self) -> bool:
        """One chain in ten is kept out of the fits whose accuracy is reported on natives, with its homologs."""
        return zlib.crc32((self.relative or self.path.stem).encode()) % 10 == 0

    def read(self) -> Model:
        """As one chain, which it is known to be, whatever its gaps suggest."""
        model = read_model(self.path)
        return replace(model, chain=np.zeros_like(model.chain), chain_names=model.chain_names[:1])


@dataclass(frozen=True)
class Workspace:
    """What every stage of fitting is given."""

    data: Path
    """Holds natives/, profiles/ and train/. Only read."""
    work: Path
    """Intermediate results, which let an interrupted fit resume."""

    def checkpoint(self, stage: str, name: str) -> Path:
        """Where a stage keeps a fitted network until it has finished."""
        return self.work / "checkpoints" / stage / f"{name}.npz"

    def natives(self) -> list[NativeChain]:
        return self._chains("natives")

    def homologs(self) -> list[NativeChain]:
        """Relatives of some of the natives, if the data has any."""
        return self._chains("homologs") if (self.data / "homologs").exists() else []

    def _chains(self, folder: str) -> list[NativeChain]:
        return [
            NativeChain(
                self.data / folder / f"{row['chain']}.pdb",
                float(row["resolution"]),
                int(row["residues"]),
                int(row["breaks"]),
                row["cut_out_domain"] == "1",
                row.get("relative"),
            )
            for row in open_table(self.data / folder / "index.tsv").rows
        ]
