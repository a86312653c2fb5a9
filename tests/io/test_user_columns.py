import pytest

from qa_gui.errors import InputError
from qa_gui.io.writing import pdb_text
from qa_gui.matching.pools import read_pools


@pytest.fixture
def joined(monomer, save, tmp_path):
    def read(table=None):
        for name in ("S_1.pdb", "a/S_2.pdb", "b/S_2.pdb"):
            save(f"pool/{name}", monomer)
        (pool,) = read_pools([tmp_path / "pool"], columns=[save("scores.csv", table)] if table else [])
        return [dict(entry.columns) for entry in pool.entries], sum(pool.table_notes.values(), pool.notes)

    return read


@pytest.mark.parametrize(
    "table",
    [
        "model,energy,note\nS_1.pdb,-1.5,good\nb/S_2.pdb,2,\n",
        "\ufeffenergy;note;file\r\n-1,5;good;S_1\r\n\r\n2;NA;b/S_2\r\n;;\r\n",
        "sep=;\nmodel;energy;note\nS_1;-1.5;good\nb/S_2;2\n",
        "model\tenergy\tnote\nC:\\work\\pool\\S_1.pdb\t−1.5\tgood\n/old/pool/b/S_2.cif\t2e0\t\n",
        "# scores\nmodel   energy note\nS_1.pdb -1.5   good\nb/S_2   2\n",
        "# model energy note\nS_1.pdb -1.5 good\nb/S_2 2\n",
        "# run 7\n#model,energy,note\nS_1.pdb,-1.5,good\nb/S_2,2,\n",
        "# scored by me, version 2\nmodel,energy,note\nS_1.pdb,-1.5,good\nb/S_2,2,\n",
        "File,Values,,\nmodel,energy,note,more\nS_1.pdb,-1.5,good,\nb/S_2,2,,\n",
        'My scores,,\n\n"model", "energy", "note",\n"S_1.pdb", "-1.5", "good",\n"b/S_2.pdb", 2, "",\n',
    ],
)
def test_table_joins_as_people_save_it(table, joined):
    assert joined(table) == ([{"energy": -1.5, "note": "good"}, {}, {"energy": 2.0}], ())


def test_semicolons_in_most_rows_do_not_hide_that_commas_part_the_columns(joined):
    columns, _ = joined("model,changes\nS_1,A12G;K30R\nb/S_2,A12G;L7P\n")
    assert columns == [{"changes": "A12G;K30R"}, {}, {"changes": "A12G;L7P"}]


@pytest.mark.parametrize("number", ["-1,234.5", "-1.234,5", "-1\xa0234,5", "-1'234.5"])
def test_marked_thousands_are_read_and_other_text_among_numbers_is_reported(number, joined):
    columns, notes = joined(f"model;energy\nS_1;{number}\na/S_2;#DIV/0!\n")
    assert columns[0] == {"energy": -1234.5} and "#DIV/0!" in notes[0]


@pytest.mark.parametrize("codes", [("007", "12"), ("12345678901234567890", "1"), ("1e10", "1abc", "2xyz")])
def test_codes_stay_as_they_were_typed(codes, joined):
    rows = "".join(f"{name},{code}\n" for name, code in zip(("S_1", "a/S_2", "b/S_2"), codes, strict=False))
    columns, notes = joined(f"model,code\n{rows}")
    assert tuple(each["code"] for each in columns if each) == codes and not notes


@pytest.mark.parametrize(
    ("first", "second", "beside", "value"),
    [
        ("1.200", "1.234,5", "0,5", 1200),
        ("1.200", "1.234.567", "", 1200),
        ("1,200", "1,234.5", "", 1200),
        ("1\xa0200", "950", "0,5", 1200),
        ("1.200", "0.853", "0,5", 1.2),
        ("1.200", "3.456", "", 1.2),
        ("1,200", "3,456", "", 1.2),
        ("1,200", "950", "0,5", 1.2),
        ("1.200", "950", "0.5", 1.2),
        ("1.200", "950", "0,5", None),
        ("1.007", "2,5", "", None),
        ("1.200", "3.456", "0,5", None),
        ("1.200", "950", "", None),
        ("1,200", "950", "0.5", None),
    ],
)
def test_a_mark_before_three_digits_is_read_only_where_its_meaning_shows(first, second, beside, value, joined):
    table = f"model;area;other\nS_1;{first};{beside}\na/S_2;{second};\n"
    if value:
        assert joined(table)[0][0]["area"] == value
    else:
        with pytest.raises(InputError, match=f"'{first}' in the column area may be 1[02]0[07] or"):
            joined(table)


def test_rows_that_fit_no_one_model_are_reported_and_not_guessed(joined):
    columns, notes = joined("model,energy\nS_1,1\nS_1,5\nS_2,2\na/S_2,3\n")
    assert columns == [{}, {"energy": 3.0}, {}]
    assert "'S_2'" in notes[0] and "disagree" in notes[1]


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("model,energy\nother,1\n", "no column holds the names"),
        ("S_1,1\na/S_2,2\n", "first row must name"),
        ("model,energy\nS_1,1,5\n", "more cells"),
        ("model,energy\n", "at least one row"),
        ("model,energy\nS_1,1\n".encode("utf-16"), "UTF-8"),
    ],
)
def test_unusable_table_names_the_cause(table, cause, joined):
    with pytest.raises(InputError, match=rf"scores\.csv: .*{cause}"):
        joined(table)


def test_rosetta_score_file_in_the_folder_joins_by_itself(joined, save):
    header = "SCORE: total_score  rms description\n"
    save("pool/score.sc", f"SEQUENCE: \n{header}SCORE: -9.0 4.0 S_1\n{header}SCORE: -10.5 3.0 S_1\n")
    assert joined()[0] == [{"total_score": -10.5, "rms": 3.0}, {}, {}]


def test_score_file_serves_its_own_folder(joined, save):
    for folder, score in (("a", -1), ("b", -2)):
        save(f"pool/{folder}/score.sc", f"SCORE: total_score description\nSCORE: {score} S_2\n")
    assert joined() == ([{}, {"total_score": -1.0}, {"total_score": -2.0}], ())


def test_energies_in_a_rosetta_file_join(monomer, save):
    table = (
        "#BEGIN_POSE_ENERGIES_TABLE S_1\nlabel fa_atr total\nweights 1 NA\npose -646.5 -282.9\nALA_1 -1 2\n"
        "#END_POSE_ENERGIES_TABLE S_1\n\nddg -12.5\n"
    )
    (pool,) = read_pools([save("S_1.pdb", pdb_text(monomer) + table)])
    assert pool.entries[0].columns == {"fa_atr": -646.5, "total_score": -282.9, "ddg": -12.5}
    assert pool.entries[0].source == "Rosetta" and tuple(pool.entries[0].columns) == ("fa_atr", "total_score", "ddg")


def test_silent_file_gets_the_command_that_extracts_it(save, tmp_path):
    save("default.out", "SEQUENCE: MKT\nSCORE: score description\nREMARK BINARY SILENTFILE\n")
    with pytest.raises(InputError, match=r"extract_pdbs -in:file:silent default\.out"):
        read_pools([tmp_path])
