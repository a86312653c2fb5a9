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

    @property
    def held_out(self) -> bool:
        """One chain in ten is kept out of the fits whose accuracy is reported on natives."""
        return zlib.crc32(self.path.stem.encode()) % 10 == 0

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

    def natives(self) -> list[NativeChain]:
        return [
            NativeChain(
                self.data / "natives" / f"{row['chain']}.pdb",
                float(row["resolution"]),
                int(row["residues"]),
                int(row["breaks"]),
                row["cut_out_domain"] == "1",
            )
            for row in open_table(self.data / "natives" / "index.tsv").rows
        ]
