import gzip
import shutil
import tarfile
import tempfile

import pytest

from qa_gui.errors import InputError
from qa_gui.io.entry import Origin
from qa_gui.io.origins import open_origin, unpack_tar_members
from qa_gui.progress import silent


def test_members_of_a_tar_file_are_fetched_in_one_pass_and_then_forgotten(tmp_path, monkeypatch):
    (tmp_path / "run").mkdir()
    for number in range(30):
        (tmp_path / "run" / f"{number}.json.gz").write_bytes(gzip.compress(b"%d" % number))
    (tmp_path / "run" / "7.json.gz").write_bytes(b"damaged")
    archive = shutil.make_archive(tmp_path / "run", "gztar", tmp_path / "run")
    origins = [Origin(archive, f"{number}.json.gz") for number in range(30)]
    (scratch := tmp_path / "scratch").mkdir()
    passes, real = [], tarfile.open
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    monkeypatch.setattr(tarfile, "open", lambda *words, **more: passes.append(1) or real(*words, **more))

    def content(number):
        with open_origin(origins[number]) as file:
            return int(file.read())

    with unpack_tar_members(origins, silent):
        assert [content(number) for number in (29, 0, 12)] == [29, 0, 12]
        assert len(passes) == 1
        with pytest.raises(InputError, match="damaged"):
            content(7)
    assert not list(scratch.iterdir())
    assert content(29) == 29
