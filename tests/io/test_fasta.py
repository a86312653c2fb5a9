import pytest

from qa_gui.errors import InputError
from qa_gui.io import limits
from qa_gui.io.fasta import read_fasta

FIRST, SECOND = "MKVLAAGIDEWRHYSTNQPCF", "GSHMEEKLRQ"


def read(tmp_path, content):
    path = tmp_path / "target.fasta"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_fasta(path)


@pytest.mark.parametrize(
    "text",
    [
        FIRST,
        f"\ufeff>t\r\n{FIRST[:9]}\r\n{FIRST[9:]}\r\n\r\n",
        f">t\r{FIRST.lower()}*\r",
        f"My construct\n; a comment\n > tê\n  1 {FIRST[:10]}\u00a0{FIRST[10:20]}\n 21 {FIRST[20:]}\n//",
        f">aligned\n--{FIRST[:5]}---{FIRST[5:]}",
        f">capped, with selenocysteine\nX{FIRST.replace('C', 'U')}X",
        f">A|protein|\n{FIRST}\n>B|smiles\nCC(=O)O\n>ligand|name=x\nCCN\n>1ABC_2|Chain C\nACGTTGCA",
    ],
)
def test_a_sequence_reads_the_same_however_it_is_saved(tmp_path, text):
    assert read(tmp_path, text) == (FIRST,)


@pytest.mark.parametrize(
    "text", [f">a\n{FIRST}\n>b\n{SECOND}", f">ab\n{FIRST}:{SECOND}", f"{FIRST}\n\ufeff>b\n{SECOND}"]
)
def test_chains_are_read_in_order(tmp_path, text):
    assert read(tmp_path, text) == (FIRST, SECOND)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (" \n", "is empty"),
        (f">t {FIRST}\n", "has no sequence"),
        (f">t\n{FIRST}X{SECOND}", "'X' in .* is not one of the 20"),
        (f">t\n{FIRST}\nSent with care", "not a sequence"),
        (">t\nMet Lys Val", "one-letter codes"),
        (">gene\nATGAAAGTTCTG", "no protein"),
        (f">t\n{FIRST}".encode("utf-16"), "UTF-8"),
    ],
)
def test_what_is_not_a_protein_sequence_is_explained(tmp_path, content, cause):
    with pytest.raises(InputError, match=f"target.fasta.*{cause}"):
        read(tmp_path, content)


def test_a_missing_or_oversized_file_is_refused(tmp_path, monkeypatch):
    with pytest.raises(InputError, match="cannot be read"):
        read_fasta(tmp_path / "absent.fasta")
    monkeypatch.setattr(limits, "SEQUENCE_BYTES", 10)
    with pytest.raises(InputError, match="limit"):
        read(tmp_path, FIRST)
