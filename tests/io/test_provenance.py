from textwrap import wrap

import pytest

from qa_gui.io.provenance import provenance_remark, read_provenance


@pytest.mark.parametrize("name", ["a.pdb", "run 2/modèle, 50%.cif#3 + refined", "unrelaxed_rank-001_" * 9])
def test_any_name_comes_back_from_wrapped_remarks(name):
    text = "".join(f"REMARK  99 {line:69}\r\n" for line in wrap(provenance_remark(name, 0.0123), 69))
    assert read_provenance(text.encode("ascii")) == (name, 0.0123)
