"""An mmCIF file that is cut into models reads as it does in gemmi's single step."""

import gzip
import re
from dataclasses import replace

import gemmi
import pytest

from qa_gui.io import cif_cutting
from qa_gui.io.formats import mmcif as cif_models
from qa_gui.io.writing import pdb_text, to_gemmi
from qa_gui.matching.pools import read_pools


class Ensemble:
    """Models numbered 1, 2 and 12, each moved along by its number."""

    def __init__(self, model):
        self.rows = []
        for number in (1, 2, 12):
            block = gemmi.read_pdb_string(pdb_text(replace(model, xyz=model.xyz + number))).make_mmcif_block()
            table = block.get_mmcif_category("_atom_site", raw=True)
            table["pdbx_PDB_model_num"] = [str(number)] * len(table["id"])
            self.rows += [dict(zip(table, row, strict=True)) for row in zip(*table.values(), strict=True)]
        self.columns = list(table)

    def text(self, rows=None, columns=None, between=" ", end="\n"):
        columns = columns or self.columns
        header = "".join(f"_atom_site.{column}\n" for column in columns)
        lines = (between.join(row[column] for column in columns) + end for row in rows or self.rows)
        return f"data_x\n_entry.id x\nloop_\n_entity.id\n1\n#\nloop_\n{header}{''.join(lines)}"

    def blocks(self, *groups):
        return [self.text([row for row in self.rows if int(row["pdbx_PDB_model_num"]) in group]) for group in groups]


CUT = {
    "plain": Ensemble.text,
    "windows": lambda made: "\ufeff" + made.text().replace("\n", "\r\n"),
    "padded": lambda made: made.text(between=" \t ", end="  \n"),
    "no last newline": lambda made: made.text()[:-1],
    "more tables after": lambda made: made.text() + "#\nloop_\n_other.id\n12\n",
    "number not last": lambda made: made.text(columns=[*made.columns[2:], *made.columns[:2]]),
    "joined files": lambda made: "# joined\n" + "".join(made.blocks([1], [2], [12])),
    "joined ensembles": lambda made: "".join(made.blocks([1], [2, 12])),
    "models interleaved": lambda made: made.text(sorted(made.rows, key=lambda row: int(row["auth_seq_id"]) // 20)),
    "rows wrapped": lambda made: made.text(between="\n"),
    "comment among rows": lambda made: made.text().replace(" 2\n", " 2\n#\n", 1),
    "wrapped at 80 columns": lambda made: re.sub(r"(?m)^(.{40,60}) ", "\\1\n", made.text()),
    "quoted names": lambda made: made.text().replace(" CA ", ' "CA" '),
}
WHOLE = {
    "value with a space": lambda made: made.text().replace("ATOM ", "'ATOM ' ", 1),
    "last block in capitals": lambda made: "{}{}{}".format(*made.blocks([1], [2]), made.blocks([12])[0].upper()),
    "middle block in capitals": lambda made: "{0}{2}{1}".format(*made.blocks([1], [12]), made.blocks([2])[0].upper()),
}


@pytest.fixture(scope="module")
def made(monomer):
    return Ensemble(monomer)


def summary(pool):
    return [(entry.name, entry.digest, to_gemmi(entry.structure).make_pdb_string()) for entry in pool.entries]


@pytest.mark.parametrize("form", [*CUT, *WHOLE])
@pytest.mark.parametrize("packed", [False, True])
def test_cutting_changes_no_model_and_no_export(form, packed, made, save, monkeypatch):
    text = (CUT | WHOLE)[form](made).encode()
    path = save("all.cif.gz", gzip.compress(text)) if packed else save("all.cif", text)
    (whole,) = read_pools([path])
    expected = summary(whole)
    monkeypatch.setattr(cif_models, "_LONG_BYTES", 0)
    monkeypatch.setattr(cif_cutting, "_STEP", 5000)
    chunks = []
    (pool,) = read_pools([path], mapper=lambda work, items: (chunks.append(item) or work(item) for item in items))
    assert len(expected) == 3 and not pool.problems
    assert len(chunks) == (3 if form in CUT else 1)
    assert summary(pool) == expected


def test_a_file_that_is_cut_off_loses_only_its_last_model(made, save, monkeypatch):
    monkeypatch.setattr(cif_models, "_LONG_BYTES", 0)
    (pool,) = read_pools([save("all.cif", made.text()[:-30])])
    assert [entry.name for entry in pool.entries] == ["all.cif#1", "all.cif#2"]
    assert [(problem.name, "truncated" in problem.cause) for problem in pool.problems] == [("all.cif#3", True)]
