import gzip

import gemmi
import numpy as np
import pytest

from qa_gui.errors import InputError
from qa_gui.io.evidence.curves import read_curve
from qa_gui.io.evidence.maps import read_map
from qa_gui.io.evidence.recognition import split_evidence
from qa_gui.io.evidence.restraint_lists import read_restraints

XIVIEW = "Protein1,PepPos1,PepSeq1,LinkPos1,Protein2,PepPos2,PepSeq2,LinkPos2,Decoy1,Decoy2\n"
LISTS = {
    "plain": "chain1,residue1,chain2,residue2\nA,12,B,40\n",
    "spreadsheet": "\ufeffLinks\r\n\r\nChain 1;Residue 1;Chain 2;Residue 2\r\n-;no.;-;no.\r\nA;12,0;B;K40\r\n;;;\r\n",
    "no header": "A 12 B 40\n",
    "xiNET": "Score,Protein1,Protein2,LinkPos1,LinkPos2\n9.1,A,B,12,40\n8.0,A,B,12,40\n7.2,A,,5,\n",
    "xiVIEW": XIVIEW + "A,10,GAKR,3,B,40,KLR,1,false,false\nA,1,GAKR,3,B,7,KLR,1,false,true\n",
    "xiVIEW without peptides": "Protein1,SeqPos1,Protein2,SeqPos2,Score\nA,12,B,40,3\nREV_A,3,B,4,1\n",
    "PyXlinkViewer": "12 |A| 40 |B|\n7|A|\n",
}


def written(folder, text, name="links.csv"):
    (folder / name).write_bytes(text.encode())
    return folder / name


def curve_text(row="{} {} {}"):
    return "\n".join(row.format(n / 100, 1000 / n, 0.5) for n in range(1, 21)) + "\n"


@pytest.mark.parametrize("form", LISTS)
def test_every_form_of_list_gives_the_same_link(tmp_path, form):
    path = written(tmp_path, LISTS[form])
    listed, _ = read_restraints(path)
    assert listed.ends.tolist() == [["A", "12", "B", "40"]]
    assert np.isnan(listed.limits).all()


def test_limits_binding_residues_and_ambiguous_peptides_are_kept(tmp_path):
    text = "chain1;residue1;chain2;residue2;max_distance\nA;1;B;2;12,5\nH;100a;;;\n"
    listed, _ = read_restraints(written(tmp_path, text))
    assert listed.ends.tolist() == [["A", "1", "B", "2"], ["H", "100A", "", ""]]
    assert listed.limits[0] == 12.5
    export = "Chain 1,Residue 1,Chain 2,Residue 2,CA distance,Threshold,Sat-Viol\nA,251 ,A, 405 ,50.8,27.0,V\n"
    assert read_restraints(written(tmp_path, export))[0].limits.tolist() == [27]
    listed, _ = read_restraints(written(tmp_path, XIVIEW + "P;Q,10;20,GAKR,3,R,40,KLR,1,,\n"))
    assert listed.ends.tolist() == [["P;Q", "12;22", "R", "40"]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("model,score\na,1\n", "no column residue1"),
        ("chain1,residue1,chain2,residue2\nA,twelve,B,3\n", "'twelve' is not a residue"),
        ("chain1,residue1,chain2,residue2,max_distance\nA,1,B,3,-4\n", "'-4' is not a distance"),
        ("chain1,residue1,chain2,residue2\n", "links.csv"),
        ("3|A\n9|A\n", "only mono-links"),
    ],
)
def test_a_faulty_list_is_refused_with_its_cause(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        read_restraints(written(tmp_path, text))


@pytest.mark.parametrize(
    "text",
    [
        curve_text(),
        " SCALE 1.02 BACK 0.2\n 20\n" + curve_text("  {}\t{:E}  {} 1") + "creator: almerge\n",
        "q,I,error\r\n" + curve_text('"{}",{},{}\r'),
        curve_text('{},"{:,}",{}'),
        "q;I;error\n" + curve_text("{};{};{}").replace(".", ","),
    ],
)
def test_every_form_of_curve_gives_the_same_points(tmp_path, text):
    curve = read_curve(written(tmp_path, text))
    np.testing.assert_allclose(curve.q, np.arange(1, 21) / 100)
    np.testing.assert_allclose(curve.intensity, 10 / curve.q, 1e-5)
    assert (curve.error == 0.5).all()


def test_a_damaged_row_of_a_curve_is_named(tmp_path):
    with pytest.raises(InputError, match=r"line 5: '0\.05 2OO"):
        read_curve(written(tmp_path, curve_text().replace("200.0", "2OO")))


def write_spot(path, words):
    """A map of 2 Å voxels with one spot, at the indices 1, 2, 3 of its file."""
    values = np.zeros((6, 8, 10), np.float32)
    values[1, 2, 3] = 1
    found = gemmi.Ccp4Map()
    found.grid = gemmi.FloatGrid(values, gemmi.UnitCell(12, 16, 20, 90, 90, 90))
    found.update_ccp4_header()
    for word, value in words.items():
        (found.set_header_float if isinstance(value, float) else found.set_header_i32)(word, value)
    found.write_ccp4_map(str(path))
    return path


@pytest.mark.parametrize(
    ("words", "place"),
    [
        ({}, (2, 4, 6)),
        ({50: 100.0, 52: -7.0}, (102, 4, -1)),
        ({5: -3, 7: 20}, (-4, 4, 46)),
        ({5: 10, 17: 3, 18: 1, 19: 2}, (4, 6, 22)),
    ],
)
def test_a_map_lies_where_its_origin_start_and_axes_say(tmp_path, words, place):
    path = write_spot(tmp_path / "spot.mrc", words)
    (packed := tmp_path / "spot.map.gz").write_bytes(gzip.compress(path.read_bytes()))
    for grid in map(read_map, (path, packed)):
        np.testing.assert_allclose(np.argwhere(grid.values)[0] @ grid.steps + grid.origin, place, atol=1e-4)


def test_a_damaged_or_huge_map_is_refused(tmp_path):
    whole = write_spot(tmp_path / "spot.mrc", {}).read_bytes()
    huge = np.full(3, 3000, "<i4").tobytes() + whole[12:]
    for content, cause in ((whole[:1500], "cannot be read"), (b"text", "not an MRC"), (huge, "the limit is")):
        (tmp_path / "spot.mrc").write_bytes(content)
        with pytest.raises(InputError, match=cause):
            read_map(tmp_path / "spot.mrc")


def test_evidence_is_told_from_other_files_by_its_content(tmp_path):
    texts = {"a.txt": LISTS["PyXlinkViewer"], "b.txt": curve_text(), "c.map.gz": "", "d.fasta": "", "e.csv": "model,x"}
    paths = [written(tmp_path, text, name) for name, text in texts.items()]
    found, others = split_evidence([*paths, tmp_path])
    assert found == dict(zip(("restraints", "saxs", "map", "proteins"), paths, strict=False))
    assert others == [paths[4], tmp_path]
    assert all(split_evidence([written(tmp_path, text)])[0].keys() == {"restraints"} for text in LISTS.values())
    for text in ("model,chain,residue,quality\na,A,1,0.5", "\n".join(f"{seed},0,0.8" for seed in range(20))):
        assert not split_evidence([written(tmp_path, text)])[0]
