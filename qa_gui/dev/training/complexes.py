"""The labelled pools of complexes and the experimental assemblies, and which of them are related."""

import json
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyhmmer
from scipy.sparse.csgraph import connected_components

from qa_gui.arrays import Bools, Floats
from qa_gui.dev.training.data import Workspace
from qa_gui.errors import InputError
from qa_gui.io import open_table, read_model
from qa_gui.matching import Pool, read_pools
from qa_gui.progress import Progress, silent
from qa_gui.storage import write_text
from qa_gui.structure import Model, decode

FOLDS = 5
_RELATED_E_VALUE = 1e-10
_ANTIBODY = re.compile(r"W.[RKQ][QK].{45,75}[YF].C.{3,35}[WF]G.G[TA]|[YF][YF]C.{3,35}[WF]G.GT")
"""The end of a variable domain. Antibodies are all alike, so only their antigens make two complexes related."""


@dataclass(frozen=True)
class LabelledComplex:
    """A pool of real models with their true DockQ."""

    folder: Path
    family: int
    """Pools with a homologous chain are of one family."""
    fold: int
    relatives: int
    """The pools of its set and family, itself included."""
    has_antibody: bool

    @property
    def kind(self) -> str:
        """Its set's name."""
        return self.folder.parent.name

    def read(self) -> Pool:
        native = self.folder / "native.pdb"
        return read_pools([self.folder / "models"], native=native if native.exists() else None)[0]

    def truth(self, pool: Pool) -> tuple[Floats, Floats]:
        """The true DockQ of the (M,) weakest links, and of the (M, C, C) pairs of chains; NaN where there is none."""
        weakest = {row["model"]: float(row["weakest_dockq"]) for row in open_table(self.folder / "truth.tsv").rows}
        chains, index = len(pool.target.sequences), {entry.name: place for place, entry in enumerate(pool.entries)}
        pairs, path = np.full((len(pool), chains, chains), np.nan), self.folder / "truth_interfaces.tsv"
        for row in open_table(path).rows if path.exists() else ():
            if (place := index.get(row["model"])) is not None:
                one, other = map(pool.entries[place].model.chain_names.index, (row["chain1"], row["chain2"]))
                pairs[place, one, other] = pairs[place, other, one] = float(row["dockq"])
        return np.array([weakest[entry.name] for entry in pool.entries]), pairs


@dataclass(frozen=True)
class Assembly:
    """An experimental complex, or two chains that touch only in a crystal."""

    path: Path
    family: int
    is_labelled: bool
    """Whether it is akin to a labelled pool's complex. A network that saw it would do too well on that pool."""
    has_antibody: bool

    @property
    def is_biological(self) -> bool:
        return self.path.parent.name == "biological"

    def read(self) -> Model:
        return read_model(self.path)


def labelled_complexes(workspace: Workspace, progress: Progress = silent) -> list[LabelledComplex]:
    """The pools of complexes/train/."""
    return [LabelledComplex(workspace.data / path, *rest) for path, *rest in _index(workspace, progress)["pools"]]


def assemblies(workspace: Workspace, progress: Progress = silent) -> list[Assembly]:
    return [Assembly(workspace.data / path, *rest) for path, *rest in _index(workspace, progress)["assemblies"]]


def _index(workspace: Workspace, progress: Progress) -> dict[str, list[Any]]:
    path = workspace.work / "complexes.json"
    if not path.exists():
        write_text(path, json.dumps(_find_families(workspace.data, progress)))
    return json.loads(path.read_text(encoding="utf-8"))


def _find_families(data: Path, progress: Progress) -> dict[str, list[Any]]:
    folders = sorted(path.parent for path in (data / "complexes" / "train").glob("*/*/truth.tsv"))
    if not folders or not (data / "assemblies" / "index.tsv").exists():
        raise InputError(f"{data} lacks complexes/train or assemblies. docs/developing.md gives the layout.")
    table = open_table(data / "assemblies" / "index.tsv").rows
    clusters = {data / "assemblies" / row["file"]: row["chain_clusters"] for row in table}
    files = [*(min((folder / "models").glob("*.pdb")) for folder in folders), *clusters]
    chains = []
    for done, file in enumerate(files):
        progress("Reading the complexes", done, len(files))
        model = read_model(file)
        chains.append({decode(model.types[model.chain == chain]) for chain in np.unique(model.chain)})
    others = [{sequence for sequence in each if not _ANTIBODY.search(sequence)} for each in chains]
    has_antibody = [len(each) > len(rest) for each, rest in zip(chains, others, strict=True)]
    found = _homologs(others[: len(folders)], others, progress)

    shares_chain = np.array([each[:, : len(folders)].any(axis=0) for each in found])
    families = connected_components(shares_chain, directed=False)[1].tolist()
    # Dealing the families out from the largest down evens out the folds.
    folds = np.argsort(np.argsort(-np.bincount(families), kind="stable")) % FOLDS
    sizes = Counter(zip(families, (folder.parent for folder in folders), strict=True))
    pools = [
        (str(folder.relative_to(data)), family, int(folds[family]), sizes[family, folder.parent], antibody)
        for folder, family, antibody in zip(folders, families, has_antibody, strict=False)
    ]
    # A pool with an antibody is akin to its antigen with any antibody, and any other to a homolog of each chain.
    alike = np.equal.outer(has_antibody[: len(folders)], has_antibody)
    akin = np.any([each.all(axis=0) & row for each, row in zip(found, alike, strict=True) if len(each)], axis=0)
    names = list(dict.fromkeys(clusters.values()))
    rows = [
        (str(file.relative_to(data)), names.index(cluster), bool(akin[place]), has_antibody[place])
        for place, (file, cluster) in enumerate(clusters.items(), len(folders))
    ]
    return {"pools": pools, "assemblies": rows}


def _homologs(queries: list[set[str]], complexes: list[set[str]], progress: Progress) -> list[Bools]:
    """For each query, (its chains, complexes): whether the complex has a homolog of the chain."""
    sequences = sorted(set().union(*complexes))
    holds = np.array([[sequence in each for each in complexes] for sequence in sequences])
    alphabet = pyhmmer.easel.Alphabet.amino()
    digital: dict[str, pyhmmer.easel.DigitalSequence[Any]] = {
        sequence: pyhmmer.easel.TextSequence(name=str(number), sequence=sequence).digitize(alphabet)
        for number, sequence in enumerate(sequences)
    }
    asked, found = sorted(set().union(*queries)), {}
    searches = pyhmmer.hmmer.phmmer([digital[each] for each in asked], digital.values(), cpus=1, E=_RELATED_E_VALUE)
    for done, (sequence, hits) in enumerate(zip(asked, searches, strict=True)):
        progress("Finding families", done, len(asked))
        found[sequence] = holds[[sequences.index(sequence), *(int(hit.name) for hit in hits)]].any(axis=0)
    return [np.array([found[each] for each in query], bool).reshape(len(query), len(complexes)) for query in queries]
