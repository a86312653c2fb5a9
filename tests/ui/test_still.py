import numpy as np
import pytest
from PySide6.QtGui import QImage

from qa_gui.cli.main import main
from qa_gui.ui import still
from tests.small_pools import write_dimers
from tests.ui.test_viewer import pixels


@pytest.fixture
def picture(qapp, tmp_path, monkeypatch):
    monkeypatch.setattr(still, "why_no_webgl", lambda: "There is no WebGL in this test.")
    words = [
        "picture",
        str(write_dimers(tmp_path / "pool")),
        "--scores",
        "clashes",
        "--out",
        str(tmp_path / "new/a.png"),
    ]
    return lambda *more: None if main([*words, "--size", "400", *more]) else pixels(QImage(tmp_path / "new/a.png"))


def test_the_command_draws_a_picture_as_it_is_asked_to(picture, capsys):
    bare = "--no-key", "--legend", "", "--background", "transparent"
    plain = picture(*bare)
    assert "a plain trace was drawn" in capsys.readouterr().err
    assert (plain.shape[1], plain[0, 0]) == (400, 0)
    mirrored = picture(*bare, "--turn", "0,180,0")[:, ::-1]
    assert np.mean((mirrored >> 31) == (plain >> 31)) > 0.97
    assert picture("--size", "300x500", "--background", "dark", "--pick", "A:300-303", "--zoom").shape == (500, 300)
    assert len(picture("--legend", "Two\nlines")) > len(picture()) > len(plain)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--colour", "mauve"], "There are chain, rainbow"),
        (["--label", "Q:4"], "Q"),
        (["--size", "90000"], "200 to 5500"),
        (["--zoom"], "needs --pick"),
        (["--model", "absent"], "no model named"),
        (["--out", "a.jpg"], "must end in .png"),
    ],
)
def test_what_cannot_be_drawn_is_refused_with_its_cause(picture, capsys, words, cause):
    assert picture(*words) is None
    assert cause in capsys.readouterr().err
