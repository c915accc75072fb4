import pytest

from bms_course.files import InputError, whole_file, whole_folder


def test_a_failed_write_keeps_the_old_file_and_leaves_nothing(tmp_path):
    (tmp_path / "a.csv").write_text("old")
    with pytest.raises(KeyboardInterrupt), whole_file(tmp_path / "a.csv") as draft:
        draft.write_text("half")
        raise KeyboardInterrupt
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("a.csv", "old")]


def test_a_failed_folder_does_not_appear(tmp_path):
    with pytest.raises(OSError), whole_folder(tmp_path / "out") as draft:
        (draft / "shard").touch()
        raise OSError
    assert not list(tmp_path.iterdir())


def test_a_folder_with_files_in_it_is_never_replaced(tmp_path):
    (tmp_path / "mine.txt").touch()
    with pytest.raises(InputError, match="not empty"), whole_folder(tmp_path):
        pass
