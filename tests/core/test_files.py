import pytest

from dotcount.core.errors import DotcountError
from dotcount.core.files import atomically, write_bytes


def test_an_interrupted_write_leaves_the_old_file_and_nothing_else(tmp_path):
    target = tmp_path / "counts.csv"
    target.write_text("old")
    with pytest.raises(KeyboardInterrupt), atomically(target) as scratch:
        scratch.write_text("half")
        raise KeyboardInterrupt
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_place_that_cannot_be_written_is_named(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(DotcountError, match=r"inside.*cannot be written"):
        write_bytes(tmp_path / "file" / "inside", b"")
