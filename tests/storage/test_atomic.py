import pytest

from qa_gui.storage.atomic import atomic_file, write_text


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "new folder" / "notes.txt"
    write_text(path, "old Å")
    with pytest.raises(OSError, match="full"), atomic_file(path) as file:
        file.write(b"half of the new")
        raise OSError("the disk is full")
    assert path.read_text(encoding="utf-8") == "old Å"
    assert list(path.parent.iterdir()) == [path]
