import csv
import math

import pytest

from qa_gui.errors import InputError
from qa_gui.io.tables import open_table


@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_what_the_csv_module_writes_comes_back(delimiter, encoding, tmp_path):
    rows = [{"model": "a é", "note": 'one, two;\r\n\n"three"\u2028four', "x": "1"}, {"model": "b", "note": "", "x": ""}]
    with (tmp_path / "t").open("w", newline="", encoding=encoding) as file:
        writer = csv.DictWriter(file, rows[0], delimiter=delimiter)
        writer.writeheader()
        writer.writerows(rows)
    assert list(open_table(tmp_path / "t", ["model", "x"], {"b"}).rows) == rows


def test_numbers_follow_the_tables_decimal_mark(save):
    table = open_table(save("t.csv", "model;x\na;0,5\n"))
    assert table.number(next(table.rows)["x"]) == 0.5 and math.isnan(table.number("NA"))
    with pytest.raises(InputError, match=r"t\.csv has '0,5' where a number belongs"):
        open_table(save("t.csv", 'model,x\na,"0,5"\n')).number("0,5")


def test_a_missing_column_is_named(save):
    with pytest.raises(InputError, match=r"t\.csv has no column named number"):
        open_table(save("t.csv", "model,x\na,1\n"), ["model", "number"])
